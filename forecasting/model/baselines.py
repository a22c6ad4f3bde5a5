"""The forecasters that the default has to beat."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from precog.core.statistics import Floats, weighted_quantiles
from precog.forecasting.description.card_index import MEANING
from precog.forecasting.model.calibration import NORMAL, Calibration, directions
from precog.forecasting.model.difficulty import rule_values
from precog.forecasting.model.model_facts import release_year
from precog.forecasting.model.protocol import LEVELS, Prediction, Question
from precog.forecasting.model.training import Training
from precog.forecasting.regression.logits import flipped, to_logit, to_score

_NEIGHBOURS = 30
_BOOSTING = {
    "objective": "reg:pseudohubererror", "huber_slope": 15, "learning_rate": 0.05, "max_depth": 5,
    "min_child_weight": 5, "subsample": 0.8, "colsample_bytree": 0.25, "lambda": 10, "max_bin": 32, "seed": 0,
}  # fmt: skip
_ROUNDS = 250


def _nearness(questions: Sequence[Question]) -> Floats:
    return np.array([question.reading.nearness for question in questions])


@dataclass(eq=False)
class MeanForecaster:
    """The same forecast for everything."""

    mean: float
    quantiles: Floats

    @classmethod
    def fit(cls, training: Training) -> "MeanForecaster":
        sample = training.sample
        mean = float(np.average(sample.scores, weights=sample.weights))
        # A few wide pseudo-scores keep a tiny corpus from claiming a narrow interval.
        scores = np.concatenate([sample.scores, to_score(to_logit(mean) + 1.4 * NORMAL)])
        weights = np.concatenate([sample.weights, np.full(len(NORMAL), 6 / len(NORMAL))])
        return cls(mean, weighted_quantiles(scores, weights, LEVELS))

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        return [Prediction(self.mean, self.quantiles)] * len(questions)


@dataclass(eq=False)
class NearestForecaster:
    """The mean score on the cards with the nearest embeddings, whichever model is asked about."""

    card_scores: Floats
    card_weights: Floats
    calibration: Calibration

    @classmethod
    def fit(cls, training: Training) -> "NearestForecaster":
        lower = [training.corpus.tasks[record.task].lower_is_better for record in training.records]
        scores = flipped([record.score for record in training.records], lower)
        card_scores = np.bincount(training.card_of, scores) / np.bincount(training.card_of)
        _, family, sizes = np.unique([c.family for c in training.cards], return_inverse=True, return_counts=True)
        similarities = np.array([reading.similarities[MEANING] for reading in training.readings])
        similarities[family[:, None] == family] = -np.inf
        sample, weights = training.sample, 1 / sizes[family]
        means = _neighbours_mean(similarities, card_scores, weights)[training.card_of[sample.places]]
        held_out = flipped(means, directions(sample.questions))
        return cls(card_scores, weights, Calibration.fit(sample, held_out, _nearness(sample.questions)))

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        asked = list(questions)
        similarities = np.array([question.reading.similarities[MEANING] for question in asked])
        scores = flipped(_neighbours_mean(similarities, self.card_scores, self.card_weights), directions(asked))
        return self.calibration.predictions(asked, scores, _nearness(asked))


def _neighbours_mean(similarities: Floats, scores: Floats, weights: Floats) -> Floats:
    nearest = np.argsort(-similarities, axis=1)[:, :_NEIGHBOURS]
    shares = weights[nearest] * np.exp(8 * np.take_along_axis(similarities, nearest, axis=1))
    return np.asarray((shares * scores[nearest]).sum(axis=1) / shares.sum(axis=1))


@dataclass(eq=False)
class BoostedForecaster:
    """PRECOG's baseline: XGBoost on the description's embedding, here with the model's size, date and kind."""

    trees: NDArray[np.uint8]
    """In XGBoost's own UBJSON format."""
    calibration: Calibration

    @classmethod
    def fit(cls, training: Training) -> "BoostedForecaster":
        import xgboost

        sample = training.sample
        inputs, targets = (
            _boosting_inputs(sample.questions),
            flipped(sample.scores, directions(sample.questions)),
        )

        def boosted(rows: np.ndarray) -> Any:
            start = np.average(targets[rows], weights=sample.weights[rows])
            table = xgboost.DMatrix(inputs[rows], targets[rows], weight=sample.weights[rows])
            return xgboost.train(_BOOSTING | {"base_score": start}, table, _ROUNDS)

        held_out = sample.cross_fitted(3, lambda fitted, rows: boosted(fitted).inplace_predict(inputs[rows]))
        held_out = flipped(np.clip(held_out, 0, 100), directions(sample.questions))
        trees = np.frombuffer(boosted(np.arange(len(targets))).save_raw("ubj"), dtype=np.uint8)
        return cls(trees, Calibration.fit(sample, held_out, _nearness(sample.questions)))

    @cached_property
    def _booster(self) -> Any:
        import xgboost

        return xgboost.Booster(model_file=bytearray(self.trees.tobytes()))

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        asked = list(questions)
        scores = np.clip(self._booster.inplace_predict(_boosting_inputs(asked)), 0, 100)
        return self.calibration.predictions(asked, flipped(scores, directions(asked)), _nearness(asked))


def _boosting_inputs(questions: Sequence[Question]) -> Floats:
    def facts(question: Question) -> list[float]:
        model = question.match.model
        kinds = [model.kind == "base", model.kind == "reasoning"]
        # The option count and the language are taken out of the text before it is embedded, so they come back here.
        return [
            model.size_b or np.nan,
            release_year(model, np.nan),
            *kinds,
            *rule_values(question.reading)[:2],
        ]

    return np.column_stack([[q.reading.text.meaning for q in questions], [*map(facts, questions)]])
