"""The user's store: SQLite in WAL mode under `PRECOG_HOME`, with numbered migrations."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from precog.core.errors import PrecogError
from precog.core.settings import home


def _append_only(*tables: str) -> list[str]:
    return [
        f"CREATE TRIGGER no_{change}_of_{table} BEFORE {change} ON {table}"
        " BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
        for table in tables
        for change in ("update", "delete")
    ]


# Append only: entry N takes a store from version N to N + 1.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    # Version 3 is the first that was released, so a new store starts there.
    (),
    (),
    (
        "CREATE TABLE imports (name TEXT PRIMARY KEY, origin TEXT NOT NULL, imported TEXT NOT NULL)",
        # A record belongs to every import that brought it, so removing one import spares the others.
        """CREATE TABLE imported_records (
            import TEXT NOT NULL REFERENCES imports ON DELETE CASCADE, fingerprint TEXT NOT NULL,
            result TEXT NOT NULL, PRIMARY KEY (import, fingerprint))""",
        "CREATE TABLE forecasts (id TEXT PRIMARY KEY, made TEXT NOT NULL, entry TEXT NOT NULL)",
        """CREATE TABLE results (
            forecast TEXT NOT NULL REFERENCES forecasts, settled TEXT NOT NULL, score REAL NOT NULL, items INTEGER)""",
        "CREATE INDEX results_by_forecast ON results (forecast)",
        """CREATE TABLE llm_weights (
            engine TEXT NOT NULL, way TEXT NOT NULL, fitted TEXT NOT NULL, UNIQUE (engine, way))""",
        "CREATE TABLE streamed_papers (id TEXT PRIMARY KEY, outcome TEXT NOT NULL)",
        "CREATE TABLE stream_polls (listing TEXT PRIMARY KEY, day TEXT NOT NULL)",
        "CREATE TABLE audits (id TEXT PRIMARY KEY, frozen TEXT NOT NULL, audit TEXT NOT NULL)",
        """CREATE TABLE audit_attempts (
            audit TEXT NOT NULL REFERENCES audits, made TEXT NOT NULL, calls INTEGER NOT NULL)""",
        "CREATE INDEX attempts_by_audit ON audit_attempts (audit, made)",
        """CREATE TABLE audit_calls (
            audit TEXT NOT NULL REFERENCES audits, round TEXT NOT NULL, position INTEGER NOT NULL, made TEXT NOT NULL,
            request TEXT NOT NULL, reply TEXT NOT NULL)""",
        "CREATE INDEX calls_by_audit ON audit_calls (audit)",
        *_append_only("forecasts", "results", "audits", "audit_attempts", "audit_calls"),
    ),
    (
        # A forecast is written once, but its question may be committed again after another design.
        "CREATE TABLE commitments (forecast TEXT NOT NULL REFERENCES forecasts, committed TEXT NOT NULL)",
        "INSERT INTO commitments SELECT id, made FROM forecasts ORDER BY rowid",
        "CREATE INDEX commitments_by_forecast ON commitments (forecast)",
        *_append_only("commitments"),
        "CREATE TABLE written_files (path BLOB NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (path, digest))",
    ),
)
_PATIENCE_SECONDS = 60
_PAUSE_SECONDS = 0.05


def store_path() -> Path:
    """Return the path of the store, which may not exist yet."""
    return home() / "store.sqlite"


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    """Turn the errors of SQLite and of the disk into one line that names the database at `path`."""
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise PrecogError(
            f"{path}: {error}; what was stored before is intact; check the disk or set PRECOG_HOME"
        ) from None
    except sqlite3.DatabaseError as error:
        raise PrecogError(f"{path}: damaged ({error}); restore it, or move it away to start anew") from None


def connect(path: Path, migrations: Sequence[Sequence[str]]) -> sqlite3.Connection:
    """Open a database, creating or upgrading it first. Call it within `plain_errors`.

    Entry N of `migrations` holds the statements that take it from version N to N + 1. On the connection that is
    returned, each statement is its own transaction.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as on_failure:
        database = sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None)
        on_failure.callback(database.close)
        if version_of(database) > len(migrations):
            raise PrecogError(f"{path}: written by a newer precog; upgrade precog to open it")
        _switch_to_wal(database)
        database.execute("PRAGMA foreign_keys = ON")
        database.execute("BEGIN IMMEDIATE")
        for version in range(version_of(database), len(migrations)):
            for statement in migrations[version]:
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {version + 1}")
        database.execute("COMMIT")
        on_failure.pop_all()
    return database


@contextmanager
def transaction(
    path: Path | None = None, migrations: Sequence[Sequence[str]] = MIGRATIONS
) -> Iterator[sqlite3.Connection]:
    """Open the store, or the database at `path`, so that everything in the block is stored or nothing is."""
    path = path or store_path()
    with plain_errors(path), closing(connect(path, migrations)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield database
        database.execute("COMMIT")


def select(query: str, *parameters: object) -> list[Any]:
    """Return the rows of a query on the store. Where there is no store yet, there are none, and none is created."""
    if not store_path().exists():
        return []
    with transaction() as database:
        return database.execute(query, parameters).fetchall()


@contextmanager
def kept_open() -> Iterator[None]:
    """Keep the store open, to speed up many small transactions in the block.

    The last connection to close rewrites the file, and this one is then the last.
    """
    with plain_errors(store_path()):
        database = connect(store_path(), MIGRATIONS)
    with closing(database):
        yield


def _switch_to_wal(database: sqlite3.Connection) -> None:
    """Try until it works, as SQLite doesn't wait for this lock, which two runs that create one store both want."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(_PAUSE_SECONDS)


def version_of(database: sqlite3.Connection) -> int:
    """Return the version of a database's format, which is 0 for a new file."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def is_up_to_date() -> bool:
    """Say whether the store exists and can be opened without an upgrade."""
    if not store_path().exists():
        return False
    with closing(sqlite3.connect(store_path())) as database:
        return version_of(database) == len(MIGRATIONS)
