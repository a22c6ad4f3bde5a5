"""One row of a user's table, and its cells read as text, numbers and flags."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from precog.core.errors import InputError, shown
from precog.core.parsing.numbers import check_plain_count, parse_number
from precog.core.parsing.setups import read_setup
from precog.core.parsing.verdict_words import FALSE, TRUE

MOST_ROWS = 2_000_000
_BLANK = {"", "null", "none", "nan", "n/a", "na", "<na>", "nat", "#n/a", "-", "–", "—", "\\n"}

Columns = Sequence[str | tuple[str, ...]]
"""The names of some columns. A tuple holds several names for one column, the usual one first."""


@lru_cache(maxsize=1024, typed=True)
def column_key(name: object) -> str:
    """Return the form in which a header is matched, whatever its case, spacing or dashes."""
    plain = unicodedata.normalize("NFKC", str(name)).replace("\ufeff", "").replace("\u200b", "")
    return re.sub(r"[\s_-]+", "_", plain.strip().casefold())


@dataclass(frozen=True)
class Row:
    """One row of a table.

    `place` names the file and the line for a message, and `values` holds the cells under their `column_key`. A row that
    could not be read has the reason in `error`. The methods return `None` for a blank cell, and refuse a cell of the
    wrong kind.
    """

    place: str
    values: Mapping[str, Any]
    error: str | None = None
    original: Mapping[str, Any] = field(default_factory=dict)
    """The values under the user's own spelling of the headers."""

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Raise the row's own error, if it has one, and put its place before any complaint in the block."""
        try:
            if self.error:
                raise InputError(self.error)
            yield
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None

    def get(self, column: str) -> Any:
        """Return a cell as it is stored, or `None` where it is absent or holds a blank such as `N/A`."""
        value = self.values.get(column_key(column))
        if isinstance(value, str):
            return None if value.strip().casefold() in _BLANK else value.strip()
        return None if isinstance(value, float) and math.isnan(value) else value

    def text(self, column: str) -> str | None:
        """Return a cell as text."""
        value = self.get(column)
        if isinstance(value, list | dict):
            raise InputError(f"{column} holds a {type(value).__name__}; give one text")
        return None if value is None else str(value).encode("utf-8", "replace").decode()

    def required(self, column: str) -> str:
        """Return a cell as text, and refuse a blank one."""
        value = self.text(column)
        if value is None:
            raise InputError(f"no {column}; fill it in")
        return value

    def number(self, column: str) -> float | None:
        """Return a cell as a number."""
        value = self.text(column)
        return None if value is None else parse_number(value, column)

    def count(self, column: str) -> int | None:
        """Return a cell as a whole number from 0 up."""
        check_plain_count(self.text(column) or "", column)
        value = self.number(column)
        if value is not None and (value < 0 or value != int(value)):
            raise InputError(f"{column} is {value:g}; give a whole number from 0 up")
        return None if value is None else int(value)

    def shots(self) -> int | None:
        """Return the number of shots, which is often written in words such as `5-shot` or `Zero-Shot`."""
        text = self.text("shots") or ""
        return read_setup(text).shots if "shot" in text.lower() else self.count("shots")

    def flag(self, column: str) -> bool | None:
        """Return a cell as true or false."""
        value = self.text(column)
        if value is not None and value.lower() not in TRUE | FALSE:
            raise InputError(f"{column} is {shown(value)}; write true or false")
        return None if value is None else value.lower() in TRUE


def rows_of(objects: Iterable[Any], name: str) -> Iterator[Row]:
    """Turn mappings into rows, whose places are `name` and their numbers."""
    return (row_of(f"{name}, row {number}", value) for number, value in enumerate(objects, 1))


def row_of(place: str, value: Any) -> Row:
    """Turn a mapping into a row. Anything else becomes a row with an error."""
    if not isinstance(value, Mapping):
        return Row(place, {}, 'not an object with named fields; write {"field": value, ...}')
    return Row(place, {column_key(key): cell for key, cell in value.items()}, None, value)


def spellings(columns: Columns) -> list[Sequence[str]]:
    """Return all the names of each column, the usual one first."""
    return [[names] if isinstance(names, str) else names for names in columns]


def listed(columns: Columns) -> str:
    """Return the usual names of the columns, for a message."""
    return ", ".join(names[0] for names in spellings(columns))


def check_row_count(count: int, name: str) -> None:
    """Refuse a table that has too many rows to hold in memory."""
    if count > MOST_ROWS:
        raise InputError(f"{name}: more than {MOST_ROWS:,} rows; split it")
