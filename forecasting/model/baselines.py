"""The forecasters that the default has to beat: `mean`, `knn` and `xgboost`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from precog.core.statistics import Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description.card_index import MEANING
from precog.forecasting.model.calibration import NORMAL, Calibration, directions, quantiles_with_prior
from precog.forecasting.model.model_facts import release_year
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.model.rules import rule_values
from precog.forecasting.model.training import Training
from precog.forecasting.regression.gaussian_process import same
from precog.forecasting.regression.logits import flipped, to_logit, to_score


def _nearness(questions: Sequence[Question]) -> Floats:
    return np.array([question.reading.nearness for question in questions])


@dataclass(eq=False)
class MeanForecaster:
    """Forecasts the corpus's mean score, with the corpus's quantiles, for every question."""

    mean: float
    quantiles: Floats

    @classmethod
    def fit(cls, training: Training) -> "MeanForecaster":
        """Learn the weighted mean and quantiles of the sampled scores."""
        sample = training.sample
        mean = float(np.average(sample.scores, weights=sample.weights))
        prior = to_score(to_logit(mean) + hp.MEAN_PRIOR_DEVIATION * NORMAL)
        return cls(mean, quantiles_with_prior(sample.scores, sample.weights, prior, hp.MEAN_PRIOR_RECORDS))

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        """Return the same prediction for each question."""
        return [Prediction(self.mean, self.quantiles)] * len(questions)


@dataclass(eq=False)
class NearestForecaster:
    """Forecasts the mean score on the cards with the nearest embeddings, whichever model is asked about."""

    card_scores: Floats
    card_weights: Floats
    """One over the number of cards in each card's family."""
    calibration: Calibration

    @classmethod
    def fit(cls, training: Training) -> "NearestForecaster":
        """Learn each card's mean score, and the errors of forecasting it from other families."""
        sample = training.sample
        lower_is_better = [training.corpus.tasks[record.task].lower_is_better for record in training.records]
        scores = flipped([record.score for record in training.records], lower_is_better)
        card_scores = np.bincount(training.card_of, scores) / np.bincount(training.card_of)
        related = same(card.family for card in training.cards)
        weights = 1 / related.sum(axis=1)
        similarities = np.where(related, -np.inf, [reading.similarities[MEANING] for reading in training.readings])
        means = _neighbours_mean(similarities, card_scores, weights)[training.card_of[sample.places]]
        held_out = flipped(means, directions(sample.questions))
        return cls(card_scores, weights, Calibration.fit(sample, held_out, _nearness(sample.questions)))

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        """Return one prediction for each question, in order."""
        similarities = np.array([question.reading.similarities[MEANING] for question in questions])
        scores = flipped(_neighbours_mean(similarities, self.card_scores, self.card_weights), directions(questions))
        return self.calibration.predictions(questions, scores, _nearness(questions))


def _neighbours_mean(similarities: Floats, scores: Floats, weights: Floats) -> Floats:
    nearest = np.argsort(-similarities, axis=1)[:, : hp.NEIGHBOURS]
    shares = weights[nearest] * np.exp(hp.NEIGHBOUR_SHARPNESS * np.take_along_axis(similarities, nearest, axis=1))
    return np.asarray((shares * scores[nearest]).sum(axis=1) / shares.sum(axis=1))


@dataclass(eq=False)
class BoostedForecaster:
    """PRECOG's baseline: XGBoost on the description's embedding, here with the model's size, date and kind."""

    trees: NDArray[np.uint8]
    """The booster, in XGBoost's own UBJSON format."""
    calibration: Calibration

    @classmethod
    def fit(cls, training: Training) -> "BoostedForecaster":
        """Train the booster on the sample, and learn its errors by cross-fitting."""
        import xgboost

        sample = training.sample
        inputs = np.array([_boosting_inputs(question) for question in sample.questions])
        targets = flipped(sample.scores, directions(sample.questions))

        def boost(rows: Ints) -> Any:
            start = np.average(targets[rows], weights=sample.weights[rows])
            table = xgboost.DMatrix(inputs[rows], targets[rows], weight=sample.weights[rows])
            return xgboost.train(hp.BOOSTING | {"base_score": start}, table, hp.BOOSTING_ROUNDS)

        raw = sample.cross_fitted(hp.BOOSTING_FOLDS, lambda fitted, rows: boost(fitted).inplace_predict(inputs[rows]))
        held_out = flipped(np.clip(raw, 0, 100), directions(sample.questions))
        trees = np.frombuffer(boost(np.arange(len(targets))).save_raw("ubj"), dtype=np.uint8)
        return cls(trees, Calibration.fit(sample, held_out, _nearness(sample.questions)))

    @cached_property
    def _booster(self) -> Any:
        import xgboost

        return xgboost.Booster(model_file=bytearray(self.trees.tobytes()))

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        """Return one prediction for each question, in order."""
        raw = self._booster.inplace_predict(np.array([_boosting_inputs(question) for question in questions]))
        scores = flipped(np.clip(raw, 0, 100), directions(questions))
        return self.calibration.predictions(questions, scores, _nearness(questions))


def _boosting_inputs(question: Question) -> Floats:
    model = question.match.model
    facts = [model.size_b or np.nan, release_year(model, np.nan), model.kind == "base", model.kind == "reasoning"]
    # The option count and the language are taken out of the text before it is embedded, so they come back here.
    rules = rule_values(question.reading)
    return np.concatenate([question.reading.text.meaning, facts, [rules["options"], rules["language"]]])
