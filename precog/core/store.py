"""The user's store: SQLite in WAL mode under `PRECOG_HOME`, with numbered migrations."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from precog.core.errors import PrecogError
from precog.core.settings import home

# Append only: entry N takes a store from version N to N + 1.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE imports (name TEXT PRIMARY KEY, origin TEXT NOT NULL, imported TEXT NOT NULL)",
        # A record belongs to every import that brought it, so removing one import spares the others.
        """CREATE TABLE imported_records (
            import TEXT NOT NULL REFERENCES imports ON DELETE CASCADE, fingerprint TEXT NOT NULL,
            result TEXT NOT NULL, PRIMARY KEY (import, fingerprint))""",
    ),
)


def store_path() -> Path:
    return home() / "store.sqlite"


@contextmanager
def transaction(
    path: Path | None = None, migrations: Sequence[Sequence[str]] = MIGRATIONS
) -> Iterator[sqlite3.Connection]:
    """Everything in the block is stored, or nothing is."""
    path = path or store_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            if _version(database) > len(migrations):
                raise PrecogError(f"{path}: written by a newer precog; upgrade precog to open it")
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("BEGIN IMMEDIATE")
            for version in range(_version(database), len(migrations)):
                for statement in migrations[version]:
                    database.execute(statement)
                database.execute(f"PRAGMA user_version = {version + 1}")
            yield database
            database.execute("COMMIT")
    except (sqlite3.OperationalError, OSError) as error:
        raise PrecogError(f"{path}: {error}; nothing was changed; check the disk or set PRECOG_HOME") from None
    except sqlite3.DatabaseError as error:
        raise PrecogError(f"{path}: damaged ({error}); restore it, or move it away to start anew") from None


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
