"""Find the tables among a page's lines: runs of rows of numbers, next to a caption."""

import itertools
import re
from collections.abc import Sequence

from precog.corpus.papers.formats.pdf_lines import Line, Phrase, text_of
from precog.corpus.papers.paper import Table, TableCell
from precog.corpus.papers.tables.values import is_missing, values_in

_CAPTION = re.compile(r"(Table|TABLE) ([A-Z]?\.?\d+(?:\.\d+)?|[IVX]+)\s*(?:[:.|]\s*|$|(?=\s+[A-Z]))")
_MOST_LINES_BETWEEN_ROWS = 3
_MOST_HEADER_LINES = 16
_MOST_CAPTION_LINES = 12
_MOST_LINES_BEFORE_CAPTION = 4
_MOST_WORDS_OF_A_CELL = 9
_SHARE_OF_NUMBERS = 0.4
# These distances are in heights of the font.
_WIDEST_ROW_SPACING = 8
_WIDEST_HEADER_SPACING = 3.2
_WIDEST_CAPTION_SPACING = 1.45
_SAME_LEVEL = 0.35
_OFF_CENTRE = 0.8

# A column is its left and its right edge.
Column = tuple[float, float]


def _is_data(line: Line) -> bool:
    numbers = sum(bool(values_in(phrase.text)) for phrase in line[1:])
    blanks = sum(is_missing(phrase.text) for phrase in line[1:])
    return numbers > 0 and numbers + blanks >= _SHARE_OF_NUMBERS * len(line) and not _CAPTION.match(line[0].text)


def _is_prose(line: Line) -> bool:
    text = text_of(line)
    has_long_phrase = any(len(phrase.text.split()) > _MOST_WORDS_OF_A_CELL for phrase in line)
    ends_paragraph = len(line) == 1 and text.endswith(".") and text[0].islower()
    return bool(_CAPTION.match(text)) or has_long_phrase or ends_paragraph


def _near(one: Line, other: Line, heights: float) -> bool:
    return abs(one[0].baseline - other[0].baseline) < heights * max(one[0].height, other[0].height)


def _runs(lines: Sequence[Line]) -> list[range]:
    """Return the runs of lines that are a table's body: rows of numbers, with little else between them."""
    runs: list[range] = []
    for number, line in enumerate(lines):
        if not _is_data(line):
            continue
        if runs and _is_next_row(lines, runs[-1][-1], number):
            runs[-1] = range(runs[-1].start, number + 1)
        else:
            runs.append(range(number, number + 1))
    return runs


def _is_next_row(lines: Sequence[Line], last: int, number: int) -> bool:
    between = lines[last + 1 : number]
    if len(between) > _MOST_LINES_BETWEEN_ROWS or any(_CAPTION.match(text_of(line)) for line in between):
        return False
    return sum(map(_is_prose, between)) <= 1 and _near(lines[last], lines[number], _WIDEST_ROW_SPACING)


def _caption_lines(lines: Sequence[Line], start: int) -> range:
    end = start + 1
    while end < min(len(lines), start + _MOST_CAPTION_LINES) and _near(
        lines[end - 1], lines[end], _WIDEST_CAPTION_SPACING
    ):
        if _is_data(lines[end]) or (len(lines[end]) > 2 and not _is_prose(lines[end])):
            break
        end += 1
    return range(start, end)


def tables_in(lines: Sequence[Line]) -> tuple[list[Table], set[int]]:
    """Return the tables of a page, and the numbers of the lines that they and their captions take up."""
    captions = [_caption_lines(lines, number) for number, line in enumerate(lines) if _CAPTION.match(text_of(line))]
    tables = []
    taken = {number for caption in captions for number in caption}
    used: set[range] = set()
    for run in _runs(lines):
        top = run.start
        while top > max(0, run.start - _MOST_HEADER_LINES) and top - 1 not in taken and not _is_prose(lines[top - 1]):
            if not _near(lines[top - 1], lines[top], _WIDEST_HEADER_SPACING):
                break
            top -= 1
        above = [caption for caption in captions if 0 <= top - caption.stop <= 1]
        below = [caption for caption in captions if 0 <= caption.start - run.stop <= _MOST_LINES_BEFORE_CAPTION]
        if not above and not below:
            continue
        caption = [*(caption for caption in above if caption not in used), *below, *above][0]
        used.add(caption)
        taken.update(range(top, run.stop))
        text = " ".join(text_of(lines[number]) for number in caption)
        if found := _CAPTION.match(text):
            grid = _grid([phrase for line in lines[top : run.start] for phrase in line], lines[run.start : run.stop])
            tables.append(Table(f"Table {found[2]}", text[found.end() :].strip(), grid))
    return tables, taken


