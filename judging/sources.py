"""The rows of a data set: from a file or the hub, within the limit."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from precog.core.errors import InputError, shown
from precog.core.tables import Row, column_key, rows_of, stream_table
from precog.judging.hub_sets import HUB_SETS, hub_rows
from precog.judging.items import check_columns, renamed
from precog.judging.spool import Spool
from precog.judging.sweep_file import DatasetSpec, located

_TELLING_COLUMNS = ("response", "response_a", "question")


@dataclass(frozen=True)
class Source:
    """`total` counts the rows past the limit too."""

    spool: Spool
    columns: dict[str, str | None]
    total: int
    path: Path
    description: str | None = None
    labels: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    """From a file of labels, by place."""

    def __len__(self) -> int:
        return len(self.spool)

    def row(self, place: int) -> Row:
        where, original = self.spool[place]
        values = {column_key(name): cell for name, cell in original.items()}
        row = renamed(Row(where, values, None, original), self.columns)
        return self._with_labels(row, self.labels[place]) if place in self.labels else row

    def _with_labels(self, row: Row, labels: Mapping[str, Any]) -> Row:
        """An export shows them too, but never in place of something that the user wrote."""
        spelled, original = {column_key(name): name for name in row.original}, dict(row.original)
        for name, label in labels.items():
            wanted = self.columns.get(name) or name
            if original.get(column := spelled.get(column_key(wanted), wanted)) in (None, ""):
                original[column] = label
        return Row(row.place, {**row.values, **labels}, None, original)

    def __iter__(self) -> Iterator[Row]:
        return map(self.row, range(len(self)))

    def has(self, field: str) -> bool:
        return any(row.values.get(field) not in (None, "") for row in self)


def open_source(spec: DatasetSpec, folder: Path, limit: int | None, shuffle: bool, seed: int) -> Source:
    check_columns(spec.columns, spec.rubric.dimensions if spec.rubric else ())
    path = located(spec.path, folder)
    path = path / "items.jsonl" if (path / "items.jsonl").is_file() else path
    on_hub = spec.path in HUB_SETS and not path.is_file()
    if not on_hub and not path.exists() and (close := difflib.get_close_matches(spec.path.lower(), HUB_SETS, 1, 0.7)):
        raise InputError(f"{path}: no such file; did you mean the benchmark {close[0]!r}?")
    named = [name for name in spec.columns.values() if name]
    rows = rows_of(hub_rows(spec.path), spec.path) if on_hub else stream_table(path, [(*_TELLING_COLUMNS, *named)])
    spool, total, headers = Spool(), 0, set[str]()
    for total, row in enumerate(rows, 1):
        if shuffle or limit is None or total <= limit:
            with row.blamed():
                spool.append([row.place, row.original])
            headers.update(row.values)
    if not total:
        raise InputError(f"{path}: no rows; give at least one")
    if absent := next((name for name in named if column_key(name) not in headers), None):
        raise InputError(
            f"{path}: no column named {shown(absent)}; under `columns`, choose from {', '.join(sorted(headers))}"
        )
    if shuffle and limit is not None and limit < total:
        # A larger limit keeps the rows of a smaller one, and so their replies.
        everything, spool = spool, Spool()
        for place in np.sort(np.random.default_rng(seed).permutation(total)[:limit]).tolist():
            spool.append(everything[place])
    return Source(spool, spec.columns, total, path, HUB_SETS[spec.path].description if on_hub else None)
