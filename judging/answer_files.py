"""Write students' answers to a table that a sweep can judge."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from precog.core.documents import validated
from precog.core.errors import InputError, PrecogError
from precog.core.table_writers import check_table_path, write_table
from precog.engines.spec import EngineSpec
from precog.judging.answers import Answering
from precog.judging.sources import open_source
from precog.judging.sweep_file import DatasetSpec


class AnswerSummary(BaseModel):
    """After a dry run there is no `path`, and the calls are those still to be made."""

    path: str | None
    rows: int
    calls: int
    labelled: int = 0
    right: int = 0
    cut_off: int = 0
    too_long: int = 0
    prompt_tokens: int | None = None
    most_completion_tokens: int | None = None


def students_named(engines: Sequence[str], api_key_env: str | None) -> list[EngineSpec]:
    key = {"api_key_env": api_key_env} if api_key_env else {}
    return [validated(EngineSpec, {"engine": engine, **key}, "--model") for engine in dict.fromkeys(engines)]


def write_answers(
    dataset: str,
    columns: Mapping[str, str],
    limit: int | None,
    students: Sequence[EngineSpec],
    answering: Answering,
    path: Path,
) -> AnswerSummary:
    check_table_path(path)
    questions = open_source(DatasetSpec(path=dataset, columns=dict(columns)), Path(), limit, False, 0)
    if path.resolve() == questions.path.resolve():
        raise InputError(f"{path}: this is the file of questions; give --output another name")
    answers = answering.answered(questions, students)
    if answering.placeholders:
        calls, most = answering.missing_calls, answering.missing_calls * answering.max_tokens
        return AnswerSummary(
            path=None,
            rows=len(answers),
            calls=calls,
            prompt_tokens=answering.missing_tokens,
            most_completion_tokens=most,
        )
    if reason := answering.why_unfinished():
        raise PrecogError(f"{reason}; {path} was not written, and the same command goes on from here")
    summary = AnswerSummary(path=str(path), rows=len(answers), calls=answering.caller.allowance.used)
    names: dict[str, None] = {}
    for row in answers:
        names |= dict.fromkeys(row.original)
        summary.labelled += row.original["label"] is not None
        summary.right += bool(row.original["label"])
        summary.cut_off += row.original["finish"] == "length"
        summary.too_long += row.original["finish"] == "too long"
    write_table(path, list(names), (row.original for row in answers))
    return summary
