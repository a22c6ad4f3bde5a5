"""Read a paper's files from an archive or a folder. An archive is read in memory, and never unpacked to disk."""

import gzip
import io
import itertools
import os
import posixpath
import tarfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from precog.core.errors import InputError, first_line, shown
from precog.core.io import files

MOST_BYTES = 200_000_000
_MOST_FILES = 10_000
_OFFSET_OF_TAR_MAGIC = 257
_ADVICE = "name a single paper"
_USEFUL_SUFFIXES = (".tex", ".bbl", ".bib", ".html", ".htm", ".pdf", ".md", ".tikz", ".txt", ".tab")


def is_tar(content: bytes) -> bool:
    """Say whether these bytes are an uncompressed tar archive."""
    return content.startswith(b"ustar", _OFFSET_OF_TAR_MAGIC)


def gunzipped(content: bytes, name: str) -> bytes:
    """Decompress gzip data, unless it is damaged or too large."""
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name}: the archive is damaged ({first_line(error)}); download it again") from None
    if len(content) > MOST_BYTES:
        raise _too_large(name)
    return content


def _too_large(name: str) -> InputError:
    return InputError(f"{name}: it holds more than {MOST_BYTES // 10**6} MB or {_MOST_FILES:,} files; {_ADVICE}")


def files_in_tar(content: bytes, name: str) -> dict[str, bytes]:
    """Return the files that may be part of a paper, by path. Refuse an archive that points outside itself."""
    found = {}
    size = 0
    try:
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            for count, member in enumerate(archive, 1):
                path = posixpath.normpath(member.name.replace("\\", "/"))
                folder = posixpath.dirname(path) if member.issym() else ""
                target = posixpath.normpath(posixpath.join(folder, member.linkname)) if member.linkname else path
                if any(place.startswith("/") or place.split("/")[0] == ".." for place in (path, target)):
                    raise InputError(f"{name}: {shown(member.name)} points outside the archive; pack the paper again")
                size += member.size
                if size > MOST_BYTES or count > _MOST_FILES:
                    raise _too_large(name)
                if (
                    member.isfile()
                    and path.lower().endswith(_USEFUL_SUFFIXES)
                    and (file := archive.extractfile(member))
                ):
                    found[path] = file.read()
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"{name}: the archive is damaged ({first_line(error)}); download it again") from None
    return found


class Folder(Mapping[str, bytes]):
    """A folder's files by relative path, each read when it is asked for. No link is followed out of the folder."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    def _path(self, key: object) -> Path | None:
        with suppress(OSError, ValueError, RuntimeError):
            path = (self._root / str(key)).resolve()
            if path.is_relative_to(self._root) and path.name.lower().endswith(_USEFUL_SUFFIXES) and path.is_file():
                return path
        return None

    def __contains__(self, key: object) -> bool:
        return self._path(key) is not None

    def __getitem__(self, key: str) -> bytes:
        if (path := self._path(key)) is None:
            raise KeyError(key)
        return files.read_bytes(path, MOST_BYTES, _ADVICE)

    def __iter__(self) -> Iterator[str]:
        paths = (Path(folder, name) for folder, _, names in os.walk(self._root) for name in sorted(names))
        keys = (path.relative_to(self._root).as_posix() for path in itertools.islice(paths, _MOST_FILES))
        return (key for key in keys if key in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)
