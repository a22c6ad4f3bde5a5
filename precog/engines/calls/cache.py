"""Keep every reply that has been paid for, under a key made of everything that could change it."""

import dataclasses
import hashlib
import json
from collections.abc import Sequence
from typing import Any

from precog.core.settings import home
from precog.core.storage.store import connect, plain_errors
from precog.engines.protocol import Reply, Request

# Append only, like the store's. Replies go in order of arrival, so only the small index is written at random.
MIGRATIONS = (
    (
        "CREATE TABLE replies (key BLOB NOT NULL UNIQUE, finish TEXT NOT NULL, reply TEXT NOT NULL)",
        "CREATE TABLE versions (model TEXT PRIMARY KEY, version TEXT NOT NULL)",
    ),
)
_DEFAULTS = {kind: {field.name: field.default for field in dataclasses.fields(kind)} for kind in (Request, Reply)}
_KEYS_A_QUERY = 500


def stated(value: Request | Reply) -> dict[str, Any]:
    """Return the fields that differ from their defaults, so that a later release can add one and keep its keys."""
    defaults = _DEFAULTS[type(value)]
    return {name: field for name, field in vars(value).items() if field != defaults[name]}


def reply_from(stored: dict[str, Any]) -> Reply:
    """Return a stored reply, without any fields that a later release has added."""
    return Reply(**{name: field for name, field in stored.items() if name in _DEFAULTS[Reply]})


def key_of(identity: str, request: Request) -> bytes:
    """Return the cache's key for a request to the engine that has this `Caller.identity`."""
    return hashlib.sha256((identity + json.dumps(stated(request), sort_keys=True)).encode()).digest()[:16]


class ReplyCache:
    """The stored replies, in an SQLite file under `PRECOG_HOME` that several runs may share."""

    def __init__(self) -> None:
        self.path = home() / "replies.sqlite"
        with plain_errors(self.path):
            self._database = connect(self.path, MIGRATIONS)
            # Each reply still survives a kill; a power cut may lose the last few, and damages nothing.
            self._database.execute("PRAGMA synchronous = NORMAL")
            self._database.execute("PRAGMA cache_size = -65536")

    def find(self, keys: Sequence[bytes]) -> dict[bytes, Reply]:
        """Return the stored replies for those of the keys that have one."""
        found = {}
        with plain_errors(self.path):
            for start in range(0, len(keys), _KEYS_A_QUERY):
                some = keys[start : start + _KEYS_A_QUERY]
                query = f"SELECT key, reply FROM replies WHERE key IN ({','.join('?' * len(some))})"
                for key, stored in self._database.execute(query, some).fetchall():
                    found[key] = reply_from(json.loads(stored))
        return found

    def keep(self, key: bytes, reply: Reply, outdated: bool = False) -> Reply:
        """Store a reply, and return the one that stands.

        Of two runs that make one call the first wins, so both report the same figures. With `outdated`, the stored
        reply is known to be of no use, and gives way.
        """
        with plain_errors(self.path):
            changed = self._database.execute(
                "INSERT INTO replies VALUES (?, ?, ?) ON CONFLICT (key) DO UPDATE"
                " SET finish = excluded.finish, reply = excluded.reply WHERE ? OR finish IN ('too long', 'failed')",
                (key, reply.finish, json.dumps(stated(reply)), outdated),
            ).rowcount
        return reply if changed else self.find([key])[key]

    def last_version(self, model: str, present: str) -> str:
        """Return and remember the `present` version of a model's files or, if they are gone, the last one.

        In this way a model's replies are still found after it has been deleted.
        """
        with plain_errors(self.path):
            row = self._database.execute("SELECT version FROM versions WHERE model = ?", (model,)).fetchone()
            if present and row != (present,):
                self._database.execute("INSERT OR REPLACE INTO versions VALUES (?, ?)", (model, present))
        return present or (row[0] if row else "")

    def close(self) -> None:
        """Close the cache's file."""
        self._database.close()
