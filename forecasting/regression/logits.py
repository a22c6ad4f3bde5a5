"""The scale on which ability and difficulty add up: a logit, padded so that 0 and 100 stay finite.

logit(score) = log((score - floor + padding) / (100 + padding - score))
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp


def to_logit(scores: ArrayLike, floor: ArrayLike = 0.0) -> Floats:
    """Return the logits of scores that run from `floor` to 100."""
    above = np.maximum(np.subtract(scores, floor), 0)
    return np.asarray(np.log((above + hp.LOGIT_PADDING) / (100 + hp.LOGIT_PADDING - np.asarray(scores))))


def to_score(logits: ArrayLike, floor: ArrayLike = 0.0) -> Floats:
    """Return the scores that have these logits, held between `floor` and 100."""
    share = (1 + np.tanh(np.divide(logits, 2))) / 2  # the logistic function, in a form that can't overflow
    lowest = np.asarray(floor)
    return np.asarray(np.clip(lowest - hp.LOGIT_PADDING + (100 + 2 * hp.LOGIT_PADDING - lowest) * share, lowest, 100))


def flipped(scores: ArrayLike, lower_is_better: ArrayLike) -> Floats:
    """Turn scores so that higher is better, or turn them back."""
    return np.asarray(np.where(lower_is_better, 100 - np.asarray(scores), scores), dtype=float)


@dataclass(frozen=True)
class LogitScale:
    """Converts between scores as they are reported and logits in which higher is better.

    Each field is one value, or has one value for each entry along the last axis of the scores.
    """

    lower_is_better: ArrayLike
    floor: ArrayLike = 0.0

    def logits(self, scores: ArrayLike) -> Floats:
        """Return the logits of reported scores."""
        return to_logit(flipped(scores, self.lower_is_better), self.floor)

    def scores(self, logits: ArrayLike) -> Floats:
        """Return the reported scores that have these logits."""
        return flipped(to_score(logits, self.floor), self.lower_is_better)


def above_chance(scores: Floats, chance: Floats) -> Floats:
    """Lift scores onto a soft floor (a softplus) just under `chance`, wherever that is above 0."""
    floor = hp.SOFT_FLOOR_SHARE * chance
    softened = floor + hp.SOFT_FLOOR_WIDTH * np.logaddexp(0, (scores - floor) / hp.SOFT_FLOOR_WIDTH)
    lifted = (1 - hp.SOFT_FLOOR_LEAK) * softened + hp.SOFT_FLOOR_LEAK * scores
    return np.asarray(np.where(chance > 0, np.minimum(lifted, 100), scores))


def smoothed_share(score: float, items: int) -> float:
    """Return the share of successes after half a success and half a failure are added, so 0 of 50 isn't certain."""
    return (score / 100 * items + 0.5) / (items + 1)


def rising(values: Floats) -> Floats:
    """Return a non-decreasing version of each row: the mean of its upper and lower monotone envelopes."""
    lower = np.minimum.accumulate(values[..., ::-1], axis=-1)[..., ::-1]
    return np.asarray((np.maximum.accumulate(values, axis=-1) + lower) / 2)
