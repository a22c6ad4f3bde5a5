"""Put a reading into words."""

from precog.forecasting.description import languages
from precog.forecasting.description.overrides import EXPERTISE
from precog.forecasting.description.reading import Reading
from precog.forecasting.results import ReadAs

FORMAT_WORDS = {
    "choice": "multiple choice", "label": "classification", "short": "short answer", "extract": "extraction",
    "text": "free text", "code": "code", "actions": "actions", "other": "mixed format",
}  # fmt: skip
_STEPS = ("one step", "one or two steps", "a few steps", "several steps", "many steps", "hours of work")


def read_as(reading: Reading) -> ReadAs:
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
        lower_is_better=facts.lower_is_better,
        filtered=facts.filtered,
        year=facts.year,
    )


def _phrases(reading: Reading) -> list[str | None]:
    facts, setup = reading.facts, reading.facts.setup
    options = f"{reading.options} options" + ("" if facts.options else " assumed")
    named = " + ".join(facts.languages[:4]) + (" and more" if len(facts.languages) > 4 else "")
    level = languages.resource_level(facts.languages)
    long_context = "long context" if reading.demand("context") >= 2.5 else None
    return [
        FORMAT_WORDS[reading.format],
        options + (f" (chance {reading.chance:.0f})" if reading.chance else "") if reading.options else None,
        "English assumed" if not named else named if named in ("English", level) else f"{named} ({level})",
        reading.domain,
        f"{EXPERTISE[max(1, round(reading.demand('expertise')))]} level",
        _STEPS[round(reading.demand("steps"))],
        f"context of {facts.context_tokens:,} tokens" if facts.context_tokens else long_context,
        None if facts.modality == "text" else f"{facts.modality} input",
        {True: "tools", False: "no tools", None: None}[setup.tools],
        None if setup.shots is None else f"{setup.shots or 'zero'}-shot",
        {True: "chain of thought", False: "direct answer", None: None}[setup.chain_of_thought],
        f"thinking {setup.effort}" if setup.effort else None,
        f"{setup.attempts} attempts" if (setup.attempts or 1) > 1 else None,
        "filtered against models" if facts.filtered else None,
        f"year {facts.year}" if facts.year else None,
        {None: "metric not stated", "harm rate": "error or harm rate"}.get(facts.metric, facts.metric),
        "lower is better" if facts.lower_is_better else None,
    ]
