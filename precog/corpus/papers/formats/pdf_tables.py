"""Find the tables among a page's lines: runs of rows of numbers, next to a caption."""

import re
from collections.abc import Iterator, Sequence

from precog.corpus.papers.formats.pdf_lines import Line, Phrase, text_of
from precog.corpus.papers.paper import Cell, Table
from precog.corpus.papers.tables.values import is_missing, values_in

CAPTION = re.compile(r"(Table|TABLE) ([A-Z]?\.?\d+(?:\.\d+)?|[IVX]+)\s*(?:[:.|]\s*|$|(?=\s+[A-Z]))")
_MOST_BETWEEN, _MOST_HEADER_LINES, _MOST_CAPTION_LINES = 3, 16, 12
Column = tuple[float, float]


def _is_data(line: Line) -> bool:
    numbers = sum(bool(values_in(phrase.text)) for phrase in line[1:])
    blanks = sum(is_missing(phrase.text) for phrase in line[1:])
    return numbers > 0 and numbers + blanks >= 0.4 * len(line) and not CAPTION.match(line[0].text)


def _is_prose(line: Line) -> bool:
    text = text_of(line)
    longest = max(len(phrase.text.split()) for phrase in line)
    return bool(CAPTION.match(text)) or longest > 9 or (len(line) == 1 and text.endswith(".") and text[0].islower())


def _near(one: Line, other: Line, heights: float) -> bool:
    return abs(one[0].baseline - other[0].baseline) < heights * max(one[0].height, other[0].height)


def _runs(lines: Sequence[Line]) -> Iterator[range]:
    run: list[int] = []
    for number in (number for number, line in enumerate(lines) if _is_data(line)):
        between = lines[run[-1] + 1 : number] if run else []
        parted = len(between) > _MOST_BETWEEN or any(CAPTION.match(text_of(line)) for line in between)
        if run and (parted or sum(map(_is_prose, between)) > 1 or not _near(lines[run[-1]], lines[number], 8)):
            yield range(run[0], run[-1] + 1)
            run = []
        run.append(number)
    if run:
        yield range(run[0], run[-1] + 1)


def _caption_lines(lines: Sequence[Line], start: int) -> range:
    end = start + 1
    while end < min(len(lines), start + _MOST_CAPTION_LINES) and _near(lines[end - 1], lines[end], 1.45):
        if _is_data(lines[end]) or (len(lines[end]) > 2 and not _is_prose(lines[end])):
            break
        end += 1
    return range(start, end)


def tables_in(lines: Sequence[Line]) -> tuple[list[Table], set[int]]:
    """Also the lines that are no prose, because the tables and their captions took them."""
    captions = [_caption_lines(lines, n) for n, line in enumerate(lines) if CAPTION.match(text_of(line))]
    tables, taken, used = [], {number for caption in captions for number in caption}, set[range]()
    for run in _runs(lines):
        top = run.start
        while top > max(0, run.start - _MOST_HEADER_LINES) and top - 1 not in taken and not _is_prose(lines[top - 1]):
            if not _near(lines[top - 1], lines[top], 3.2):
                break
            top -= 1
        above = [c for c in captions if 0 <= top - c.stop <= 1]
        below = [c for c in captions if 0 <= c.start - run.stop <= 4]
        if not (caption := next(iter([c for c in above if c not in used] + below + above), None)):
            continue
        used.add(caption)
        taken.update(range(top, run.stop))
        text = " ".join(text_of(lines[number]) for number in caption)
        if found := CAPTION.match(text):
            grid = _grid([phrase for line in lines[top : run.start] for phrase in line], lines[run.start : run.stop])
            tables.append(Table(f"Table {found[2]}", text[found.end() :].strip(), grid))
    return tables, taken


def _columns(rows: Sequence[Line]) -> list[Column]:
    """From the fullest rows first, so that one phrase that spans two columns doesn't join them."""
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
    nearest = min(range(len(columns)), key=lambda place: abs(sum(columns[place]) / 2 - phrase.middle))
    return _touched(phrase, columns) or [nearest]


def _grid(header: Sequence[Phrase], body: Sequence[Line]) -> list[list[Cell]]:
    columns = _columns([line for line in body if _is_data(line)])
    levels: list[Line] = []
    for phrase in sorted(header, key=lambda phrase: -phrase.baseline):
        if not levels or levels[-1][0].baseline - phrase.baseline > 0.35 * phrase.height:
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
        grid.append([*map(Cell, texts)])
    return grid


def _header_row(phrases: Line, columns: Sequence[Column], widen: bool) -> list[Cell]:
    """A heading is centred over its columns, so it takes the widest run of free ones that keeps it so."""
    row, claims = [Cell() for _ in columns], [_claimed(phrase, columns) for phrase in phrases]
    busy = {place for claim in claims for place in claim}
    for phrase, claim in sorted(zip(phrases, claims, strict=True), key=lambda pair: pair[0].left):
        first, last = claim[0], claim[-1]
        while widen and first > 1 and first - 1 not in busy:
            first -= 1
        while widen and claim[0] > 0 and last + 1 < len(columns) and last + 1 not in busy:
            last += 1
        runs = [(a, b) for a in range(first, claim[0] + 1) for b in range(claim[-1], last + 1)]
        off = {(a, b): abs((columns[a][0] + columns[b][1]) / 2 - phrase.middle) for a, b in runs}
        centred = [run for run in runs if off[run] <= max(min(off.values()), 0.8 * phrase.height)]
        first, last = max(centred, key=lambda run: run[1] - run[0])
        cell = Cell(f"{row[first].text} {phrase.text}".strip() if first == last else phrase.text)
        row[first : last + 1] = [cell] * (last + 1 - first)
        busy.update(range(first, last + 1))
    return row
