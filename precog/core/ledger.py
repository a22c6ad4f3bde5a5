"""Forecasts that were written down before their results existed, and the results that settled them."""

import json
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

from precog.core.store import store_path, transaction

_OWN_COLUMNS = {"id", "made", "measured", "items", "settled"}
_ENTRIES = """
    SELECT id, made, entry, results.score, items, settled FROM forecasts LEFT JOIN results
    ON results.rowid = (SELECT max(rowid) FROM results WHERE forecast = id)
"""


class Entry(BaseModel):
    """The store keeps it as JSON, so fields may be added but never renamed."""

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
    made: datetime | None = None
    measured: float | None = None
    items: int | None = None
    settled: datetime | None = None


def commit(entry: Entry) -> Entry:
    """The entry that stands under this id. The first one does: a forecast can't be made again."""
    with transaction() as database:
        row = (entry.id, _now(), entry.model_dump_json(exclude=_OWN_COLUMNS))
        database.execute("INSERT OR IGNORE INTO forecasts VALUES (?, ?, ?)", row)
        return _entry(*database.execute(_ENTRIES + "WHERE id = ?", (entry.id,)).fetchone())


def settle(entry_id: str, score: float, items: int | None) -> Entry:
    """A result that differs from the last is added after it, and the last one counts."""
    with transaction() as database:
        entry = _entry(*database.execute(_ENTRIES + "WHERE id = ?", (entry_id,)).fetchone())
        if (entry.measured, entry.items) != (score, items):
            database.execute("INSERT INTO results VALUES (?, ?, ?, ?)", (entry_id, _now(), score, items))
        return _entry(*database.execute(_ENTRIES + "WHERE id = ?", (entry_id,)).fetchone())


def entries() -> list[Entry]:
    """Oldest first."""
    if not store_path().exists():
        return []
    with transaction() as database:
        return [_entry(*row) for row in database.execute(_ENTRIES + "ORDER BY forecasts.rowid")]


def _entry(entry_id: str, made: str, stored: str, measured: float | None, items: int | None, settled: str) -> Entry:
    columns = {"id": entry_id, "made": made, "measured": measured, "items": items, "settled": settled}
    return Entry.model_validate(json.loads(stored) | columns)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
