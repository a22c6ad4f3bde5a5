"""Results from a table or a Hugging Face data set."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import get_args

from precog.core.errors import InputError, PrecogError, first_line, missing_extra, shown, unknown_choice
from precog.core.io.descriptions import check_description
from precog.core.parsing.dates import parse_date
from precog.core.parsing.metrics import metric_kind, why_unusable
from precog.core.parsing.score_scales import given_score
from precog.core.records import Kind
from precog.core.tables.reading import Row, column_key, read_table, rows_of
from precog.corpus.importers.cards import card_in
from precog.corpus.importers.results import NO_SCORE, FoundResults, ImportedResult
from precog.corpus.importers.table_scales import WrittenResult, on_percent_scale
from precog.corpus.importers.wide_tables import lengthened

# Each field, then the other headers that mean it. The second names are those of PRECOG's data set.
COLUMNS = {
    "model": ("model_name",),
    "score": ("metric_value", "measured", "accuracy"),
    "description": ("extracted_description", "card"),
    "task": ("dataset", "benchmark", "task_name"),
    "subset": (),
    "family": ("data_source_arxiv_id",),
    "metric": ("metric_name",),
    "shots": ("number_of_shots", "num_fewshot", "n_shot", "n_shots", "nshot", "num_shots", "k_shot", "shot"),
    "setup": ("prompting_method", "prompting"),
    "date": ("reported",),
    "lower_is_better": (),
    "higher_is_better": (),
    "address": ("url",),
    "arxiv_id": ("table_source_arxiv_id",),
    "model_size_b": ("params_b",),
    "model_kind": (),
    "model_released": (),
}
# What `precog corpus export` prints is known to be from 0 to 100, however low a score is.
_EXPORTED = {"task", "name", "family", "description", "model", "metric", "score", "date", "source"}
_ARXIV_ID = re.compile(r"(\d\d)(0[1-9]|1[0-2])\.(\d{1,5})(?:v\d+)?")


@dataclass(frozen=True)
class TableOptions:
    """What the user said about a table: its own headers, its scale, a data set's split, and its tasks' cards."""

    columns: Mapping[str, str]
    scale: str
    split: str | None
    cards: Mapping[str, str]


def read_results(path: str | Path, options: TableOptions) -> FoundResults:
    """Read the results in a table's file."""
    mapping = options.columns
    required = [(mapping[name],) if name in mapping else (name, *COLUMNS[name]) for name in ("model", "score")]
    labels = ("model", *COLUMNS["model"], "task", *COLUMNS["task"], "", *mapping.values())
    if str(path) == "-":  # Standard input can be read only once.
        return _results_in(read_table(path, [labels]), str(path), options)
    try:
        rows = read_table(path, required)
    except InputError as refusal:
        # A wide table has no column of scores, so its header is found by its models or tasks alone.
        try:
            rows = read_table(path, [labels])
        except InputError:
            raise refusal from None
    return _results_in(rows, str(path), options)


def read_dataset(name: str, options: TableOptions) -> FoundResults:
    """Read a data set from the hub, or from a folder that `datasets` can open. Without a split, read them all."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
    try:
        import datasets
    except ImportError:
        raise missing_extra("a Hugging Face data set", "judge") from None
    datasets.disable_progress_bars()
    try:
        loaded = datasets.load_from_disk(name) if is_saved_dataset(Path(name)) else datasets.load_dataset(name)
    except Exception as error:  # the hub's, Arrow's and the system's errors share no base class
        raise PrecogError(f"{name}: cannot be loaded ({first_line(error)}); check its name and the network") from None
    split = options.split
    splits = dict(loaded) if isinstance(loaded, dict) else {split or "train": loaded}
    if split and split not in splits:
        raise unknown_choice("split", split, splits)
    chosen = [split] if split else list(splits)
    rows = [row for part in chosen for row in rows_of(splits[part], f"{name}, {part}")]
    return _results_in(rows, name, options)


def is_saved_dataset(folder: Path) -> bool:
    """Say whether `datasets` saved a data set in this folder."""
    return (folder / "dataset_dict.json").is_file() or (folder / "state.json").is_file()


def _results_in(rows: Sequence[Row], name: str, options: TableOptions) -> FoundResults:
    """Turn rows into results. A wrong row stops the import, and a row with nothing to import is counted."""
    if broken := next((row for row in rows if row.error), None):
        raise InputError(f"{broken.place}: {broken.error}")
    headers = _headers(rows, name, options.columns)
    is_export = all(row.values.keys() >= _EXPORTED for row in rows)
    found = FoundResults()
    unstated_metric = "score"
    if long_table := lengthened(rows, headers, options.cards):
        found.extend(long_table.passed_over)
        scored_rows = long_table.rows
    else:
        _check_needed_fields(headers, name)
        found.notes += _notes_on_unread_columns(rows, headers, name)
        scored_rows = [_by_field(row, headers) for row in rows]
        unstated_metric = _metric_named_by(headers["score"])
    written: list[WrittenResult] = []
    for row in scored_rows:
        with row.blamed():
            metric = row.text("metric") or unstated_metric
            if reason := why_unusable(metric):
                found.left_out[reason] += 1
            elif (score := row.number("score")) is None:
                found.left_out[NO_SCORE] += 1
            else:
                result = _result(row, metric, score)
                description = result.description or card_in(options.cards, result) or ""
                written.append(WrittenResult(result, given_score(row.required("score"), row.place), description))
    found.extend(on_percent_scale(written, "percent" if is_export and options.scale == "auto" else options.scale))
    return found


def _headers(rows: Sequence[Row], name: str, mapping: Mapping[str, str]) -> dict[str, str]:
    """Return the table's header for each field that it has. `mapping` holds those that the user named."""
    present = list(dict.fromkeys(header for row in rows for header in row.values))
    headers = {}
    for field, others in COLUMNS.items():
        if header := next((header for header in (field, *others) if header in present), None):
            headers[field] = header
    for field, header in mapping.items():
        if field not in COLUMNS:
            raise unknown_choice("field", field, COLUMNS)
        if column_key(header) not in present:
            raise InputError(f"{name}: {unknown_choice('column', header, present)}")
        headers[field] = column_key(header)
    return headers


