"""The ledger's audits: gates that were frozen before the first call, and every call made under them."""

import json
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel

from precog.core.storage import ledger
from precog.core.storage.store import store_path, transaction


class FrozenAudit(BaseModel):
    """The store keeps it as JSON, so fields may be added but never renamed."""

    id: str
    judge: str
    dataset: str
    subject: str
    """A hash of the judge, the prompt and the data set. Audits that share it are attempts at one question."""
    gates_hash: str
    gates: dict[str, Any]
    frozen: datetime | None = None


class LoggedCall(NamedTuple):
    round: str
    position: int
    made: str
    request: dict[str, Any]
    reply: dict[str, Any]


def freeze(audit: FrozenAudit) -> FrozenAudit:
    """The first one under an id stands."""
    with transaction() as database:
        row = (audit.id, ledger.now(), audit.model_dump_json(exclude={"id", "frozen"}))
        database.execute("INSERT OR IGNORE INTO audits VALUES (?, ?, ?)", row)
        return _audit(*database.execute("SELECT * FROM audits WHERE id = ?", (audit.id,)).fetchone())


def audits() -> list[FrozenAudit]:
    """Oldest first."""
    if not store_path().exists():
        return []
    with transaction() as database:
        return [_audit(*row) for row in database.execute("SELECT * FROM audits ORDER BY rowid")]


def count_attempts(audit_id: str, wanted: int, most_a_day: int) -> int:
    """How many of the calls may be made. They are counted first, so a kill or a second run can't pass the cap."""
    now = ledger.now()
    with transaction() as database:
        query = "SELECT total(calls) FROM audit_attempts WHERE audit = ? AND made >= ?"
        granted = max(0, min(wanted, most_a_day - int(database.execute(query, (audit_id, now[:10])).fetchone()[0])))
        if granted:
            database.execute("INSERT INTO audit_attempts VALUES (?, ?, ?)", (audit_id, now, granted))
    return granted


def attempts(audit_id: str) -> int:
    with transaction() as database:
        return int(
            database.execute("SELECT total(calls) FROM audit_attempts WHERE audit = ?", (audit_id,)).fetchone()[0]
        )


def log_call(audit_id: str, call: LoggedCall) -> None:
    row = (audit_id, call.round, call.position, call.made, json.dumps(call.request), json.dumps(call.reply))
    with transaction() as database:
        database.execute("INSERT INTO audit_calls VALUES (?, ?, ?, ?, ?, ?)", row)


def calls(audit_id: str) -> list[LoggedCall]:
    """In order of arrival."""
    if not store_path().exists():
        return []
    with transaction() as database:
        query = "SELECT round, position, made, request, reply FROM audit_calls WHERE audit = ? ORDER BY rowid"
        rows = database.execute(query, (audit_id,)).fetchall()
    return [
        LoggedCall(name, place, made, json.loads(asked), json.loads(said)) for name, place, made, asked, said in rows
    ]


def _audit(audit_id: str, frozen: str, stored: str) -> FrozenAudit:
    return FrozenAudit.model_validate(json.loads(stored) | {"id": audit_id, "frozen": frozen})
