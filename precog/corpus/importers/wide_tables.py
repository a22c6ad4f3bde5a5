"""Turn a wide table, with a column for each benchmark or for each model, into one with a row for each score."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from precog.core.errors import InputError, shown
from precog.core.parsing.metrics import metric_kind, why_unusable
from precog.core.parsing.names import name_key
from precog.core.tables.reading import Row, column_key
from precog.corpus.benchmarks.listing import directory_of
from precog.corpus.benchmarks.spellings import shortenings
from precog.corpus.corpus import shipped_corpus
from precog.corpus.importers.results import NO_PERCENT_FORM, FoundResults
from precog.corpus.models.catalogue import Catalogue

# A leaderboard has such columns beside its scores. An average would count the other columns twice.
_NOT_A_SCORE = re.compile(
    r"^\W*$|^(?:n|k|no|id|idx|index|run|value|result|human|random|chance|baseline|max|min|top [pk])$|^(?:n|num|#) "
    r"|\b(?:avg|average|mean|median|overall|total|sum|std\w*|sd|se|ci|delta|diff|unnamed|column|params?|parameters"
    r"|size|layers|context|tokens?|steps?|epochs?|seed|temp|temperature|lr|batch|price|speed|throughput|time|seconds"
    r"|ms|memory|vram|gb|bits|flops|year|version|count|samples|items|votes|likes|downloads)\b"
)
_ONLY_A_METRIC = re.compile(
    r"(?:acc|accuracy|acc norm|f1|(?:macro|micro) f1|em|exact match|precision|recall|bleu|rouge\W?\w*|chrf|auc"
    r"|pass@\d+|wer|cer|\w+ rate|scores?)\W*"
)
_SUMMARY = re.compile(r"\W*(?:(?:grand )?total|sum|avg|average|mean|median|overall|all)\W*", re.IGNORECASE)
_METRIC = re.compile(r"pass@\d+|\b(?:acc(?:uracy|.norm)?|em|exact.match|f1)\b", re.IGNORECASE)


@dataclass
class LongTable:
    """The rows of one score each, with their cells under the fields' own names, and the columns that gave none."""

    rows: list[Row] = field(default_factory=list)
    passed_over: FoundResults = field(default_factory=FoundResults)


def lengthened(rows: Sequence[Row], headers: Mapping[str, str], described: Collection[str]) -> LongTable | None:
    """Return a wide table's scores row by row, or `None` if it isn't clear that the table is a wide one.

    `headers` has the table's header for each field that it names, and `described` the keys of the user's cards.
    """
    names_tasks = "task" in headers or "description" in headers
    if "model" in headers and names_tasks:
        return None
    spelled = {column_key(header): str(header).strip() for row in rows for header in row.original or row.values}
    columns = {key: header for key, header in spelled.items() if key not in headers.values()}
    # A data frame writes its index under no header.
    unnamed = "" in columns and "model" not in headers and not names_tasks
    corpus = shipped_corpus()
    directory = directory_of(corpus)
    catalogue = Catalogue(corpus.models.values())
    benchmarks = {key for key, header in columns.items() if directory.find(header) or name_key(header) in described}
    models = {key for key, header in columns.items() if header and catalogue.find(header)}
    if "model" in headers or (unnamed and benchmarks and not models):
        plausible = [key for key, header in columns.items() if _may_hold_scores(header) and _has_numbers(rows, key)]
        if not benchmarks and (len(plausible) <= 1 or "score" in headers):
            return None
        return _melted(rows, {"model": "", **headers}, columns, benchmarks, _task_in)
    if models and not benchmarks and "score" not in headers and (names_tasks or unnamed):
        labels = headers if names_tasks else {"task": "", **headers}
        return _melted(rows, labels, columns, models, lambda header: {"model": header.removesuffix("(%)").strip()})
    return None


def _melted(
    rows: Sequence[Row],
    headers: Mapping[str, str],
    columns: Mapping[str, str],
    recognised: Collection[str],
    fields_in: Callable[[str], Mapping[str, object]],
) -> LongTable:
    table = LongTable()
    label = next(headers[name] for name in ("model", "task", "description") if name in headers)
    for row in filter(lambda row: _sums_up(row, label), rows):
        table.passed_over.leave_out("a row that sums up others", f"{row.place}: a total or average was left out")
    rows = [row for row in rows if not _sums_up(row, label)]
    for key, header in columns.items():
        if not key or (key not in recognised and not _has_numbers(rows, key)):
            continue
        numbers = _numbers(rows, key)
        if key not in recognised and not _may_hold_scores(header):
            note = f"the column {shown(header)} was left out; if it holds scores, name it after their task"
            table.passed_over.leave_out("a column that holds no task's scores", note, len(numbers))
        elif _is_on_another_scale(numbers, is_recognised=key in recognised):
            note = f"the column {shown(header)} is not from 0 to 100, so it was left out"
            table.passed_over.leave_out(NO_PERCENT_FORM, note, len(numbers))
        else:
            fields = fields_in(header)
            table.rows += [_one_score(row, headers, key, header, fields) for row in rows]
    return table


def _sums_up(row: Row, label: str) -> bool:
    return bool(_SUMMARY.fullmatch(str(row.get(label))))


def _one_score(row: Row, headers: Mapping[str, str], key: str, header: str, fields: Mapping[str, object]) -> Row:
    cells = {name: row.values.get(column) for name, column in headers.items()}
    score = row.get(key)
    if score is not None and "%" in header and "%" not in str(score):
        score = f"{score}%"
    return Row(f"{row.place}, {shown(header)}", {**cells, **fields, "score": score})


def _task_in(header: str) -> dict[str, object]:
    """Read a header such as `MMLU (5-shot)` or `DROP F1` for its task, and for the setup and metric that it states."""
    if any(header == task.name for task in shipped_corpus().tasks.values()):
        return {"task": header}
    task, setup = shortenings(header)[-1]
    metric = _METRIC.search(header[len(task) :].replace("_", " "))
    stated = {"shots": setup.shots, "setup": "; ".join(setup.words()) or None, "metric": metric and metric[0]}
    if not metric and metric_kind(header) == "harm rate" and re.search(r"(?i)(rate|\b[wc]er)\W*$", header):
        stated["metric"] = header
    return {"task": task or header} | {name: value for name, value in stated.items() if value is not None}


def _may_hold_scores(header: str) -> bool:
    words = header.lower().replace("_", " ")
    return not (_NOT_A_SCORE.search(words) or _ONLY_A_METRIC.fullmatch(words) or why_unusable(words))


def _numbers(rows: Sequence[Row], key: str) -> list[float]:
    numbers = []
    for row in rows:
        try:
            number = row.number(key)
        except InputError:
            continue  # It is refused with its place later, if its column is read.
        if number is not None:
            numbers.append(number)
    return numbers


def _has_numbers(rows: Sequence[Row], key: str) -> bool:
    return len(_numbers(rows, key)) > sum(row.get(key) is not None for row in rows) / 2


def _is_on_another_scale(numbers: Sequence[float], is_recognised: bool) -> bool:
    """Say whether a column holds something like an Elo rating. In a known column, one stray number is a slip."""
    outside = sum(not 0 <= number <= 100 for number in numbers)
    return outside > (len(numbers) / 2 if is_recognised else 0)
