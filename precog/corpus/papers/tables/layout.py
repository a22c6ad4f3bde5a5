"""Find the labels of each number in a table: those of its row, of its group of rows and of its column.

The stub of a table is its columns of row labels, at the left.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from precog.corpus.papers.paper import CITATION, Table, TableCell
from precog.corpus.papers.tables.values import decimals_of, is_missing, values_in

STUB_TITLE = re.compile(
    r"(?i)(?:[\w-]+ ){0,3}(?:models?|methods?|systems?|llms?|lms?|approach|benchmarks?|data ?sets?|tasks?|metrics?"
    r"|backbone|judges?|agents?|settings?)(?: name| \(.*\))?"
)
# A row whose label begins like this, as `+ CoT` does, is a variant of the row above.
_MODIFIER = re.compile(r"(?i)[-+–—−↪└]|w/|with(?:out)? ")
_MOST_HEADER_ROWS = 5


class Slot(NamedTuple):
    """Where a label stands: in a column of labels, a heading across the rows, or a level of the header."""

    axis: Literal["group", "row", "column"]
    place: int


@dataclass(frozen=True)
class TableEntry:
    """A number of a table, with its labels. `row` and `column` count from 0."""

    row: int
    column: int
    text: str
    labels: dict[Slot, str]
    """From the outside in, along each axis."""
    titles: dict[Slot, str]
    """What the header calls each column of labels."""
    modifier: str = ""
    """The row's own label, such as `+ CoT`, where it takes the rest from the row above."""
    part: int = 0
    """Which of the cell's values it is."""

    @property
    def printed(self) -> str:
        """Return the value as it is printed."""
        return values_in(self.text)[self.part]

    @property
    def place(self) -> tuple[int, int]:
        """Return the row and the column as a reader counts them, from 1."""
        return self.row + 1, self.column + 1


def _clean(cell: TableCell) -> str:
    return re.sub(r"(?<=\w)- (?=\w)", "-", CITATION.sub("", cell.text)).strip(" *∗⋆†‡§¶◇♢♣♠")


def _filled(row: Sequence[TableCell]) -> list[TableCell]:
    return [cell for cell in dict.fromkeys(row) if not is_missing(cell.text)]


def _has_values(row: Sequence[TableCell]) -> bool:
    return any(values_in(cell.text) for cell in row[1:] if cell is not row[0])


def _value_columns(grid: list[list[TableCell]]) -> list[int]:
    """Return the columns, after the first, in which at least half of the filled cells hold values."""
    rows = [row for row in grid[1:] if _has_values(row)]
    found = []
    for number, column in enumerate(zip(*rows, strict=True)):
        has_value = [bool(values_in(cell.text)) for cell in column if not is_missing(cell.text)]
        if number > 0 and sum(has_value) >= max(len(has_value) / 2, 1):
            found.append(number)
    return found


def _header_rows(table: Table, first_value: int) -> int:
    """Count the rows of the header. `first_value` is the first column of values."""
    grid = table.grid
    for number, row in enumerate(grid[1:_MOST_HEADER_ROWS], 1):
        above = grid[number - 1]
        is_under_spans = len(set(above[first_value:])) < len(above[first_value:])
        may_be_header = is_under_spans or number not in table.ruled
        stub = _filled(row[:first_value])
        stub_goes_on = all(cell in above or (may_be_header and STUB_TITLE.fullmatch(_clean(cell))) for cell in stub)
        if _has_values(row):
            # Years, shots and sizes of context head columns too.
            are_whole = not any(decimals_of(value) for cell in row[first_value:] for value in values_in(cell.text))
            if not (stub_goes_on and (are_whole or is_under_spans)):
                return number
        elif not stub_goes_on and (len(_filled(row)) == 1 or not may_be_header):
            return number
    return min(_MOST_HEADER_ROWS, len(grid))


