"""Find the rows in a file whose columns may have any names: below its header, or among an Inspect log's samples."""

import itertools
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from precog.core.errors import InputError, first_line
from precog.core.io import files
from precog.core.tables.headers import is_filled
from precog.core.tables.reading import Row, column_key, rows_of, stream_table
from precog.corpus.importers.inspect_ai import is_log, read_member

_WITHOUT_A_HEADER = (".json", ".jsonl", ".ndjson", ".parquet")
_OPENING_ROWS = 20
_MOST_TITLE_ROWS = 8
_OPENING_BYTES = 4096
_STAND_IN_NAME = re.compile(r"(?:column \d+)?")
_INSPECT_OPENING = re.compile(rb'\s*\{.*"eval"\s*:\s*\{', re.DOTALL)


def table_rows(path: Path, telling: Sequence[str]) -> Iterator[Row]:
    """Return a file's rows. Its header is the row with one of the `telling` names, or else the first full row."""
    if (samples := _inspect_samples(path)) is not None:
        return rows_of(samples, str(path))
    if path.suffix.lower() in _WITHOUT_A_HEADER or not path.is_file():
        return stream_table(path, [tuple(telling)])
    from_top = _opening(path, ())
    by_name = _opening(path, telling)
    # A telling word further down, under a full header of the same width, is a cell and no header.
    if _is_full(from_top) and (not by_name or _width(by_name) == _width(from_top)):
        return stream_table(path, [])
    if by_name:
        return stream_table(path, [tuple(telling)])
    for row in from_top[:_MOST_TITLE_ROWS]:
        names = _possible_names(row)
        if names and _is_full(_opening(path, names)):
            return stream_table(path, [names])
    try:
        return stream_table(path, [])
    except InputError as error:  # it would go on to list the wanted columns
        raise InputError(str(error).removesuffix(", with ")) from None


def _opening(path: Path, names: Sequence[str]) -> list[Row]:
    """Return the first rows under a header with one of these names. What is wrong shows when the file is read whole."""
    try:
        return list(itertools.islice(stream_table(path, [tuple(names)] if names else []), _OPENING_ROWS))
    except InputError:
        return []


def _width(rows: Sequence[Row]) -> int:
    return max(len(row.original) for row in rows)


def _is_full(rows: Sequence[Row]) -> bool:
    """Say whether these rows stand under a header, and not under a title. The first column may be a nameless index."""
    readable = [row for row in rows if not row.error]
    if 2 * len(readable) <= len(rows):
        return False
    named = {name for row in readable for name in row.original if not _STAND_IN_NAME.fullmatch(str(name).strip())}
    filled = {name for row in readable for name, cell in row.original.items() if is_filled(cell)}
    return len(named) > 1 and len(filled - named) <= 1


def _possible_names(row: Row) -> tuple[str, ...]:
    """Return the cells of a row that may be the header. Under a title, the separator may have been mistaken."""
    pieces = (piece for cell in row.original.values() if isinstance(cell, str) for piece in re.split(r"[,;\t|]", cell))
    return tuple(filter(None, (column_key(piece.strip('" ')) for piece in pieces)))


def _inspect_samples(path: Path) -> list[object] | None:
    """Return the samples of an Inspect log, or `None` if the file is something else."""
    if path.suffix.lower() == ".eval" and path.is_file():
        return _some(_archived_samples(path), path)
    if path.suffix.lower() != ".json" or not path.is_file():
        return None
    with path.open("rb") as file:
        if not _INSPECT_OPENING.match(file.read(_OPENING_BYTES)):
            return None
    log = None
    with suppress(ValueError, RecursionError):
        log = json.loads(files.decode(files.read_bytes(path), str(path)))
    if log is None or not is_log(log):
        return None
    return _some(log.get("samples"), path)


def _some(samples: object, path: Path) -> list[object]:
    if not isinstance(samples, list) or not samples:
        raise InputError(f"{path}: this Inspect log holds no samples; run the task again without --no-log-samples")
    return samples


def _archived_samples(path: Path) -> list[object]:
    """A `.eval` log is an archive with a member for each sample and epoch."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = (name for name in archive.namelist() if name.startswith("samples/") and name.endswith(".json"))
            return [read_member(path, archive, name) for name in dict.fromkeys(names)]
    except Exception as error:  # zipfile, zlib, Arrow and json each have errors of their own
        cause = f"cannot be read ({first_line(error)})"
        raise InputError(f"{path}: {cause}; try `inspect log convert --to json` on it") from None
