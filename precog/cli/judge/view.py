"""Print a sweep's results, or its dry run, as tables."""

from collections.abc import Sequence
from datetime import timedelta

from precog.cli import output
from precog.cli.prompt_preview import show_preview, show_prompt
from precog.core.display.shown import ShownTable
from precog.judging.cells.results import CellName, CellResult, DatasetReading, Pick, SweepEstimate
from precog.planning.jobs.results import JobResult

_NAME_COLUMNS = ["judge", "budget", "strategy"]
_VERDICT_FIGURES = {"false accepts": "false_accepts", "false rejects": "false_rejects", "passed": "pass_rate"}
_FIGURES = {
    "score": {"Pearson": "pearson", "Spearman": "spearman", "MSE": "mse", "good": "pass_rate"},
    "pairwise": {"both orders agree": "consistency", "A preferred": "pass_rate"},
}
_FRACTIONS = {"kappa", "pearson", "spearman", "mse"}


def _name(cell: CellName) -> list[str]:
    return [cell.judge, cell.budget_label, cell.strategy_label]


def _with_ends(value: float | None, ends: Sequence[float | None] | None) -> str | None:
    return None if value is None or not ends else f"{value:.1f} [{ends[0]:.0f}, {ends[1]:.0f}]"


def _forecast(cell: CellName) -> str | None:
    forecast = _with_ends(cell.forecast, (cell.forecast_low, cell.forecast_high))
    return f"rerun: {forecast}" if cell.rerun else forecast


def _figure(cell: CellResult, name: str) -> str | None:
    value = getattr(cell, name)
    if value is None:
        return None
    return f"{value:.2f}" if name in _FRACTIONS else f"{value:.0f}%"


def _show_reading(reading: DatasetReading) -> None:
    output.say(f"{reading.name} ({reading.mode})" + (f": {reading.sample}" if reading.sample else ""))
    guesses = [f"{', '.join(columns)} as {field}" for field, columns in reading.guessed_columns.items()]
    if guesses:
        output.say(f"Read {'; '.join(guesses)}.")


def _show_cells(cells: Sequence[CellResult], is_contest: bool) -> None:
    """Print the cells of one data set, the best first. In a race, those that lasted longest are the best."""
    figures = {"readable": "readable", "kappa": "kappa"} | _FIGURES.get(cells[0].mode, _VERDICT_FIGURES)
    is_labelled = any(cell.bounds for cell in cells)
    if not is_labelled:
        figures = {header: name for header, name in figures.items() if any(_figure(cell, name) for cell in cells)}
    ranked = sorted(cells, key=lambda cell: (-cell.scored if is_contest else 0, -cell.least_accuracy))
    rows = [
        [
            *_name(cell),
            f"{cell.n:,}",
            *([_with_ends(cell.accuracy, cell.interval)] if is_labelled else []),
            _forecast(cell),
            *(_figure(cell, name) for name in figures.values()),
            f"{'~' if cell.tokens_estimated else ''}{cell.prompt_tokens + cell.completion_tokens:,}",
            f"{cell.seconds:,.0f}",
            "unfinished" if cell.error else "",
        ]
        for cell in ranked
    ]
    numbers = [
        "n",
        *(["accuracy", "forecast"] if is_labelled else ["forecast accuracy"]),
        *figures,
        "tokens",
        "seconds",
    ]
    output.table([*_NAME_COLUMNS, *numbers, ""], rows, "<<<" + ">" * len(numbers) + "<")
    if any(0 < cell.scored < cell.rows for cell in cells):
        output.say("n counts the labelled rows that got a reply. Rates that need no label are of all judged rows.")
    for cell in cells:
        if cell.tiers:
            shares = ", ".join(f"{tier.judge} decided {tier.decided:,}" for tier in cell.tiers)
            undecided = cell.rows - sum(tier.decided for tier in cell.tiers)
            rest = f"; {undecided:,} got no verdict" if undecided else ""
            output.say(f"In {cell.strategy_label}, {shares}{rest}.")


