"""Read a Markdown document, such as a README or a data set's card, as a paper."""

import html
import re

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from precog.corpus.papers.paper import Paper, Passage

_FRONT_MATTER = re.compile(r"\A---\r?\n.*?\n---\r?\n", re.DOTALL)
_TAG = re.compile(r"<!--.*?-->|<table\b.*?</table>|<a\b.*?</a>|<[^<>]*>", re.DOTALL | re.IGNORECASE)
_SCORE_CELL = re.compile(r"\d{1,3}(?:\.\d+ ?%?| ?%)")
_RESULT_HEADERS = ("model", "models", "system", "method", "agent", "rank", "llm")


def read_markdown(text: str) -> Paper:
    """Return a document's title and paragraphs, without badges, pictures, rows of links and tables of results."""
    tokens = MarkdownIt().enable("table").parse(_FRONT_MATTER.sub("", text))
    paper = Paper()
    headings: dict[str, str] = {}
    for block in SyntaxTreeNode(tokens).children:
        if block.type == "heading" and not paper.title and not headings and block.tag == "h1":
            paper.title = _plain(block)
        elif block.type == "heading":
            headings = {tag: heading for tag, heading in headings.items() if tag < block.tag}
            headings[block.tag] = _plain(block)
        elif paragraph := _paragraph(block):
            paper.paragraphs.append(Passage(" / ".join(headings.values()), paragraph))
    return paper


def _paragraph(block: SyntaxTreeNode) -> str:
    if block.type in ("fence", "code_block"):
        return f"```{block.info}\n{block.content}```"
    if block.type == "html_block":
        prose = " ".join(html.unescape(_TAG.sub(" ", block.content)).split())
        return prose if any(map(str.isalpha, prose)) else ""
    if block.type == "table":
        return _table(block)
    lines = [_plain(line) for line in block.walk() if line.type == "inline" and _has_prose(line)]
    if block.type in ("bullet_list", "ordered_list"):
        return " ".join(map(_as_sentence, lines))
    return "\n".join(lines)


def _has_prose(line: SyntaxTreeNode) -> bool:
    """Say whether a line has words outside its links and pictures."""
    parts = [part for part in line.children if part.type not in ("link", "image")]
    return any(letter.isalnum() for part in parts for letter in _plain(part))


def _plain(node: SyntaxTreeNode) -> str:
    if node.type in ("text", "code_inline"):
        return node.content
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    return "" if node.type == "image" else "".join(map(_plain, node.children))


def _table(table: SyntaxTreeNode) -> str:
    """Return a table of facts as a sentence for each row, or nothing for a table of results."""
    header, *rows = [[_plain(cell).strip() for cell in row.children] for row in table.walk() if row.type == "tr"]
    has_scores = any(_SCORE_CELL.fullmatch(cell) for row in rows for cell in row)
    if has_scores or header[0].lower() in _RESULT_HEADERS:
        return ""
    return " ".join(_as_sentence(": ".join(filter(None, row))) for row in rows)


def _as_sentence(line: str) -> str:
    return line if line.endswith((".", "?", "!", ":")) else f"{line}."
