"""The ledger's audits: gates that were frozen before the first call, and every call made under them."""

import json
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel

from precog.core.storage import ledger
from precog.core.storage.store import select, transaction


class FrozenAudit(BaseModel):
    """An audit of a judge, with the gates that were fixed before its first call.

    The store keeps it as JSON, so fields may be added but never renamed.
    """

    id: str
    judge: str
    dataset: str
    subject: str
    """A hash of the judge, the prompt and the data set. Audits that share it are attempts at one question."""
    gates_hash: str
    gates: dict[str, Any]
    frozen: datetime | None = None


class LoggedCall(NamedTuple):
    """One request of an audit and its reply. `position` is its place in its round, and `made` is its time."""

    round: str
    position: int
    made: str
    request: dict[str, Any]
    reply: dict[str, Any]


def freeze(audit: FrozenAudit) -> FrozenAudit:
    """Store an audit unless its id is taken, and return the one that is stored under that id."""
    with transaction() as database:
        row = (audit.id, ledger.now(), audit.model_dump_json(exclude={"id", "frozen"}))
        database.execute("INSERT OR IGNORE INTO audits VALUES (?, ?, ?)", row)
        return _audit(*database.execute("SELECT * FROM audits WHERE id = ?", (audit.id,)).fetchone())


def audits() -> list[FrozenAudit]:
    """Return every audit, the oldest first."""
    return [_audit(*row) for row in select("SELECT * FROM audits ORDER BY rowid")]


def count_attempts(audit_id: str, wanted: int, most_a_day: int) -> int:
    """Record as many of the `wanted` calls as the daily cap allows, and return how many that is.

    Calls are counted before they are made, so that a kill or a second run can't pass the cap.
    """
    now = ledger.now()
    with transaction() as database:
        query = "SELECT total(calls) FROM audit_attempts WHERE audit = ? AND made >= date(?)"
        (made_today,) = database.execute(query, (audit_id, now)).fetchone()
        granted = max(0, min(wanted, most_a_day - int(made_today)))
        if granted:
            database.execute("INSERT INTO audit_attempts VALUES (?, ?, ?)", (audit_id, now, granted))
    return granted


def attempts(audit_id: str) -> int:
    """Return how many calls an audit has attempted in all."""
    with transaction() as database:
        (made,) = database.execute("SELECT total(calls) FROM audit_attempts WHERE audit = ?", (audit_id,)).fetchone()
    return int(made)


def log_call(audit_id: str, call: LoggedCall) -> None:
    """Store a call that an audit has made."""
    row = (audit_id, call.round, call.position, call.made, json.dumps(call.request), json.dumps(call.reply))
    with transaction() as database:
        database.execute("INSERT INTO audit_calls VALUES (?, ?, ?, ?, ?, ?)", row)


def calls(audit_id: str) -> list[LoggedCall]:
    """Return an audit's calls in the order in which their replies arrived."""
    query = "SELECT round, position, made, request, reply FROM audit_calls WHERE audit = ? ORDER BY rowid"
    return [
        LoggedCall(name, position, made, json.loads(request), json.loads(reply))
        for name, position, made, request, reply in select(query, audit_id)
    ]


def _audit(audit_id: str, frozen: str, stored: str) -> FrozenAudit:
    return FrozenAudit.model_validate(json.loads(stored) | {"id": audit_id, "frozen": frozen})
