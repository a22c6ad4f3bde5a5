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


def access_for(host: str, allowed_hosts: Sequence[str]) -> Access:
    token, local = os.environ.get(TOKEN_VARIABLE, "").strip(), is_loopback(host.lower())
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError(f"{TOKEN_VARIABLE} can't be sent in a header; use only ASCII letters, digits and punctuation")
    if odd := next((repr(name) for name in allowed_hosts if not name_and_port(name)[0]), None):
        raise InputError(f"--allow-host {odd} is no host; give a name such as precog.example.org")
    if not token and (allowed_hosts or not local):
        flag = "--allow-host" if local else f"--host {shown(host)}"
        raise InputError(f"{flag} opens the server to other machines, so it needs a token; set {TOKEN_VARIABLE}")
    own_names = [] if local else [host.lower(), socket.gethostname().lower()]
    return Access(token or None, frozenset(own_names) - {""}, frozenset(name_and_port(h)[0] for h in allowed_hosts))


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise InputError(f"--host {shown(host)} is unknown ({first_line(error)}); give one such as 127.0.0.1") from None
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    try:
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise PrecogError(f"cannot listen on {host}, port {port} ({cause}); choose another --host or --port") from None
    # asyncio sets this only on sockets that it made. Without it, each answer waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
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
        """Work that doesn't end soon is answered with 503, and not with a broken connection."""
        asyncio.get_running_loop().call_later(_GRACE_SECONDS, self.lanes.stop)
        await super().shutdown(sockets)


def serve(listener: socket.socket, access: Access, llm: LanguageModel | None, ready: Callable[[], None]) -> None:
    """Until a signal. A fit or an embedder that can't be loaded stops it before it is `ready`."""
    server = Server(access, llm)
    forecast(WARM_UP)
    ready()
    try:
        server.run([listener])
    finally:
        if server.lanes.is_busy:
            # A thread can't be interrupted, and Python would wait for it. The store is safe against any kill.
            sys.stdout.flush()
            os._exit(130)
        if llm:
            server.lanes.llm.call(llm.close)
