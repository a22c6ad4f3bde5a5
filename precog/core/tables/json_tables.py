"""Rows from JSON and JSON Lines."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from precog.core.errors import InputError, first_line
from precog.core.tables.headers import Header
from precog.core.tables.rows import Columns, Row, column_key, row_of, rows_of, too_many_rows

MOST_DEPTH = 100
_TOO_DEEP = f"nested more than {MOST_DEPTH} deep; flatten it"
_DECODER, _SPACE = json.JSONDecoder(strict=False), re.compile(r"\s*")


def document_rows(text: str, name: str, required: Columns, most_rows: int) -> Iterator[Row] | None:
    """From a list of objects, or objects one after another as `jq` prints them. `None` for JSON Lines."""
    is_laid_out = re.match(r"\s*(?:\[\s*[{\]]|[{\[] *\n)", text) and not name.lower().endswith(".jsonl")
    try:
        document, end = _DECODER.raw_decode(text, start := _after_space(text, 0))
        documents = [document]
        if _after_space(text, end) < len(text) and "\n" not in text[start:end]:
            return None
        while (start := _after_space(text, end)) < len(text):
            document, end = _DECODER.raw_decode(text, start)
            documents.append(document)
    except RecursionError:
        if is_laid_out:
            raise InputError(f"{name}: {_TOO_DEEP}") from None
        return None
    except ValueError as error:
        if is_laid_out:
            raise InputError(f"{name}: not valid JSON ({first_line(error)}); mend it there") from None
        return None
    objects = _objects(document, required) if len(documents) == 1 else documents
    if len(objects) > most_rows:
        raise too_many_rows(name, most_rows)
    return map(_shallow, rows_of(objects, name))


def line_rows(lines: Iterable[str], name: str) -> Iterator[Row]:
    """A line that is broken spoils only its own row."""
    return (_line_row(f"{name}, line {number}", line) for number, line in enumerate(lines, 1) if line.strip())


def _after_space(text: str, start: int) -> int:
    found = _SPACE.match(text, start)
    return found.end() if found else start


def _objects(document: Any, required: Columns) -> list[Any]:
    """The list may stand under a key, alone or beside details of the export."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [value for value in document.values() if isinstance(value, list)]
    tables = [value for value in lists if value and isinstance(value[0], dict)]
    if len(tables) != 1:
        return lists[0] if len(document) == len(lists) == 1 else [document]
    if Header(0, list(document)).missing(required):
        return tables[0]
    # It may be one row with a list in it, such as a conversation, or an export with details such as its prompt.
    wanted = {name for names in required for name in ([names] if isinstance(names, str) else names)}
    outside = len(wanted.intersection(map(column_key, document)))
    inside = len(wanted.intersection(map(column_key, tables[0][0])))
    return tables[0] if inside > outside or (len(document) == 1 and inside == outside) else [document]


def _line_row(place: str, line: str) -> Row:
    try:
        # Files that were joined keep their byte-order marks.
        row = row_of(place, _DECODER.decode(line.lstrip("\ufeff")))
        return _shallow(row) if line.count("{") + line.count("[") > MOST_DEPTH else row
    except RecursionError:
        problem = _TOO_DEEP
    except ValueError as error:
        cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else "a huge number"
        problem = f"not valid JSON ({cause}); write one whole object a line"
    # The id of a cut-off line still tells the user which row to mend.
    found = re.search(r'"id"\s*:\s*(?:"([^"\\]*)"|(\d{1,18})\b)', line)
    return Row(place, {"id": found[1] if found[2] is None else int(found[2])} if found else {}, problem)


def _shallow(row: Row) -> Row:
    """Whatever prints or stores a row later recurses into it."""
    level: list[Any] = [row.original]
    for _ in range(MOST_DEPTH):
        inside = itertools.chain.from_iterable(part.values() if isinstance(part, dict) else part for part in level)
        if not (level := [part for part in inside if isinstance(part, dict | list)]):
            return row
    own_id = row.values.get("id")
    return Row(row.place, {"id": own_id} if isinstance(own_id, str | int) else {}, _TOO_DEEP)
