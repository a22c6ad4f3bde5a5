"""Read rows from CSV, whichever separator it has."""

import csv
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from precog.core.errors import InputError
from precog.core.io.files import MOST_LINE_CHARACTERS
from precog.core.tables.formulas import unguarded
from precog.core.tables.headers import Header, best_header, is_filled
from precog.core.tables.rows import Columns, Row, check_row_count

_DELIMITERS = ",;\t|"
_OPENING_LINES = 200
_OPENING_CHARACTERS = 1 << 20

Lines = Callable[[], Iterator[str]]
"""A function that gives a file's lines from the first, each time that it is called."""


def csv_rows(lines: Lines, name: str, required: Columns, *, count_first: bool = False) -> Iterator[Row]:
    """Return the rows below the header. The separator is the one under which the `required` columns appear.

    With `count_first`, a table of too many rows is refused before any row takes up memory.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE_CHARACTERS))
    opening = list(_opening(lines()))
    headers = {delimiter: best_header(_cells(opening, delimiter), required) for delimiter in _DELIMITERS}
    delimiter = max(headers, key=lambda key: (headers[key].merit(required), len(headers[key].names)))
    header = Header(headers[delimiter].index, [unguarded(column) for column in headers[delimiter].names])
    header.check(name, required)
    if count_first:
        below = itertools.islice(_cells(lines(), delimiter), header.index + 1, None)
        check_row_count(sum(map(any, below)), name)
    return _rows(lines(), delimiter, header, name)


def _opening(lines: Iterator[str]) -> Iterator[str]:
    room = _OPENING_CHARACTERS
    for line in itertools.islice(lines, _OPENING_LINES):
        yield line[:room]
        room -= len(line)
        if room <= 0:
            return


def _cells(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    with suppress(csv.Error):  # `_rows` reports it, with its line.
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _rows(lines: Iterator[str], delimiter: str, header: Header, name: str) -> Iterator[Row]:
    # The header and what is above it are skipped as leniently as they were found.
    above = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):
        next(itertools.islice(above, header.index, None), None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    width = len(header.names)
    while True:
        first_line = above.line_num + reader.line_num + 1
        place = f"{name}, line {first_line}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            last_line = above.line_num + reader.line_num
            yield _broken_row(f"{place} to {last_line}" if last_line > first_line else place, error)
            continue
        problem = None
        if any(map(is_filled, cells[width:])):
            problem = f"{len(cells)} cells under {width} headers; quote text and numbers that hold {delimiter!r}"
        if row := header.row(place, [unguarded(cell) for cell in cells], problem):
            yield row


def _broken_row(place: str, error: csv.Error) -> Row:
    if "field limit" in str(error):
        cause = f"a cell of more than {MOST_LINE_CHARACTERS:,} characters"
        raise InputError(f"{place}: {cause}; shorten it, or close its quote") from None
    return Row(place, {}, f"broken quoting ({error}); close the quote, and double any inside it")
