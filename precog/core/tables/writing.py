"""Write rows as JSON Lines, CSV, .xlsx or Parquet, whole or not at all."""

import csv
import io
import itertools
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from precog.core.errors import InputError, shown
from precog.core.io.files import replacing
from precog.core.io.outputs import check_output, writing_output
from precog.core.tables.formulas import guarded, looks_like_formula

Rows = Iterable[Mapping[str, Any]]
_MOST_CELL_CHARACTERS = 32_767  # Excel's limit
# XML has no place for these, so a workbook spells them `_x001B_`; text that is already so spelled needs care too.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def check_table_path(path: Path) -> None:
    """Refuse a name that is no table's, or a file that may not be replaced. Call it before the rows are paid for."""
    check_table_suffix(path)
    check_output(path)


def check_table_suffix(path: Path) -> None:
    """Refuse a name that is no table's."""
    if path.suffix.lower() not in (".jsonl", ".csv", ".xlsx", ".parquet"):
        raise InputError(f"{path}: cannot write that kind of file; end the name in .jsonl, .csv, .xlsx or .parquet")


def write_table(path: Path, columns: Sequence[str], rows: Rows) -> None:
    """Write a table in the format that its name says, unless the file holds the user's own work."""
    check_table_suffix(path)
    with writing_output(path) as file:
        _write_rows(file, path, columns, rows)


def rewrite_users_table(path: Path, columns: Sequence[str], rows: Rows) -> None:
    """Write a table again with all that the user wrote in it. It stays theirs, so no other command replaces it."""
    check_table_suffix(path)
    with replacing(path) as file:
        _write_rows(file, path, columns, rows)


def _write_rows(file: BinaryIO, path: Path, columns: Sequence[str], rows: Rows) -> None:
    if path.suffix.lower() == ".csv":
        _write_csv(file, columns, rows)
    elif path.suffix.lower() == ".xlsx":
        _write_workbook(file, columns, rows, path)
    elif path.suffix.lower() == ".parquet":
        _write_parquet(file, columns, list(rows))
    else:
        for row in rows:
            file.write(_as_json(dict(row)).encode() + b"\n")


def _finite(cell: Any) -> Any:
    if isinstance(cell, dict):
        return {key: _finite(part) for key, part in cell.items()}
    if isinstance(cell, list | tuple):
        return [*map(_finite, cell)]
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _as_json(value: Any) -> str:
    return _encodable(json.dumps(_finite(value), ensure_ascii=False, default=str))


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _flat(cell: Any) -> str | int | float | None:
    if isinstance(cell, list | tuple | dict):
        return _as_json(cell)
    return _finite(cell) if cell is None or isinstance(cell, int | float) else _encodable(str(cell))


def _grid(columns: Sequence[str], rows: Rows) -> Iterable[list[str | int | float | None]]:
    return itertools.chain([[*map(_flat, columns)]], ([_flat(row.get(name)) for name in columns] for row in rows))


def _write_csv(file: BinaryIO, columns: Sequence[str], rows: Rows) -> None:
    # The byte-order mark is how Excel tells UTF-8.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    plain, quoting = csv.writer(text), csv.writer(text, quoting=csv.QUOTE_ALL)
    for row in _grid(columns, rows):
        cells = [guarded(cell).replace("\0", "\ufffd") if isinstance(cell, str) else cell for cell in row]
        # Readers drop the spaces ahead of a bare cell, and a semicolon or a tab may be taken for the separator.
        is_delicate = any(isinstance(cell, str) and re.search(r"^ |[;\t]", cell) for cell in cells)
        (quoting if is_delicate else plain).writerow(cells)
    text.detach()


def _write_workbook(file: BinaryIO, columns: Sequence[str], rows: Rows, path: Path) -> None:
    import openpyxl

    from precog.core.tables.headers import MOST_COLUMNS
    from precog.core.tables.workbooks import MOST_SHEET_ROWS

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("precog")
    sheet.freeze_panes = "A2"
    try:
        for number, row in enumerate(_grid(columns, rows), 1):
            if number > MOST_SHEET_ROWS or len(row) > MOST_COLUMNS:
                raise InputError(f"{path}: more rows or columns than a sheet holds; end the name in .csv")
            places = ((path, number, name) for name in columns)
            sheet.append([_sheet_cell(sheet, value, *place) for value, place in zip(row, places, strict=True)])
    except BaseException:
        sheet.close()  # or its writer complains when it is collected
        raise
    book.save(file)


def _sheet_cell(sheet: Any, value: str | int | float | None, path: Path, row: int, column: str) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if value is None or isinstance(value, bool) or (isinstance(value, int) and abs(value) < 10**15):
        return value  # a spreadsheet would round a longer number
    text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
    if len(text) > _MOST_CELL_CHARACTERS:
        raise InputError(
            f"{path}, row {row}: {shown(column)} is longer than a cell's {_MOST_CELL_CHARACTERS:,} characters;"
            " end the name in .csv or .jsonl"
        )
    cell = WriteOnlyCell(sheet, text)
    # Left to itself, openpyxl makes a formula of `=x` and drops a float's last digit.
    cell.data_type = "n" if isinstance(value, float) else "s"
    if cell.data_type == "s" and (looks_like_formula(text) or text[:1].isdigit()):
        cell.quotePrefix = True  # it stays text even if the user edits the cell
    return cell


def _write_parquet(file: BinaryIO, columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> None:
    import pyarrow
    import pyarrow.parquet

    def column(name: str) -> Any:
        cells = [_finite(row.get(name)) for row in rows]
        try:
            return pyarrow.array([cell if cell != {} else None for cell in cells])
        except (pyarrow.ArrowException, OverflowError, UnicodeError):  # a column of mixed types
            return pyarrow.array([None if cell is None else str(_flat(cell)) for cell in cells], pyarrow.string())

    pyarrow.parquet.write_table(pyarrow.table({_encodable(str(name)): column(name) for name in columns}), file)
