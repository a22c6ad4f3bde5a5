"""Tell a fraction from a percentage, by one rule wherever a user gives a score.

Scores run from 0 to 100. A bare number above 0 and up to 1 could be either a fraction or a very low percentage, so
it is never taken for the percentage unseen. A percent sign settles it: `0.5%` is half a point. Zero is the same on both
scales.
"""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from precog.core.errors import InputError
from precog.core.parsing.numbers import parse_number


@dataclass(frozen=True)
class GivenScore:
    """A score as the user wrote it. `place` names it in a message, as `--known GPT-4o` or `results.csv, line 3` do."""

    value: float
    place: str
    has_percent_sign: bool = False

    @property
    def looks_like_fraction(self) -> bool:
        """Whether the score is above 0 and up to 1, with no percent sign to settle its scale."""
        return 0 < self.value <= 1 and not self.has_percent_sign


def given_score(written: str | float, place: str) -> GivenScore:
    """Read a number, or a text such as `78`, `0,5 %` or `0.5%`, and remember whether it had a percent sign."""
    text = unicodedata.normalize("NFKC", str(written))
    return GivenScore(parse_number(text, place), place, has_percent_sign="%" in text)


def fractions_among(scores: Iterable[GivenScore]) -> list[GivenScore]:
    """Return the scores that may be fractions."""
    return [score for score in scores if score.looks_like_fraction]


def check_percentages(scores: Iterable[GivenScore]) -> None:
    """Refuse the first score that is not from 0 to 100, or that may be a fraction, and say how to write it."""
    for score in scores:
        if not 0 <= score.value <= 100:
            raise InputError(f"{score.place}: the score {score.value:g} is not from 0 to 100; give a percentage")
        if score.looks_like_fraction:
            raise InputError(
                f"{score.place}: {score.value:g} looks like a fraction, but scores run from 0 to 100; "
                f"write {score.value * 100:g}, or {score.value:g}% if it really is that low"
            )


def read_percentage(written: str | float, place: str) -> float:
    """Read one score from 0 to 100, and refuse it as `check_percentages` does."""
    score = given_score(written, place)
    check_percentages([score])
    return score.value
