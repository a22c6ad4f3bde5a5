"""Ratings of a task that came from outside precog: from the user, or from a language model."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from precog.core.errors import InputError, shown, unknown_choice
from precog.core.statistics import Floats
from precog.core.tables.nested_cells import structured
from precog.forecasting.description import scales
from precog.forecasting.description.prose import scoring

Ratings = Mapping[str, float | str]
"""Ratings by the names of their scales, as `docs/ratings.md` writes them. Any scale may be missing."""

CATEGORIES = {"format": scales.FORMATS, "domain": scales.DOMAINS}
HIGHEST = dict.fromkeys(scales.DEMANDS, scales.HIGHEST_DEMAND) | {"overall": scales.HIGHEST_OVERALL}
SCALES = (*CATEGORIES, *HIGHEST)
LABELS = {"scoring": (*scoring.RULES, "conduct"), "purpose": scales.PURPOSES}
"""What a card's ratings hold beside the scales. They act as overrides."""
USER = "user"
_PARTS = {"format": scales.FORMAT_PART, "domain": scales.DOMAIN_PART}
_WORDS = CATEGORIES | LABELS
_SYNONYMS = {"math": "maths", "mathematics": "maths", "multiple choice": "choice", "multiple-choice": "choice"}


@dataclass(frozen=True, eq=False)
class GivenRatings:
    """Ratings that take the place of precog's estimates, with how far a forecast should follow them.

    The forecast's logit moves by `offset`, plus `weight` times the change that the ratings call for.
    """

    values: Floats
    """The ratings, laid out as in `scales`. A scale that was not given is NaN."""
    weight: float = 1.0
    offset: float = 0.0
    """In logits, turned so that higher is better."""
    width: float = 1.0
    """The factor on the size of the forecast's error."""
    sources: tuple[str, ...] = (USER,)
    """Who gave them: `USER`, an engine, or both."""

    def over(self, others: Floats) -> Floats:
        """Return these ratings, with those of `others` on the scales that were not given."""
        return np.where(np.isnan(self.values), others, self.values)

    def by_name(self) -> Ratings:
        """Return the ratings as `docs/ratings.md` writes them, without the scales that were not given."""
        ratings: dict[str, float | str] = {}
        for name, part in _PARTS.items():
            if not np.isnan(self.values[part]).any():
                ratings[name] = CATEGORIES[name][int(np.argmax(self.values[part]))]
        for (name, highest), value in zip(HIGHEST.items(), self.values[: len(HIGHEST)].tolist(), strict=True):
            if not math.isnan(value):
                ratings[name] = round(value * highest / scales.HIGHEST_DEMAND, 2)
        return ratings

    def account(self) -> dict[str, object]:
        """Return the ratings, their sources and their weight, as a result shows them."""
        return {"sources": list(self.sources), "weight": round(self.weight, 3), "values": self.by_name()}

    def phrase(self) -> str:
        """Return the words that say where the ratings came from."""
        return "rated by " + " and ".join("you" if source == USER else source for source in self.sources)


def as_values(ratings: Ratings) -> Floats:
    """Return ratings laid out as in `scales`, with NaN on each scale that they lack."""
    values = np.array(scales.as_vector({**dict.fromkeys(SCALES, math.nan), **ratings}))
    for name, part in _PARTS.items():
        if name not in ratings:
            values[part] = math.nan
    return values


def as_overrides(ratings: Ratings) -> dict[str, object]:
    """Return the overrides that the `LABELS` among the ratings stand for."""
    overrides: dict[str, object] = {name: ratings[name] for name in LABELS if name in ratings}
    if overrides.get("scoring") == "conduct":  # What is measured is a fact of its own, apart from the rule.
        del overrides["scoring"]
        overrides["conduct"] = "yes"
    return overrides


def read_ratings(given: object) -> Ratings:
    """Return checked ratings, from a mapping or from a table's cell that spells one out. Empty scales are left out."""
    written = _as_mapping(given)
    if [str(key).lower() for key in written] == ["ratings"]:
        (inner,) = written.values()
        written = _as_mapping(inner)
    ratings: dict[str, float | str] = {}
    for key, value in written.items():
        name = str(key).strip().lower()
        if name not in (*SCALES, *LABELS):
            raise unknown_choice("rating", str(key), [*SCALES, *LABELS])
        if _is_empty(value):
            continue
        if name in ratings:
            raise InputError(f"the rating {name} is given twice; keep one")
        ratings[name] = _word(name, value) if name in _WORDS else _number(name, value)
    return ratings


def _is_empty(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and math.isnan(value))


def _as_mapping(given: object) -> Mapping[object, object]:
    written = dict(given.items()) if hasattr(given, "items") else structured(given)  # it may be a pandas Series
    if _is_empty(written):
        return {}
    if not isinstance(written, Mapping):
        raise InputError(f'the ratings are {shown(given)}; give a mapping, such as {{"overall": 12, "steps": 3}}')
    return written


def _word(name: str, value: object) -> str:
    word = str(value).strip().lower()
    word = _SYNONYMS.get(word, word)
    if word not in _WORDS[name]:
        raise unknown_choice(name, str(value), _WORDS[name])
    return word


def _number(name: str, value: object) -> float:
    number = float(value) if isinstance(value, str) and re.fullmatch(r"\s*\d+(\.\d*)?\s*", value) else value
    if isinstance(number, bool) or not isinstance(number, Real) or number < 0 or not number <= HIGHEST[name]:
        raise InputError(f"the rating {name} is {shown(value)}; give a number from 0 to {HIGHEST[name]}")
    return float(number)
