"""One reader for every table a user brings: JSON Lines, JSON, CSV, .xlsx or Parquet."""

import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from precog.core.errors import InputError, first_line
from precog.core.io import files
from precog.core.tables.csv_tables import csv_rows
from precog.core.tables.json_tables import document_rows, line_rows
from precog.core.tables.rows import Columns, Row, column_key, listed, parse_number, rows_of, too_many_rows

__all__ = ["SUFFIXES", "Columns", "Row", "column_key", "parse_number", "read_table", "rows_of", "stream_table"]

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
MOST_ROWS = 2_000_000
_MOST_PARQUET_CELLS = 100_000_000
_STREAMED_FROM_BYTES = 1 << 22
_ZIP, _PARQUET = b"PK\x03\x04", b"PAR1"
_UNREAD: dict[bytes | tuple[bytes, ...], str] = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password; save it as a plain .xlsx or as CSV",
    (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ"): "a compressed file; unpack it first",
}


@files.uncollected()
def read_table(path: str | Path, required: Columns) -> list[Row]:
    """The rows in order. The format is told from the content; `required` columns locate a CSV's or a sheet's header."""
    name, content = files.label(path), files.read_bytes(path)
    if kind := next((kind for magic, kind in _UNREAD.items() if content.startswith(magic)), None):
        raise InputError(f"{name}: this is {kind}")
    if content.startswith(_ZIP):
        from precog.core.tables.workbooks import workbook_rows

        rows = workbook_rows(content, name, required)
    elif content.startswith(_PARQUET):
        rows = list(_parquet_rows(io.BytesIO(content), name, held=True))
    else:
        text = files.unfenced(files.decode(content, name))
        del content
        rows = list(_text_rows(text, name, required))
    if not rows:
        raise InputError(f"{name}: no rows; give at least one, with {listed(required)}")
    return rows


def stream_table(path: Path, required: Columns) -> Iterator[Row]:
    """As `read_table`, but large JSON Lines, CSV and Parquet files are never held in memory."""
    if not path.is_file():
        return iter(read_table(path, required))
    with path.open("rb") as file:
        opening = file.read(1 << 12)
    if opening.startswith(_PARQUET):
        return _parquet_rows(path, str(path), held=False)
    if path.stat().st_size < _STREAMED_FROM_BYTES:
        return iter(read_table(path, required))
    # The first signs of JSON are ASCII in every encoding that is read.
    signs = opening.replace(b"\0", b"").decode("ascii", "ignore")
    is_binary = any(opening.startswith(magic) for magic in (_ZIP, *_UNREAD))
    if not is_binary and not _is_json(signs, str(path)):
        return csv_rows(lambda: files.read_lines(path), str(path), required)
    if not is_binary and re.match(r'\s*\{ *"', signs):
        first = list(itertools.islice(filter(str.strip, files.read_lines(path)), 2)) if _may_be_lines(path) else []
        if path.suffix.lower() == ".jsonl" or (
            len(first) == 2 and first[0].rstrip()[-1] + first[1].lstrip()[0] == "}{"
        ):
            return line_rows(files.read_lines(path), str(path))
    return iter(read_table(path, required))


def _may_be_lines(path: Path) -> bool:
    """A JSON document on one line may be longer than any line of JSON Lines."""
    with path.open("rb") as file:
        return file.readline(files.MOST_LINE_CHARACTERS).endswith(b"\n")


def _is_json(opening: str, name: str) -> bool:
    if name.lower().endswith((".csv", ".tsv")):  # its title may be in brackets
        return bool(re.match(r'\s*(?:\[\s*)?\{\s*"', opening))
    return bool(re.match(r"\s*[{\[]", opening)) or name.lower().endswith(".jsonl")


def _text_rows(text: str, name: str, required: Columns) -> Iterator[Row]:
    def lines() -> Iterator[str]:
        return (found[0] for found in re.finditer(r".*\n|.+", text))

    if not text or text.isspace():
        return iter(())
    may_be_too_many = text.count("\n") >= MOST_ROWS
    if not _is_json(text, name):
        return csv_rows(lines, name, required, MOST_ROWS if may_be_too_many else None)
    if text.count("{") > 10 * MOST_ROWS:
        raise InputError(f"{name}: more than {10 * MOST_ROWS:,} JSON objects; split it")
    if (rows := document_rows(text, name, required, MOST_ROWS)) is not None:
        return rows
    if may_be_too_many and next(itertools.islice(filter(str.strip, lines()), MOST_ROWS, None), None):
        raise too_many_rows(name, MOST_ROWS)
    return line_rows(lines(), name)


def _parquet_rows(source: Path | io.BytesIO, name: str, held: bool) -> Iterator[Row]:
    """A table that is `held` in memory has limits: repeated values take next to no room in the file."""
    import pyarrow
    import pyarrow.parquet

    def objects() -> Iterator[object]:
        table, size = pyarrow.parquet.ParquetFile(source), 0
        if held and table.metadata.num_rows > MOST_ROWS:
            raise too_many_rows(name, MOST_ROWS)
        cells = table.metadata.num_rows * table.metadata.num_columns
        for batch in table.iter_batches(256):
            size += batch.nbytes
            if held and (size > files.MAX_FILE_BYTES or cells > _MOST_PARQUET_CELLS):
                limits = f"{files.MAX_FILE_BYTES:,} bytes or {_MOST_PARQUET_CELLS:,} cells"
                raise InputError(f"{name}: it unpacks to more than {limits}; split it")
            yield from batch.to_pylist()

    try:
        yield from rows_of(objects(), name)
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{name}: damaged Parquet ({first_line(error)}); export it again") from None
