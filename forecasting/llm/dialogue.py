"""Draw one sample of one forecast: ask the model, and ask once more if its reply can't be read."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from precog.engines.protocol import Message, Reply, Request, defused, seed_for
from precog.engines.thinking import without_thinking
from precog.forecasting.llm.answers import Answer, read_answer
from precog.forecasting.llm.batching import Ask
from precog.forecasting.llm.prompts import CONCLUDE, ONCE_MORE, ForecastPrompt
from precog.forecasting.results import Reasoning, Search

_CHARACTERS_QUOTED_BACK = 6000
# A default interval that reaches below this score makes a score under 1 believable.
_TINY_SCORE = 5
_FAILURE_OF_FINISH = {"stop": "unreadable", "length": "cut off"}
_TEMPERATURE = 0.7
_TOP_P = 0.95


@dataclass(frozen=True)
class Conversation:
    """A conversation up to the reply that should hold the forecast."""

    chat: tuple[Message, ...]
    reply: Reply
    thoughts: Sequence[str] = ()
    searches: Sequence[Search] = ()


@dataclass(frozen=True)
class LlmSample:
    """The outcome of one dialogue: the model's answer, or the reason that there is none."""

    answer: Answer | None
    reasoning: Reasoning
    asked_again: bool
    failure: str | None
    """One of `unreadable`, `cut off`, `too long` and `failed`."""


Opening = Callable[[ForecastPrompt, Request, Ask], Awaitable[Conversation]]
"""The first part of a dialogue. The request is a template: it has the budget and the sampling, but no messages."""


async def ask_directly(prompt: ForecastPrompt, template: Request, ask: Ask) -> Conversation:
    """Ask for the forecast in one call, without any search."""
    chat = prompt.messages(CONCLUDE)
    return Conversation(chat, await ask(replace(template, messages=chat)))


def is_answered(reply: Reply) -> bool:
    """Say whether the model wrote anything, even if it was cut off."""
    return reply.finish in ("stop", "length")


def failure_of(reply: Reply) -> str:
    """Return why a reply that could not be used is of no use: `unreadable`, `cut off`, `too long` or `failed`."""
    return _FAILURE_OF_FINISH.get(reply.finish, reply.finish)


def sampled(request: Request, messages: Sequence[Message], number: int) -> Request:
    """Return the request with random sampling, seeded by its first `messages` and the sample's `number`."""
    return replace(request, temperature=_TEMPERATURE, top_p=_TOP_P, seed=seed_for(messages, 0, number))


def answer_in(reply: Reply, prompt: ForecastPrompt) -> Answer | None:
    """Return the forecast in a reply to this prompt, or `None` if it holds none."""
    return read_answer(reply, may_be_tiny=prompt.default.low < _TINY_SCORE) if is_answered(reply) else None


async def draw_sample(prompt: ForecastPrompt, template: Request, opening: Opening, ask: Ask) -> LlmSample:
    """Hold one dialogue, and return what it came to."""
    conversation = await opening(prompt, template, ask)
    replies = [conversation.reply]
    answer = answer_in(conversation.reply, prompt)
    asks_again = answer is None and is_answered(conversation.reply)
    if asks_again:
        chat = (*conversation.chat, quoted_back(conversation.reply), Message("user", ONCE_MORE))
        replies.append(await ask(replace(template, messages=chat, thinking=False)))
        answer = answer_in(replies[-1], prompt)
    texts = [*conversation.thoughts, *(text.strip() for reply in replies for text in (reply.reasoning, reply.text))]
    text = "\n\n".join(filter(None, texts)).encode("utf-8", "replace").decode()
    failure = None if answer else failure_of(replies[-1])
    return LlmSample(answer, Reasoning(text=text, searches=list(conversation.searches)), asks_again, failure)


def quoted_back(reply: Reply) -> Message:
    """Return a reply as a turn of the conversation. Reasoning that was cut off is kept, so its cost isn't lost."""
    said = without_thinking(reply.said) or reply.reasoning or reply.text
    ending = said.removeprefix("<think>")[-_CHARACTERS_QUOTED_BACK:].strip()
    return Message("assistant", defused(ending) or "(no reply)")
