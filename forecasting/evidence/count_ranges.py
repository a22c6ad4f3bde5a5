"""Pilots whose count is known only to lie in a range, because some answers were cut off or could not be scored.

The forecast is a mixture over what the count may be. Each count weighs as much as the forecast expected it, which is
what conditioning on the range means. The worse end weighs more, since missing answers are seldom like the others,
and a real run with the pilot's limits gets none of them right.
"""

import numpy as np

from precog.core.statistics import Floats, weighted_quantiles
from precog.forecasting import hyperparameters as hp
from precog.forecasting.model.protocol import Prediction

WEIGHTS = np.array([hp.WORSE_END_WEIGHT, *[(1 - hp.WORSE_END_WEIGHT) / hp.RANGE_SCORES] * hp.RANGE_SCORES])
"""The weight of each of the `possible_scores`."""

_GRID_POINTS = 201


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
