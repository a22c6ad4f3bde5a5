"""Facts that a description states outright, read by rule."""

import re
from dataclasses import dataclass, field, replace

from precog.core.parsing import direction
from precog.core.parsing.metrics import metric_kind
from precog.core.parsing.setups import SHOTS, Setup, read_setup
from precog.forecasting.description import languages
from precog.forecasting.description.prose import lengths, options, scope, tools

# A phrase such as `no images` is removed before the cues below are sought.
_NEGATED = re.compile(
    r"\b(?:no|not|without|rather than|instead of|nor|never|non)[- ](?:\w+ ){0,2}?"
    r"(?:multiple[- ]choice|images?|pictures?|audio|videos?|tools?|options|filtered|filtering|adversarial\w*)\b"
)
_MODALITIES = {
    "video": r"\bvideos?\b(?! ?games?)|\bfootage",
    "audio": r"\baudio(?! equip)|(?<!hate )(?<!of )(?<!of-)(?<!\ba )(?<!free )\bspeech\b|\brecordings?\b|\bspoken",
    "image": r"(?<!docker )(?<!container )(?<!builds an )\bimages?\b|\bpictures?\b"
    r"|\bphoto(?:graph)?s?\b|screenshot|\bcharts?\b|\bdiagrams?\b"
    r"|\bvisual|multi-?modal|\bvision\b|\bscanned",
}
# The cues for each level of schooling, on the scale of `expertise`.
_LEVELS = {
    1: r"\b(?:primary|elementary|grade|middle)[- ]school|\bschoolchildren|\bkindergarten",
    2: r"\b(?:high|secondary)[- ]school(?! (?:\w+ )?(?:olymp|compet|contest))|(?<!-)\bschool[- ]level",
    3: r"\bundergraduate|\b(?:university|college)[- ](?:level|exam|course|textbook)",
    4: r"\b(?:post)?graduate[- ](?!student)|\bolympiad|\blicensing exam|\bbar exam|\bboard exam",
    5: r"\bresearch[- ]level|\b(?:phd|doctoral)[- ](?:level|research)|\bfrontier of",
}
_FILTERED = re.compile(
    r"adversarial(?:ly)?[- ](?:filter|select|collect)|filter\w* (?:\w+ )?against"
    r"|\b(?:kept|keep|retain|select|chosen|filter|includ|accept|remov|drop|discard)\w*[^.]{0,70}"
    r"\b(?:models?|systems?|llms?)\b[^.]{0,40}\b(?:wrong|fail|incorrect|could|can(?:not|'t)|missed|solved|got|erred)"
)
_YEAR = re.compile(r"(?<![\d,.])\b(20[12]\d|203\d)\b(?![,.]\d| (?:questions|items|problems|examples|tasks|samples))")
_METRIC = re.compile(
    r"\b(?:bleu|rouge(?:-2)?|chrf|(?:macro|micro|span|entity|event)[\w -]{0,16}f1|f1|exact[- ]match|pass@\d+|pass rate"
    r"|success rate|resolved? rate|percent resolved|win rate|accuracy|ndcg)"
)


@dataclass(frozen=True)
class Facts:
    """What a description states about its task. `None` and `()` mean that the text doesn't say."""

    options: int | None = None
    multiple_choice: bool = False
    options_are_certain: bool = False
    """Whether the task has options whatever its estimated ratings say."""
    open_ended: bool = False
    level: float | None = None
    """The schooling that the text names, on the scale of `expertise`."""
    metric: str | None = None
    languages: tuple[str, ...] = ()
    modality: str = "text"
    context_tokens: int | None = None
    lower_is_better: bool = False
    higher_is_better: bool = False
    filtered: bool = False
    """Whether items were kept because models got them wrong."""
    year: int | None = None
    setup: Setup = field(default_factory=Setup)


def read_facts(description: str) -> Facts:
    """Return the facts that a description states."""
    original = scope.own_statements(description)
    lowered = original.lower()
    text = _NEGATED.sub(" ", lowered)
    open_ended = options.is_open_ended(lowered)
    count = None if open_ended else options.count_options(text, original)
    multiple_choice = options.is_multiple_choice(text) and not open_ended
    levels = [level for level, cue in _LEVELS.items() if re.search(cue, text)]
    return Facts(
        options=count,
        multiple_choice=multiple_choice,
        options_are_certain=multiple_choice and count is not None,
        open_ended=open_ended,
        level=sum(levels) / len(levels) if levels else None,
        metric=_metric(text),
        languages=languages.languages_in(original),
        modality=_modality(text),
        context_tokens=lengths.context_tokens(text),
        lower_is_better=direction.says_lower_is_better(text),
        higher_is_better=direction.says_higher_is_better(text),
        filtered=bool(_FILTERED.search(text)),
        year=max(map(int, _YEAR.findall(text)), default=None),
        setup=_setup(lowered),
    )


def _metric(text: str) -> str | None:
    if direction.reports_harm(text):
        return "harm rate"
    found = _METRIC.search(text)
    return metric_kind(found[0]) if found else None


def _modality(text: str) -> str:
    if re.search(r"\btext[- ]only|\bonly text\b", text):
        return "text"
    return next((name for name, cue in _MODALITIES.items() if re.search(cue, text)), "text")


def _setup(text: str) -> Setup:
    """In prose, `search` and `thinking` usually describe the task, so tools need a firmer cue and effort is ignored."""
    return replace(read_setup(text), tools=tools.allows_tools(text), effort=None)


def without_facts(description: str) -> str:
    """Return the text in lower case, without its asides, languages, option counts, shots and long lengths.

    These reach the forecaster as numbers whose direction is fixed. Left in the text they would also move the
    embedding, in no reliable direction, and `--vary` would disagree with editing the description.
    """
    text = options.without_counts(languages.without_languages(scope.without_asides(description)))
    text = lengths.without_long_lengths(text)
    return re.sub(r"\ban\b", "a", " ".join(SHOTS.sub("", text).split()))
