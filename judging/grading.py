"""Have a model answer a sample, and the oracle or a judge grade the answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from precog.core.tables import Row, column_key
from precog.engines.spec import EngineSpec
from precog.judging.answers import Answering
from precog.judging.bench import Outcome
from precog.judging.cells import Agent, Cell
from precog.judging.item_sets import read_item_set
from precog.judging.items import Item
from precog.judging.runs import CellRun
from precog.judging.samples import Sample
from precog.judging.sources import Source
from precog.judging.spool import Spool
from precog.judging.sweep_file import Budget, DatasetSpec, ModeName
from precog.judging.usage import Usage

_UNFINISHED = {"length": "cut off", "too long": "too long"}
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
    """Without a `judge`, the oracle grades, and a question that has no reference isn't asked."""

    answering: Answering
    judge: EngineSpec | None = None
    criteria: str | None = None
    tokens: int = 10
    usages: list[Usage] = field(default_factory=list)
    """The judge's, for each mode."""

    def mode_of(self, item: Item) -> ModeName | None:
        """`None` where there is nothing to grade by, but the usual criterion."""
        if self.criteria or item.text("criteria"):
            return "criteria"
        return "reference" if item.text("reference") else "evidence" if item.text("evidence") else None

    def grades(self, sample: Sample, student: EngineSpec) -> list[Grade]:
        rows = list(sample.source)
        asked = [row for row, item in zip(rows, sample.items, strict=True) if self.judge or item.text("reference")]
        answers = {row.place: row for row in self.answering.answered(_only(asked, sample.source), [student])}
        grades, for_judge = [], dict[ModeName, list[tuple[Row, Grade]]]()
        for row, item in zip(rows, sample.items, strict=True):
            answer, mode = answers.get(row.place), self.mode_of(item) or "criteria"
            grades.append(grade := Grade(dict(answer.original) if answer else _unanswered(row)))
            if answer is None:
                grade.unscored = "failed" if self.judge or item.text("reference") else "no reference"
            elif (finish := answer.original["finish"]) != "stop":
                grade.unscored = _UNFINISHED.get(finish, finish)
            elif not self.judge or (mode == "reference" and not answer.original["response"].strip()):
                grade.passed, grade.graded_by = bool(answer.original["label"]), "oracle"
            elif not answer.original["response"].strip():
                grade.unscored = "empty"
            else:
                for_judge.setdefault(mode, []).append((answer, grade))
        for mode, waiting in for_judge.items() if self.judge else ():
            self._judge(mode, waiting, sample.source)
        return grades

    def _judge(self, mode: ModeName, waiting: Sequence[tuple[Row, Grade]], origin: Source) -> None:
        assert self.judge
        hidden: dict[str, str | None] = dict.fromkeys(["id", "criteria"] if self.criteria else ["id"])
        source = replace(_only([row for row, _ in waiting], origin), columns=hidden)
        items = read_item_set(DatasetSpec(path=str(origin.path), mode=mode, criteria=self.criteria), source, Path())
        cell = Cell(items, (Agent(self.judge, Budget(tokens=self.tokens)),), "single", self.answering.seed)

        def note(outcome: Outcome) -> None:
            grade, judgment = waiting[outcome.place][1], outcome.judgments[0]
            grade.graded_by, grade.reason = cell.judge, judgment.reason or None
            if judgment.value is None:
                grade.unscored = f"judge: {judgment.status}"
            else:
                grade.passed = bool(judgment.value)

        self.answering.progress.announce(f"{cell.judge} grades {len(items):,} answers")
        run = CellRun(cell, self.answering.caller, self.answering.progress, len(items))
        run.judge(range(len(items)), note)
        self.usages.append(run.usage)


def _only(rows: Sequence[Row], origin: Source) -> Source:
    spool = Spool()
    for row in rows:
        spool.append([row.place, row.original])
    return replace(origin, spool=spool)


def _unanswered(row: Row) -> dict[str, Any]:
    """The row may hold another model's answer."""
    return {
        name: cell for name, cell in row.original.items() if column_key(name) not in ("response", "student", "label")
    }
