"""The one way to call an engine: through the cache, within a cap, and with one local model loaded at a time."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from precog.core.errors import PrecogError
from precog.engines.calls.cache import ReplyCache, key_of
from precog.engines.calls.progress import Progress, work_of_call
from precog.engines.calls.usage import CallEstimate, Usage
from precog.engines.model_files import ModelFiles, how_it_thinks, model_files
from precog.engines.opening import Opener, open_engine
from precog.engines.protocol import NO_EFFORT, CallLimit, Engine, EngineError, Reply, Request
from precog.engines.served.unasked_thinking import spent_on_thinking, thinking_note
from precog.engines.spec import EngineSpec

RESUMING = "Replies so far are kept; the same command goes on from here"
_MOST_FAILURES_IN_A_ROW = 48


class Caller:
    """It asks engines, counts their usage, reports progress and estimates a dry run. Use it in a `with` block.

    In a dry run it calls nothing and downloads nothing: it answers from the cache alone, and adds the other requests
    to `estimate`. Reports read their stored replies in the same way.
    """

    def __init__(
        self,
        *,
        max_calls: int | None = None,
        is_dry_run: bool = False,
        progress: Progress | None = None,
        retry_too_long: bool = False,
        opener: Opener = open_engine,
    ) -> None:
        self.allowance = CallLimit(max_calls)
        self.is_dry_run = is_dry_run
        self.progress = progress or Progress()
        self.estimate = CallEstimate()
        self.down: dict[str, str] = {}
        """The reason why an engine can answer nothing more, by the engine's label."""
        self._warnings: set[str] = set()
        self._retry_too_long = retry_too_long
        self._retried: set[bytes] = set()
        self._have_answered: set[str] = set()
        self._opener = opener
        self._files: dict[str, ModelFiles] = {}
        self._open: dict[str, tuple[EngineSpec, Engine]] = {}
        self._cache = ReplyCache()

    def __enter__(self) -> "Caller":
        return self

    def __exit__(self, *exception: object) -> None:
        for label in list(self._open):
            self._close(label)
        self._cache.close()

    def identity(self, spec: EngineSpec) -> str:
        """Return, as JSON, the settings and the version of the model's files that could change an engine's replies."""
        return json.dumps([spec.identity(), self._files_of(spec).version], sort_keys=True)

    def thinks(self, spec: EngineSpec) -> str:
        """Return when the model thinks before it replies: `always`, `on request` or `never`."""
        return how_it_thinks(spec, self._files_of(spec).template)

    def effort_for(self, spec: EngineSpec, stated: str | None) -> str | None:
        """Return a request's `effort` for the one that a setup states, or `None` where the engine can't be told."""
        effort = {"off": NO_EFFORT, "on": "medium"}.get(stated or "", stated)
        if not spec.is_local:
            return effort
        takes_effort = "reasoning_effort" in (self._files_of(spec).template or "")
        return effort if takes_effort and effort != NO_EFFORT else None

    @property
    def warnings(self) -> list[str]:
        """Warnings about models that thought otherwise than they were asked to, in new replies or in cached ones."""
        return sorted(self._warnings)

    def start_afresh(self) -> None:
        """Forget which engines gave out and which have answered, as a server must between two requests."""
        self.down.clear()
        self._have_answered.clear()

    def can_call(self, spec: EngineSpec) -> bool:
        """Say whether the engine could be asked something new now."""
        self._files_of(spec)
        return spec.is_recorded or not (self.is_dry_run or self.allowance.exhausted or spec.label in self.down)

    def ask(
        self, spec: EngineSpec, requests: Sequence[Request], usage: Usage | None = None, most_calls: int = 1
    ) -> list[Reply | None]:
        """Return a reply to each request, or `None` where no call could be made, and add them all to `usage`.

        `most_calls` tells a dry run how many calls each request may lead to, with its follow-ups.
        """
        replies: list[Reply | None]
        if spec.is_recorded:  # a replay is no call, and its log needs no second copy
            replies = [reply for _, reply in open_engine(spec, ModelFiles()).replies(requests, self.allowance)]
        else:
            replies = self._stored_or_new(spec, requests)
        exchanges = list(zip(requests, replies, strict=True))
        if usage is not None:
            usage.add(spec, exchanges)
        if self.is_dry_run:
            missing = [request for request, reply in exchanges if reply is None or reply.finish == "failed"]
            self.estimate.add(missing, most_calls)
            self.estimate.cached += sum(reply.finish not in ("failed", "not recorded") for reply in replies if reply)
        return replies

    def ask_all(self, spec: EngineSpec, requests: Sequence[Request], most_calls: int = 1) -> list[Reply | None]:
        """Ask for work that needs every reply before it can go on. Only a dry run leaves some as `None`.

        It raises an error if a call can't be made, or if the engine has yet to answer anything but with a failure.
        """
        if not requests:
            return []
        usage = Usage()
        replies = self.ask(spec, requests, usage, most_calls)
        if self.is_dry_run:  # what was refused will be asked again
            return [None if reply and reply.refused else reply for reply in replies]
        if None in replies:
            raise PrecogError(f"{spec.label}: {self.down.get(spec.label, '--max-calls was reached')}. {RESUMING}")
        if usage.unanswered < len(requests):
            self._have_answered.add(spec.label)
        if spec.label not in self._have_answered:
            raise PrecogError(f"{spec.label}: every call failed ({usage.first_error}); check the engine")
        return replies

    def why_missing(self, usage: Usage) -> str | None:
        """Return the reason why some of a job's requests have no reply, or `None` if all of them have one."""
        if not usage.unanswered:
            return None
        for label, cause in self.down.items():
            if label in usage.unanswered_by:
                return f"{label}: {cause}"
        if usage.first_error:
            return f"{usage.unanswered:,} calls failed, the first with {usage.first_error}"
        return "not all calls have been made" if self.is_dry_run else "--max-calls was reached"

    def afresh(
        self, spec: EngineSpec, requests: Sequence[Request], allowance: CallLimit
    ) -> Iterator[tuple[int, Reply]]:
        """Yield each request's position and a new reply, without reading or writing the cache.

        It stops early where `ask` would.
        """
        if not self.can_call(spec):
            return
        with self._using(spec):
            for place, reply in self._engine(spec).replies(requests, allowance):
                self._note(spec, requests[place], reply)
                yield place, reply

    def _stored_or_new(self, spec: EngineSpec, requests: Sequence[Request]) -> list[Reply | None]:
        identity = self.identity(spec)
        keys = [key_of(identity, request) for request in requests]
        by_key = dict(zip(keys, requests, strict=True))
        stored = self._cache.find(keys)
        # A reply that went wholly on thinking, and for which no remedy was tried, says nothing of the model.
        outdated = {
            key
            for key, reply in stored.items()
            if spec.is_served and reply.remedy is None and spent_on_thinking(by_key[key], reply)
        }
        replies = {key: reply for key, reply in stored.items() if key not in outdated and self._stands(key, reply)}
        wanted = {key: request for key, request in by_key.items() if key not in replies}
        if wanted and self.allowance.used == self.allowance.most:
            self.allowance.take()  # this marks it as exhausted, before a model is loaded for nothing
        if wanted and self.can_call(spec):
            # Where others have been answered, what is left may be the few that always fail, and no sign of an outage.
            for key, reply in self._call(spec, wanted, is_patient=bool(replies)):
                is_transient = reply.finish == "failed" and not reply.refused
                replies[key] = reply if is_transient else self._cache.keep(key, reply, key in outdated)
        for key, reply in replies.items():
            self._note(spec, by_key[key], reply)
        return [replies.get(key) for key in keys]

    def _stands(self, key: bytes, stored: Reply) -> bool:
        if stored.refused:  # it is stored for reports alone, because the server's rules may have changed since
            return self.is_dry_run
        if stored.finish == "too long" and self._retry_too_long and key not in self._retried:
            self._retried.add(key)
            return False
        return True

    def _call(self, spec: EngineSpec, wanted: dict[bytes, Request], is_patient: bool) -> Iterator[tuple[bytes, Reply]]:
        keys = list(wanted)
        work = {key: work_of_call(request.max_tokens) for key, request in wanted.items()}
        self.progress.expect(sum(work.values()))
        failures = 0
        with self._using(spec):
            for place, reply in self._engine(spec).replies(list(wanted.values()), self.allowance):
                yield keys[place], reply
                self.progress.advance(work.pop(keys[place], 0))
                failures = failures + 1 if reply.finish == "failed" else 0
                if failures == _MOST_FAILURES_IN_A_ROW and not is_patient:
                    raise EngineError(f"{failures} calls in a row failed ({reply.error}); check the engine")
        self.progress.expect(-sum(work.values()))

    @contextmanager
    def _using(self, spec: EngineSpec) -> Iterator[None]:
        """An engine that can answer nothing more is closed and marked as down, so that the others can go on."""
        try:
            yield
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
            files = ModelFiles()
            with self._using(spec):
                files = model_files(spec, download=not self.is_dry_run)
                if spec.is_local:
                    version = self._cache.last_version(f"{spec.model}@{spec.revision or ''}", files.version)
                    files = replace(files, version=version)
            self._files[spec.label] = files
        return self._files[spec.label]

    def _engine(self, spec: EngineSpec) -> Engine:
        if spec.label not in self._open:
            for other, _ in list(self._open.values()):
                if other.is_local and spec.is_local:
                    self._close(other.label)
            self._open[spec.label] = (spec, self._opener(spec, self._files_of(spec)))
        _, engine = self._open[spec.label]
        return engine

    def _close(self, label: str) -> None:
        with suppress(Exception):  # an engine that has crashed may not close cleanly either
            _, engine = self._open.pop(label)
            engine.close()
