"""Join a table of labels to a data set's rows, even after a spreadsheet has rewritten its ids."""

import hashlib
import itertools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from precog.core.errors import InputError, shown
from precog.core.tables.reading import SUFFIXES, Row, column_key, read_table, stream_table
from precog.judging.datasets.alike_rows import dealt_keys
from precog.judging.prompting.modes import Mode
from precog.judging.rows.columns import renamed
from precog.judging.rows.items import RESPONSES, own_id, read_item
from precog.judging.rows.literals import verbatim
from precog.judging.rows.sources import DatasetSource

KEY = "row_key"
"""The column of a drawn sample that names each row in a way that no spreadsheet rewrites."""
_SEED_MARK = "_s"
_KEY_DIGITS = 12
_TURN_ENDINGS = ("", ", turn 2")
_NUMBER = re.compile(r"\d{1,40}(?:[.,]\d{1,40})?")


class KeyedRow(NamedTuple):
    """The names by which a row of a data set can be found again."""

    id: str
    """Its own, or else its number."""
    name: str
    """Its own id, or else its question. It outlasts a change of the response, or of the rows' order."""
    key: str


class LabelMatch(NamedTuple):
    """The row of the data set that a row of a label file names."""

    place: int
    is_stale: bool
    """The response is no longer the one that was shown for labelling."""


@dataclass(frozen=True)
class JoinedLabels:
    """A data set and the file that labels it."""

    source: DatasetSource
    """With the labels filled in."""
    path: Path
    rows: list[Row]
    matches: list[LabelMatch | None]
    """One for each row of the file."""
    stale: list[int]
    """The places of the rows whose labels were left out because their responses have changed."""
    warnings: list[str]

    @property
    def is_drawn(self) -> bool:
        """Whether the file is a sample that precog drew."""
        return any(row.get(KEY) for row in self.rows)


def is_drawn_sample(path: Path) -> bool:
    """Say whether a file is a sample that precog drew, and so may hold labels that must not be overwritten."""
    if path.suffix.lower() in SUFFIXES and path.is_file():
        with suppress(InputError):
            return any(row.get(KEY) for row in itertools.islice(stream_table(path, [KEY]), 1))
    return False


def label_columns(mode: Mode, turns: int = 2) -> list[str]:
    """Return the columns that a labeller fills in: one for a label, or one for each dimension and turn of a score."""
    if not mode.rubric:
        return ["label"]
    endings = _TURN_ENDINGS[:turns]
    return [name + ending for ending in endings for name in mode.dimensions]


def keyed(source: DatasetSource, sample: Sequence[Row]) -> list[KeyedRow]:
    """Return what each row is known by. Rows that are alike are numbered, in keeping with the rows of a `sample`.

    A label is about one response, so another response under the same id has another key.
    """
    seen = Counter[str]()
    known = []
    alike = defaultdict(list)
    for place, row in enumerate(source):
        item = read_item(row, place + 1)
        name = own_id(row) or item.text("question")
        key = _next_key([name, *map(item.text, RESPONSES)], seen)
        known.append(KeyedRow(item.id, name, key))
        alike[key.partition("-")[0]].append(place)
    if any(_key_of(row) and seed_of(row) is None for row in sample):
        return known  # A sample of version 0.1 is recognised by the places of its rows.
    drawn = {_key_of(row): row for row in sample}
    as_written = replace(source, labels={})
    for places in alike.values():
        if len(places) > 1:
            rows = {place: as_written.row(place) for place in places}
            for place, key in dealt_keys(rows, [known[place].key for place in places], drawn).items():
                known[place] = known[place]._replace(key=key)
    return known


def _plain_keys(source: DatasetSource) -> Iterator[str]:
    """Yield the keys of version 0.1, which have no seed, and knew columns only by precog's own names."""
    seen = Counter[str]()
    for row in source:
        named = {*map(column_key, row.original), *source.columns}
        fields = ("question", *RESPONSES)
        question, *responses = (verbatim(row.values.get(name)) if name in named else "" for name in fields)
        yield _next_key([own_id(row) or question, *responses], seen)


