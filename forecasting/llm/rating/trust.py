"""How far a forecast follows one model's ratings. Everything here is in logits, turned so that higher is better."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from precog.core.statistics import Floats, positions_by_group
from precog.forecasting.description.given_ratings import GivenRatings, Ratings, as_values
from precog.forecasting.description.reading import Reading
from precog.forecasting.llm.blend import FEWEST_FAMILIES, evidence_for, folds_of
from precog.forecasting.model.protocol import HIGH_LEVEL, LOW_LEVEL, Prediction
from precog.forecasting.regression.logits import to_logit

# A rater that uses only the middle of each scale may deserve more than the weight of the labels.
_MOST_WEIGHT = 1.5
# With this many families, the width rests half on their errors and half on the default's intervals.
_FAMILIES_FOR_HALF_TRUST = 20
_NARROWEST_HALF_INTERVAL = 0.05


class RatedExample(NamedTuple):
    """A held-out record that a model rated, with three forecasts of it and its measured score."""

    default: Prediction
    rated: Prediction
    """The forecast that follows the model's ratings in full."""
    typical: Prediction
    """The forecast that follows the ratings that the model gives on average, which say nothing of this task."""
    lower_is_better: bool
    measured: float
    family: str


class RaterTrust(BaseModel):
    """What was learned about one model as a rater. `RaterTrust()` follows its ratings in full.

    The store keeps it, so fields may be added but never renamed. They mean what they mean in `GivenRatings`.
    """

    weight: float = 1
    offset: float = 0
    width: float = 1

    @classmethod
    def fit(cls, examples: Sequence[RatedExample]) -> "RaterTrust | None":
        """Learn how far to follow the ratings, or return `None` if there are fewer than `FEWEST_FAMILIES` families."""
        groups = positions_by_group([example.family for example in examples])
        if len(groups) < FEWEST_FAMILIES:
            return None
        signs = np.array([-1 if example.lower_is_better else 1 for example in examples])
        default = signs * to_logit([example.default.score for example in examples])
        rated = signs * to_logit([example.rated.score for example in examples])
        typical = signs * to_logit([example.typical.score for example in examples])
        misses = signs * to_logit([example.measured for example in examples]) - default
        moves = rated - default

        # Even constant ratings move a forecast. Only how this task's ratings differ from the usual ones is evidence.
        terms = np.column_stack([np.ones(len(examples)), default, typical, rated - typical])
        strength, _ = evidence_for(terms, misses, groups)
        weight, offset = _line(moves, misses, strength)
        if not weight:
            return cls(weight=0)

        errors = misses.copy()
        for held in folds_of(groups):
            others = np.setdiff1d(np.arange(len(examples)), held)
            fold_weight, fold_offset = _line(moves[others], misses[others], strength)
            errors[held] -= fold_weight * moves[held] + fold_offset
        share = len(groups) / (len(groups) + _FAMILIES_FOR_HALF_TRUST)
        needed = _width_that_holds(signs * errors, [example.default for example in examples])
        return cls(weight=weight, offset=offset, width=share * needed + 1 - share)

    def applied_to(self, reading: Reading, ratings: Ratings | None, engine: str) -> Reading:
        """Return the reading with the model's ratings, on the scales that the user has not rated."""
        if ratings is None or not self.weight:
            return reading
        values = as_values(ratings)
        own = reading.given
        if own is None:
            return replace(reading, given=GivenRatings(values, self.weight, self.offset, self.width, (engine,)))
        # The user's ratings count in full, so the model's weight has to be put into its values.
        weighed = reading.ratings + min(self.weight, 1) * (values - reading.ratings)
        return replace(reading, given=replace(own, values=own.over(weighed), sources=(*own.sources, engine)))


def _line(moves: Floats, misses: Floats, strength: float) -> tuple[float, float]:
    """Return the share of each move that the misses bear out, and the median miss that is then left."""
    terms = np.column_stack([moves, np.ones(len(moves))])
    slope, _ = np.linalg.lstsq(terms, misses, rcond=None)[0]
    weight = strength * float(np.clip(slope, 0, _MOST_WEIGHT))
    return weight, float(np.median(misses - weight * moves))


def _width_that_holds(errors: Floats, defaults: Sequence[Prediction]) -> float:
    """Return the factor on the default's 80% intervals at which they would hold that share of the errors."""
    ends = [default.high if error > 0 else default.low for error, default in zip(errors, defaults, strict=True)]
    half_intervals = np.abs(to_logit(ends) - to_logit([default.score for default in defaults]))
    relative = np.abs(errors) / np.maximum(half_intervals, _NARROWEST_HALF_INTERVAL)
    return float(np.quantile(relative, HIGH_LEVEL - LOW_LEVEL, method="higher"))
