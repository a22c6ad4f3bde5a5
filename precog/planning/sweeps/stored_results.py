"""What the replies that are already stored, from a race or any other run, say of a cell's accuracy."""

from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from precog.core.statistics import Floats
from precog.engines.calls.caller import Caller
from precog.forecasting import hyperparameters as hp
from precog.judging.cells.cell import Cell
from precog.judging.cells.judgments import PENDING
from precog.judging.cells.runner import CellRunner
from precog.judging.cells.tally import credit
from precog.judging.strategies.single import single_cell

_DRAWS = 4000
_ANY_ACCURACY = np.linspace(0, 1, 1001)


class StoredResult(NamedTuple):
    """A cell's result on those of its labelled items that have been judged."""

    right: float
    """An item of several parts counts by the share of them that were judged rightly."""
    judged: int
    left: int
    """The labelled items that are still to be judged."""

    @property
    def accuracy(self) -> float:
        """Return the accuracy on the judged items, from 0 to 100."""
        return 100 * self.right / self.judged

    def updated(self, likely: Floats) -> Floats:
        """Return equally likely accuracies on all of the labelled items, given those of the forecast.

        The judged items are taken as a random sample, which they are in a race. The forecast may be quite wrong, so
        any accuracy keeps some chance.
        """
        rates = np.concatenate([np.clip(likely / 100, 0, 1), _ANY_ACCURACY])
        forecast_weights = np.full(len(likely), (1 - hp.MISJUDGED_CHANCE) / len(likely))
        any_weights = np.full(len(_ANY_ACCURACY), hp.MISJUDGED_CHANCE / len(_ANY_ACCURACY))
        weights = np.concatenate([forecast_weights, any_weights]) * binom.pmf(round(self.right), self.judged, rates)
        random = np.random.default_rng(0)
        drawn = random.choice(rates, _DRAWS, p=weights / weights.sum())
        return np.asarray(100 * (self.right + random.binomial(self.left, drawn)) / (self.judged + self.left))


def stored_result(cell: Cell, caller: Caller) -> StoredResult | None:
    """Return the cell's result from stored replies, or `None` if they tell nothing. `caller` must make a dry run."""
    credits, pending = _replayed(cell, caller)
    if not credits:
        return None
    if pending and len(cell.agents) > 1:
        # A panel or a cascade finishes early on the easy items, so those alone would flatter it.
        begun, _ = _replayed(single_cell(cell.items, cell.agents[0], cell.seed), caller)
        if begun.keys() & pending:
            return None
    return StoredResult(sum(credits.values()), len(credits), len(pending))


def _replayed(cell: Cell, caller: Caller) -> tuple[dict[int, float], set[int]]:
    """Return the credit of each labelled item that has been judged, by its place, and the places of those to come."""
    credits = {}
    pending = set()
    for outcome in CellRunner(cell, caller).outcomes(cell.items.labelled):
        if any(judgment.status in PENDING for judgment in outcome.judgments):
            pending.add(outcome.place)
        elif (earned := credit(outcome, cell.items.mode)) is not None:
            credits[outcome.place] = earned
    return credits, pending
