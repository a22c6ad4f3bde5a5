"""Results from a table or a Hugging Face data set."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import get_args

from precog.core.dates import parse_date
from precog.core.descriptions import check_description
from precog.core.errors import InputError, PrecogError, first_line, missing_extra, shown, unknown_choice
from precog.core.metrics import why_unusable
from precog.core.records import Kind
from precog.core.tables import Row, column_key, read_table, rows_of
from precog.corpus.importers.results import Found, Result

SCALES = ("auto", "percent", "fraction")

# Each field, then the other headers that mean it. The second names are those of PRECOG's data set.
COLUMNS = {
    "model": ("model_name",),
    "score": ("metric_value", "measured", "accuracy"),
    "description": ("extracted_description", "card"),
    "task": ("dataset", "benchmark", "task_name"),
    "subset": (),
    "family": ("data_source_arxiv_id",),
    "metric": ("metric_name",),
    "shots": ("number_of_shots", "num_fewshot"),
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
_ARXIV_ID = re.compile(r"(\d\d)(0[1-9]|1[0-2])\.(\d{1,5})(?:v\d+)?")


def read_results(path: str | Path, mapping: Mapping[str, str], scale: str) -> Found:
    required = [(mapping[name],) if name in mapping else (name, *COLUMNS[name]) for name in ("model", "score")]
    return results_in(read_table(path, required), str(path), mapping, scale)


def read_dataset(name: str, split: str | None, mapping: Mapping[str, str], scale: str) -> Found:
    """A data set on the hub, or a folder that `datasets` can open. Without `split`, every split is read."""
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
    splits = dict(loaded) if isinstance(loaded, dict) else {split or "train": loaded}
    if split and split not in splits:
        raise unknown_choice("split", split, splits)
    chosen = [split] if split else list(splits)
    return results_in([row for s in chosen for row in rows_of(splits[s], f"{name}, {s}")], name, mapping, scale)


def is_saved_dataset(folder: Path) -> bool:
    return (folder / "dataset_dict.json").is_file() or (folder / "state.json").is_file()


def results_in(rows: Sequence[Row], name: str, mapping: Mapping[str, str], scale: str) -> Found:
    """A row that is wrong stops the import; a row with nothing to import is counted."""
    if broken := next((row for row in rows if row.error), None):
        raise InputError(f"{broken.place}: {broken.error}")
    headers = _headers(rows, name, mapping)
    found = Found()
    by_metric: dict[str, list[tuple[Row, float]]] = defaultdict(list)
    for original in rows:
        cells = {field: original.values.get(header) for field, header in headers.items()}
        row = Row(original.place, {field: None if cell == "xx" else cell for field, cell in cells.items()})
        with row.blamed():
            metric = row.text("metric") or ("accuracy" if headers["score"] == "accuracy" else "score")
            if reason := why_unusable(metric):
                found.left_out[reason] += 1
            elif (score := row.number("score")) is None:
                found.left_out["no score"] += 1
            else:
                by_metric[metric].append((row, score))
    for metric, scored in by_metric.items():
        fractions = scale == "fraction"
        if scale == "auto" and all(score <= 1 and "%" not in row.required("score") for row, score in scored):
            fractions = any(score > 0 for _, score in scored)
            if fractions:
                found.notes.append(
                    f"no {metric} is above 1, so all were read as fractions; if they are not, pass --scale percent"
                )
        best: dict[str, float] = {}
        for row, score in scored:
            with row.blamed():
                result = _result(row, metric, round(score * 100, 6) if fractions else score)
            found.results.append(result)
            best[result.task] = max(score, best.get(result.task, 0))
        if scale == "auto" and not fractions and (low := [task for task, score in best.items() if 0 < score <= 1]):
            found.notes.append(f"{metric} was read as percentages, though no score on {shown(low[0])} is above 1")
    return found


def _headers(rows: Sequence[Row], name: str, mapping: Mapping[str, str]) -> dict[str, str]:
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
    for needed in (["model"], ["score"], ["description", "task"]):
        if not any(field in headers for field in needed):
            raise InputError(
                f"{name}: no column named {' or '.join(needed)}; add one, or name yours: --column {needed[0]}=YOURS"
            )
    return headers


def _result(row: Row, metric: str, score: float) -> Result:
    if not 0 <= score <= 100:
        raise InputError(f"the score {score:g} is not from 0 to 100; mend it, or check --scale")
    description = check_description(text) if (text := row.text("description")) else None
    task = " / ".join(filter(None, [row.text("task"), row.text("task") and row.text("subset")]))
    if not task:
        task = "task-" + hashlib.sha256(row.required("description").encode()).hexdigest()[:10]
    kind = (row.text("model_kind") or "").lower() or None
    if kind not in (None, *get_args(Kind)):
        raise InputError(f"model_kind is {shown(kind)}; write base, instruct or reasoning")
    if (size := row.number("model_size_b")) is not None and size <= 0:
        raise InputError(f"model_size_b is {size:g}; give billions of parameters, or leave it empty")
    paper, higher = _arxiv_id(row.text("arxiv_id")), row.flag("higher_is_better")
    return Result.model_validate(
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
    """Ids that were once stored as floats have lost their final zeros."""
    found = _ARXIV_ID.fullmatch(text or "")
    return f"{found[1]}{found[2]}.{found[3].ljust(5 if found[1] >= '15' else 4, '0')}" if found else None
