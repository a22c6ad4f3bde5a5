"""Read rows from an .xlsx workbook, with each cell as the user sees it."""

import datetime
import io
import itertools
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import range_boundaries

from precog.core.errors import InputError, first_line, shown
from precog.core.tables.headers import HEADER_WITHIN_ROWS, MOST_DIGITS, MOST_SHEET_ROWS, Header, best_header, is_filled
from precog.core.tables.rows import Columns, Row, row_of
from precog.core.tables.workbook_archives import surveyed

MOST_CELLS = 20_000_000
MOST_SHEETS = 1000
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff]|FFF[EF])_")
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')  # These parts of a number format change no digit.


def workbook_rows(content: bytes, name: str, required: Columns) -> list[Row]:
    """Return the rows of the sheet that has the `required` columns."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about what would be lost if the workbook were saved.
            return _rows(content, name, required)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib, the XML parsers and openpyxl share no base class
        raise InputError(f"{name}: a damaged workbook ({first_line(error)}); save it again, or as CSV") from None


def _rows(content: bytes, name: str, required: Columns) -> list[Row]:
    survey = surveyed(zipfile.ZipFile(io.BytesIO(content)), name)
    if len(survey.merged) > 2 * MOST_SHEETS:  # A sheet may have a part for its links too.
        raise InputError(f"{name}: more than {MOST_SHEETS:,} sheets; save the one with the table as CSV")
    # A formula without a value is read as its text: as an empty cell, it would vanish unnoticed.
    reader: Any = ExcelReader(
        io.BytesIO(content), read_only=True, data_only=not survey.has_uncomputed_formulas, keep_links=False
    )
    reader.read()
    merged = {sheet.name: survey.merged[part.target] for sheet, part in reader.parser.find_sheets()}
    sheets = [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"] or reader.wb.worksheets
    if not required:  # With no name to look for, a sheet of notes is known by its single column.
        sheets = [sheet for sheet in sheets if _has_columns(_grid(sheet, merged[sheet.title], name))] or sheets
    headers = {sheet.title: best_header(_grid(sheet, merged[sheet.title], name), required) for sheet in sheets}
    if not any(header.names for header in headers.values()):
        return []

    title = _sheet_with_the_table(headers, name, required)
    header = headers[title]
    where = f"{name}, sheet {shown(title)}" if len(sheets) > 1 else name
    header.check(where, required)
    rows = []
    for number, cells in enumerate(_grid(reader.wb[title], merged[title], name), 1):
        # What stands to the right of the header is a note in the margin.
        if number > header.index + 1 and (row := header.row(f"{where}, row {number}", cells[: len(header.names)])):
            rows.append(row)
    if rows:  # A sheet leaves out its empty cells, but a column that is still to be filled in is a column.
        empty = dict.fromkeys(filter(str.strip, header.names))
        rows[0] = row_of(rows[0].place, empty | dict(rows[0].original))
    return rows


def _has_columns(grid: Iterator[list[Any]]) -> bool:
    return any(sum(map(is_filled, cells)) > 1 for cells in itertools.islice(grid, HEADER_WITHIN_ROWS))


def _sheet_with_the_table(headers: dict[str, Header], name: str, required: Columns) -> str:
    """Return the title of the sheet whose header is best, unless another sheet's is as good."""
    merits = {title: header.merit(required) for title, header in headers.items()}
    tables = [title for title, header in headers.items() if header.names and not header.missing(required)]
    best = max(tables or headers, key=lambda title: merits[title])
    for title in tables:
        # Notes may name a column or two, so only a sheet that fits as well as the best is a rival.
        if title != best and merits[title].names_found == merits[best].names_found:
            raise InputError(
                f"{name}: the sheets {shown(best)} and {shown(title)} both hold such a table;"
                " join them, or hide all but one"
            )
    return best


def _grid(sheet: Any, merged_ranges: set[str], name: str) -> Iterator[list[Any]]:
    """Yield the cells of each row. A cell that is merged down several rows belongs to each of them."""
    merges_from_row: dict[int, dict[int, int]] = defaultdict(dict)
    for left, top, _, bottom in map(range_boundaries, merged_ranges):
        merges_from_row[top or 0][(left or 1) - 1] = bottom or 0
    carried: dict[int, tuple[int, Any]] = {}  # The last row and the value of each column's merged cell.
    cell_count = 0
    sheet.reset_dimensions()  # Some programs state them wrongly.
    for number, stored in enumerate(sheet.iter_rows(), 1):
        carried = {column: (bottom, value) for column, (bottom, value) in carried.items() if bottom >= number}
        cell_count += max(len(stored), max(carried, default=0))
        if number > MOST_SHEET_ROWS or cell_count > MOST_CELLS:
            raise InputError(f"{name}: more than {MOST_SHEET_ROWS:,} rows or {MOST_CELLS:,} cells; save it as CSV")
        cells = [None if cell.value is None else _as_seen(cell) for cell in stored]
        if cells:
            for column, (_, value) in carried.items():
                cells += [None] * (column + 1 - len(cells))
                cells[column] = value
        for column, bottom in merges_from_row.pop(number, {}).items():
            if column < len(cells):
                carried[column] = (bottom, cells[column])
        yield cells


def _as_seen(cell: Any) -> Any:
    """Return a date in ISO form, and a number with all its digits and the percent sign or zeros that it shows."""
    value = cell.value
    if isinstance(value, str):
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value)
        return text.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, bool):
        return value
    layout = _LITERALS.sub("", cell.number_format or "").lower().partition(";")[0]
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return f"{value:%Y-%m}" if "y" in layout and "d" not in layout else value.date().isoformat()
    if not isinstance(value, int | float):
        return str(value)
    if "%" in layout:
        return f"{value * 100:.{MOST_DIGITS}g}%"
    if isinstance(value, float) and value.is_integer() and abs(value) < 10**MOST_DIGITS:
        value = int(value)
    is_padded = isinstance(value, int) and re.fullmatch("00+", layout)
    return str(value).zfill(len(layout)) if is_padded else value
