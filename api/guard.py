"""Who may ask: the checks that every request passes before it is routed."""

import hmac
import ipaddress
import re
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from precog.api.errors import error_response, unavailable
from precog.core.errors import shown

TOKEN_VARIABLE = "PRECOG_TOKEN"
# The requests under way are limited, because each may hold a whole body in memory.
MOST_IN_FLIGHT = 256
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::(\d{1,5}))?")
_OPEN_PATHS = re.compile(r"/|/healthz|/page/.+")
SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    """Return whether a name or an address stands for this machine alone."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def name_and_port(authority: str) -> tuple[str, str | None]:
    """Split `host[:port]` into its name and its port. The name is empty if the text has another form."""
    found = _AUTHORITY.fullmatch(authority.lower())
    return (found[1] or found[2], found[3]) if found else ("", None)


@dataclass(frozen=True)
class Access:
    """Who may ask: the token that requests must carry, and the names by which the server may be reached."""

    token: str | None = field(default=None, repr=False)
    own_names: frozenset[str] = frozenset()
    """This machine's names, beside loopback and the address at which a request arrives."""
    proxy_names: frozenset[str] = frozenset()
    """The names of a proxy in front, whose port is not the server's."""

    def check(self, scope: Scope) -> None:
        """Raise an `HTTPException` if the request's host or origin is foreign, or if it lacks the token."""
        headers = Headers(scope=scope)
        arrived_at, _ = scope.get("server") or (None, None)
        host = ",".join(headers.getlist("host"))
        name, port = name_and_port(host)
        # A foreign name that resolves to this machine is how another site's page gets at a local server.
        if not (is_loopback(name) or name == arrived_at or name in self.own_names | self.proxy_names):
            raise HTTPException(403, f"the host {shown(host)} is foreign; if it is yours, serve with --allow-host NAME")
        for origin in headers.getlist("origin"):
            scheme, _, authority = origin.partition("://")
            its_name, its_port = name_and_port(authority)
            same_name = its_name == name or (is_loopback(its_name) and is_loopback(name))
            is_own = (same_name and its_port == port) or its_name in self.proxy_names
            if scheme not in ("http", "https") or not is_own:
                raise HTTPException(403, f"the origin {shown(origin)} is foreign; use the page that this server serves")
        if self.token and not _OPEN_PATHS.fullmatch(scope["path"]):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), self.token.encode()):
                message = (
                    f"the token is missing or wrong; send the server's {TOKEN_VARIABLE} as `Authorization: Bearer`"
                )
                raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


class Guard:
    """Middleware that applies an `Access`, limits the requests under way, and adds the safety headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access
        self._in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SAFETY_HEADERS)
            await send(message)

        load = 0 if _OPEN_PATHS.fullmatch(scope["path"]) else 1
        try:
            self._access.check(scope)
            if load and self._in_flight >= MOST_IN_FLIGHT:
                raise unavailable(f"{MOST_IN_FLIGHT} requests are under way; try again shortly")
        except HTTPException as refusal:
            await error_response(refusal.status_code, refusal.detail, refusal.headers)(scope, receive, send_safely)
            return
        self._in_flight += load
        try:
            await self._app(scope, receive, send_safely)
        finally:
            self._in_flight -= load
