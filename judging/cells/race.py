"""Find the best contestant with few calls: items in rounds, dropping whoever a paired test shows to be behind."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from precog.core.statistics import Floats, Ints

TOLERANCE = 0.01
"""Contestants this close are as good as each other, and the race doesn't pay to part them."""
_LARGEST_ROUND = 4000
# Above 1.645, because the test is repeated. It is the least that picked well 95% of the time in simulated races.
_STANDARD_ERRORS = 2.3
# The variance of a difference starts from that of two coin flips, worth this many items, so that a short
# run of luck can't decide.
_PRIOR_ITEMS = 3
_PRIOR_VARIANCE = 0.5
_ROUNDING_SLACK = 1e-9
_CREDIT_SLACK = 1e-7  # credits are kept in single precision


class RaceRounds(NamedTuple):
    """The number of items in the first round, and the factor by which each round grows the total."""

    first: int = 10
    growth: float = 1.2


@dataclass(frozen=True)
class RaceResult:
    """The contestant that was picked, and the best one. They differ where a cheaper one is good enough."""

    pick: int
    best: int
    judged: Ints
    """How many items each contestant saw."""
    is_useful: bool
    """Whether the pick did better than the bar."""


def race(
    judge: Callable[[int, Ints], Floats | None],
    contestants: int,
    items: int,
    seed: int,
    within: float = 0.0,
    costs: Callable[[], Sequence[float]] | None = None,
    rounds: RaceRounds | None = None,
    bar: Callable[[], float | None] = lambda: None,
) -> RaceResult | None:
    """Race the contestants over the items, and return the winner, or `None` if none of them could go on.

    `judge(contestant, items)` gives a credit from 0 to 1 for each item so far, as a later round may revise an
    earlier one's, or `None` if that contestant can't go on. With `costs`, the pick is the cheapest contestant that
    is `within` so much of the best, and above the mean credit that `bar` gives for the items so far. The race is
    about these very items, so a test grows certain as they run out.
    """
    order = np.random.default_rng(seed).permutation(items)
    credits = np.zeros((contestants, items), dtype=np.float32)
    judged = np.zeros(contestants, dtype=np.intp)
    alive = list(range(contestants))
    done = 0
    first, growth = rounds or RaceRounds()
    while True:
        upto = min(items, max(first, min(math.ceil(done * growth), done + _LARGEST_ROUND)))
        # The last judge of a round opens the next, which spares a local engine one load.
        alive.reverse()
        for contestant in list(alive):
            earned = judge(contestant, order[:upto])
            if earned is None:
                alive.remove(contestant)
            else:
                credits[contestant, :upto] = earned
                judged[contestant] = upto
        if not alive:
            return None
        done = upto
        prices = costs() if costs else [0.0] * contestants
        means = credits[:, :done].mean(axis=1, dtype=float)
        best = max(alive, key=lambda contestant: (means[contestant], -contestant))

        def most_ahead(one: int, other: int, done: int = done) -> float:
            return _upper_bound(credits[one, :done] - credits[other, :done], items)

        near = [contestant for contestant in alive if means[contestant] >= means[best] - within - _ROUNDING_SLACK]
        least = bar()
        useful = [contestant for contestant in near if least is None or means[contestant] > least + _CREDIT_SLACK]
        pick = min(useful or [best], key=lambda contestant: (prices[contestant], -means[contestant], contestant))
        # A cheaper one stays while it may be within the margin; any other while it may show the pick to be outside it.
        alive = [
            contestant
            for contestant in alive
            if contestant in (pick, best)
            or (prices[contestant] < prices[pick] and most_ahead(contestant, best) >= -within)
            or most_ahead(contestant, pick) > max(within, TOLERANCE)
        ]
        settled = set(alive) == {pick, best} and (pick == best or most_ahead(best, pick) <= within)
        if (settled and useful) or done == items:
            return RaceResult(pick, best, judged, bool(useful))


def _upper_bound(differences: np.ndarray, items: int) -> float:
    """Return an upper bound on the mean difference over all `items`, with the correction for a finite population."""
    count = len(differences)
    mean = float(differences.mean(dtype=float))
    variance = (float(np.sum((differences - mean) ** 2)) + _PRIOR_ITEMS * _PRIOR_VARIANCE) / (count + _PRIOR_ITEMS - 1)
    return mean + _STANDARD_ERRORS * math.sqrt(variance / count * (1 - count / items))
