"""Judge sweeps, with each cell forecast before it runs."""

from collections.abc import Sequence
from pathlib import Path

from precog.core.errors import InputError
from precog.engines.calls.caller import Caller
from precog.judging.cells.cell import Cell
from precog.judging.cells.progress import Progress, Silent
from precog.judging.cells.results import CellResult, Pick, SweepEstimate, SweepResult
from precog.judging.cells.runs import CellRun, check_contest, contest, pick_of
from precog.judging.students.answers import Answering
from precog.judging.sweep.build import BuiltSweep, lay_out
from precog.judging.sweep.estimates import estimate_cells
from precog.judging.sweep.previews import preview_of, reading_of
from precog.planning.scoring import scoring
from precog.planning.sweeps.cell_ledger import CellLedger, settles, with_forecast


def run_sweep(
    path: Path, caller: Caller, progress: Progress, *, race: bool = False, within: float | None = None
) -> SweepResult:
    """With `race`, only labelled items are judged, and only as many as it takes to pick a judge for each data set."""
    if within is not None and not 0 <= within <= 100:
        raise InputError(f"--within is {within:g}; give points of accuracy, from 0 to 100")
    layout, book = lay_out(path, Answering(caller, progress)), CellLedger(caller)
    competing = race or within is not None
    if competing:
        check_contest(layout.cells)
    runs = [CellRun(c, caller, progress, len(c.items.labelled if competing else c.items)) for c in layout.cells]
    results: dict[Cell, CellResult] = {}
    picks: list[Pick] = []
    warnings: list[str] = []

    def finish(run: CellRun) -> None:
        results[run.cell] = with_forecast(run.finish(), book.standing(run.cell))
        book.settle(run.cell, results[run.cell])

    for run in [] if competing else runs:
        progress.announce(run.cell.label)
        book.commit(run.cell)
        run.judge(range(len(run.cell.items)))
        finish(run)
    for items in dict.fromkeys(cell.items for cell in layout.cells if competing):
        places = [place for place, cell in enumerate(layout.cells) if cell.items is items]
        field = [runs[place] for place in places]
        for run in field:
            book.commit(run.cell)
        outcome = contest(field, layout.seed, race, within, progress)
        for run in field:
            finish(run)
        if outcome and (doubt := _doubt_of_pick([results[run.cell] for run in field], outcome.pick)):
            warnings.append(doubt)
        elif outcome:
            picks.append(pick_of(outcome, field, places, within))
    return summary(layout, [results[cell] for cell in layout.cells], caller, [*book.warnings, *warnings], picks)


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
    layout: BuiltSweep,
    cells: list[CellResult],
    caller: Caller,
    warnings: Sequence[str] = (),
    picks: Sequence[Pick] = (),
) -> SweepResult:
    whole = [result for cell, result in zip(layout.cells, cells, strict=True) if settles(cell, result)]
    counted = [cell for cell in whole if not cell.rerun]
    figures = scoring([(cell.forecast, cell.forecast_low, cell.forecast_high, cell.accuracy) for cell in counted])
    about_cells = [warning for cell, result in zip(layout.cells, cells, strict=True) for warning in _odd(cell, result)]
    return SweepResult(
        cells=cells,
        datasets=[*map(reading_of, layout.item_sets)],
        **figures.model_dump(),
        reruns=len(whole) - len(counted),
        picks=list(picks),
        new_calls=caller.allowance.used,
        finished=not any(cell.error for cell in cells),
        warnings=list(dict.fromkeys([*layout.warnings, *warnings, *about_cells, *caller.warnings])),
    )


def _odd(cell: Cell, result: CellResult) -> list[str]:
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


def estimate_sweep(path: Path) -> SweepEstimate:
    """Calls nothing, and writes nothing to the ledger."""
    with Caller(offline=True) as caller:
        answering = Answering(caller, Silent(), placeholders=True)
        layout, book = lay_out(path, answering), CellLedger(caller)
        cells = [*map(with_forecast, estimate_cells(layout.cells, caller), map(book.forecast, layout.cells))]
    answer_tokens = answering.missing_calls * answering.max_tokens
    return SweepEstimate(
        cells=cells,
        datasets=[preview_of(items, layout.cells) for items in layout.item_sets],
        student_calls=answering.missing_calls,
        calls=answering.missing_calls + sum(cell.calls for cell in cells),
        debate_calls=sum(cell.debate_calls for cell in cells),
        prompt_tokens=answering.missing_tokens + sum(cell.prompt_tokens for cell in cells),
        most_completion_tokens=answer_tokens + sum(cell.most_completion_tokens for cell in cells),
        warnings=list(dict.fromkeys([*layout.warnings, *book.warnings])),
    )
