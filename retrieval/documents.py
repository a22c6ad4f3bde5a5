"""Documents for the index, read from a user's table."""

import math
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from precog.core.errors import InputError
from precog.core.parsing.dates import parse_date
from precog.core.tables.reading import Columns, Row, read_table

_PASSAGE_CHARACTERS = 2000  # An arXiv abstract is one passage.
_LONGEST_WORD = 50
_MOST_CHARACTERS = 2_000_000
_TABLES = (".jsonl", ".json", ".csv", ".tsv", ".parquet")
_COLUMNS: Columns = ["id", ("abstract", "text", "title")]


@dataclass(frozen=True)
class Document:
    """A paper or another text. Its fields are hashed in order, to tell whether the index already has it."""

    id: str
    title: str
    text: str
    published: date | None = None
    source: str | None = None
    family: str | None = None

    @cached_property
    def passages(self) -> list[str]:
        """The text in parts of about equal length, since what a long text says once would be lost in its average."""
        count = math.ceil(len(self.text) / _PASSAGE_CHARACTERS)
        cuts = [self._start_of_word(part * len(self.text) // count) for part in range(1, count)]
        return [self.text[start:end] for start, end in pairwise([0, *cuts, len(self.text)])]

    def _start_of_word(self, position: int) -> int:
        space = self.text.rfind(" ", position - _LONGEST_WORD, position)
        return position if space < 0 else space + 1


@dataclass
class DocumentFile:
    """The documents that were read, a message for each bad row, and the number of rows that repeated an id."""

    documents: list[Document]
    errors: list[str]
    repeats: int


def read_documents(path: str | Path) -> DocumentFile:
    """Read the documents in a table, or in a folder of tables. Of rows that share an id, the last one is kept."""
    tables_in_folder = sorted(file for file in Path(path).glob("*") if file.suffix.lower() in _TABLES)
    rows = [row for table in tables_in_folder or [Path(path)] for row in read_table(table, _COLUMNS)]
    found: dict[str, Document] = {}
    errors = []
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
            raise InputError(
                f"too long; keep a text to {_MOST_CHARACTERS:,} characters, and a title to {_PASSAGE_CHARACTERS:,}"
            )
        written = row.text("published") or row.text("date")
        published = parse_date(written) if written else None
        return Document(row.required("id"), title, text, published, row.text("source"), row.text("family"))
