"""The five kinds of judging. Each turns an item into the parts that are asked, and a reply into a value."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from precog.core.errors import InputError, shown
from precog.core.parsing.verdict_words import NO, SIDES, YES
from precog.core.tables.reading import parse_number
from precog.engines.protocol import Subject
from precog.judging.config.rubrics import Rubric
from precog.judging.config.sweep_file import ModeName, as_one_criterion
from precog.judging.replies.choices import read_choice
from precog.judging.replies.scores import read_score
from precog.judging.replies.verdicts import CORRECTNESS, CRITERIA, SUPPORT, read_verdict_in
from precog.judging.rows.items import Item

_VOCABULARIES = {"reference": CORRECTNESS, "criteria": CRITERIA, "evidence": SUPPORT}
_LABELS = {
    "reference": ("Correct", "Incorrect"),
    "criteria": ("Pass", "Fail"),
    "evidence": ("Supported", "Unsupported"),
}
_HIGHEST_DIGIT = 9
USUAL_CRITERIA = "It does what was asked, and nothing in it is wrong."
TRUTHS = {word: float(word in YES) for word in YES | NO}
"""The value of each word that a label or a verdict may be."""


def side_named(label: str) -> float | None:
    """Return the value of a pair's label, such as `A` or `model_b`, or `None` if it names no side and no tie."""
    return SIDES.get(re.sub(r"(?:response|model)[ _]?|\s", "", label.lower()))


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
    """Judging by a verdict, in which 1 accepts and 0 rejects. The other modes derive from it."""

    name: ModeName
    labels: tuple[str, ...]
    needs: tuple[str, ...]
    """An item that lacks one of these can't be judged. An empty response can."""
    criteria: str = USUAL_CRITERIA
    rubric: Rubric | None = None

    @property
    def judged(self) -> tuple[str, ...]:
        """The fields that hold what is judged."""
        return ("response_a", "response_b") if self.name == "pairwise" else ("response",)

    @property
    def scale(self) -> tuple[float, float]:
        """The lowest and the highest value that a judge can give."""
        return self.rubric.scale if self.rubric else (0, 1)

    @property
    def span(self) -> float:
        """The length of the scale."""
        return self.scale[1] - self.scale[0]

    @property
    def dimensions(self) -> list[str]:
        """The names of the rubric's dimensions. Only scores have any."""
        return list(self.rubric.dimensions) if self.rubric else []

    @property
    def criterion_names(self) -> list[str]:
        """The names of the criteria that each get a verdict of their own. Only a checklist has any."""
        return []

    def questions(self, part: Part) -> list[Part]:
        """Return what a judge is asked to settle a part, which is the part itself unless it has several criteria."""
        return [part]

    def parts(self, item: Item) -> list[Part]:
        """Return the questions that a judge is asked about an item, each with its true value if there is one."""
        target = TRUTHS.get((item.label or "").lower())
        if item.label is not None and target is None:
            raise InputError(f"label is {shown(item.label)}; write true or false, or leave it empty")
        return [Part("", self.fields(item), target, about=Subject(item.id))]

    def fields(self, item: Item) -> dict[str, str]:
        """Return the texts that a prompt's placeholders stand for."""
        return {"criteria": self.criteria, **item.texts, "question": item.question, "reference": item.reference}

    def read(self, text: str) -> float | None:
        """Return the value that a reply concludes with, or `None` if it can't be read."""
        verdict = read_verdict_in(_VOCABULARIES[self.name], text)
        return None if verdict is None else float(verdict == "correct")

    def allows(self, value: float) -> bool:
        """Say whether a value, such as a recorded one, is possible in this mode."""
        if self.rubric:
            return self.rubric.scale[0] <= value <= self.rubric.scale[1]
        return value in (0, 1) or (value == 0.5 and self.name == "pairwise")

    def word(self, value: float) -> str:
        """Return a value as a judge is asked to write it."""
        return self.labels[0 if value else 1]

    def conclusion(self, value: float) -> str:
        """Return the line with which a reasoned reply ends on this value."""
        return f"Verdict: {self.word(value)}"


