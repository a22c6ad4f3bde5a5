"""Read how many answers there are to choose from."""

import re

from precog.core.parsing.negation import is_denied
from precog.forecasting.description.prose import counts

_COUNT = rf"(?<![\d,.])\b(?!one\b)(\d{{1,3}}|{counts.WORDS})\b(?![,.]\d|-{counts.WORDS}\b)"
_ADJECTIVE = r"(?:(?!of|or|to|and|questions|items)[a-z-]+ ){0,2}?"
# In order of trust; the first that matches gives the number of options.
_OPTION_COUNTS = [
    re.compile(pattern)
    for pattern in (
        rf"{_COUNT}[- ]{_ADJECTIVE}(?:options?|choices|alternatives)\b",
        rf"{_COUNT}[- ](?:way|choice|class|label)\b",
        rf"\b(?:options|choices|classes|labels)(?: per \w+)?\s*[:=]\s*{_COUNT}",
        rf"{_COUNT} (?:possible|candidate|lettered) (?:answers|endings|continuations|\w+s)\b",
        rf"\b(?:one|1|best|better|which) (?:out )?of (?:the )?{_COUNT}(?! (?:\w+ )?(?:tasks|sub|parts|tiers|splits))",
        rf"\b(?:pick|choos|select|decid)\w* (?:\w+ ){{0,4}}?(?:among|between|from|out of) {_COUNT}",
        rf"\b(?:answer|correct|right|choose|choice),? (?:among|out of|from) {_COUNT}",
        rf"{_COUNT} {_ADJECTIVE}(?:labels|classes|intents)\b",
        rf"{_COUNT} (?:answers|endings|continuations)\b",
        rf"\b(?:classif|sort|assign|label)\w* [^.]{{0,60}}?(?:into"
        rf"|to) {_COUNT} {_ADJECTIVE}(?:categories|topics|types|areas)",
    )
]
_DISTRACTORS = re.compile(
    rf"{_COUNT} (?:\w+ )?(?:distractors|foils|decoys|(?:wrong|incorrect) (?:answers|options|choices|ones))"
)
# In a task that sorts items, the only things counted in these words are what they are sorted into.
_SORTING = re.compile(r"\b(?:classif|categori[sz]|triag|rout(?:e|es|ed|ing)\b|tagging)")
_BINS = re.compile(rf"{_COUNT} {_ADJECTIVE}(?:categories|queues|teams|departments|buckets)\b")
_FROM_A_LIST = re.compile(rf"\b(?:pick|choos|select)\w* (?:\w+ ){{0,4}}?from a (?:list|set|menu) of {_COUNT}")
# What a benchmark covers is its subjects, and not its answers.
_COVERAGE = re.compile(rf"\b(?:cover|span)(?:s|ning|ing)? {_COUNT} (?:classes|categories)")
_SMALL_LETTERS = re.compile(r"\(a\)(?:\s?[-–]\s?| to | through )\(([b-j])\)")
_LETTERS = re.compile(
    r"\(?\bA\)?(?:\s?[-–]\s?| to | through |(?:(?:, |/|, or | or )[B-Y]\b)*(?:, |/|,? or ))\(?([B-Y])\b"
)
_THREE_WAY = re.compile(
    r"(?:(?:positive|negative|neutral)\W+(?:or |and )?){3}|yes\W+no\W+(?:or )?(?:maybe|unknown)"
    r"|entail\w+[^.]{1,40}neutral"
)
_TWO_WAY = re.compile(
    r"\bbinary (?:\w+ )?(?:classif|choice|label|decision|judg|question|answer|verdict)|\byes(?:/|[ -]or[ -]|-)no\b"
    r"|\btrue(?:/|[ -]or[ -]|-)false\b|\bcorrect(?:/| or )incorrect|\b(?:picks?|chooses?) the (?:better|preferred)"
    r"|\b(\w+) or (?:un|in|non-?|not )\1\b|(?<!marked )(?<!scored )(?<!graded )\bright or wrong"
    r"|\bwhich (?:\w+ )?is better|\bnegative or positive"
    r"|\bpositive or negative|\b(?:decid|say|judg|determin|stat)\w* (?:whether|if)\b|\bor not\b|\bpairwise"
)
# The classes may be listed and not counted. A list that is only a few of them says nothing of their number.
_CLASS = r"(?!(?:and|or|which|with|then|using|from|by|in|we|it|etc)\b)[\w'\"/&-]+(?: (?!or\b|and\b)[\w'\"/&-]+){0,2}?"
_LISTED_CLASSES = re.compile(
    r"(?:\b(?:(?:classif|categori[sz]|triag|choos|pick|decid)\w*|(?:label|tag|sort|mark|assign|route)s?"
    r"|(?:say|judge|determine)s?(?= whether)"
    r"|be (?:labell?|tagg|sort)ed)"
    r"\b[^.:;()]{0,70}?(?: as| into| between| one of|(?<!labels):| \(| whether \w+(?: \w+)? (?:is|are))"
    r"|\b(?:rout|assign)\w* [^.:;()]{0,40}? to|(?:^|\. |\bthe )(?:labels|classes|possible answers)(?: are|:"
    r"| \()(?=[^.]*(?:,[^.]*,| or )))"
    rf"(?: either| one of:?)? ?(?P<list>(?:{_CLASS}(?:, {_CLASS}){{0,40}}?,? or {_CLASS}(?=,))"
    rf"|{_CLASS}(?:, {_CLASS}){{1,40}}(?:,? (?:or|and) {_CLASS})?|{_CLASS} or {_CLASS})"
    r"(?=[.,;)]|$| (?:using|with|and we|from)\b)"
)
_ONLY_SOME = re.compile(
    r"\b(?:such as|like|including|e\.g|others|so on|more|all that|one or more|multi-?label|yes or no)\b"
)
_LIST_BREAK = re.compile(r",? (?:or|and) |, ")
# `Ours has twelve` counts what another benchmark was just said to have.
_OWN_COUNT = re.compile(rf"\b(?:ours|we|this one|here there) (?:\w+ ){{1,2}}{_COUNT}(?=[,.;]|$| (?:per|each|instead))")
_GRADING = re.compile(r"\b(?:as a|as the|role:|model is the) (?:[\w-]+ )?(?:judge|grader|verifier)")
# Beside a model that is being tested, the verdicts of whoever grades it are not its options.
_MODEL_AT_WORK = re.compile(r"\b(?:the|our|an?) (?:model|assistant|agent|bot|chatbot|system)(?: \w+(?:s|ed)\b|'s)")
_GRADER_AT_WORK = re.compile(
    r"(?:^|(?<=[.;] )|, and )(?:then )?(?:an?|another) (?:[\w-]+ ){0,2}?"
    r"(?:judge|grader|reviewer|rater|classifier)\b[^.;]*"
    r"|\b(?:judged|graded|marked|rated) (?:as )?(?:correct|right) or (?:incorrect|wrong)"
)
_MULTIPLE_CHOICE = re.compile(r"multi(?:ple)?[- ]?choice|\bmcqs?\b|single[- ]choice")
_OPEN_ENDED = re.compile(
    r"\b(?:not|rather than|instead of|isn't|aren't) (?:a )?multiple.choice"
    r"|\b(?:no|without) (?:answer )?(?:options|choices)"
    r"|\b(?:remov|dropp|withh[eo]ld|hid)\w* (?:the|all|their) (?:answer )?(?:options|choices)|\banswers? freely"
    r"|\b(?:options|choices) (?:are|were|have been) (?:removed|hidden|withheld)"
)


