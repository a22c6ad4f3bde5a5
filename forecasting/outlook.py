"""Chances that concern several models at once: saturation, the floor, and telling two apart."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from precog.forecasting.calibration import NORMAL
from precog.forecasting.joint import Belief
from precog.forecasting.link import flipped
from precog.forecasting.reading import Reading
from precog.forecasting.results import Outlook, Pair

_DRAWS = 4000
_SATURATED, _NEAR_CHANCE, _SEPARATED = 90, 0.1, 5


def outlook(names: Sequence[str], belief: Belief, reading: Reading, pilot_half_width: float | None) -> Outlook:
    """Scores are drawn together, through a Gaussian copula, because a task is hard or easy for all models at once."""
    normals = np.random.default_rng(0).multivariate_normal(
        np.zeros(len(names)), belief.correlations, _DRAWS, method="eigh", check_valid="ignore"
    )
    draws = [np.interp(normal, NORMAL, p.quantiles) for normal, p in zip(normals.T, belief.predictions, strict=True)]
    scores = flipped(draws, reading.facts.lower_is_better)
    best = scores.max(axis=0)
    return Outlook(
        saturated=_chance(best >= _SATURATED),
        near_chance=_chance(best <= reading.chance + _NEAR_CHANCE * (100 - reading.chance)),
        pairs=[
            Pair(
                first=names[one],
                second=names[other],
                separated=_chance(np.abs(scores[one] - scores[other]) >= _SEPARATED),
                first_better=_chance((1 + np.sign(scores[one] - scores[other])) / 2),
            )
            for one, other in combinations(range(len(names)), 2)
        ],
        pilot_half_width=pilot_half_width,
    )


def _chance(outcomes: np.ndarray) -> float:
    return round(float(np.mean(outcomes)), 3)
