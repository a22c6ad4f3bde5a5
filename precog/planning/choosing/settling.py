"""Which pilot would settle a choice, found by working through every result that it could have.

Scores are drawn from the joint belief. A pilot's result weighs each draw by its binomial likelihood, which gives every
model's new chance, and so the pick that would follow. The best pilot is expected to lead to the greatest saving.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from precog.core.statistics import Flags, Floats, Ints
from precog.planning.choosing.picking import frontier
from precog.planning.choosing.results import ModelCandidate, SettlingPilot

_SIZES = (25, 50, 100, 200)
# A smaller or cheaper pilot is preferred if it is worth this share of what the best one is.
_NEARLY_AS_GOOD = 0.85
# The choice counts as settled if no pilot has this chance of changing the pick.
_LEAST_CHANGE = 0.1
# A change of pick is worth a saving of this share even if it saves nothing, since it shows that the old pick was wrong.
_WORTH_OF_A_CHANGE = 0.1
# To have no pick is as bad as to pay this many times the highest cost.
_NO_PICK_FACTOR = 2
_TINY = 1e-9


@dataclass(frozen=True)
class _Trial:
    """One pilot that could be run, and what it would do to the pick."""

    place: int
    items: int
    saving: float
    """How far the logarithm of the pick's cost is expected to fall."""
    changes_pick: float
    leaves_pick: float

    @property
    def worth(self) -> float:
        return self.saving + _WORTH_OF_A_CHANGE * self.changes_pick


def settling_pilot(
    contenders: Sequence[ModelCandidate], scores: Floats, least_chance: float, items: int
) -> SettlingPilot | None:
    """Return the pilot that would do the most to settle the choice, or `None` if none is likely to change the pick.

    `contenders` are the models that could be picked, cheapest first, and their costs are for so many `items`. `scores`
    has a row of draws for each. They are turned so that higher is better.
    """
    reaches = _reaches(contenders, scores)
    pick = int(_first(np.array([contender.chance >= least_chance for contender in contenders])))
    in_doubt = [place for place in frontier(contenders) if place <= pick and np.ptp(scores[place]) > 0]
    log_costs = _log_costs(contenders)
    trials = []
    for place in in_doubt:
        for size in _SIZES:
            joint = _likelihoods(scores[place], size) / scores.shape[1]
            results = joint.sum(axis=1)
            chances = joint @ reaches.T / np.maximum(results, _TINY)[:, None]
            picks = _first(chances >= least_chance - _TINY)
            trial = _Trial(
                place,
                size,
                saving=float(results @ np.maximum(log_costs[pick] - log_costs[picks], 0)),
                changes_pick=float(results @ (picks != pick)),
                leaves_pick=float(results @ (picks < len(contenders))),
            )
            if trial.changes_pick >= _LEAST_CHANGE:
                trials.append(trial)
    if not trials:
        return None

    enough = _NEARLY_AS_GOOD * max(trial.worth for trial in trials)
    # Each item needs a right answer from a person, which usually costs more than the model's reply does.
    best = min((trial for trial in trials if trial.worth >= enough), key=lambda trial: (trial.items, trial.place))
    model = contenders[best.place]
    assert model.cost is not None
    return SettlingPilot(
        model=model.model,
        items=best.items,
        cost=round(model.cost * best.items / items, 6),
        changes_pick=round(best.changes_pick, 3),
        leaves_pick=round(best.leaves_pick, 3),
    )


def _reaches(contenders: Sequence[ModelCandidate], scores: Floats) -> Floats:
    """Return 1 for the draws in which each model reaches the score, and 0 for the others.

    These are its best draws, as many as its chance calls for, so that the luck of the draws alone changes no pick.
    """
    ranks = scores.argsort(axis=1).argsort(axis=1)
    misses = np.array([[round((1 - contender.chance) * scores.shape[1])] for contender in contenders])
    return np.asarray(ranks >= misses, dtype=float)


def _log_costs(contenders: Sequence[ModelCandidate]) -> Floats:
    """Return the logarithm of each contender's cost, and then that of having no pick."""
    costs = np.array([contender.cost for contender in contenders], dtype=float)
    # A free model has no logarithm, so it counts as half the price of the cheapest other one.
    least = min(costs[costs > 0], default=1.0) / 2
    costs = np.maximum(costs, least)
    return np.asarray(np.log(np.append(costs, _NO_PICK_FACTOR * costs[-1])))


def _first(is_likely_enough: Flags) -> Ints:
    """Return the place of the first true value along the last axis, or the length of that axis if there is none."""
    first = is_likely_enough.argmax(axis=-1)
    return np.asarray(np.where(is_likely_enough.any(axis=-1), first, is_likely_enough.shape[-1]))


def _likelihoods(scores: Floats, size: int) -> Floats:
    """Return the probability of each count of right answers in each draw, of shape (size + 1, draws)."""
    shares = np.clip(scores / 100, _TINY, 1 - _TINY)
    right = np.arange(size + 1)[:, None]
    log_orders = np.log([[float(comb(size, count))] for count in range(size + 1)])
    return np.asarray(np.exp(log_orders + right * np.log(shares) + (size - right) * np.log1p(-shares)))
