"""Run many conversations side by side, so that an engine gets their calls in whole batches.

A conversation is a coroutine that awaits `ask(request)` whenever it needs a reply. When every conversation is waiting
or finished, the requests go to the engine together.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

from anyio.from_thread import start_blocking_portal

from precog.engines.protocol import Reply, Request

T = TypeVar("T")
Ask = Callable[[Request], Awaitable[Reply]]
Fetch = Callable[[list[Request]], list[Reply | None]]
_MOST_AT_ONCE = 2048


@dataclass(frozen=True)
class _PendingCall:
    request: Request
    reply: Future[Reply] = field(default_factory=Future)


def run_in_batches(conversations: Sequence[Callable[[Ask], Awaitable[T]]], fetch: Fetch) -> list[T | None]:
    """Return the result of each conversation, in order.

    `fetch` is called on this thread, with the distinct requests of each round. It may give `None` for a request, as in
    a dry run. The conversations that wait for that request are then left unfinished, and their result is `None`.
    """
    results: list[T | None] = []
    for start in range(0, len(conversations), _MOST_AT_ONCE):
        results += _run_together(conversations[start : start + _MOST_AT_ONCE], fetch)
    return results


def _run_together(conversations: Sequence[Callable[[Ask], Awaitable[T]]], fetch: Fetch) -> list[T | None]:
    results: list[T | None] = [None] * len(conversations)
    # Each conversation posts its calls to its outbox, one at a time, and at last its own finished task.
    running: dict[int, SimpleQueue[_PendingCall | Future[T]]] = {place: SimpleQueue() for place in range(len(results))}
    # The event loop has a thread of its own, because this one may already run a loop, as it does in a notebook.
    with start_blocking_portal() as portal:
        for conversation, outbox in zip(conversations, running.values(), strict=True):
            portal.start_task_soon(conversation, partial(_ask, outbox.put)).add_done_callback(outbox.put)
        while running:
            calls = {}
            for place, outbox in running.items():
                posted = outbox.get()
                if isinstance(posted, _PendingCall):
                    calls[place] = posted
                else:
                    results[place] = posted.result()
            running = {place: running[place] for place in _answer(calls, fetch)}
        portal.call(portal.stop, True)  # This cancels the conversations that got no reply.
    return results


async def _ask(post: Callable[[_PendingCall], None], request: Request) -> Reply:
    call = _PendingCall(request)
    post(call)
    return await asyncio.wrap_future(call.reply)


def _answer(calls: dict[int, _PendingCall], fetch: Fetch) -> list[int]:
    """Fetch one batch and hand out its replies. Return the places of the calls that got one."""
    requests = list(dict.fromkeys(call.request for call in calls.values()))
    replies = dict(zip(requests, fetch(requests), strict=True)) if requests else {}
    answered = []
    for place, call in calls.items():
        if reply := replies[call.request]:
            call.reply.set_result(reply)
            answered.append(place)
    return answered
