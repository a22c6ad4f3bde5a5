"""What to do about a served model that thinks though it wasn't asked to, and so has no tokens left for its reply."""

import threading
from dataclasses import replace

from precog.engines.protocol import NO_EFFORT, Remedy, Reply, Request
from precog.engines.thinking import without_thinking

ROOM = 8192
"""The tokens that a model gets in which to think and to reply."""
MOST_QUICK_TOKENS = 32
"""A budget of up to this many tokens asks for a quick verdict."""
_OFF_FIRST: tuple[Remedy | None, ...] = (None, "off", "off and room")
# Under a longer budget some replies finish their thinking. Room keeps the rest like those, which the switch would not.
_ROOM_FIRST: tuple[Remedy | None, ...] = (None, "room", "off and room")


def spent_on_thinking(request: Request, reply: Reply) -> bool:
    """Return whether the budget ran out before any reply began. An answer that was cut off is an ordinary miss."""
    if request.thinking or request.max_tokens >= ROOM:
        return False
    return reply.finish == "length" and not reply.tool_calls and not without_thinking(reply.text)


def remedied(request: Request, remedy: Remedy | None) -> Request:
    """Return the request that is sent in place of this one under a remedy."""
    if remedy in ("off", "off and room"):
        request = replace(request, effort=NO_EFFORT)
    if remedy in ("room", "off and room"):
        request = replace(request, max_tokens=ROOM)
    return request


def thinking_note(label: str, request: Request, reply: Reply) -> str | None:
    """Return a warning that tells the user how this reply's request was changed, or `None` if it wasn't."""
    if reply.remedy is None:
        return None
    found = f"{label} thinks by default, and gave no reply within {request.max_tokens:,} tokens"
    if reply.remedy == "off":
        return f"{found}, so its thinking was turned off, or as far down as it goes"
    if reply.remedy == "room":
        return f"{found}, so it was given room to think: up to {ROOM:,} tokens"
    return f"{found}, so it was asked to think as little as it can, and given room: up to {ROOM:,} tokens"


class Remedies:
    """Remembers which remedy each budget has come to need, so that later calls start from what one has found out."""

    def __init__(self) -> None:
        self._needed: dict[tuple[int, str | None], int] = {}
        self._worked: set[tuple[int, str | None]] = set()
        self._lock = threading.Lock()

    def first(self, request: Request) -> Remedy | None:
        """Return the remedy with which a request is first sent, or `None` if it is sent as it is."""
        if request.thinking:
            return None
        return _steps(request)[self._needed.get(_budget(request), 0)]

    def after(self, request: Request, tried: Remedy | None, reply: Reply) -> Remedy | None:
        """Return the next remedy to try, or `None` if the reply stands."""
        if request.thinking:
            return None
        budget = _budget(request)
        steps = _steps(request)
        with self._lock:
            if not spent_on_thinking(request, reply):
                if reply.finish == "stop":
                    self._worked.add(budget)
                return None
            # A model that has answered other questions and overruns its room on this one has simply missed it.
            if tried == steps[-1] or (tried == "room" and budget in self._worked):
                return None
            step = max(steps.index(tried) + 1, self._needed.get(budget, 0))
            self._needed[budget] = step
            return steps[step]


def _budget(request: Request) -> tuple[int, str | None]:
    return request.max_tokens, request.effort


def _steps(request: Request) -> tuple[Remedy | None, ...]:
    if request.effort == NO_EFFORT:
        return None, "off and room"
    return _OFF_FIRST if request.max_tokens <= MOST_QUICK_TOKENS else _ROOM_FIRST
