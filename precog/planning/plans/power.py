"""How many items tell two models apart: a paired test at the 5% level, with 80% power (Miller, arXiv 2411.00640)."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from precog.core.statistics import Floats
from precog.forecasting.evidence.outlook import chance_of
from precog.planning.plans.results import ItemsNeeded, Separation

_SIGNIFICANCE = 0.05
_POWER = 0.8
_Z = NormalDist().inv_cdf(1 - _SIGNIFICANCE / 2) + NormalDist().inv_cdf(_POWER)
_LEAST_GAP = 1e-9
_MOST_ITEMS = 10**6


def items_to_separate(first: Floats, second: Floats, correlation: float) -> Floats:
    """Return how many items it takes to tell two scores apart, for each pair of scores from 0 to 100.

    Items are taken to be right or wrong. Partial credit varies less, and needs fewer. `correlation` is that of the
    two models' results on the same items.
    """
    shares = np.array([first, second]) / 100
    gap = np.maximum(np.abs(shares[0] - shares[1]), _LEAST_GAP)
    variances = shares * (1 - shares)
    variance = variances.sum(axis=0) - 2 * correlation * np.sqrt(variances.prod(axis=0))
    # The models disagree on at least `gap` of the items. This floor also keeps a wide gap from resting on three items.
    return np.asarray(_Z**2 * np.maximum(variance, gap) / gap**2)


def items_to_separate_all(scores: Floats, correlation: float) -> Floats:
    """Return how many items tell all of the models apart in each draw, which the closest two of them decide.

    `scores` has a row for each model and a column for each draw.
    """
    ordered = np.sort(scores, axis=0)
    return np.asarray(items_to_separate(ordered[:-1], ordered[1:], correlation).max(axis=0))


def count_of(needed: Floats, odds: float = 0.5) -> int | None:
    """Return the number of items that is enough in the share `odds` of the draws, or `None` if it is over a million."""
    count = math.ceil(np.quantile(needed, odds))
    return count if count <= _MOST_ITEMS else None


def items_needed(names: Sequence[str], scores: Floats, planned: int | None, correlation: float) -> ItemsNeeded | None:
    """Return how many items separate the models, all together and pair by pair, or `None` for a single model."""
    if len(names) < 2:
        return None

    def enough(needed: Floats) -> float | None:
        return None if planned is None else chance_of(needed <= planned)

    pairs = []
    for one, other in pairwise(np.argsort(np.median(scores, axis=1), kind="stable")):
        needed = items_to_separate(scores[one], scores[other], correlation)
        gap = round(float(np.median(np.abs(scores[one] - scores[other]))), 1)
        pairs.append(
            Separation(first=names[one], second=names[other], gap=gap, needed=count_of(needed), enough=enough(needed))
        )
    needed = items_to_separate_all(scores, correlation)
    return ItemsNeeded(planned=planned, needed=count_of(needed), enough=enough(needed), pairs=pairs)
