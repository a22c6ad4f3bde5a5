"""Write the files that a user asks for, and never over one that holds their own work.

The store keeps a digest of each such file that precog writes. One that still matches its digest may be replaced.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from precog.core.errors import InputError
from precog.core.io.files import replacing
from precog.core.storage.store import select, transaction

_FORCED = ContextVar("forced", default=False)


@contextmanager
def forcing(force: bool = True) -> Iterator[None]:
    """Let the code in the block replace any file, as `--force` does."""
    token = _FORCED.set(force)
    try:
        yield
    finally:
        _FORCED.reset(token)


def is_forced() -> bool:
    """Say whether the user has asked for existing files to be replaced."""
    return _FORCED.get()


def check_output(path: Path) -> None:
    """Refuse a path where writing would lose something. A command calls this before it does any work."""
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path}: this is a folder or a device; name a file to write")
    if is_forced() or path.stat().st_size == 0:
        return
    digests = [digest for (digest,) in select("SELECT digest FROM written_files WHERE path = ?", _key_of(path))]
    if digests and _digest_of(path) in digests:
        return
    cause = "it has been changed since precog wrote it" if digests else "precog has no record of writing it"
    raise InputError(f"{path}: {cause}, so it was left as it is; give another name, or --force to replace it")


@contextmanager
def writing_output(path: Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` in one step when the block ends, and record it as precog's own."""
    check_output(path)
    with replacing(path) as file:
        yield file
        file.flush()
        # The digest is stored first, so that a kill leaves no file that the next run would refuse.
        _record(path, _digest_of(Path(file.name)))


def write_output(path: Path, content: bytes) -> None:
    """Write all of a file as `writing_output` does."""
    with writing_output(path) as file:
        file.write(content)


def record_output(path: Path) -> None:
    """Record as precog's own a file that was written by other means, after `check_output`."""
    _record(path, _digest_of(path))


def _record(path: Path, digest: str) -> None:
    with transaction() as database:
        database.execute("INSERT OR IGNORE INTO written_files VALUES (?, ?)", (_key_of(path), digest))


def _key_of(path: Path) -> bytes:
    """Resolve only the folder, as a link is replaced and not followed. A name need not be valid Unicode."""
    return os.fsencode(path.parent.resolve() / path.name)


def _digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
