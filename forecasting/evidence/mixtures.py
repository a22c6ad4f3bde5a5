"""Pool the beliefs that hold under several hypotheses."""

from collections.abc import Sequence

import numpy as np

from precog.core.statistics import Floats, weighted_quantiles
from precog.forecasting.evidence.joint import Belief, correlations_of
from precog.forecasting.model.protocol import LEVELS, Prediction, quantile

_MEDIAN = np.array([0.5])


def mixture(beliefs: Sequence[Belief], weights: Floats, *, smooth: bool) -> Belief:
    """Return the mixture of the beliefs, whose `weights` add up to 1.

    Its score is the weighted median of theirs or, if it is to change `smooth`ly with the weights, its own median.
    """
    if len(beliefs) == 1:
        return beliefs[0]
    scores = np.array([[prediction.score for prediction in belief.predictions] for belief in beliefs])
    quantiles = np.array([[prediction.quantiles for prediction in belief.predictions] for belief in beliefs])
    predictions = []
    for own_scores, own_quantiles in zip(scores.T, quantiles.swapaxes(0, 1), strict=True):
        pooled = weighted_quantiles(own_quantiles.ravel(), np.repeat(weights, len(LEVELS)), LEVELS)
        if np.ptp(own_scores) == 0:
            score = own_scores[0]
        elif smooth:
            # A part's score may lie a little off its median, and does so in the mixture by its weight.
            offsets = own_scores - [quantile(part, 0.5) for part in own_quantiles]
            score = np.clip(quantile(pooled, 0.5) + weights @ offsets, own_scores.min(), own_scores.max())
        else:
            score = weighted_quantiles(own_scores, weights, _MEDIAN)[0]
        predictions.append(Prediction(float(score), pooled))

    # The covariance of a mixture is the mean of the covariances within its parts, plus that between their means.
    means = quantiles.mean(axis=2)
    deviations = quantiles.std(axis=2)
    shifts = means - weights @ means
    correlations = np.array([belief.correlations for belief in beliefs])
    within = np.einsum("s,si,sj,sij->ij", weights, deviations, deviations, correlations)
    between = np.einsum("s,si,sj->ij", weights, shifts, shifts)
    return Belief(predictions, correlations_of(within + between))
