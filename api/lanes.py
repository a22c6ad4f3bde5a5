"""Work runs off the event loop, in bounded queues, so that one slow kind holds up no other."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel

from precog.api.errors import unavailable

T = TypeVar("T")
MOST_WAITING = 128
# Each of these holds a whole PDF in memory.
_MOST_WAITING_DOCUMENTS = 4


class Lane:
    """A queue of work with one thread.

    One is enough because the embedder already uses every core, and SQLite's connections belong to a thread.
    """

    def __init__(self, most_waiting: int | None = None) -> None:
        self._most_waiting = most_waiting
        self._thread = ThreadPoolExecutor(1, "precog-lane")
        self._jobs: dict[Future[bytes], asyncio.Task[None]] = {}
        """Each job, with the task that waits for its client to leave."""
        self._is_stopped = False

    @property
    def is_busy(self) -> bool:
        """Return whether any job is running or waiting."""
        return any(not job.done() for job in self._jobs)

    def call(self, work: Callable[[], T]) -> T:
        """Run `work` on the lane's thread and wait for it. This is for starting and ending, outside the event loop."""
        return self._thread.submit(work).result()

    async def answer(self, request: Request, work: Callable[[], BaseModel]) -> Response:
        """Return the result of `work` as JSON. If the client leaves before its turn, the work is not done."""
        self._jobs = {job: watch for job, watch in self._jobs.items() if not job.done()}
        if self._is_stopped:
            raise unavailable("the server is stopping")
        most_waiting = self._most_waiting or MOST_WAITING
        if len(self._jobs) >= most_waiting:
            raise unavailable(f"{most_waiting} requests of this kind are waiting; try again shortly")
        job = self._thread.submit(lambda: work().model_dump_json().encode())
        result: asyncio.Future[Any] = asyncio.wrap_future(job)
        watch = asyncio.create_task(_until_gone(request))
        self._jobs[job] = watch
        try:
            await asyncio.wait([result, watch], return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise unavailable("the server is stopping")
            return Response(result.result(), media_type="application/json")
        finally:
            result.cancel()
            watch.cancel()

    def stop(self) -> None:
        """Take no more work, and tell whoever still waits that the server is stopping."""
        self._is_stopped = True
        for watch in self._jobs.values():
            watch.cancel()


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


class Lanes:
    """A lane for each kind of work."""

    def __init__(self) -> None:
        self.forecasts = Lane()
        self.plans = Lane()
        self.batches = Lane()
        self.documents = Lane(_MOST_WAITING_DOCUMENTS)
        self.store = Lane()
        self.llm = Lane()

    @property
    def is_busy(self) -> bool:
        """Return whether any lane has work."""
        return any(lane.is_busy for lane in vars(self).values())

    def stop(self) -> None:
        """Stop every lane."""
        for lane in vars(self).values():
            lane.stop()
