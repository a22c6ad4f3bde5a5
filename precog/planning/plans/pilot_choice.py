"""Which pilot would teach the most: the model, the number of items, and how far it would narrow the forecast."""

from dataclasses import dataclass, replace

import numpy as np

from precog.core.statistics import Floats, Ints
from precog.forecasting.evidence.joint import Belief
from precog.forecasting.inquiry import Inquiry
from precog.planning.plans.costs import Costing
from precog.planning.plans.goals import Prospect
from precog.planning.plans.results import PilotAdvice

_SIZES, _USUAL_SIZE = (20, 50, 100, 200), 50
_NEARLY_AS_GOOD = 0.9
_OUTCOMES = 12  # a pilot's results are pooled into so many groups, each of which holds enough draws
_TYPICAL_RESULTS = [9, 29, 49, 69, 89]


@dataclass(frozen=True)
class PilotOption:
    advice: PilotAdvice
    chances_after: Floats
    """For each draw, the chance of meeting the goal once that draw's pilot has been seen."""


def best_pilot(inquiry: Inquiry, prospect: Prospect, costing: Costing) -> PilotOption | None:
    """Of the pilots that teach nearly as much as the best, the cheapest model and then the fewest items."""
    names, predictions = inquiry.names, inquiry.belief.predictions
    unknown = [place for place, prediction in enumerate(predictions) if prediction.high > prediction.low]
    sizes = [size for size in _SIZES if 2 * size <= prospect.items]
    if not unknown or not sizes:
        return None
    met = prospect.met().astype(float)

    def taught(place: int, size: int) -> float:
        """The share of the doubt about the scores that it removes, and of the doubt about the goal."""
        groups = _results(prospect.scores[place], size)
        scores = sum(_means(row, groups).var() for row in prospect.scores) / (prospect.scores.var(axis=1).sum() + 1e-9)
        return float(scores + _means(met, groups).var() / max(met.var(), 0.09))

    worth = {place: taught(place, min(_USUAL_SIZE, sizes[-1])) for place in unknown}
    good = sorted((p for p in unknown if worth[p] >= _NEARLY_AS_GOOD * max(worth.values())), key=lambda p: -worth[p])
    place = good[costing.cheapest([names[p] for p in good])]
    by_size = {size: taught(place, size) for size in sizes}
    size = next(size for size in sizes if by_size[size] >= _NEARLY_AS_GOOD * by_size[sizes[-1]])

    case, now = inquiry.case, _half_width(inquiry.belief)
    after = [
        _half_width(
            replace(case, evidence=[*case.evidence, (case.matches[place], score, size)]).belief(inquiry.reading)
        )
        for score in predictions[place].quantiles[_TYPICAL_RESULTS].tolist()
    ]
    advice = PilotAdvice(
        model=names[place],
        items=size,
        half_width=round(now, 1),
        half_width_after=round(min(now, float(np.mean(after))), 1),
        cost=costing.of_run([names[place]], size),
    )
    return PilotOption(advice, _means(met, _results(prospect.scores[place], size)))


def _results(scores: Floats, size: int) -> Ints:
    """What a pilot would show in each draw, as the number of a group of like results."""
    right = np.random.default_rng(0).binomial(size, np.clip(scores / 100, 0, 1))
    return np.searchsorted(np.quantile(right, np.arange(1, _OUTCOMES) / _OUTCOMES), right)


def _means(values: Floats, groups: Ints) -> Floats:
    """Each value's group's mean."""
    return np.asarray((np.bincount(groups, values) / np.maximum(np.bincount(groups), 1))[groups])


def _half_width(belief: Belief) -> float:
    return float(np.mean([(prediction.high - prediction.low) / 2 for prediction in belief.predictions]))
