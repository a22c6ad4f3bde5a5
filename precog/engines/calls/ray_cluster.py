"""Run local engines on a Ray cluster, a copy of the judge on each GPU. Workers only answer; the driver stores."""

import logging
import os
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from precog.core.errors import PrecogError, first_line, missing_extra
from precog.engines.model_files import ModelFiles
from precog.engines.opening import Opener, open_engine
from precog.engines.protocol import CallLimit, Engine, EngineError, Reply, Request
from precog.engines.spec import EngineSpec

THIS_MACHINE = "local"
_CHUNKS = {"vllm": 256}  # vLLM needs many at once to fill a GPU
_USUAL_CHUNK, _MOST_DEATHS, _PATIENCE_SECONDS = 32, 3, 600


@contextmanager
def cluster(address: str, workers: int | None) -> Iterator[Opener]:
    """Ray starts with the first local model. Servers are called from here, so their keys go nowhere else."""
    ray = _imported(address)

    def opener(spec: EngineSpec, files: ModelFiles) -> Engine:
        if not spec.is_local:
            return open_engine(spec, files)
        if not ray.is_initialized():
            _start(ray, address)
        return _Copies(ray, spec, files, workers)

    with redirect_stdout(sys.stderr):  # Ray prints its news of dead workers among the results
        try:
            yield opener
        finally:
            ray.shutdown()


def _imported(address: str) -> Any:
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_COLOR_PREFIX="0")
    if address == THIS_MACHINE:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this keeps Ray to 127.0.0.1
    try:
        import ray
    except ModuleNotFoundError:
        raise missing_extra("--ray", "ray") from None
    return ray


def _start(ray: Any, address: str) -> None:
    quiet = {"logging_level": logging.CRITICAL, "log_to_driver": False}
    try:
        if address != THIS_MACHINE:
            ray.init(address, **quiet)
            return
        # Even with the dashboard and statistics off, this process would ask cloud metadata addresses where it runs.
        with mock.patch("ray._private.node.Node.start_api_server"):
            ray.init("local", include_dashboard=False, object_store_memory=1 << 27, **quiet)
    except Exception as error:  # Ray's errors share no base class
        raise PrecogError(f"cannot use Ray at {address} ({first_line(error)}); check it with `ray status`") from None


class _Worker:
    def __init__(self, spec: EngineSpec, files: ModelFiles) -> None:
        self._spec, self._files = spec, files
        self._engine: Engine | None = None

    def is_up(self) -> bool:
        return True

    def replies(self, requests: Sequence[Request]) -> list[tuple[int, Reply]] | str:
        """Or why the engine can answer nothing."""
        try:
            self._engine = self._engine or open_engine(self._spec, self._files)
            return list(self._engine.replies(requests, CallLimit()))
        except EngineError as error:
            return str(error)


class _Copies:
    """An engine whose requests go in chunks to whichever worker is free. A dead worker's chunk is asked again."""

    def __init__(self, ray: Any, spec: EngineSpec, files: ModelFiles, workers: int | None) -> None:
        self._ray, self._most = ray, _CHUNKS.get(spec.kind, _USUAL_CHUNK)
        if (folder := Path(spec.model).expanduser()).is_dir():  # workers have their own working folders
            spec = spec.model_copy(update={"engine": f"{spec.kind}:{folder.resolve()}"})
        count, resources = _share(ray, spec, workers)
        # Ray would otherwise give each worker one thread.
        threads = {"env_vars": {"OMP_NUM_THREADS": str(max(1, int(resources["num_cpus"])))}}
        kind = ray.remote(_Worker).options(**resources, runtime_env=threads, scheduling_strategy="SPREAD")
        self._new = partial(kind.remote, spec, files)
        self._workers = [self._new() for _ in range(count)]

    def replies(self, requests: Sequence[Request], allowance: CallLimit) -> Iterator[tuple[int, Reply]]:
        size = max(1, min(self._most, -(-len(requests) // len(self._workers))))
        waiting = deque((range(start, min(start + size, len(requests))), 0) for start in range(0, len(requests), size))
        # A worker gets a chunk only once it is up, so one that waits for a busy GPU holds nothing back.
        running: dict[Any, tuple[int, range, int]] = {
            w.is_up.remote(): (n, range(0), 0) for n, w in enumerate(self._workers)
        }
        while any(places for _, places, _ in running.values()) or (waiting and running and not allowance.exhausted):
            ready, _ = self._ray.wait(list(running), timeout=_PATIENCE_SECONDS)
            if not ready and not any(places for _, places, _ in running.values()):
                raise EngineError("no worker could start, as the cluster has no room; see `ray status`")
            for call in ready:
                seat, places, deaths = running.pop(call)
                try:
                    answer = self._ray.get(call)
                except self._ray.exceptions.RayError as error:
                    if deaths + 1 == _MOST_DEATHS:
                        raise EngineError(
                            f"its workers keep dying ({first_line(error)}); check their memory, and that precog is"
                            " installed on every machine"
                        ) from None
                    self._ray.kill(self._workers[seat])
                    self._workers[seat] = self._new()
                    waiting.extendleft([(places, deaths + 1)] * bool(places))
                    running[self._workers[seat].is_up.remote()] = seat, range(0), 0 if places else deaths + 1
                    continue
                if isinstance(answer, str):
                    raise EngineError(answer)
                yield from ((places[row], reply) for row, reply in (answer if places else ()))
                if waiting and (chunk := waiting[0][0][: allowance.take(len(waiting[0][0]))]):
                    call = self._workers[seat].replies.remote([requests[place] for place in chunk])
                    running[call] = seat, chunk, waiting.popleft()[1]

    def close(self) -> None:
        for worker in self._workers:
            self._ray.kill(worker)


def _share(ray: Any, spec: EngineSpec, workers: int | None) -> tuple[int, dict[str, float]]:
    """How many workers, and what each gets. Without GPUs there is one a machine."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    with_gpus = [node for node in nodes if node.get("GPU")] if spec.device != "cpu" else []
    gpus = int(spec.options.get("tensor_parallel_size", 1)) if with_gpus else 0
    seats = [int(node["GPU"] // gpus) for node in with_gpus] or [-(-(workers or 1) // max(len(nodes), 1))] * len(nodes)
    if not sum(seats):
        raise EngineError("no machine of the cluster has the cores or the GPUs for it; see `ray status`")
    cores = min(node["CPU"] / count for node, count in zip(with_gpus or nodes, seats, strict=True) if count)
    return min(workers or sum(seats), sum(seats)), {"num_gpus": gpus, "num_cpus": int(cores) or int(100 * cores) / 100}
