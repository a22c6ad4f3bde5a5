"""Figures that score forecasts. An undefined figure is `None`, never NaN."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


def pearson(x: Floats, y: Floats) -> float | None:
    if len(x) < 3 or np.ptp(x) < 1e-9 or np.ptp(y) < 1e-9:
        return None
    return float(np.corrcoef(x, y)[0, 1])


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
