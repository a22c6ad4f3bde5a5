"""Read the description that a command is given, which may be a README or a paper."""

from pathlib import Path

from precog.cli import output
from precog.forecasting.documents import opening


def read_description(path: str | Path) -> str:
    """Return the description in a file, a folder or standard input, and say which part of a long document it is."""
    return opening.read_description(path, output.progress)
