"""Decide, without a model, whether a response gives the reference answer."""

import re
from collections.abc import Sequence

from precog.judging.equivalence import NUMBER, are_equivalent, as_number
from precog.judging.markup import boxes, fields, reply_of, sentences, unstyled

_MARKER = re.compile(
    r"(?im)(?:\b(?:answer|correct (?:option|choice))(?: to (?:the|this) \w+)?(?:\s*[:=]|\s+(?:is|would be|must be)\b:?)"
    r"|^A:|^####(?= *\W?[\d.,/]+\s*$)|^#+ final answer\b)\s*(?=([^\n]{1,300}))"
)
_UNANSWERABLE = re.compile(
    r"(?i)\b(?:can(?:not|'t)|impossible to|unable to|not possible to) (?:be )?(?:\w+ly )?"
    r"(?:determin|answer|solv|calculat|know)"
    r"|\b(?:not enough|insufficient|missing) information|\bunanswerable"
    r"|\b(?:not|n't) (?:\w+ )?enough information|^none\W*$"
)
_OPTION = r"(?i:option|choice)\s*\(?([A-Za-z]|[1-9])\b"
# `A` and `I` are words too, so before another word they count only if that word explains a choice.
_LETTER = r"\(([A-Za-z])\)|(?<![\w'.-])([B-HJ-Z]|[AI](?! (?!is\b|because|since|as\b|or\b|and\b)\w))(?![\w'-])"
_CHOICE = re.compile(f"{_OPTION}|{_LETTER}")
_HEDGE = re.compile(r"\W{0,3}(?:or|and|/)\W{1,3}[A-J]\b(?! is)")
_CHOSEN = re.compile(
    r"(?i:\b(?:choose|pick|select|go with))\s+(?=(.{1,20}))"
    r"|\b([A-J]|[Oo]ption ?\d)\)? is (?:the )?(?:correct|right|best)"
)


def check_answer(
    reference: str | Sequence[str], response: str | None, *, options: Sequence[str] = (), question: str = ""
) -> bool | None:
    """Say whether the final answer in `response` is `reference`, or any of a list of references."""
    references = [reference] if isinstance(reference, str) else reference
    return any(answers_match(one, response) for one in references)


def answers_match(reference: str, response: str | None) -> bool:
    """Whether the final answer in `response` is `reference`: an option's letter, a number, maths or a short text.

    The reference `None` marks a question that can't be answered. Maths that differs in more than its spelling is
    compared by math-verify, from the `[judge]` extra.
    """
    expected, reply = _bare(str(reference)), reply_of(response, fold=False)
    if not expected or not reply:
        return False
    if letter := re.fullmatch(r"\(?([A-J])\)?", expected):
        return _chosen_letter(unstyled(reply)) == letter[1]
    stated = _stated_answers(reply)
    if expected == "None":
        return bool(_UNANSWERABLE.search(stated[0][1] if stated else " ".join(sentences(reply)[-2:])))
    if stated and stated[0][0]:
        return _gives(expected, stated[0][1], whole=True)
    if as_number(expected) is None:
        return _gives(expected, sentences(stated[0][1])[0] if stated else sentences(reply)[-1], whole=False)
    for _, text in stated:
        if NUMBER.search(text) or "\\" in text:
            return _gives(expected, sentences(text)[0], whole=False)
    numbers = [found[0] for found in NUMBER.finditer(re.sub(r"(?i)\bstep \d+", "", reply))]
    return bool(numbers) and are_equivalent(expected, numbers[-1])


def _bare(reference: str) -> str:
    """A reference may be a worked solution that ends in `#### 72` or a box."""
    return [reference.rpartition("####")[2].strip(), *(content for _, content in boxes(reference))][-1]


def _stated_answers(reply: str) -> list[tuple[bool, str]]:
    """Last first. True marks a box or a field, which holds the answer and nothing else, and outranks prose."""
    enclosed = [*boxes(reply), *((end, value) for end, _, value in fields(reply, "(?:final[ _]?)?answer"))]
    if enclosed:
        return [(True, max(enclosed)[1])]
    return [(False, text) for text in reversed(_MARKER.findall(reply.replace("**", ""))) if text.strip()]


def _gives(expected: str, text: str, whole: bool) -> bool:
    if as_number(expected) is None and not re.search(r"[\d\\^=+]", expected):
        words, wanted = (" ".join(re.findall(r"\w+", unstyled(t).casefold())) for t in (text, expected))
        return bool(
            re.search(rf"(?:^|\b(?:is|the) ){re.escape(wanted)}$|^{re.escape(wanted)} (?:because|since)\b", words)
        )
    if not whole and (maths := re.findall(r"\$\$?([^$]*[\\^(][^$]*)\$|\\\((.+?)\\\)", text)):
        text = "".join(maths[0])
    elif as_number(expected) is not None and not re.search(r"[\\^√π]|sqrt|\d\s*[(]\d|^\s*[(\[].*,", text):
        # In `600 - 407 = 193 votes` the answer follows the last equals sign; `3 or 4` is no answer.
        result = text.rpartition("=")[2]
        found = NUMBER.search(result)
        if not found or re.match(r"\s*(?:or|,|and)\s+\W?\d", result[found.end() :]):
            return False
        text = found[0]
    elif not whole:
        text = re.split(r"\b(?:is|are|at|be|get|equals)\s", text)[-1]
    return are_equivalent(expected, text)


def _chosen_letter(reply: str) -> str | None:
    stated = [text for _, text in _stated_answers(reply)]
    stated += ["".join(groups) for groups in reversed(_CHOSEN.findall(reply))]
    for text in stated:
        if letter := _lone(text) or _letter(_CHOICE.search(sentences(text)[0] if text.strip() else ""), text):
            return letter
    opening = reply.lstrip(" \n\"'[")
    if letter := _lone(re.split(r"[\n:.)]", opening)[0]) or _letter(_CHOICE.match(opening), opening):
        return letter
    mentioned = {_letter(found, reply) for found in _CHOICE.finditer(reply)}
    return mentioned.pop() if len(mentioned) == 1 else _lone(reply.splitlines()[-1] if reply else "")


def _lone(text: str) -> str | None:
    found = re.fullmatch(r"\W*([A-Za-z1-9])\W*", text)
    return _as_letter(found[1]) if found else None


def _letter(found: re.Match[str] | None, text: str) -> str | None:
    """Two options at once are no choice; `?` matches no reference."""
    if not found:
        return None
    return "?" if _HEDGE.match(text, found.end()) else _as_letter(next(group for group in found.groups() if group))


def _as_letter(label: str) -> str:
    """Options may be numbered where the reference is a letter."""
    return chr(ord("A") + int(label) - 1) if label.isdigit() else label.upper()
