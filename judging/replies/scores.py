"""Read the score that a judge gave."""

import re

from precog.judging.markup import conclusions, is_json, is_tentative, reply_of, sentences, unstyled

_NAME = r"(?:(?:final|overall|total)[ _]?)?(?:score|rating|grade|mark)"
_MARKERS = rf"{_NAME}(?= ?\([^()\n]*\))?|overall|result|verdict|final answer"
_NUMBER = r"(?<![\w.])-?(?:\d+(?:[.,]\d+)?|\.\d+)(?!\d|[.,]\d|[a-z])"
_SCORE = re.compile(rf"(?i)({_NUMBER})(?:\s*(?:/|out of)\s*(\d+(?:\.\d+)?)|(\s*(?:[-–]|to|or)\s*\d)|(%))?")
_SCALE = re.compile(
    r"(?i)\(\s*(?:out of \d+|\d+\s*(?:[-–]|to)\s*\d+)\s*\)|(?:on |using )?(?:an? |the )?"
    r"(?:scale (?:of|from) -?\d+\s*(?:[-–]|to)\s*\d+|-?\d{1,4}\s*(?:[-–]|-?to-?)\s*\d+ scale|\d{1,4}-point scale)"
)
_GIVES = re.compile(
    r"(?i)\b(?:(?:score|rating|grade) of|(?:rate[sd]?|scor(?:e|es|ed)|giv(?:e|es|ing)|award|assign|deserves|earns|gets)"
    rf"(?: (?:it|this|that|the \w+|this \w+))?(?: (?:as|at))?(?: an?)?)\s+(?={_NUMBER})"
)
_WORDS = "zero one two three four five six seven eight nine ten".split()


def read_score(text: str | None, low: float, high: float) -> float | None:
    """The last marked score decides. One outside `low` to `high`, or on another scale, gives `None`."""
    reply = re.sub(r" +(?=[ :])", "", _SCALE.sub("", unstyled(reply_of(text))))
    marked = [(marker, content.lstrip(" \"'[(<${")) for marker, content in conclusions(reply, _NAME, _MARKERS)]
    # An overall score outranks those of single aspects, wherever it stands.
    for marker, content in sorted(marked, key=lambda pair: not pair[0].startswith(("final", "overall", "box"))):
        content = re.sub(r"\\d?frac\{([\d.]+)\}\{(\d+)\}", r"\1/\2", re.sub(r"(?i)^an? ", "", content))
        if found := _SCORE.match(content):
            return _on_scale(found, low, high)
        if (word := content.lower().strip(" .\"'")) in _WORDS:
            return _within(_WORDS.index(word), low, high)
        if re.fullmatch(_NAME, marker) and re.match(r"(?i)(?:nan|null|none|n/a|-?inf)", content):
            return None
    if is_json(reply):
        return None
    for sentence in reversed(sentences(reply)):
        given = [cue for cue in _GIVES.finditer(sentence) if not is_tentative(sentence[: cue.start()], sentence)]
        if given and (found := _SCORE.match(sentence, given[-1].end())):
            return _on_scale(found, low, high)
    return _unmarked(reply, low, high)


def _unmarked(reply: str, low: float, high: float) -> float | None:
    """A number counts if it opens the reply, closes it on a line of its own, or comes with the scale's top."""
    lines = [line.strip(" \t\"'[]()$") for line in reply.strip(" ,").splitlines() if line.strip()] or [""]
    if found := _SCORE.fullmatch(lines[-1].rstrip(".")):
        return _on_scale(found, low, high)
    listed = re.match(r"1[.)] ", lines[0]) and any(re.match(r"2[.)] ", line) for line in lines)
    if (found := _SCORE.match(lines[0])) and re.match(r"\s*(?:$|[-–—.,:(]|stars?|points?$)", lines[0][found.end() :]):
        return None if listed else _on_scale(found, low, high)
    fractions = [found for found in _SCORE.finditer(reply) if found[2] and float(found[2]) == high]
    counted = fractions and re.match(r" (?:of |\w+s\b)", reply[fractions[-1].end() :].replace(" stars", ""))
    return _on_scale(fractions[-1], low, high) if fractions and not counted else None


def _on_scale(found: re.Match[str], low: float, high: float) -> float | None:
    number, out_of, is_range, percent = found.groups()
    if is_range or (out_of and float(out_of) != high) or (percent and high != 100):
        return None
    return _within(float(number.replace(",", ".")), low, high)


def _within(score: float, low: float, high: float) -> float | None:
    return float(score) if low <= score <= high else None
