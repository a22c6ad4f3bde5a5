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
MOST_IN_FLIGHT = 256
"""Each may hold a whole body in memory."""
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::(\d{1,5}))?")
_OPEN_PATHS = re.compile(r"/|/healthz|/page/[^/]+")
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
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def name_and_port(authority: str) -> tuple[str, str | None]:
    """The name is empty if this is no `host[:port]`."""
    found = _AUTHORITY.fullmatch(authority.lower())
    return (found[1] or found[2], found[3]) if found else ("", None)


@dataclass(frozen=True)
class Access:
    token: str | None = field(default=None, repr=False)
    own_names: frozenset[str] = frozenset()
    """This machine's, beside loopback and the address at which a request arrives."""
    proxy_names: frozenset[str] = frozenset()
    """Those of a proxy in front, whose port is not the server's."""

    def check(self, scope: Scope) -> None:
        headers, arrived_at = Headers(scope=scope), (scope.get("server") or [None])[0]
        host = ",".join(headers.getlist("host"))
        name, port = name_and_port(host)
        # A foreign name that resolves to this machine is how another site's page gets at a local server.
        if not (is_loopback(name) or name == arrived_at or name in self.own_names | self.proxy_names):
            raise HTTPException(403, f"the host {shown(host)} is foreign; if it is yours, serve with --allow-host NAME")
        for origin in headers.getlist("origin"):
            scheme, _, authority = origin.partition("://")
            its_name, its_port = name_and_port(authority)
            same = its_port == port and (its_name == name or (is_loopback(its_name) and is_loopback(name)))
            if scheme not in ("http", "https") or not (same or its_name in self.proxy_names):
                raise HTTPException(403, f"the origin {shown(origin)} is foreign; use the page that this server serves")
        if self.token and not _OPEN_PATHS.fullmatch(scope["path"]):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), self.token.encode()):
                message = (
                    f"the token is missing or wrong; send the server's {TOKEN_VARIABLE} as `Authorization: Bearer`"
                )
                raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access, self._in_flight = app, access, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SAFETY_HEADERS)
            await send(message)

        counts = not _OPEN_PATHS.fullmatch(scope["path"])
        try:
            self._access.check(scope)
            if counts and self._in_flight >= MOST_IN_FLIGHT:
                raise unavailable(f"{MOST_IN_FLIGHT} requests are under way; try again shortly")
        except HTTPException as refusal:
            await error_response(refusal.status_code, refusal.detail, refusal.headers)(scope, receive, send_safely)
            return
        self._in_flight += counts
        try:
            await self._app(scope, receive, send_safely)
        finally:
            self._in_flight -= counts
