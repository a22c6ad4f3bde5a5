"""The Atom feeds of arXiv's search API."""

from dataclasses import dataclass
from datetime import date
from xml.etree import ElementTree

from precog.core.parsing.arxiv_ids import arxiv_id
from precog.retrieval.documents import Document

_NAMESPACES = {"": "http://www.w3.org/2005/Atom", "os": "http://a9.com/-/spec/opensearch/1.1/"}


@dataclass(frozen=True)
class Listed:
    """A paper as arXiv lists it. `id` has no version, and `published` is the date of the first version."""

    id: str
    title: str
    abstract: str
    published: date
    authors: str = ""
    revised: bool = False

    def as_document(self) -> Document:
        """Return the title and the abstract as a document for the literature index."""
        return Document(self.id, self.title, self.abstract, self.published, "arxiv")


@dataclass(frozen=True)
class Feed:
    """One page of results. `entries` counts unreadable papers too, and `total` counts those of all pages."""

    papers: list[Listed]
    entries: int
    total: int
    error: str | None


def read_feed(content: bytes) -> Feed | None:
    """Read an Atom feed. Return `None` for anything else, such as a proxy's page or a feed that breaks off."""
    try:
        root = ElementTree.fromstring(content) if b"<!ENTITY" not in content else None
    except ElementTree.ParseError:
        return None
    if root is None or root.tag != f"{{{_NAMESPACES['']}}}feed":
        return None
    papers = []
    entries = root.findall("entry", _NAMESPACES)
    error = None
    for entry in entries:
        address, title, summary, published = (
            " ".join(entry.findtext(name, "", _NAMESPACES).split()) for name in ("id", "title", "summary", "published")
        )
        if "/api/errors" in address:
            error = summary or title
        elif (paper_id := arxiv_id(address)) and (day := _day(published)):
            authors = ", ".join(name.text or "" for name in entry.findall("author/name", _NAMESPACES))
            is_revised = not address.endswith((paper_id, "v1"))
            papers.append(Listed(paper_id, title, summary, day, authors, is_revised))
    total = root.findtext("os:totalResults", "", _NAMESPACES).strip()
    return Feed(papers, len(entries), int(total) if total.isdecimal() else len(entries), error)


def _day(stamp: str) -> date | None:
    try:
        return date.fromisoformat(stamp[:10])
    except ValueError:
        return None
