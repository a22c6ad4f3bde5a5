"""Find the places where a judge marks a conclusion, such as `Verdict:`, `[[...]]` or a box, and say what each is of."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from precog.judging.replies.prose import is_asserted, last_clause, sentence_before
from precog.judging.replies.text import boxes

BRACKETS = "[[]]"
BOX = "\\boxed"
RESULT = "[RESULT]"
LAST_LINE = "last line"

_LONGEST_CONTENT = 300
_BRACKETED = re.compile(r"(?<![\w\]])\[\[([^\[\]\n]{1,40})\]\](?! ?(?:if|for (?:a|an|the) |means|when)\b)")
_RESULT = re.compile(r"(?i)\[(?:RESULT|VERDICT|SCORE)\]:?\s*")
_OFFERED_TOGETHER = re.compile(r"(?:\[\[[^\[\]\n]{1,9}\]\](?:,? or |, | ?/ ?)){1,9}\[\[[^\[\]\n]{1,9}\]\]")
_REJECTED = re.compile(
    r"(?i)(?:\bnot|n't|\bthan|\binstead of|\bnever|\be\.g\.|\bfor example|\bsuch as)(?: \w+){0,2}\W*$"
)
_FINAL = r"final|overall|total|revised|updated|corrected|actual|real|true|adjusted|new|official"
_PLAIN_LEAD_IN = re.compile(
    rf"""(?: ^ | [^\w\ '] | \b(?:my|our|the|a|an|so|and|thus|hence|therefore|then|is|with|judge|grader|evaluator)(?:'s)? )
    \ ? (?:(?:{_FINAL}|own|evaluation|grading|numeric|numerical|assigned)\ )* $
    | \b(?:{_FINAL})\ \w+\ $""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_THE_JUDGES = re.compile(
    r"""(?:
      \b(?: its | their | his | her | your | this | that | student | candidate | reference | gold | expected | human
          | claimed | self | suggested | example | draft | initial | preliminary | tentative | provisional | previous
          | earlier | first | original | max | maximum | min | minimum | passing | possible | highest | lowest
          | confidence | worse | worst | losing | wrong | rejected )
      | (?<!judge)(?<!grader)(?<!evaluator)(?<!summary)(?<!response)'s
    )[ -](?:(?:final|overall|total|own)\ )?$""",
    re.IGNORECASE | re.VERBOSE,
)
_WHOLE = re.compile(
    r"(?i)\b(?:response|answer|summary|submission|reply|solution|output|overall|final|this|it)$|\d[-–/ ]|/|\bor\b|\bof \d"
)
_NUMBERED_PART = re.compile(r"(?i)\b(?:step|claim|part|criterion|sentence|statement|item|test|turn) \(?(?:\d+|[a-e])\b")
_TITLE = re.compile(r"[#\d.) ]*[A-Za-z]+(?: [\w&]+){0,2}:?")
_TITLE_OF_THE_WHOLE = re.compile(
    rf"(?i)\b(?:{_FINAL}|conclusion|summary|verdict|score|rating|grade|result|decision|re-?check\w*|on|after)\b"
)
_ABOUT_THE_STUDENT = re.compile(r"(?i)\b(?:student|answers?|response|reference|solution|assistant|picks|gets?|got)\b|=")
_ABOUT_THE_JUDGMENT = re.compile(r"(?i)\b(?:my|I|score|rating|grade|verdict|better|winner)\b")
_NESTED_LINE = re.compile(r"(?: {2,}|\t| ?[-•] )")


class Scope(Enum):
    """What a mark is a conclusion about."""

    WHOLE = auto()
    NESTED = auto()
    """It is indented or in a list, so it is about the whole only if nothing else is."""
    PART = auto()


class Mark(NamedTuple):
    """One marked conclusion."""

    start: int
    """Where its content starts."""
    name: str
    content: str
    scope: Scope = Scope.WHOLE
    is_sentence: bool = False
    """It reads `the verdict is ...`, which need not lead to a label."""
    is_the_judges: bool = False
    """It reads `my choice`, and so is no remark about the student's."""
    is_overall: bool = False


def marker_pattern(names: str) -> re.Pattern[str]:
    """Compile the pattern of a marker that has one of these names."""
    return re.compile(
        rf"""(?<![\w-])(?P<name>{names})
        (?: \ ?\((?P<note>[^()\n]{{1,30}})\) | \ (?:for|on|of)\ (?P<topic>[A-Za-z][\w'\ ]{{0,30}}?) )?
        (?: \ ?(?:[:=?]|->|→)[:>]? | \ [-–]\  | \ ?—
          | \ (?P<verb>is|would\ be|should\ be|will\ be|remains)\b(?:,?\ (?:therefore|thus|then|clearly),?)?:?
          | (?P<heading>(?=\ ?\n))
        )\s*""",
        re.IGNORECASE | re.VERBOSE,
    )


