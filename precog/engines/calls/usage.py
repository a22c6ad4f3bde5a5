"""Count what replies cost, and what the calls that are still missing would cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic import BaseModel

from precog.engines.protocol import CHARACTERS_A_TOKEN, Reply, Request
from precog.engines.served.unasked_thinking import thinking_note
from precog.engines.spec import EngineSpec


class CallEstimate(BaseModel):
    """The calls that a dry run found still to be made."""

    calls: int = 0
    most_calls: int = 0
    """The calls if every search is used, and every reply is asked for again."""
    cached: int = 0
    prompt_tokens: int = 0
    """The tokens in the prompts of the `calls`."""
    most_completion_tokens: int = 0

    def add(self, requests: Iterable[Request], most_calls: int = 1) -> None:
        """Count requests that have no reply yet. Each of them may lead to `most_calls` calls in all."""
        missing = list(requests)
        self.calls += len(missing)
        self.most_calls += most_calls * len(missing)
        self.prompt_tokens += sum(request.characters for request in missing) // CHARACTERS_A_TOKEN
        self.most_completion_tokens += most_calls * sum(request.max_tokens for request in missing)


@dataclass
class Usage:
    """The cost of one job's replies, and what was odd about them. Cached replies count, so a rerun reports the same."""

    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    tokens_estimated: bool = False
    seconds: float = 0.0
    wall_seconds: float = 0.0
    price: float | None = 0.0
    """It is `None` once an engine without prices has taken part."""
    reasoning_only: int = 0
    dropped: set[str] = field(default_factory=set)
    models: set[str] = field(default_factory=set)
    notes: set[str] = field(default_factory=set)
    """Warnings about models that thought without being asked to."""
    unanswered: int = 0
    refused: int = 0
    """The refused calls are among the `unanswered`."""
    excused: int = 0
    """These calls were refused, but the job could do without them. They are not among the `unanswered`."""
    unanswered_by: set[str] = field(default_factory=set)
    """The labels of the engines that left a request unanswered."""
    unanswered_characters: int = 0
    unanswered_prompt_tokens: int = 0
    """Each prompt is rounded down on its own."""
    unanswered_reply_tokens: int = 0
    """The most that the missing replies could hold."""
    first_failure: str | None = None
    first_refusal: str | None = None

    @property
    def first_error(self) -> str | None:
        """The cause of the first call that failed or, if none did, of a refusal that still matters."""
        return self.first_failure or (self.first_refusal if self.refused else None)

    def excuse(self, refusals: int) -> None:
        """Stop counting so many refused calls as unanswered, because another engine has taken their items."""
        self.unanswered -= refusals
        self.refused -= refusals
        self.excused += refusals

    def add(self, engine: EngineSpec, exchanges: Iterable[tuple[Request, Reply | None]]) -> None:
        """Count requests to one engine, each with its reply, or with `None` where no call was made."""
        prompt_tokens = 0
        completion_tokens = 0
        seconds = 0.0
        for request, reply in exchanges:
            if reply is None or reply.finish == "failed":
                self._add_unanswered(engine, request, reply)
                continue
            if reply.finish == "not recorded":
                continue
            self.calls += 1
            self.dropped.update(reply.dropped)
            if note := thinking_note(engine.label, request, reply):
                self.notes.add(note)
            if reply.model:
                self.models.add(reply.model)
            if reply.finish == "too long" and not reply.prompt_tokens:
                continue
            self.tokens_estimated |= reply.prompt_tokens is None or reply.completion_tokens is None
            if reply.reasoning.strip() and not reply.text.strip():
                self.reasoning_only += 1
            prompt_tokens += reply.prompt_tokens or request.characters // CHARACTERS_A_TOKEN
            completion_tokens += reply.completion_tokens or 1 + len(reply.text + reply.reasoning) // CHARACTERS_A_TOKEN
            seconds += reply.seconds
        self.prompt_tokens += prompt_tokens
        self.completion_tokens += completion_tokens
        self.seconds += seconds
        self.wall_seconds += engine.wall_seconds(seconds)
        price = engine.price(prompt_tokens, completion_tokens, seconds)
        self.price = None if price is None or self.price is None else self.price + price

    def _add_unanswered(self, engine: EngineSpec, request: Request, reply: Reply | None) -> None:
        self.unanswered += 1
        self.unanswered_by.add(engine.label)
        self.unanswered_characters += request.characters
        self.unanswered_prompt_tokens += request.characters // CHARACTERS_A_TOKEN
        self.unanswered_reply_tokens += request.max_tokens
        if reply and reply.refused:
            self.refused += 1
            self.first_refusal = self.first_refusal or reply.error
        elif reply:
            self.first_failure = self.first_failure or reply.error
