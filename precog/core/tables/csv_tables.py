"""Rows from CSV, whichever separator it has."""

import csv
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from precog.core.errors import InputError
from precog.core.io.files import MOST_LINE_CHARACTERS
from precog.core.tables.formulas import unguarded
from precog.core.tables.headers import Header, best_header, is_filled
from precog.core.tables.rows import Columns, Row, too_many_rows

_OPENING_LINES, _OPENING_CHARACTERS = 200, 1 << 20

Lines = Callable[[], Iterator[str]]
"""Gives a file's lines from the first, each time that it is called."""


def csv_rows(lines: Lines, name: str, required: Columns, most_rows: int | None = None) -> Iterator[Row]:
    """With `most_rows`, the rows are counted before any is made."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE_CHARACTERS))
    opening = _opening(lines())
    headers = {delimiter: best_header(_cells(opening, delimiter), required) for delimiter in ",;\t|"}
    delimiter = max(headers, key=lambda key: (headers[key].merit(required), len(headers[key].names)))
    header = Header(headers[delimiter].index, [*map(unguarded, headers[delimiter].names)])
    header.check(name, required)
    if most_rows is not None:
        filled = filter(any, itertools.islice(_cells(lines(), delimiter), header.index + 1, None))
        if next(itertools.islice(filled, most_rows, None), None):
            raise too_many_rows(name, most_rows)
    return _rows(lines(), delimiter, header, name)


def _opening(lines: Iterator[str]) -> list[str]:
    opening, room = list[str](), _OPENING_CHARACTERS
    while room > 0 and len(opening) < _OPENING_LINES and (line := next(lines, None)) is not None:
        opening.append(line[:room])
        room -= len(line)
    return opening


def _cells(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    with suppress(csv.Error):  # `_rows` reports it, with its line
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _rows(lines: Iterator[str], delimiter: str, header: Header, name: str) -> Iterator[Row]:
    above = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)  # as leniently as the header was found
    with suppress(csv.Error):
        next(itertools.islice(above, header.index, None), None)
    reader, width = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), len(header.names)
    while True:
        first = above.line_num + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            last = above.line_num + reader.line_num
            place = f"{name}, line {first}" + f" to {last}" * (last > first)
            if "field limit" in str(error):
                cause = f"a cell of more than {MOST_LINE_CHARACTERS:,} characters; shorten it, or close its quote"
                raise InputError(f"{place}: {cause}") from None
            yield Row(place, {}, f"broken quoting ({error}); close the quote, and double any inside it")
            continue
        problem = None
        if len(cells) > width and any(map(is_filled, cells[width:])):
            problem = f"{len(cells)} cells under {width} headers; quote text and numbers that hold {delimiter!r}"
        if any(cells) and (row := header.row(f"{name}, line {first}", [*map(unguarded, cells)], problem)):
            yield row
