"""Forecasts that were written down before their results existed, and the results that settled them."""

import json
import sqlite3
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

from precog.core.storage.store import select, transaction

_OWN_COLUMNS = {"id", "made", "measured", "items", "settled"}
_ENTRIES = """
    SELECT id, made, entry, results.score, items, settled FROM forecasts LEFT JOIN results
    ON results.rowid = (SELECT max(rowid) FROM results WHERE forecast = id)
"""


class Entry(BaseModel):
    """A forecast in the ledger and, once it is settled, the score that was `measured` on so many `items`.

    The store keeps it as JSON, so fields may be added but never renamed.
    """

    id: str
    kind: str
    name: str
    model: str
    description: str
    metric: str = "accuracy"
    setup: str = ""
    score: float
    low: float
    high: float
    confidence: float
    details: dict[str, Any] = {}
    """Whatever the maker of the forecast wants to know again when it is settled."""
    rerun: bool = False
    """Most of its result was already stored when it was made, so it is no test of the forecaster."""
    made: datetime | None = None
    measured: float | None = None
    items: int | None = None
    settled: datetime | None = None


class GivenResult(BaseModel):
    """One of the results that an entry has been given, with the time at which it was given."""

    measured: float
    items: int | None
    settled: datetime


def is_mostly_stored(stored: int, needed: int) -> bool:
    """Say whether a forecast is a rerun, given how many of the replies or items that it needs are already stored."""
    return 2 * stored > needed


def commit(entry: Entry) -> Entry:
    """Write one forecast down, as `commit_all` does."""
    return commit_all([entry])[0]


def commit_all(new: Sequence[Entry]) -> list[Entry]:
    """Write forecasts down, and return the entries that are stored under their ids.

    The first entry under an id is kept, because a forecast can't be made again.
    """
    with transaction() as database:
        rows = [(entry.id, now(), entry.model_dump_json(exclude=_OWN_COLUMNS)) for entry in new]
        database.executemany("INSERT OR IGNORE INTO forecasts VALUES (?, ?, ?)", rows)
        database.executemany("INSERT INTO commitments VALUES (?, ?)", [(entry.id, now()) for entry in new])
        return [_stored(database, entry.id) for entry in new]


def settle(entry_id: str, score: float, items: int | None) -> Entry:
    """Record one result, as `settle_all` does."""
    return settle_all([(entry_id, score, items)])[0]


def settle_all(results: Sequence[tuple[str, float, int | None]]) -> list[Entry]:
    """Record results, each an entry's id, a score and its number of items, and return the settled entries.

    A result that differs from an entry's last one is added after it, and the last one counts.
    """
    with transaction() as database:
        for entry_id, score, items in results:
            entry = _stored(database, entry_id)
            if (entry.measured, entry.items) != (score, items):
                database.execute("INSERT INTO results VALUES (?, ?, ?, ?)", (entry_id, now(), score, items))
        return [_stored(database, entry_id) for entry_id, _, _ in results]


def find(entry_id: str) -> Entry | None:
    """Return the entry with this id, if there is one."""
    rows = select(_ENTRIES + "WHERE id = ?", entry_id)
    return _entry(*rows[0]) if rows else None


def results_of(entry_id: str) -> list[GivenResult]:
    """Return every result that an entry has been given, the oldest first. Only the last one counts."""
    rows = select("SELECT score, items, settled FROM results WHERE forecast = ? ORDER BY rowid", entry_id)
    return [GivenResult(measured=score, items=items, settled=settled) for score, items, settled in rows]


def entries() -> list[Entry]:
    """Return every entry, the oldest first."""
    return _entries_by("forecasts.rowid")


def entries_as_committed() -> list[Entry]:
    """Return every entry, ending with the one whose question was last committed, for the first time or again."""
    return _entries_by("(SELECT max(rowid) FROM commitments WHERE commitments.forecast = id)")


def _entries_by(order: str) -> list[Entry]:
    return [_entry(*row) for row in select(f"{_ENTRIES} ORDER BY {order}")]


def _stored(database: sqlite3.Connection, entry_id: str) -> Entry:
    return _entry(*database.execute(_ENTRIES + "WHERE id = ?", (entry_id,)).fetchone())


def _entry(entry_id: str, made: str, stored: str, measured: float | None, items: int | None, settled: str) -> Entry:
    columns = {"id": entry_id, "made": made, "measured": measured, "items": items, "settled": settled}
    return Entry.model_validate(json.loads(stored) | columns)


def now() -> str:
    """Return the time in UTC, in the form in which the ledger stores it."""
    return datetime.now(UTC).isoformat(timespec="seconds")
