"""The five kinds of judging. Each turns an item into the parts that are asked, and a reply into a value."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from precog.core.errors import InputError, shown
from precog.core.parsing.verdict_words import NO, SIDES, YES
from precog.core.tables.reading import parse_number
from precog.engines.protocol import Subject
from precog.judging.config.rubrics import Rubric
from precog.judging.config.sweep_file import ModeName
from precog.judging.replies.choices import read_choice
from precog.judging.replies.scores import read_score
from precog.judging.replies.verdicts import CORRECTNESS, CRITERIA, SUPPORT, read_verdict_in
from precog.judging.rows.items import Item

_VOCABULARIES = {"reference": CORRECTNESS, "criteria": CRITERIA, "evidence": SUPPORT}
USUAL_CRITERIA = "It does what was asked, and nothing in it is wrong."


class Part(NamedTuple):
    """One question to a judge: an item, one order of a pair, or one dimension of a score."""

    name: str
    fields: dict[str, str]
    target: float | None
    """The true value, in the order of the user's row."""
    swapped: bool = False
    about: Subject | None = None
    """What a recording knows it by."""

    def __repr__(self) -> str:
        """The ledger's ids hash this text, so it must never change."""
        return f"Part(name={self.name!r}, fields={self.fields!r}, target={self.target!r}, swapped={self.swapped!r})"


@dataclass(frozen=True)
class Mode:
    """A verdict: 1 accepts and 0 rejects."""

    name: ModeName
    labels: tuple[str, ...]
    needs: tuple[str, ...]
    """An item that lacks one of these can't be judged. An empty response can."""
    criteria: str = USUAL_CRITERIA
    rubric: Rubric | None = None

    @property
    def judged(self) -> tuple[str, ...]:
        return ("response_a", "response_b") if self.name == "pairwise" else ("response",)

    def parts(self, item: Item) -> list[Part]:
        if item.label is not None and item.label.lower() not in YES | NO:
            raise InputError(f"label is {shown(item.label)}; write true or false, or leave it empty")
        target = None if item.label is None else float(item.label.lower() in YES)
        return [Part("", self.fields(item), target, about=Subject(item.id))]

    def fields(self, item: Item) -> dict[str, str]:
        return {"criteria": self.criteria, **item.texts, "question": item.question, "reference": item.reference}

    def read(self, text: str) -> float | None:
        verdict = read_verdict_in(_VOCABULARIES[self.name], text)
        return None if verdict is None else float(verdict == "correct")

    def allows(self, value: float) -> bool:
        if self.rubric:
            return self.rubric.scale[0] <= value <= self.rubric.scale[1]
        return value in (0, 1) or (value == 0.5 and self.name == "pairwise")

    def word(self, value: float) -> str:
        """As a judge is asked to write it."""
        return self.labels[0 if value else 1]

    def conclusion(self, value: float) -> str:
        return f"Verdict: {self.word(value)}"


class PairMode(Mode):
    """1 prefers A, 0 prefers B, and a half is a tie."""

    def parts(self, item: Item) -> list[Part]:
        side = re.sub(r"(?:response|model)[ _]?|\s", "", (item.label or "").lower())
        if item.label is not None and side not in SIDES:
            raise InputError(f"label is {shown(item.label)}; write A, B or tie, or leave it empty")
        fields, target = self.fields(item), SIDES.get(side)
        swapped = fields | {"response_a": item.text("response_b"), "response_b": item.text("response_a")}
        return [
            Part("as given", fields, target, False, Subject(item.id)),
            Part("swapped", swapped, target, True, Subject(item.id, True)),
        ]

    def read(self, text: str) -> float | None:
        return SIDES.get((read_choice(text) or "").lower())

    def word(self, value: float) -> str:
        return "tie" if value == 0.5 else super().word(value)


@dataclass(frozen=True)
class ScoreMode(Mode):
    rubric: Rubric = Rubric(dimensions={"overall": ""})  # noqa: RUF009 (it is frozen)

    def parts(self, item: Item) -> list[Part]:
        (low, high), dimensions = self.rubric.scale, self.rubric.dimensions
        turns = [self.fields(item) | {"low": f"{low:g}", "high": f"{high:g}"}]
        if item.text("question_2"):
            chat = f"\nUser: {item.question}\nAssistant: {item.text('response')}\nUser: {item.text('question_2')}"
            turns.append(turns[0] | {"question": chat, "response": item.text("response_2")})
        ratings = [dict(given) for given in item.ratings]
        if len(dimensions) == 1 and not ratings[0] and item.label is not None:
            ratings[0] = dict.fromkeys(dimensions, parse_number(item.label, "label"))
        parts = [
            Part(
                name + ", turn 2" * turn,
                fields | {"dimension": name, "definition": meaning},
                ratings[turn].get(name),
                about=Subject(item.id, dimension=name, turn=turn + 1),
            )
            for turn, fields in enumerate(turns)
            for name, meaning in dimensions.items()
        ]
        for part in parts:
            if part.target is not None and not low <= part.target <= high:
                raise InputError(f"{part.name} is {part.target:g}, outside {low:g} to {high:g}; set the rubric's scale")
        return parts

    def read(self, text: str) -> float | None:
        return read_score(text, *self.rubric.scale)

    def word(self, value: float) -> str:
        return f"{value:g}"

    def conclusion(self, value: float) -> str:
        return f"Score: {value:g}"


def mode_named(name: ModeName, criteria: str | None, rubric: Rubric | None) -> Mode:
    criteria = criteria or USUAL_CRITERIA
    if name == "pairwise":
        return PairMode(name, ("A", "B"), (), criteria)
    if name == "score":
        rubric = rubric or ScoreMode.rubric
        low, high = rubric.scale
        # Only a scale of single digits has one token a score, and so probabilities.
        digits = 0 <= low < high - 1 and high <= 9 and low == int(low)
        return ScoreMode(name, tuple(map(str, range(int(low), int(high) + 1))) if digits else (), (), criteria, rubric)
    if name == "criteria":
        return Mode(name, ("Pass", "Fail"), (), criteria)
    labels = ("Correct", "Incorrect") if name == "reference" else ("Supported", "Unsupported")
    return Mode(name, labels, (name,), criteria)
