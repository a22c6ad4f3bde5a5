"""Run many conversations at once, without threads, so that an engine gets their calls in whole batches.

A conversation is a function that always does the same given the same replies. It is run until it wants a reply
that isn't there yet, and run again from the start once that has come.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from precog.engines.protocol import Reply, Request

T = TypeVar("T")
Ask = Callable[[Request], Reply]


class _Wanted(Exception):
    def __init__(self, request: Request) -> None:
        self.request = request


def in_lockstep(
    conversations: Sequence[Callable[[Ask], T]], fetch: Callable[[list[Request]], list[Reply | None]]
) -> list[T | Request]:
    """Each one's result, or the request to which `fetch` had no reply."""
    replies: dict[Request, Reply] = {}

    def ask(request: Request) -> Reply:
        if request not in replies:
            raise _Wanted(request)
        return replies[request]

    results: dict[int, T | Request] = {}
    waiting = list(range(len(conversations)))
    while waiting:
        wanted: dict[int, Request] = {}
        for place in waiting:
            try:
                results[place] = conversations[place](ask)
            except _Wanted as stop:
                results[place] = wanted[place] = stop.request
        requests = list(dict.fromkeys(wanted.values()))
        fetched = zip(requests, fetch(requests) if requests else [], strict=True)
        replies.update({request: reply for request, reply in fetched if reply})
        waiting = [place for place, request in wanted.items() if request in replies]
    return [results[place] for place in range(len(conversations))]
