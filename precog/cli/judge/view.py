"""Sweeps as tables."""

from collections.abc import Sequence
from datetime import timedelta

from precog.cli import output
from precog.judging.cells.results import CellName, CellResult, DatasetReading, Pick, SweepEstimate, SweepResult, Turn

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
    return None if value is None else f"{value:.2f}" if name in _FRACTIONS else f"{value:.0f}%"


def _show_reading(reading: DatasetReading) -> None:
    output.say(f"{reading.name} ({reading.mode})" + (f": {reading.sample}" if reading.sample else ""))
    if guesses := [f"{', '.join(columns)} as {field}" for field, columns in reading.guessed_columns.items()]:
        output.say(f"Read {'; '.join(guesses)}.")


def _show_prompt(title: str, turns: Sequence[Turn]) -> None:
    if turns:
        output.say(title)
    for turn in turns:
        output.say(f"  [{turn.role}]")
        for line in turn.content.splitlines():
            output.say(f"  {line}")


def show_result(result: SweepResult) -> None:
    for dataset in dict.fromkeys(cell.dataset for cell in result.cells):
        cells = [cell for cell in result.cells if cell.dataset == dataset]
        figures = {"readable": "readable", "kappa": "kappa"} | _FIGURES.get(cells[0].mode, _VERDICT_FIGURES)
        rows = [
            [
                *_name(cell),
                f"{cell.n:,}",
                _with_ends(cell.accuracy, cell.interval),
                _forecast(cell),
                *(_figure(cell, name) for name in figures.values()),
                f"{'~' * cell.tokens_estimated}{cell.prompt_tokens + cell.completion_tokens:,}",
                f"{cell.seconds:,.0f}",
                "unfinished" if cell.error else "",
            ]
            for cell in sorted(cells, key=lambda cell: (-cell.scored * bool(result.picks), -cell.least_accuracy))
        ]
        _show_reading(next(reading for reading in result.datasets if reading.name == dataset))
        header = [*_NAME_COLUMNS, "n", "accuracy", "forecast", *figures, "tokens", "seconds", ""]
        output.table(header, rows, "<<<" + ">" * (len(header) - 4) + "<")
        if any(0 < cell.scored < cell.rows for cell in cells):
            output.say("n counts the labelled rows that got a reply. Rates that need no label are of all judged rows.")
        for cell in (cell for cell in cells if cell.tiers):
            shares = [f"{tier.judge} decided {tier.decided:,}" for tier in cell.tiers]
            undecided = cell.rows - sum(tier.decided for tier in cell.tiers)
            output.say(
                f"In {cell.strategy_label}, {', '.join(shares)}{f'; {undecided:,} got no verdict' * bool(undecided)}."
            )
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
    for preview in estimate.datasets:
        _show_reading(preview)
        _show_prompt("A student's first prompt:", preview.student_prompt)
        _show_prompt("The first prompt:", preview.prompt)
        if preview.unshown_columns:
            output.say(f"Columns that no prompt shows: {', '.join(preview.unshown_columns)}.")
        output.say()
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
