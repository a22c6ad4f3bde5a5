"""Rows from an .xlsx workbook, with each cell as the user sees it."""

import datetime
import io
import itertools
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.utils.cell import range_boundaries

from precog.core.errors import InputError, first_line, shown
from precog.core.tables.headers import best_header
from precog.core.tables.rows import Columns, Row, row_of
from precog.core.tables.workbook_archives import Survey, surveyed

MOST_SHEET_ROWS, MOST_CELLS, MOST_SHEETS = 1_048_576, 20_000_000, 1000
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff]|FFF[EF])_")
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')  # the parts of a number format that change no digit


def workbook_rows(content: bytes, name: str, required: Columns) -> list[Row]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about features that would be lost if the workbook were saved
            return _rows(content, name, required)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib, the XML parsers and openpyxl share no base class
        raise InputError(f"{name}: a damaged workbook ({first_line(error)}); save it again, or as CSV") from None


def _rows(content: bytes, name: str, required: Columns) -> list[Row]:
    survey = surveyed(zipfile.ZipFile(io.BytesIO(content)), name)
    if len(survey.merged) > 2 * MOST_SHEETS:  # a sheet may have a part for its links too
        raise InputError(f"{name}: more than {MOST_SHEETS:,} sheets; save the one with the table as CSV")
    # A formula without a value is read as its text: as an empty cell, it would vanish unnoticed.
    book = openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=not survey.has_uncomputed_formulas, keep_links=False
    )
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"] or book.worksheets
    headers = {sheet: best_header(_grid(sheet, survey, name), required) for sheet in sheets}
    tables = [sheet for sheet, header in headers.items() if header.names and not header.missing(required)]
    if not any(header.names for header in headers.values()):
        return []
    # Notes may name a column or two, so only a sheet that fits as well as the best is a rival.
    sheet = max(tables or sheets, key=lambda sheet: headers[sheet].merit(required))
    header, fit = headers[sheet], headers[sheet].merit(required)[:2]
    if rival := next(
        (other for other in tables if other is not sheet and headers[other].merit(required)[:2] == fit), None
    ):
        raise InputError(
            f"{name}: the sheets {shown(sheet.title)} and {shown(rival.title)} both hold such a table;"
            " join them, or hide all but one"
        )
    where = f"{name}, sheet {shown(sheet.title)}" if len(sheets) > 1 else name
    header.check(where, required)
    below = itertools.islice(enumerate(_grid(sheet, survey, name), 1), header.index + 1, None)
    # What stands to the right of the header is a note in the margin.
    rows = (header.row(f"{where}, row {number}", cells[: len(header.names)]) for number, cells in below if cells)
    found = [row for row in rows if row]
    if found:  # a sheet leaves out its empty cells, but a column that is still to be filled in is a column
        empty = {name: None for name in header.names if name.strip()}
        found[0] = row_of(found[0].place, empty | dict(found[0].original))
    return found


def _grid(sheet: Any, survey: Survey, name: str) -> Iterator[list[Any]]:
    """A cell that is merged down several rows belongs to each of them."""
    merged: dict[int, dict[int, int]] = defaultdict(dict)
    for left, top, _, bottom in map(range_boundaries, survey.merged.get(sheet._worksheet_path, ())):
        merged[top or 0][(left or 1) - 1] = bottom or 0
    reaching: dict[int, tuple[int, Any]] = {}
    count = 0
    sheet.reset_dimensions()  # some programs state them wrongly
    for number, stored in enumerate(sheet.iter_rows(), 1):
        if reaching:
            reaching = {column: reach for column, reach in reaching.items() if reach[0] >= number}
        count += max(len(stored), max(reaching, default=0))
        if number > MOST_SHEET_ROWS or count > MOST_CELLS:
            raise InputError(f"{name}: more than {MOST_SHEET_ROWS:,} rows or {MOST_CELLS:,} cells; save it as CSV")
        cells = [None if cell.value is None else _as_seen(cell) for cell in stored]
        for column, (_, value) in reaching.items() if stored else ():
            cells += [None] * (column + 1 - len(cells))
            cells[column] = value
        for column, bottom in merged.pop(number, {}).items():
            if column < len(cells):
                reaching[column] = bottom, cells[column]
        yield cells


def _as_seen(cell: Any) -> Any:
    """Dates are written in ISO form. A number keeps all its digits, and the percent sign or zeros that it shows."""
    value = cell.value
    if isinstance(value, str):
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value) if "_x" in value else value
        return text.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, bool):
        return value
    layout = _LITERALS.sub("", cell.number_format or "").lower().partition(";")[0]
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return f"{value:%Y-%m}" if "y" in layout and "d" not in layout else value.date().isoformat()
    if not isinstance(value, int | float):
        return str(value)
    if "%" in layout:
        return f"{value * 100:.15g}%"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    return str(value).zfill(len(layout)) if isinstance(value, int) and re.fullmatch("00+", layout) else value