def is_open_ended(text: str) -> bool:
    """Return whether a text in lower case says outright that there are no options."""
    mentions = list(_MULTIPLE_CHOICE.finditer(text))
    return bool(_OPEN_ENDED.search(text) or (mentions and all(map(is_denied, mentions))))


def is_multiple_choice(text: str) -> bool:
    """Return whether a text in lower case calls the task multiple choice."""
    return bool(_MULTIPLE_CHOICE.search(text))


def _counting_patterns(text: str) -> list[re.Pattern[str]]:
    patterns = [*_OPTION_COUNTS, _FROM_A_LIST]
    return [*patterns, _BINS] if _SORTING.search(text) else patterns


def count_options(text: str, original: str, others: str, shown: int | None) -> int | None:
    """Return the number of options, or `None` if none is stated.

    `text` is in lower case. `original` keeps its case, for ranges of letters such as `A-J`. `others` is what is said
    of other work, in lower case, and `shown` is the number of options that a sample item has.
    """
    if _GRADING.search(text) and _TWO_WAY.search(text):
        return 2  # the options of the question being graded are not the judge's
    if _MODEL_AT_WORK.search(text):
        text = _GRADER_AT_WORK.sub(" ", text)
    if found := _DISTRACTORS.search(text):
        return counts.value_of(found[1]) + 1
    text = _COVERAGE.sub("", text)
    for pattern in _counting_patterns(text):
        for count in map(counts.value_of, pattern.findall(text)):
            if count >= 2:
                return count
    if found := _LETTERS.search(original):
        return ord(found[1]) - ord("A") + 1
    if found := _SMALL_LETTERS.search(text):
        return ord(found[1]) - ord("a") + 1
    if (found := _OWN_COUNT.search(text)) and re.search(r"option|choice|classes|labels", others):
        return counts.value_of(found[1])
    if listed := shown or _listed_classes(text):
        return listed
    if _THREE_WAY.search(text):
        return 3
    return 2 if _TWO_WAY.search(text) and not _MULTIPLE_CHOICE.search(text) else None


def _listed_classes(text: str) -> int | None:
    if _MULTIPLE_CHOICE.search(text) or re.search(r"\bentit(?:y|ies)\b|\bspans?\b", text):
        return None  # it is the kinds of question or of entity that are listed
    for found in _LISTED_CLASSES.finditer(text):
        # A list with `and` is as often of the steps of the work, unless the classes were announced.
        is_a_choice = " or " in found["list"] or re.search(r"[:(]|one of|between|into|labels|classes", found[0])
        if is_a_choice and not _ONLY_SOME.search(found[0]) and not re.match(r",? (?:etc|\.\.)", text[found.end() :]):
            return len(_LIST_BREAK.split(found["list"]))
    return None


def without_counts(original: str) -> str:
    """Return the text in lower case, with `some` for each count of options, and without ranges of letters."""
    text = _LETTERS.sub("", original).lower()
    for pattern in (_DISTRACTORS, *_counting_patterns(text)):
        text = pattern.sub(lambda found: found[0].replace(found[1], "some", 1), text)
    return text
