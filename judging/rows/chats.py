"""Read a cell that holds chat messages or content parts, as the OpenAI, Anthropic, Gemini and ShareGPT formats do."""

import re
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from precog.core.errors import InputError
from precog.core.tables.nested_cells import structured
from precog.engines.protocol import Message
from precog.judging.rows.literals import verbatim

Role = Literal["system", "user", "assistant", "tool"]
_ROLES: dict[str, Role] = {
    "system": "system", "developer": "system",
    "user": "user", "human": "user",
    "assistant": "assistant", "gpt": "assistant", "ai": "assistant", "model": "assistant", "bot": "assistant",
    "tool": "tool", "function": "tool",
}  # fmt: skip
_ROLE_KEYS = ("role", "from", "type")
_HAS_ROLE = re.compile(r"""(?:role|from|type)["']\s*:""")
_CONTENT_KEYS = ("content", "value", "parts", "text")
_TEXT_PARTS = ("text", "input_text", "output_text")
_THOUGHT_PARTS = ("thinking", "redacted_thinking", "reasoning")
_TOOL_PARTS = ("tool_use", "tool_result", "refusal")
_MEDIA_PARTS = ("image", "image_url", "input_image", "audio", "input_audio", "video", "video_url", "file", "input_file")
_CLOSING = re.compile(
    r"(?i)\b(?:thanks?|thx|ty|cheers|(?:good)?bye|ok(?:ay)?|great|perfect|got it"
    r"|merci|danke|gracias|grazie|obrigad[oa])\b|谢谢|ありがとう|감사|спасибо|👍|🙏"
)


class Chat(NamedTuple):
    """A conversation, cut at the user's last turn."""

    earlier: list[Message]
    question: str
    reply: str | None
    """All that follows the user's last turn, or `None` where nothing does."""

    @property
    def asking(self) -> list[Message]:
        """The turns that lead up to the reply."""
        return [*self.earlier, Message("user", self.question)]


def messages_in(value: Any) -> list[dict[str, Any]] | None:
    """Return the messages in a cell, or `None` if it holds something else."""
    if value is None or (isinstance(value, str) and not ("{" in value and _HAS_ROLE.search(value))):
        return None
    value = structured(value)
    if isinstance(value, dict) and isinstance(value.get("choices"), list) and value["choices"]:
        first = value["choices"][0]  # a server's whole reply
        value = first.get("message") if isinstance(first, dict) else None
    elif isinstance(value, dict) and list(value) == ["messages"]:
        value = value["messages"]
    messages = value if isinstance(value, list) else [value]
    return messages if messages and all(map(_role, messages)) else None


def read_chat(value: Any) -> Chat | None:
    """Return the conversation in a cell, or `None` if it holds no messages."""
    messages = messages_in(value)
    if messages is None:
        return None
    turns = [_turn(message) for message in messages]
    end = max((number for number, message in enumerate(messages, 1) if _is_asking(message)), default=0)
    *earlier, question = turns[:end] or [Message("user", "")]
    instructions = [turn for turn in turns[end:] if turn.role == "system"]
    said = [turn.content for turn in turns[end:] if turn.role != "system"]
    return Chat([*earlier, *instructions], question.content, _joined(said) if said else None)


def up_to_last_reply(value: Any) -> Any:
    """Return a chat log without the user's closing remarks, such as "thanks", and any other cell as it is.

    A closing turn that asks something stays, because the assistant then failed to reply to it.
    """
    messages = messages_in(value) or []
    replies = [place for place, message in enumerate(messages) if _role(message) == "assistant"]
    if not replies:
        return value
    end = replies[-1] + 1
    remarks = [_turn(message).content for message in messages[end:] if _is_asking(message)]
    is_closed = remarks and not any(re.search("[?？؟]", remark) for remark in remarks)
    return messages[:end] if is_closed else value


