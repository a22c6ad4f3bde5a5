"""Read Markdown, as MinerU, Marker and Docling write it from a PDF."""

import html
import itertools
import re
import statistics

import lxml.html
from markdown_it import MarkdownIt

from precog.corpus.papers.formats.html import grid_in, text_in
from precog.corpus.papers.formats.sections import CAPTION, Block, paper_from, with_citations
from precog.corpus.papers.formats.tex import plain
from precog.corpus.papers.paper import Paper, Table, TableCell, tidy
from precog.corpus.papers.tables.values import values_in

_DISPLAYED_FORMULA = re.compile(r"\$\$.{0,3000}?\$\$", re.DOTALL)
# Two prices in one line, as in `$5 and $10`, enclose no formula.
_FORMULA = re.compile(r"(?<!\\)\$(?!\d[\d.,]*(?: [a-z]{2}| ?[|<]))((?:[^$\n<|]|<(?!/?t[dr])){1,600})(?<!\\)\$(?!\d)")
# MinerU reads the ligature ff as one f, as in `diferent` and `eficient`.
_LOST_LIGATURE = re.compile(r"(?i)\b((?:in|un|co)?(?:di|e|su|o|a|tra|bu|sca))f(?=er|ic|ect|ort|us|ix|set|line|ord|old)")
_SPACED_DECIMAL = re.compile(r"(?<=\d) ?\. (?=\d)")
_HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_TWO_NUMBERS_RUN_TOGETHER = re.compile(r"(\d+\.(\d+))(\d+\.\d+)")


def read_markdown(text: str) -> Paper:
    """Read a paper from its Markdown, whose tables may be written with bars or in HTML."""
    text = _FORMULA.sub(_formula_as_text, _DISPLAYED_FORMULA.sub("", text))
    # A table in HTML must stand apart, or the caption beside it is taken for a part of it.
    text = text.replace("<table", "\n\n<table").replace("</table>", "</table>\n\n")
    text = re.sub(r"\bGPT-40\b", "GPT-4o", text)  # no model has the name that recognition makes of this one
    text = _LOST_LIGATURE.sub(r"\1ff", text)
    rendered = MarkdownIt("commonmark").enable("table").render(text)
    root = lxml.html.document_fromstring(f"<p></p>{rendered}".encode(), lxml.html.HTMLParser(encoding="utf-8"))
    parts: list[Block | Table] = []
    for element in root.iter("table", "p", "li", *_HEADING_TAGS):
        if element.tag == "table":
            parts.append(Table("", "", _mended(grid_in(element))))
        elif not list(element.iterancestors("table", "li")) and (content := tidy(text_in(element))):
            parts.append(Block(content, is_heading=element.tag in _HEADING_TAGS))
    _give_captions(parts)
    blocks = [part for part in parts if isinstance(part, Block) and not CAPTION.match(part.text)]
    title = blocks.pop(0).text if blocks and blocks[0].is_heading else ""
    return paper_from(title, blocks, [part for part in parts if isinstance(part, Table)])


def _formula_as_text(formula: re.Match[str]) -> str:
    """Write a formula as plain text. Converters put a space between any two of its characters."""
    joined = re.sub(r"(\\[A-Za-z]+) (?=[A-Za-z])| ", lambda gap: f"{gap[1]}{{}}" if gap[1] else "", formula[1])
    return html.escape(plain(joined)).replace("*", "∗").replace("|", "/")


def _give_captions(parts: list[Block | Table]) -> None:
    """Give each table the caption beside it. One that stands between two tables goes to the one that has no other."""

    def caption_at(place: int) -> re.Match[str] | None:
        part = parts[place] if 0 <= place < len(parts) else None
        return CAPTION.match(part.text) if isinstance(part, Block) else None

    places = [place for place, part in enumerate(parts) if isinstance(part, Table)]
    above = sum(bool(caption_at(place - 1)) for place in places)
    below = sum(bool(caption_at(place + 1)) for place in places)
    usual_side = -1 if above >= below else 1
    captions: dict[int, int] = {}
    for place in places[::-usual_side]:
        beside = [place + usual_side, place - usual_side, place + 2 * usual_side]
        free = [other for other in beside if caption_at(other) and other not in captions.values()]
        captions[place] = free[0] if free else -1
    for place, part in enumerate(parts):
        if isinstance(part, Table):
            found = caption_at(captions[place])
            part.name = f"Table {found['number']}" if found else "a table in the text"
            part.caption = with_citations(found.string[found.end() :]) if found else ""


