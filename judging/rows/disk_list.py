"""A list that lives in a temporary file, so that a million items need little memory."""

import json
import tempfile
import weakref
from array import array
from typing import Any

_MOST_BYTES_IN_MEMORY = 1 << 23


class DiskList:
    """A list of JSON values in a temporary file. It also keeps a run steady if the user's file changes under it."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)  # noqa: SIM115 (closed with this object)
        self._ends = array("q", [0])
        self._reading = False
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self._ends) - 1

    def append(self, value: Any) -> None:
        """Add a value to the end. What JSON can't hold is kept as text."""
        line = json.dumps(value, default=str).encode()
        if self._reading:
            self._file.seek(self._ends[-1])
            self._reading = False
        self._file.write(line)
        self._ends.append(self._ends[-1] + len(line))

    def line(self, place: int) -> bytes:
        """Return a value as the JSON that it is kept in."""
        self._reading = True
        self._file.seek(self._ends[place])
        return self._file.read(self._ends[place + 1] - self._ends[place])

    def __getitem__(self, place: int) -> Any:
        return json.loads(self.line(place))
