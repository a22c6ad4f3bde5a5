"""Read arXiv's HTML, which LaTeXML writes. Plain HTML tables are read too."""

import re
from collections.abc import Iterator
from typing import Any

import lxml.html
from lxml import etree

from precog.core.errors import InputError, first_line
from precog.corpus.papers.formats.tex import plain
from precog.corpus.papers.paper import Paper, Passage, Span, Table, grid_of, subscript, superscript, tidy
from precog.corpus.papers.tables.values import with_deviation

_UNREAD_TAGS = {"script", "style", "button", "nav", "annotation", "svg"}
_UNREAD_CLASSES = {"ltx_note", "ltx_ERROR", "ltx_tag_item", "ltx_equation", "ltx_listing", "sr-only"}
_SMALLER_OR_PALER = re.compile(r"font-size|(?<!background-)color|\\(?:tiny|script|footnotesize|small)")
_NUMBERED = re.compile(r"((?:Table|Figure) [\w.]*\w)\s*[:.|]?\s*")


def _classes(element: Any) -> set[str]:
    return set((element.get("class") or "").split())


def _is(element: Any, ltx_class: str, *tags: str) -> bool:
    return element.tag in tags or ltx_class in _classes(element)


def _is_tabular(element: Any) -> bool:
    return _is(element, "ltx_tabular", "table") and not _classes(element) & {"ltx_equation", "ltx_equationgroup"}


def _rows_of(element: Any) -> Iterator[Any]:
    for child in element.iterchildren(etree.Element):
        if _is(child, "ltx_tr", "tr"):
            yield child
        elif not _is_tabular(child):
            yield from _rows_of(child)


def _cells_of(row: Any) -> list[Any]:
    return [cell for cell in row.iterchildren(etree.Element) if _is(cell, "ltx_td", "td", "th")]


def _is_grid(element: Any) -> bool:
    """A tabular of one column only stacks the lines of a cell."""
    return _is_tabular(element) and sum(len(_cells_of(row)) > 1 for row in _rows_of(element)) > 1


def _text(element: Any) -> str:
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
    if element.tag in _UNREAD_TAGS or _classes(element) & _UNREAD_CLASSES or _is_grid(element):
        return ""
    if element.tag == "math" and element.get("alttext") is not None:
        source = str(element.get("alttext")).replace("%\n", "")
        return " " * source.lstrip("{}").startswith("_") + plain(source)
    if element.tag == "cite":
        return f" ⟦{','.join(link.get('href', '').rpartition('#')[2] for link in element.iter('a'))}⟧"
    if element.tag in ("sub", "sup"):
        return subscript(before, _text(element)) if element.tag == "sub" else superscript(_text(element))
    return " " * _is(element, "ltx_tr", "br", "p", "div", "tr", "li") + _text(element)


def _count(cell: Any, name: str) -> int:
    found = re.search(r"\d{1,3}", cell.get(name) or "") or re.search(
        rf"(?<=ltx_{name}_)\d{{1,3}}", cell.get("class") or ""
    )
    return int(found[0]) if found else 1


def read_html(text: str, name: str) -> Paper:
    try:
        root = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    except etree.LxmlError as error:
        raise InputError(f"{name}: cannot be read as HTML ({first_line(error)}); save the page again") from None

    def first(ltx_class: str, tag: str = "") -> list[Any]:
        return list(root.find_class(ltx_class)[:1] or (root.findall(f".//{tag}")[:1] if tag else []))

    abstract = [p for holder in first("ltx_abstract") for p in holder.iter("p")]
    paper = Paper(
        title=tidy("".join(map(_text, first("ltx_title_document", "title")))),
        abstract=tidy(" ".join(map(_text, abstract))),
        authors=tidy(" ".join(element.text_content() for element in root.find_class("ltx_personname"))),
        references={
            item.get("id", ""): " ".join([item.text_content(), *(link.get("href", "") for link in item.iter("a"))])
            for item in root.find_class("ltx_bibitem")
        },
    )
    headings: list[str] = []
    for element in (root.find(".//article") if root.find(".//article") is not None else root).iter(etree.Element):
        if re.fullmatch(r"h[2-6]", element.tag):
            headings = [*headings[: min(int(element.tag[1]) - 2, 2)], re.sub(r"^[\d.]+ ", "", tidy(_text(element)))]
        elif _is_grid(element) and not any("ltx_authors" in _classes(parent) for parent in element.iterancestors()):
            paper.tables.append(_table(element, headings[-1] if headings else ""))
        elif element.tag == "p" and element not in abstract and not list(element.iterancestors("figure", "table")):
            paper.paragraphs.append(Passage(" / ".join(headings), tidy(_text(element))))
    return paper


def _table(element: Any, section: str) -> Table:
    rows = [_cells_of(row) for row in _rows_of(element)]
    spans = [[Span(tidy(_text(c)), _count(c, "colspan"), _count(c, "rowspan")) for c in row] for row in rows]
    ruled = {n for n, row in enumerate(rows) if row and all("ltx_border_t" in c.get("class", "") for c in row)}
    figures = list(element.iterancestors("figure"))
    captions = [*element.findall("caption"), *filter(lambda c: c is not None, (_caption(f, element) for f in figures))]
    texts = [tidy(_text(caption)) for caption in captions]
    numbered = next(filter(None, map(_NUMBERED.match, texts)), None)
    caption = " ".join(_NUMBERED.sub("", text, count=1) if _NUMBERED.match(text) else text for text in texts)
    label = (figures[0] if figures else element).get("id", "")
    name = numbered[1] if numbered else f"a table in {section or 'the text'}"
    return Table(name, caption, grid_of(spans, False), label, section, ruled)


def _caption(figure: Any, tabular: Any) -> Any:
    """A figure's captions are all above their tables, or all below."""
    own = [
        part
        for part in figure.iter(etree.Element)
        if part is tabular
        or (next(part.iterancestors("figure"), None) is figure and (part.tag == "figcaption" or _is_tabular(part)))
    ]
    place = own.index(tabular)
    before, after = ([p for p in parts if p.tag == "figcaption"] for parts in (own[:place][::-1], own[place:]))
    return next(iter(before + after if own[0].tag == "figcaption" else after + before), None)
