"""Read a table of recorded replies: a row for each item, judge, order of a pair and dimension of a score."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from precog.core.errors import InputError, shown, unknown_choice
from precog.core.parsing.verdict_words import NO, SIDES, YES
from precog.core.tables.nested_cells import mapped_cell
from precog.core.tables.reading import Row, column_key, parse_number, stream_table
from precog.engines.protocol import Reply, Subject
from precog.engines.spec import EngineSpec

Log = Mapping[Subject, list[Reply]]
"""One judge's replies. Those about the same subject are repeats. Figures refer to the order in the data set's row."""
_MOST_RUNS_LISTED = 20
_REPLY_COLUMNS = ("text", "verdict", "score", "probability", "confidence", "probs", "scores")
_COLUMNS = (
    "id", "judge", "prompt", "swapped", "dimension", "turn", *_REPLY_COLUMNS,
    "prompt_tokens", "completion_tokens", "seconds",
)  # fmt: skip
_VALUES = {word.replace(" ", ""): float(word in YES) for word in YES | NO} | SIDES


def read_log(spec: EngineSpec) -> Log:
    """Return the recorded replies of the judge that the spec names. Raise `InputError` unless exactly one run fits."""
    for field in spec.columns:
        if field not in _COLUMNS:
            raise InputError(f"{spec.label}, columns: {unknown_choice('field', field, _COLUMNS)}")
    path, wanted = spec.recording
    version = (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None
    runs = _runs(path, version, tuple(spec.columns.items()))
    names = {run: ":".join(filter(None, run)) for run in runs}
    found = [run for run in runs if names[run] == wanted] or [
        (judge, prompt) for judge, prompt in runs if wanted in ("", judge)
    ]
    if not found and not any(names.values()):  # the log names no judge, so any name will do
        found = list(runs)
    if not found:
        raise InputError(f"{path}: {unknown_choice('judge', wanted, sorted(names.values()))}")
    if len(found) > 1:
        choices = ", ".join(f"#{names[run]}" for run in found[:_MOST_RUNS_LISTED])
        raise InputError(f"{path}: it holds {len(found)} runs that fit; end the engine's name with one of {choices}")
    return runs[found[0]]


@lru_cache(maxsize=4)
def _runs(path: Path, version: object, columns: tuple[tuple[str, str | None], ...]) -> dict[tuple[str, str], Log]:
    """Return a file's logs by judge and prompt. It is read once for each `version`, as judges often share a file."""
    runs: dict[tuple[str, str], dict[Subject, list[Reply]]] = defaultdict(dict)
    has_replies = False
    for row in stream_table(path, [dict(columns).get("id") or "id"]):
        mapped = {field: mapped_cell(row.values, name) for field, name in columns}
        row = Row(row.place, {**row.values, **mapped}, row.error)
        with row.blamed():
            run = runs[row.text("judge") or "", row.text("prompt") or ""]
            run.setdefault(_subject(row), []).append(_reply(row))
        has_replies = has_replies or any(row.get(column) is not None for column in _REPLY_COLUMNS)
    if not has_replies:
        raise InputError(f"{path}: no row has a text, a verdict or a probability; name its column under `columns`")
    return dict(runs)


def _subject(row: Row) -> Subject:
    dimension = column_key(row.text("dimension") or "")
    return Subject(row.required("id"), bool(row.flag("swapped")), dimension, row.count("turn") or 1)


def _reply(row: Row) -> Reply:
    value = _value(row.text("verdict") or row.text("score"))
    probability = _probability(row, value)
    return Reply(
        row.text("text") or "",
        prompt_tokens=row.count("prompt_tokens"),
        completion_tokens=row.count("completion_tokens"),
        seconds=max(row.number("seconds") or 0.0, 0.0),
        value=value,
        probability=probability,
    )


def _probability(row: Row, value: float | None) -> float | None:
    """Return the probability that the value is 1, from the first column that tells it."""
    if (probability := _chance(row, "probability")) is not None:
        return probability
    if shares := _two_numbers(row, "probs"):
        if min(shares) < 0 or not sum(shares):
            raise InputError(f"probs is {shown(row.get('probs'))}; give two probabilities, for A and for B")
        return shares[0] / sum(shares)
    if scores := _two_numbers(row, "scores"):
        # This is the Bradley-Terry model, under which reward models are trained.
        return (1 + math.tanh((scores[0] - scores[1]) / 2)) / 2
    if value in (0, 1) and (confidence := _chance(row, "confidence")) is not None:
        return confidence if value else 1 - confidence
    return None


def _value(verdict: str | None) -> float | None:
    if verdict is None:
        return None
    word = re.sub(r"(?:response|model)[ _]?|\s|(?<=>)>", "", verdict.lower())
    if word in _VALUES:
        return _VALUES[word]
    with suppress(InputError):
        return parse_number(verdict, "verdict")
    raise InputError(f"verdict is {shown(verdict)}; write true, false, A, B, tie or a score, or leave it empty")


def _chance(row: Row, column: str) -> float | None:
    if (chance := row.number(column)) is not None and not 0 <= chance <= 1:
        raise InputError(f"{column} is {chance:g}; give a number from 0 to 1")
    return chance


def _two_numbers(row: Row, column: str) -> tuple[float, float] | None:
    if (given := row.get(column)) is None:
        return None
    with suppress(ValueError, TypeError, OverflowError, RecursionError):
        first, second = map(float, json.loads(given) if isinstance(given, str) else given)
        return (first, second) if math.isfinite(first + second) else None
    raise InputError(f"{column} is {shown(given)}; write two numbers, such as [0.9, 0.1]")
