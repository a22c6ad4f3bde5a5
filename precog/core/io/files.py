"""Read a user's file as text, and write files whole or not at all."""

import io
import math
import os
import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from precog.core.errors import InputError, PrecogError

TABLE_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
MAX_FILE_BYTES = 1 << 30
MOST_LINE_CHARACTERS = 1 << 24
_CHUNK_BYTES = 1 << 20
_OPENING_BYTES = 1 << 16
_LONGEST_PATH_SHOWN = 200
# The encodings that are read, and which is preferred where several fit. The first two fit only with a byte-order mark.
_PREFERENCE = {"utf_32": 0, "utf_16": 0, "ascii": 0, "utf_8": 0, "cp1252": 1, "utf_16_le": 2, "utf_16_be": 2}
# Nearly any bytes fit the last three, so their text must have some ASCII and little of what charset-normalizer calls
# chaos. Short texts in Western languages reach about 0.7, and other alphabets that are misread as theirs pass 1.
_MOST_CHAOS = 1.0
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MOST_CONTROL_SHARE = 0.02
_NOT_TEXT = "this is a binary file, or text in none of UTF-8, UTF-16 and Windows-1252; save it as plain text (UTF-8)"


def label(path: str | Path) -> str:
    """Return the name by which a message calls a file. The path `-` stands for standard input."""
    return "standard input" if str(path) == "-" else str(path)


def read_bytes(path: str | Path, max_bytes: int = MAX_FILE_BYTES, advice: str = "split it") -> bytes:
    """Return the content of a file, or of standard input for `-`. A larger one is refused with `advice`."""
    name = label(path)[:_LONGEST_PATH_SHOWN]
    try:
        if str(path) == "-":
            content = _up_to(sys.stdin.buffer, max_bytes)
        else:
            with open(path, "rb") as file:
                content = None if os.fstat(file.fileno()).st_size > max_bytes else _up_to(file, max_bytes)
    except FileNotFoundError:
        raise InputError(f"{name}: no such file; check the path") from None
    except IsADirectoryError:
        raise InputError(f"{path}: this is a folder; name a file in it") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror}); check the path") from None
    if content is None:
        raise InputError(f"{label(path)}: larger than {max_bytes:,} bytes; {advice}")
    return content


def _up_to(file: BinaryIO, max_bytes: int) -> bytes | None:
    """Read in chunks, because `read(n)` reserves all of `n` however little there is."""
    content = io.BytesIO()
    while chunk := file.read(_CHUNK_BYTES):
        content.write(chunk)
        if content.tell() > max_bytes:
            return None
    return content.getvalue()


def decode(content: bytes, name: str) -> str:
    """Return the text of a file, with Unix line ends. What is not plain text is refused under `name`."""
    text = content.decode(_encoding_of(content, name))
    _check_no_nul(text, name, first_line=1)
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")


def _encoding_of(content: bytes, name: str) -> str:
    """Return the preferred one of the encodings that fit, and refuse what is not plain text in it."""
    from charset_normalizer import from_bytes

    # Left to its own threshold and ranking, the library misreads valid UTF-8 that is short or mixes alphabets.
    matches = from_bytes(content, cp_isolation=list(_PREFERENCE), threshold=math.inf, preemptive_behaviour=False)
    chaos = {encoding: match.chaos for match in matches for encoding in match.could_be_from_charset}
    openings = {encoding: content[:_OPENING_BYTES].decode(encoding, "ignore") for encoding in chaos}
    encoding = min(chaos, key=lambda encoding: _rank(encoding, openings[encoding]), default=None)
    if encoding is None:
        raise InputError(f"{name}: {_NOT_TEXT}")
    opening = openings[encoding]
    if opening.startswith("{\\rtf"):
        raise InputError(f"{name}: this is rich text (RTF); save it as plain text (UTF-8)")
    is_binary = len(_CONTROL.findall(opening)) > max(1, len(opening) * _MOST_CONTROL_SHARE)
    is_nonsense = _PREFERENCE[encoding] > 0 and (chaos[encoding] >= _MOST_CHAOS or not _ascii_count(opening))
    if is_binary or is_nonsense or opening.startswith("%PDF-"):
        raise InputError(f"{name}: {_NOT_TEXT}")
    return encoding


def _rank(encoding: str, opening: str) -> tuple[bool, int, int]:
    """English in UTF-16 is valid UTF-8 too, but half of it is then NULs. In the wrong byte order it has no ASCII."""
    return opening.count("\0") > len(opening) / 3, _PREFERENCE[encoding], -_ascii_count(opening)


def _ascii_count(text: str) -> int:
    return len(text.encode("ascii", "ignore"))


def _check_no_nul(text: str, name: str, first_line: int) -> None:
    if "\0" in text:
        line = first_line + text.count("\n", 0, text.index("\0"))
        raise InputError(
            f"{name}, line {line}: a NUL byte, as in a binary or damaged file; "
            "remove it, or save the file as plain text (UTF-8)"
        )


def unfenced(text: str) -> str:
    """Return the text without a code fence that came along from a chat or a README. Lines keep their numbers."""
    opening = re.match(r"\s*```[\w+-]* *(?=\n)", text)
    if not opening or not text.rstrip().endswith("\n```") or text.count("\n```", opening.end()) > 1:
        return text
    return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")


def read_text(path: str | Path) -> str:
    """Return the text of a file, or of standard input for `-`."""
    return decode(read_bytes(path), label(path))


def read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of a file that is too large to hold in memory."""
    encoding = _encoding_of(_telling_part(path), str(path))
    with path.open(encoding=encoding.replace("utf_8", "utf_8_sig")) as text:
        try:
            for number, line in enumerate(iter(lambda: text.readline(MOST_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MOST_LINE_CHARACTERS:
                    cause = f"longer than {MOST_LINE_CHARACTERS:,} characters"
                    raise InputError(f"{path}, line {number}: {cause}; shorten it")
                _check_no_nul(line, str(path), number)
                yield line
        except UnicodeError:
            raise InputError(f"{path}: its encoding is mixed; save it as UTF-8") from None


def _telling_part(path: Path) -> bytes:
    """Return the first chunk that is more than ASCII, since only that shows the encoding. Failing it, the last."""
    part = b""
    with path.open("rb") as file:
        while part.isascii() and (chunk := file.read(_CHUNK_BYTES)):
            part = chunk
        # The part must not end in the middle of a character.
        ending = [part[-2:]]
        while not ending[-1].isascii():
            ending.append(file.read(2))
    return part + b"".join(ending[1:])


def write_whole(path: Path, content: bytes) -> None:
    """Write all of a file as `replacing` does."""
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` in one step, so that a kill or a full disk leaves the old file as it was."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise PrecogError(
            f"{path}: cannot be written ({error.strerror}); free some space or choose another place"
        ) from None
