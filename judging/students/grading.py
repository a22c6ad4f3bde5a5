"""Have a model answer a sample, and the oracle or a judge grade the answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from precog.core.tables.reading import Row, column_key
from precog.engines.calls.caller import Caller
from precog.engines.protocol import CHARACTERS_A_TOKEN
from precog.engines.spec import EngineSpec
from precog.judging.cells.cell import Cell, Panelist
from precog.judging.cells.runner import Outcome
from precog.judging.cells.runs import CellRun
from precog.judging.cells.usage import Usage
from precog.judging.config.sweep_file import DatasetSpec, ModeName, TokenBudget
from precog.judging.datasets.item_sets import read_item_set
from precog.judging.rows.disk_list import DiskList
from precog.judging.rows.items import Item, read_item
from precog.judging.rows.sources import DatasetSource
from precog.judging.students.answers import PLACEHOLDER, Answering
from precog.judging.students.samples import QuestionSample

ORACLE = "oracle"
TOKEN_LIMIT = "token limit"
"""What graded an answer that was cut off. It is a miss, as it would be in a real run with that limit."""
UNDECIDED = "undecided"
THINKING_TOKENS = 8192
_QUICK_TOKENS = 10
GRADE_COLUMNS = ("passed", "graded_by", "unscored", "reason")


@dataclass
class Grade:
    """`passed` is `None` where the answer could not be scored, and `unscored` then says why."""

    row: dict[str, Any]
    passed: bool | None = None
    graded_by: str | None = None
    unscored: str | None = None
    reason: str | None = None

    def as_row(self) -> dict[str, Any]:
        own = {name: cell for name, cell in self.row.items() if column_key(name) not in GRADE_COLUMNS}
        return own | {name: getattr(self, name) for name in GRADE_COLUMNS}


@dataclass
class Grader:
    """The oracle grades what it can by the reference, and the `judge` the rest, or all where there are criteria.

    Without a judge, a question that has no reference isn't asked.
    """

    answering: Answering
    judge: EngineSpec | None = None
    criteria: str | None = None
    tokens: int = _QUICK_TOKENS
    usages: list[Usage] = field(default_factory=list)
    """The judge's, for each mode."""

    def mode_of(self, item: Item) -> ModeName | None:
        """`None` where there is nothing to grade by, but the usual criterion."""
        if self.criteria or item.text("criteria"):
            return "criteria"
        return "reference" if item.text("reference") else "evidence" if item.text("evidence") else None

    def grades(self, sample: QuestionSample, student: EngineSpec) -> list[Grade]:
        """Have the student answer the sample, and give a grade for each of its questions."""
        rows = list(sample.source)
        asked = [row for row, item in zip(rows, sample.items, strict=True) if self.asks(item)]
        answers = {row.place: row for row in self.answering.answered(_only(asked, sample.source), [student])}
        grades = []
        for_judge: dict[ModeName, list[tuple[Row, Grade]]] = {}
        for row, item in zip(rows, sample.items, strict=True):
            if (answer := answers.get(row.place)) is None:
                cause = "failed" if self.asks(item) else "no reference"
                grades.append(Grade(_unanswered(row, sample.source), unscored=cause))
                continue
            mode = (self.mode_of(item) or "criteria") if self.judge else "reference"
            grade = self._without_judge(answer, mode)
            grades.append(grade)
            if self.judge and grade.unscored == UNDECIDED:
                for_judge.setdefault(mode, []).append((answer, grade))
        for mode, waiting in for_judge.items():
            self._judge(mode, waiting, sample.source)
        return grades

    def asks(self, item: Item) -> bool:
        """Whether there would be a way to grade its answer."""
        return bool(self.judge or item.text("reference"))

    def second_opinions(self, answers: DatasetSource) -> dict[int, Grade]:
        """Have the judge grade the answers that the oracle left undecided, and give the grades by place."""
        waiting = {}
        for place, answer in enumerate(answers):
            has_reference = read_item(answer, place + 1, (), ()).text("reference")
            if has_reference and (grade := self._without_judge(answer, "reference")).unscored == UNDECIDED:
                waiting[place] = (answer, grade)
        if self.judge and waiting:
            self._judge("reference", list(waiting.values()), answers)
        return {place: grade for place, (_, grade) in waiting.items()}

    def why_missing(self) -> str:
        """Give the first cause of the calls that got no reply, the student's or the judge's."""
        caller = self.answering.caller
        if caller.allowance.exhausted:
            return "--max-calls was reached"
        down = [f"{label}: {cause}" for label, cause in caller.down.items()]
        causes = [*down, *self.answering.errors, *(usage.first_error for usage in self.usages)]
        return next(filter(None, causes), "no reason")

    @property
    def missing_calls(self) -> int:
        """The judge's calls that failed or, in a dry run, may still have to be made."""
        return sum(usage.unanswered for usage in self.usages)

    @property
    def missing_tokens(self) -> int:
        """About how many tokens the prompts of those calls hold."""
        return sum(usage.unanswered_characters for usage in self.usages) // CHARACTERS_A_TOKEN

    @property
    def most_missing_reply_tokens(self) -> int:
        """The most that the student and the judge could write in the calls that are missing."""
        return self.answering.missing_calls * self.answering.max_tokens + self.missing_calls * self.tokens

    def _without_judge(self, answer: Row, mode: ModeName) -> Grade:
        row = dict(answer.original)
        if row["finish"] == "length":
            return Grade(row, passed=False, graded_by=TOKEN_LIMIT)
        if row["finish"] != "stop":
            return Grade(row, unscored=row["finish"])
        if mode == "reference" and row["label"] is not None and row["response"] != PLACEHOLDER:
            return Grade(row, passed=row["label"], graded_by=ORACLE)
        return Grade(row, unscored=UNDECIDED if row["response"].strip() else "empty")

    def _judge(self, mode: ModeName, waiting: Sequence[tuple[Row, Grade]], origin: DatasetSource) -> None:
        assert self.judge
        hidden: dict[str, str | None] = dict.fromkeys(["id", "criteria"] if self.criteria else ["id"])
        source = replace(_only([row for row, _ in waiting], origin), columns=hidden)
        items = read_item_set(DatasetSpec(path=str(origin.path), mode=mode, criteria=self.criteria), source, Path())
        cell = Cell(items, (Panelist(self.judge, TokenBudget(tokens=self.tokens)),), "single", self.answering.seed)

        def note(outcome: Outcome) -> None:
            grade, judgment = waiting[outcome.place][1], outcome.judgments[0]
            grade.graded_by, grade.reason = cell.judge, judgment.reason or None
            if judgment.value is None:
                grade.unscored = f"judge: {judgment.status}"
            else:
                grade.passed = bool(judgment.value)
                grade.unscored = None

        self.answering.progress.announce(f"{cell.judge} grades {len(items):,} answers")
        run = CellRun(cell, self.answering.caller, self.answering.progress, len(items))
        run.judge(range(len(items)), note)
        self.usages.append(run.usage)
        for _, grade in waiting:
            if grade.unscored == UNDECIDED:
                grade.unscored = "judge: failed"


def verdict_tokens(caller: Caller, judge: EngineSpec | None) -> int:
    """Give the usual budget for a verdict: a quick one, unless the judge can't be kept from thinking."""
    return THINKING_TOKENS if judge and caller.thinks(judge) == "always" else _QUICK_TOKENS


def _only(rows: Sequence[Row], origin: DatasetSource) -> DatasetSource:
    spool = DiskList()
    for row in rows:
        spool.append([row.place, row.original])
    return replace(origin, spool=spool)


def _unanswered(row: Row, source: DatasetSource) -> dict[str, Any]:
    """The row may hold another model's answer."""
    mapped = {name: row.values[column_key(name)] for name in source.columns}
    cells = {**row.original, **mapped}
    return {name: cell for name, cell in cells.items() if column_key(name) not in ("response", "student", "label")}
