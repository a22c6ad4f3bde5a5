"""Figures that score forecasts and judges. An undefined figure is `None`, never NaN."""

from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

_Z_95 = 1.96
_NO_SPREAD = 1e-9


def pearson(x: Floats, y: Floats) -> float | None:
    """Return Pearson's correlation, or `None` for fewer than three pairs or where either side is constant."""
    if len(x) < 3 or min(np.ptp(x), np.ptp(y)) < _NO_SPREAD:
        return None
    return float(np.corrcoef(x, y)[0, 1])


def spearman(x: Floats, y: Floats) -> float | None:
    """Return Spearman's rank correlation, or `None` where Pearson's would be undefined."""
    from scipy.stats import rankdata

    return pearson(rankdata(x), rankdata(y))


def kappa(x: Floats, y: Floats) -> float | None:
    """Return Cohen's kappa: the agreement of two sets of labels, beyond what their frequencies give by chance."""
    by_chance = sum(float(np.mean(x == label) * np.mean(y == label)) for label in np.unique(x))
    return (float(np.mean(x == y)) - by_chance) / (1 - by_chance) if len(x) and by_chance < 1 else None


def effective_count(hits: Flags, clusters: NDArray[np.int64]) -> float:
    """Return the effective sample size of the share of `hits`, where items of one cluster may be correlated.

    It is the number of independent items that would give the same clustered standard error (Miller, arXiv:2411.00640),
    and never more than the number of items.
    """
    names, members = np.unique(clusters, return_inverse=True)
    count = len(names)
    share = float(hits.mean())
    if count in (1, len(hits)) or share in (0, 1):
        return count
    variance = count / (count - 1) * float(np.sum(np.bincount(members, hits - share) ** 2)) / len(hits) ** 2
    return min(len(hits), share * (1 - share) / max(variance, 1e-12))


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """Return the 95% Wilson interval of a share among `count` items.

    Unlike the normal interval, it holds for few items and near 0 or 1.
    """
    pull = _Z_95**2 / count
    half = (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return max(0.0, (share + pull / 2 - half) / (1 + pull)), min(1.0, (share + pull / 2 + half) / (1 + pull))


def standard_error(influences: Floats, clusters: NDArray[np.int64]) -> float:
    """Return the clustered standard error of an estimate whose error is the sum of its rows' `influences`.

    It is never less than the standard error that independent rows would give.
    """
    names, members = np.unique(clusters, return_inverse=True)
    count = len(names)
    sums = np.bincount(members, influences)
    return float(np.sqrt(max(np.sum(influences**2), np.sum(sums**2) * count / max(count - 1, 1))))


def paired_interval(
    differences: Floats, clusters: NDArray[np.int64], level: float = 0.95, step: float = 1
) -> tuple[float, float]:
    """Return a confidence interval for the mean of paired differences from -1 to 1, each a multiple of `step`.

    Half a pair is added each way, as Agresti and Min do, so that a few pairs that all agree do not look certain.
    """
    count = len(differences) + 2
    centre = differences.sum() / count
    error = np.hypot(standard_error((differences - centre) / count, clusters), step / count)
    half = NormalDist().inv_cdf((1 + level) / 2) * error
    return float(max(centre - half, -1)), float(min(centre + half, 1))


def positions_by_group(groups: Sequence[object]) -> list[Ints]:
    """Return the positions of each group's members, with the groups in order of first appearance."""
    members: dict[object, list[int]] = {}
    for position, group in enumerate(groups):
        members.setdefault(group, []).append(position)
    return [np.array(positions) for positions in members.values()]


def cluster_interval(
    figure: Callable[[Ints], float | None], clusters: Sequence[str], *, draws: int = 500
) -> tuple[float, float] | None:
    """Return a 95% bootstrap interval of `figure(rows)`, resampling whole clusters because their rows err together.

    Return `None` for fewer than two clusters, or where the figure is undefined in most resamples.
    """
    members = positions_by_group(clusters)
    if len(members) < 2:
        return None
    picks = np.random.default_rng(0).integers(len(members), size=(draws, len(members)))
    figures = [figure(np.concatenate([members[i] for i in pick])) for pick in picks]
    defined = [value for value in figures if value is not None]
    if len(defined) < draws / 2:
        return None
    low, high = np.quantile(defined, [0.025, 0.975])
    return float(low), float(high)


def weighted_quantiles(values: Floats, weights: Floats, levels: Floats) -> Floats:
    """Return the quantiles at `levels` (from 0 to 1), with each value at the middle of its weight."""
    order = np.argsort(values)
    reached = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return np.asarray(np.interp(levels, reached, values[order]))
