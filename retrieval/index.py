"""The literature index. Documents and their vectors are stored together in SQLite, and searched with FAISS."""

import hashlib
import itertools
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from precog.core.errors import InputError, PrecogError
from precog.core.settings import home
from precog.core.storage.store import connect, plain_errors, transaction
from precog.retrieval.dated_vectors import DatedVectors, day_number
from precog.retrieval.documents import Document
from precog.retrieval.embedders import DEFAULT_EMBEDDER, Embedder, get_embedder
from precog.retrieval.limits import Limits

EMPTY_WARNING = "the literature index is empty; fill it with `precog index add FILE`"
# Append only. Numbers are never reused, so a vector that was loaded earlier can't point to another document.
MIGRATIONS = (
    (
        "CREATE TABLE embedder (name TEXT NOT NULL, fingerprint TEXT NOT NULL)",
        """CREATE TABLE documents (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, digest BLOB NOT NULL,
            published TEXT, source TEXT, family TEXT, title TEXT NOT NULL, text TEXT NOT NULL)""",
        """CREATE TABLE passages (
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, part INTEGER NOT NULL,
            day INTEGER NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (document, part))""",
    ),
)
_DOCUMENTS_A_STEP = 100
_VECTORS_A_READ = 20_000
_PASSAGES_A_HIT = 4  # Some passages are of one document, and some are left out.
_LONGEST_ABSTRACT = 3000


class Hit(BaseModel):
    """A document that a search found, with its nearest passage and the cosine of that to the query."""

    id: str
    title: str
    published: date | None
    similarity: float
    source: str | None
    passage: str


class Added(BaseModel):
    """The numbers of documents that were new, changed, unchanged and without a date."""

    added: int
    replaced: int
    already_there: int
    undated: int


class IndexStats(BaseModel):
    """What the index holds. `sources` counts the documents of each source."""

    path: str
    embedder: str | None = None
    documents: int = 0
    passages: int = 0
    undated: int = 0
    oldest: date | None = None
    newest: date | None = None
    sources: dict[str, int] = {}


@dataclass(frozen=True)
class _Loaded:
    embedder: Embedder
    vectors: DatedVectors
    passages: list[tuple[int, int]]
    """The document's number and the part of it, for each vector."""


def _digest(document: Document) -> bytes:
    return hashlib.sha256(repr(astuple(document)).encode()).digest()[:16]


