"""Put together a paper whose source, a PDF or a conversion of one, has no markup for its abstract or its citations."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from precog.corpus.papers.paper import Paper, Passage, Table, tidy

CAPTION = re.compile(
    r"(?:Table|TABLE|Tab\.) ?(?P<number>[A-Z]?\.?\d+(?:\.\d+)?|[IVX]+\b)\s*(?:[:.|]\s*|$|(?=\s+[A-Z]))"
)
_FIGURE_CAPTION = re.compile(r"(?:Figure|FIGURE|Fig\.) ?[A-Z]?\.?\d+(?:\.\d+)?\s*[:.|](?!\d)")
HEADING_NUMBER = re.compile(r"(?:[IVX]{1,4}\.|(?P<inner>[A-H]\.)|(?P<top>\d{1,2}|[A-H])(?P<sub>(?:\.\d{1,2})*)\.?) ")
_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT)(?:\s*[.:—–-]\s*|$|\s+(?=[A-Z]))")
# A work is cited by author and year, with or without brackets around both, or by number.
_CITED = re.compile(
    r"""\s*[(\[](?:[^()\[\]]{0,200}?(?:et[ ]al\.|[a-zI]),?[ ](?:19|20)\d\d[a-z]?(?:,[ ]?\w{1,5})?)[ ]?[)\]]
    | \s[A-Z][\w-]+[ ]et[ ]al\.,?[ ][(\[]?(?:19|20)\d\d[a-z]?[)\]]?(?=$|[,.;)])
    | \s*\[[ ]?\d[\d, –-]*\]""",
    re.VERBOSE,
)
_LONGEST_ABSTRACT = 2500
_LONGEST_FRONT_MATTER = 50_000
# A block of the front matter is prose, and no list of authors, if this share of its words are in lower case.
_SHARE_IN_LOWER_CASE = 0.6
_FEWEST_WORDS_OF_AN_ABSTRACT = 50


class Block(NamedTuple):
    """A heading or a paragraph."""

    text: str
    is_heading: bool = False


def with_citations(text: str) -> str:
    """Tidy a text, and mark its citations as every format does."""
    return _CITED.sub(" ⟦⟧", tidy(text))


def paper_from(title: str, blocks: Sequence[Block], tables: list[Table]) -> Paper:
    """Sort the blocks that follow the title into the front matter, the abstract and the sections."""
    paper = Paper(title=title, tables=tables)
    has_headings = any(block.is_heading for block in blocks)
    front: list[str] = []
    headings: list[str] = []
    is_numbered = False
    for block in blocks:
        text = block.text
        if not paper.abstract and (opening := _ABSTRACT.match(text)):
            headings = ["Abstract"]
            text = text[opening.end() :]
        elif block.is_heading:
            number = HEADING_NUMBER.match(text)
            is_inner = (number["inner"] or number["sub"]) if number else is_numbered and text.lower() != "references"
            is_numbered = is_numbered or bool(number)
            name = text[number.end() :] if number else text
            outer = headings[:1] if is_inner and headings[:1] != ["References"] else []
            headings = [*outer, name.capitalize() if name.isupper() else name]
            continue
        if not text or headings == ["References"] or _FIGURE_CAPTION.match(text):
            continue
        if not headings and has_headings:
            front.append(text)
        elif headings == ["Abstract"] and (not paper.abstract or len(paper.abstract + text) < _LONGEST_ABSTRACT):
            paper.abstract = f"{paper.abstract} {with_citations(text)}".strip()
        else:
            paper.paragraphs.append(Passage(" / ".join(headings), with_citations(text)))
    if not paper.abstract and (prose := [text for text in front if _is_prose(text)]):
        paper.abstract = with_citations(" ".join(prose))
        front = [text for text in front if text not in prose]
    paper.authors = " ".join(front)[:_LONGEST_FRONT_MATTER]
    return paper


def _is_prose(text: str) -> bool:
    words = text.split()
    in_lower_case = sum(word[0].islower() for word in words)
    return len(words) >= _FEWEST_WORDS_OF_AN_ABSTRACT and in_lower_case >= _SHARE_IN_LOWER_CASE * len(words)
