"""What every engine takes and gives."""

import re
import threading
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from precog.core.errors import PrecogError

Finish = Literal["stop", "length", "too long", "failed", "not recorded"]
Remedy = Literal["off", "room", "off and room"]
"""What is done for a model that thinks unasked: its thinking is switched off, it is given more tokens, or both."""
NO_EFFORT = "none"
CHARACTERS_A_TOKEN = 4
"""The usual length of a token, for estimates where no tokenizer is at hand."""
_CONTROL_TOKEN = re.compile(r"<(?=[|｜][\w▁]+[|｜]>|/?think>|(?:start|end)_of_turn>)")


def defused(text: str) -> str:
    """Return the text with an invisible space inside each control token of a chat template, so that it stays text."""
    return _CONTROL_TOKEN.sub("<\u200b", text) if "<" in text else text


class Message(NamedTuple):
    """One turn of a conversation."""

    role: Literal["system", "user", "assistant"]
    content: str


def seed_for(messages: Sequence[Message], seed: int, repeat: int = 0) -> int:
    """Return a seed for this prompt alone. One seed for all would give every item the same random draws."""
    return zlib.crc32(f"{seed} {repeat} {messages[-1].content}".encode("utf-8", "replace")) >> 1


class Tool(NamedTuple):
    """A function that a model may call. It takes one text, named `query`."""

    name: str
    description: str


class ToolCall(NamedTuple):
    """A model's call of a tool."""

    name: str
    arguments: str
    """JSON, as the model wrote it."""


class Exchange(NamedTuple):
    """A turn in which the model called tools, and what each of them returned."""

    said: str
    calls: tuple[ToolCall, ...]
    results: tuple[str, ...]


class Subject(NamedTuple):
    """Which question about which item a request asks. A recording finds its reply by this."""

    item: str
    swapped: bool = False
    dimension: str = ""
    turn: int = 1


class Candidate(NamedTuple):
    """A response that a classifier weighs. A reward model reads the first two texts, an entailment model the others."""

    request: str
    response: str
    premise: str
    claim: str


@dataclass(frozen=True)
class Request:
    """A conversation for a model to continue, with the settings for its reply.

    Every field that differs from its default is part of the cache's key, so defaults must never change.
    """

    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int = 0
    seed: int | None = None
    thinking: bool = False
    labels: tuple[str, ...] = ()
    """The one-word replies whose probabilities are wanted."""
    repeat: int = 0
    """Tells apart calls that are otherwise alike, so that each is really made."""
    tools: tuple[Tool, ...] = ()
    exchanges: tuple[Exchange, ...] = ()
    """The calls of tools that follow the messages. Only servers take `tools` and `exchanges`."""
    about: Subject | None = None
    """It is set only for a recording, so that for a model, items with the same prompt share one reply."""
    effort: str | None = None
    """How hard the model is asked to think, such as `none`, `low` or `high`. By default it isn't told."""
    candidates: tuple[Candidate, ...] = ()
    """They are set only for a classifier, which reads no messages: one for a verdict, or the two of a pair."""

    @property
    def characters(self) -> int:
        """The length of the prompt, with the results of tools."""
        results = (result for exchange in self.exchanges for result in exchange.results)
        return sum(len(message.content) for message in self.messages) + sum(map(len, results))


@dataclass(frozen=True)
class Reply:
    """A model's reply to a request, or the reason why there is none. Every field is optional.

    The cache keeps it as JSON, so fields may be added but never renamed.
    """

    text: str = ""
    finish: Finish = "stop"
    reasoning: str = ""
    probabilities: dict[str, float] | None = None
    """Each label's probability at the token where the reply gave one, that one first. They needn't add up to 1."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0.0
    """A server's latency, or this reply's share of a local batch."""
    dropped: Sequence[str] = ()
    """Parameters that the server refused, and that were left out."""
    model: str | None = None
    fingerprint: str | None = None
    error: str | None = None
    tool_calls: Sequence[Sequence[str]] = ()
    """The name and the arguments of each tool that the model called."""
    value: float | None = None
    """A recording's own reading of the text: a score, or 1 to accept or to prefer the response that was shown first."""
    probability: float | None = None
    """A recording's probability that the value is 1."""
    refused: bool = False
    """It failed because the server won't take this request, as under a content filter. Asking again won't help."""
    remedy: Remedy | None = None
    """How the request was changed, because the model had spent its whole budget on thinking."""

    @property
    def said(self) -> str:
        """The reply's text or, if a finished reply has none, its reasoning.

        A server with a mismatched parser puts the whole reply in the reasoning field. Reasoning that was cut off is
        only scratch work.
        """
        return self.text if self.text.strip() or self.finish != "stop" else self.reasoning


class EngineError(PrecogError):
    """The engine can answer nothing more: it didn't load, or its server is gone."""


class CallLimit:
    """A hard cap on calls, counted before each one. Retries count too."""

    def __init__(self, most: int | None = None) -> None:
        self.most = most
        self.used = 0
        self.exhausted = False
        self._lock = threading.Lock()

    def take(self, wanted: int = 1) -> int:
        """Return how many of the wanted calls may be made, and count those as used."""
        with self._lock:
            granted = wanted if self.most is None else min(wanted, self.most - self.used)
            self.used += granted
            self.exhausted |= granted < wanted
            return granted


class Engine(Protocol):
    """Anything that answers requests. For a new engine, `simple.SimpleEngine` is the shortest way to follow this."""

    def replies(self, requests: Sequence[Request], allowance: CallLimit) -> Iterator[tuple[int, Reply]]:
        """Yield each request's position and its reply, in any order. A request past the allowance gets no reply."""

    def close(self) -> None:
        """Free the engine's memory and connections."""