class Index:
    """The literature index, by default the one under `PRECOG_HOME`.

    It searches what was stored at the time of its first search, until it is reloaded.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home() / "index.sqlite"

    def add(self, documents: Sequence[Document], embedder_name: str | None, report: Callable[[str], None]) -> Added:
        """Embed and store the documents that are new or changed, and count them.

        Each step is a transaction, so after a kill the same call goes on from there. Without `embedder_name`, the index
        keeps its embedder.
        """
        with self._reading() as database:
            stored = dict(database.execute("SELECT id, digest FROM documents"))
            embedder = self._embedder(database, embedder_name)
        new = [document for document in documents if stored.get(document.id) != _digest(document)]
        for start in range(0, len(new), _DOCUMENTS_A_STEP):
            report(f"embedding documents: {start:,} of {len(new):,}")
            step = new[start : start + _DOCUMENTS_A_STEP]
            vectors = [embedder.embed(_titled_passages(document)) for document in step]
            with transaction(self.path, MIGRATIONS) as database:
                self._embedder(database, embedder.name)  # Another run may have been the first to write.
                database.execute(
                    "INSERT INTO embedder SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM embedder)",
                    (embedder.name, embedder.fingerprint),
                )
                for document, own in zip(step, vectors, strict=True):
                    _store(database, document, own)
        replaced = sum(document.id in stored for document in new)
        return Added(
            added=len(new) - replaced,
            replaced=replaced,
            already_there=len(documents) - len(new),
            undated=sum(document.published is None for document in documents),
        )

    def search(self, query: str, count: int, limits: Limits) -> list[Hit]:
        """Return the `count` documents that are nearest to the query, of those that pass the limits."""
        loaded = self._loaded
        if loaded is None:
            return []
        ranked = loaded.vectors.ranked(loaded.embedder.embed([query])[0], limits.before, _PASSAGES_A_HIT * count)
        with self._reading() as database:
            return list(itertools.islice(_hits(database, ranked, loaded.passages, limits), count))

    def abstract_of(self, name: str, paper_id: str | None, before: date | None) -> str | None:
        """Return the text of the document with this id, or else of the oldest whose title is `name: ...`."""
        if not self.path.exists():
            return None
        query = (
            "SELECT text FROM documents WHERE id = ?1 OR (instr(title, ?2) = 1 AND (?3 IS NULL OR published < ?3))"
            " ORDER BY id IS NOT ?1, published"
        )
        with self._reading() as database:
            row = database.execute(query, (paper_id, f"{name}:", before and before.isoformat())).fetchone()
        return str(row[0])[:_LONGEST_ABSTRACT] if row else None

    def reload(self) -> None:
        """Let the next search see what has been stored since the last one."""
        vars(self).pop("_loaded", None)

    def stats(self) -> IndexStats:
        """Return what the index holds, without creating it."""
        if not self.path.exists():
            return IndexStats(path=str(self.path))
        with self._reading() as database:
            count, dated, oldest, newest = database.execute(
                "SELECT count(*), count(published), min(published), max(published) FROM documents"
            ).fetchone()
            by_source = "SELECT source, count(*) FROM documents WHERE source NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
            return IndexStats(
                path=str(self.path),
                embedder=database.execute("SELECT max(name) FROM embedder").fetchone()[0],
                documents=count,
                passages=database.execute("SELECT count(*) FROM passages").fetchone()[0],
                undated=count - dated,
                oldest=oldest,
                newest=newest,
                sources=dict(database.execute(by_source)),
            )

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to search."""
        return self._loaded is None

    @cached_property
    def _loaded(self) -> _Loaded | None:
        if not self.path.exists():
            return None
        loaded = None
        with self._reading() as database:
            cursor = database.execute("SELECT document, part, day, vector FROM passages")
            while rows := cursor.fetchmany(_VECTORS_A_READ):
                documents, parts, days, blobs = zip(*rows, strict=True)
                vectors = np.frombuffer(b"".join(blobs), dtype="<f2").reshape(len(rows), -1).astype(np.float32)
                loaded = loaded or _Loaded(self._embedder(database, None), DatedVectors(vectors.shape[1]), [])
                loaded.vectors.add(vectors, days)
                loaded.passages.extend(zip(documents, parts, strict=True))
        return loaded

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with plain_errors(self.path), closing(connect(self.path, MIGRATIONS)) as database:
            yield database

    def _embedder(self, database: sqlite3.Connection, asked: str | None) -> Embedder:
        """Return the embedder that made the stored vectors, and refuse any other."""
        name, fingerprint = database.execute("SELECT name, fingerprint FROM embedder").fetchone() or (None, None)
        embedder = get_embedder(asked or name or DEFAULT_EMBEDDER)
        if name and embedder.name != name:
            raise InputError(
                f"{self.path}: it holds vectors of the embedder {name}, not of {embedder.name};"
                " leave out --embedder, or move the file away to start anew"
            )
        if name and embedder.fingerprint != fingerprint:
            raise PrecogError(
                f"{self.path}: the embedder {name} has changed since it made these vectors;"
                " restore it, or move the file away and add the documents again"
            )
        return embedder


def _titled_passages(document: Document) -> list[str]:
    return [f"{document.title}\n{passage}".strip() for passage in document.passages]


def _store(database: sqlite3.Connection, document: Document, vectors: np.ndarray) -> None:
    published = document.published and document.published.isoformat()
    database.execute("DELETE FROM documents WHERE id = ?", (document.id,))
    number = database.execute(
        "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (document.id, _digest(document), published, document.source, document.family, document.title, document.text),
    ).lastrowid
    day = day_number(document.published)
    rows = [(number, part, day, vector.astype("<f2").tobytes()) for part, vector in enumerate(vectors)]
    database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?)", rows)


def _hits(
    database: sqlite3.Connection, ranked: Iterator[tuple[int, float]], passages: list[tuple[int, int]], limits: Limits
) -> Iterator[Hit]:
    """Yield each document once, at its nearest passage."""
    seen = set()
    for place, cosine in ranked:
        number, part = passages[place]
        if number in seen:
            continue
        seen.add(number)
        query = "SELECT id, title, text, published, source, family FROM documents WHERE number = ?"
        for name, title, text, published, source, family in database.execute(query, (number,)).fetchall():
            if limits.admits_sources(name, source) and limits.admits_text(f"{family or ''}\n{title}\n{text}"):
                passage = Document(name, title, text).passages[part]
                similarity = round(min(cosine, 1), 4)
                yield Hit(
                    id=name, title=title, published=published, similarity=similarity, source=source, passage=passage
                )
