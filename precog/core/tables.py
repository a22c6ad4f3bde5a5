"""One reader for every table a user brings: JSON Lines, JSON, CSV or Parquet."""

import csv
import io
import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from precog.core import files
from precog.core.errors import InputError, first_line, shown
from precog.core.setups import read_setup

_BLANK = {"", "null", "none", "nan", "n/a", "na", "#n/a", "-", "–", "—", "\\n"}
_HEADER_WITHIN_ROWS = 20
_GUARDED = re.compile(r"'\s*[=+\-@＝＋－＠](?!.*'$)")  # an apostrophe that kept a spreadsheet from seeing a formula
_STREAMED_FROM_BYTES = 1 << 22
_YES, _NO = {"true", "yes", "y", "1", "1.0"}, {"false", "no", "n", "0", "0.0"}


Columns = Sequence[str | tuple[str, ...]]
"""A tuple holds other names for one column, the usual one first."""


@lru_cache(maxsize=1024, typed=True)
def column_key(name: object) -> str:
    """Headers match whatever their case, spacing or dashes."""
    return re.sub(r"[\s_-]+", "_", str(name).strip().casefold())


@dataclass(frozen=True)
class Row:
    """One row, or in `error` the reason that it could not be read."""

    place: str
    values: Mapping[str, Any]
    error: str | None = None
    original: Mapping[str, Any] = field(default_factory=dict)
    """The values under the user's own spelling of the headers."""

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this row in any complaint about the input."""
        try:
            if self.error:
                raise InputError(self.error)
            yield
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None

    def get(self, column: str) -> Any:
        value = self.values.get(column_key(column))
        if isinstance(value, str):
            return None if value.strip().casefold() in _BLANK else value.strip()
        return None if isinstance(value, float) and math.isnan(value) else value

    def text(self, column: str) -> str | None:
        value = self.get(column)
        if isinstance(value, list | dict):
            raise InputError(f"{column} holds a {type(value).__name__}; give one text")
        return None if value is None else str(value).encode("utf-8", "replace").decode()

    def required(self, column: str) -> str:
        if (value := self.text(column)) is None:
            raise InputError(f"no {column}; fill it in")
        return value

    def number(self, column: str) -> float | None:
        value = self.text(column)
        return None if value is None else parse_number(value, column)

    def count(self, column: str) -> int | None:
        value = self.number(column)
        if value is not None and (value < 0 or value != int(value)):
            raise InputError(f"{column} is {value:g}; give a whole number from 0 up")
        return None if value is None else int(value)

    def shots(self) -> int | None:
        """Often written in words: `5-shot`, `Zero-Shot`."""
        text = self.text("shots") or ""
        return read_setup(text).shots if "shot" in text.lower() else self.count("shots")

    def flag(self, column: str) -> bool | None:
        value = self.text(column)
        if value is not None and value.lower() not in _YES | _NO:
            raise InputError(f"{column} is {shown(value)}; write true or false")
        return None if value is None else value.lower() in _YES


def parse_number(text: str, what: str) -> float:
    """A number, perhaps with a decimal comma or a percent sign. Nothing read here has thousands."""
    try:
        number = float(text.strip().removesuffix("%").replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{what} is {shown(text)}; give a number")
    return number


def rows_of(objects: Iterable[Any], name: str) -> Iterator[Row]:
    return (_row(f"{name}, row {number}", value) for number, value in enumerate(objects, 1))


def read_table(path: str | Path, required: Columns) -> list[Row]:
    """The rows in order. The format is told from the content; `required` columns locate a CSV's header."""
    name, content = files.label(path), files.read_bytes(path)
    if content.startswith(b"PK\x03\x04"):
        raise InputError(f"{name}: this is a workbook or an archive; save the sheet as CSV")
    if content.startswith(b"PAR1"):
        rows = list(_parquet_rows(io.BytesIO(content), name))
    elif (text := files.decode(content, name)).lstrip()[:1] in ("{", "[") or name.endswith(".jsonl"):
        rows = _json_rows(text, name)
    else:
        rows = list(_csv_rows(io.StringIO(text), text, name, required)) if text.strip() else []
    if not rows:
        raise InputError(f"{name}: no rows; give at least one, with {_listed(required)}")
    return rows