def _column_labels(header: Sequence[list[TableCell]], column: int) -> list[str]:
    """Return a column's labels from the top down. Stacked cells of one width, like `LiveCode` over `Bench`, are one."""
    labels: list[str] = []
    last_cell = None
    last_width = 0
    for row in header:
        cell = row[column]
        text = _clean(cell)
        reaches_from_stub = column > 0 and cell is row[0]
        if cell is last_cell or not text or reaches_from_stub:
            continue
        if row.count(cell) == last_width:
            labels[-1] += text if labels[-1].endswith("-") else f" {text}"
        else:
            labels.append(text)
        last_cell = cell
        last_width = row.count(cell)
    return labels


def _stubs(header: Sequence[list[TableCell]], values: list[int]) -> list[tuple[list[int], list[int]]]:
    """Return each stub's columns with its columns of values. There are several if tables stand side by side."""
    title = _column_labels(header, 0)
    parts: list[tuple[list[int], list[int]]] = [([], [])]
    for column in range(len(header[0])):
        stub, own_values = parts[-1]
        if column in values:
            own_values.append(column)
        elif column > values[0] and title and _column_labels(header, column) == title:
            parts.append(([column], []))
        elif not own_values:
            stub.append(column)
    return parts


def entries_of(table: Table) -> Iterator[TableEntry]:
    """Yield an entry for each cell of the table that holds values, row by row."""
    values = _value_columns(table.grid)
    if not values:
        return
    header_rows = _header_rows(table, values[0])
    header = table.grid[:header_rows]
    stubs = _stubs(header, values)
    column_labels = [_column_labels(header, column) for column in range(len(header[0]))]
    titles = [" ".join(labels) for labels in column_labels]
    group = ""
    above: dict[int, str] = {}
    for number, row in enumerate(table.grid[header_rows:], header_rows):
        if _has_values(row):
            for stub, columns in stubs:
                texts, modifier = _row_labels(row, stub, above)
                of_row = {Slot("group", 0): group} | _in_slots("row", texts)
                stub_titles = _in_slots("row", [titles[column] for column in stub])
                for column in columns:
                    if row[column] is not row[column - 1] and values_in(row[column].text):
                        slots = of_row | _in_slots("column", column_labels[column])
                        labels = {slot: text for slot, text in slots.items() if text}
                        yield TableEntry(number, column, row[column].text, labels, stub_titles, modifier)
            continue
        filled = _filled(row)
        value_cells = row[values[0] :]
        if len(filled) == 1 and (len(set(value_cells)) == 1 or not any(cell.text for cell in value_cells)):
            # This row heads a group of rows.
            group = _clean(filled[0])
            above = {}
        elif len(filled) > 1 and all(STUB_TITLE.fullmatch(_clean(cell)) for cell in _filled(row[: values[0]])):
            # This row is a second header, for the lower half of the table.
            header = [*header, row] if table.grid[number - 1] is header[-1] else [row]
            column_labels = [_column_labels(header, column) for column in range(len(row))]


def _in_slots(axis: Literal["row", "column"], texts: list[str]) -> dict[Slot, str]:
    return {Slot(axis, place): text for place, text in enumerate(texts)}


def _row_labels(row: Sequence[TableCell], stub: list[int], above: dict[int, str]) -> tuple[list[str], str]:
    """Return the row's labels and its modifier, and keep the labels in `above`, by column, for the next row.

    An empty label repeats the one above, if a label to its right tells the rows apart.
    """
    texts = []
    for column in stub:
        reaches_from_left = column > 0 and row[column] is row[column - 1]
        texts.append("" if reaches_from_left or is_missing(row[column].text) else _clean(row[column]))
    modifier = ""
    for place, column in enumerate(stub):
        if _MODIFIER.match(texts[place]) and above.get(column) and not modifier:
            modifier = texts[place]
            texts[place] = above[column]
        elif not texts[place] and any(texts[place + 1 :]):
            texts[place] = above.get(column, "")
        above[column] = texts[place]
    return texts, modifier
