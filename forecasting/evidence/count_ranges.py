"""Pilots whose count is known only to lie in a range, because some answers were cut off or could not be scored.

The forecast is a mixture over what the count may be. Each count weighs as much as the forecast expected it, which is
what conditioning on the range means. The worse end weighs more, since missing answers are seldom like the others,
and a real run with the pilot's limits gets none of them right.
"""

from collections.abc import Sequence

import numpy as np

from precog.core.statistics import Floats, weighted_quantiles
from precog.forecasting import hyperparameters as hp
from precog.forecasting.model.protocol import LEVELS, Prediction

WEIGHTS = np.array([hp.WORSE_END_WEIGHT, *[(1 - hp.WORSE_END_WEIGHT) / hp.RANGE_SCORES] * hp.RANGE_SCORES])
"""The weight of each of the `possible_scores`."""

_GRID_POINTS = 201
_MEDIAN = np.array([0.5])


def possible_scores(least: float, most: float, items: int, expected: Prediction, lower_is_better: bool) -> Floats:
    """Return scores that stand for the range: its worse end, then evenly spaced quantiles of what is expected in it."""
    grid = np.linspace(least, most, _GRID_POINTS)
    sampling_variances = expected.quantiles * (100 - expected.quantiles) / items
    deviations = np.sqrt(sampling_variances + hp.LEAST_BLUR**2)
    distances = (grid[:, None] - expected.quantiles) / deviations
    density = np.mean(np.exp(-(distances**2) / 2) / (deviations * np.sqrt(2 * np.pi)), axis=1)
    levels = (np.arange(hp.RANGE_SCORES) + 0.5) / hp.RANGE_SCORES
    inner = weighted_quantiles(grid, (1 - hp.MISJUDGED_CHANCE) * density + hp.MISJUDGED_CHANCE / 100, levels)
    return np.array([most if lower_is_better else least, *inner])


def mixed_prediction(predictions: Sequence[Prediction]) -> Prediction:
    """Pool one model's predictions, of which there is one for each of the `possible_scores`."""
    scores = np.array([prediction.score for prediction in predictions])
    pooled = np.concatenate([prediction.quantiles for prediction in predictions])
    quantiles = weighted_quantiles(pooled, np.repeat(WEIGHTS, len(LEVELS)), LEVELS)
    return Prediction(float(weighted_quantiles(scores, WEIGHTS, _MEDIAN)[0]), quantiles)


def mixed_covariance(predictions: Sequence[Sequence[Prediction]], correlations: Sequence[Floats]) -> Floats:
    """Add the covariance of the models' scores at each of the `possible_scores` to the covariance between those."""
    quantiles = np.array([[prediction.quantiles for prediction in models] for models in predictions])
    means = quantiles.mean(axis=2)
    deviations = quantiles.std(axis=2)
    shifts = means - WEIGHTS @ means
    within = np.einsum("s,si,sj,sij->ij", WEIGHTS, deviations, deviations, np.array(correlations))
    between = np.einsum("s,si,sj->ij", WEIGHTS, shifts, shifts)
    return np.asarray(within + between)
