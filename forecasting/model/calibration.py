"""Turn a point forecast into a distribution, from the errors made on families that were left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from precog.core.statistics import Floats, Ints, weighted_quantiles
from precog.forecasting import hyperparameters as hp
from precog.forecasting.model.protocol import HIGH_LEVEL, LEVELS, LOW_LEVEL, Prediction, Question, quantile
from precog.forecasting.model.training import TrainingRows
from precog.forecasting.regression.forest import Forest
from precog.forecasting.regression.logits import LogitScale

# The quantiles of the standard normal distribution at `LEVELS`.
NORMAL = np.array([NormalDist().inv_cdf(level) for level in LEVELS])


def directions(questions: Sequence[Question]) -> list[bool]:
    """Return, for each question, whether a lower score is better."""
    return [question.reading.facts.lower_is_better for question in questions]


def error_scale(questions: Sequence[Question]) -> LogitScale:
    """Return the scale on which the questions' errors are measured. Its floors lie somewhat below chance."""
    return LogitScale(directions(questions), [hp.FLOOR_SHARE * question.reading.chance for question in questions])


def interval_variance(quantiles: Floats) -> float:
    """Return the variance of the normal distribution whose 80% interval is as wide; of several rows, the mean."""
    widths = quantile(quantiles, HIGH_LEVEL) - quantile(quantiles, LOW_LEVEL)
    return float(np.mean(widths**2) / (2 * quantile(NORMAL, HIGH_LEVEL)) ** 2)


def quantiles_with_prior(values: Floats, weights: Floats, prior: Floats, prior_weight: float) -> Floats:
    """Return the weighted quantiles at `LEVELS`, with the `prior` values added at a total weight of `prior_weight`."""
    prior_weights = np.full(len(prior), prior_weight / len(prior))
    return weighted_quantiles(np.concatenate([values, prior]), np.concatenate([weights, prior_weights]), LEVELS)


@dataclass(eq=False)
class Calibration:
    """The distribution of a forecaster's errors.

        quantiles of logit(measured) = logit(forecast) + size * shape

    Trees predict the size, which is the mean absolute error. The shape is the quantiles of error over size among
    held-out forecasts near this one. Errors are taken in logits, so intervals are lopsided near a floor or a ceiling.
    """

    spread: Forest
    """Predicts the size of the error."""
    prior_share: float
    """The weight of the prior size against the trees' prediction."""
    shapes: Floats
    """The shape for forecasts at each of `ERROR_KNOTS`, of shape (knots, levels)."""

    @classmethod
    def fit(cls, sample: TrainingRows, held_out: Floats, inputs: Floats) -> "Calibration":
        """Learn the errors of `held_out`, which are forecasts of the sample that were each made without its family.

        `inputs`, of shape (records, features), holds whatever may foretell the size of an error.
        """
        scale = error_scale(sample.questions)
        centres = scale.logits(held_out)
        errors = scale.logits(sample.scores) - centres
        inputs = np.column_stack([centres, inputs])
        share = hp.PRIOR_ERROR_RECORDS / (hp.PRIOR_ERROR_RECORDS + float(sample.weights.sum()))

        def grow(rows: Ints) -> Forest:
            sizes = np.abs(errors[rows])
            return Forest.fit(inputs[rows], sizes, sample.weights[rows], trees=hp.ERROR_TREES, leaf=hp.ERROR_LEAF)

        # The sizes are cross-fitted too, or the shapes would be those of errors that the trees had seen.
        sizes = sample.cross_fitted(hp.FOREST_FOLDS, lambda fitted, rows: grow(fitted).predict(inputs[rows]))
        relative = errors / _with_prior(sizes, share)
        prior = 1 / hp.NORMAL_MEAN_SIZE * NORMAL
        shapes = []
        for knot in hp.ERROR_KNOTS:
            weights = sample.weights / (1 + ((centres - knot) / hp.KNOT_WIDTH) ** 4)
            shapes.append(quantiles_with_prior(relative, weights, prior, hp.PRIOR_ERROR_RECORDS / 2))
        return cls(grow(np.arange(len(errors))), share, np.array(shapes))

    def predictions(
        self,
        questions: Sequence[Question],
        scores: Floats,
        inputs: Floats,
        doubts: Floats | float = 0.0,
        stretch: Floats | float = 1.0,
    ) -> list[Prediction]:
        """Return each point forecast with its distribution. `inputs` has the features that `fit` was given.

        The size of each error is multiplied by `stretch`. `doubts` are the standard deviations, in logits, of further
        errors that the calibration has not seen.
        """
        scale = error_scale(questions)
        centres = scale.logits(scores)
        sizes = _with_prior(self.spread.predict(np.column_stack([centres, inputs])), self.prior_share)
        sizes = np.hypot(stretch * sizes, hp.NORMAL_MEAN_SIZE * doubts)
        # Each forecast's shape is interpolated between the two knots beside it.
        clipped = np.clip(centres, min(hp.ERROR_KNOTS), max(hp.ERROR_KNOTS))
        knot_weights = np.maximum(0, 1 - np.abs(clipped[:, None] - hp.ERROR_KNOTS) / hp.KNOT_WIDTH)
        errors = sizes * (knot_weights @ self.shapes).T
        quantiles = scale.scores(centres + errors).T
        return [Prediction(float(score), np.sort(row)) for score, row in zip(scores, quantiles, strict=True)]


def _with_prior(sizes: Floats, share: float) -> Floats:
    return (1 - share) * sizes + share * hp.PRIOR_ERROR