def has_media(value: Any) -> bool:
    """Say whether a cell holds messages or content parts with an image, a sound or a file among them."""
    if isinstance(value, str) and "type" not in value:
        return False
    parsed = structured(value)
    parts = [part for message in messages_in(value) or [] for part in _content(message)]
    parts += parsed if isinstance(parsed, list) else []
    return any(isinstance(part, dict) and part.get("type") in _MEDIA_PARTS for part in parts)


def is_closing_remark(text: str) -> bool:
    """Say whether a user's turn thanks the assistant or takes leave."""
    return bool(_CLOSING.search(text))


def parted(one: Chat, other: Chat) -> tuple[Chat | None, str, str]:
    """Return the opening that two conversations share, up to a turn of the user's, and the rest of each as text."""
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(one.asking, other.asking, strict=False))
    shared = [turn for turn, _ in alike]
    while shared and shared[-1].role != "user":
        shared.pop()

    def rest(chat: Chat) -> str:
        turns = [*chat.asking, Message("assistant", chat.reply or "")]
        return transcript(turns[len(shared) :])

    opening = Chat(shared[:-1], shared[-1].content, None) if shared else None
    return opening, rest(one), rest(other)


def reply_text(value: Any) -> str:
    """Return what the assistant said last, where a response is a list of messages, and otherwise the cell's text."""
    chat = read_chat(value)
    return content_text(value) if chat is None else chat.reply or ""


def content_text(value: Any) -> str:
    """Return the text of a list of content parts, and any other cell as it is."""
    if isinstance(value, str) and "type" not in value:
        return verbatim(value)
    parsed = structured(value)
    parts = parsed if isinstance(parsed, list) else [parsed]
    if parts and all(map(_is_part, parts)) and any(map(_is_text, parts)):
        return _parts_text(parts)
    return verbatim(value)


def transcript(turns: list[Message]) -> str:
    """Write a conversation as text, for a judge to read."""
    return "".join(f"\n{turn.role.capitalize()}: {turn.content}" for turn in turns)


def _role(message: Any) -> Role | None:
    if not isinstance(message, dict) or not any(key in message for key in (*_CONTENT_KEYS, "tool_calls")):
        return None
    name = next((message[key] for key in _ROLE_KEYS if key in message), None)
    return _ROLES.get(name.lower()) if isinstance(name, str) else None


def _content(message: dict[str, Any]) -> list[Any]:
    content: Any = next((message[key] for key in _CONTENT_KEYS if message.get(key) is not None), [])
    return content if isinstance(content, list) else [content]


def _is_asking(message: dict[str, Any]) -> bool:
    """Say whether the user wrote a message. Anthropic's format also gives a tool's result in a turn of the user's."""
    is_result = any(isinstance(part, dict) and part.get("type") == "tool_result" for part in _content(message))
    return _role(message) == "user" and not is_result


def _turn(message: dict[str, Any]) -> Message:
    text = _parts_text(_content(message))
    if calls := message.get("tool_calls"):
        text = _joined([text, f"Tool calls: {verbatim(calls)}"])
    role = _role(message)
    if role is None or role == "tool":
        return Message("user", f"Tool result: {text}")
    return Message(role, text)


def _is_part(part: Any) -> bool:
    kinds = (*_TEXT_PARTS, *_THOUGHT_PARTS, *_TOOL_PARTS, *_MEDIA_PARTS)
    return isinstance(part, dict) and part.get("type") in kinds


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)


def _parts_text(parts: list[Any]) -> str:
    texts = []
    for part in parts:
        kind = part.get("type") if isinstance(part, dict) else None
        if kind in _MEDIA_PARTS:
            raise InputError(f"a message has a part of type {kind}, and precog sends only text; describe it in words")
        if kind not in _THOUGHT_PARTS:
            texts.append(verbatim(part["text"] if _is_text(part) else part))
    return "\n".join(filter(None, texts))


def _joined(texts: list[str]) -> str:
    return "\n\n".join(filter(None, texts))
