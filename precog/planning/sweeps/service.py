"""Judge sweeps, with each cell forecast before it runs."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from precog.engines.calls.caller import Caller
from precog.judging.cells.cell import Cell
from precog.judging.cells.judgments import ANSWERED
from precog.judging.cells.results import FIRM_POINTS, CellResult, Pick, SweepEstimate, SweepResult
from precog.judging.cells.runner import Outcome
from precog.judging.cells.runs import CellRun, check_contest, contest, pick_of
from precog.judging.sweep.build import BuiltSweep, build_sweep
from precog.judging.sweep.estimates import estimate_cells
from precog.judging.sweep.previews import preview_of, reading_of
from precog.planning.scoring import scoring
from precog.planning.sweeps.cell_ledger import CellLedger, settles, with_forecast


def run_sweep(path: Path, caller: Caller) -> SweepResult:
    """Forecast, judge and settle each cell of the sweep at `path`."""
    return run_cells(build_sweep(path, caller), caller, lambda cell, outcome: None)


def run_cells(sweep: BuiltSweep, caller: Caller, watch: Callable[[Cell, Outcome], None]) -> SweepResult:
    """Forecast, judge and settle each cell. `watch` is shown each item's outcome, in the order of the rows."""
    cell_ledger = CellLedger(caller)
    runs = [CellRun(cell, caller, len(cell.items)) for cell in sweep.cells]
    results = []
    for run in runs:
        caller.progress.announce(run.cell.label)
        cell_ledger.commit(run.cell)
        run.judge(range(len(run.cell.items)), partial(watch, run.cell))
        results.append(_finish(run, cell_ledger))
    return summary(sweep, results, caller, cell_ledger.warnings)


def run_contest(sweep: BuiltSweep, caller: Caller, race: bool, within: float | None) -> SweepResult:
    """Judge only the labelled items, and pick a cell for each data set.

    The pick is the best, or the cheapest `within` so many points of it. A race judges only as many items as that takes.
    """
    check_contest(sweep.cells)
    cell_ledger = CellLedger(caller)
    runs = [CellRun(cell, caller, len(cell.items.labelled)) for cell in sweep.cells]
    results: dict[int, CellResult] = {}
    picks = []
    doubts = []
    for name in dict.fromkeys(cell.items.name for cell in sweep.cells):
        places = [place for place, cell in enumerate(sweep.cells) if cell.items.name == name]
        field = [runs[place] for place in places]
        for run in field:
            cell_ledger.commit(run.cell)
        outcome = contest(field, sweep.seed, race, within)
        finished = [_finish(run, cell_ledger) for run in field]
        results.update(zip(places, finished, strict=True))
        if outcome is None:
            continue
        if doubt := _doubt_of_pick(finished, outcome.pick):
            doubts.append(doubt)
        else:
            picks.append(pick_of(outcome, field, places, within))
    in_order = [results[place] for place in sorted(results)]
    return summary(sweep, in_order, caller, [*cell_ledger.warnings, *doubts], picks)


def _finish(run: CellRun, cell_ledger: CellLedger) -> CellResult:
    result = with_forecast(run.finish(), cell_ledger.standing(run.cell))
    cell_ledger.settle(run.cell, result)
    return result


def _doubt_of_pick(field: Sequence[CellResult], winner: int) -> str | None:
    """The winner's figure must be firm, and so must that of a rival whose failed calls may have cost it the lead."""
    for place, cell in enumerate(field):
        if cell.is_firm or cell.accuracy is None or cell.bounds is None:
            continue
        if place == winner or (cell.error and cell.bounds[1] > field[winner].least_accuracy):
            return (
                f"{cell.dataset}: no judge was picked, as the rows that were left out put the accuracy of {cell.judge}"
                f" anywhere from {cell.bounds[0]:.0f} to {cell.bounds[1]:.0f}; mend or remove those rows"
            )
    return None


