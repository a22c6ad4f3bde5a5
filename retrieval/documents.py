"""Documents for the index, read from a user's table."""

import math
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

from precog.core.errors import InputError
from precog.core.parsing.dates import parse_date
from precog.core.tables.reading import Columns, Row, read_table

_PASSAGE_CHARACTERS = 2000  # an arXiv abstract is one passage
_MOST_CHARACTERS = 2_000_000
_TABLES = (".jsonl", ".json", ".csv", ".tsv", ".parquet")
_COLUMNS: Columns = ["id", ("abstract", "text", "title")]
_DATES = ("published", "date")


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    text: str
    published: date | None = None
    source: str | None = None
    family: str | None = None

    @cached_property
    def passages(self) -> list[str]:
        """A long text is searched in parts, or what it says once would be lost in its average."""
        count, cuts = max(1, math.ceil(len(self.text) / _PASSAGE_CHARACTERS)), [0]
        for part in range(1, count):
            even = part * len(self.text) // count
            cuts.append(max(self.text.rfind(" ", even - 50, even) + 1, 0) or even)
        return [self.text[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


@dataclass
class DocumentFile:
    documents: list[Document] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    repeats: int = 0


def read_documents(path: str | Path) -> DocumentFile:
    """From a table, or a folder of them. Of rows that share an id, the last one stands."""
    found: dict[str, Document] = {}
    tables = sorted(p for p in Path(path).glob("*") if p.suffix.lower() in _TABLES) if Path(path).is_dir() else []
    errors, rows = [], [row for table in [*map(str, tables)] or [str(path)] for row in read_table(table, _COLUMNS)]
    for row in rows:
        try:
            document = _document_in(row)
            found[document.id] = document
        except InputError as error:
            errors.append(str(error))
    if not found:
        raise InputError(f"{errors[0]}; no row could be read")
    return DocumentFile(list(found.values()), errors, len(rows) - len(errors) - len(found))


def _document_in(row: Row) -> Document:
    with row.blamed():
        title = " ".join((row.text("title") or "").split())
        text = " ".join(f"{row.text('abstract') or ''} {row.text('text') or ''}".split())
        if not title and not text:
            raise InputError("no title, abstract or text; fill one in")
        if len(text) > _MOST_CHARACTERS or len(title) > _PASSAGE_CHARACTERS:
            raise InputError(f"too long; keep a text to {_MOST_CHARACTERS:,} characters, and a title to 2,000")
        written = next(filter(None, map(row.text, _DATES)), None)
        published = parse_date(written) if written else None
        return Document(row.required("id"), title, text, published, row.text("source"), row.text("family"))
