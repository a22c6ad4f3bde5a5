"""Run local engines on a Ray cluster, a copy of the judge on each GPU. Workers only answer; the driver stores."""

import math
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from precog.core.errors import first_line
from precog.engines.calls.ray_start import import_ray, start_ray
from precog.engines.kinds import KINDS
from precog.engines.model_files import ModelFiles
from precog.engines.opening import Opener, open_engine
from precog.engines.protocol import CallLimit, Engine, EngineError, Reply, Request
from precog.engines.spec import EngineSpec

_MOST_DEATHS = 3
_SECONDS_TO_START = 600


@contextmanager
def cluster(address: str, workers: int | None) -> Iterator[Opener]:
    """Give a function that opens local engines on the Ray cluster at `address`, which may be `local`.

    Ray starts with the first local model. Servers are called from this process, so their keys go nowhere else.
    """
    ray = import_ray(address)

    def opener(spec: EngineSpec, files: ModelFiles) -> Engine:
        if not spec.is_local:
            return open_engine(spec, files)
        if not ray.is_initialized():
            start_ray(ray, address)
        return _ClusterEngine(ray, spec, files, workers)

    with redirect_stdout(sys.stderr):  # Ray prints its news of dead workers among the results
        try:
            yield opener
        finally:
            ray.shutdown()


class _Chunk(NamedTuple):
    """The positions of the requests that one worker is asked, and how many workers have died of them."""

    places: range = range(0)
    deaths: int = 0


class _Worker:
    def __init__(self, spec: EngineSpec, files: ModelFiles) -> None:
        self._spec = spec
        self._files = files
        self._engine: Engine | None = None

    def start(self) -> list[tuple[int, Reply]]:
        """Answer an empty chunk, which shows that the worker is up."""
        return []

    def replies(self, requests: Sequence[Request]) -> list[tuple[int, Reply]] | str:
        """Return the replies with their positions, or the reason why the engine can answer nothing."""
        try:
            self._engine = self._engine or open_engine(self._spec, self._files)
            return list(self._engine.replies(requests, CallLimit()))
        except EngineError as error:
            return str(error)


class _ClusterEngine:
    """An engine whose requests go in chunks to whichever worker is free. A dead worker's chunk is asked again."""

    def __init__(self, ray: Any, spec: EngineSpec, files: ModelFiles, workers: int | None) -> None:
        self._ray = ray
        self._largest_chunk = KINDS[spec.kind].worker_batch
        if (folder := Path(spec.model).expanduser()).is_dir():  # workers have their own working folders
            spec = spec.model_copy(update={"engine": f"{spec.kind}:{folder.resolve()}"})
        count, resources = _share_of_cluster(ray, spec, workers)
        # Ray would otherwise give each worker one thread.
        threads = {"env_vars": {"OMP_NUM_THREADS": str(max(1, int(resources["num_cpus"])))}}
        actor = ray.remote(_Worker).options(**resources, runtime_env=threads, scheduling_strategy="SPREAD")
        self._new_worker = partial(actor.remote, spec, files)
        self._workers = [self._new_worker() for _ in range(count)]

    def replies(self, requests: Sequence[Request], allowance: CallLimit) -> Iterator[tuple[int, Reply]]:
        size = max(1, min(self._largest_chunk, math.ceil(len(requests) / len(self._workers))))
        places = range(len(requests))
        waiting = deque(_Chunk(places[start : start + size]) for start in places[::size])
        # A worker gets requests only once it is up, so one that waits for a busy GPU holds nothing back.
        running = {worker.start.remote(): (number, _Chunk()) for number, worker in enumerate(self._workers)}
        while running:
            is_answering = any(chunk.places for _, chunk in running.values())
            if not is_answering and (not waiting or allowance.exhausted):
                return
            ready, _ = self._ray.wait(list(running), timeout=_SECONDS_TO_START)
            if not ready and not is_answering:
                raise EngineError("no worker could start, as the cluster has no room; see `ray status`")
            for call in ready:
                number, chunk = running.pop(call)
                try:
                    answer = self._ray.get(call)
                except self._ray.exceptions.RayError as error:
                    again = _Chunk(chunk.places, chunk.deaths + 1)
                    replacement = self._replace_worker(number, again.deaths, error)
                    if again.places:
                        waiting.appendleft(again)
                    running[replacement.start.remote()] = (number, _Chunk() if again.places else again)
                    continue
                if isinstance(answer, str):
                    raise EngineError(answer)
                yield from ((chunk.places[row], reply) for row, reply in answer)
                if waiting and (granted := allowance.take(len(waiting[0].places))):
                    chunk = waiting.popleft()
                    asked = [requests[place] for place in chunk.places[:granted]]
                    running[self._workers[number].replies.remote(asked)] = (number, chunk)

    def _replace_worker(self, number: int, deaths: int, error: Exception) -> Any:
        if deaths == _MOST_DEATHS:
            raise EngineError(
                f"its workers keep dying ({first_line(error)}); check their memory, and that precog is"
                " installed on every machine"
            ) from None
        self._ray.kill(self._workers[number])
        self._workers[number] = self._new_worker()
        return self._workers[number]

    def close(self) -> None:
        for worker in self._workers:
            self._ray.kill(worker)


def _share_of_cluster(ray: Any, spec: EngineSpec, workers: int | None) -> tuple[int, dict[str, float]]:
    """Return how many workers to start, and the resources of each. Without GPUs there is by default one a machine."""
    machines = [node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    if spec.device != "cpu" and any(machine.get("GPU") for machine in machines):
        machines = [machine for machine in machines if machine.get("GPU")]
        gpus = int(spec.options.get("tensor_parallel_size", 1))
        copies = [int(machine["GPU"] // gpus) for machine in machines]
    else:
        gpus = 0
        copies = [math.ceil((workers or 1) / len(machines)) for _ in machines]
    if not sum(copies):
        raise EngineError("no machine of the cluster has the cores or the GPUs for it; see `ray status`")
    cores = min(machine["CPU"] / count for machine, count in zip(machines, copies, strict=True) if count)
    # Ray takes whole cores, or a fraction of one.
    cores = int(cores) if cores >= 1 else math.floor(100 * cores) / 100
    return min(workers or sum(copies), sum(copies)), {"num_gpus": gpus, "num_cpus": cores}