def summary(
    sweep: BuiltSweep,
    cells: list[CellResult],
    caller: Caller,
    warnings: Sequence[str] = (),
    picks: Sequence[Pick] = (),
) -> SweepResult:
    """Return a sweep's result, given those of its cells. Only forecasts of whole, new results are scored."""
    whole = [result for cell, result in zip(sweep.cells, cells, strict=True) if settles(cell, result)]
    counted = [cell for cell in whole if not cell.rerun]
    figures = scoring([(cell.forecast, cell.forecast_low, cell.forecast_high, cell.accuracy) for cell in counted])
    about_cells = [
        warning for cell, result in zip(sweep.cells, cells, strict=True) for warning in _warnings_about(cell, result)
    ]
    return SweepResult(
        cells=cells,
        datasets=[reading_of(items) for items in sweep.datasets],
        **figures.model_dump(),
        reruns=len(whole) - len(counted),
        picks=list(picks),
        new_calls=caller.allowance.used,
        finished=not any(cell.error for cell in cells),
        warnings=list(dict.fromkeys([*sweep.warnings, *warnings, *about_cells, *caller.warnings])),
    )


def _warnings_about(cell: Cell, result: CellResult) -> list[str]:
    warnings = list(result.warnings)
    if result.dropped:
        warnings.append(f"{cell.judge}: the server refused {', '.join(result.dropped)}, so that was left out")
    if len(result.models) > len({agent.judge.label for agent in cell.agents}):
        warnings.append(
            f"{cell.judge}: its replies came from {' and '.join(result.models[:3])};"
            " if the model behind it has changed, give it a new `revision`"
        )
    if result.reasoning_only:
        warnings.append(f"{cell.label}: {result.reasoning_only:,} replies held only reasoning")
    answered = sum(result.statuses.get(status, 0) for status in ANSWERED)
    unreadable = result.statuses.get("unreadable", 0)
    if 100 * unreadable > FIRM_POINTS * answered:
        fate = ", which count as misses" if result.scored else ""
        warnings.append(
            f"{cell.label}: no verdict could be read in {unreadable:,} of {answered:,} replies{fate};"
            " `precog judge report` shows them, and another prompt or judge may help"
        )
    split = result.statuses.get("split", 0)
    if 2 * split > answered:
        warnings.append(
            f"{cell.label}: {split:,} of {answered:,} votes had no majority of readable verdicts, and count as misses;"
            " `precog judge report` shows them"
        )
    if count := result.statuses.get("cut off"):
        warnings.append(f"{cell.label}: {count:,} replies were cut off before a verdict; a larger budget may help")
    if count := result.statuses.get("too long"):
        warnings.append(f"{cell.label}: {count:,} prompts were too long for the judge")
    if result.bounds and result.accuracy is not None and result.bounds[0] < result.bounds[1]:
        everything = f"with the {result.undecided:,} undecided too," if result.undecided else "on all of them"
        warnings.append(
            f"{cell.label}: {result.accuracy:.1f} is on {result.scored:,} labelled items that got a reply;"
            f" {everything} it lies between {result.bounds[0]:.1f} and {result.bounds[1]:.1f}"
        )
    return warnings


def estimate_built(sweep: BuiltSweep, caller: Caller) -> SweepEstimate:
    """Return what a sweep would still have to call. `caller` must make a dry run. Nothing goes into the ledger."""
    cell_ledger = CellLedger(caller)
    forecasts = [cell_ledger.forecast(cell) for cell in sweep.cells]
    cells = list(map(with_forecast, estimate_cells(sweep.cells, caller), forecasts))
    students = sweep.student_usage
    return SweepEstimate(
        cells=cells,
        datasets=[preview_of(items, sweep.cells) for items in sweep.item_sets],
        student_calls=students.unanswered,
        calls=students.unanswered + sum(cell.calls for cell in cells),
        debate_calls=sum(cell.debate_calls for cell in cells),
        prompt_tokens=students.unanswered_prompt_tokens + sum(cell.prompt_tokens for cell in cells),
        most_completion_tokens=students.unanswered_reply_tokens + sum(cell.most_completion_tokens for cell in cells),
        warnings=list(dict.fromkeys([*sweep.warnings, *cell_ledger.warnings])),
    )
