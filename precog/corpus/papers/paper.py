"""A paper as plain text and grids, whatever it was written in."""

import datetime
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

CITATION = re.compile(r"\s*⟦([^⟦⟧]*)⟧")
"""In every format a citation becomes its keys between these brackets."""
MOST_TABLES, MOST_CELLS = 300, 20_000
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bal)(?<!\bvs)(?<!\bFig)(?<!\bTab)(?<!\b[A-Z])[.?!]\s+(?=[^a-z⟦])"
)
_LONGEST_SENTENCE = 1500


@dataclass(frozen=True, eq=False)
class Cell:
    """One that spans rows or columns is the same object in each of its places."""

    text: str = ""


class Span(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


@dataclass
class Table:
    name: str
    caption: str
    grid: list[list[Cell]]
    label: str = ""
    """What the source calls it."""
    section: str = ""
    ruled: set[int] = field(default_factory=set)
    """The rows that have a line above them."""


class Passage(NamedTuple):
    section: str
    text: str


@dataclass
class Paper:
    title: str = ""
    abstract: str = ""
    authors: str = ""
    paragraphs: list[Passage] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    references: dict[str, str] = field(default_factory=dict)
    id: str | None = None
    date: datetime.date | None = None
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def sentences(self) -> list[Passage]:
        passages = [Passage("Abstract", self.abstract), *self.paragraphs]
        return [Passage(section, sentence) for section, text in passages for sentence in sentences_in(text)]

    @cached_property
    def text(self) -> str:
        captions = (table.caption for table in self.tables)
        return "\n".join([self.title, *(sentence.text for sentence in self.sentences), *captions])


def sentences_in(text: str) -> list[str]:
    parts = (part.strip() for part in _SENTENCE_END.sub(lambda end: f"{end[0][0]}\0", text).split("\0"))
    return [part for part in parts if 0 < len(part) <= _LONGEST_SENTENCE]


def tidy(text: str) -> str:
    return re.sub(
        r" (?=[,.;:)](?!\d))|(?<=\() ", "", " ".join(text.replace("\u200b", "").replace("\u2011", "-").split())
    )


def subscript(before: str, content: str) -> str:
    """`F₁` is one word and `Llama₇B` two; under a number stands its deviation."""
    content = content.strip()
    if before[-1:].isalpha() and len(content) == 1:
        return content
    return f" ({content})" if re.fullmatch(r"[^A-Za-z]+", content) else f" {content}"


def superscript(content: str) -> str:
    """Nearly always a footnote's mark."""
    content = content.strip()
    return f" {content}" if len(content) > 3 and content.isalnum() else "*" if content else ""


def grid_of(rows: list[list[Span]], fillers: bool) -> list[list[Cell]]:
    """With `fillers`, as in LaTeX, a row has an empty cell wherever one from another row reaches into it."""
    placed: dict[tuple[int, int], Cell] = {}
    for number, row in enumerate(rows):
        column = 0
        for text, columns, down in row:
            while not fillers and (number, column) in placed:
                column += 1
            cell, columns = Cell(text), min(max(columns, 1), 100)
            reached = range(max(number + down + 1, 0), number + 1) if down < 0 else range(number, number + max(down, 1))
            for place in ((r, c) for r in reached[: len(rows) - reached[0]] for c in range(column, column + columns)):
                if place not in placed or (text and (place[0] == number or not placed[place].text)):
                    placed[place] = cell
            column += columns
            if len(placed) > MOST_CELLS:
                return []
    width = max((column for _, column in placed), default=-1) + 1
    if width * len(rows) > 4 * MOST_CELLS:
        return []
    return [[placed.get((number, column)) or Cell() for column in range(width)] for number in range(len(rows))]
