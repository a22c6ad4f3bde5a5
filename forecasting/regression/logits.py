"""The scale on which ability and difficulty add up: a logit, padded so that 0 and 100 stay finite."""

import numpy as np
from numpy.typing import ArrayLike

from precog.core.statistics import Floats

_PAD = 3.0


def to_logit(scores: ArrayLike, floor: ArrayLike = 0.0) -> Floats:
    above = np.maximum(np.subtract(scores, floor), 0)
    return np.asarray(np.log((above + _PAD) / (100 + _PAD - np.asarray(scores))))


def to_score(logits: ArrayLike, floor: ArrayLike = 0.0) -> Floats:
    share = 0.5 + 0.5 * np.tanh(np.divide(logits, 2))
    lowest = np.asarray(floor)
    return np.asarray(np.clip(lowest - _PAD + (100 + 2 * _PAD - lowest) * share, lowest, 100))


def flipped(scores: ArrayLike, lower_is_better: ArrayLike) -> Floats:
    """Turn scores so that higher is better, or turn them back."""
    return np.asarray(np.where(lower_is_better, 100 - np.asarray(scores), scores), dtype=float)


def above_chance(scores: Floats, chance: Floats) -> Floats:
    """A soft floor. It leaks a little, so that the order of two forecasts survives it."""
    softened = 0.97 * chance + 2.5 * np.logaddexp(0, (scores - 0.97 * chance) / 2.5)
    return np.asarray(np.where(chance > 0, np.minimum(0.92 * softened + 0.08 * scores, 100), scores))


def rising(values: Floats) -> Floats:
    """A non-decreasing version of each row: halfway between its upper and lower envelopes."""
    lower = np.minimum.accumulate(values[..., ::-1], axis=-1)[..., ::-1]
    return np.asarray((np.maximum.accumulate(values, axis=-1) + lower) / 2)
