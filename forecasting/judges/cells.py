"""Forecast a judging cell from its card, then correct it by the cells that have been settled."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from precog.core.parsing.setups import Setup
from precog.core.statistics import Floats
from precog.forecasting.description.overrides import overridden
from precog.forecasting.description.reading import Reading
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.judges.effects import StrategyEffect, shipped_effects
from precog.forecasting.model.calibration import NORMAL
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.regression.logits import to_logit, to_score

# What two cells must have in common to share each part of an error's variance. The shares are set by judgment:
# the published scores have too few modes and small judges to fit them on.
_SHARES = {
    (): 0.1,
    ("mode",): 0.05,
    ("dataset",): 0.15,
    ("tokens",): 0.05,
    ("model",): 0.15,
    ("model", "mode"): 0.1,
    ("model", "dataset"): 0.15,
    ("model", "quick"): 0.1,
    ("model", "dataset", "tokens"): 0.15,
}
# In logits: what a user's own items and prompt add to the errors seen on published cards, and a rerun's noise.
_OWN_SETTING, _RERUN = 0.4, 0.1
_MOST_SETTLED = 200


class Seat(BaseModel, frozen=True):
    model: str
    tokens: int
    quick: bool
    thinking: bool = False


class JudgeCell(BaseModel, frozen=True):
    """The ledger keeps it, so fields may be added but never renamed."""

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
    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._readings: dict[str, Reading] = {}
        self._priors: dict[JudgeCell, tuple[float, Floats]] = {}
        self._alone: dict[tuple[str, Seat, int], Prediction] = {}

    def predict(self, cell: JudgeCell, settled: Sequence[tuple[JudgeCell, float]]) -> Prediction:
        """The distribution is of the accuracy that will be measured, so it includes the items' sampling error."""

        models = {seat.model for seat in cell.seats}

        def relevance(pair: tuple[JudgeCell, float]) -> int:
            return (pair[0].dataset == cell.dataset) + any(seat.model in models for seat in pair[0].seats)

        settled = sorted(settled, key=relevance)[-_MOST_SETTLED:]
        cells = [cell, *(other for other, _ in settled)]
        centres, errors = zip(*map(self._from_card, cells), strict=True)
        of_card = np.array([(error[89] - error[9]) / (2 * NORMAL[89]) for error in errors]) ** 2
        deviations = np.sqrt(of_card + _OWN_SETTING**2)
        prior = _correlations(cells) * np.outer(deviations, deviations)
        prior += np.diag([_effect(other).deviation ** 2 + _RERUN**2 for other in cells])

        seen = np.array([score for _, score in settled])
        noise = [_sampling_variance(score, other.items) for other, score in settled]
        gains = np.linalg.solve(prior[1:, 1:] + np.diag(noise), prior[1:, 0])
        centre = centres[0] + float(gains @ (to_logit(seen) - np.array(centres[1:])))
        left = max(prior[0, 0] - float(gains @ prior[1:, 0]), _RERUN**2)
        # The card's own lopsided errors keep their part of what is left.
        kept, score = left / prior[0, 0], float(to_score(centre))
        added = left - kept * of_card[0] + _sampling_variance(score, cell.items)
        spread = np.sign(NORMAL) * np.sqrt(kept * errors[0] ** 2 + added * NORMAL**2)
        return Prediction(score, np.sort(to_score(centre + spread)))

    def _from_card(self, cell: JudgeCell) -> tuple[float, Floats]:
        """A logit, and the quantiles of its error."""
        if cell not in self._priors:
            self._priors[cell] = self._prior(cell)
        return self._priors[cell]

    def _prior(self, cell: JudgeCell) -> tuple[float, Floats]:
        predictions = [self._predict_alone(cell, seat) for seat in cell.seats]
        centres = to_logit([prediction.score for prediction in predictions])
        errors = to_logit([prediction.quantiles for prediction in predictions]) - centres[:, None]
        return float(centres.mean()) + _effect(cell).mean, errors.mean(axis=0)

    def _predict_alone(self, cell: JudgeCell, seat: Seat) -> Prediction:
        key = (cell.card, seat, cell.shots * seat.quick)
        if key not in self._alone:
            if cell.card not in self._readings:
                # A verdict, a preference, and good or not all have two outcomes, whatever the items' own options.
                self._readings[cell.card] = overridden(
                    self._fit.read([cell.card])[0], {"format": "label", "options": 2}
                )
            setup = Setup(shots=key[2], chain_of_thought=not seat.quick, effort="on" if seat.thinking else "off")
            question = Question(
                self._readings[cell.card].run_as("accuracy", setup), self._fit.catalogue.resolve(seat.model)
            )
            (self._alone[key],) = self._fit.default.predict([question])
        return self._alone[key]


def _effect(cell: JudgeCell) -> StrategyEffect:
    effects = shipped_effects()
    return effects.get(cell.persona or "") or effects.get(cell.strategy) or StrategyEffect(0, 0, 0)


def _correlations(cells: Sequence[JudgeCell]) -> Floats:
    """A panel errs as the mean of its seats."""
    seats = [
        (row, {"mode": cell.mode, "dataset": cell.dataset, **vars(seat)})
        for row, cell in enumerate(cells)
        for seat in cell.seats
    ]
    total = np.zeros((len(cells), len(cells)))
    for names, share in _SHARES.items():
        columns: dict[tuple[object, ...], int] = {}
        members = np.zeros((len(cells), len(seats)))
        for row, facts in seats:
            members[row, columns.setdefault(tuple(facts[name] for name in names), len(columns))] += 1 / len(
                cells[row].seats
            )
        total += share * members @ members.T
    return total


def _sampling_variance(score: float, items: int) -> float:
    """In logits. Half a success and half a failure keep a perfect score from looking certain."""
    share = (score / 100 * items + 0.5) / (items + 1)
    slope = float(to_logit(min(100 * share + 0.5, 100)) - to_logit(max(100 * share - 0.5, 0)))
    return 1e4 * share * (1 - share) / items * slope**2
