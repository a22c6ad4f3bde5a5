"""Read how many answers there are to choose from."""

import re

_WORDS = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
_NUMBERS = {word: value for value, word in enumerate(_WORDS.split(), 2)} | {"thirty": 30, "fifty": 50}
_NUMBERS |= {"forty": 40, "sixty": 60, "a dozen": 12}
_UNITS = {"one": 1} | {word: value for word, value in _NUMBERS.items() if value < 10}
_COMPOUNDS = {
    f"{tens}-{unit}": _NUMBERS[tens] + value
    for tens in ("twenty", "thirty", "forty", "fifty")
    for unit, value in _UNITS.items()
}
_NUMBERS = _COMPOUNDS | _NUMBERS  # `twenty-five` must be tried before `twenty`
_COUNT = r"(?<![\d,.])\b(\d{1,3}|" + "|".join(_NUMBERS) + r")\b(?![,.]\d|-(?:" + "|".join(_UNITS) + r")\b)"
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
    r"|\b(\w+) or (?:un|in|non-?|not )\1\b|\bright or wrong|\bwhich (?:\w+ )?is better|\bnegative or positive"
    r"|\bpositive or negative|\b(?:decid|say|judg|determin|stat)\w* (?:whether|if)\b|\bor not\b|\bpairwise"
)
_GRADING = re.compile(r"\b(?:as a|as the|role:|model is the) (?:[\w-]+ )?(?:judge|grader|verifier)")
_MULTIPLE_CHOICE = re.compile(r"multi(?:ple)?[- ]choice|\bmcqs?\b|single[- ]choice")
_OPEN_ENDED = re.compile(
    r"\b(?:not|rather than|instead of|isn't|aren't) (?:a )?multiple.choice"
    r"|\b(?:no|without) (?:answer )?(?:options|choices)"
    r"|\b(?:remov|dropp|withh[eo]ld|hid)\w* (?:the|all|their) (?:answer )?(?:options|choices)|\banswers? freely"
    r"|\b(?:options|choices) (?:are|were|have been) (?:removed|hidden|withheld)"
)


def is_open_ended(text: str) -> bool:
    """Return whether a text in lower case says outright that there are no options."""
    return bool(_OPEN_ENDED.search(text))


def is_multiple_choice(text: str) -> bool:
    """Return whether a text in lower case calls the task multiple choice."""
    return bool(_MULTIPLE_CHOICE.search(text))


def _number(word: str) -> int:
    return _NUMBERS[word] if word in _NUMBERS else int(word)


def _counting_patterns(text: str) -> list[re.Pattern[str]]:
    patterns = [*_OPTION_COUNTS, _FROM_A_LIST]
    return [*patterns, _BINS] if _SORTING.search(text) else patterns


def count_options(text: str, original: str) -> int | None:
    """Return the number of options, or `None` if none is stated.

    `text` is in lower case. `original` keeps its case, for ranges of letters such as `A-J`.
    """
    if _GRADING.search(text) and _TWO_WAY.search(text):
        return 2  # the options of the question being graded are not the judge's
    if found := _DISTRACTORS.search(text):
        return _number(found[1]) + 1
    text = _COVERAGE.sub("", text)
    for pattern in _counting_patterns(text):
        for count in map(_number, pattern.findall(text)):
            if count >= 2:
                return count
    if found := _LETTERS.search(original):
        return ord(found[1]) - ord("A") + 1
    if found := _SMALL_LETTERS.search(text):
        return ord(found[1]) - ord("a") + 1
    if _THREE_WAY.search(text):
        return 3
    return 2 if _TWO_WAY.search(text) and not _MULTIPLE_CHOICE.search(text) else None


def without_counts(original: str) -> str:
    """Return the text in lower case, with `some` for each count of options, and without ranges of letters."""
    text = _LETTERS.sub("", original).lower()
    for pattern in (_DISTRACTORS, *_counting_patterns(text)):
        text = pattern.sub(lambda found: found[0].replace(found[1], "some", 1), text)
    return text
