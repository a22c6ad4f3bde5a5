"""A forecast in sentences and tables, alike in the terminal, at a Python prompt and in a notebook."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from precog.core.display.shown import Block, ShownTable
from precog.forecasting import hyperparameters as hp

if TYPE_CHECKING:
    from precog.forecasting.results import Forecast, ForecastResult, LlmResult, Precedent, ScoreEstimate, Variation

_RELATIONS = {
    "is": "Benchmark: {name}",
    "looks like": "This looks like {name}, whose scores make up {weight:.0%} of the forecast.",
    "like": "Built on {name}: the forecast starts from its scores.",
}


def forecast_blocks(result: "ForecastResult") -> list[Block]:
    """Return what a forecast shows in Python. Its warnings are among it, since nothing else prints them there."""
    blocks: list[Block] = [*opening(result), "", forecast_table(result.forecasts), *notes(result.forecasts)]
    if result.forecaster != "default":
        blocks.append(f"The forecaster was {result.forecaster}.")
    if result.llm and result.forecaster != "llm":
        blocks += ["", _llm_table(result.llm)]
    if result.variations:
        blocks += ["", _variation_table(result.variations)]
    for explanation in result.explanations:
        blocks += ["", f"{explanation.model} would score {explanation.start:.0f} on an average task. Here:"]
        rows = [[f"{reason.points:+.1f}", reason.text] for reason in explanation.reasons]
        blocks.append(ShownTable(["points", "reason"], rows, "><"))
    outlook = result.outlook
    blocks += ["", f"Saturated: {outlook.saturated:.0%}. Near chance for all: {outlook.near_chance:.0%}."]
    if result.precedents:
        blocks += ["", _precedent_table(result.precedents)]
    return [*blocks, *closing(result), *warning_lines(result.warnings)]


def opening(result: "ForecastResult") -> list[str]:
    """Return how the task was read, and the known benchmarks that weigh much in its forecast."""
    lines = [f"Read as: {result.read_as.summary}"]
    for benchmark in result.benchmarks:
        if benchmark.weight >= hp.NOTABLE_WEIGHT:
            lines.append(_RELATIONS[benchmark.relation].format(name=benchmark.name, weight=benchmark.weight))
    return lines


def closing(result: "ForecastResult") -> list[str]:
    """Return why the forecasts depart from the precedents, and what is worth running next."""
    lines = [result.departure] if result.departure else []
    if result.worth_running:
        lines.append(f"Most worth running next, to place the model better: {', '.join(result.worth_running)}")
    return lines


def forecast_table(forecasts: Sequence["Forecast"]) -> ShownTable:
    """Return a table with each model's basis, score, interval and confidence."""
    rows = [
        [model_name(made), made.basis, f"{made.score:.0f}", interval(made), f"{made.confidence:.2f}"]
        for made in forecasts
    ]
    return ShownTable(["model", "basis", "forecast", "80% interval", "confidence"], rows, "<<>>>")


def notes(forecasts: Sequence["Forecast"]) -> list[str]:
    """Return the reports behind each measured score, and why a model can't take the input."""
    lines = []
    for forecast in forecasts:
        if forecast.cannot:
            lines.append(f"{forecast.model} can't take this input: {forecast.cannot}.")
        scores = [report.score for report in forecast.reports]
        sources = ", ".join(dict.fromkeys(report.source for report in forecast.reports))
        if len(scores) == 1:
            lines.append(f"{forecast.model} was measured at {scores[0]:.1f} ({sources}).")
        elif scores:
            spread = f"from {min(scores):.1f} to {max(scores):.1f}"
            lines.append(f"{forecast.model} has {len(scores)} reports, {spread} ({sources}).")
    return lines


def warning_lines(warnings: Sequence[str]) -> list[str]:
    """Return a gap and then a line for each warning, or nothing if there is no warning."""
    return ["", *(f"Warning: {warning}" for warning in warnings)] if warnings else []


def model_name(forecast: "Forecast") -> str:
    """Return the model's name, with the catalogue's where that differs, so that a wrong match can be seen."""
    same = forecast.resolved is None or forecast.resolved.casefold() == forecast.model.casefold()
    return forecast.model if same else f"{forecast.model} ({forecast.resolved})"


def interval(forecast: "ScoreEstimate") -> str:
    """Return the two ends of the 80% interval, in whole points."""
    return f"{forecast.low:.0f} - {forecast.high:.0f}"


def _llm_table(llm: "LlmResult") -> ShownTable:
    """Return the language model's own forecasts, without those that fell back on the default forecaster."""
    rows = [[own.model, llm.engine, f"{own.score:.0f}", interval(own)] for own in llm.forecasts if not own.fallback]
    return ShownTable(["model", "by", "forecast", "80% interval"], rows, "<<>>")


def _variation_table(variations: Sequence["Variation"]) -> ShownTable:
    rows = [
        [f"{variation.key}={variation.value}", made.model, f"{made.score:.1f}", interval(made), f"{difference:+.1f}"]
        for variation in variations
        for made, difference in zip(variation.forecasts, variation.differences, strict=True)
    ]
    return ShownTable(["with", "model", "forecast", "80% interval", "difference"], rows, "<<>>>")


def _precedent_table(precedents: Sequence["Precedent"]) -> ShownTable:
    rows = [[record.name, record.model, f"{record.score:.1f}", record.metric, record.source] for record in precedents]
    return ShownTable(["precedent", "model", "score", "metric", "source"], rows, "<<><<")
