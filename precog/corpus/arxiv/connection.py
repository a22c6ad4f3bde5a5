"""The connection to arXiv: a request every three seconds across all of a user's runs, and retries when it is busy."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
from filelock import FileLock

from precog.core.errors import InputError, PrecogError, first_line, shown
from precog.core.network import is_this_machine, seconds_to_wait
from precog.core.parsing.names import name_key
from precog.core.settings import home

ADDRESS = "https://export.arxiv.org"
ATTEMPTS = 5
_PAUSE_SECONDS = 3.0
_LONGEST_WAIT_SECONDS = 900
_LONGEST_DOWNLOAD_SECONDS = 600
_DAY_SECONDS = 86_400
_MOST_BYTES = 200_000_000
_BUSY = (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS)
# This heads the 403 page for a paper whose authors made only its PDF public.
_WITHHELD = b"Source Not Public"


class Unavailable(PrecogError):
    """arXiv can't be used for now, so nothing more should be asked of it."""


class Denied(Unavailable):
    """arXiv answered with HTTP 403, after which it treats further requests as an attack."""


class Response(NamedTuple):
    """An answer that has been read to its end."""

    status: int
    headers: httpx.Headers
    content: bytes


def _pause_for(address: str) -> float:
    """Return the seconds between requests. Only a mirror of the user's own may be asked faster than arXiv."""
    stated = os.environ.get("PRECOG_ARXIV_PAUSE")
    if not stated or f".{urlsplit(address).hostname}".endswith(".arxiv.org"):
        return _PAUSE_SECONDS
    if not re.fullmatch(r"\d{1,4}(\.\d+)?", stated):
        raise InputError(f"PRECOG_ARXIV_PAUSE is {shown(stated)}; give a number of seconds")
    return float(stated)


class Connection:
    """Sends requests to arXiv, or to the mirror in `PRECOG_ARXIV_URL`, one at a time. Close it after use."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self.address = (os.environ.get("PRECOG_ARXIV_URL") or ADDRESS).rstrip("/").removesuffix("/api/query")
        if not re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/\S*)?", self.address):
            raise InputError(f"PRECOG_ARXIV_URL is {shown(self.address)}; give an address such as {ADDRESS}")
        self._report = report
        self._pause = _pause_for(self.address)
        self._next_request = home() / "cache" / f"arxiv-{name_key(urlsplit(self.address).netloc)}"
        self._client = httpx.Client(
            headers={"User-Agent": f"precog-eval/{metadata.version('precog-eval')} (forecasts evaluation scores)"},
            timeout=60,
            limits=httpx.Limits(max_connections=1),
            trust_env=not is_this_machine(self.address),
        )

    def close(self) -> None:
        """Close the connection."""
        self._client.close()

    def get(self, url: str) -> Response:
        """Fetch `url`, following redirects within arXiv and trying again after a failure or a busy server.

        Raise `Unavailable` when the attempts run out, or when the server asks for a long wait.
        """
        for attempt in range(1, ATTEMPTS + 1):
            wait = None
            try:
                response = self._request(url)
                if response.status == httpx.codes.FORBIDDEN and _WITHHELD not in response.content:
                    self._keep_away(_DAY_SECONDS)
                    raise Denied("arXiv denied access (HTTP 403), so nothing is sent for a day; see its help on robots")
                if response.status in (301, 302, 303, 307, 308) and "Location" in response.headers:
                    url = str(httpx.URL(url).join(response.headers["Location"]))
                    cause = "it keeps redirecting"
                    if not self._is_own(url):
                        raise Unavailable(f"arXiv redirects to {shown(url)}; to go there, set PRECOG_ARXIV_URL")
                    continue
                if response.status < httpx.codes.INTERNAL_SERVER_ERROR and response.status not in _BUSY:
                    return response
                cause = f"HTTP {response.status}"
                wait = seconds_to_wait(response.headers)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                cause = first_line(error)
            if wait is None:
                wait = self._pause * 2**attempt
            else:
                # The wait that the server asks for holds for other runs too, and for this one's next request.
                self._keep_away(min(max(wait, self._pause), 7 * _DAY_SECONDS))
            if wait > _LONGEST_WAIT_SECONDS or attempt == ATTEMPTS:
                break
            self._report(f"arXiv: {cause}; trying again in {wait:.0f} s")
            time.sleep(wait)
        raise Unavailable(f"cannot get an answer from {self.address} ({cause}); the same command goes on later")

    def _is_own(self, url: str) -> bool:
        hosts = [f".{urlsplit(address).hostname}" for address in (url, self.address)]
        return hosts[0] == hosts[1] or all(host.endswith(".arxiv.org") for host in hosts)

    def _request(self, url: str) -> Response:
        with self._turn(), self._client.stream("GET", url) as response:
            content = bytearray()
            deadline = time.monotonic() + _LONGEST_DOWNLOAD_SECONDS
            for piece in response.iter_bytes():
                content += piece
                if len(content) > _MOST_BYTES:
                    raise InputError(f"{url}: larger than {_MOST_BYTES // 10**6} MB; it can't be read")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the download is too slow")
            return Response(response.status_code, response.headers, bytes(content))

    def _keep_away(self, seconds: float) -> None:
        """Write down the earliest time of the next request, where other processes will find it."""
        self._next_request.write_text(str(time.time() + seconds))

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Wait for this process's turn. arXiv's limit is for all of a user's programs together."""
        self._next_request.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._next_request}.lock"):
            wait = 0.0
            with suppress(OSError, ValueError):
                wait = float(self._next_request.read_text()) - time.time()
            if wait > max(_LONGEST_WAIT_SECONDS, self._pause):
                raise Unavailable(f"arXiv asked to be left alone; try again in {wait / 3600:.1f} hours")
            time.sleep(max(wait, 0))
            try:
                yield
            finally:
                self._keep_away(self._pause)
