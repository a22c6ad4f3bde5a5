"""One sample of one forecast: ask, and ask once more if the reply can't be read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from precog.engines.protocol import Message, Reply, Request, defused
from precog.engines.thinking import without_thinking
from precog.forecasting.llm.answers import Answer, read_answer
from precog.forecasting.llm.lockstep import Ask
from precog.forecasting.llm.prompts import CONCLUDE, ONCE_MORE, ForecastPrompt
from precog.forecasting.results import Reasoning, Search

_QUOTED_BACK = 6000
_TINY = 5  # a default interval that reaches below this makes a score under 1 believable


@dataclass(frozen=True)
class Conversation:
    """A conversation up to the reply that should hold the forecast."""

    chat: tuple[Message, ...]
    reply: Reply
    thoughts: Sequence[str] = ()
    searches: Sequence[Search] = ()


@dataclass(frozen=True)
class LlmSample:
    answer: Answer | None
    reasoning: Reasoning
    asked_again: bool
    failure: str | None
    """`unreadable`, `cut off`, `too long` or `failed`."""


Method = Callable[[ForecastPrompt, Request, Ask], Conversation]
"""The request has no messages yet; it holds the budget and the sampling."""


def at_once(brief: ForecastPrompt, blank: Request, ask: Ask) -> Conversation:
    chat = brief.opening(CONCLUDE)
    return Conversation(chat, ask(replace(blank, messages=chat)))


def answer_in(reply: Reply, brief: ForecastPrompt) -> Answer | None:
    return read_answer(reply, brief.default.low < _TINY) if reply.finish in ("stop", "length") else None


def sample(brief: ForecastPrompt, blank: Request, method: Method, ask: Ask) -> LlmSample:
    so_far = method(brief, blank, ask)
    replies = [so_far.reply]
    if answer_in(so_far.reply, brief) is None and so_far.reply.finish in ("stop", "length"):
        # Reasoning that was cut off is shown back, so that what it cost isn't lost.
        said = without_thinking(so_far.reply.said) or so_far.reply.reasoning or so_far.reply.text
        said = defused(said.removeprefix("<think>")[-_QUOTED_BACK:].strip()) or "(no reply)"
        chat = (*so_far.chat, Message("assistant", said), Message("user", ONCE_MORE))
        replies.append(ask(replace(blank, messages=chat, thinking=False)))
    answer, last = answer_in(replies[-1], brief), replies[-1]
    texts = [*so_far.thoughts, *(text.strip() for reply in replies for text in (reply.reasoning, reply.text))]
    text = "\n\n".join(filter(None, texts)).encode("utf-8", "replace").decode()
    failure = None if answer else {"stop": "unreadable", "length": "cut off"}.get(last.finish, last.finish)
    return LlmSample(answer, Reasoning(text=text, searches=list(so_far.searches)), len(replies) > 1, failure)
