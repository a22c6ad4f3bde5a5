"""One engine, for work that needs every reply before it can go on."""

from collections.abc import Callable, Sequence

from pydantic import BaseModel

from precog.core.errors import PrecogError
from precog.engines.calls.caller import Caller
from precog.engines.protocol import CHARACTERS_A_TOKEN, Reply, Request
from precog.engines.spec import EngineSpec


class CallEstimate(BaseModel):
    """What a dry run found still to be asked."""

    calls: int = 0
    most_calls: int = 0
    """If every search is used, and every reply is asked for again."""
    cached: int = 0
    prompt_tokens: int = 0
    """Of the `calls`."""
    most_completion_tokens: int = 0


class Asker:
    def __init__(self, spec: EngineSpec, caller: Caller, report: Callable[[str], None]) -> None:
        self.spec, self.estimate, self.is_dry_run = spec, CallEstimate(), caller.offline
        self._caller, self._report, self._has_answered = caller, report, False

    @property
    def thinks(self) -> str:
        return self._caller.thinks(self.spec)

    def replies(self, requests: Sequence[Request], most_calls: int = 1) -> list[Reply | None]:
        """Only a dry run leaves some unanswered. Each request may lead to `most_calls` calls in all."""
        label, arrivals = self.spec.label, 0

        def arrived() -> None:
            nonlocal arrivals
            arrivals += 1
            self._report(f"{label}: {arrivals:,} new replies, of {len(requests):,} in this step")

        replies = self._caller.ask(self.spec, requests, arrived) if requests else []
        if self.is_dry_run:  # what was refused will be asked again
            replies = [None if reply and reply.refused else reply for reply in replies]
        missing = [request for request, reply in zip(requests, replies, strict=True) if reply is None]
        if missing and not self.is_dry_run:
            cause = self._caller.down.get(label, "--max-calls was reached")
            raise PrecogError(f"{label}: {cause}. Replies so far are kept; the same command goes on from here")
        failures = [reply.error for reply in replies if reply and reply.finish == "failed"]
        self._has_answered |= len(failures) < len(replies)
        if failures and not self._has_answered:
            raise PrecogError(f"{label}: every call failed ({failures[0]}); check the engine")
        self.estimate.cached += len(requests) - len(missing) - arrivals
        self.estimate.calls += len(missing)
        self.estimate.most_calls += most_calls * len(missing)
        self.estimate.prompt_tokens += sum(request.characters for request in missing) // CHARACTERS_A_TOKEN
        self.estimate.most_completion_tokens += most_calls * sum(request.max_tokens for request in missing)
        return replies
