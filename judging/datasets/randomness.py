"""Check whether some rows could be a random sample of a table.

`draws` is the effective sample size of the chosen rows, as `effective_draws` gives it.
"""

import math
from statistics import NormalDist

import numpy as np

from precog.core.statistics import Flags, Floats, Ints, effective_count

_FALSE_ALARMS = 0.001
_FEWEST_DRAWS = 10


def effective_draws(chosen: Flags, clusters: Ints) -> float:
    """Count the independent draws, which are fewer than the rows where whole questions were chosen."""
    count = int(chosen.sum())
    if np.ptp(clusters) == 0:
        return count
    return max(count * effective_count(chosen, clusters) / len(chosen), min(count, _FEWEST_DRAWS))


def rows_reached(chosen: Flags, draws: float) -> Flags:
    """Flag every row but those in a stretch that is too long for a random sample to have missed it."""
    total = len(chosen)
    edges = np.concatenate([[-1], np.flatnonzero(chosen), [total]])
    lengths = np.diff(edges) - 1
    chances = (1 - lengths / total) ** draws
    # Either end is one place to look, while a stretch between two chosen rows could have been anywhere.
    chances[1:-1] *= draws
    reached = np.ones(total, dtype=bool)
    for gap in np.flatnonzero(chances < _FALSE_ALARMS):
        reached[edges[gap] + 1 : edges[gap + 1]] = False
    return reached


def is_lopsided(chosen: Flags, draws: float, values: Floats, tries: int) -> bool:
    """Say whether the chosen rows' mean is too far from that of all. The caller looks at `tries` such means."""
    count = int(chosen.sum())
    by_chance = values.std() * math.sqrt((1 - count / len(chosen)) / draws)
    # One row's worth of slack keeps a rare value from raising the alarm when it is drawn once or twice.
    slack = np.ptp(values) / count
    limit = NormalDist().inv_cdf(1 - _FALSE_ALARMS / tries / 2) * by_chance + slack
    return bool(np.ptp(values) > 0 and abs(values[chosen].mean() - values.mean()) > limit)
