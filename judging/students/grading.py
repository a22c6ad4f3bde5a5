"""Have a model answer a sample of questions, and have the oracle or a judge grade the answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from precog.engines.calls.caller import Caller
from precog.engines.calls.usage import Usage
from precog.engines.protocol import CHARACTERS_A_TOKEN
from precog.engines.spec import EngineSpec
from precog.judging.cells.cell import Panelist
from precog.judging.cells.runner import CellRunner
from precog.judging.config.sweep_file import DatasetSpec, ModeName, TokenBudget
from precog.judging.datasets.item_sets import read_item_set
from precog.judging.rows.disk_list import DiskList
from precog.judging.rows.items import Item
from precog.judging.rows.sources import DatasetSource
from precog.judging.strategies.single import single_cell
from precog.judging.students.answer_rows import PLACEHOLDER, answer_columns, question_columns, set_aside
from precog.judging.students.answers import AnswerSettings, ask_student, question_at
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
    """An answer's row and its grade. Where it could not be scored, `passed` is `None` and `unscored` says why."""

    place: str
    """Where the question stands in the user's file, for messages."""
    row: dict[str, Any]
    passed: bool | None = None
    graded_by: str | None = None
    unscored: str | None = None
    reason: str | None = None

    def as_row(self) -> dict[str, Any]:
        """Return the answer's row with the columns of the grade added."""
        return set_aside(self.row, GRADE_COLUMNS) | {name: getattr(self, name) for name in GRADE_COLUMNS}


@dataclass
class Grader:
    """The oracle grades what it can by the reference, and the `judge` the rest, or all where there are criteria."""

    caller: Caller
    settings: AnswerSettings
    judge: EngineSpec | None = None
    criteria: str | None = None
    stated_tokens: int | None = None
    student_usage: Usage = field(default_factory=Usage, init=False)
    judge_usage: Usage = field(default_factory=Usage, init=False)

    @property
    def tokens(self) -> int:
        """The budget for a verdict. By default it is quick, unless the judge can't be kept from thinking."""
        if self.stated_tokens:
            return self.stated_tokens
        return THINKING_TOKENS if self.judge and self.caller.thinks(self.judge) == "always" else _QUICK_TOKENS

    def mode_of(self, item: Item) -> ModeName | None:
        """Return the mode in which a judge grades an item's answer, or `None` if only the usual criterion is left."""
        if self.criteria or item.text("criteria"):
            return "criteria"
        if item.text("reference"):
            return "reference"
        return "evidence" if item.text("evidence") else None

    def asks(self, item: Item) -> bool:
        """Say whether a question is worth asking, because there would be a way to grade its answer."""
        return bool(self.judge or item.text("reference"))

    def grades(self, sample: QuestionSample, student: EngineSpec) -> list[Grade]:
        """Have the student answer the sample, and return a grade for each of its questions."""
        asked = [item for item in sample.items if self.asks(item)]
        self.caller.progress.announce(f"{student.label} answers {len(asked):,} questions")
        all_replies = iter(ask_student(student, asked, self.settings, self.caller, self.student_usage))
        grades = []
        undecided: dict[ModeName, list[Grade]] = defaultdict(list)
        for row, item in zip(sample.source, sample.items, strict=True):
            grade = Grade(row.place, question_columns(row, item, sample.source))
            grades.append(grade)
            replies = next(all_replies) if self.asks(item) else []
            if not replies:
                grade.unscored = "failed" if self.asks(item) else "no reference"
                continue
            grade.row |= answer_columns(item, replies, student.name or student.model)
            mode = (self.mode_of(item) or "criteria") if self.judge else "reference"
            _grade_without_judge(grade, mode)
            if grade.unscored == UNDECIDED:
                undecided[mode].append(grade)
        for mode, waiting in undecided.items():
            self._ask_judge(mode, waiting, sample.source)
        return grades

    def second_opinions(self, answers: DatasetSource) -> dict[int, Grade]:
        """Have the judge grade the answers that the oracle left undecided, and return their grades by place."""
        undecided = {}
        for place, answer in enumerate(answers):
            grade = Grade(answer.place, dict(answer.original))
            _grade_without_judge(grade, "reference")
            if grade.unscored == UNDECIDED and question_at(answers, place).text("reference"):
                undecided[place] = grade
        self._ask_judge("reference", list(undecided.values()), answers)
        return undecided

    @property
    def missing_calls(self) -> int:
        """The student's and the judge's calls that failed or, in a dry run, may still have to be made."""
        return self.student_usage.unanswered + self.judge_usage.unanswered

    @property
    def missing_prompt_tokens(self) -> int:
        """About how many tokens the prompts of the missing calls hold."""
        of_judge = self.judge_usage.unanswered_characters // CHARACTERS_A_TOKEN
        return self.student_usage.unanswered_prompt_tokens + of_judge

    @property
    def missing_reply_tokens(self) -> int:
        """The most tokens that the replies to the missing calls could hold."""
        return self.student_usage.unanswered_reply_tokens + self.judge_usage.unanswered_reply_tokens

    def _ask_judge(self, mode: ModeName, grades: Sequence[Grade], origin: DatasetSource) -> None:
        if not self.judge or not grades:
            return
        rows = DiskList()
        for grade in grades:
            rows.append([grade.place, grade.row])
        hidden: dict[str, str | None] = dict.fromkeys(["id", "criteria"] if self.criteria else ["id"])
        spec = DatasetSpec(path=str(origin.path), mode=mode, criteria=self.criteria)
        items = read_item_set(spec, replace(origin, on_disk=rows, columns=hidden), Path())
        cell = single_cell(items, Panelist(self.judge, TokenBudget(tokens=self.tokens)), self.settings.seed)
        self.caller.progress.announce(f"{cell.judge} grades {len(items):,} answers")
        outcomes = CellRunner(cell, self.caller, self.judge_usage).outcomes(range(len(items)))
        for grade, outcome in zip(grades, outcomes, strict=True):
            (judgment,) = outcome.judgments
            grade.graded_by = cell.judge
            grade.reason = judgment.reason or None
            if judgment.value is None:
                grade.unscored = f"judge: {judgment.status}"
            else:
                grade.passed = bool(judgment.value)
                grade.unscored = None


def _grade_without_judge(grade: Grade, mode: ModeName) -> None:
    row = grade.row
    if row["finish"] == "length":
        grade.passed = False
        grade.graded_by = TOKEN_LIMIT
    elif row["finish"] != "stop":
        grade.unscored = row["finish"]
    elif mode == "reference" and row["label"] is not None and row["response"] != PLACEHOLDER:
        grade.passed = row["label"]
        grade.graded_by = ORACLE
    else:
        grade.unscored = UNDECIDED if row["response"].strip() else "empty"
