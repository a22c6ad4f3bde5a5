"""Put a reading into words."""

from precog.forecasting.description import languages
from precog.forecasting.description.facts import Facts
from precog.forecasting.description.overrides import EXPERTISE
from precog.forecasting.description.reading import Reading
from precog.forecasting.results import ReadAs

_FORMAT_WORDS = {
    "choice": "multiple choice", "label": "classification", "short": "short answer", "extract": "extraction",
    "text": "free text", "code": "code", "actions": "actions", "other": "mixed format",
}  # fmt: skip
_STEPS = ("one step", "one or two steps", "a few steps", "several steps", "many steps", "hours of work")
_SCORING_WORDS = {
    "exact": "right or wrong", "all": "all or nothing", "partial": "partial credit", "rubric": "graded by a judge",
    "overlap": "similarity to a reference",
}  # fmt: skip
_GOES_WITHOUT_SAYING = (("accuracy", "exact"), ("exact match", "exact"))
_MOST_NAMED_LANGUAGES = 4
# From this rating for context, the summary says that the context is long.
_LONG_CONTEXT = 2.5


def read_as(reading: Reading) -> ReadAs:
    """Return what the user is shown of a reading: its facts, and a summary in one line."""
    facts = reading.facts
    return ReadAs(
        summary=", ".join(filter(None, _phrases(reading))),
        format=reading.format,
        options=reading.options,
        chance=round(reading.chance, 2),
        metric=facts.metric,
        languages=list(facts.languages or ["English"]),
        resources=languages.resource_level(facts.languages),
        domain=reading.domain,
        expertise=round(reading.demand("expertise"), 1),
        steps=round(reading.demand("steps"), 1),
        context_tokens=facts.context_tokens,
        tools=facts.setup.tools,
        shots=facts.setup.shots,
        chain_of_thought=facts.setup.chain_of_thought,
        modality=facts.modality,
        operations=None if facts.size is None else round(2**facts.size),
        scoring=facts.scoring,
        conduct=facts.conduct,
        lower_is_better=facts.lower_is_better,
        filtered=facts.filtered,
        year=facts.year,
        purpose=reading.purpose,
        built=facts.built,
    )


def _options_phrase(reading: Reading) -> str:
    phrase = f"{reading.options} options" if reading.facts.options else f"{reading.options} options assumed"
    return f"{phrase} (chance {reading.chance:.0f})" if reading.chance else phrase


def _languages_phrase(names: tuple[str, ...]) -> str:
    phrase = " + ".join(names[:_MOST_NAMED_LANGUAGES])
    if len(names) > _MOST_NAMED_LANGUAGES:
        phrase += " and more"
    level = languages.resource_level(names)
    return phrase if phrase in ("English", level) else f"{phrase} ({level})"


def _size_phrase(size: float) -> str:
    operations = round(float(f"{2**size:.2g}"))
    return "one exact operation" if operations == 1 else f"about {operations:,} exact operations"


def _metric_phrase(facts: Facts) -> str | None:
    if facts.metric is None:
        return None if facts.conduct else "metric not stated"
    return "error or harm rate" if facts.metric == "harm rate" else facts.metric


def _purpose_phrase(reading: Reading) -> str:
    if reading.purpose == "ordinary":
        return "an ordinary job"
    built = reading.facts.built
    return f"a challenge to the best models of {built:%B %Y}" if built else "a challenge to today's best models"


def _phrases(reading: Reading) -> list[str | None]:
    """Return the phrases of the summary, with `None` for each fact that is not worth a mention."""
    facts = reading.facts
    setup = facts.setup
    long_context = "long context" if reading.demand("context") >= _LONG_CONTEXT else None
    return [
        _FORMAT_WORDS[reading.format],
        _options_phrase(reading) if reading.options else None,
        _languages_phrase(facts.languages) if facts.languages else "English assumed",
        reading.domain,
        f"{EXPERTISE[max(1, round(reading.demand('expertise')))]} level",
        _STEPS[round(reading.demand("steps"))],
        None if facts.size is None else _size_phrase(facts.size),
        f"context of {facts.context_tokens:,} tokens" if facts.context_tokens else long_context,
        None if facts.modality == "text" else f"{facts.modality} input",
        {True: "tools", False: "no tools", None: None}[setup.tools],
        None if setup.shots is None else f"{setup.shots or 'zero'}-shot",
        {True: "chain of thought", False: "direct answer", None: None}[setup.chain_of_thought],
        f"thinking {setup.effort}" if setup.effort else None,
        f"{setup.attempts} attempts" if (setup.attempts or 1) > 1 else None,
        f"all of {facts.repeats} runs must succeed" if (facts.repeats or 1) > 1 else None,
        "filtered against models" if facts.filtered else None,
        f"year {facts.year}" if facts.year else None,
        _metric_phrase(facts),
        None if (facts.metric, facts.scoring) in _GOES_WITHOUT_SAYING else _SCORING_WORDS.get(facts.scoring or ""),
        "harmless requests" if facts.over_refusal else None,
        "conduct and not skill" if facts.conduct else None,
        "lower is better" if facts.lower_is_better else None,
        _purpose_phrase(reading),
    ]
