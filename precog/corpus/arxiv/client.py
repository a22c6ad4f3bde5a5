"""List arXiv's papers, find one by its id, and fetch its source."""

import itertools
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from datetime import date, timedelta
from http import HTTPStatus

import httpx

from precog.core.errors import InputError, shown
from precog.core.parsing.arxiv_ids import arxiv_id
from precog.corpus.arxiv.connection import ATTEMPTS, Connection, Denied, Unavailable
from precog.corpus.arxiv.feeds import Feed, Listed, read_feed

__all__ = ["Arxiv", "Denied", "NoSource", "Refused", "Unavailable"]
# The manual allows 30,000 results of one query, but the server fails past 10,000.
_PAGE_SIZE = 200
_MOST_RESULTS = 10_000
_CATEGORY = re.compile(r"[a-z-]+(?:\.[A-Za-z*-]+)?")


class Refused(Unavailable):
    """arXiv found fault with a query."""


class NoSource(InputError):
    """arXiv serves no file for the paper, which may be withdrawn or too new."""


class Arxiv:
    """A client of arXiv's search API and of its files. Close it after use.

    `report` is told of each wait, and `warnings` gathers the listings that ended short.
    """

    def __init__(self, report: Callable[[str], None]) -> None:
        self._connection = Connection(report)
        self.address = self._connection.address
        self.warnings: list[str] = []

    def close(self) -> None:
        """Close the connection."""
        self._connection.close()

    def listed(self, categories: Sequence[str], since: date, until: date | None = None) -> Iterator[Listed]:
        """Yield each paper submitted from `since` on, once and oldest first. A long listing takes several queries."""
        if wrong := next((name for name in categories if not _CATEGORY.fullmatch(name)), None):
            raise InputError(f"{shown(wrong)} is no arXiv category; write one such as cs.CL")
        subjects = " OR ".join(f"cat:{name}" for name in categories)
        last = until or date.today() + timedelta(1)
        given: set[str] = set()
        first: date | None = since
        while first:
            query = f"({subjects}) AND submittedDate:[{first:%Y%m%d}0000 TO {last:%Y%m%d}2359]"
            first = yield from self._pages(query, first, given)

    def _pages(self, query: str, first: date, given: set[str]) -> Generator[Listed, None, date | None]:
        """Yield the papers whose ids are not yet in `given`, and add them to it.

        If the query has more results than arXiv serves, return the day from which the next query should start.
        """
        asked = {"search_query": query, "sortBy": "submittedDate", "sortOrder": "ascending"}
        start = 0
        total = None
        empty_pages = 0
        seen: dict[str, date] = {}
        while total is None or start < min(total, _MOST_RESULTS):
            feed = self._feed(asked | {"start": start, "max_results": min(_PAGE_SIZE, _MOST_RESULTS - start)})
            start += feed.entries
            total = max(total or 0, feed.total)
            new = {paper.id: paper for paper in feed.papers if paper.id not in seen}
            # An empty page is no proof of the end, and it may claim that there are no results at all.
            empty_pages = 0 if new else empty_pages + 1
            if empty_pages == ATTEMPTS:
                break
            seen |= {name: paper.published for name, paper in new.items()}
            yield from (paper for name, paper in new.items() if name not in given)
            given.update(new)
        if total > start >= _MOST_RESULTS and (reached := max(seen.values())) > first:
            return reached
        if len(seen) < total:
            advice = "ask for fewer categories" if start >= _MOST_RESULTS else "run this again later for the rest"
            self.warnings.append(f"arXiv's listing ended short, at {len(seen):,} of {total:,} papers; {advice}")
        return None

    def find(self, paper_id: str) -> Listed | None:
        """Return the paper with this id, or `None` if arXiv has none."""
        papers = self._feed({"id_list": paper_id}).papers
        return next((paper for paper in papers if arxiv_id(paper_id) == paper.id), None)

    def source(self, versions: Sequence[str]) -> bytes:
        """Download the first of these versions that has a file: its LaTeX or, where the authors gave none, its PDF."""
        for version, kind in itertools.product(versions, ("e-print", "pdf")):
            response = self._connection.get(f"{self.address}/{kind}/{version}")
            if response.status == HTTPStatus.OK:
                return response.content
        raise NoSource(f"{versions[-1]}: arXiv has no source or PDF (HTTP {response.status}); it may be withdrawn")

    def _feed(self, parameters: dict[str, object]) -> Feed:
        url = httpx.URL(f"{self.address}/api/query", params={name: str(value) for name, value in parameters.items()})
        for _ in range(ATTEMPTS):
            response = self._connection.get(str(url))
            feed = read_feed(response.content)
            if feed and feed.error:
                raise Refused(f"arXiv refused the query ({feed.error[:200]}); check the ids and categories")
            if response.status != HTTPStatus.OK:
                break
            if feed:
                return feed
        raise Unavailable(f"{self.address} sent no feed (HTTP {response.status}); check PRECOG_ARXIV_URL, or try later")