def _columns(rows: Sequence[Line]) -> list[Column]:
    """Find the columns, from the fullest rows first, so that a phrase that spans two doesn't join them."""
    columns: list[Column] = []
    for phrase in (phrase for row in sorted(rows, key=len, reverse=True) for phrase in row):
        touched = _touched(phrase, columns)
        if not touched:
            columns = sorted([*columns, (phrase.left, phrase.right)])
        elif len(touched) == 1:
            left, right = columns[touched[0]]
            columns[touched[0]] = min(left, phrase.left), max(right, phrase.right)
    return columns


def _touched(phrase: Phrase, columns: Sequence[Column]) -> list[int]:
    return [place for place, (left, right) in enumerate(columns) if phrase.left < right and left < phrase.right]


def _claimed(phrase: Phrase, columns: Sequence[Column]) -> list[int]:
    """Return the columns that a phrase touches, or else the nearest one."""
    nearest = min(range(len(columns)), key=lambda place: abs(sum(columns[place]) / 2 - phrase.middle))
    return _touched(phrase, columns) or [nearest]


def _grid(header: Sequence[Phrase], body: Sequence[Line]) -> list[list[TableCell]]:
    """Sort the header's phrases into levels, and put them and the body's into the body's columns."""
    columns = _columns([line for line in body if _is_data(line)])
    levels: list[Line] = []
    for phrase in sorted(header, key=lambda phrase: -phrase.baseline):
        if not levels or levels[-1][0].baseline - phrase.baseline > _SAME_LEVEL * phrase.height:
            levels.append([])
        levels[-1].append(phrase)
    if len(levels) > 1 and len(levels[-1]) == 1 and len(levels[-2]) >= len(columns) - 1:
        body = [levels.pop(), *body]  # the heading of the first group of rows
    grid = [_header_row(level, columns, widen=level is not levels[-1]) for level in levels]
    for line in body:
        texts = [""] * len(columns)
        for phrase in line:
            place = 0 if len(line) == 1 else _claimed(phrase, columns)[0]
            texts[place] = f"{texts[place]} {phrase.text}".strip()
        grid.append([*map(TableCell, texts)])
    return grid


def _header_row(phrases: Line, columns: Sequence[Column], widen: bool) -> list[TableCell]:
    """Lay out one level of the header.

    A heading is centred over its columns, so with `widen` it takes the widest run of free ones that keeps it
    centred.
    """
    row = [TableCell() for _ in columns]
    claims = [_claimed(phrase, columns) for phrase in phrases]
    busy = {place for claim in claims for place in claim}
    for phrase, claim in sorted(zip(phrases, claims, strict=True), key=lambda pair: pair[0].left):
        first = claim[0]
        last = claim[-1]
        while widen and first > 1 and first - 1 not in busy:
            first -= 1
        while widen and claim[0] > 0 and last + 1 < len(columns) and last + 1 not in busy:
            last += 1
        runs = itertools.product(range(first, claim[0] + 1), range(claim[-1], last + 1))
        offsets = {(start, end): abs((columns[start][0] + columns[end][1]) / 2 - phrase.middle) for start, end in runs}
        tolerance = max(min(offsets.values()), _OFF_CENTRE * phrase.height)
        centred = [run for run, offset in offsets.items() if offset <= tolerance]
        first, last = max(centred, key=lambda run: run[1] - run[0])
        cell = TableCell(f"{row[first].text} {phrase.text}".strip() if first == last else phrase.text)
        row[first : last + 1] = [cell] * (last + 1 - first)
        busy.update(range(first, last + 1))
    return row