def _check_needed_fields(headers: Mapping[str, str], name: str) -> None:
    for needed in (["model"], ["score"], ["description", "task"]):
        if not any(field in headers for field in needed):
            raise InputError(
                f"{name}: no column named {' or '.join(needed)}; add one, or name yours: --column {needed[0]}=YOURS"
            )


def _by_field(row: Row, headers: Mapping[str, str]) -> Row:
    cells = {field: row.values.get(header) for field, header in headers.items()}
    return Row(row.place, {field: None if cell == "xx" else cell for field, cell in cells.items()})


def _metric_named_by(header: str) -> str:
    """Return the metric that the header of the scores names, as `error_rate` does, and with it their direction."""
    return header if metric_kind(header) or why_unusable(header) else "score"


def _notes_on_unread_columns(rows: Sequence[Row], headers: Mapping[str, str], name: str) -> list[str]:
    """Point out the columns that are not read, if only they tell some rows from others."""
    identifying = [header for field, header in headers.items() if field != "score"]
    runs = defaultdict(list)
    for row in rows:
        runs[tuple(str(row.values.get(header)) for header in identifying)].append(row)
    telling: dict[str, None] = {}
    for first, *others in runs.values():
        for row in others:
            telling |= {
                key: None for key, cell in row.values.items() if key and str(cell) != str(first.values.get(key))
            }
    unread = [key for key in telling if key != headers["score"]]
    if not unread or all(row.values.keys() >= _EXPORTED for row in rows):
        return []
    return [
        f"{name}: some rows differ only in columns that were not read ({shown(', '.join(unread))}), so they count as"
        " repeated runs; if one holds a setting, name it, as in --column shots=YOURS or --column setup=YOURS"
    ]


def _result(row: Row, metric: str, score: float) -> ImportedResult:
    if not 0 <= score <= 100:
        raise InputError(f"the score {score:g} is not from 0 to 100; mend it")
    description = check_description(text) if (text := row.text("description")) else None
    task = row.text("task")
    if not task:
        task = "task-" + hashlib.sha256(row.required("description").encode()).hexdigest()[:10]
    elif subset := row.text("subset"):
        task = f"{task} / {subset}"
    kind = (row.text("model_kind") or "").lower() or None
    if kind not in (None, *get_args(Kind)):
        raise InputError(f"model_kind is {shown(kind)}; write base, instruct or reasoning")
    if (size := row.number("model_size_b")) is not None and size <= 0:
        raise InputError(f"model_size_b is {size:g}; give billions of parameters, or leave it empty")
    paper = _arxiv_id(row.text("arxiv_id"))
    higher = row.flag("higher_is_better")
    return ImportedResult.model_validate(
        {
            "task": task,
            "model": row.required("model"),
            "metric": metric,
            "score": score,
            "description": description,
            "family": _arxiv_id(row.text("family")) or row.text("family") or row.text("task"),
            "shots": row.shots(),
            "setup": row.text("setup") or "",
            "date": _date(row.text("date") or (paper and f"20{paper[:2]}-{paper[2:4]}")),
            "lower_is_better": row.flag("lower_is_better") if higher is None else not higher,
            "address": row.text("address") or (f"https://arxiv.org/abs/{paper}" if paper else ""),
            "model_size_b": size,
            "model_kind": kind,
            "model_released": _date(row.text("model_released")),
        }
    )


def _date(text: str | None) -> date | None:
    return parse_date(text) if text else None


def _arxiv_id(text: str | None) -> str | None:
    """Return the arXiv id in a cell, with the final zeros that it lost if it was once stored as a float."""
    found = _ARXIV_ID.fullmatch(text or "")
    if not found:
        return None
    year, month, number = found.groups()
    digits = 5 if year >= "15" else 4  # arXiv's numbers grew by a digit in 2015
    return f"{year}{month}.{number.ljust(digits, '0')}"