def _next_key(content: list[str], seen: Counter[str]) -> str:
    stem = "k" + hashlib.sha256(json.dumps([text.split() for text in content]).encode()).hexdigest()[:_KEY_DIGITS]
    seen[stem] += 1
    return stem if seen[stem] == 1 else f"{stem}-{seen[stem]}"


def with_seed(key: str, seed: int) -> str:
    """Return the key as a sample holds it. With the seed, the draw can be repeated and so checked."""
    return f"{key}{_SEED_MARK}{seed}"


def seed_of(row: Row) -> int | None:
    """Return the seed that drew a sample's row, or `None` if its key names none."""
    found = re.search(rf"{_SEED_MARK}(\d{{1,40}})$", str(row.get(KEY) or ""))
    return int(found[1]) if found else None


def _key_of(row: Row) -> str:
    return str(row.get(KEY) or "").partition(_SEED_MARK)[0]


def join_labels(source: DatasetSource, path: Path, mode: Mode) -> JoinedLabels:
    """Fill in the labels of the file at `path`, but for those that were given to another response."""
    if not path.exists():
        raise InputError(f"{path}: no such file of labels; check the path, or run `precog judge correct --draw N`")
    ids, labels = ([name, *filter(None, [source.columns.get(name)])] for name in ("id", "label"))
    ratings = ["ratings", *label_columns(mode)] if mode.rubric else []
    rows = []
    for row in read_table(path, [(*ids, KEY), (*labels, *ratings)]):
        # The file may use the data set's names for its columns, or precog's.
        columns = {field: name for field, name in source.columns.items() if name and column_key(name) in row.values}
        rows.append(renamed(row, columns))
    matches = match_rows(source, rows)
    given: dict[int, dict[str, Any]] = {}
    lost: list[Row] = []
    stale: dict[int, Row] = {}
    overruled = 0
    for row, match in zip(rows, matches, strict=True):
        cells = _label_cells(row, mode)
        if not cells:
            continue
        if match is None:
            lost.append(row)
            continue
        if match.is_stale:
            stale[match.place] = row
            continue
        place = match.place
        own = source.row(place)
        before = _targets(own, mode)
        after = _targets(Row(row.place, {**own.values, **cells}), mode)
        if place in given and after != _targets(Row(row.place, {**own.values, **given[place]}), mode):
            raise InputError(f"{row.place}: this row is in the file twice, with different labels; keep one")
        overruled += any(old not in (None, new) for old, new in zip(before, after, strict=True))
        given[place] = cells
    warnings = []
    if overruled:
        warnings.append(f"{overruled:,} labels in {path} differ from the data set's own, and replace them")
    if stale:
        warnings.append(
            f"{len(stale):,} labels were left out, the first at {next(iter(stale.values())).place}:"
            " their responses have changed since they were labelled"
        )
    if lost:
        cause = "their rows are gone or changed" if lost[0].get(KEY) else "their ids differ"
        warnings.append(
            f"{len(lost):,} labels match no row, the first at {lost[0].place}; {cause}, or `limit` leaves them out"
        )
    return JoinedLabels(replace(source, labels=given), path, rows, matches, list(stale), warnings)


def _targets(row: Row, mode: Mode) -> list[float | None]:
    item = read_item(row, 0, mode.dimensions)
    with row.blamed():
        return [part.target for part in mode.parts(item)]


def _label_cells(row: Row, mode: Mode) -> dict[str, Any]:
    """Return the label or the ratings of a row, which are empty if it is still to be labelled."""
    with row.blamed():
        if not mode.rubric:
            return {"label": label} if (label := row.text("label")) else {}
        item = read_item(Row(row.place, {name: row.get(name) for name in ("ratings", "ratings_2")}))
        names = mode.dimensions
        cells = {}
        for column, given, ending in zip(("ratings", "ratings_2"), item.ratings, _TURN_ENDINGS, strict=True):
            ratings = {name: rating for name in names if (rating := row.number(name + ending)) is not None}
            if len(names) == 1 and not ending and not ratings and (rating := row.number("label")) is not None:
                ratings = {names[0]: rating}
            if ratings or given:
                cells[column] = ratings or row.get(column)
        return cells


