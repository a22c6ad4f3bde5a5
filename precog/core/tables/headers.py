"""Turn a grid of cells, from a CSV file or a sheet, into rows: find its header, and name the cells below it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from precog.core.errors import InputError, shown
from precog.core.tables.rows import Columns, Row, column_key, listed

HEADER_WITHIN_ROWS, MOST_COLUMNS = 50, 16_384
_LONGEST_NAME = 1000
_RULE = re.compile(r":?-{3,}:?")


def is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


@dataclass(frozen=True)
class Header:
    """A row that may be the header. `index` counts the rows above it."""

    index: int
    names: list[str]

    @cached_property
    def keys(self) -> list[str]:
        return [column_key(name) if len(name) <= _LONGEST_NAME else name for name in self.names[: MOST_COLUMNS + 1]]

    def missing(self, required: Columns) -> list[str]:
        present = set(self.keys)
        return [names[0] for names in _spellings(required) if present.isdisjoint(map(column_key, names))]

    def merit(self, required: Columns) -> tuple[int, int, int]:
        """A title or a line of export details may hold one of the names too, but it has fewer cells."""
        found = {column_key(name) for names in _spellings(required) for name in names}.intersection(self.keys)
        return -len(self.missing(required)), len(found), sum(map(bool, self.keys)) if found else -self.index

    def check(self, name: str, required: Columns) -> None:
        if len(self.names) > MOST_COLUMNS:
            raise InputError(f"{name}: more than {MOST_COLUMNS:,} columns; keep those that are needed")
        if missing := self.missing(required):
            found = shown(", ".join(filter(None, self.names[:20])))
            raise InputError(
                f"{name}: no column named {', '.join(missing)} in {found}; the header must name {listed(required)}"
            )
        if twice := [key for key, count in Counter(self.keys).items() if key and count > 1]:
            raise InputError(f"{name}: two columns are named {shown(twice[0])}; rename one")

    @cached_property
    def _unnamed(self) -> list[int]:
        return [place for place, key in enumerate(self.keys) if not key]

    def row(self, place: str, cells: Sequence[Any], problem: str | None = None) -> Row | None:
        """`None` for an empty row, the header again, or the rule under a Markdown table's header."""
        filled = [cell for cell in cells if is_filled(cell)]
        if not filled or self._is_repeated(cells) or all(_RULE.fullmatch(str(cell).strip()) for cell in filled):
            return None
        values, original = (dict(zip(names, cells, strict=False)) for names in (self.keys, self.names))
        if len(self._unnamed) > 1:  # they would overwrite each other, and an export would lose them
            original = {
                name if key else f"column {column + 1}": cell
                for column, (name, key, cell) in enumerate(zip(self.names, self.keys, cells, strict=False))
                if key or is_filled(cell)
            }
        return Row(place, values, problem, original)

    def _is_repeated(self, cells: Sequence[Any]) -> bool:
        return len(cells) == len(self.keys) and all(
            len(text := str("" if cell is None else cell)) <= _LONGEST_NAME and column_key(text) == key
            for cell, key in zip(cells, self.keys, strict=True)
        )


def best_header(opening: Iterable[Sequence[Any]], required: Columns) -> Header:
    """Of a grid's first rows, the one that best names the `required` columns."""
    headers = [
        Header(index, ["" if cell is None else str(cell) for cell in cells])
        for index, cells in zip(range(HEADER_WITHIN_ROWS), opening, strict=False)
        if any(map(is_filled, cells)) and not str(cells[0]).lower().startswith("sep=")
    ]
    return max(headers, key=lambda header: header.merit(required), default=Header(HEADER_WITHIN_ROWS, []))


def _spellings(required: Columns) -> list[Sequence[str]]:
    return [[names] if isinstance(names, str) else names for names in required]