def _mended(grid: list[list[TableCell]]) -> list[list[TableCell]]:
    """Undo what converters do to a table: they run cells together, shift them, and write a spanning cell twice."""
    cited = {cell: TableCell(with_citations(_SPACED_DECIMAL.sub(".", cell.text))) for row in grid for cell in row}
    rows = [[cited[cell] for cell in row] for row in grid]
    first_scores = next((number for number, row in enumerate(rows) if _has_scores(row)), 0)
    for number, row in enumerate(rows):
        has_scores = _has_scores(row)
        for column in range(1, len(row)):
            # A heading is cut up only if no other stands under it, for then it can't be one that spans columns.
            is_lowest = number < first_scores and row[column] is rows[first_scores - 1][column]
            if has_scores or (is_lowest and row.count(row[column]) == 1):
                _spread(rows[number : max(first_scores, number + 1)], column)
    _align([row for row in rows if _has_scores(row)])
    filled = [column for column in zip(*rows, strict=True) if any(cell.text for cell in column)]
    rows = [list(row) for row in zip(*filled, strict=True)]
    for row in rows:
        for column in range(1, len(row)):
            text = row[column].text
            if text and text == row[column - 1].text and not values_in(text):
                row[column] = row[column - 1]
    return rows


def _holds_scores(cell: TableCell) -> bool:
    return any("." in piece and values_in(piece) for piece in _pieces(cell.text))


def _has_scores(row: list[TableCell]) -> bool:
    return any(map(_holds_scores, row[1:]))


def _spread(rows: list[list[TableCell]], column: int) -> None:
    """Spread a cell such as `0.56 0.35` or `Acc F1`, which spans `rows`, over the empty cells beside it."""
    cell = rows[0][column]
    pieces = _pieces(cell.text)
    if len(pieces) < 2 or (_has_scores(rows[0]) and not all(map(values_in, pieces))):
        return
    is_free = [all(not other.text or other is cell for other in stack) for stack in zip(*rows, strict=True)]
    after = len(list(itertools.takewhile(bool, is_free[column + 1 :])))
    before = len(list(itertools.takewhile(bool, is_free[column - 1 : 0 : -1])))
    if before + after >= len(pieces) - 1:
        first = column - max(len(pieces) - 1 - after, 0)
        cells = [*map(TableCell, pieces)]
        for row in rows:
            row[first : first + len(pieces)] = cells


def _align(rows: list[list[TableCell]]) -> None:
    """Move the decimals of each row into the columns where most rows have them, if they are just as many."""
    places = [tuple(place for place, cell in enumerate(row) if _holds_scores(cell)) for row in rows]
    usual = statistics.mode(places) if places else ()
    for row, own in zip(rows, places, strict=True):
        if len(own) == len(usual) and not any(row[place].text for place in usual if place not in own):
            cells = [row[place] for place in own]
            for place in own:
                row[place] = TableCell()
            for place, cell in zip(usual, cells, strict=True):
                row[place] = cell


def _pieces(text: str) -> list[str]:
    """Split a cell into words. Two numbers that run together are taken to have equally many decimals."""
    if values_in(text):
        return [text]
    if _TWO_NUMBERS_RUN_TOGETHER.fullmatch(text):
        end = text.index(".") + len(text) - text.rindex(".")
        return [text[:end], text[end:]]
    return re.findall(r"(?:w/o? )?[^\s(]+(?: ?\([^()]*\)| ?± ?\S+| [↑↓])*", text)
