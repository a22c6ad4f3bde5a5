"""Forecast a judging cell from its card, then correct it by the cells that have been settled.

The default forecaster gives each cell a first forecast. The errors of these forecasts, in logits, are taken to be
jointly normal, and two cells err alike as far as they share a judge, a data set, a mode or a budget. Gaussian
conditioning on the settled cells then corrects the forecast.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from pydantic import BaseModel

from precog.core.parsing.setups import Setup
from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description.overrides import overridden
from precog.forecasting.description.reading import Reading
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.judges.effects import strategy_effect
from precog.forecasting.model.calibration import NORMAL, interval_variance
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.regression.gaussian_process import condition, same
from precog.forecasting.regression.logits import smoothed_share, to_logit, to_score

_MOST_SETTLED = 200


class Seat(BaseModel, frozen=True):
    """One judge of a cell, with its budget of tokens. A quick judge gives its verdict without reasoning."""

    model: str
    tokens: int
    quick: bool
    thinking: bool = False


class JudgeCell(BaseModel, frozen=True):
    """A cell of a sweep as it is forecast. The ledger keeps it, so fields may be added but never renamed."""

    card: str
    mode: str
    dataset: str
    """A hash of the items and the prompt."""
    seats: tuple[Seat, ...]
    strategy: str
    persona: str | None = None
    shots: int = 0
    items: int


class CellForecaster:
    """Forecasts the accuracy of judging cells. It remembers its first forecasts, which every later one needs again."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._reading = cache(self._read)
        self._seat_prediction = cache(self._predict_seat)
        self._first_forecast = cache(self._forecast_from_card)

    def predict(self, cell: JudgeCell, settled: Sequence[tuple[JudgeCell, float]]) -> Prediction:
        """Return the distribution of the accuracy that will be measured, which includes the items' sampling error.

        `settled` holds earlier cells with their measured accuracies, oldest first.
        """
        settled = sorted(settled, key=lambda pair: _relevance(pair[0], cell))[-_MOST_SETTLED:]
        cells = [cell, *(other for other, _ in settled)]
        centres, errors, card_variances = zip(*map(self._first_forecast, cells), strict=True)
        deviations = np.sqrt(np.array(card_variances) + hp.OWN_SETTING_DEVIATION**2)
        prior = _correlations(cells) * np.outer(deviations, deviations)
        strategies = np.array([strategy_effect(other.strategy, other.persona).deviation for other in cells])
        prior += np.diag(strategies**2 + hp.RERUN_DEVIATION**2)

        noise = np.array([_sampling_variance(score, other.items) for other, score in settled])
        gains, posterior = condition(prior, noise)
        surprises = to_logit([score for _, score in settled]) - centres[1:]
        centre = centres[0] + (gains @ surprises).item()
        score = float(to_score(centre))
        variance = max(posterior.item(), hp.RERUN_DEVIATION**2)
        # The card's own lopsided errors keep their part of the variance that is left, and the rest is normal.
        kept = variance / prior[0, 0]
        added = variance - kept * card_variances[0] + _sampling_variance(score, cell.items)
        # A panel errs less than one judge, so `added` can be negative, and can outweigh a small error.
        spread = np.sign(NORMAL) * np.sqrt(np.maximum(kept * errors[0] ** 2 + added * NORMAL**2, 0))
        return Prediction(score, np.sort(to_score(centre + spread)))

    def _forecast_from_card(self, cell: JudgeCell) -> tuple[float, Floats, float]:
        """Return the cell's first forecast as a logit, with the quantiles and the variance of its error."""
        predictions = [self._seat_prediction(cell.card, seat, cell.shots if seat.quick else 0) for seat in cell.seats]
        centres = to_logit([prediction.score for prediction in predictions])
        errors = np.mean(to_logit([prediction.quantiles for prediction in predictions]) - centres[:, None], axis=0)
        effect = strategy_effect(cell.strategy, cell.persona)
        return float(centres.mean()) + effect.mean, errors, interval_variance(errors)

    def _predict_seat(self, card: str, seat: Seat, shots: int) -> Prediction:
        setup = Setup(shots=shots, chain_of_thought=not seat.quick, effort="on" if seat.thinking else "off")
        question = Question(self._reading(card).run_as("accuracy", setup), self._fit.catalogue.resolve(seat.model))
        return self._fit.default.predict([question])[0]

    def _read(self, card: str) -> Reading:
        # A verdict, a preference, and good or not all have two outcomes, whatever the items' own options.
        return overridden(self._fit.read([card])[0], {"format": "label", "options": 2})


def _relevance(other: JudgeCell, cell: JudgeCell) -> int:
    """Count what two cells share: the data set, and a judge."""
    models = {seat.model for seat in cell.seats}
    return sum([other.dataset == cell.dataset, any(seat.model in models for seat in other.seats)])


def _correlations(cells: Sequence[JudgeCell]) -> Floats:
    """Return the share of variance that each two cells have in common. A panel errs as the mean of its seats."""
    seats = [{"mode": cell.mode, "dataset": cell.dataset, **vars(seat)} for cell in cells for seat in cell.seats]
    among_seats = np.zeros((len(seats), len(seats)))
    for names, share in hp.CELL_VARIANCE_SHARES.items():
        among_seats += share * same(tuple(seat[name] for name in names) for seat in seats)
    sizes = [len(cell.seats) for cell in cells]
    averaging = np.repeat(np.eye(len(cells)) / sizes, sizes, axis=1)
    return np.asarray(averaging @ among_seats @ averaging.T)


def _sampling_variance(score: float, items: int) -> float:
    """Return the binomial variance of an accuracy on so many items, carried into logits by the scale's slope."""
    share = smoothed_share(score, items)
    slope = float(to_logit(min(100 * share + 0.5, 100)) - to_logit(max(100 * share - 0.5, 0)))  # over one point
    return 100**2 * share * (1 - share) / items * slope**2
