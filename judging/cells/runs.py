"""Run cells: each over all of its items, or those of one data set against each other."""

from collections.abc import Callable, Sequence

import numpy as np

from precog.core.errors import InputError
from precog.core.statistics import Floats, Ints
from precog.engines.calls.caller import Caller
from precog.engines.calls.progress import work_of_call
from precog.judging.cells.cell import Cell
from precog.judging.cells.judgments import ANSWERED
from precog.judging.cells.race import RaceResult, RaceRounds, race
from precog.judging.cells.results import FIRM_POINTS, CellResult, Pick
from precog.judging.cells.runner import CellRunner, Outcome
from precog.judging.cells.tally import Tally, credit

# Several local judges are loaded again in each round, which takes vLLM minutes, so their rounds are few.
_LOCAL_ROUNDS = RaceRounds(first=16, growth=2)
_VLLM_ROUNDS = RaceRounds(first=200, growth=3)


class CellRun:
    """A cell that is being judged and tallied. It tells the progress at once that `items` items are ahead."""

    def __init__(self, cell: Cell, caller: Caller, items: int) -> None:
        self.cell = cell
        self.caller = caller
        self.judged = 0
        self.has_judged = False
        self._runner = CellRunner(cell, caller)
        self.usage = self._runner.usage
        self._tally = Tally(cell)
        self._planned = items
        self._work_of_item = cell.items.parts / len(cell.items) * len(cell.agents) * work_of_call(cell.budget)
        caller.progress.expect(items * self._work_of_item)

    def judge(self, places: Sequence[int], watch: Callable[[Outcome], None] = lambda outcome: None) -> None:
        """Judge and tally the items at these places, and show each outcome to `watch`."""
        for chunk in self._runner.chunks(places):
            # The caller reports the calls that these items really need, in place of the plan for them.
            self.caller.progress.expect(-len(chunk) * self._work_of_item)
            for outcome in self._runner.outcomes(chunk):
                self._tally.add(outcome)
                self.judged += 1
                self.has_judged = self.has_judged or outcome.judgments[0].status in ANSWERED
                watch(outcome)

    @property
    def is_stopped(self) -> bool:
        """Whether calls are missing because no more can be made, and not just because a few failed."""
        can_go_on = self.has_judged and all(self.caller.can_call(agent.judge) for agent in self.cell.agents)
        return bool(self.usage.unanswered) and not can_go_on

    def finish(self) -> CellResult:
        """Return the cell's figures, and free the tally's memory."""
        self.caller.progress.expect((self.judged - self._planned) * self._work_of_item)
        result = self._tally.result(self.usage)
        self._tally = Tally(self.cell)
        result.error = self.caller.why_missing(self.usage)
        result.warnings += sorted(self.usage.notes)
        return result


def check_contest(cells: Sequence[Cell]) -> None:
    """Refuse to compare judges on a data set that has no labels."""
    for items in (cell.items for cell in cells):
        if not items.labelled:
            raise InputError(f"{items.name}: judges can't be compared without labels; label some rows, or leave it out")


def _costs_of(runs: Sequence[CellRun]) -> tuple[str, list[float]]:
    """Return the unit and each run's cost for an item: in money where every judge has prices, and otherwise in time."""
    if all(run.usage.price is not None for run in runs):
        return "price", [(run.usage.price or 0) / max(run.judged, 1) for run in runs]
    return "seconds", [run.usage.wall_seconds / max(run.judged, 1) for run in runs]


def contest(runs: Sequence[CellRun], seed: int, racing: bool, within: float | None) -> RaceResult | None:
    """Compare the cells of one data set on its labelled items, and return the winner, or `None` if there is none yet.

    Without `racing`, one round holds every labelled item. With `within`, the cheapest cell within so many points of
    the best wins. Here a failed call or a prompt that is too long counts as a miss.
    """
    labelled = np.array(runs[0].cell.items.labelled)
    seen = np.zeros((len(runs), len(labelled)), dtype=bool)
    left_out = [0] * len(runs)

    def judge(contestant: int, places: Ints) -> Floats | None:
        run = runs[contestant]
        run.caller.progress.announce(run.cell.label)
        earned: list[float | None] = []
        run.judge(labelled[places].tolist(), lambda outcome: earned.append(credit(outcome, run.cell.items.mode)))
        seen[contestant, places] = True
        left_out[contestant] += earned.count(None)
        return None if run.is_stopped else np.nan_to_num(np.array(earned, dtype=float))

    costs = None if within is None else lambda: _costs_of(runs)[1]
    rounds = _rounds_for(runs) if racing else RaceRounds(first=len(labelled))
    finish = race(judge, len(runs), len(labelled), seed, (within or 0) / 100, costs, rounds)
    if finish and 100 * left_out[finish.pick] > FIRM_POINTS * finish.judged[finish.pick]:
        # A short race may have met more than its share of the items that the winner can't take.
        judge(finish.pick, np.flatnonzero(~seen[finish.pick]))
        finish.judged[finish.pick] = len(labelled)
    # A judge that never started is out. If one broke off, or the calls ran out, nobody has won yet.
    broke_off = any(run.is_stopped and (run.has_judged or run.caller.allowance.exhausted) for run in runs)
    return None if broke_off else finish


def _rounds_for(runs: Sequence[CellRun]) -> RaceRounds:
    judges = [agent.judge for run in runs for agent in run.cell.agents]
    local_kinds = {judge.label: judge.kind for judge in judges if judge.is_local}
    if len(local_kinds) < 2:
        return RaceRounds()
    return _VLLM_ROUNDS if "vllm" in local_kinds.values() else _LOCAL_ROUNDS


def pick_of(finish: RaceResult, runs: Sequence[CellRun], places: Sequence[int], within: float | None) -> Pick:
    """Describe a contest's winner, and what all rows would cost with it. The runs have these `places` in the sweep."""
    winner = runs[finish.pick]
    items = winner.cell.items
    usage = winner.usage
    scale = items.source.total / winner.judged
    return Pick(
        dataset=items.name,
        cell=places[finish.pick],
        best=places[finish.best],
        cheapest_by=None if within is None else _costs_of(runs)[0],
        share_of_calls=round(float(finish.judged.mean()) / len(items.labelled), 4),
        rows=items.source.total,
        calls=round(usage.calls * scale),
        tokens=round((usage.prompt_tokens + usage.completion_tokens) * scale),
        seconds=round(usage.wall_seconds * scale, 1),
        price=None if usage.price is None else round(usage.price * scale, 4),
    )
