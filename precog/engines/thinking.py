"""Tell a model's reply from the reasoning that came before it."""

import re
from typing import NamedTuple


class _Delimiters(NamedTuple):
    opening: str
    closing: str


_THINK_TAG = r"(?:\w{1,12}[:_])?think(?:ing)?(?::\w{1,20})?"
_OF_MODELS = [
    # DeepSeek, Qwen and most others. Seed, MiniMax and LongCat put their name in the tag, as in `<seed:think>`.
    _Delimiters(rf"< ?{_THINK_TAG} ?>", rf"</ ?{_THINK_TAG} ?>"),
    # gpt-oss's harmony format, whose final channel may name a format.
    _Delimiters(r"<\|channel\|> ?analysis", r"<\|channel\|> ?final(?: ?<\|constrain\|>)? ?\w{0,12} ?<\|message\|>"),
    # Harmony, once a decoder has dropped its special tokens and left the names of the channels glued to the text.
    _Delimiters(
        r"(?-i:\A(?:assistant)?analysis(?=[A-Z\d]))",
        r"(?-i:assistantfinal(?: ?json(?=\s?[{\[]))?|\Afinal(?=[A-Z\d{\[*]))",
    ),
    _Delimiters(r"<\|channel>", r"<channel\|>"),  # Gemma 4
    _Delimiters(r"<unused94>", r"<unused95>"),  # MedGemma
    _Delimiters(r"◁think▷", r"◁/think▷"),  # Kimi
    _Delimiters(r"<\|open\|>think<\|sep\|>", r"<\|close\|>think<\|sep\|>"),  # Kimi K3
    _Delimiters(r"\[THINK\]", r"\[/THINK\]"),  # Mistral
    _Delimiters(r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Cohere
    _Delimiters(r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    _Delimiters(r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    _Delimiters(r"<\|content_thinking\|>", r"<\|content_text\|>"),  # Inkling
    _Delimiters(r"to=self<\|message\|>", r"to=user<\|message\|>"),  # Muse
    _Delimiters(r"\AHere is my thought process:", r"Here is my response:"),  # Granite
]
_ASKED_TAG = r"(?:thoughts?|reasoning|scratchpad|inner_monologue)"
_OF_PROMPTS = [_Delimiters(rf"< ?{_ASKED_TAG} ?>", rf"</ ?{_ASKED_TAG} ?>")]

_FRAMING = re.compile(
    r"""
      <\|start\|>(?:assistant)?
    | <\|(?:open|close)\|>(?:response|message)<\|sep\|>
    | <\|(?:START|END)_(?:RESPONSE|TEXT|OF_TURN_TOKEN)\|>
    | <\|(?:begin|end)_of_(?:solution|box|msg)\|>
    | <\|(?:end|return|im_end|eot|eot_id|end_message|message_model|assistant_end)\|>
    | <turn\|> | <end_of_turn> | <seed:eos>
    | \Athought\n                       # what is left of Gemma 4's empty block without its special tokens
    """,
    re.VERBOSE,
)


def _any_of(delimiters: list[str]) -> re.Pattern[str]:
    """Return a pattern for these delimiters. One between backticks or quotation marks is only being spoken of."""
    either = "|".join(delimiters)
    return re.compile(rf"""(?<![`"'])(?:{either})|(?:{either})(?![`"'])""", re.IGNORECASE)


# A model's own block goes first, because it may hold a draft of the tags that a prompt asks for.
_BLOCKS = [
    (_any_of([pair.opening for pair in pairs]), _any_of([pair.closing for pair in pairs]))
    for pairs in (_OF_MODELS, _OF_PROMPTS)
]


def without_thinking(text: str) -> str:
    """Return the reply alone, without the model's reasoning or the special tokens that frame its turn.

    Some chat templates supply the opening delimiter, so a closing one alone ends a block. A block that is never
    closed was cut off, and nothing in it is a reply.
    """
    for opening, closing in _BLOCKS:
        text = _outside_blocks(text.strip(), opening, closing)
    return _FRAMING.sub("", text).strip()


def _outside_blocks(text: str, opening: re.Pattern[str], closing: re.Pattern[str]) -> str:
    *closed, last = closing.split(text)
    # Text ahead of an opening delimiter is part of the reply; the rest of a closed piece is reasoning.
    kept = [piece[: found.start()] for piece in closed if (found := opening.search(piece))]
    kept.append(opening.split(last, maxsplit=1)[0])
    return "\n".join(kept)
