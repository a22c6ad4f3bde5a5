"""A plan's figures in words, alike in the terminal, in Markdown and in HTML."""

from collections.abc import Sequence

from precog.core.display.shown import Block, ShownTable
from precog.forecasting import hyperparameters as hp
from precog.forecasting.results import Forecast, RelatedBenchmark
from precog.forecasting.wording import forecast_table, interval, warning_lines
from precog.planning.plans.advice import percent
from precog.planning.plans.results import Cost, ExperimentPlan, ItemsNeeded, PlanResult, Redesign

HEADER = ("experiment", "advice", "meets goal", "saturated", "at floor", "cost")
_UNITS = {"money": "in money", "gpu_hours": "machine hours", "tokens": "tokens"}
_RELATIONS = {
    "is": "it is {name}",
    "looks like": "it looks like {name}, whose scores make up {weight:.0%} of the forecast",
    "like": "it is built on {name}, and the forecast starts from its scores",
}
_MILLION = 10**6
_LEAST_AMOUNT = 0.01


def summary(plan: ExperimentPlan) -> list[str]:
    """Return an experiment's row in the table whose columns are `HEADER`."""
    chances = map(percent, (plan.meets_goal, plan.saturated, plan.at_floor))
    return [plan.name, plan.advice, *chances, _cost(plan.cost)]


def details(plan: ExperimentPlan) -> list[tuple[str, str]]:
    """Return the lines that follow an experiment's forecasts, each as a label and a sentence."""
    lines = [("Read as", plan.read_as.summary)] if plan.read_as else []
    lines += evidence(plan.benchmarks, plan.forecasts)
    if plan.items:
        lines.append(("Items", _items(plan.items)))
    if pilot := plan.pilot:
        narrowing = f"from +-{pilot.half_width:.0f} to about +-{pilot.half_width_after:.0f}"
        narrowed = "it" if len(pilot.in_doubt) == len(plan.forecasts) else _intervals(pilot.in_doubt)
        effect = f"narrow {narrowed} {narrowing}"
        lines.append(("Pilot", f"{pilot.items} items on {pilot.model} {effect}, for {_cost(pilot.cost)}"))
    lines.append(("Cost", f"{_cost(plan.cost)} ({plan.cost.basis})"))
    return lines + [("Change", _redesign(redesign)) for redesign in plan.redesigns]


def evidence(benchmarks: Sequence[RelatedBenchmark], forecasts: Sequence[Forecast]) -> list[tuple[str, str]]:
    """Return a label and a sentence for each benchmark that is drawn on, and each model that can't take the input."""
    lines = []
    for benchmark in benchmarks:
        if benchmark.relation != "looks like" or benchmark.weight >= hp.NOTABLE_WEIGHT:
            lines.append(("Benchmark", _RELATIONS[benchmark.relation].format(**benchmark.model_dump())))
    for forecast in forecasts:
        if forecast.cannot:
            lines.append(("Input", f"{forecast.model} can't take it: {forecast.cannot}"))
    return lines


def spending(result: PlanResult) -> list[str]:
    """Return a sentence about each limit of the budget."""
    return [f"Budget: {_amount(use.spent)} of {_amount(use.limit)} {_UNITS[use.unit]}." for use in result.budget]


def plan_blocks(result: PlanResult) -> list[Block]:
    """Return what a plan shows in Python. Its warnings are among it, since nothing else prints them there."""
    is_sweep = any(plan.read_as is None for plan in result.experiments)
    blocks = _cell_blocks(result) if is_sweep else _experiment_blocks(result)
    return [*blocks, *warning_lines(result.warnings)]


def _experiment_blocks(result: PlanResult) -> list[Block]:
    overview = ShownTable(HEADER, [summary(plan) for plan in result.experiments], "<<>>><")
    blocks: list[Block] = [overview, *spending(result)]
    for plan in result.experiments:
        blocks += ["", f"{plan.name}: {plan.advice}. {plan.reason}", forecast_table(plan.forecasts)]
        blocks += [f"{label}: {text}" for label, text in details(plan)]
    return blocks


def _cell_blocks(result: PlanResult) -> list[Block]:
    header = ["cell", "advice", "chance", "forecast", "80% interval", "basis", "cost still to come, at most"]
    rows = []
    for plan in result.experiments:
        (forecast,) = plan.forecasts
        figures = [percent(plan.meets_goal), f"{forecast.score:.0f}", interval(forecast)]
        rows.append([plan.name, plan.advice, *figures, forecast.basis, _cost(plan.cost)])
    goal = f"The chance is to {result.experiments[0].goal}. Stored replies, as from a race, count as evidence."
    return [ShownTable(header, rows, "<<>>><<"), "", goal]


def _intervals(in_doubt: Sequence[str]) -> str:
    return f"the interval of {in_doubt[0]}" if len(in_doubt) == 1 else f"the {len(in_doubt)} widest intervals"


def _items(items: ItemsNeeded) -> str:
    needed = "over a million" if items.needed is None else f"about {items.needed:,}"
    text = f"{needed} give even odds of telling the models apart"
    return text if items.enough is None else f"{text}; the chance that {items.planned:,} do is {percent(items.enough)}"


def _redesign(redesign: Redesign) -> str:
    text = f"with {redesign.change}, the goal's chance is {percent(redesign.meets_goal)}"
    if not redesign.overrides:
        return text
    keys = ", ".join(f"{key}: {value}" for key, value in redesign.overrides.items())
    return f"{text}: {', '.join(map(_forecast, redesign.forecasts))}. To try it: overrides: {{{keys}}}"


def _forecast(forecast: Forecast) -> str:
    return f"{forecast.model} {forecast.score:.0f} ({forecast.low:.0f}-{forecast.high:.0f})"


def _cost(cost: Cost) -> str:
    text = f"{cost.tokens / _MILLION:,.1f}M tokens" if cost.tokens >= _MILLION else f"{cost.tokens:,} tokens"
    if cost.money is not None:
        text += f", {_amount(cost.money)} {cost.currency or _UNITS['money']}"
    if cost.gpu_hours is not None:
        text += f", {_amount(cost.gpu_hours)} hours"
    return text


def _amount(amount: float) -> str:
    return f"under {_LEAST_AMOUNT}" if 0 < amount < _LEAST_AMOUNT else f"{amount:,.2f}".removesuffix(".00")
