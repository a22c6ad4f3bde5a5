"""What every kind of reference has in common."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from precog.judging.oracle import vocabulary as words
from precog.judging.oracle.statements import Statement


class Finding(Enum):
    """What one statement of a reply shows."""

    RIGHT = "it gives the reference"
    WRONG = "it gives something else"
    UNSURE = "it gives an answer that can't be compared with the reference"
    ABSENT = "it gives no answer of the reference's kind"

    @staticmethod
    def of(is_right: bool) -> "Finding":
        return Finding.RIGHT if is_right else Finding.WRONG

    @staticmethod
    def best(findings: Iterable["Finding"]) -> "Finding":
        """Return the finding where any one of several references would do."""
        found = set(findings)
        ranking = (Finding.RIGHT, Finding.UNSURE, Finding.WRONG)
        return next((finding for finding in ranking if finding in found), Finding.ABSENT)

    @staticmethod
    def worst(findings: Iterable["Finding"]) -> "Finding":
        """Return the finding where every one of several parts must be right."""
        found = set(findings)
        if Finding.WRONG in found:
            return Finding.WRONG
        return Finding.RIGHT if found == {Finding.RIGHT} else Finding.UNSURE


@dataclass(frozen=True)
class Context:
    """What surrounds a statement: the whole reply and, where it is known, the question."""

    reply: str
    question: str = ""


class Reference(Protocol):
    """A reference whose kind is known."""

    def compare(self, statement: Statement, context: Context) -> Finding:
        """Find an answer of this kind in the statement, and compare it with the reference."""


_EXPLANATION = re.compile(rf"{words.BECAUSE}|;| - (?=[^\W\d]{2})|—| \((?=[^()]*\))|(?:,| and| but) {words.NOT}")


def before_explanation(text: str, answer: re.Pattern[str]) -> str:
    """Return the text up to the first reason or aside that follows something like an `answer`."""
    first = answer.search(text)
    explanation = _EXPLANATION.search(text, first.end()) if first else None
    return text[: explanation.start()] if explanation else text


def is_denied(before: str, after: str) -> bool:
    """Say whether the words on either side of an answer deny it, as in `it is not the Nile`."""
    fillers = r"(?:\s(?:be|the|an?|in|on|at|by|exactly|equal to|option|choice|es|son|é|è|la|le|el|der|die|das))*"
    return bool(re.search(rf"{words.NOT}{fillers}\W{{0,3}}$", before[-60:]) or re.match(words.NOT_AFTER, after))
