"""Chances that concern several models at once: saturation, the floor, and telling two apart."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from precog.core.statistics import Flags, Floats
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.joint import Belief
from precog.forecasting.model.calibration import NORMAL
from precog.forecasting.regression.logits import flipped
from precog.forecasting.results import Outlook, Pair

_DRAWS = 4000
SATURATED, _NEAR_CHANCE, SEPARATED = 90, 0.1, 5


def draw_scores(belief: Belief, reading: Reading) -> Floats:
    """A row a model, turned so that higher is better.

    They are drawn together, through a Gaussian copula, because a task is hard or easy for all models at once.
    """
    normals = np.random.default_rng(0).multivariate_normal(
        np.zeros(len(belief.predictions)), belief.correlations, _DRAWS, method="eigh", check_valid="ignore"
    )
    draws = [np.interp(normal, NORMAL, p.quantiles) for normal, p in zip(normals.T, belief.predictions, strict=True)]
    return flipped(draws, reading.facts.lower_is_better)


def is_saturated(scores: Floats) -> Flags:
    return np.asarray(scores.max(axis=0) >= SATURATED)


def is_at_floor(scores: Floats, guessing: float) -> Flags:
    return np.asarray(scores.max(axis=0) <= guessing + _NEAR_CHANCE * (100 - guessing))


def chance_of(outcomes: np.ndarray) -> float:
    return round(float(np.mean(outcomes)), 3)


def outlook(names: Sequence[str], belief: Belief, reading: Reading, pilot_half_width: float | None) -> Outlook:
    scores = draw_scores(belief, reading)
    return Outlook(
        saturated=chance_of(is_saturated(scores)),
        near_chance=chance_of(is_at_floor(scores, reading.chance)),
        pairs=[
            Pair(
                first=names[one],
                second=names[other],
                separated=chance_of(np.abs(scores[one] - scores[other]) >= SEPARATED),
                first_better=chance_of((1 + np.sign(scores[one] - scores[other])) / 2),
            )
            for one, other in combinations(range(len(names)), 2)
        ],
        pilot_half_width=pilot_half_width,
    )