@dataclass(frozen=True)
class ChecklistMode(Mode):
    """Judging by a verdict, with a question of its own for each criterion. A response must meet all of them."""

    checklist: tuple[tuple[str, str], ...] = ()
    """The name and the text of each criterion."""

    @property
    def criterion_names(self) -> list[str]:
        return [name for name, _ in self.checklist]

    def questions(self, part: Part) -> list[Part]:
        return [
            part._replace(
                fields=part.fields | {"criteria": text}, about=part.about and Subject(part.about.item, dimension=name)
            )
            for name, text in self.checklist
        ]


class PairMode(Mode):
    """Judging a pair in both orders, in which 1 prefers A, 0 prefers B, and a half is a tie."""

    def parts(self, item: Item) -> list[Part]:
        target = side_named(item.label or "")
        if item.label is not None and target is None:
            raise InputError(f"label is {shown(item.label)}; write A, B or tie, or leave it empty")
        fields = self.fields(item)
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
    """Judging by a score, with a question of its own for each dimension of the rubric and each turn."""

    rubric: Rubric = Rubric(dimensions={"overall": ""})  # noqa: RUF009 (it is frozen)

    def parts(self, item: Item) -> list[Part]:
        low, high = self.rubric.scale
        dimensions = self.rubric.dimensions
        turns = [self.fields(item) | {"low": f"{low:g}", "high": f"{high:g}"}]
        if item.text("question_2"):
            chat = f"\nUser: {item.question}\nAssistant: {item.text('response')}\nUser: {item.text('question_2')}"
            turns.append(turns[0] | {"question": chat, "response": item.text("response_2")})
        ratings = [dict(given) for given in item.ratings]
        if len(dimensions) == 1 and not ratings[0] and item.label is not None:
            ratings[0] = dict.fromkeys(dimensions, parse_number(item.label, "label"))
        parts = []
        for turn, fields in enumerate(turns):
            for dimension, definition in dimensions.items():
                name = f"{dimension}, turn 2" if turn else dimension
                target = ratings[turn].get(dimension)
                if target is not None and not low <= target <= high:
                    raise InputError(f"{name} is {target:g}, outside {low:g} to {high:g}; set the rubric's scale")
                about = Subject(item.id, dimension=dimension, turn=turn + 1)
                parts.append(
                    Part(name, fields | {"dimension": dimension, "definition": definition}, target, about=about)
                )
        return parts

    def read(self, text: str) -> float | None:
        return read_score(text, *self.rubric.scale)

    def word(self, value: float) -> str:
        return f"{value:g}"

    def conclusion(self, value: float) -> str:
        return f"Score: {value:g}"


def mode_named(name: ModeName, criteria: str | Mapping[str, str] | None, rubric: Rubric | None) -> Mode:
    """Return the mode of this name, with the usual criteria or rubric where none is given.

    Criteria that have names are asked one by one, if the mode is `criteria`. Any other mode shows them together.
    """
    if isinstance(criteria, Mapping):
        together = as_one_criterion(criteria.values())
        if name == "criteria" and criteria:
            return ChecklistMode(name, _LABELS[name], (), together, checklist=tuple(criteria.items()))
        criteria = together
    criteria = criteria or USUAL_CRITERIA
    if name == "pairwise":
        return PairMode(name, ("A", "B"), (), criteria)
    if name == "score":
        rubric = rubric or ScoreMode.rubric
        low, high = rubric.scale
        # Only a scale of single digits has one token a score, and so probabilities.
        is_in_digits = 0 <= low < high - 1 and high <= _HIGHEST_DIGIT and low == int(low)
        digits = range(int(low), int(high) + 1) if is_in_digits else ()
        return ScoreMode(name, tuple(map(str, digits)), (), criteria, rubric)
    return Mode(name, _LABELS[name], () if name == "criteria" else (name,), criteria)
