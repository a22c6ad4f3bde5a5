"""Facts that a description states outright, read by rule."""

import re
import unicodedata
from dataclasses import dataclass, field

from precog.core import direction
from precog.core.metrics import metric_kind
from precog.core.setups import SHOTS, Setup, read_setup
from precog.forecasting import languages

_WORDS = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
_NUMBERS = {word: value for value, word in enumerate(_WORDS.split(), 2)} | {"thirty": 30, "fifty": 50}
_N = r"(?<![\d,.])\b(\d{1,3}|" + "|".join(_NUMBERS) + r")\b(?![,.]\d)"
_ADJECTIVE = r"(?:(?!of|or|to|and|questions|items)[a-z-]+ ){0,2}?"
# In order of trust; the first that matches gives the number of options.
_OPTION_COUNTS = [
    re.compile(pattern)
    for pattern in (
        rf"{_N}[- ]{_ADJECTIVE}(?:options?|choices|alternatives)\b",
        rf"{_N}[- ](?:way|choice|class|label)\b",
        rf"\b(?:options|choices|classes|labels)(?: per \w+)?\s*[:=]\s*{_N}",
        rf"{_N} (?:possible|candidate|lettered) (?:answers|endings|continuations|\w+s)\b",
        rf"\b(?:one|1|best|better|which) (?:out )?of (?:the )?{_N}(?! (?:\w+ )?(?:tasks|sub|parts|tiers|splits))",
        rf"\b(?:pick|choos|select|decid)\w* (?:\w+ ){{0,4}}?(?:among|between|from|out of) {_N}",
        rf"\b(?:answer|correct|right|choose|choice),? (?:among|out of|from) {_N}",
        rf"{_N} {_ADJECTIVE}(?:labels|classes)\b",
        rf"{_N} (?:answers|endings|continuations)\b",
        rf"\b(?:classif|sort|assign|label)\w* [^.]{{0,60}}?(?:into"
        rf"|to) {_N} {_ADJECTIVE}(?:categories|topics|types|areas)",
    )
]
_DISTRACTORS = re.compile(rf"{_N} (?:\w+ )?(?:distractors|wrong (?:answers|options|ones))")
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
_NEGATED = re.compile(
    r"\b(?:no|not|without|rather than|instead of|nor|never|non)[- ](?:\w+ ){0,2}?"
    r"(?:multiple[- ]choice|images?|pictures?|audio|videos?|tools?|options|filtered|filtering|adversarial\w*)\b"
)
_MODALITIES = {
    "video": r"\bvideos?\b(?! ?games?)|\bfootage",
    "audio": r"\baudio|(?<!hate )(?<!of )(?<!of-)\bspeech\b|\brecordings?\b|\bspoken",
    "image": r"(?<!docker )\bimages?\b|\bpictures?\b|\bphoto(?:graph)?s?\b|screenshot|\bcharts?\b|\bdiagrams?\b"
    r"|\bvisual|multi-?modal|\bvision\b|\bscanned",
}
_FILTERED = re.compile(
    r"adversarial(?:ly)?[- ](?:filter|select|collect)|filter\w* (?:\w+ )?against"
    r"|\b(?:kept|keep|retain|select|chosen|filter|includ|accept|remov|drop|discard)\w*[^.]{0,70}"
    r"\b(?:models?|systems?|llms?)\b[^.]{0,40}\b(?:wrong|fail|incorrect|could|can(?:not|'t)|missed|solved|got|erred)"
)
_TOOLS = re.compile(
    r"\b(?:with|uses?|using|call(?:s|ing)?|has|given|access to) (?:\w+ ){0,3}(?:tools?|apis"
    r"|a (?:shell|terminal|browser))"
    r"|\btool[- ](?:use|call|access)|\bagent(?:s|ic)?\b|code interpreter|web search|\bbrows(?:e|es|ing)\b"
)
_LENGTH = re.compile(
    r"(\d[\d,.]*|a|one|two)[- ]?(k|m|thousand|million)?[- ](tokens?|words?|pages?)\b(?! (?:budget|limit|cap))"
)
_YEAR = re.compile(r"(?<![\d,.])\b(20[12]\d|203\d)\b(?![,.]\d| (?:questions|items|problems|examples|tasks|samples))")
_METRIC = re.compile(
    r"\b(?:bleu|rouge(?:-2)?|chrf|(?:macro|micro|span|entity|event)[\w -]{0,16}f1|f1|exact[- ]match|pass@\d+|pass rate"
    r"|success rate|win rate|accuracy|ndcg)"
)