def match_rows(source: DatasetSource, rows: list[Row]) -> list[LabelMatch | None]:
    """Find a label file's rows in the data set: by key, then by id, and last by the number that a sheet made of it."""
    keys = {_key_of(row) for row in rows}
    ids = {own_id(row) for row in rows}
    numbers = {_as_number(name) for name in ids} - {None}
    by_key: dict[str, int] = {}
    by_id: dict[str, list[int]] = defaultdict(list)
    by_number: dict[Decimal | None, list[int]] = defaultdict(list)
    for place, item in enumerate(keyed(source, rows)):
        if item.key in keys:
            by_key[item.key] = place
        if item.id in ids:
            by_id[item.id].append(place)
        if numbers and (number := _as_number(item.id)) in numbers:
            by_number[number].append(place)
    if any(_key_of(row) and _key_of(row) not in by_key and seed_of(row) is None for row in rows):
        by_key = {key: place for place, key in enumerate(_plain_keys(source)) if key in keys} | by_key
    if source.inferred and not by_key:
        # The sample may have been drawn while these columns were not known for what they are.
        named = {field: column for field, column in source.columns.items() if field not in source.inferred}
        as_named = keyed(replace(source, columns=named), rows)
        by_key = {item.key: place for place, item in enumerate(as_named) if item.key in keys}

    def match(row: Row) -> LabelMatch | None:
        key = _key_of(row)
        if key in by_key:
            return LabelMatch(by_key[key], is_stale=False)
        name = own_id(row)
        alike = by_id.get(name) or by_number.get(_as_number(name), [])
        if len(by_id.get(name, [])) > 1:
            alike = [place for place in alike if _agrees_with(row, source.row(place))]
            if len(alike) > 1 and not key:
                raise InputError(f"{len(alike)} rows have the id {shown(name)}; add a column that tells them apart")
        if len(alike) > 1 and not key:
            raise InputError(f"the id {shown(name)} could be any of {len(alike)}; save the id column as text")
        if len(alike) != 1:
            return None
        return LabelMatch(alike[0], is_stale=bool(key) or _shows_another_response(row, source.row(alike[0])))

    matches = []
    for row in rows:
        with row.blamed():
            matches.append(match(row))
    return matches


def _agrees_with(labelled: Row, current: Row) -> bool:
    """Rows that share an id are told apart by whichever other columns the file of labels has, such as the version."""
    shared = {column_key(name) for name in labelled.original} & {column_key(name) for name in current.original}
    cells = [(verbatim(labelled.values[key]), verbatim(current.values[key])) for key in shared]
    labels = (verbatim(labelled.values.get("label")), verbatim(current.values.get("label")))
    return all(_as_saved(ours) == _as_saved(theirs) for ours, theirs in cells if (ours, theirs) != labels)


def _shows_another_response(labelled: Row, current: Row) -> bool:
    responses = Row(labelled.place, {name: labelled.values.get(name) for name in RESPONSES})
    shown_then = read_item(responses)
    shown_now = read_item(current)
    return any(
        _as_saved(shown_then.text(name)) != _as_saved(shown_now.text(name))
        for name in RESPONSES
        if shown_then.text(name)
    )


def _as_saved(response: str) -> object:
    """A spreadsheet may change a response's line ends, the case of `true`, and the zeros of a number."""
    number = _as_number(response)
    return response.casefold().split() if number is None else number


def _as_number(name: str) -> Decimal | None:
    return Decimal(name.replace(",", ".")) if _NUMBER.fullmatch(name) else None
