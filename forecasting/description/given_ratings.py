"""Ratings of a task that came from outside precog: from the user, or from a language model."""

from dataclasses import dataclass

import numpy as np

from precog.core.statistics import Floats


@dataclass(frozen=True, eq=False)
class GivenRatings:
    """Ratings that take the place of precog's estimates, with how far a forecast should follow them.

    The forecast's logit moves by `offset`, plus `weight` times the change that the ratings call for.
    """

    values: Floats
    """The ratings, laid out as in `scales`. A scale that was not given is NaN."""
    weight: float = 1.0
    offset: float = 0.0
    """In logits, turned so that higher is better."""
    width: float = 1.0
    """The factor on the size of the forecast's error."""

    def over(self, others: Floats) -> Floats:
        """Return these ratings, with those of `others` on the scales that were not given."""
        return np.where(np.isnan(self.values), others, self.values)
