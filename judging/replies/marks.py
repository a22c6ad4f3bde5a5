"""Find the places where a judge marks a conclusion, such as `Verdict:`, `[[...]]` or a box, and say what each is of."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from precog.judging.replies.prose import is_asserted, is_english, last_clause, sentence_before
from precog.judging.replies.text import boxes

# The names of the marks that have no word for a name.
BRACKETS = "[[]]"
BOX = "\\boxed"
RESULT = "[RESULT]"
LAST_LINE = "last line"
FOREIGN = "a marker in another language"

_LONGEST_CONTENT = 300
_MOST_WORDS_OF_A_LAST_LINE = 4
_FLAGS = re.IGNORECASE | re.VERBOSE

_BRACKETED = re.compile(
    r"""(?<![\w\]]) \[\[(?P<label>[^\[\]\n]{1,40})\]\] (?P<top>\ ?/\ ?\d+)?
    (?!\ ?(?:if|for\ (?:a|an|the)|means|when)\b)        # as in the instructions: `[[C]] for a tie`""",
    re.VERBOSE,
)
_RESULT = re.compile(r"\[(?:RESULT|VERDICT|SCORE)\]:?\s*", _FLAGS)

# These patterns are matched against the words that lead up to a mark.
_FINAL = r"final|overall|revised|updated|corrected|actual|adjusted|new|official"
_CALLED_FINAL = re.compile(rf"\b(?:my|{_FINAL})\ $", _FLAGS)
_HEADING = re.compile(rf"[\#\d.\ ]*(?:(?:my|{_FINAL})\ )*", _FLAGS)
_NAMES_NO_PART = re.compile(
    rf"""(?: ^ | [^\w\ ']
      | \b(?:my|our|the|an?|so|and|thus|hence|therefore|then|is|with|judge|grader|evaluator|answer|response)(?:'s)? )
    \ ? (?:(?:{_FINAL}|total|own|evaluation|grading|numeric|numerical|assigned|factually)\ )* $
    | \b(?:{_FINAL})\ \w+\ $""",
    _FLAGS,
)
_NOT_THE_JUDGES = re.compile(
    r"""(?:
        \b(?: its | their | his | her | your | this | that | student | candidate | human | claimed | self
            | (?:reference|gold|expected)(?:\ answer)? | truth | suggested | example )
      | (?<!judge)(?<!grader)(?<!evaluator)(?<!summary)(?<!response)'s
      | \b(?: draft | initial | preliminary | tentative | provisional | previous | earlier | first | original )
      | \b(?: max | maximum | min | minimum | passing | possible | highest | lowest | confidence )
      | \b(?: worse | worst | losing | wrong | rejected )
    )[ -](?:(?:final|overall|total|own)\ )?$""",
    _FLAGS,
)
_REJECTED = re.compile(
    r"""(?: (?:\bnot|n't|\bnever)(?:\ (?:output|say|write|give|choose|pick|assign|award|be)(?:\ it)?)?
      | \b(?:than|instead\ of|e\.g\.,?|for\ example,?|such\ as)
    )(?:\ an?)?\ $""",
    _FLAGS,
)
_NUMBERED_PART = re.compile(r"\b(?:step|claim|part|criterion|sentence|statement|item|test|turn)\ \(?[\da-e]\b", _FLAGS)
_SUBORDINATE = re.compile(
    r"""\ {2,} | \t | \ ?[-•]\                          # indented, or in a list
    | \W*\w+(?:\ \w+)?(?::|\ [-–—]|\ \()\ ?$            # after the name of an aspect: `Clarity - score: 2`
    | (?:for|on|regarding|in\ terms\ of)\ (?!balance|reflection|the\ whole)\w+,\ (?:the\ )?$""",
    _FLAGS,
)
_ABOUT_THE_STUDENT = re.compile(
    r"\b(?:student|answers?|response|reference|solution|assistant|picks|g[eo]ts?)\b|=", _FLAGS
)
_ABOUT_THE_JUDGMENT = re.compile(r"\b(?:my|I|score|rating|grade|verdict|better|winner|final|overall|so)\b", _FLAGS)

# These are matched against a marker's topic, as in `score for tone`, and against the line above it.
_WHOLE_TOPIC = re.compile(
    r"""\b(?:response|answer|summary|submission|reply|solution|output|overall|final|this|it)$
    | \d[-–/\ ] | / | \bor\b                            # a scale, or the labels on offer""",
    _FLAGS,
)
_TITLE = re.compile(r"[\#\d.)\ ]*[a-z]+(?:\ [\w&]+){0,2}:?", _FLAGS)
_TITLE_OF_THE_WHOLE = re.compile(
    rf"\b(?:{_FINAL}|total|conclusion|summary|verdict|score|rating|grade|result|decision|re-?check\w*|on|after)\b",
    _FLAGS,
)


class Scope(Enum):
    """What a mark is a conclusion about."""

    WHOLE = auto()
    UNSURE = auto()
    """It is indented, listed or said in passing, so it is about the whole only if nothing else is."""
    PART = auto()


class Mark(NamedTuple):
    """One marked conclusion."""

    start: int
    """Where its content starts, or where its brackets end."""
    name: str
    content: str
    scope: Scope = Scope.WHOLE
    is_sentence: bool = False
    """It reads `the verdict is ...`, which need not lead to a label."""
    is_final: bool = False
    """The judge calls it final, or its own."""
    is_overall: bool = False


