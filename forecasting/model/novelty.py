"""What a fit can't learn from its own errors: tasks to come are harder, and less like its cards, than those it has."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precog.core.parsing.dates import decimal_year
from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp
from precog.forecasting.model.model_facts import release_year
from precog.forecasting.model.protocol import Question
from precog.forecasting.model.training import Training


@dataclass(frozen=True)
class Novelty:
    """Three corrections for tasks that are newer than the corpus. A field that is `None` turns its correction off."""

    frontier: float | None = None
    """The mean ability of the models that the newest benchmarks were built against."""
    newest: float | None = None
    """The decimal year in which the newest benchmark came out."""
    usual_nearness: float | None = None
    """How near a fitted card usually lies to the cards of other families."""

    @classmethod
    def fit(cls, training: Training, abilities: Floats) -> "Novelty":
        """Learn the corrections, given the ability of each sampled record's model. Two of them need enough dates."""
        sample = training.sample
        nearness = float(np.average(_mean_nearness(sample.questions), weights=sample.weights))
        releases = training.corpus.first_releases()
        years = np.array([decimal_year(releases[family]) if family in releases else 0 for family in sample.families])
        newest = float(years.max())
        recent = (years > newest - hp.RECENT_YEARS) & (_model_years(sample.questions, np.inf) <= newest)
        if recent.sum() < hp.FEWEST_RECENT_RECORDS:
            return cls(usual_nearness=nearness)
        return cls(float(np.average(abilities[recent], weights=sample.weights[recent])), newest, nearness)

    def handicap(self, abilities: Floats) -> Floats:
        """Return the logits that each model loses. Past the frontier, it mostly meets benchmarks built to defeat it."""
        if self.frontier is None:
            return np.zeros(len(abilities))
        return hp.FRONTIER_HANDICAP * np.clip(abilities - self.frontier, 0, 1)

    def doubt(self, questions: Sequence[Question]) -> Floats:
        """Return a further standard deviation in logits. A recent model mostly meets tasks newer than the corpus."""
        if self.newest is None:
            return np.zeros(len(questions))
        recency = 1 + (_model_years(questions, 0) - self.newest) / hp.RECENT_YEARS
        return np.asarray(hp.RECENT_MODEL_DOUBT * np.clip(recency, 0, 1))

    def stretch(self, questions: Sequence[Question]) -> Floats:
        """Return a factor for each error. It grows far from every card, where the trees can't extrapolate."""
        if self.usual_nearness is None:
            return np.ones(len(questions))
        shortfall = np.clip(self.usual_nearness - _mean_nearness(questions), *hp.STRETCH_RANGE)
        return np.asarray(hp.USUAL_STRETCH * np.exp(hp.STRETCH_RATE * shortfall))


def _model_years(questions: Sequence[Question], default: float) -> Floats:
    return np.array([release_year(question.match.model, default) for question in questions])


def _mean_nearness(questions: Sequence[Question]) -> Floats:
    _, mean = np.array([question.reading.nearness for question in questions]).T
    return np.array(mean)