def stream_table(path: Path, required: Columns) -> Iterator[Row]:
    """As `read_table`, but large JSON Lines, CSV and Parquet files are never held in memory."""
    if not path.is_file() or path.stat().st_size < _STREAMED_FROM_BYTES:
        return iter(read_table(path, required))
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return _parquet_rows(path, str(path))
    if magic == b"PK\x03\x04":
        return iter(read_table(path, required))
    opening = "".join(itertools.islice(files.read_lines(path), 100)).lstrip()
    if path.suffix == ".jsonl" or re.match(r"\{.*\}\s*\n\s*\{", opening):
        lines = enumerate(files.read_lines(path), 1)
        return (_json_line(f"{path}, line {number}", line) for number, line in lines if line.strip())
    if opening[:1] in ("{", "["):
        return iter(read_table(path, required))
    opening = "".join(itertools.islice(files.read_lines(path), 100))
    return _csv_rows(files.read_lines(path), opening, str(path), required)


def _row(place: str, value: Any) -> Row:
    if not isinstance(value, Mapping):
        return Row(place, {}, 'not an object with named fields; write {"field": value, ...}')
    return Row(place, {column_key(key): cell for key, cell in value.items()}, None, value)


def _parquet_rows(source: Path | io.BytesIO, name: str) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        batches = pyarrow.parquet.ParquetFile(source).iter_batches(2000)
        yield from rows_of((row for batch in batches for row in batch.to_pylist()), name)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name}: damaged Parquet ({first_line(error)}); export it again") from None


def _json_rows(text: str, name: str) -> list[Row]:
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*(\[\s*\{|\{\s*\n)", text) and not name.endswith(".jsonl"):
            raise InputError(f"{name}: not valid JSON ({first_line(error)}); mend it there") from None
        lines = enumerate(text.split("\n"), 1)
        return [_json_line(f"{name}, line {number}", line) for number, line in lines if line.strip()]
    if isinstance(document, dict) and len(document) == 1 and isinstance(only := next(iter(document.values())), list):
        document = only
    return list(rows_of(document if isinstance(document, list) else [document], name))


def _json_line(place: str, line: str) -> Row:
    try:
        return _row(place, json.loads(line, strict=False))
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
        # The id of a cut-off line still tells the user which row to mend.
        found = re.search(r'"id"\s*:\s*(?:"([^"\\]*)"|(\d{1,18})\b)', line)
        values = {"id": found[1] if found[2] is None else int(found[2])} if found else {}
        return Row(place, values, f"not valid JSON ({cause}); write one whole object a line")


def _csv_rows(lines: Iterable[str], opening: str, name: str, required: Columns) -> Iterator[Row]:
    csv.field_size_limit(files.MAX_FILE_BYTES)
    delimiter, skipped, header = _find_header(opening, name, required)
    spelled = header
    if twice := [key for key in header if key and header.count(key) > 1]:
        raise InputError(f"{name}: two columns are named {twice[0]!r}; rename one")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    for index in itertools.count():
        place = f"{name}, line {reader.line_num + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if index > skipped:
                yield Row(place, {}, f"broken quoting ({error}); close the quote, and double any inside it")
            continue
        if index == skipped:
            spelled = cells
        if index <= skipped or not any(map(str.strip, cells)) or [*map(column_key, cells)] == header:
            continue
        extra = any(map(str.strip, cells[len(header) :]))
        problem = f"{len(cells)} cells under {len(header)} headers; quote text that holds {delimiter!r}"
        cells = [cell[1:] if _GUARDED.match(cell) else cell for cell in cells]
        values, original = (dict(zip(names, cells, strict=False)) for names in (header, spelled))
        yield Row(place, values, problem if extra else None, original)


def _find_header(text: str, name: str, required: Columns) -> tuple[str, int, list[str]]:
    wanted = [[*map(column_key, [names] if isinstance(names, str) else names)] for names in required]
    candidates = [
        (delimiter, index, [column_key(cell) for cell in cells])
        for delimiter in ",;\t|"
        for index, cells in enumerate(
            itertools.islice(
                csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), _HEADER_WITHIN_ROWS
            )
        )
    ]
    best = max(candidates, key=lambda found: sum(bool({*names} & {*found[2]}) for names in wanted))
    if missing := [names[0] for names in wanted if not {*names} & {*best[2]}]:
        raise InputError(f"{name}: no column named {', '.join(missing)}; the header must name {_listed(required)}")
    return best


def _listed(columns: Columns) -> str:
    return ", ".join(names if isinstance(names, str) else names[0] for names in columns)
