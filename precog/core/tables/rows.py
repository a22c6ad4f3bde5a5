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
from precog.core.parsing.setups import read_setup

_BLANK = {"", "null", "none", "nan", "n/a", "na", "<na>", "nat", "#n/a", "-", "–", "—", "\\n"}
_PLAIN_SIGNS = str.maketrans(",．，−－％", "...--%")
# A spreadsheet saves true and false in its own language.
TRUE = frozenset(
    {"true", "t", "yes", "y", "1", "1.0", "1,0", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar"}
)
FALSE = frozenset({"false", "f", "no", "n", "0", "0.0", "0,0", "falsch", "faux", "falso", "onwaar"})

Columns = Sequence[str | tuple[str, ...]]
"""A tuple holds other names for one column, the usual one first."""


@lru_cache(maxsize=1024, typed=True)
def column_key(name: object) -> str:
    """Headers match whatever their case, spacing or dashes."""
    plain = unicodedata.normalize("NFKC", str(name)).replace("\ufeff", "").replace("\u200b", "")
    return re.sub(r"[\s_-]+", "_", plain.strip().casefold())


@dataclass(frozen=True)
class Row:
    """One row, or in `error` the reason that it could not be read."""

    place: str
    values: Mapping[str, Any]
    error: str | None = None
    original: Mapping[str, Any] = field(default_factory=dict)
    """The values under the user's own spelling of the headers."""

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this row in any complaint about the input."""
        try:
            if self.error:
                raise InputError(self.error)
            yield
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None

    def get(self, column: str) -> Any:
        value = self.values.get(column_key(column))
        if isinstance(value, str):
            return None if value.strip().casefold() in _BLANK else value.strip()
        return None if isinstance(value, float) and math.isnan(value) else value

    def text(self, column: str) -> str | None:
        value = self.get(column)
        if isinstance(value, list | dict):
            raise InputError(f"{column} holds a {type(value).__name__}; give one text")
        return None if value is None else str(value).encode("utf-8", "replace").decode()

    def required(self, column: str) -> str:
        if (value := self.text(column)) is None:
            raise InputError(f"no {column}; fill it in")
        return value

    def number(self, column: str) -> float | None:
        value = self.text(column)
        return None if value is None else parse_number(value, column)

    def count(self, column: str) -> int | None:
        check_plain_count(self.text(column) or "", column)
        value = self.number(column)
        if value is not None and (value < 0 or value != int(value)):
            raise InputError(f"{column} is {value:g}; give a whole number from 0 up")
        return None if value is None else int(value)

    def shots(self) -> int | None:
        """Often written in words: `5-shot`, `Zero-Shot`."""
        text = self.text("shots") or ""
        return read_setup(text).shots if "shot" in text.lower() else self.count("shots")

    def flag(self, column: str) -> bool | None:
        value = self.text(column)
        if value is not None and value.lower() not in TRUE | FALSE:
            raise InputError(f"{column} is {shown(value)}; write true or false")
        return None if value is None else value.lower() in TRUE


def check_plain_count(text: str, what: str) -> None:
    """Refuse a count such as `2.000` or `1,500`, which is a thousand times larger in some countries than in others."""
    if re.fullmatch(r"\+?[1-9]\d{0,2}[.,]\d{3}", plain := unicodedata.normalize("NFKC", text).strip()):
        mark = "comma" if "," in plain else "point"
        raise InputError(f"{what} is {shown(text)}, whose {mark} may mark thousands or decimals; leave it out")


def parse_number(text: str, what: str) -> float:
    """A number, perhaps with a decimal comma or a percent sign. Nothing read here has thousands."""
    try:
        number = float(text.translate(_PLAIN_SIGNS).strip().removesuffix("%"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{what} is {shown(text)}; give a number")
    return number


def rows_of(objects: Iterable[Any], name: str) -> Iterator[Row]:
    return (row_of(f"{name}, row {number}", value) for number, value in enumerate(objects, 1))


def row_of(place: str, value: Any) -> Row:
    if not isinstance(value, Mapping):
        return Row(place, {}, 'not an object with named fields; write {"field": value, ...}')
    return Row(place, {column_key(key): cell for key, cell in value.items()}, None, value)


def listed(columns: Columns) -> str:
    return ", ".join(names if isinstance(names, str) else names[0] for names in columns)


def too_many_rows(name: str, most_rows: int) -> InputError:
    return InputError(f"{name}: more than {most_rows:,} rows; split it")
