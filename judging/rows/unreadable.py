"""Keep a table's rows that can't be put to a judge, so that they are counted and the others go on."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from precog.core.errors import InputError
from precog.core.tables.reading import Row, column_key
from precog.judging.rows.chats import has_media
from precog.judging.rows.columns import renamed
from precog.judging.rows.items import read_item

LINE_SUFFIXES = (".jsonl", ".ndjson")
"""In these files a broken line is one row. Broken quoting in a CSV file may have swallowed any number of them."""


class UnreadableRow(NamedTuple):
    """Why a row can't be judged, and the cells that were taken out of it."""

    cause: str
    cells: Mapping[str, Any]


def setting_aside(
    rows: Iterable[Row], columns: Mapping[str, str | None], found: dict[str, UnreadableRow], *, broken_too: bool
) -> Iterator[Row]:
    """Yield each row without what can't be read of it, and note each such row in `found`, by its place.

    That is a cell with an image or other media and, with `broken_too`, a whole line that is malformed. If most rows are
    so, the fault is the file's, and it is refused.
    """
    total = 0
    for row in rows:
        total += 1
        unreadable = _unreadable(row, columns, broken_too)
        if unreadable is None:
            yield row
            continue
        found[row.place] = unreadable
        cells = {name: None if name in unreadable.cells else cell for name, cell in row.original.items()}
        cells = cells or dict(row.values)  # A broken line may still have told its id.
        yield Row(row.place, {column_key(name): cell for name, cell in cells.items()}, None, cells)
    if 2 * len(found) > total:
        raise InputError(next(iter(found.values())).cause)


def _unreadable(row: Row, columns: Mapping[str, str | None], broken_too: bool) -> UnreadableRow | None:
    if row.error:
        return UnreadableRow(f"{row.place}: {row.error}", {}) if broken_too else None
    media = {name: cell for name, cell in row.original.items() if has_media(cell)}
    if media:
        try:
            read_item(renamed(row, columns))
        except InputError as error:
            return UnreadableRow(str(error), media)
    return None
