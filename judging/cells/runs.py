"""Run cells: each over all of its items, or those of one data set against each other."""

from collections.abc import Callable, Sequence

import numpy as np

from precog.core.errors import InputError
from precog.core.statistics import Floats, Ints
from precog.engines.calls.caller import Caller
from precog.judging.cells.cell import Cell
from precog.judging.cells.judgments import ANSWERED
from precog.judging.cells.progress import CellProgress, Progress
from precog.judging.cells.race import RaceResult, RaceRounds, race
from precog.judging.cells.results import FIRM_POINTS, CellResult, Pick
from precog.judging.cells.runner import CellRunner, Outcome
from precog.judging.cells.tally import Tally, credit
from precog.judging.cells.usage import Usage


class CellRun:
    def __init__(self, cell: Cell, caller: Caller, progress: Progress, items: int) -> None:
        self.cell, self.caller, self.judged, self.has_judged = cell, caller, 0, False
        self._progress = CellProgress(progress, cell, items)
        self._bench, self._tally = CellRunner(cell, caller, self._progress.arrived), Tally(cell)
        self.usage = self._bench.usage

    def judge(self, places: Sequence[int], watch: Callable[[Outcome], None] = lambda outcome: None) -> None:
        for outcome in self._bench.outcomes(places):
            self._tally.add(outcome)
            self.judged += 1
            self.has_judged = self.has_judged or outcome.judgments[0].status in ANSWERED
            self._progress.reached(self.judged)
            watch(outcome)

    @property
    def is_stopped(self) -> bool:
        """Calls are missing, and not just a few that failed."""
        can_go_on = self.has_judged and all(self.caller.can_call(agent.judge) for agent in self.cell.agents)
        return bool(self.usage.unanswered) and not can_go_on

    def finish(self) -> CellResult:
        self._progress.finish()
        result, self._tally = self._tally.result(self.usage), Tally(self.cell)
        error = why_unfinished(self.cell, self.usage, self.caller)
        return result.model_copy(update={"error": error, "warnings": [*result.warnings, *sorted(self.usage.notes)]})


def why_unfinished(cell: Cell, usage: Usage, caller: Caller) -> str | None:
    if not usage.unanswered:
        return None
    if down := next((a.judge.label for a in cell.agents if a.judge.label in caller.down), None):
        return f"{down}: {caller.down[down]}"
    if usage.first_error:
        return f"{usage.unanswered:,} calls failed, the first with {usage.first_error}"
    return "not all calls have been made" if caller.offline else "--max-calls was reached"


def check_contest(cells: Sequence[Cell]) -> None:
    if unlabelled := next((cell.items.name for cell in cells if not cell.items.labelled), None):
        raise InputError(f"{unlabelled}: judges can't be compared without labels; label some rows, or leave it out")


def costs_of(runs: Sequence[CellRun]) -> tuple[str, list[float]]:
    """An item's cost: in money where every judge has prices, and otherwise in measured time."""
    priced = all(run.usage.price is not None for run in runs)
    totals = [(run.usage.price or 0) if priced else run.usage.wall_seconds for run in runs]
    return "price" if priced else "seconds", [t / max(run.judged, 1) for t, run in zip(totals, runs, strict=True)]


def contest(
    runs: Sequence[CellRun], seed: int, racing: bool, within: float | None, progress: Progress
) -> RaceResult | None:
    """Without `racing`, one round holds every labelled item. Here a failed call or an over-long prompt is a miss."""
    labelled = np.array(runs[0].cell.items.labelled)
    seen = np.zeros((len(runs), len(labelled)), dtype=bool)
    left_out = [0] * len(runs)

    def judge(contestant: int, places: Ints) -> Floats | None:
        run = runs[contestant]
        progress.announce(run.cell.label)
        earned: list[float | None] = []
        run.judge(labelled[places].tolist(), lambda outcome: earned.append(credit(outcome, run.cell.items.mode)))
        seen[contestant, places] = True
        left_out[contestant] += earned.count(None)
        return None if run.is_stopped else np.nan_to_num(np.array(earned, dtype=float))

    costs = None if within is None else lambda: costs_of(runs)[1]
    rounds = _rounds_for(runs) if racing else RaceRounds(len(labelled))
    finish = race(judge, len(runs), len(labelled), seed, (within or 0) / 100, costs, rounds)
    if finish and 100 * left_out[finish.pick] > FIRM_POINTS * finish.judged[finish.pick]:
        # A short race may have met more than its share of the items that the winner can't take.
        judge(finish.pick, np.flatnonzero(~seen[finish.pick]))
        finish.judged[finish.pick] = len(labelled)
    # A judge that never started is out. If one broke off, or the calls ran out, nobody has won yet.
    broke_off = any(run.is_stopped and (run.has_judged or run.caller.allowance.exhausted) for run in runs)
    return None if broke_off else finish


def _rounds_for(runs: Sequence[CellRun]) -> RaceRounds:
    """Local judges are loaded again in each round, which takes vLLM minutes, so their rounds are few."""
    kinds = [*{a.judge.label: a.judge.kind for run in runs for a in run.cell.agents if a.judge.is_local}.values()]
    return RaceRounds() if len(kinds) < 2 else RaceRounds(200, 3) if "vllm" in kinds else RaceRounds(16, 2)


def pick_of(finish: RaceResult, runs: Sequence[CellRun], places: Sequence[int], within: float | None) -> Pick:
    """`places` are those of the runs among all cells."""
    run, items = runs[finish.pick], runs[0].cell.items
    usage, scale = run.usage, items.source.total / run.judged
    return Pick(
        dataset=items.name,
        cell=places[finish.pick],
        best=places[finish.best],
        cheapest_by=None if within is None else costs_of(runs)[0],
        share_of_calls=round(float(finish.judged.mean()) / len(items.labelled), 4),
        rows=items.source.total,
        calls=round(usage.calls * scale),
        tokens=round((usage.prompt_tokens + usage.completion_tokens) * scale),
        seconds=round(usage.wall_seconds * scale, 1),
        price=None if usage.price is None else round(usage.price * scale, 4),
    )
