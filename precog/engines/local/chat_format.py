"""Between messages and a local model's tokens."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from precog.engines.protocol import Reply, Request

_OPEN_BLOCK = re.compile(r"<think>\s*$")
_MARKS_THINKING = re.compile(r"(?i)think|channel|<\|message")
# Templates would put in today's date, and so change the prompt under its key.
_FIXED_DATE = datetime(2024, 7, 26)
_DATE_STRING = "26 Jul 2024"
_DATE_FIELDS = {f"%{letter}": _FIXED_DATE.strftime(f"%{letter}") for letter in "aAbBcdHIjmMpSwxXyYzZ"} | {
    "%-d": "26",
    "%e": "26",
    "%-m": "7",
    "%F": "2024-07-26",
    "%T": "00:00:00",
}
# transformers passes only plain data to a template, so its clock is replaced inside the template's own text.
_FIXED_CLOCK = (
    "{% macro strftime_now(format) %}{{ format"
    + "".join(f" | replace('{field}', '{value}')" for field, value in _DATE_FIELDS.items())
    + " }}{% endmacro %}\n"
)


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
    """Turns a request into a model's tokens by its chat template, and the tokens of its reply back into text."""

    def __init__(self, tokenizer: Any, context: int) -> None:
        self._tokenizer, self._context = tokenizer, context
        self._has_template = bool(getattr(tokenizer, "chat_template", None))
        added = []
        with suppress(AttributeError, NotImplementedError):  # Mistral's tokenizers keep no such list
            added = list(tokenizer.added_tokens_decoder.values())
        special = {*tokenizer.all_special_tokens, *(token.content for token in added if token.special)}
        self._special = re.compile("|".join(map(re.escape, sorted(special, key=len, reverse=True))) or "(?!)")

    def prompt(self, request: Request) -> Prompt:
        messages = [{"role": role, "content": self._defused(content)} for role, content in request.messages]
        if self._has_template:
            text = self._templated(messages, self._options(request))
            tokens = list(self._tokenizer.encode(text, add_special_tokens=False))
        elif self._formats_in_code:
            text, tokens = "", self._formatted_in_code(messages)
        else:
            text = "".join(f"{m['role'].title()}: {m['content']}\n\n" for m in messages) + "Assistant:"
            tokens = list(self._tokenizer.encode(text))
        room = self._context - len(tokens)
        room = 0 if room < min(request.max_tokens, 8) else min(room, request.max_tokens)
        return Prompt(tokens, room, bool(_OPEN_BLOCK.search(text[-50:])))

    def text(self, tokens: list[int]) -> str:
        """Some tokenizers count think tags as special, so those are kept."""
        return self._special.sub(
            lambda found: found[0] if _MARKS_THINKING.search(found[0]) else "", self._decoded(tokens)
        )

    def spelled(self, token: int) -> str:
        """With its leading space, which SentencePiece drops from the first token that it decodes."""
        return self._decoded([self._a_letter, token]).lstrip().removeprefix("a")

    def _decoded(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=self._decodes_to_pieces))

    @cached_property
    def _decodes_to_pieces(self) -> bool:
        """Asked to keep special tokens, Mistral's SentencePiece gives `▁It▁is` for `It is`."""
        return "▁" in self._tokenizer.decode([self._a_letter], skip_special_tokens=False)

    @cached_property
    def _a_letter(self) -> int:
        return int(self._tokenizer.encode("a", add_special_tokens=False)[-1])

    @cached_property
    def _formats_in_code(self) -> bool:
        """Mistral's own tokenizers, which vLLM prefers, have no template. Nor has a base model's, but it raises."""
        with suppress(ValueError):
            return bool(self._formatted_in_code([{"role": "user", "content": "Hello"}]))
        return False

    def _formatted_in_code(self, messages: list[dict[str, str]]) -> list[int]:
        """Their text doesn't encode back to the same tokens, so the tokens are asked for."""
        return list(self._tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False))

    def _defused(self, content: str) -> str:
        """Text that spells a control token stays text, and can't end its turn."""
        return self._special.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", content)

    def _options(self, request: Request) -> dict[str, Any]:
        options = {
            "chat_template": _FIXED_CLOCK + self._tokenizer.get_chat_template(),
            "tokenize": False,
            "add_generation_prompt": True,
            "enable_thinking": request.thinking,
            "date_string": _DATE_STRING,
        }
        if request.effort:
            options["reasoning_effort"] = request.effort
        return options

    def _templated(self, messages: list[dict[str, str]], options: dict[str, Any]) -> str:
        if messages[0]["role"] != "system":
            return str(self._tokenizer.apply_chat_template(messages, **options))
        with suppress(TemplateError):
            text = str(self._tokenizer.apply_chat_template(messages, **options))
            if messages[0]["content"].strip() in text:
                return text
        # Some templates refuse a system turn, and some put their own in its place.
        joined = {"role": "user", "content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}
        return self._templated([joined, *messages[2:]], options)
