"""Write rows as JSON Lines, CSV or Parquet, whole or not at all."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from precog.core.errors import InputError
from precog.core.files import replacing

Rows = Iterable[Mapping[str, Any]]
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in (".jsonl", ".csv", ".parquet"):
        raise InputError(f"{path}: cannot write that kind of file; end the name in .jsonl, .csv or .parquet")


def write_table(path: Path, columns: Sequence[str], rows: Rows) -> None:
    check_table_path(path)
    with replacing(path) as file:
        if path.suffix.lower() == ".csv":
            _write_csv(file, columns, rows)
        elif path.suffix.lower() == ".parquet":
            _write_parquet(file, columns, list(rows))
        else:
            for row in rows:
                file.write(_as_json({name: _finite(cell) for name, cell in row.items()}).encode() + b"\n")


def _finite(cell: Any) -> Any:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str).encode("utf-8", "replace").decode()


def _write_csv(file: BinaryIO, columns: Sequence[str], rows: Rows) -> None:
    # The byte-order mark is how Excel tells UTF-8.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline="")
    writer = csv.writer(text)
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(name)) for name in columns] for row in rows)
    text.detach()


def _inert(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, list | dict):
        return _as_json(cell)
    return (
        f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else _finite(cell)
    )


def _write_parquet(file: BinaryIO, columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> None:
    import pyarrow
    import pyarrow.parquet

    def column(name: str) -> Any:
        cells = [row.get(name) for row in rows]
        try:
            return pyarrow.array([cell if cell != {} else None for cell in cells])
        except (pyarrow.ArrowException, OverflowError, UnicodeError):  # a column of mixed types
            return pyarrow.array([None if cell is None else _as_json(cell) for cell in cells])

    pyarrow.parquet.write_table(pyarrow.table({name: column(name) for name in columns}), file)
