"""Split a data set's rows by the values of any column."""

import re
from collections.abc import Iterator

import numpy as np

from precog.core.errors import InputError, unknown_choice
from precog.core.statistics import Flags
from precog.core.tables.nested_cells import ABSENT, cell_named
from precog.judging.rows.literals import verbatim
from precog.judging.rows.sources import DatasetSource

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0")
_MOST_CHOICES = 30


def values_in(source: DatasetSource, column: str) -> list[str]:
    """Return each row's value in a column, which is empty where it has none. A dotted name reaches inside a cell."""
    cells = [cell_named(row.values, column) for row in source]
    if all(cell is ABSENT for cell in cells):
        names = dict.fromkeys(str(name) for place in source.spread() for name in source.row(place).original)
        raise InputError(f"{source.path}: {unknown_choice('column', column, names)}")
    return ["" if cell is ABSENT else as_value(cell) for cell in cells]


def as_value(cell: object) -> str:
    """Return a cell as the text by which rows are grouped. A column with gaps may have had 2 saved as 2.0."""
    text = verbatim(cell)
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole and isinstance(cell, float) else text


def value_named(name: str, values: list[str], what: str) -> str:
    """Return the value that the user means by a name, whatever its case and with or without a closing `.0`."""
    known = list(dict.fromkeys(filter(None, values)))
    if name.strip() in known:
        return name.strip()
    loose = name.strip().casefold().removesuffix(".0")
    alike = [value for value in known if value.casefold().removesuffix(".0") == loose]
    if len(alike) != 1:
        raise unknown_choice(what, name, known[:_MOST_CHOICES])
    return alike[0]


def rows_by_value(values: list[str]) -> Iterator[tuple[str, Flags]]:
    """Yield each value with the rows that have it, in order of first appearance."""
    numbers: dict[str, int] = {}
    codes = np.array([numbers.setdefault(value, len(numbers)) for value in values])
    for value, number in numbers.items():
        yield value, codes == number
