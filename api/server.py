"""Listen, warm up, serve, and stop cleanly."""

import asyncio
import os
import re
import socket
import sys
from collections.abc import Callable, Sequence

import uvicorn

from precog.api.app import create_app
from precog.api.guard import TOKEN_VARIABLE, Access, is_loopback, name_and_port
from precog.api.lanes import Lanes
from precog.api.language_model import LanguageModel
from precog.core.errors import InputError, PrecogError, first_line, shown
from precog.forecasting.service import forecast

WARM_UP = "Multiple-choice questions on school science, with four options. We report accuracy."
_GRACE_SECONDS = 3
_BACKLOG = 2048
_INTERRUPTED_STATUS = 130


def access_for(host: str, allowed_hosts: Sequence[str]) -> Access:
    """Return who may ask a server on `host`. One that other machines can reach is refused without a token."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    local = is_loopback(host.lower())
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError(f"{TOKEN_VARIABLE} can't be sent in a header; use only ASCII letters, digits and punctuation")
    proxy_names = set()
    for allowed in allowed_hosts:
        name, _ = name_and_port(allowed)
        if not name:
            raise InputError(f"--allow-host {allowed!r} is no host; give a name such as precog.example.org")
        proxy_names.add(name)
    if not token and (allowed_hosts or not local):
        flag = "--allow-host" if local else f"--host {shown(host)}"
        raise InputError(f"{flag} opens the server to other machines, so it needs a token; set {TOKEN_VARIABLE}")
    own_names = [] if local else [host.lower(), socket.gethostname().lower()]
    return Access(token or None, frozenset(own_names) - {""}, frozenset(proxy_names))


def listen(host: str, port: int) -> socket.socket:
    """Return a socket that listens on the host and the port. Port 0 picks a free one."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise InputError(f"--host {shown(host)} is unknown ({first_line(error)}); give one such as 127.0.0.1") from None
    # An IPv4 address is preferred, where the name has one.
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    try:
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise PrecogError(f"cannot listen on {host}, port {port} ({cause}); choose another --host or --port") from None
    # asyncio sets this only on sockets that it made. Without it, each answer waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """Return the URL at which a socket listens."""
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    """A uvicorn server for precog's app, with its own lanes."""

    def __init__(self, access: Access, llm: LanguageModel | None = None) -> None:
        self.lanes = Lanes()
        config = uvicorn.Config(
            create_app(access, self.lanes, llm),
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS + 1,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Stop serving. Work that doesn't end soon is answered with 503, and not with a broken connection."""
        asyncio.get_running_loop().call_later(_GRACE_SECONDS, self.lanes.stop)
        await super().shutdown(sockets)


def serve(listener: socket.socket, access: Access, llm: LanguageModel | None, ready: Callable[[], None]) -> None:
    """Serve until a signal arrives.

    `ready` is called after a first forecast, so a fit or an embedder that can't be loaded stops the server before it.
    """
    server = Server(access, llm)
    forecast(WARM_UP)
    ready()
    try:
        server.run([listener])
    finally:
        if server.lanes.is_busy:
            # A thread can't be interrupted, and Python would wait for it. The store is safe against any kill.
            sys.stdout.flush()
            os._exit(_INTERRUPTED_STATUS)
        if llm:
            server.lanes.llm.call(llm.close)
