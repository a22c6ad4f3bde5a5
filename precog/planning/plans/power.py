"""How many items tell two models apart: a paired test at the 5% level, with 80% power (Miller, arXiv 2411.00640)."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from precog.core.statistics import Floats
from precog.forecasting.evidence.outlook import chance_of
from precog.planning.plans.results import ItemsNeeded, Separation

_Z = NormalDist().inv_cdf(0.975) + NormalDist().inv_cdf(0.8)
_MOST_ITEMS = 10**6


def items_to_separate(first: Floats, second: Floats, correlation: float) -> Floats:
    """For scores from 0 to 100, of items that are right or wrong. Partial credit varies less, and needs fewer."""
    one, other = first / 100, second / 100
    gap, variances = np.abs(one - other), np.array([one * (1 - one), other * (1 - other)])
    variance = variances.sum(axis=0) - 2 * correlation * np.sqrt(variances.prod(axis=0))
    # The models disagree on at least `gap` of the items. This floor also keeps a wide gap from resting on three items.
    return np.asarray(_Z**2 * np.maximum(variance, np.maximum(gap, 1e-9)) / np.maximum(gap, 1e-9) ** 2)


def items_to_separate_all(scores: Floats, correlation: float) -> Floats:
    """`scores` has a row a model and a column a draw. The closest neighbours decide."""
    ordered = np.sort(scores, axis=0)
    return np.asarray(items_to_separate(ordered[:-1], ordered[1:], correlation).max(axis=0))


def count_of(needed: Floats, odds: float = 0.5) -> int | None:
    count = math.ceil(np.quantile(needed, odds))
    return count if count <= _MOST_ITEMS else None


def items_needed(names: Sequence[str], scores: Floats, planned: int | None, correlation: float) -> ItemsNeeded | None:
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
