"""Which labels belong to each number of a table: its row's, its group's and its column's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from precog.corpus.papers.paper import CITATION, Cell, Table
from precog.corpus.papers.tables.values import decimals_of, is_missing, values_in

STUB_TITLE = re.compile(
    r"(?i)(?:[\w-]+ ){0,3}(?:models?|methods?|systems?|llms?|lms?|approach|benchmarks?|data ?sets?|tasks?|metrics?"
    r"|backbone|judges?|agents?|settings?)(?: name| \(.*\))?"
)
_MODIFIER = re.compile(r"(?i)[-+–—−↪└]|w/|with(?:out)? ")
_MOST_HEADER_ROWS = 5


class Slot(NamedTuple):
    """Where a label stands: in a column of labels, a heading across the rows, or a level of the header."""

    axis: Literal["group", "row", "column"]
    place: int


@dataclass(frozen=True)
class TableEntry:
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


def _clean(cell: Cell) -> str:
    return re.sub(r"(?<=\w)- (?=\w)", "-", CITATION.sub("", cell.text)).strip(" *∗⋆†‡§¶◇♢♣♠")


def _filled(row: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in dict.fromkeys(row) if not is_missing(cell.text)]


def _has_values(row: Sequence[Cell]) -> bool:
    return any(values_in(cell.text) for cell in row[1:] if cell is not row[0])


def _value_columns(grid: list[list[Cell]]) -> list[int]:
    rows = [row for row in grid[1:] if _has_values(row)]
    columns = ([cell for cell in column if not is_missing(cell.text)] for column in zip(*rows, strict=True))
    numeric = [
        n for n, cells in enumerate(columns) if sum(bool(values_in(c.text)) for c in cells) >= max(len(cells) / 2, 1)
    ]
    return [column for column in numeric if column]


def _header_rows(table: Table, first_value: int) -> int:
    grid = table.grid
    for number, row in enumerate(grid[1:_MOST_HEADER_ROWS], 1):
        above, stub = grid[number - 1], _filled(row[:first_value])
        has_parents = len(set(above[first_value:])) < len(above[first_value:])
        may_be_titled = has_parents or number not in table.ruled
        goes_on = all(cell in above or (may_be_titled and STUB_TITLE.fullmatch(_clean(cell))) for cell in stub)
        if _has_values(row):
            # Years, shots and sizes of context head columns too.
            whole = not any(decimals_of(value) for cell in row[first_value:] for value in values_in(cell.text))
            if not (goes_on and (whole or has_parents)):
                return number
        elif not goes_on and (len(_filled(row)) == 1 or not may_be_titled):
            return number
    return min(_MOST_HEADER_ROWS, len(grid))


def _column_labels(header: Sequence[list[Cell]], column: int) -> list[str]:
    """Stacked cells of one width are one label: `LiveCode` over `Bench`."""
    labels: list[str] = []
    last_cell, last_width = None, 0
    for row in header:
        cell, width = row[column], row.count(row[column])
        if cell is not last_cell and (text := _clean(cell)) and not (column and cell is row[0]):
            if width == last_width:
                labels[-1] += text if labels[-1].endswith("-") else f" {text}"
            else:
                labels.append(text)
            last_cell, last_width = cell, width
    return labels


def _stubs(header: Sequence[list[Cell]], values: list[int]) -> dict[int, list[int]]:
    """The columns of labels for each column of values. Two tables may stand side by side."""
    stubs, stub, title = {}, list[int](), _column_labels(header, 0)
    for column in range(len(header[0])):
        if column in values:
            stubs[column] = stub
        elif stubs and title and _column_labels(header, column) == title:
            stub = [column]
        elif not any(known is stub for known in stubs.values()):
            stub.append(column)
    return stubs


def entries_of(table: Table) -> Iterator[TableEntry]:
    if not (values := _value_columns(table.grid)):
        return
    count = _header_rows(table, values[0])
    header, group = table.grid[:count], ""
    stubs, above = _stubs(header, values), dict[int, str]()
    columns = {column: _column_labels(header, column) for column in range(len(header[0]))}
    titles = {column: " ".join(labels) for column, labels in columns.items()}
    for number, row in enumerate(table.grid[count:], count):
        if not _has_values(row):
            filled, named = _filled(row), _filled(row[: values[0]])
            if len(filled) == 1 and (len(set(row[values[0] :])) == 1 or not any(c.text for c in row[values[0] :])):
                group, above = _clean(filled[0]), {}
            elif len(filled) > 1 and all(STUB_TITLE.fullmatch(_clean(cell)) for cell in named):
                # A second header, for the lower half of the table.
                header = [*header, row] if table.grid[number - 1] is header[-1] else [row]
                columns = {column: _column_labels(header, column) for column in columns}
            continue
        labels = {id(stub): _row_labels(row, stub, above) for stub in {id(s): s for s in stubs.values()}.values()}
        for column in values:
            if row[column] is not row[column - 1] and values_in(row[column].text):
                stub, (own, modifier) = stubs[column], labels[id(stubs[column])]
                found = {Slot("group", 0): group} | {Slot("row", n): text for n, text in enumerate(own)}
                found |= {Slot("column", level): text for level, text in enumerate(columns[column])}
                named_as = {Slot("row", n): titles[place] for n, place in enumerate(stub)}
                yield TableEntry(
                    number, column, row[column].text, {s: t for s, t in found.items() if t}, named_as, modifier
                )


def _row_labels(row: Sequence[Cell], stub: list[int], above: dict[int, str]) -> tuple[list[str], str]:
    """An empty label repeats the one above, if a label to its right tells the rows apart."""
    texts = ["" if is_missing(row[c].text) or (c and row[c] is row[c - 1]) else _clean(row[c]) for c in stub]
    last, modifier = max((n for n, text in enumerate(texts) if text), default=-1), ""
    for n, (column, text) in enumerate(zip(stub, texts, strict=True)):
        if _MODIFIER.match(text) and above.get(column) and not modifier:
            texts[n], modifier = above[column], text
        elif not text and n < last:
            texts[n] = above.get(column, "")
        above[column] = texts[n]
    return texts, modifier
