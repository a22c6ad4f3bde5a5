"""Forecast a judging cell from the model of judges, then correct it by the cells that have been settled.

The model's errors, in logits, are taken to be jointly normal, and two cells err alike as far as they share a judge, a
data set, a mode or a budget. Gaussian conditioning on the settled cells then corrects the forecast.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from precog.core.statistics import Floats
from precog.forecasting.judges.cells import JudgeCell
from precog.forecasting.judges.effects import strategy_effect
from precog.forecasting.judges.model import Expectation, JudgeLookup, JudgeModel
from precog.forecasting.model.calibration import NORMAL
from precog.forecasting.model.protocol import Prediction
from precog.forecasting.regression.gaussian_process import condition, same
from precog.forecasting.regression.logits import smoothed_share, to_logit, to_score

_MOST_SETTLED = 200
_RERUN_DEVIATION = 0.1
"""Two runs of one cell differ by this much, in logits, so that no result makes a later forecast certain."""


class CellForecast(NamedTuple):
    """The distribution of a cell's accuracy, and the two error rates that go with its middle, from 0 to 100."""

    accuracy: Prediction
    false_accepts: float
    false_rejects: float


class CellForecaster:
    """Forecasts the accuracy of judging cells. It remembers its first forecasts, which every later one needs again."""

    def __init__(self, model: JudgeModel, judges: JudgeLookup) -> None:
        self._model = model
        self._traits = cache(judges.traits)
        self._expectation = cache(self._expect)

    def predict(self, cell: JudgeCell, settled: Sequence[tuple[JudgeCell, float]]) -> CellForecast:
        """Return the forecast of what will be measured, which includes the items' sampling error.

        `settled` holds earlier cells with their measured accuracies, oldest first.
        """
        settled = sorted(settled, key=lambda pair: _relevance(pair[0], cell))[-_MOST_SETTLED:]
        cells = [cell, *(other for other, _ in settled)]
        expected = [self._expectation(other) for other in cells]
        effects = [strategy_effect(other.strategy, other.persona) for other in cells]
        centres = to_logit([100 * own.accuracy for own in expected]) + [effect.mean for effect in effects]
        prior = self._covariance(cells, expected)
        prior += np.diag([effect.deviation**2 + _RERUN_DEVIATION**2 for effect in effects])

        noise = np.array([sampling_variance(score, other.items) for other, score in settled])
        gains, posterior = condition(prior, noise)
        surprises = to_logit([score for _, score in settled]) - centres[1:]
        centre = centres[0] + (gains @ surprises).item()
        score = float(to_score(centre))
        variance = max(posterior.item(), _RERUN_DEVIATION**2) + sampling_variance(score, cell.items)
        first = expected[0]
        both_rates = (1 - first.skill) * (100 - score) / (1 - first.accuracy)
        return CellForecast(
            Prediction(score, to_score(centre + NORMAL * np.sqrt(variance))),
            false_accepts=min(both_rates * first.leniency, 100),
            false_rejects=min(both_rates * (1 - first.leniency), 100),
        )

    def _expect(self, cell: JudgeCell) -> Expectation:
        """A panel starts from the mean of its judges."""
        seats = [self._model.expect(self._traits(seat), seat, cell.mode, cell.facts) for seat in cell.seats]
        return Expectation(*map(fmean, zip(*seats, strict=True)))

    def _covariance(self, cells: Sequence[JudgeCell], expected: Sequence[Expectation]) -> Floats:
        """Return the covariance of the cells' errors, with what is unknown about each judge's ability and leniency."""
        slopes = np.array([logit_slope(100 * own.accuracy) for own in expected])
        parts = [
            (self._model.deviation([own.skill for own in expected]), self._model.shares),
            (100 * slopes * [own.of_ability for own in expected], {"model": 1.0}),
            (100 * slopes * [own.of_leniency for own in expected], {"model dataset": 1.0}),
        ]
        covariances = [_correlations(cells, shares) * np.outer(sizes, sizes) for sizes, shares in parts]
        return np.asarray(np.sum(covariances, axis=0))


def _relevance(other: JudgeCell, cell: JudgeCell) -> int:
    """Count what two cells share: the data set, and a judge."""
    models = {seat.model for seat in cell.seats}
    return sum([other.dataset == cell.dataset, any(seat.model in models for seat in other.seats)])


def _correlations(cells: Sequence[JudgeCell], shares: Mapping[str, float]) -> Floats:
    """Return the share of variance that each two cells have in common. A panel errs as the mean of its seats."""
    seats = [{"mode": cell.mode, "dataset": cell.dataset, **vars(seat)} for cell in cells for seat in cell.seats]
    among_seats = np.zeros((len(seats), len(seats)))
    for names, share in shares.items():
        among_seats += share * same(tuple(seat[name] for name in names.split()) for seat in seats)
    sizes = [len(cell.seats) for cell in cells]
    averaging = np.repeat(np.eye(len(cells)) / sizes, sizes, axis=1)
    return np.asarray(averaging @ among_seats @ averaging.T)


def logit_slope(score: float) -> float:
    """Return how many logits one point of accuracy is worth at this score."""
    return float(to_logit(min(score + 0.5, 100)) - to_logit(max(score - 0.5, 0)))


def sampling_variance(score: float, items: int) -> float:
    """Return the binomial variance of an accuracy on so many items, in logits."""
    share = smoothed_share(score, items)
    return 100**2 * share * (1 - share) / items * logit_slope(100 * share) ** 2
