"""Read any table that a user brings: JSON Lines, JSON, CSV, .xlsx or Parquet."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from precog.core.errors import InputError, first_line
from precog.core.io import files
from precog.core.parsing.numbers import parse_number
from precog.core.tables.csv_tables import csv_rows
from precog.core.tables.json_tables import document_rows, line_rows
from precog.core.tables.rows import MOST_ROWS, Columns, Row, check_row_count, column_key, listed, rows_of

__all__ = ["SUFFIXES", "Columns", "Row", "column_key", "parse_number", "read_table", "rows_of", "stream_table"]

SUFFIXES = files.TABLE_SUFFIXES
_MOST_JSON_OBJECTS = 10 * MOST_ROWS
_MOST_PARQUET_CELLS = 100_000_000
_STREAMED_FROM_BYTES = 1 << 22
# The bytes with which each kind of file begins.
_ZIP = b"PK\x03\x04"
_PARQUET = b"PAR1"
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_COMPRESSED = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ")


def read_table(path: str | Path, required: Columns) -> list[Row]:
    """Return the rows of a table, in order. Its format is told from its content.

    The `required` columns locate the header of a CSV file or a sheet, and such a table is refused without them.
    A row that can't be read is kept, with the reason in its `error`.
    """
    name = files.label(path)
    content = files.read_bytes(path)
    if content.startswith(_OLD_WORKBOOK):
        raise InputError(
            f"{name}: this is an old .xls workbook, or one with a password; save it as a plain .xlsx or as CSV"
        )
    if content.startswith(_COMPRESSED):
        raise InputError(f"{name}: this is a compressed file; unpack it first")
    if content.startswith(_ZIP):
        from precog.core.tables.workbooks import workbook_rows

        rows = workbook_rows(content, name, required)
    elif content.startswith(_PARQUET):
        rows = list(rows_of(_parquet_objects(io.BytesIO(content), name, is_limited=True), name))
    else:
        text = files.unfenced(files.decode(content, name))
        del content
        rows = list(_text_rows(text, name, required))
    if not rows:
        raise InputError(f"{name}: no rows; give at least one, with {listed(required)}")
    return rows


def stream_table(path: Path, required: Columns) -> Iterator[Row]:
    """Return the rows as `read_table` does, without holding a large JSON Lines, CSV or Parquet file in memory."""
    if path.is_file():
        with path.open("rb") as file:
            opening = file.read(io.DEFAULT_BUFFER_SIZE)
        if opening.startswith(_PARQUET):
            return rows_of(_parquet_objects(path, str(path), is_limited=False), str(path))
        if path.stat().st_size >= _STREAMED_FROM_BYTES and not opening.startswith((_ZIP, _OLD_WORKBOOK, *_COMPRESSED)):
            # The first signs of JSON are ASCII in every encoding that is read.
            signs = opening.replace(b"\0", b"").decode("ascii", "ignore")
            if not _is_json(signs, str(path)):
                return csv_rows(lambda: files.read_lines(path), str(path), required)
            if re.match(r'\s*\{ *"', signs) and _has_an_object_a_line(path):
                return line_rows(files.read_lines(path), str(path))
    return iter(read_table(path, required))


def _has_an_object_a_line(path: Path) -> bool:
    if path.suffix.lower() == ".jsonl":
        return True
    with path.open("rb") as file:
        # A JSON document on one line may be longer than any line of JSON Lines.
        if not file.readline(files.MOST_LINE_CHARACTERS).endswith(b"\n"):
            return False
    lines = filter(None, map(str.strip, files.read_lines(path)))
    return next(lines, "").endswith("}") and next(lines, "").startswith("{")


def _is_json(opening: str, name: str) -> bool:
    if name.lower().endswith((".csv", ".tsv")):  # Its title may be in brackets.
        return bool(re.match(r'\s*(?:\[\s*)?\{\s*"', opening))
    return bool(re.match(r"\s*[{\[]", opening)) or name.lower().endswith(".jsonl")


def _text_rows(text: str, name: str, required: Columns) -> Iterator[Row]:
    def lines() -> Iterator[str]:
        return (found[0] for found in re.finditer(r".*\n|.+", text))

    if not text or text.isspace():
        return iter(())
    may_be_too_many = text.count("\n") >= MOST_ROWS
    if not _is_json(text, name):
        return csv_rows(lines, name, required, count_first=may_be_too_many)
    if text.count("{") > _MOST_JSON_OBJECTS:
        raise InputError(f"{name}: more than {_MOST_JSON_OBJECTS:,} JSON objects; split it")
    if rows := document_rows(text, name, required):
        return rows
    if may_be_too_many:
        check_row_count(sum(1 for found in re.finditer(r"\S.*", text)), name)
    return line_rows(lines(), name)


def _parquet_objects(source: Path | io.BytesIO, name: str, is_limited: bool) -> Iterator[object]:
    """A table that will be held in memory `is_limited`, because repeated values take next to no room in the file."""
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(source)
        if is_limited:
            check_row_count(table.metadata.num_rows, name)
        cells = table.metadata.num_rows * table.metadata.num_columns
        size = 0
        for batch in table.iter_batches(batch_size=256):
            size += batch.nbytes
            if is_limited and (size > files.MAX_FILE_BYTES or cells > _MOST_PARQUET_CELLS):
                limits = f"{files.MAX_FILE_BYTES:,} bytes or {_MOST_PARQUET_CELLS:,} cells"
                raise InputError(f"{name}: it unpacks to more than {limits}; split it")
            yield from batch.to_pylist()
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{name}: damaged Parquet ({first_line(error)}); export it again") from None
