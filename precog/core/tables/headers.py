"""Turn a grid of cells, from a CSV file or a sheet, into rows: find its header, and name the cells below it."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from precog.core.errors import InputError, shown
from precog.core.tables.rows import Columns, Row, column_key, listed, spellings

HEADER_WITHIN_ROWS = 50
# These are the limits of a spreadsheet, which rounds a number that has more digits.
MOST_COLUMNS = 16_384
MOST_SHEET_ROWS = 1_048_576
MOST_DIGITS = 15
_LONGEST_NAME = 1000
_MOST_NAMES_SHOWN = 20
_MARKDOWN_RULE = re.compile(r":?-{3,}:?")


def is_filled(cell: Any) -> bool:
    """Say whether a cell holds more than white space."""
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


class HeaderMerit(NamedTuple):
    """How well a row would serve as the header. The greater of two is the better."""

    columns_found: int
    names_found: int
    """One column may go by several names, and each of them counts here."""
    tie_break: int


@dataclass(frozen=True)
class Header:
    """A row that may be the header. `index` counts the rows above it."""

    index: int
    names: list[str]

    @cached_property
    def keys(self) -> list[str]:
        """The names in the form in which they are matched."""
        return [_key(name) for name in self.names[: MOST_COLUMNS + 1]]

    def missing(self, required: Columns) -> list[str]:
        """Return the usual name of each required column that this header lacks."""
        present = set(self.keys)
        return [names[0] for names in spellings(required) if present.isdisjoint(map(column_key, names))]

    def merit(self, required: Columns) -> HeaderMerit:
        """Return how well this row names the required columns."""
        found = {column_key(name) for names in spellings(required) for name in names}.intersection(self.keys)
        # A title may hold one of the names too, but it has fewer cells. Of rows that hold none, the first is best.
        tie_break = sum(map(bool, self.keys)) if found else -self.index
        return HeaderMerit(len(required) - len(self.missing(required)), len(found), tie_break)

    def check(self, name: str, required: Columns) -> None:
        """Refuse a header that is too wide, lacks a required column or names one twice."""
        if len(self.names) > MOST_COLUMNS:
            raise InputError(f"{name}: more than {MOST_COLUMNS:,} columns; keep those that are needed")
        if missing := self.missing(required):
            found = shown(", ".join(filter(None, self.names[:_MOST_NAMES_SHOWN])))
            raise InputError(
                f"{name}: no column named {', '.join(missing)} in {found}; the header must name {listed(required)}"
            )
        for key, count in Counter(self.keys).items():
            if key and count > 1:
                raise InputError(f"{name}: two columns are named {shown(key)}; rename one")

    def row(self, place: str, cells: Sequence[Any], problem: str | None = None) -> Row | None:
        """Name the cells of a row. Return `None` for an empty row, the header again, or a Markdown table's rule."""
        is_empty_or_rule = all(_MARKDOWN_RULE.fullmatch(str(cell).strip()) for cell in cells if is_filled(cell))
        if is_empty_or_rule or self._is_repeated(cells):
            return None
        original = dict(zip(self.names, cells, strict=False))
        if self.keys.count("") > 1:  # Unnamed columns would overwrite each other, and an export would lose them.
            original = {
                name if key else f"column {number}": cell
                for number, (name, key, cell) in enumerate(zip(self.names, self.keys, cells, strict=False), 1)
                if key or is_filled(cell)
            }
        return Row(place, dict(zip(self.keys, cells, strict=False)), problem, original)

    def _is_repeated(self, cells: Sequence[Any]) -> bool:
        if len(cells) != len(self.keys):
            return False
        return all(_key(_text(cell)) == key for cell, key in zip(cells, self.keys, strict=True))


def best_header(grid: Iterable[Sequence[Any]], required: Columns) -> Header:
    """Return the one of a grid's first rows that best names the `required` columns."""
    headers = [
        Header(index, [_text(cell) for cell in cells])
        for index, cells in enumerate(itertools.islice(grid, HEADER_WITHIN_ROWS))
        if any(map(is_filled, cells)) and not str(cells[0]).lower().startswith("sep=")
    ]
    return max(headers, key=lambda header: header.merit(required), default=Header(HEADER_WITHIN_ROWS, []))


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell)


def _key(name: str) -> str:
    """A long text is no column's name, and is not worth normalising or caching."""
    return column_key(name) if len(name) <= _LONGEST_NAME else name
