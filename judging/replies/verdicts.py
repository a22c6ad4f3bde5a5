"""Read whether a judge called an answer correct."""

import re
from typing import Literal

from precog.judging.markup import conclusions, is_json, is_tentative, reply_of, sentences, unstyled

Verdict = Literal["correct", "incorrect"]

_CONCLUSION = "verdict|judge?ment|decision|conclusion|grade|result|evaluation|assessment"
_FIELDS = rf"(?:final[ _]?)?(?:{_CONCLUSION}|label|answer)|(?:is[ _]?)?correct(?:ness)?"
_MARKERS = f"{_CONCLUSION}|final answer|correctness|(?:is_)?correct(?=:)"
_RIGHT, _WRONG = "correct|accurate|(?<!the )(?<!all )right", "incorrect|inaccurate|wrong"
_NEGATION = r"(?:\bnot|n't|\bnever|\bcannot|\bpartial?ly|\bpartly|\balmost|\bnearly)[\s_-]+"
_FILLER = r"(?:(?:be|\w+ly|quite|seem|appear|look|considered|give|get|the|at all|to) ){0,3}"
_LABEL = re.compile(rf"(?i)({_NEGATION}{_FILLER})?(?<![^\W_])(?:({_RIGHT})|{_WRONG})\b")
_ECHO = re.compile(rf"(?i)\b(?:{_RIGHT}|{_WRONG})\W{{0,3}}(?:/|\||\bn?or\b)\W{{0,3}}(?:{_RIGHT}|{_WRONG}|not)\b")
_YES_NO: dict[str, Verdict] = {"true": "correct", "yes": "correct", "pass": "correct"}
_YES_NO |= {"false": "incorrect", "no": "incorrect", "fail": "incorrect"}
# In `the correct answer is 14` the word describes the reference; in `the student got the correct answer` it doesn't.
_DESCRIBES = re.compile(
    r"(?i)\s+(?:final )?(?:answer|option|choice|value|result|solution|response|one|number|total|letter|approach"
    r"|method|step|formula|way|calculation|reasoning|unit)s?\b(?=\W*\w|$)"
)
_GIVEN = re.compile(
    r"(?i)\b(?:gave|gives|got|has|chose|reache[sd]|arrive[sd] at|provide[sd]|th(?:is|at) is) (?:the|an?) $"
)
_ABOUT_A_PART = re.compile(r"(?i)\b(?:steps?|approach|method|reasoning|setup|formula|at first|initially)\b")
_ABOUT_THE_ANSWER = re.compile(r"(?i)\b(?:student|answer|response|solution)\b")
_DOUBTED = re.compile(r"(?i)\b(?:don't|do not) (?:think|believe)\b")


def read_verdict(text: str | None) -> Verdict | None:
    """The last marked conclusion decides; without one, the prose does. A reply that doesn't commit gives `None`."""
    reply = unstyled(reply_of(text))
    for marker, marked in conclusions(reply, _FIELDS, _MARKERS):
        content = marked.strip(" \t\"'[]()<>{}$#-✅❌✓✗")
        if _ECHO.match(content):
            return None
        if (found := _LABEL.match(content)) and not _DESCRIBES.match(content, found.end()):
            return _verdict(found)
        word = re.split(r"[.,;!]", content)[0].strip().lower()
        if "correct" in marker:
            word = {"1": "yes", "0": "no"}.get(word, word)
        if word in _YES_NO and "answer" not in marker:
            return _YES_NO[word]
        if marker.endswith(("verdict", "judgement", "judgment")):
            return _in_prose(content)
    return None if is_json(reply) else _in_prose(reply)


def _verdict(found: re.Match[str], doubted: bool = False) -> Verdict:
    return "correct" if bool(found[2]) ^ bool(found[1]) ^ doubted else "incorrect"


def _in_prose(reply: str) -> Verdict | None:
    """A label that stands alone outranks one in a clause, and one about the answer outranks the rest."""
    ranked: list[tuple[int, int, Verdict]] = []
    for sentence in (sentence for sentence in sentences(reply) if not _ECHO.search(sentence)):
        for clause in re.split(r"[,;:]|\s[-–—]\s|\b(?:but|because|since|although|so)\b", sentence):
            for found in _LABEL.finditer(clause):
                before, after = clause[: found.start()], clause[found.end() :]
                if is_tentative(before, sentence) or (_ABOUT_A_PART.search(before) and "answer" not in before):
                    continue
                if _DESCRIBES.match(after) and not (found[1] or _GIVEN.search(before)):
                    continue
                rank = 2 if not re.search(r"\w", before + after) else int(bool(_ABOUT_THE_ANSWER.search(clause)))
                ranked.append((rank, len(ranked), _verdict(found, bool(_DOUBTED.search(before)))))
    return max(ranked)[2] if ranked else _YES_NO.get(reply.strip(" .!\n").lower())