def marker_pattern(names: str) -> re.Pattern[str]:
    """Compile the pattern of a marker that has one of these names."""
    return re.compile(
        rf"""(?<![\w-])(?P<name>{names})
        (?: \ ?\((?P<note>[^()\n]{{1,30}})\) | \ (?:for|on|of)\ (?P<topic>[a-z][\w'\ ]{{0,30}}?) )?
        (?: \ ?(?:[:=?]|->|→)[:>]? | \ [-–]\  | \ ?—
          | \ (?P<verb>is|would\ be|should\ be|will\ be|remains)\b(?:,?\ (?:therefore|thus|then|clearly),?)?:?
          | (?P<heading>(?=\ ?\n))
        )\s*""",
        _FLAGS,
    )


def marks_in(words: str, marker: re.Pattern[str]) -> list[Mark]:
    """Return the conclusions that the judge asserts, in their order."""
    found = [*_named(words, marker), *_bracketed(words), *_boxed(words), *_last_line(words)]
    found += [Mark(result.end(), RESULT, _rest_of_line(words, result.end())) for result in _RESULT.finditer(words)]
    return sorted(found, key=lambda mark: mark.start)


def _rest_of_line(words: str, start: int) -> str:
    return words[start : start + _LONGEST_CONTENT].partition("\n")[0]


def _is_meant(lead_in: str) -> bool:
    return is_asserted(lead_in) and not _REJECTED.search(lead_in)


def _named(words: str, marker: re.Pattern[str]) -> Iterator[Mark]:
    for found in marker.finditer(words):
        lead_in = sentence_before(words, found.start())
        topic = found["topic"] or found["note"] or ""
        content = _rest_of_line(words, found.end())
        is_line_end = found["heading"] is not None and not _HEADING.fullmatch(lead_in)
        heads_a_list = "\n" in found[0] and content.startswith(("1. ", "1) "))
        is_anothers = _NOT_THE_JUDGES.search(lead_in) or topic.endswith("reference")
        if is_line_end or heads_a_list or is_anothers or not _is_meant(lead_in):
            continue
        scope = _scope(found, lead_in, topic)
        # A conclusion about one step is never the conclusion about them all.
        if scope is Scope.PART and _NUMBERED_PART.search(f"{last_clause(lead_in)} {topic}"):
            continue
        yield Mark(
            start=found.end(),
            name=found["name"].lower(),
            content=content,
            scope=scope,
            is_sentence=bool(found["verb"]),
            is_final=bool(_CALLED_FINAL.search(lead_in)),
            is_overall="overall" in f"{last_clause(lead_in)}{found['name']}".lower(),
        )


def _scope(marker: re.Match[str], lead_in: str, topic: str) -> Scope:
    is_of_a_topic = topic and not _WHOLE_TOPIC.search(topic)
    if _CALLED_FINAL.search(lead_in) and not is_of_a_topic:
        return Scope.WHOLE
    if is_of_a_topic or not _NAMES_NO_PART.search(lead_in):
        return Scope.PART
    # `The score would be 5` is often a remark, and `the student's note, Verdict: Correct, ...` a quotation.
    is_remark = marker["verb"] and not _ABOUT_THE_JUDGMENT.search(lead_in)
    is_in_apposition = lead_in.endswith(", ") and re.match(r"\w+, [a-z]", _rest_of_line(marker.string, marker.end()))
    if is_remark or is_in_apposition or _NUMBERED_PART.search(lead_in) or _SUBORDINATE.match(lead_in):
        return Scope.UNSURE
    above = "" if lead_in else sentence_before(marker.string, max(0, marker.start() - 1))
    is_under_an_aspect = _TITLE.fullmatch(above) and not _TITLE_OF_THE_WHOLE.search(above)
    return Scope.UNSURE if is_under_an_aspect else Scope.WHOLE


def _bracketed(words: str) -> Iterator[Mark]:
    for found in _BRACKETED.finditer(words):
        lead_in = sentence_before(words, found.start())
        owner = re.sub(r"\w+(?::| is| was) ?$", "", lead_in)
        if not _is_meant(lead_in) or _NOT_THE_JUDGES.search(owner):
            continue
        is_in_passing = re.search(r"\w $", lead_in) and not _ABOUT_THE_JUDGMENT.search(lead_in)
        scope = Scope.UNSURE if is_in_passing else Scope.WHOLE
        yield Mark(found.end(), BRACKETS, found["label"] + (found["top"] or ""), scope)


def _boxed(words: str) -> Iterator[Mark]:
    for end, content in boxes(words):
        lead_in = sentence_before(words, end - len(content)).rpartition("\\boxed")[0]
        is_a_word = len(content) > 1 and content.replace(" ", "").isalpha()
        is_an_answer = _ABOUT_THE_STUDENT.search(lead_in) and not re.search(r"(?i)\b(?:my|score|better)\b", lead_in)
        if _is_meant(lead_in) and (is_a_word or not is_an_answer):
            yield Mark(end, BOX, content)


def _last_line(words: str) -> Iterator[Mark]:
    """A label alone on the last line is a conclusion too, unless the line above gives it another meaning."""
    ahead, _, line = words.rpartition("\n")
    if ahead.rstrip().endswith(":") or len(line.split()) > _MOST_WORDS_OF_A_LAST_LINE:
        return
    name, colon, content = line.partition(":")
    if colon and not is_english(name):
        yield Mark(len(ahead), FOREIGN, content)
    elif not colon and not re.search(r"\[\[|\d[.)] ", line):
        yield Mark(len(ahead), LAST_LINE, line.strip())
