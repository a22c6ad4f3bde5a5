"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

import typer

from precog.core.errors import InputError, shown

Json = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_MOST_WARNINGS = 20


def plain(text: object) -> str:
    """Return text without control characters, so that a user's text can't start a new line or steer the terminal."""
    return _CONTROL.sub(" ", str(text))


def say(line: str = "") -> None:
    """Print one line of a result."""
    print(plain(line))


def progress(line: str) -> None:
    """Print one line to standard error, at once."""
    print(plain(line), file=sys.stderr, flush=True)


def now_and_then(seconds: float = 10) -> Callable[[str], None]:
    """Return a function that prints progress, but at most one line in so many seconds."""
    last = time.monotonic()

    def report(line: str) -> None:
        nonlocal last
        if time.monotonic() - last >= seconds:
            last = time.monotonic()
            progress(line)

    return report


def warn(warnings: Iterable[str]) -> None:
    """Print each distinct warning once. Of very many, only the first are printed, and the rest are counted."""
    distinct = list(dict.fromkeys(warnings))
    for warning in distinct[:_MOST_WARNINGS]:
        progress(f"warning: {warning}")
    if len(distinct) > _MOST_WARNINGS:
        progress(f"warning: and {len(distinct) - _MOST_WARNINGS:,} more, which --json lists")


def print_json(value: Any) -> None:
    """Print a value as one line of strict JSON."""
    print(json.dumps(value, allow_nan=False))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> None:
    """Print a table. `align` has `<` or `>` for each column. No cell is cut or wrapped, so the output can be piped."""
    cells = [["-" if cell is None else plain(cell) for cell in row] for row in [header, *rows]]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header))]
    for row in cells:
        padded = [f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True)]
        print("   ".join(padded).rstrip())


def pairs(arguments: Iterable[str] | None, flag: str, example: str, *, last: bool = False) -> dict[str, str]:
    """Read repeated `NAME=VALUE` arguments. With `last`, the name may itself hold `=`."""
    found: dict[str, str] = {}
    for argument in arguments or []:
        parts = argument.rpartition("=") if last else argument.partition("=")
        name, _, value = map(str.strip, parts)
        if not name or not value:
            raise InputError(f"{flag} {shown(argument)} lacks a name or a value; write it as {flag} {example}")
        if name in found:
            raise InputError(f"{flag} names {shown(name)} twice; give it once")
        found[name] = value
    return found
