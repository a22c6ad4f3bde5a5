"""One question's models and evidence, put to a fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precog.corpus.catalogue import Match
from precog.forecasting import scope
from precog.forecasting.fit import Fit
from precog.forecasting.joint import Belief, Observation
from precog.forecasting.protocol import Prediction, Question
from precog.forecasting.reading import Reading
from precog.forecasting.results import Forecast

_PILOT_ITEMS = 50


def as_forecast(name: str, match: Match, prediction: Prediction) -> Forecast:
    return Forecast(
        model=name,
        score=round(prediction.score, 2),
        low=round(prediction.low, 2),
        high=round(prediction.high, 2),
        confidence=round(prediction.confidence, 3),
        resolved=match.model.name if match.known else None,
    )


@dataclass(frozen=True)
class Case:
    """The models and the evidence, which stay the same while the reading is varied."""

    fit: Fit
    forecaster: str
    matches: list[Match]
    evidence: Sequence[tuple[Match, float, int | None]]

    def predictions(self, reading: Reading, matches: Sequence[Match]) -> list[Prediction]:
        return scope.answers(self.fit.forecaster(self.forecaster), [Question(reading, match) for match in matches])

    def belief(self, reading: Reading) -> Belief:
        observations = [Observation(Question(reading, match), score, items) for match, score, items in self.evidence]
        predictions = self.predictions(reading, [*self.matches, *(match for match, _, _ in self.evidence)])
        questions = [Question(reading, match) for match in self.matches]
        return self.fit.joint.believe(self.fit.default.standing, questions, predictions, observations)

    def forecasts(self, names: Sequence[str], predictions: Sequence[Prediction]) -> list[Forecast]:
        return [as_forecast(*row) for row in zip(names, self.matches, predictions, strict=True)]

    def width_after_pilot(self, reading: Reading, belief: Belief) -> float:
        """If the middle model scored just what is forecast for it."""
        scores = [prediction.score for prediction in belief.predictions]
        middle = int(np.argsort(scores)[len(scores) // 2])
        piloted = Case(self.fit, self.forecaster, self.matches, [(self.matches[middle], scores[middle], _PILOT_ITEMS)])
        return round(float(np.mean([(p.high - p.low) / 2 for p in piloted.belief(reading).predictions])), 1)