def marks_in(words: str, marker: re.Pattern[str]) -> list[Mark]:
    """Return the conclusions that the judge asserts, in their order."""
    found = [*_named(words, marker), *_enclosed(words), *_last_line(words)]
    return sorted(found, key=lambda mark: mark.start)


def _rest_of_line(words: str, start: int) -> str:
    return words[start : start + _LONGEST_CONTENT].partition("\n")[0]


def _is_meant(lead_in: str) -> bool:
    return is_asserted(lead_in) and not _REJECTED.search(lead_in)


def _named(words: str, marker: re.Pattern[str]) -> Iterator[Mark]:
    for found in marker.finditer(words):
        lead_in = sentence_before(words, found.start())
        if found["heading"] is not None and not re.fullmatch(rf"(?i)[#\d. ]*(?:(?:my|{_FINAL}) )*", lead_in):
            continue
        topic = found["topic"] or found["note"] or ""
        if _NOT_THE_JUDGES.search(lead_in) or topic.endswith("reference") or not is_asserted(lead_in):
            continue
        scope = _scope(lead_in, topic)
        # `The score would be 5` is often a remark, unless the judge calls it its own or final.
        is_remark = found["verb"] and not re.search(rf"(?i)\b(?:my|so|therefore|{_FINAL})\b", lead_in)
        if scope is Scope.WHOLE and (is_remark or (not lead_in and _is_under_a_title(words, found.start()))):
            scope = Scope.NESTED
        if scope is Scope.PART and _NUMBERED_PART.search(f"{last_clause(lead_in)} {topic}"):
            continue
        yield Mark(
            start=found.end(),
            name=found["name"].lower(),
            content=_rest_of_line(words, found.end()),
            scope=scope,
            is_sentence=bool(found["verb"]),
            is_the_judges=bool(re.search(r"(?i)\bmy (?:\w+ )?$", lead_in)),
            is_overall=bool(re.search(r"(?i)\b(?:overall|total)\b", f"{last_clause(lead_in)}{found['name']}")),
        )


def _scope(lead_in: str, topic: str) -> Scope:
    if re.search(rf"(?i)\b(?:{_FINAL}) $", lead_in):
        return Scope.WHOLE
    if (topic and not _WHOLE.search(topic)) or not _PLAIN_LEAD_IN.search(lead_in):
        return Scope.PART
    # The second is a line such as `Clarity - score: 2`.
    if _NUMBERED_PART.search(lead_in) or re.fullmatch(r"\W*\w+(?: \w+)?(?::| [-–—]| \() ?", lead_in):
        return Scope.NESTED
    return Scope.NESTED if _NESTED_LINE.match(lead_in) else Scope.WHOLE


def _is_under_a_title(words: str, position: int) -> bool:
    """Tell whether the line above names an aspect, as `Clarity` or `Step 2` does."""
    above = sentence_before(words, position - 1)
    return bool(_TITLE.fullmatch(above)) and not _TITLE_OF_THE_WHOLE.search(above)


def _enclosed(words: str) -> Iterator[Mark]:
    # Labels that are listed together repeat the instructions.
    unlisted = _OFFERED_TOGETHER.sub(lambda listed: " " * len(listed[0]), words)
    for found in _BRACKETED.finditer(unlisted):
        lead_in = sentence_before(words, found.start())
        if _is_meant(lead_in) and not _NOT_THE_JUDGES.search(re.sub(r"\w+(?::| is| was) ?$", "", lead_in)):
            yield Mark(found.end(), BRACKETS, found[1])
    for found in _RESULT.finditer(words):
        yield Mark(found.end(), RESULT, _rest_of_line(words, found.end()))
    for end, content in boxes(words):
        lead_in = sentence_before(words, end - len(content))
        is_a_word = content.replace(" ", "").isalpha() and len(content) > 1
        is_an_answer = _ABOUT_THE_STUDENT.search(lead_in) and not _ABOUT_THE_JUDGMENT.search(lead_in)
        if _is_meant(lead_in) and (is_a_word or not is_an_answer):
            yield Mark(end, BOX, content)


def _last_line(words: str) -> Iterator[Mark]:
    """A label alone on the last line is a conclusion too, unless the line above gives it another meaning."""
    ahead, _, line = words.rpartition("\n")
    if not ahead.rstrip().endswith(":") and len(line.split()) <= 4 and not re.search(r":|\d[.)] ", line):
        yield Mark(len(ahead), LAST_LINE, line.strip())
