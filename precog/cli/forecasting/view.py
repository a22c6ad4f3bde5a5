"""Print a forecast for a person to read."""

from collections.abc import Sequence
from itertools import groupby

from precog.cli.output import say, table
from precog.forecasting.results import Forecast, ForecastResult, LlmResult, Outlook, ScoreEstimate, Source, Variation
from precog.forecasting.wording import closing, interval, model_name, notes, opening

_BAR = 25  # characters from a score of 0 to one of 100
_AXIS = "0           50         100"
_HEADER = ["forecast", "80% interval", "confidence", _AXIS]
_MOST_PAIRS = 10


def show(result: ForecastResult, explain: bool) -> None:
    """Print a forecast with all of its parts. With `explain`, a language model's reasoning is printed too."""
    for line in opening(result):
        say(line)
    say()
    if result.llm:
        _show_with_llm(result, result.llm)
    else:
        show_forecasts(result.forecasts)
    for line in notes(result.forecasts):
        say(line)
    say()
    _show_outlook(result.outlook)
    for _, variations in groupby(result.variations, lambda variation: variation.key):
        say()
        _show_variations(*variations)
    for explanation in result.explanations:
        say()
        say(f"{explanation.model} would score {explanation.start:.0f} on an average task. Here:")
        for reason in explanation.reasons:
            say(f"  {reason.points:+5.1f}  {reason.text}")
    if result.llm and explain:
        _show_reasoning(result.llm)
    say()
    say("Closest precedents:")
    for record in result.precedents:
        say(f"  {record.name}: {record.model} scored {record.score:.1f} ({record.metric}; {record.source})")
    for line in closing(result):
        say(line)
    half_width = result.outlook.pilot_half_width
    if half_width is not None:
        flag = "K/50" if len(result.forecasts) == 1 else "MODEL=K/50"
        say(f"Next: 50 items on one model would narrow these to about +-{half_width:.0f} (--pilot {flag})")


def show_forecasts(forecasts: Sequence[Forecast]) -> None:
    """Print a table with each model's score, interval and confidence."""
    rows = [[model_name(forecast), forecast.basis, *_figures(forecast)] for forecast in forecasts]
    table(["model", "basis", *_HEADER], rows, "<<>>><")


def _show_variations(first: Variation, *others: Variation) -> None:
    header = ["model", f"{first.key}={first.value}"]
    rows = [[forecast.model, f"{forecast.score:.1f} ({interval(forecast)})"] for forecast in first.forecasts]
    for other in others:
        header += [f"{other.key}={other.value}", "difference"]
        for row, forecast, difference in zip(rows, other.forecasts, other.differences, strict=True):
            row += [f"{forecast.score:.1f} ({interval(forecast)})", f"{difference:+.1f}"]
    table(header, rows, "<".ljust(len(header), ">"))


def _figures(forecast: ScoreEstimate) -> list[str]:
    return [f"{forecast.score:.0f}", interval(forecast), f"{forecast.confidence:.2f}", _bar(forecast)]


def _show_with_llm(result: ForecastResult, llm: LlmResult) -> None:
    rows = []
    for forecast, own in zip(result.forecasts, llm.forecasts, strict=True):
        alone = result.forecaster == "llm"
        rows.append(
            [model_name(forecast), "default" if alone and own.fallback else result.forecaster, *_figures(forecast)]
        )
        if not alone and not own.fallback:
            rows.append(["", "llm", *_figures(own)])
    table(["model", "by", *_HEADER], rows, "<<>>><")
    if result.forecaster == "blend":
        weight = llm.weight
        share = f"a weight of {weight:.2f}" if weight else "no weight, because it added nothing on held-out families"
        say(f"In the blend, {llm.engine} has {share}.")


def _show_reasoning(llm: LlmResult) -> None:
    def show_sources(sources: list[Source]) -> None:
        for source in sources:
            say(f"    {source.title} ({source.id}; {source.published or 'undated'})")

    for own in llm.forecasts:
        say()
        stated = "" if own.stated_confidence is None else f", with a stated confidence of {own.stated_confidence:.0%}"
        say(f"{llm.engine} on {own.model}{stated}:")
        if own.precedents:
            say("  It was shown:")
            show_sources(own.precedents)
        for number, reasoning in enumerate(own.reasoning, 1):
            for search in reasoning.searches:
                note = "" if search.sources else " (nothing found)"
                say(f"  {search.tool}: {search.query}{note}")
                show_sources(search.sources)
            say("  It wrote:" if len(own.reasoning) == 1 else f"  In sample {number} it wrote:")
            for line in reasoning.text.splitlines():
                say(f"    | {line}")


def _show_outlook(outlook: Outlook) -> None:
    say(f"Saturated: {outlook.saturated:.0%}. Near chance for all: {outlook.near_chance:.0%}.")
    if outlook.pairs:
        say("Chance of separating each pair by 5 points or more:")
    for pair in sorted(outlook.pairs, key=lambda pair: pair.separated)[:_MOST_PAIRS]:
        say(f"  {pair.separated:4.0%}  {pair.first} and {pair.second}")
    if len(outlook.pairs) > _MOST_PAIRS:
        say(f"  and {len(outlook.pairs) - _MOST_PAIRS} likelier pairs, which --json lists")


def _bar(forecast: ScoreEstimate) -> str:
    """Draw the interval and the score on the axis, as in `   |--o---|`."""
    low, middle, high = (round(value / 100 * _BAR) for value in (forecast.low, forecast.score, forecast.high))
    marks = [" "] * low + ["-"] * (high + 1 - low)
    marks[low] = marks[high] = "|"
    marks[middle] = "o"
    return "".join(marks)
