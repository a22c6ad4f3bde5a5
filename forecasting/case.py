"""One question's models and evidence, put to a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from precog.core.parsing.setups import Setup
from precog.corpus.models.catalogue import ModelMatch
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.joint import Belief, Observation
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.model.protocol import Predict, Prediction, Question
from precog.forecasting.results import Forecast

_PILOT_ITEMS = 50
_RERUN = 400  # a new run differs from an old one about as much as a sample of this many items


def as_forecast(name: str, match: ModelMatch, prediction: Prediction) -> Forecast:
    return Forecast(model=name, **prediction.rounded(), resolved=match.model.name if match.known else None)


def recalls(forecaster: str, overrides: Mapping[str, object] | None) -> bool:
    """With overrides it is another task, and the other forecasters stand on their own."""
    return forecaster in ("default", "blend") and not overrides


@dataclass(frozen=True)
class Case:
    """The models and the evidence, which stay the same while the reading is varied."""

    fit: Fit
    predict: Predict
    matches: list[ModelMatch]
    evidence: Sequence[tuple[ModelMatch, float, int | None] | tuple[ModelMatch, float, int | None, float | None]]
    """A model, then the fields of its `Observation`."""
    recall: bool
    """Whether imported results with the same description count as evidence."""

    def remembering(self) -> "Case":
        """A pilot's hint, a variation and a plan each ask the same questions again."""
        known: dict[tuple[Reading, int], Prediction] = {}
        asked: list[Question] = []  # keeps each match alive, so that its id stays its own

        def predict(questions: Sequence[Question]) -> list[Prediction]:
            if new := [q for q in questions if (q.reading, id(q.match)) not in known]:
                asked.extend(new)
                known.update(zip([(q.reading, id(q.match)) for q in new], self.predict(new), strict=True))
            return [known[q.reading, id(q.match)] for q in questions]

        return replace(self, predict=predict)

    def imported_results(self, reading: Reading) -> list[tuple[str, Setup, float]]:
        """Return the model, setup and score of each imported result that counts as evidence on this task."""
        return self.fit.precedents.own_results(reading) if self.recall else []

    def observations(self, reading: Reading) -> list[Observation]:
        recalled = self.imported_results(reading)
        return [Observation(Question(reading, given[0]), *given[1:]) for given in self.evidence] + [
            Observation(
                Question(reading.run_as(None, setup), ModelMatch(self.fit.catalogue.models[model])), score, _RERUN
            )
            for model, setup, score in recalled
        ]

    def predictions(self, reading: Reading, matches: Sequence[ModelMatch]) -> list[Prediction]:
        return self.predict([Question(reading, match) for match in matches])

    def belief(self, reading: Reading, made: Sequence[Prediction] = ()) -> Belief:
        """`made` are the models' own predictions, where the caller has them already."""
        questions, observations = [Question(reading, match) for match in self.matches], self.observations(reading)
        everyone = [*questions, *(observation.question for observation in observations)]
        predictions = [*made, *self.predict(everyone[len(made) :])] if everyone[len(made) :] else list(made)
        return self.fit.joint.believe(self.fit.default.standing, questions, predictions, observations)

    def forecasts(self, names: Sequence[str], predictions: Sequence[Prediction]) -> list[Forecast]:
        return [as_forecast(*row) for row in zip(names, self.matches, predictions, strict=True)]

    def width_after_pilot(self, reading: Reading, belief: Belief) -> float:
        """If the middle model scored just what is forecast for it."""
        scores = [prediction.score for prediction in belief.predictions]
        middle = int(np.argsort(scores)[len(scores) // 2])
        piloted = replace(self, evidence=[(self.matches[middle], scores[middle], _PILOT_ITEMS)])
        return round(float(np.mean([(p.high - p.low) / 2 for p in piloted.belief(reading).predictions])), 1)
