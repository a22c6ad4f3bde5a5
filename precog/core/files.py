"""Read a user's text in whatever encoding it was saved; write files whole or not at all."""

import codecs
import os
import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from precog.core.errors import InputError, PrecogError

MAX_FILE_BYTES = 1 << 30
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def label(path: str | Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_bytes(path: str | Path, max_bytes: int = MAX_FILE_BYTES, advice: str = "split it") -> bytes:
    """The content of a file, or of standard input for `-`."""
    try:
        if str(path) == "-":
            content = sys.stdin.buffer.read(max_bytes + 1)
        else:
            with open(path, "rb") as file:
                content = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise InputError(f"{str(path)[:200]}: no such file; check the path") from None
    except IsADirectoryError:
        raise InputError(f"{path}: this is a folder; name a file in it") from None
    except OSError as error:
        raise InputError(f"{str(path)[:200]}: cannot be read ({error.strerror}); check the path") from None
    if len(content) > max_bytes:
        raise InputError(f"{label(path)}: larger than {max_bytes:,} bytes; {advice}")
    return content


def decode(content: bytes, name: str) -> str:
    text = None
    for encoding in _likely_encodings(content):
        try:
            text = content.decode(encoding)
            break
        except UnicodeDecodeError:
            continue
    # Word-processor files, PDFs and images decode as Windows-1252 too, but are full of control bytes.
    if text is None or "\0" in text or text.startswith("%PDF-") or len(_CONTROL.findall(text)) > len(text) / 50:
        raise InputError(f"{name}: this is a binary file, not text; save it as plain text (UTF-8)")
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")


def _likely_encodings(content: bytes) -> list[str]:
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return ["utf-32"]
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return ["utf-16"]
    even, odd = content[0:400:2], content[1:400:2]
    if odd and odd.count(0) > 0.7 * len(odd) and 0 not in even:
        return ["utf-16-le"]
    if odd and even.count(0) > 0.7 * len(even) and 0 not in odd:
        return ["utf-16-be"]
    return ["utf-8", "cp1252"]


def read_text(path: str | Path) -> str:
    return decode(read_bytes(path), label(path))


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a file that is too large to hold in memory."""
    with path.open("rb") as file:
        opening = file.read(4096)
    encoding = next((name for name in _likely_encodings(opening) if _decodes(path, name)), None)
    if encoding is None or "\0" in opening.decode(encoding, "ignore"):
        raise InputError(f"{path}: this is a binary file, not text; save it as plain text (UTF-8)")
    with path.open(encoding=encoding.replace("utf-8", "utf-8-sig")) as lines:
        yield from lines


def _decodes(path: Path, encoding: str) -> bool:
    try:
        with path.open(encoding=encoding) as file:
            while file.read(1 << 20):
                pass
    except UnicodeError:
        return False
    return True


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Replace `path` in one step, so that a kill or a full disk leaves the old file as it was."""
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