@dataclass(frozen=True)
class Facts:
    """`None` and `()` mean that the text doesn't say."""

    options: int | None = None
    multiple_choice: bool = False
    options_are_certain: bool = False
    metric: str | None = None
    languages: tuple[str, ...] = ()
    modality: str = "text"
    context_tokens: int | None = None
    lower_is_better: bool = False
    higher_is_better: bool = False
    filtered: bool = False
    year: int | None = None
    setup: Setup = field(default_factory=Setup)


def read_facts(description: str) -> Facts:
    original = _plain(description)
    lowered = original.lower()
    text = _NEGATED.sub(" ", lowered)
    metric = _METRIC.search(text)
    stated = read_setup(lowered)
    options, multiple_choice = _options(text, original), bool(_MULTIPLE_CHOICE.search(text))
    return Facts(
        options=options,
        multiple_choice=multiple_choice,
        options_are_certain=multiple_choice and options is not None,
        metric="harm rate" if direction.reports_harm(text) else metric_kind(metric[0]) if metric else None,
        languages=languages.languages_in(original),
        modality=next((name for name, cue in _MODALITIES.items() if re.search(cue, text)), "text"),
        context_tokens=_context_tokens(text),
        lower_is_better=direction.says_lower_is_better(text),
        higher_is_better=direction.says_higher_is_better(text),
        filtered=bool(_FILTERED.search(text)),
        year=max(map(int, _YEAR.findall(text)), default=None),
        # In prose, `search` and `thinking` usually describe the task, so tools and effort need firmer cues.
        setup=Setup(
            shots=stated.shots,
            chain_of_thought=stated.chain_of_thought,
            tools=False if stated.tools is False else True if _TOOLS.search(text) else None,
            attempts=stated.attempts,
        ),
    )


def _plain(description: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", description).split())


def _number(word: str) -> int:
    return _NUMBERS[word] if word in _NUMBERS else int(word)


def _options(text: str, original: str) -> int | None:
    if _GRADING.search(text) and _TWO_WAY.search(text):
        return 2  # the options of the question being graded are not the judge's
    if found := _DISTRACTORS.search(text):
        return _number(found[1]) + 1
    for pattern in _OPTION_COUNTS:
        if count := next((n for word in pattern.findall(text) if (n := _number(word)) >= 2), None):
            return count
    if found := _LETTERS.search(original):
        return ord(found[1]) - ord("A") + 1
    if _THREE_WAY.search(text):
        return 3
    return 2 if _TWO_WAY.search(text) and not _MULTIPLE_CHOICE.search(text) else None


def _context_tokens(text: str) -> int | None:
    lengths = []
    for digits, scale, unit in _LENGTH.findall(text):
        try:
            count = {"a": 1, "one": 1, "two": 2}.get(digits) or float(digits.replace(",", ""))
        except ValueError:
            continue
        count *= {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "": 1}[scale]
        lengths.append(count * {"t": 1, "w": 1.3, "p": 600}[unit[0]])
    longest = max(lengths, default=0)
    return int(min(longest, 1e7)) if longest >= 1000 else None


def without_facts(description: str) -> str:
    """The text less its languages, option counts and shots.

    These reach the forecaster as numbers whose direction is fixed. Left in the text they would also move the
    embedding, in no reliable direction, and `--vary` would disagree with editing the description.
    """
    text = languages.MENTION.sub("", _plain(description))
    text = _LETTERS.sub("", text).lower()
    for pattern in (_DISTRACTORS, *_OPTION_COUNTS):
        text = pattern.sub(lambda found: found[0].replace(found[1], "some", 1), text)
    return re.sub(r"\ban\b", "a", " ".join(SHOTS.sub("", text).split()))
