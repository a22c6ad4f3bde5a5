"""Read which of two responses a judge preferred."""

import re
from typing import Literal

from precog.judging.markup import conclusions, is_json, is_tentative, reply_of, sentences, unstyled

Choice = Literal["A", "B", "tie"]

_NAMES = r"(?:final[ _]?)?(?:verdict|winner|choice|preference|preferred|decision|judge?ment|answer|better(?:[ _]\w+)?)"
_NOUN = r"(?i:(?:response|assistant|answer|output|model|option|candidate|solution|summary)[ _])"
# A bare `A` before a word is the article, unless that word is a verb.
_SIDE = (
    rf"(?:{_NOUN}\(?([ABab12])\b\)?|\(([ABab])\)"
    r"|\b(B|A(?! (?!is\b|was\b|wins|seems|over\b|to\b|because|as\b|since|and\b|or\b)\w))\b)"
)
_TIE = r"(?i:(?:an? |it's a |it is a )?(?:tie|tied|draw)\b|equal\b|both\W*$|neither\W*$|A\s*=\s*B\b)"
_ECHO = re.compile(rf"{_SIDE}\W{{0,3}}(?:/|\||, |\bor\b)\W{{0,3}}(?:{_SIDE}|tie)")
_DEGREE = r"(?: (?:the|much|far|\w+ly|a bit|somewhat|overall))*"
_STATEMENTS = [
    (
        rf"{_SIDE}(?:'s \w+)? (?:is|was|seems){_DEGREE} (?:better|best|superior|preferred|preferable|stronger|winner)",
        True,
    ),
    (rf"{_SIDE} (?:wins|beats|outperforms)\b", True),
    (rf"(?i:\b(?:prefer|choose|pick|select|go with|favou?r)) {_SIDE}", True),
    (rf"(?i:\b(?:better|best|stronger|preferred) \w+ is) {_SIDE}", True),
    (rf"{_SIDE} (?:is|was|seems){_DEGREE} (?:worse|inferior|weaker)", False),
]
_EVEN = re.compile(
    r"(?i)(?<!not )(?<!n't )\b(?:a (?:tie|draw)|equally (?:good|bad|helpful|strong|poor)|are (?:tied|equal))\b"
    r"|\bneither (?:\w+ )?is (?:\w+ly )?better"
)


def read_choice(text: str | None) -> Choice | None:
    """The last marked choice decides. A reply that makes none gives `None`, which is not a tie."""
    reply = unstyled(reply_of(text))
    if re.search(r"\[\[A\]\]\W{0,3}(?:or|/|,)\W{0,3}\[\[B\]\](?!.*\[\[[AB]\]\])", reply, re.DOTALL):
        reply = re.sub(r"\[\[\w+\]\]", "", reply)  # the instructions, repeated
    for marker, marked in conclusions(reply, _NAMES, _NAMES):
        content = marked.strip(" \t\"'[]<{}$.")
        if _ECHO.match(content):
            return None
        # MT-Bench writes a tie as [[C]], and Arena-Hard a win as [[A>>B]].
        if re.match(_TIE, content) or (marker == "box" and content == "C"):
            return "tie"
        if found := re.match(_SIDE, content.upper() if len(content) == 1 else content):
            return _in_prose(content) or _side(found, not re.match(r"\s*<", content[found.end() :]))
    if is_json(reply):
        return None
    opening = re.split(r"[.\n:]|\s[-–—]\s", reply.strip(" \"'[]"))[0].strip(" \"'[]")
    lone = re.fullmatch(_SIDE, opening.upper() if len(opening) == 1 else opening)
    heading = reply[len(opening) :].startswith(":")
    return _in_prose(reply) or ("tie" if re.fullmatch(_TIE, opening) else _side(lone) if lone and not heading else None)


def _side(found: re.Match[str], wins: bool = True) -> Choice:
    first = next(group for group in found.groups() if group) in "Aa1"
    return "A" if first == wins else "B"


def _in_prose(reply: str) -> Choice | None:
    for sentence in reversed(sentences(reply)):
        stated: list[tuple[int, Choice]] = [(found.start(), "tie") for found in _EVEN.finditer(sentence)]
        for pattern, wins in _STATEMENTS:
            stated += [(found.start(), _side(found, wins)) for found in re.finditer(pattern, sentence)]
        for start, choice in sorted(stated, reverse=True):
            lead_in = re.split(r",|\bbut\b", sentence[:start])[-1]
            if not is_tentative(lead_in, sentence) and not re.search(r"\bnot\b|n't\b|\bcannot\b", lead_in):
                return choice
    return None
