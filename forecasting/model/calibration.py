"""Turn a point forecast into a distribution, from the errors made on families that were left out."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from precog.core.statistics import Floats, weighted_quantiles
from precog.forecasting.model.protocol import LEVELS, Prediction, Question
from precog.forecasting.model.training import TrainingRows
from precog.forecasting.regression.forest import Forest
from precog.forecasting.regression.logits import flipped, to_logit, to_score

NORMAL = np.array([NormalDist().inv_cdf(level) for level in LEVELS])
_KNOTS = np.linspace(-2.5, 2.5, 11)
# A corpus of a few families can't measure its own errors, so it starts from wide ones, worth this many records.
_PRIOR_RECORDS, _PRIOR_ERROR = 12.0, 1.1


def floors(questions: list[Question]) -> Floats:
    """Scores do fall below chance, when a model ignores the answer format, but seldom far."""
    return np.array([0.7 * question.reading.chance for question in questions])


def directions(questions: list[Question]) -> list[bool]:
    return [question.reading.facts.lower_is_better for question in questions]


@dataclass(eq=False)
class Calibration:
    """Errors are taken in logits, so intervals are lopsided near a floor or a ceiling."""

    spread: Forest
    """The expected size of the error."""
    prior_share: float
    shapes: Floats
    """Quantiles of the error over its expected size, for forecasts near each knot."""

    @classmethod
    def fit(cls, sample: TrainingRows, held_out: Floats, inputs: Floats) -> "Calibration":
        """`held_out` are forecasts of the sample, each made without its family; `inputs` may foretell their errors."""
        floor, lower = floors(sample.questions), directions(sample.questions)
        centres = to_logit(flipped(held_out, lower), floor)
        errors = to_logit(flipped(sample.scores, lower), floor) - centres
        inputs = np.column_stack([centres, inputs])
        share = _PRIOR_RECORDS / (_PRIOR_RECORDS + float(sample.weights.sum()))

        def grown(rows: np.ndarray) -> Forest:
            return Forest.fit(inputs[rows], np.abs(errors[rows]), sample.weights[rows], trees=100, leaf=20)

        # The sizes are cross-fitted too, or the shapes would be those of errors that the trees had seen.
        sizes = sample.cross_fitted(5, lambda fitted, rows: grown(fitted).predict(inputs[rows]))
        relative = np.concatenate([errors / _with_prior(sizes, share), 1.25 * NORMAL])
        prior = np.full(len(NORMAL), _PRIOR_RECORDS / 2 / len(NORMAL))
        shapes = [
            weighted_quantiles(
                relative,
                np.concatenate([sample.weights / (1 + ((centres - knot) / 0.5) ** 4), prior]),
                LEVELS,
            )
            for knot in _KNOTS
        ]
        return cls(grown(np.arange(len(errors))), share, np.array(shapes))

    def predictions(
        self,
        questions: list[Question],
        scores: Floats,
        inputs: Floats,
        doubts: Floats | float = 0.0,
        stretch: Floats | float = 1.0,
    ) -> list[Prediction]:
        """`doubts` are standard deviations, in logits, of errors that the calibration has not seen."""
        floor, lower = floors(questions), directions(questions)
        centres = to_logit(flipped(scores, lower), floor)
        sizes = _with_prior(self.spread.predict(np.column_stack([centres, inputs])), self.prior_share)
        sizes = np.hypot(stretch * sizes, 0.8 * doubts)  # 0.8 is a normal error's mean size
        nearness = np.maximum(0, 1 - np.abs(np.clip(centres, *_KNOTS[[0, -1]])[:, None] - _KNOTS) / np.diff(_KNOTS)[0])
        quantiles = to_score(centres[:, None] + sizes[:, None] * (nearness @ self.shapes), floor[:, None])
        quantiles = np.sort(flipped(quantiles, np.array(lower)[:, None]), axis=1)
        return [Prediction(float(score), row) for score, row in zip(scores, quantiles, strict=True)]


def _with_prior(sizes: Floats, share: float) -> Floats:
    return (1 - share) * sizes + share * _PRIOR_ERROR
