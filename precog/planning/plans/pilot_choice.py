"""Which pilot would teach the most: the model, the number of items, and how far it would narrow the forecast."""

from dataclasses import dataclass

import numpy as np

from precog.core.statistics import Floats, Ints
from precog.forecasting.evidence.joint import Belief
from precog.forecasting.session import ForecastSession
from precog.planning.plans.costs import Costing
from precog.planning.plans.goals import Prospect
from precog.planning.plans.results import PilotAdvice

_SIZES = (20, 50, 100, 200)
_USUAL_SIZE = 50
# A cheaper or smaller pilot is preferred if it teaches this share of what the best one does.
_NEARLY_AS_GOOD = 0.9
# A pilot's possible results are pooled into this many groups, so that each holds enough draws.
_RESULT_GROUPS = 12
# The expected narrowing is averaged over pilots that score at these quantiles of the forecast.
_TYPICAL_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
# This is the variance of an event with a chance of 10%. A goal in less doubt than that counts for less.
_LEAST_GOAL_VARIANCE = 0.09
# A model is still in doubt if its interval is at least this share of the widest.
_IN_DOUBT_SHARE = 0.5
_TINY = 1e-9


@dataclass(frozen=True)
class PilotOption:
    """A pilot that could be run, and what it would do to the chance of meeting the goal."""

    advice: PilotAdvice
    chances_after: Floats
    """For each draw, the chance of meeting the goal once that draw's pilot has been seen."""


def best_pilot(session: ForecastSession, prospect: Prospect, costing: Costing) -> PilotOption | None:
    """Return the best pilot, or `None` if every score is known or the experiment is too small for one.

    Of the pilots that teach nearly as much as any, it takes the cheapest model, and then the fewest items.
    """
    unknown = [place for place, prediction in enumerate(session.predictions) if prediction.high > prediction.low]
    forecasts = session.forecasts()
    unknown = [place for place in unknown if not forecasts[place].cannot]
    sizes = [size for size in _SIZES if 2 * size <= prospect.experiment.planned_items]
    if not unknown or not sizes:
        return None
    met = prospect.met().astype(float)

    def taught(place: int, size: int) -> float:
        """Return the share of the scores' variance that a pilot explains, plus its share of the goal's variance."""
        groups = _result_groups(prospect.scores[place], size)
        explained = sum(_group_means(row, groups).var() for row in prospect.scores)
        of_scores = explained / (prospect.scores.var(axis=1).sum() + _TINY)
        of_goal = _group_means(met, groups).var() / max(met.var(), _LEAST_GOAL_VARIANCE)
        return float(of_scores + of_goal)

    by_model = {place: taught(place, min(_USUAL_SIZE, max(sizes))) for place in unknown}
    good = [place for place in unknown if by_model[place] >= _NEARLY_AS_GOOD * max(by_model.values())]
    good.sort(key=lambda place: -by_model[place])
    chosen = good[costing.cheapest([session.names[place] for place in good])]
    enough = _NEARLY_AS_GOOD * taught(chosen, max(sizes))
    size = next(size for size in sizes if taught(chosen, size) >= enough)

    half_widths = _half_widths(session.belief)
    in_doubt = [place for place in unknown if half_widths[place] >= _IN_DOUBT_SHARE * half_widths[unknown].max()]
    now = float(half_widths[in_doubt].mean())
    typical_scores = map(session.predictions[chosen].quantile, _TYPICAL_LEVELS)
    after = [_half_widths(session.belief_after_pilot(chosen, score, size))[in_doubt] for score in typical_scores]
    advice = PilotAdvice(
        model=session.names[chosen],
        items=size,
        in_doubt=[session.names[place] for place in in_doubt],
        half_width=round(now, 1),
        half_width_after=round(min(now, float(np.mean(after))), 1),
        cost=costing.of_run([session.names[chosen]], size),
    )
    return PilotOption(advice, _group_means(met, _result_groups(prospect.scores[chosen], size)))


def _half_widths(belief: Belief) -> Floats:
    return np.array([(prediction.high - prediction.low) / 2 for prediction in belief.predictions])


def _result_groups(scores: Floats, size: int) -> Ints:
    """Simulate a pilot in each draw of a model's score, and return the group of similar results that it falls in."""
    right = np.random.default_rng(0).binomial(size, np.clip(scores / 100, 0, 1))
    return np.searchsorted(np.quantile(right, np.arange(1, _RESULT_GROUPS) / _RESULT_GROUPS), right)


def _group_means(values: Floats, groups: Ints) -> Floats:
    """Replace each value with the mean of its group."""
    return np.asarray((np.bincount(groups, values) / np.maximum(np.bincount(groups), 1))[groups])