def show_result(result: JobResult) -> None:
    """Print how the judges did, then what they say of the responses, and the files that were written."""
    blocks = [] if _is_only_about_judges(result) else result.score_blocks()
    if result.cells:
        _show_judges(result)
    if result.cells and blocks:
        output.say()
    for block in blocks:
        if isinstance(block, ShownTable):
            output.table(block.header, block.rows, block.alignment)
        else:
            output.say(block)
    for path in result.files:
        output.say(f"Wrote {path}")


def _is_only_about_judges(result: JobResult) -> bool:
    """Where several judges see rows that all have labels, their pass rates add nothing to the judges' own table."""
    is_known = all(rate.labelled == rate.rows and not (rate.column or rate.criteria) for rate in result.pass_rates)
    return is_known and len(result.cells) > 1


def _show_judges(result: JobResult) -> None:
    """Print a table for each data set, then how the forecasts did, and any judge that was picked."""
    readings = {reading.name: reading for reading in result.datasets}
    for dataset in dict.fromkeys(cell.dataset for cell in result.cells):
        _show_reading(readings[dataset])
        _show_cells([cell for cell in result.cells if cell.dataset == dataset], is_contest=bool(result.picks))
        output.say()
    output.say("Brackets hold 95% intervals for accuracies, and 80% ones for forecasts.")
    if result.mae is not None:
        pearson = "" if result.pearson is None else f", Pearson {result.pearson:.2f}"
        output.say(f"Forecasts: MAE {result.mae:.1f}{pearson}; {result.coverage:.0%} of their intervals held.")
    if result.reruns:
        output.say(f"Forecasts that don't count, as most of their replies were already stored: {result.reruns:,}.")
    output.say(f"New calls: {result.new_calls:,}.")
    for pick in result.picks:
        _show_pick(pick, result.cells)


def _show_pick(pick: Pick, cells: Sequence[CellResult]) -> None:
    def named(cell: CellResult) -> str:
        return f"{cell.judge} at {cell.budget_label} tokens, {cell.strategy_label} ({cell.accuracy or 0:.1f})"

    output.say()
    output.say(f"Pick for {pick.dataset}: {named(cells[pick.cell])}, after {pick.share_of_calls:.0%} of the grid.")
    if pick.cell != pick.best:
        output.say(
            f"It is the cheapest within the margin, by {pick.cheapest_by}; the best is {named(cells[pick.best])}."
        )
    price = "" if pick.price is None else f", and cost {pick.price:,.4f}".rstrip("0").rstrip(".")
    output.say(
        f"All {pick.rows:,} rows would take about {pick.calls:,} calls, {pick.tokens:,} tokens"
        f" and {timedelta(seconds=round(pick.seconds))}{price}."
    )


def show_estimate(estimate: SweepEstimate) -> None:
    """Print each data set's first prompts, and the calls that each cell would still make."""
    for preview in estimate.datasets:
        _show_reading(preview)
        show_prompt("A student's first prompt:", preview.student_prompt)
        show_preview(preview.prompt, preview.unshown_columns)
    rows = [
        [
            cell.dataset,
            *_name(cell),
            *(f"{n:,}" for n in (cell.n, cell.calls, cell.cached, cell.prompt_tokens, cell.most_completion_tokens)),
            None if cell.most_price is None else f"{cell.most_price:,.2f}",
            _forecast(cell),
        ]
        for cell in estimate.cells
    ]
    counts = ["n", "calls", "reused", "prompt tokens", "most reply tokens", "most price", "forecast"]
    output.table(["data set", *_NAME_COLUMNS, *counts], rows, "<<<<>>>>>>>")
    output.say()
    students = f" ({estimate.student_calls:,} of them by students)" if estimate.student_calls else ""
    output.say(
        f"{len(rows):,} cells, {estimate.calls:,} calls{students}, about {estimate.prompt_tokens:,} prompt tokens"
        f" and at most {estimate.most_completion_tokens:,} reply tokens."
    )
    if estimate.debate_calls:
        output.say(
            f"Later rounds of debates and tiers of cascades may add {estimate.debate_calls:,} calls, and their prompts."
        )
