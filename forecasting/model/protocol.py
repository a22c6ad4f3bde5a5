"""What every forecaster takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from precog.core.parsing.setups import Setup, read_setup
from precog.core.statistics import Floats
from precog.corpus.models.catalogue import ModelMatch
from precog.forecasting.description.reading import Reading

LEVELS = np.linspace(0.01, 0.99, 99)
CONFIDENCE_POINTS = 10


@dataclass(frozen=True, eq=False)
class Question:
    reading: Reading
    match: ModelMatch

    @property
    def setup(self) -> Setup:
        """A name such as `o3-high` says how that one model is run."""
        stated = self.reading.facts.setup
        return read_setup(self.match.effort).over(stated) if self.match.effort else stated


@dataclass(frozen=True, eq=False)
class Prediction:
    """A score, and the quantiles of its predictive distribution at `LEVELS`."""

    score: float
    quantiles: Floats

    @property
    def low(self) -> float:
        return min(float(self.quantiles[9]), self.score)

    @property
    def high(self) -> float:
        return max(float(self.quantiles[89]), self.score)

    @property
    def confidence(self) -> float:
        ends = [self.score - CONFIDENCE_POINTS, self.score + CONFIDENCE_POINTS]
        below, within = np.interp(ends, self.quantiles, LEVELS, left=0, right=1)
        return float(within - (below if ends[0] > 0 else 0))

    def rounded(self) -> dict[str, float]:
        figures = {name: round(getattr(self, name), 2) for name in ("score", "low", "high")}
        return figures | {"confidence": round(self.confidence, 3)}


Predict = Callable[[Sequence[Question]], list[Prediction]]


class Forecaster(Protocol):
    def predict(self, questions: Sequence[Question]) -> list[Prediction]: ...
