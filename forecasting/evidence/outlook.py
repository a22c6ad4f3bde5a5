"""Chances that concern several models at once: saturation, the floor, and telling two apart."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from precog.core.statistics import Flags, Floats
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.joint import Belief
from precog.forecasting.model.protocol import LEVELS
from precog.forecasting.regression.logits import flipped
from precog.forecasting.results import Forecast, Outlook, Pair

_DRAWS = 4000
# A task is saturated when its best model reaches this score.
SATURATED = 90
# A score is near chance within this share of the way from chance to 100.
_NEAR_CHANCE = 0.1
# Two models are separated when their scores differ by this many points.
SEPARATED = 5
# Above this many models no pairs are listed, because they would number thousands.
_MOST_PAIRED = 100


def draw_scores(belief: Belief, reading: Reading) -> Floats:
    """Return random scores of shape (models, draws), turned so that higher is better.

    They are drawn together, through a copula, because a task is hard or easy for all models at once. Tasks also differ
    in how far they spread the models: most keep close models close, and a few pull them far apart. So each draw scales
    the models' departures from their shared error by one factor, whose mean square is 1.
    """
    random = np.random.default_rng(0)
    normals = random.multivariate_normal(
        np.zeros(len(belief.predictions)), belief.correlations, _DRAWS, method="eigh", check_valid="ignore"
    )
    shared = normals.mean(axis=1, keepdims=True)
    spreads = random.lognormal(-(hp.SPREAD_DEVIATION**2), hp.SPREAD_DEVIATION, (_DRAWS, 1))
    errors = shared + spreads * (normals - shared)
    # Going by ranks leaves each model's own distribution just as it was forecast.
    levels = (errors.argsort(axis=0).argsort(axis=0) + 0.5) / _DRAWS
    draws = [np.interp(levels[:, place], LEVELS, each.quantiles) for place, each in enumerate(belief.predictions)]
    return flipped(draws, reading.facts.lower_is_better)


def with_measured_gaps(scores: Floats, forecasts: Sequence[Forecast], reading: Reading) -> Floats:
    """Return the draws for comparing models, in which two measured models are always their measured gap apart.

    A measured score's interval is the spread between reports, most of which comes from setups that two models in one
    experiment would share.
    """
    measured = [place for place, forecast in enumerate(forecasts) if forecast.basis == "measured"]
    if len(measured) < 2:
        return scores
    pinned = scores.copy()
    pinned[measured] = flipped([[forecasts[place].score] for place in measured], reading.facts.lower_is_better)
    return pinned


def is_saturated(scores: Floats) -> Flags:
    """Return, for each of the draws from `draw_scores`, whether some model saturates the task."""
    return np.asarray(scores.max(axis=0) >= SATURATED)


def is_at_floor(scores: Floats, guessing: float) -> Flags:
    """Return, for each draw, whether every model is near the score that guessing gets."""
    return np.asarray(scores.max(axis=0) <= guessing + _NEAR_CHANCE * (100 - guessing))


def chance_of(outcomes: np.ndarray) -> float:
    """Return the share of the draws in which something happens, rounded as results show it."""
    return round(float(np.mean(outcomes)), 3)


def outlook(forecasts: Sequence[Forecast], belief: Belief, reading: Reading, pilot_half_width: float | None) -> Outlook:
    """Return the chances that the task is saturated, that all are near chance, and that each pair is separated."""
    scores = draw_scores(belief, reading)
    compared = with_measured_gaps(scores, forecasts, reading)
    return Outlook(
        saturated=chance_of(is_saturated(scores)),
        near_chance=chance_of(is_at_floor(scores, reading.chance)),
        pairs=[
            Pair(
                first=forecasts[one].model,
                second=forecasts[other].model,
                separated=chance_of(np.abs(compared[one] - compared[other]) >= SEPARATED),
                # A tie counts as half.
                first_better=chance_of((1 + np.sign(compared[one] - compared[other])) / 2),
            )
            for one, other in combinations(range(len(forecasts) if len(forecasts) <= _MOST_PAIRED else 0), 2)
        ],
        pilot_half_width=pilot_half_width,
    )
