"""Make many calls at once."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence

from precog.engines.protocol import Reply, Request

_HEAD_START_SECONDS = 2


def answer_in_threads(
    answer: Callable[[Request, threading.Event], Reply | None],
    requests: Sequence[Request],
    concurrency: int,
    first_answered: threading.Event,
) -> Iterator[tuple[int, Reply]]:
    """Yield each request's position and its reply, in order of arrival, with at most `concurrency` calls in flight.

    `answer` gets a request and an event that is set when the run stops. It returns `None` if it can make no more
    calls. If it raises an error, the replies that are in flight are yielded first. Until `first_answered` is set, one
    call has a head start, so that what the server refuses is learned only once.
    """
    waiting = iter(range(len(requests)))
    stop = threading.Event()
    errors: list[Exception] = []
    arrivals: queue.SimpleQueue[tuple[int, Reply] | None] = queue.SimpleQueue()  # `None` says that a thread has ended
    # A slot is free again once its reply is stored, so a kill loses no more than the calls in flight.
    slots = threading.Semaphore(concurrency)

    def work(goes_first: bool) -> None:
        try:
            if not goes_first:
                first_answered.wait(_HEAD_START_SECONDS)
            while slots.acquire() and not stop.is_set():
                place = next(waiting, None)
                if place is None or (reply := answer(requests[place], stop)) is None:
                    break
                first_answered.set()
                arrivals.put((place, reply))
        except Exception as error:
            stop.set()
            errors.append(error)
        finally:
            first_answered.set()
            slots.release()
            arrivals.put(None)

    threads = min(concurrency, len(requests))
    for number in range(threads):  # they are daemons, so that Ctrl-C needn't wait for slow calls
        threading.Thread(target=work, args=(number == 0,), daemon=True).start()
    try:
        for _ in range(threads):
            for arrival in iter(arrivals.get, None):
                yield arrival
                slots.release()
    finally:
        stop.set()
        slots.release(concurrency)
    if errors:
        raise errors[0]
