"""Read arXiv's HTML, which LaTeXML writes. Plain HTML tables are read too."""

import re
from collections.abc import Iterator
from typing import Any

import lxml.html
from lxml import etree

from precog.core.errors import InputError, first_line
from precog.corpus.papers.formats.tex import plain
from precog.corpus.papers.paper import Paper, Passage, Span, Table, TableCell, grid_of, subscript, superscript, tidy
from precog.corpus.papers.tables.values import with_deviation

_UNREAD_TAGS = {"script", "style", "button", "nav", "annotation", "svg"}
_UNREAD_CLASSES = {"ltx_note", "ltx_ERROR", "ltx_tag_item", "ltx_equation", "ltx_listing", "sr-only"}
_SMALLER_OR_PALER = re.compile(r"font-size|(?<!background-)color|\\(?:tiny|script|footnotesize|small)")
_CAPTION_NUMBER = re.compile(r"^((?:Table|Figure) [\w.]*\w)\s*[:.|]?\s*")


def _classes(element: Any) -> set[str]:
    return set((element.get("class") or "").split())


def _has_role(element: Any, ltx_class: str, *tags: str) -> bool:
    """Say whether an element has one of these tags, or the class with which LaTeXML gives a `span` their role."""
    return element.tag in tags or ltx_class in _classes(element)


def _is_tabular(element: Any) -> bool:
    return _has_role(element, "ltx_tabular", "table") and not _classes(element) & {"ltx_equation", "ltx_equationgroup"}


def _rows_of(element: Any) -> Iterator[Any]:
    for child in element.iterchildren(etree.Element):
        if _has_role(child, "ltx_tr", "tr"):
            yield child
        elif not _is_tabular(child):
            yield from _rows_of(child)


def _cells_of(row: Any) -> list[Any]:
    return [cell for cell in row.iterchildren(etree.Element) if _has_role(cell, "ltx_td", "td", "th")]


def _is_grid(element: Any) -> bool:
    """Say whether an element is a real table. A tabular of one column only stacks the lines of a cell."""
    return _is_tabular(element) and sum(len(_cells_of(row)) > 1 for row in _rows_of(element)) > 1


def text_in(element: Any) -> str:
    """Return the text of an element, with a deviation in smaller or paler type set off from its score."""
    pieces = [element.text or ""]
    for child in element:
        if isinstance(child.tag, str):
            piece = _piece(child, pieces[-1])
            if _changes_type(child) and (joined := with_deviation("".join(pieces), piece)):
                pieces = [joined]
            else:
                pieces.append(piece)
        pieces.append(child.tail or "")
    return "".join(pieces)


def _changes_type(element: Any) -> bool:
    style = element.get("style") or element.get("alttext") or ""
    return element.tag == "small" or bool(_SMALLER_OR_PALER.search(style))


def _piece(element: Any, before: str) -> str:
    """Return what a child element adds to the text `before` it."""
    if element.tag in _UNREAD_TAGS or _classes(element) & _UNREAD_CLASSES or _is_grid(element):
        return ""
    if element.tag == "math" and element.get("alttext") is not None:
        source = str(element.get("alttext")).replace("%\n", "")
        return f" {plain(source)}" if source.lstrip("{}").startswith("_") else plain(source)
    if element.tag == "cite":
        return f" ⟦{','.join(link.get('href', '').rpartition('#')[2] for link in element.iter('a'))}⟧"
    if element.tag in ("sub", "sup"):
        return subscript(before, text_in(element)) if element.tag == "sub" else superscript(text_in(element))
    starts_line = _has_role(element, "ltx_tr", "br", "p", "div", "tr", "li")
    return f" {text_in(element)}" if starts_line else text_in(element)


def _span_of(cell: Any, attribute: str) -> int:
    """Return a cell's `colspan` or `rowspan`, which LaTeXML may give as a class."""
    found = re.search(r"\d{1,3}", cell.get(attribute, ""))
    found = found or re.search(rf"(?<=ltx_{attribute}_)\d{{1,3}}", cell.get("class", ""))
    return int(found[0]) if found else 1


def read_html(text: str, name: str) -> Paper:
    """Read a paper from its HTML. `name` names it in messages."""
    try:
        root = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    except etree.LxmlError as error:
        raise InputError(f"{name}: cannot be read as HTML ({first_line(error)}); save the page again") from None

    titles = root.find_class("ltx_title_document") or root.findall(".//title")
    abstract = [paragraph for holder in root.find_class("ltx_abstract")[:1] for paragraph in holder.iter("p")]
    paper = Paper(
        title=tidy(text_in(titles[0])) if titles else "",
        abstract=tidy(" ".join(map(text_in, abstract))),
        authors=tidy(" ".join(element.text_content() for element in root.find_class("ltx_personname"))),
        references={
            item.get("id", ""): " ".join([item.text_content(), *(link.get("href", "") for link in item.iter("a"))])
            for item in root.find_class("ltx_bibitem")
        },
    )
    headings: list[str] = []
    article = next(root.iter("article"), root)
    for element in article.iter(etree.Element):
        if re.fullmatch(r"h[2-6]", element.tag):
            depth = {"h2": 0, "h3": 1}.get(element.tag, 2)
            headings = [*headings[:depth], re.sub(r"^[\d.]+ ", "", tidy(text_in(element)))]
        elif _is_grid(element) and not any("ltx_authors" in _classes(parent) for parent in element.iterancestors()):
            paper.tables.append(_table(element, headings[-1] if headings else ""))
        elif element.tag == "p" and element not in abstract and not list(element.iterancestors("figure", "table")):
            paper.paragraphs.append(Passage(" / ".join(headings), tidy(text_in(element))))
    return paper


def grid_in(table: Any) -> list[list[TableCell]]:
    """Return the cells of a table's element as a grid."""
    return grid_of([[_as_span(cell) for cell in _cells_of(row)] for row in _rows_of(table)], has_fillers=False)


def _table(element: Any, section: str) -> Table:
    rows = [_cells_of(row) for row in _rows_of(element)]
    borders = [{"ltx_border_t" in cell.get("class", "") for cell in row} for row in rows]
    ruled = {number for number, of_row in enumerate(borders) if of_row == {True}}
    figures = list(element.iterancestors("figure"))
    captions = element.findall("caption") + [caption for figure in figures for caption in _caption(figure, element)]
    texts = [tidy(text_in(caption)) for caption in captions]
    numbered = next(filter(None, map(_CAPTION_NUMBER.match, texts)), None)
    caption = " ".join(_CAPTION_NUMBER.sub("", text) for text in texts)
    label = (figures[0] if figures else element).get("id", "")
    name = numbered[1] if numbered else f"a table in {section or 'the text'}"
    return Table(name, caption, grid_in(element), label, section, ruled)


def _as_span(cell: Any) -> Span:
    return Span(tidy(text_in(cell)), _span_of(cell, "colspan"), _span_of(cell, "rowspan"))


def _caption(figure: Any, tabular: Any) -> list[Any]:
    """Return the figure's caption for this table, or nothing. Its captions are all above their tables, or all below."""

    def is_own(part: Any) -> bool:
        return next(part.iterancestors("figure"), None) is figure and (part.tag == "figcaption" or _is_tabular(part))

    parts = [part for part in figure.iter(etree.Element) if part is tabular or is_own(part)]
    place = parts.index(tabular)
    before = parts[:place][::-1]
    after = parts[place:]
    nearest_first = before + after if parts[0].tag == "figcaption" else after + before
    return [part for part in nearest_first if part.tag == "figcaption"][:1]
