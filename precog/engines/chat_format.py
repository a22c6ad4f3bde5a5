"""Between messages and a local model's tokens."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from jinja2 import TemplateError

from precog.engines.protocol import Reply, Request

_OPEN_BLOCK = re.compile(r"<think>\s*$")
_MARKS_THINKING = re.compile(r"(?i)think|channel|<\|message")


@dataclass(frozen=True)
class Prompt:
    tokens: list[int]
    room: int
    """How many tokens the reply may have: the budget, or what the context leaves."""
    opens_thinking: bool

    def completed(self, text: str) -> str:
        """A block that the template opened is shown as open, or cut-off reasoning would pass for a reply."""
        return f"<think>{text}" if self.opens_thinking else text

    def too_long(self) -> Reply:
        return Reply(finish="too long", error=f"the prompt's {len(self.tokens):,} tokens leave no room in the context")


class ChatFormat:
    def __init__(self, tokenizer: Any, context: int) -> None:
        self._tokenizer, self._context = tokenizer, context
        added = getattr(tokenizer, "added_tokens_decoder", {}).values()
        special = {*tokenizer.all_special_tokens, *(token.content for token in added if token.special)}
        self._special = re.compile("|".join(map(re.escape, sorted(special, key=len, reverse=True))) or "(?!)")

    def prompt(self, request: Request) -> Prompt:
        messages = [{"role": role, "content": self._defused(content)} for role, content in request.messages]
        if templated := bool(getattr(self._tokenizer, "chat_template", None)):
            text = self._templated(messages, request.thinking)
        else:
            text = "".join(f"{m['role'].title()}: {m['content']}\n\n" for m in messages) + "Assistant:"
        tokens = list(self._tokenizer.encode(text, add_special_tokens=not templated))
        room = self._context - len(tokens)
        room = 0 if room < min(request.max_tokens, 8) else min(room, request.max_tokens)
        return Prompt(tokens, room, bool(_OPEN_BLOCK.search(text[-50:])))

    def text(self, tokens: list[int]) -> str:
        """Some tokenizers count think tags as special, so those are kept."""
        text = str(self._tokenizer.decode(tokens, skip_special_tokens=False))
        return self._special.sub(lambda found: found[0] if _MARKS_THINKING.search(found[0]) else "", text)

    def _defused(self, content: str) -> str:
        """Text that spells a control token stays text, and can't end its turn."""
        return self._special.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", content)

    def _templated(self, messages: list[dict[str, str]], thinking: bool) -> str:
        options: dict[str, Any] = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": thinking}
        options["date_string"] = "26 Jul 2024"  # Llama 3.2 would put in today's, and change the prompt under its key
        if messages[0]["role"] != "system":
            return str(self._tokenizer.apply_chat_template(messages, **options))
        with suppress(TemplateError):
            text = str(self._tokenizer.apply_chat_template(messages, **options))
            if messages[0]["content"].strip() in text:
                return text
        # Some templates refuse a system turn, and some put their own in its place.
        joined = {"role": "user", "content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}
        return self._templated([joined, *messages[2:]], thinking)
