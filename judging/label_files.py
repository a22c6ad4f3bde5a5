"""Join a table of labels to a data set's rows, even after a spreadsheet has rewritten its ids."""

import hashlib
import itertools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from precog.core.errors import InputError, shown
from precog.core.tables import SUFFIXES, Row, column_key, read_table, stream_table
from precog.judging.items import Item, own_id, read_item, renamed
from precog.judging.modes import Mode
from precog.judging.sources import Source

KEY = "row_key"
"""The column of a drawn sample that names each row in a way that no spreadsheet rewrites."""
_RESPONSES = ("response", "response_a", "response_b", "response_2")
_NUMBER = re.compile(r"\d{1,40}(?:[.,]\d{1,40})?")


@dataclass(frozen=True)
class Joined:
    source: Source
    """With the labels filled in."""
    rows: list[Row]
    places: list[int | None]
    """Where each row of the file is in the source."""
    warnings: list[str]

    @property
    def is_drawn(self) -> bool:
        return all(row.get(KEY) for row in self.rows)


def is_drawn_sample(path: Path) -> bool:
    if path.suffix.lower() in SUFFIXES and path.is_file():
        with suppress(InputError):
            return any(row.get(KEY) for row in itertools.islice(stream_table(path, [KEY]), 1))
    return False


def label_columns(mode: Mode, turns: int = 2) -> list[str]:
    dimensions = list(mode.rubric.dimensions) if mode.rubric else ["label"]
    return [*dimensions, *(f"{name}, turn 2" for name in dimensions if mode.rubric and turns > 1)]


def key_stem(row: Row, item: Item) -> str:
    """A label is about one response, so another response under the same id has another key."""
    content = [own_id(row) or item.text("question"), *map(item.text, _RESPONSES)]
    return "k" + hashlib.sha256(json.dumps([text.split() for text in content]).encode()).hexdigest()[:12]


def keyed(source: Source, stems: Collection[str]) -> Iterator[tuple[Item, str | None]]:
    """Each item, with its key if that has one of these stems. Rows that are alike are numbered."""
    seen = Counter[str]()
    for place, row in enumerate(source):
        item = read_item(row, place + 1, (), ())
        if stems and (stem := key_stem(row, item)) in stems:
            seen[stem] += 1
            yield item, stem if seen[stem] == 1 else f"{stem}-{seen[stem]}"
        else:
            yield item, None


def join_labels(source: Source, path: Path, mode: Mode) -> Joined:
    if not path.exists():
        raise InputError(f"{path}: no such file of labels; check the path, or run `precog judge correct --draw N`")
    ids, labels = ([name, *filter(None, [source.columns.get(name)])] for name in ("id", "label"))
    ratings = ["ratings", *label_columns(mode)] if mode.rubric else []
    rows = read_table(path, [(*ids, KEY), (*labels, *ratings)])
    # The file may use the data set's names for its columns, or precog's.
    rows = [renamed(r, {f: n for f, n in source.columns.items() if n and column_key(n) in r.values}) for r in rows]
    places, given, overruled = _places(source, rows), dict[int, dict[str, Any]](), 0
    for row, place in zip(rows, places, strict=True):
        if place is None or not (cells := _label_cells(row, mode)):
            continue
        own = source.row(place)
        before, after = _targets(own, mode), _targets(Row(row.place, {**own.values, **cells}), mode)
        if place in given and after != _targets(Row(row.place, {**own.values, **given[place]}), mode):
            raise InputError(f"{row.place}: this row is in the file twice, with different labels; keep one")
        overruled += any(old not in (None, new) for old, new in zip(before, after, strict=True))
        given[place] = cells
    lost = [row for row, place in zip(rows, places, strict=True) if place is None and _label_cells(row, mode)]
    warnings = [f"{overruled:,} labels in {path} differ from the data set's own, and replace them"] * bool(overruled)
    if lost:
        cause = "their responses have changed, or" if lost[0].get(KEY) else "their ids differ, or"
        warnings.append(
            f"{len(lost):,} labels match no row, the first at {lost[0].place}; {cause} `limit` leaves them out"
        )
    return Joined(replace(source, labels=given), rows, places, warnings)


def _targets(row: Row, mode: Mode) -> list[float | None]:
    item = read_item(row, 0, mode.rubric.dimensions if mode.rubric else (), ())
    with row.blamed():
        return [part.target for part in mode.parts(item)]


def _label_cells(row: Row, mode: Mode) -> dict[str, Any]:
    """Empty for a row that is still to be labelled."""
    with row.blamed():
        if not mode.rubric:
            return {"label": label} if (label := row.text("label")) else {}
        item = read_item(Row(row.place, {name: row.get(name) for name in ("ratings", "ratings_2")}), 0, (), ())
        names, cells = list(mode.rubric.dimensions), {}
        for column, given, ending in zip(("ratings", "ratings_2"), item.ratings, ("", ", turn 2"), strict=True):
            ratings = {name: rating for name in names if (rating := row.number(name + ending)) is not None}
            if len(names) == 1 and not ending and not ratings and (rating := row.number("label")) is not None:
                ratings = {names[0]: rating}
            if ratings or given:
                cells[column] = ratings or row.get(column)
        return cells


def _places(source: Source, rows: list[Row]) -> list[int | None]:
    """By key where a row has one, then by id, and last by the number that a spreadsheet made of an id."""
    keys = {key for row in rows if (key := str(row.get(KEY) or ""))}
    ids = {own_id(row) for row in rows if not row.get(KEY)}
    numbers = {_as_number(name) for name in ids} - {None}
    by_key, by_id, by_number = dict[str | None, int](), {}, defaultdict(list)
    for place, (item, own_key) in enumerate(keyed(source, {key.partition("-")[0] for key in keys})):
        if own_key in keys:
            by_key[own_key] = place
        if item.id in ids:
            by_id[item.id] = place
        if numbers and (number := _as_number(item.id)) in numbers:
            by_number[number].append(place)

    def place_of(row: Row) -> int | None:
        with row.blamed():
            if key := row.text(KEY):
                return by_key.get(key)
            if (name := own_id(row)) in by_id:
                return by_id[name]
            if len(alike := by_number.get(_as_number(name), [])) > 1:
                raise InputError(f"the id {shown(name)} could be any of {len(alike)}; save the id column as text")
            return alike[0] if alike else None

    return [*map(place_of, rows)]


def _as_number(name: str) -> Decimal | None:
    return Decimal(name.replace(",", ".")) if _NUMBER.fullmatch(name) else None
