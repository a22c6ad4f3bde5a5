"""What every forecaster takes (a `Question`) and gives (a `Prediction`)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from precog.core.parsing.setups import Setup, read_setup
from precog.core.statistics import Floats
from precog.corpus.models.catalogue import ModelMatch
from precog.forecasting.description.reading import Reading

# A predictive distribution is held as its quantiles at these levels: the 1st to the 99th percentile.
LEVELS = np.linspace(0.01, 0.99, 99)
# The ends of the 80% interval.
LOW_LEVEL = 0.1
HIGH_LEVEL = 0.9
# A forecast's confidence is the probability that the measured score lands within this many points of it.
CONFIDENCE_POINTS = 10


def quantile(quantiles: Floats, level: float) -> Floats:
    """Return the quantile at `level`, such as 0.9, from an array whose last axis holds the quantiles at `LEVELS`.

    A level between two of `LEVELS` gives the quantile at the nearer one.
    """
    return quantiles[..., np.abs(LEVELS - level).argmin()]


@dataclass(frozen=True, eq=False)
class Question:
    """One thing to forecast: a task, as read from its description, and the model that is to be run on it."""

    reading: Reading
    match: ModelMatch

    @property
    def setup(self) -> Setup:
        """Return how the model is run. A name such as `o3-high` overrides what the description says."""
        stated = self.reading.facts.setup
        return read_setup(self.match.effort).over(stated) if self.match.effort else stated


@dataclass(frozen=True, eq=False)
class Prediction:
    """A score, and the quantiles of its predictive distribution at `LEVELS`."""

    score: float
    quantiles: Floats

    def quantile(self, level: float) -> float:
        """Return the score that the result falls below with probability `level`."""
        return float(quantile(self.quantiles, level))

    @property
    def low(self) -> float:
        """Return the lower end of the 80% interval, which always holds the score."""
        return min(self.quantile(LOW_LEVEL), self.score)

    @property
    def high(self) -> float:
        """Return the upper end of the 80% interval, which always holds the score."""
        return max(self.quantile(HIGH_LEVEL), self.score)

    @property
    def confidence(self) -> float:
        """Return the probability that the result lands within `CONFIDENCE_POINTS` of the score."""
        ends = [self.score - CONFIDENCE_POINTS, self.score + CONFIDENCE_POINTS]
        below, within = np.interp(ends, self.quantiles, LEVELS, left=0, right=1)
        return float(within - (below if ends[0] > 0 else 0))

    def rounded(self) -> dict[str, float]:
        """Return the score, the ends of the interval and the confidence, rounded as results show them."""
        figures = {name: round(getattr(self, name), 2) for name in ("score", "low", "high")}
        return figures | {"confidence": round(self.confidence, 3)}


Predict = Callable[[Sequence[Question]], list[Prediction]]


class Forecaster(Protocol):
    """Anything that turns questions into predictions."""

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        """Return one prediction for each question, in order."""
