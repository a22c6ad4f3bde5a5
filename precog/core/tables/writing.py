"""Write rows as JSON Lines, JSON, CSV, TSV, .xlsx or Parquet, whole or not at all."""

import codecs
import csv
import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from precog.core.errors import InputError, shown
from precog.core.io.files import TABLE_SUFFIXES, replacing
from precog.core.io.outputs import check_output, writing_output
from precog.core.tables.formulas import guarded, looks_like_formula
from precog.core.tables.headers import MOST_COLUMNS, MOST_DIGITS, MOST_SHEET_ROWS

Rows = Iterable[Mapping[str, Any]]
Cell = str | int | float | None
_ROWS_AT_ONCE = 1000
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_MOST_CELL_CHARACTERS = 32_767  # This is Excel's limit.
# Readers drop the spaces ahead of a bare cell, and may take a semicolon or a tab for the separator.
_NEEDS_QUOTES = re.compile(r"^ |[;\t]")
# XML has no place for these, so a workbook spells them `_x001B_`; text that is already so spelled needs care too.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def check_table_path(path: Path) -> None:
    """Refuse a name that is no table's, or a file that may not be replaced. Call it before the rows are paid for."""
    check_table_suffix(path)
    check_output(path)


def check_table_suffix(path: Path) -> None:
    """Refuse a name that is no table's."""
    if path.suffix.lower() not in TABLE_SUFFIXES:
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
    if path.suffix.lower() in _SEPARATORS:
        _write_csv(file, _grid(columns, rows), _SEPARATORS[path.suffix.lower()])
    elif path.suffix.lower() == ".json":
        _write_json_list(file, rows)
    elif path.suffix.lower() == ".xlsx":
        _write_workbook(file, columns, rows, path)
    elif path.suffix.lower() == ".parquet":
        _write_parquet(file, columns, list(rows))
    else:
        for row in rows:
            file.write(_as_json(dict(row)).encode() + b"\n")


def _write_json_list(file: BinaryIO, rows: Rows) -> None:
    file.write(b"[")
    for number, row in enumerate(rows):
        file.write((b",\n" if number else b"\n") + _as_json(dict(row)).encode())
    file.write(b"\n]\n")


def _finite(cell: Any) -> Any:
    """Replace NaN and infinity with `None`, at any depth."""
    if isinstance(cell, dict):
        return {key: _finite(part) for key, part in cell.items()}
    if isinstance(cell, list | tuple):
        return [_finite(part) for part in cell]
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _as_json(value: Any) -> str:
    return _encodable(json.dumps(_finite(value), ensure_ascii=False, default=str))


def _encodable(text: str) -> str:
    """Replace any half of a surrogate pair, which JSON can carry but UTF-8 cannot."""
    return text.encode("utf-8", "replace").decode()


def _flat(cell: Any) -> Cell:
    """Return a value as one cell. A list or a mapping becomes JSON."""
    if isinstance(cell, list | tuple | dict):
        return _as_json(cell)
    return _finite(cell) if cell is None or isinstance(cell, int | float) else _encodable(str(cell))


def _grid(columns: Sequence[str], rows: Rows) -> Iterator[list[Cell]]:
    yield [_flat(name) for name in columns]
    for row in rows:
        yield [_flat(row.get(name)) for name in columns]


def _write_csv(file: BinaryIO, grid: Iterator[list[Cell]], separator: str) -> None:
    import pandas

    file.write(codecs.BOM_UTF8)  # This is how Excel tells UTF-8.
    while batch := list(itertools.islice(grid, _ROWS_AT_ONCE)):
        cells = [[_csv_text(cell) for cell in row] for row in batch]
        needs_quotes = any(_NEEDS_QUOTES.search(text) for row in cells for text in row)
        quoting = csv.QUOTE_ALL if needs_quotes else csv.QUOTE_MINIMAL
        pandas.DataFrame(cells).to_csv(
            file, sep=separator, header=False, index=False, quoting=quoting, lineterminator="\r\n"
        )


def _csv_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return guarded(cell).replace("\0", "\ufffd")
    return "" if cell is None else str(cell)


def _write_workbook(file: BinaryIO, columns: Sequence[str], rows: Rows, path: Path) -> None:
    """pandas would hold every cell in memory, and would make formulas of texts that begin with `=`."""
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("precog")
    sheet.freeze_panes = "A2"
    try:
        for number, row in enumerate(_grid(columns, rows), 1):
            if number > MOST_SHEET_ROWS or len(row) > MOST_COLUMNS:
                raise InputError(f"{path}: more rows or columns than a sheet holds; end the name in .csv")
            place = f"{path}, row {number}"
            sheet.append([_sheet_cell(sheet, value, place, name) for value, name in zip(row, columns, strict=True)])
    except BaseException:
        sheet.close()  # Otherwise its writer complains when it is collected.
        raise
    book.save(file)


def _sheet_cell(sheet: Any, value: Cell, place: str, column: str) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if value is None or (isinstance(value, int) and abs(value) < 10**MOST_DIGITS):
        return value
    text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
    if len(text) > _MOST_CELL_CHARACTERS:
        raise InputError(
            f"{place}: {shown(column)} is longer than a cell's {_MOST_CELL_CHARACTERS:,} characters;"
            " end the name in .csv or .jsonl"
        )
    cell = WriteOnlyCell(sheet, text)
    # Left to itself, openpyxl makes a formula of `=x` and drops a float's last digit.
    cell.data_type = "n" if isinstance(value, float) else "s"
    if cell.data_type == "s" and (looks_like_formula(text) or text[:1].isdigit()):
        cell.quotePrefix = True  # It stays text even if the user edits the cell.
    return cell


def _write_parquet(file: BinaryIO, columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> None:
    import pandas

    table = {_encodable(str(name)): _of_one_type([_finite(row.get(name)) for row in rows]) for name in columns}
    # As objects, whole numbers stay whole in a column that has gaps.
    pandas.DataFrame(table, dtype=object).to_parquet(file, index=False)


def _of_one_type(cells: list[Any]) -> list[Any]:
    """Return a column that Parquet can hold. It has no empty objects, and a column of mixed types becomes text."""
    import pyarrow

    typed = [None if cell == {} else cell for cell in cells]
    try:
        pyarrow.array(typed)
    except (pyarrow.ArrowException, OverflowError, UnicodeError):
        return [None if cell is None else str(_flat(cell)) for cell in cells]
    return typed
