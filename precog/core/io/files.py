"""Read a user's text in whatever encoding it was saved; write files whole or not at all."""

import codecs
import gc
import io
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
MOST_LINE_CHARACTERS = 1 << 24
_CHUNK_BYTES, _OPENING_BYTES = 1 << 20, 1 << 16
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Windows-1252 decodes nearly anything: these are four accented letters in a row, and UTF-8's own pairs.
_GARBLED = re.compile(r"[\xa1-\xffƒ‚ˆ‰Š‹ŒŽš›œžŸ]{4}|[ÃÂ][\xa0-\xbf]|â€")
_OTHER_ENCODING = "its encoding is mixed, or none of UTF-8, UTF-16 and Windows-1252; save it as UTF-8"


def label(path: str | Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_bytes(path: str | Path, max_bytes: int = MAX_FILE_BYTES, advice: str = "split it") -> bytes:
    """The content of a file, or of standard input for `-`."""
    try:
        if str(path) == "-":
            content = _up_to(sys.stdin.buffer, max_bytes)
        else:
            with open(path, "rb") as file:
                content = None if os.fstat(file.fileno()).st_size > max_bytes else _up_to(file, max_bytes)
    except FileNotFoundError:
        raise InputError(f"{str(path)[:200]}: no such file; check the path") from None
    except IsADirectoryError:
        raise InputError(f"{path}: this is a folder; name a file in it") from None
    except OSError as error:
        raise InputError(f"{str(path)[:200]}: cannot be read ({error.strerror}); check the path") from None
    if content is None:
        raise InputError(f"{label(path)}: larger than {max_bytes:,} bytes; {advice}")
    return content


def _up_to(file: BinaryIO, max_bytes: int) -> bytes | None:
    """In chunks, because `read(n)` reserves all of `n` however little there is."""
    content = io.BytesIO()
    while chunk := file.read(_CHUNK_BYTES):
        content.write(chunk)
        if content.tell() > max_bytes:
            return None
    return content.getvalue()


def decode(content: bytes, name: str, *, may_garble: bool = False) -> str:
    """With Unix line ends. `may_garble` is for files that the user can't save again, such as a paper's source."""
    for encoding in _likely_encodings(content):
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        _check_opening(text[:_OPENING_BYTES], name)
        text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")
        _check_text(text, encoding == "cp1252" and not may_garble, name)
        return text
    _check_opening(content[:_OPENING_BYTES].decode("latin-1"), name)
    raise InputError(f"{name}: {_OTHER_ENCODING}")


def _check_opening(opening: str, name: str) -> None:
    if opening.startswith("{\\rtf"):
        raise InputError(f"{name}: this is rich text (RTF); save it as plain text (UTF-8)")
    # Word-processor files, PDFs and images decode as Windows-1252 too, but are full of control bytes.
    if opening.startswith("%PDF-") or len(_CONTROL.findall(opening)) > max(1, len(opening) / 50):
        raise InputError(f"{name}: this is a binary file, not text; save it as plain text (UTF-8)")


def _check_text(text: str, is_a_guess: bool, name: str, first_line: int = 1) -> None:
    if (start := text.find("\0")) >= 0:
        cause = "a NUL byte, as in a binary or damaged file; remove it, or save the file as plain text (UTF-8)"
    elif is_a_guess and (found := _GARBLED.search(text)):
        start, cause = found.start(), _OTHER_ENCODING
    else:
        return
    line = first_line + text.count("\n", 0, start)
    raise InputError(f"{name}, line {line}: {cause}")


def unfenced(text: str) -> str:
    """Without the code fence that comes along from a chat or a README. The lines keep their numbers."""
    opening = re.match(r"\s*```[\w+-]* *(?=\n)", text)
    if not opening or not text.rstrip().endswith("\n```") or text.count("\n```", opening.end()) > 1:
        return text
    return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")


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
        opening = file.read(_OPENING_BYTES)
    encoding = next((name for name in _likely_encodings(opening) if _decodes(path, name)), None)
    _check_opening(opening.decode(encoding or "latin-1", "ignore"), str(path))
    if encoding is None:
        raise InputError(f"{path}: {_OTHER_ENCODING}")
    with path.open(encoding=encoding.replace("utf-8", "utf-8-sig")) as text:
        for number, line in enumerate(iter(lambda: text.readline(MOST_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MOST_LINE_CHARACTERS:
                raise InputError(f"{path}, line {number}: longer than {MOST_LINE_CHARACTERS:,} characters; shorten it")
            if encoding == "cp1252" or "\0" in line:
                _check_text(line, encoding == "cp1252", str(path), number)
            yield line


def _decodes(path: Path, encoding: str) -> bool:
    try:
        with path.open(encoding=encoding) as file:
            while (text := file.read(_CHUNK_BYTES)) and "\0" not in text:
                pass
    except UnicodeError:
        return False
    return True


@contextmanager
def uncollected() -> Iterator[None]:
    """For reading a large file: the collector would go through all that was read, again and again as it grows."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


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
