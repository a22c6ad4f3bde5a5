"""Show a result as text and as HTML, from one list of sentences and tables."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_TEMPLATE = Path(__file__).parent / "templates" / "result.html"


@dataclass(frozen=True)
class ShownTable:
    """A table of text. `alignment` has a `<` or a `>` for each column."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    alignment: str


Block = str | ShownTable
"""A sentence or a table. An empty sentence leaves a gap."""


class ShownResult(ABC):
    """A mixin for a result, so that it reads well at a prompt and in a notebook. List it before `BaseModel`."""

    @abstractmethod
    def _blocks(self) -> Sequence[Block]:
        """Return the sentences and tables to show, as plain text. They are escaped afterwards."""

    def __repr__(self) -> str:
        lines = []
        for block in self._blocks():
            lines += _table_lines(block) if isinstance(block, ShownTable) else [printable(block)]
        return "\n".join(lines)

    def __str__(self) -> str:
        return repr(self)

    def _repr_html_(self) -> str:
        from precog.core.io.pages import render

        return render(_TEMPLATE, blocks=self._blocks(), printable=printable)


def printable(text: str) -> str:
    """Return the text with a space for each character that would break a line, steer a terminal or fail to print."""
    return _CONTROL.sub(" ", text)


def _table_lines(table: ShownTable) -> list[str]:
    rows = [[printable(cell) for cell in row] for row in [table.header, *table.rows]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layouts = [f"{side}{width}" for side, width in zip(table.alignment, widths, strict=True)]
    return ["  ".join(map(format, row, layouts)).rstrip() for row in rows]
