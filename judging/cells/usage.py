"""What a cell's replies cost, and what was odd about them. Cached replies count, so a rerun reports the same."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from precog.engines.protocol import CHARACTERS_A_TOKEN, Reply, Request
from precog.engines.served.unasked_thinking import thinking_note
from precog.engines.spec import EngineSpec


@dataclass
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    tokens_estimated: bool = False
    seconds: float = 0.0
    wall_seconds: float = 0.0
    price: float | None = 0.0
    """`None` once a judge without prices has taken part."""
    reasoning_only: int = 0
    dropped: set[str] = field(default_factory=set)
    models: set[str] = field(default_factory=set)
    notes: set[str] = field(default_factory=set)
    """Warnings about judges that thought unasked."""
    unanswered: int = 0
    refused: int = 0
    """Among the unanswered."""
    passed_up: int = 0
    """Refusals that left an item to a cascade's next tier. They are not among the unanswered."""
    unanswered_characters: int = 0
    first_failure: str | None = None
    first_refusal: str | None = None

    @property
    def first_error(self) -> str | None:
        return self.first_failure or (self.first_refusal if self.refused else None)

    def pass_up(self, refusals: int) -> None:
        self.unanswered -= refusals
        self.refused -= refusals
        self.passed_up += refusals

    def add(self, judge: EngineSpec, exchanges: Iterable[tuple[Request, Reply | None]]) -> None:
        prompt_tokens, completion_tokens, seconds = 0, 0, 0.0
        for request, reply in exchanges:
            if reply is None or reply.finish == "failed":
                self.unanswered += 1
                self.unanswered_characters += request.characters
                if reply and reply.refused:
                    self.refused += 1
                    self.first_refusal = self.first_refusal or reply.error
                elif reply:
                    self.first_failure = self.first_failure or reply.error
                continue
            if reply.finish == "not recorded":
                continue
            self.calls += 1
            self.dropped.update(reply.dropped)
            if note := thinking_note(judge.label, request, reply):
                self.notes.add(note)
            self.models.update([reply.model] if reply.model else [])
            if reply.finish == "too long" and not reply.prompt_tokens:
                continue
            self.tokens_estimated |= reply.prompt_tokens is None or reply.completion_tokens is None
            self.reasoning_only += bool(reply.reasoning.strip()) and not reply.text.strip()
            prompt_tokens += reply.prompt_tokens or request.characters // CHARACTERS_A_TOKEN
            completion_tokens += reply.completion_tokens or 1 + len(reply.text + reply.reasoning) // CHARACTERS_A_TOKEN
            seconds += reply.seconds
        self.prompt_tokens += prompt_tokens
        self.completion_tokens += completion_tokens
        self.seconds += seconds
        self.wall_seconds += judge.wall_seconds(seconds)
        price = judge.price(prompt_tokens, completion_tokens, seconds)
        self.price = None if price is None or self.price is None else self.price + price
