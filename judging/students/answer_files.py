"""Write students' answers to a table that a sweep can judge."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from precog.core.errors import InputError, PrecogError
from precog.core.tables.writing import check_table_path, write_table
from precog.engines.calls.usage import Usage
from precog.engines.spec import EngineSpec
from precog.judging.rows.sources import DatasetSource
from precog.judging.rows.unshown import unshown_columns
from precog.judging.students.answer_rows import about_set_aside
from precog.judging.students.answers import answer_questions, question_at
from precog.judging.students.grading import ORACLE, TOKEN_LIMIT, Grade, Grader
from precog.judging.students.question_checks import SHOWN_TO_STUDENTS, about_unshown, check_options_are_shown


class AnswerSummary(BaseModel):
    """What was written. After a dry run there is no `path`, and the `calls` are those that are still to be made."""

    path: str | None
    rows: int
    calls: int
    labelled: int = 0
    right: int = 0
    cut_off: int = 0
    """These answers reached the token limit. Where they have a reference, they are labelled as wrong."""
    too_long: int = 0
    undecided: int = 0
    """These have a reference, but neither the oracle nor the judge could tell, so their label is empty."""
    judged: int = 0
    """The labels that the judge gave."""
    prompt_tokens: int | None = None
    most_completion_tokens: int | None = None
    prompt: list[dict[str, str]] | None = None
    """After a dry run, the first prompt of a student: the `role` and the `content` of each turn."""
    unshown_columns: list[str] | None = None
    warnings: list[str] = []


def write_answers(
    questions: DatasetSource, students: Sequence[EngineSpec], grader: Grader, path: Path
) -> AnswerSummary:
    """Have each student answer, label the answers that have a reference, and write them to `path`."""
    check_table_path(path)
    caller = grader.caller
    if path.resolve() == questions.path.resolve():
        raise InputError(f"{path}: this is the file of questions; give --output another name")
    items = [question_at(questions, place) for place in questions.spread()]
    check_options_are_shown(questions, items)
    shown = [*SHOWN_TO_STUDENTS, "question_2"]
    if grader.judge:
        shown.append("reference")
    warnings = about_unshown(questions, shown)

    def check_whole(usage: Usage, what: str) -> None:
        if usage.unanswered and not caller.is_dry_run:
            missing = f"{usage.unanswered:,} {what} are missing ({caller.why_missing(usage)})"
            raise PrecogError(f"{missing}; {path} was not written, and the same command goes on from here")

    settings = grader.settings.suited_to(questions)
    answers = answer_questions(questions, students, settings, caller, grader.student_usage)
    check_whole(grader.student_usage, "answers")
    opinions = grader.second_opinions(answers)
    check_whole(grader.judge_usage, "of the judge's verdicts")
    if caller.is_dry_run:
        return AnswerSummary(
            path=None,
            rows=len(answers),
            calls=grader.missing_calls,
            prompt_tokens=grader.missing_prompt_tokens,
            most_completion_tokens=grader.missing_reply_tokens,
            prompt=[turn._asdict() for turn in settings.chat(items[0])],
            unshown_columns=unshown_columns(questions, shown),
            warnings=warnings,
        )

    summary = AnswerSummary(path=str(path), rows=len(answers), calls=caller.allowance.used)
    summary.undecided = sum(grade.passed is None for grade in opinions.values())
    summary.judged = len(opinions) - summary.undecided
    names: dict[str, None] = {}
    for row in _labelled(answers, opinions, grader):
        names |= dict.fromkeys(row)
        summary.labelled += row["label"] is not None
        summary.right += bool(row["label"])
        summary.cut_off += row["finish"] == "length"
        summary.too_long += row["finish"] == "too long"
    write_table(path, list(names), _labelled(answers, opinions, grader))
    summary.warnings = [*warnings, *caller.warnings, *about_set_aside(names, questions)]
    return summary


def _labelled(answers: DatasetSource, opinions: Mapping[int, Grade], grader: Grader) -> Iterator[dict[str, Any]]:
    """With a judge, `labelled_by` tells its labels from the oracle's, which alone can serve to test that judge."""
    for place, answer in enumerate(answers):
        row = dict(answer.original)
        labeller: str | None = TOKEN_LIMIT if row["finish"] == "length" else ORACLE
        if place in opinions:
            row["label"] = opinions[place].passed
            labeller = opinions[place].graded_by
        if grader.judge:
            row["labelled_by"] = None if row["label"] is None else labeller
        yield row
