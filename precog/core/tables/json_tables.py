"""Read rows from JSON and JSON Lines."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from precog.core.errors import InputError, first_line
from precog.core.tables.headers import Header
from precog.core.tables.rows import Columns, Row, check_row_count, column_key, row_of, rows_of, spellings

MOST_DEPTH = 100
_TOO_DEEP = f"nested more than {MOST_DEPTH} deep; flatten it"
_DECODER = json.JSONDecoder(strict=False)
_NOT_SPACE = re.compile(r"\S")
_DOCUMENT_OPENING = re.compile(r"\s*(?:\[\s*[{\]]|[{\[] *\n)")
_ID = re.compile(r'"id"\s*:\s*(?:"(?P<text>[^"\\]*)"|(?P<number>\d{1,18})\b)')


def document_rows(text: str, name: str, required: Columns) -> Iterator[Row] | None:
    """Return the rows of a JSON list, or of objects one after another as `jq` prints them.

    Return `None` where the text is JSON Lines, which `line_rows` reads.
    """
    documents: list[Any] = []
    end = 0
    try:
        while start := _NOT_SPACE.search(text, end):
            document, end = _DECODER.raw_decode(text, start.start())
            if not documents and _NOT_SPACE.search(text, end) and text.find("\n", start.start(), end) < 0:
                return None
            documents.append(document)
    except (RecursionError, ValueError) as error:
        if name.lower().endswith(".jsonl") or not _DOCUMENT_OPENING.match(text):
            return None
        if isinstance(error, RecursionError):
            raise InputError(f"{name}: {_TOO_DEEP}") from None
        raise InputError(f"{name}: not valid JSON ({first_line(error)}); mend it there") from None
    objects = _objects(documents[0], required) if len(documents) == 1 else documents
    check_row_count(len(objects), name)
    return map(_within_depth, rows_of(objects, name))


def line_rows(lines: Iterable[str], name: str) -> Iterator[Row]:
    """Return the rows of JSON Lines. A line that is broken spoils only its own row."""
    return (_line_row(f"{name}, line {number}", line) for number, line in enumerate(lines, 1) if line.strip())


def _objects(document: Any, required: Columns) -> list[Any]:
    """Find the list of rows, which may stand under a key, alone or beside details of the export."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [value for value in document.values() if isinstance(value, list)]
    tables = [value for value in lists if value and isinstance(value[0], dict)]
    if len(tables) != 1:
        return lists[0] if len(document) == len(lists) == 1 else [document]
    (table,) = tables
    if Header(0, list(document)).missing(required):
        return table
    # It may be one row with a list in it, such as a conversation, or an export with details such as its prompt.
    wanted = set(itertools.chain.from_iterable(spellings(required)))
    outside = len(wanted.intersection(map(column_key, document)))
    inside = len(wanted.intersection(map(column_key, table[0])))
    return table if inside > outside or (len(document) == 1 and inside == outside) else [document]


def _line_row(place: str, line: str) -> Row:
    try:
        # Files that were joined keep their byte-order marks.
        row = row_of(place, _DECODER.decode(line.lstrip("\ufeff")))
        return _within_depth(row) if line.count("{") + line.count("[") > MOST_DEPTH else row
    except RecursionError:
        problem = _TOO_DEEP
    except ValueError as error:
        cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else "a huge number"
        problem = f"not valid JSON ({cause}); write one whole object a line"
    # The id of a cut-off line still tells the user which row to mend.
    if found := _ID.search(line):
        return Row(place, {"id": int(found["number"]) if found["number"] else found["text"]}, problem)
    return Row(place, {}, problem)


def _within_depth(row: Row) -> Row:
    """Turn a row that is nested too deeply into an error, because whatever prints or stores it recurses into it."""
    level: list[Any] = [row.original]
    for _ in range(MOST_DEPTH):
        inside = itertools.chain.from_iterable(part.values() if isinstance(part, dict) else part for part in level)
        level = [part for part in inside if isinstance(part, dict | list)]
        if not level:
            return row
    own_id = row.values.get("id")
    return Row(row.place, {"id": own_id} if isinstance(own_id, str | int) else {}, _TOO_DEEP)
