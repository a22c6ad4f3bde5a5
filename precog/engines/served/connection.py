"""Send requests to a server with the user's key, and keep that key out of every message."""

import json
import os
import re
import time
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

import httpx

from precog.core.address_keys import keys_in, without_keys
from precog.core.errors import first_line
from precog.core.network import is_this_machine, seconds_to_wait
from precog.engines.protocol import EngineError
from precog.engines.served.retries import ServerFault, ServerUnreachable
from precog.engines.spec import EngineSpec

_AT_AZURE = re.compile(r"\.azure(?:-api)?\.\w+(?:[:/]|$)|/openai/(?:deployments/|v1)|[?&]api-version=")
_START_OF_A_SIGNED_TOKEN = "eyJ"
_SECONDS_TO_CONNECT = 15
_MOST_CHARACTERS_QUOTED = 200


class ServerResponse(NamedTuple):
    """A server's answer to one HTTP request."""

    status: int
    retry_after: float | None
    content: str
    seconds: float


class ServerConnection:
    """An HTTP client for one server's chat completions. Several threads may use it at once."""

    def __init__(self, spec: EngineSpec) -> None:
        self._spec = spec
        self._key = _key_for(spec)
        self._url = _completions_url(spec.address_to_call)
        self._client = httpx.Client(
            headers=_headers(spec.address, self._key),
            timeout=httpx.Timeout(spec.timeout, connect=min(spec.timeout, _SECONDS_TO_CONNECT)),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=spec.concurrency),
            trust_env=not is_this_machine(spec.address),
        )

    def post(self, body: object) -> ServerResponse:
        """Send one request and return the response, whatever its status. Raise `ServerFault` if none arrives."""
        started = time.monotonic()
        content = bytearray()
        try:
            with self._client.stream("POST", self._url, content=json.dumps(body, default=str)) as response:
                for piece in response.iter_bytes():
                    content += piece
                    # httpx times each read alone, so a server that trickles would never time out.
                    if time.monotonic() - started > self._spec.timeout:
                        raise httpx.ReadTimeout("too slow")
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise ServerUnreachable(self.scrubbed(first_line(error))) from None
        except httpx.TimeoutException:
            raise ServerFault(f"no reply within {self._spec.timeout:g} s") from None
        except httpx.HTTPError as error:
            raise ServerFault(self.scrubbed(first_line(error))) from None
        wait = seconds_to_wait(response.headers)
        return ServerResponse(response.status_code, wait, content.decode(errors="replace"), time.monotonic() - started)

    def scrubbed(self, text: str) -> str:
        """Return a server's words on one short line, without the key, which some servers repeat in their errors."""
        for key in filter(None, [self._key, *keys_in(self._spec.address_to_call)]):
            for spelling in (key, unquote(key), quote(key, safe="")):
                text = text.replace(spelling, "[key]")
        return " ".join(without_keys(text).split())[:_MOST_CHARACTERS_QUOTED]

    def close(self) -> None:
        """Close the open connections."""
        self._client.close()


def _key_for(spec: EngineSpec) -> str | None:
    """Return the key to send, if any. OpenAI's key goes to no other address, unless the user names its variable."""
    if not (spec.api_key_env or spec.is_at_openai):
        return None
    variable = spec.api_key_env or "OPENAI_API_KEY"
    key = os.environ.get(variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise EngineError(f"the environment variable {variable} holds no key; set it")
    return key


def _completions_url(address: str) -> str:
    """Return the address of the chat completions. A query, such as Azure's `api-version`, stays at the end."""
    parts = urlsplit(address)
    base = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=f"{base}/chat/completions", fragment="").geturl()


def _headers(address: str, key: str | None) -> dict[str, str]:
    headers = {"Content-Type": "application/json"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
        # Azure takes a resource's key in a header of its own, and only a signed token as a bearer's.
        if _AT_AZURE.search(address) and not key.startswith(_START_OF_A_SIGNED_TOKEN):
            headers["api-key"] = key
    return headers
