"""One connection, a request every three seconds, a user agent, and patience with a server that is busy."""

import itertools
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from importlib import metadata
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
from filelock import FileLock

from precog.core.errors import InputError, PrecogError, first_line, shown
from precog.core.names import name_key
from precog.core.settings import home
from precog.corpus.arxiv.feeds import Feed, Listed, read_feed
from precog.engines.openai_wire import seconds_to_wait

ADDRESS = "https://export.arxiv.org"
PAUSE = 3.0
MOST_RESULTS = 30_000
_PAGE, _ATTEMPTS, _LONGEST_WAIT, _MOST_BYTES, _SECONDS_A_DOWNLOAD = 200, 5, 900, 200_000_000, 600
_AFTER_A_DENIAL = 86_400
_CATEGORY = re.compile(r"[a-z-]+(?:\.[A-Za-z*-]+)?")


class Unavailable(PrecogError):
    """Nothing more should be asked of arXiv for now."""


class Refused(Unavailable):
    """arXiv found fault with a query."""


class NoSource(InputError):
    """The paper may be withdrawn, or too new to be served yet."""


class Denied(Unavailable):
    """arXiv takes further requests after a 403 for an attack."""


class _Response(NamedTuple):
    status: int
    headers: httpx.Headers
    content: bytes


def _pause_for(address: str) -> float:
    """Only a mirror of the user's own may be asked faster."""
    stated = os.environ.get("PRECOG_ARXIV_PAUSE")
    if not stated or f".{urlsplit(address).hostname}".endswith(".arxiv.org"):
        return PAUSE
    if not re.fullmatch(r"\d{1,4}(\.\d+)?", stated):
        raise InputError(f"PRECOG_ARXIV_PAUSE is {shown(stated)}; give a number of seconds")
    return float(stated)


