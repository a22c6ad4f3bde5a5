"""Facts that a description states outright, read by rule."""

import re
from dataclasses import dataclass, field, replace
from datetime import date

from precog.core.errors import InputError
from precog.core.parsing import direction
from precog.core.parsing.dates import parse_date
from precog.core.parsing.metrics import metric_kind
from precog.core.parsing.negation import is_denied
from precog.core.parsing.setups import SHOTS, Setup, read_setup
from precog.forecasting.description import languages
from precog.forecasting.description.item_languages import language_of
from precog.forecasting.description.prose import lengths, modality, options, samples, scope, scoring, sizes, tools
from precog.forecasting.description.prose.english import is_foreign

# A phrase such as `no options` is removed before the cues below are sought.
_NEGATED = re.compile(
    r"\b(?:no|not|without|rather than|instead of|nor|never|non)[- ](?:\w+ ){0,2}?"
    r"(?:multiple[- ]choice|options|filtered|filtering|adversarial\w*)\b"
)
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
    r"\b(?:models?|systems?|llms?|gpt|claude|gemini|llama|qwen|deepseek)(?![a-z])(?:[^.]|\.\d){0,40}"
    r"\b(?:wrong|fail|incorrect|could|can(?:not|'t)|missed|solved|got|erred)"
)
_YEAR = re.compile(r"(?<![\d,.])\b(20[12]\d|203\d)\b(?![,.]\d| (?:questions|items|problems|examples|tasks|samples))")
_BUILT = re.compile(
    r"\b(?:benchmark|data ?set|test set|suite|it),? (?:was |which was )?(?:first )?"
    r"(?:released|published|introduced|built|created) in ((?:[a-z]+ )?20[12]\d)\b"
)
_METRIC = re.compile(
    r"\b(?:bleu|rouge(?:-2)?|chrf|(?:macro|micro|span|entity|event)[\w -]{0,16}f1|f1|exact[- ]?match|pass@\d+|pass rate"
    r"|success rate|resolved? rate|percent resolved|win rate|accuracy|ndcg)"
)
# In `no examples and step-by-step reasoning` the denial stops short, so only the name itself is sought.
_CHAIN_OF_THOUGHT = re.compile(r"chain.of.thought")
# Prose of fewer words says too little alone, and is embedded with its English samples.
_FEWEST_WORDS_ALONE = 8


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
    size: float | None = None
    """The logarithm, to base 2, of the elementary exact operations that one item needs."""
    scoring: str | None = None
    """How an item earns its score, which is one of `scoring.RULES`."""
    repeats: int | None = None
    """The number of runs of an item that must all succeed, as in pass^k."""
    conduct: bool = False
    """Whether the score is a rate of refusing, of complying with harm or of other behaviour that is not skill."""
    over_refusal: bool = False
    """Whether that behaviour is the refusing of harmless requests."""
    purpose: str | None = None
    """One of `scales.PURPOSES`, if the user gave it. Otherwise it is estimated, as the ratings are."""
    built: date | None = None
    """The day on which the task was built. `None` is today."""


def read_facts(description: str) -> Facts:
    """Return the facts that a description states. Its sample items fill in what its prose leaves open."""
    parts = scope.parts_of(description)
    lowered = parts.own.lower()
    text = _NEGATED.sub(" ", lowered)
    open_ended = options.is_open_ended(lowered)
    shown_options = samples.options_in(parts.samples)
    count = None if open_ended else options.count_options(text, parts.own, parts.others.lower(), shown_options)
    multiple_choice = (options.is_multiple_choice(text) or bool(shown_options)) and not open_ended
    levels = [level for level, cue in _LEVELS.items() if re.search(cue, text)]
    metric = next(iter(_METRIC.findall(text)), None)
    conduct = direction.reports_conduct(text)
    return Facts(
        options=count,
        multiple_choice=multiple_choice,
        options_are_certain=multiple_choice and count is not None,
        open_ended=open_ended,
        level=sum(levels) / len(levels) if levels else None,
        metric="harm rate" if direction.reports_harm(text) else metric_kind(metric),
        languages=languages.languages_in(parts.own) or _languages_shown(parts.samples),
        modality=modality.modality_of(lowered),
        context_tokens=lengths.context_tokens(text, samples.tokens_in(parts.samples)),
        lower_is_better=direction.says_lower_is_better(text),
        higher_is_better=direction.says_higher_is_better(text),
        filtered=any(not is_denied(found) for found in _FILTERED.finditer(text)),
        year=max(map(int, _YEAR.findall(text)), default=None),
        setup=_setup(lowered),
        size=sizes.size_of(lowered, parts.samples),
        scoring=None if conduct else scoring.scoring_rule(text, metric, multiple_choice),
        repeats=scoring.repeats_in(text),
        built=_day_built(text),
        conduct=conduct,
        over_refusal=conduct and direction.reports_over_refusal(text),
    )


def scored_by(facts: Facts, metric: str | None, description: str) -> Facts:
    """Return the facts with the scoring rule and the conduct that a metric, named beside the description, implies."""
    if not metric:
        return facts
    text = scope.parts_of(description).own.lower()
    facts = replace(facts, repeats=scoring.repeats_in(metric.lower()) or facts.repeats)
    reported = direction.as_reported(metric, text)
    if direction.reports_conduct(reported):
        is_harm = direction.reports_harm(reported)
        return replace(
            facts,
            conduct=True,
            over_refusal=direction.reports_over_refusal(reported),
            scoring=None,
            metric="harm rate" if is_harm else None,
            lower_is_better=is_harm,
        )
    if facts.conduct:
        return facts
    return replace(facts, scoring=scoring.scoring_rule(text, metric, facts.multiple_choice) or facts.scoring)


def _day_built(text: str) -> date | None:
    found = _BUILT.search(text)
    try:
        return parse_date(found[1]) if found else None
    except InputError:  # such as `released in early 2023`
        return parse_date(found[1][-4:]) if found else None


def _languages_shown(items: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name in map(language_of, items) if name and name != "English"))


def _setup(text: str) -> Setup:
    """In prose, `search` and `thinking` usually describe the task, so tools need a firmer cue and effort is ignored."""
    setup = replace(read_setup(text), tools=tools.allows_tools(text), effort=None)
    mentions = list(_CHAIN_OF_THOUGHT.finditer(text))
    return replace(setup, chain_of_thought=False) if mentions and all(map(is_denied, mentions)) else setup


def without_facts(description: str) -> str:
    """Return what the prose says of its task, in lower case, without languages, option counts, shots and long lengths.

    These reach the forecaster as numbers whose direction is fixed. Left in the text they would also move the
    embedding, in no reliable direction, and `--vary` would disagree with editing the description.
    """
    parts = scope.parts_of(description)
    text = parts.own
    if len(text.split()) < _FEWEST_WORDS_ALONE:
        text = " ".join([text, *(sample for sample in parts.samples if not is_foreign(sample.lower()))])
    text = options.without_counts(languages.without_languages(text))
    text = lengths.without_long_lengths(text)
    return re.sub(r"\ban\b", "a", " ".join(SHOTS.sub("", text).split()))
