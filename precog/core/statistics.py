"""Figures that score forecasts and judges. An undefined figure is `None`, never NaN."""

from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]


def pearson(x: Floats, y: Floats) -> float | None:
    if len(x) < 3 or np.ptp(x) < 1e-9 or np.ptp(y) < 1e-9:
        return None
    return float(np.corrcoef(x, y)[0, 1])


def spearman(x: Floats, y: Floats) -> float | None:
    return pearson(_ranks(x), _ranks(y))


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[places])


def kappa(x: Floats, y: Floats) -> float | None:
    """Cohen's: the agreement of two sets of labels, beyond what their frequencies would give by chance."""
    by_chance = sum(float(np.mean(x == label) * np.mean(y == label)) for label in np.unique(x))
    return (float(np.mean(x == y)) - by_chance) / (1 - by_chance) if len(x) and by_chance < 1 else None


def effective_count(hits: NDArray[np.bool_], clusters: NDArray[np.int64]) -> float:
    """How many independent items these are worth, where those of one cluster may go together (Miller, 2411.00640)."""
    _, members, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    share, count = float(hits.mean()), len(sizes)
    if count in (1, len(hits)) or share in (0, 1):
        return count
    variance = count / (count - 1) * float(np.sum(np.bincount(members, hits - share) ** 2)) / len(hits) ** 2
    return min(len(hits), share * (1 - share) / max(variance, 1e-12))


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """95%. Unlike the normal interval, it holds for few items and near 0 or 1."""
    pull = 1.96**2 / count
    half = (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return max(0.0, (share + pull / 2 - half) / (1 + pull)), min(1.0, (share + pull / 2 + half) / (1 + pull))


def standard_error(influences: Floats, clusters: NDArray[np.int64]) -> float:
    """Of a figure whose error is the sum of these. Rows of one cluster may err together, but never count for more."""
    _, members = np.unique(clusters, return_inverse=True)
    sums, count = np.bincount(members, influences), members.max() + 1
    return float(np.sqrt(max(np.sum(influences**2), np.sum(sums**2) * count / max(count - 1, 1))))


def paired_interval(
    differences: Floats, clusters: NDArray[np.int64], level: float = 0.95, step: float = 1
) -> tuple[float, float]:
    """For a mean of paired differences, each a multiple of `step`.

    Half a pair each way, as Agresti and Min add, keeps a few pairs that all agree from looking certain.
    """
    count, centre = len(differences) + 2, differences.sum() / (len(differences) + 2)
    error = np.hypot(standard_error((differences - centre) / count, clusters), step / count)
    half = NormalDist().inv_cdf((1 + level) / 2) * error
    return float(max(centre - half, -1)), float(min(centre + half, 1))


def positions_by_group(groups: Sequence[object]) -> list[Ints]:
    """The positions of each group's members, with groups in order of first appearance."""
    members: dict[object, list[int]] = {}
    for position, group in enumerate(groups):
        members.setdefault(group, []).append(position)
    return [np.array(positions) for positions in members.values()]


def cluster_interval(
    figure: Callable[[Ints], float | None], clusters: Sequence[str], *, draws: int = 500, seed: int = 0
) -> tuple[float, float] | None:
    """A 95% bootstrap interval of `figure(rows)`, resampling whole clusters because their rows err together."""
    members = positions_by_group(clusters)
    if len(members) < 2:
        return None
    picks = np.random.default_rng(seed).integers(len(members), size=(draws, len(members)))
    figures = [figure(np.concatenate([members[i] for i in pick])) for pick in picks]
    defined = [value for value in figures if value is not None]
    if len(defined) < draws / 2:
        return None
    low, high = np.quantile(defined, [0.025, 0.975])
    return float(low), float(high)


def weighted_quantiles(values: Floats, weights: Floats, levels: Floats) -> Floats:
    order = np.argsort(values)
    reached = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return np.asarray(np.interp(levels, reached, values[order]))