class Arxiv:
    """Close it after use."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self.address = (os.environ.get("PRECOG_ARXIV_URL") or ADDRESS).rstrip("/").removesuffix("/api/query")
        if not re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/\S*)?", self.address):
            raise InputError(f"PRECOG_ARXIV_URL is {shown(self.address)}; give an address such as {ADDRESS}")
        self.warnings: list[str] = []
        self._report, self._pause = report, _pause_for(self.address)
        self._next_request = home() / "cache" / f"arxiv-{name_key(urlsplit(self.address).netloc)}"
        self._client = httpx.Client(
            headers={"User-Agent": f"precog-eval/{metadata.version('precog-eval')} (forecasts evaluation scores)"},
            timeout=60,
            limits=httpx.Limits(max_connections=1),
            trust_env=urlsplit(self.address).hostname not in ("localhost", "127.0.0.1", "::1"),
        )

    def close(self) -> None:
        self._client.close()

    def listed(self, categories: Sequence[str], since: date, until: date | None = None) -> Iterator[Listed]:
        """Papers submitted from `since` on, oldest first, each once."""
        if wrong := next((name for name in categories if not _CATEGORY.fullmatch(name)), None):
            raise InputError(f"{shown(wrong)} is no arXiv category; write one such as cs.CL")
        within = f"[{since:%Y%m%d}0000 TO {until or date.today() + timedelta(1):%Y%m%d}2359]"
        query = f"({' OR '.join(f'cat:{name}' for name in categories)}) AND submittedDate:{within}"
        asked = {"search_query": query, "sortBy": "submittedDate", "sortOrder": "ascending", "max_results": _PAGE}
        start, total, repeats, seen = 0, None, 0, set()
        while total is None or start < min(total, MOST_RESULTS):
            feed = self._feed(asked | {"start": start})
            total = max(total or 0, feed.total)
            # An empty page is no proof of the end, and it may claim that there are no results at all.
            if not (new := [paper for paper in feed.papers if paper.id not in seen]) and start < total:
                if (repeats := repeats + 1) == _ATTEMPTS:
                    break
                start += feed.entries
                continue
            start, repeats = start + feed.entries, 0
            for paper in new:
                if paper.id not in seen:
                    seen.add(paper.id)
                    yield paper
        if len(seen) < total:
            advice = "ask for a shorter time" if start >= MOST_RESULTS else "run this again later for the rest"
            self.warnings.append(f"arXiv's listing ended short, at {len(seen):,} of {total:,} papers; {advice}")

    def find(self, paper_id: str) -> Listed | None:
        papers = self._feed({"id_list": paper_id}).papers
        return next((paper for paper in papers if re.sub(r"v\d+$", "", paper_id) == paper.id), None)

    def source(self, versions: Sequence[str]) -> bytes:
        """The LaTeX or, where the authors gave none, the PDF, of the first of these versions that has either."""
        for version, kind in itertools.product(versions, ("e-print", "pdf")):
            if (response := self._get(f"{self.address}/{kind}/{version}")).status == 200:
                return response.content
        raise NoSource(f"{versions[-1]}: arXiv has no source or PDF (HTTP {response.status}); it may be withdrawn")

    def _feed(self, parameters: dict[str, object]) -> Feed:
        url = httpx.URL(f"{self.address}/api/query", params={name: str(value) for name, value in parameters.items()})
        for _ in range(_ATTEMPTS):
            response = self._get(str(url))
            if (feed := read_feed(response.content)) and feed.error:
                raise Refused(f"arXiv refused the query ({feed.error[:200]}); check the ids and categories")
            if feed and response.status == 200:
                return feed
            if response.status != 200:
                break
        raise Unavailable(f"{self.address} sent no feed (HTTP {response.status}); check PRECOG_ARXIV_URL, or try later")

    def _get(self, url: str) -> _Response:
        for attempt in range(1, _ATTEMPTS + 1):
            wait = None
            try:
                response = self._request(url)
                if response.status == 403:
                    self._keep_away(_AFTER_A_DENIAL)
                    raise Denied("arXiv denied access (HTTP 403), so nothing is sent for a day; see its help on robots")
                if response.status in (301, 302, 303, 307, 308) and "Location" in response.headers:
                    url, cause = str(httpx.URL(url).join(response.headers["Location"])), "it keeps redirecting"
                    if not self._is_own(url):
                        raise Unavailable(f"arXiv redirects to {shown(url)}; to go there, set PRECOG_ARXIV_URL")
                    continue
                if response.status < 500 and response.status not in (408, 429):
                    return response
                cause, wait = f"HTTP {response.status}", seconds_to_wait(response.headers.get("Retry-After"))
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                cause = first_line(error)
            wait = self._pause * 2**attempt if wait is None else wait
            if wait > _LONGEST_WAIT:
                self._keep_away(min(wait, 7 * _AFTER_A_DENIAL))
            if wait > _LONGEST_WAIT or attempt == _ATTEMPTS:
                break
            self._report(f"arXiv: {cause}; trying again in {wait:.0f} s")
            time.sleep(wait)
        raise Unavailable(f"cannot get an answer from {self.address} ({cause}); the same command goes on later")

    def _is_own(self, url: str) -> bool:
        hosts = [f".{urlsplit(address).hostname}" for address in (url, self.address)]
        return hosts[0] == hosts[1] or all(host.endswith(".arxiv.org") for host in hosts)

    def _request(self, url: str) -> _Response:
        with self._turn(), self._client.stream("GET", url) as response:
            content, deadline = bytearray(), time.monotonic() + _SECONDS_A_DOWNLOAD
            for piece in response.iter_bytes():
                content += piece
                if len(content) > _MOST_BYTES:
                    raise InputError(f"{url}: larger than {_MOST_BYTES // 10**6} MB; it can't be read")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the download is too slow")
            return _Response(response.status_code, response.headers, bytes(content))

    def _keep_away(self, seconds: float) -> None:
        self._next_request.write_text(str(time.time() + seconds))

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """The limit is for all of a user's programs together, so runs that share a store take turns."""
        self._next_request.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._next_request}.lock"):
            wait = 0.0
            with suppress(OSError, ValueError):
                wait = float(self._next_request.read_text()) - time.time()
            if wait > max(_LONGEST_WAIT, self._pause):
                raise Unavailable(f"arXiv asked to be left alone; try again in {wait / 3600:.1f} hours")
            time.sleep(max(wait, 0))
            try:
                yield
            finally:
                self._keep_away(self._pause)
