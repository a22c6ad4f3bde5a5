"""The one way to call an engine: through the cache, within a cap, with one local model loaded at a time."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from types import TracebackType

from precog.engines.calls.cache import ReplyCache, key_of
from precog.engines.model_files import ModelFiles, how_it_thinks, model_files
from precog.engines.opening import Opener, open_engine
from precog.engines.protocol import NO_EFFORT, CallLimit, Engine, EngineError, Reply, Request
from precog.engines.served.unasked_thinking import spent_on_thinking, thinking_note
from precog.engines.spec import EngineSpec

_MOST_FAILURES_IN_A_ROW = 48


class Caller:
    """With `offline`, it answers from the cache alone. Use it in a `with` block."""

    def __init__(
        self,
        *,
        max_calls: int | None = None,
        offline: bool = False,
        retry_too_long: bool = False,
        opener: Opener = open_engine,
    ) -> None:
        self.allowance, self.offline = CallLimit(max_calls), offline
        self.down: dict[str, str] = {}
        """Why each engine that can answer nothing more stopped, by its label."""
        self._warnings: set[str] = set()
        self._retry_too_long, self._opener = retry_too_long, opener
        self._retried: set[bytes] = set()
        self._files: dict[str, ModelFiles] = {}
        self._open: dict[str, tuple[EngineSpec, Engine]] = {}
        self._cache = ReplyCache()

    def __enter__(self) -> "Caller":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        for label in list(self._open):
            self._close(label)
        self._cache.close()

    def identity(self, spec: EngineSpec) -> str:
        return json.dumps([spec.identity(), self._files_of(spec).version], sort_keys=True)

    def thinks(self, spec: EngineSpec) -> str:
        return how_it_thinks(spec, self._files_of(spec).template)

    def effort_for(self, spec: EngineSpec, stated: str | None) -> str | None:
        """The `effort` of a request whose setup states this one. It is `None` where the engine can't be told."""
        effort = {"off": NO_EFFORT, "on": "medium"}.get(stated or "", stated)
        if not spec.is_local:
            return effort
        takes_effort = "reasoning_effort" in (self._files_of(spec).template or "")
        return effort if takes_effort and effort != NO_EFFORT else None

    @property
    def warnings(self) -> list[str]:
        """Where a model has thought otherwise than it was asked to, in new replies or in cached ones."""
        return sorted(self._warnings)

    def can_call(self, spec: EngineSpec) -> bool:
        self._files_of(spec)
        return spec.is_recorded or not (self.offline or self.allowance.exhausted or spec.label in self.down)

    def ask(
        self, spec: EngineSpec, requests: Sequence[Request], arrived: Callable[[], None] = lambda: None
    ) -> list[Reply | None]:
        """A reply to each request, or `None` where no call could be made. `arrived` hears of each new reply."""
        if spec.is_recorded:  # a replay is no call, and its log needs no second copy
            return [reply for _, reply in open_engine(spec, ModelFiles()).replies(requests, self.allowance)]
        identity = self.identity(spec)
        keys = [key_of(identity, request) for request in requests]
        replies = self._cache.find(keys)
        if not self.offline:  # a refusal is stored for reports alone: the server's rules may have changed since
            replies = {key: reply for key, reply in replies.items() if not reply.refused}
        outdated = set() if spec.is_local else _never_remedied(keys, requests, replies)
        replies = {key: reply for key, reply in replies.items() if key not in outdated}
        if self._retry_too_long:
            again = {key for key, reply in replies.items() if reply.finish == "too long"} - self._retried
            replies = {key: reply for key, reply in replies.items() if key not in again}
            self._retried |= again
        wanted = {key: request for key, request in zip(keys, requests, strict=True) if key not in replies}
        if wanted and self.allowance.used == self.allowance.most:
            self.allowance.take()  # marks it exhausted, before a model is loaded for nothing
        if wanted and self.can_call(spec):
            # Where others have been answered, what is left may be the few that always fail, and no sign of an outage.
            order, failures, patient = list(wanted), 0, bool(replies)
            try:
                for place, reply in self._engine(spec).replies(list(wanted.values()), self.allowance):
                    key = order[place]
                    is_transient = reply.finish == "failed" and not reply.refused
                    replies[key] = reply if is_transient else self._cache.keep(key, reply, key in outdated)
                    arrived()
                    failures = failures + 1 if reply.finish == "failed" else 0
                    if failures == _MOST_FAILURES_IN_A_ROW and not patient:
                        raise EngineError(f"{failures} calls in a row failed ({reply.error}); check the engine")
            except EngineError as error:
                self.down[spec.label] = str(error)
                self._close(spec.label)
        for key, request in zip(keys, requests, strict=True):
            if key in replies:
                self._note(spec, request, replies[key])
        return [replies.get(key) for key in keys]

    def afresh(
        self, spec: EngineSpec, requests: Sequence[Request], allowance: CallLimit
    ) -> Iterator[tuple[int, Reply]]:
        """Past the cache: nothing is looked up, and nothing is kept. It stops early where `ask` would."""
        if not self.can_call(spec):
            return
        try:
            for place, reply in self._engine(spec).replies(requests, allowance):
                self._note(spec, requests[place], reply)
                yield place, reply
        except EngineError as error:
            self.down[spec.label] = str(error)
            self._close(spec.label)

    def _note(self, spec: EngineSpec, request: Request, reply: Reply) -> None:
        if note := thinking_note(spec.label, request, reply):
            self._warnings.add(note)
        if request.effort and any(name.startswith("reasoning_effort") for name in reply.dropped):
            self._warnings.add(f"{spec.label}: the server refused the effort `{request.effort}`, so it ran without it")

    def _files_of(self, spec: EngineSpec) -> ModelFiles:
        if spec.label not in self._files:
            try:
                files = model_files(spec, download=not self.offline)
                if spec.is_local:
                    version = self._cache.last_version(f"{spec.model}@{spec.revision or ''}", files.version)
                    files = replace(files, version=version)
                self._files[spec.label] = files
            except EngineError as error:
                self._files[spec.label], self.down[spec.label] = ModelFiles(), str(error)
        return self._files[spec.label]

    def _engine(self, spec: EngineSpec) -> Engine:
        if spec.label not in self._open:
            for label in [label for label, (other, _) in self._open.items() if other.is_local and spec.is_local]:
                self._close(label)
            self._open[spec.label] = spec, self._opener(spec, self._files_of(spec))
        return self._open[spec.label][1]

    def _close(self, label: str) -> None:
        with suppress(Exception):  # an engine that has crashed may not close cleanly either
            self._open.pop(label)[1].close()


def _never_remedied(keys: Sequence[bytes], requests: Sequence[Request], stored: dict[bytes, Reply]) -> set[bytes]:
    """Stored replies that went wholly on thinking, and for which no remedy was tried. They say nothing of the model."""
    return {
        key
        for key, request in zip(keys, requests, strict=True)
        if key in stored and stored[key].remedy is None and spent_on_thinking(request, stored[key])
    }
