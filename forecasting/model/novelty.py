"""What a fit can't learn from its own errors: tasks to come are harder, and less like its cards, than those it has."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precog.core.parsing.dates import decimal_year
from precog.core.statistics import Floats
from precog.forecasting.model.model_facts import release_year
from precog.forecasting.model.protocol import Question
from precog.forecasting.model.training import Training

_RECENT_YEARS = 0.5
# Chosen on three date splits that all end before the one that is reported.
_HANDICAP, _DOUBT, _STRETCH = 0.25, 0.65, 1.2
_FEWEST_RECORDS = 30


@dataclass(frozen=True)
class Novelty:
    """`None` turns a part off: the corpus has too few dates, or the fit is of format 1."""

    frontier: float | None = None
    """The mean ability of the models that the newest benchmarks were built against."""
    newest: float | None = None
    """When the newest benchmark came out."""
    usual_nearness: float | None = None

    @classmethod
    def fit(cls, training: Training, abilities: Floats) -> "Novelty":
        """`abilities` are those of the sampled records' models."""
        sample, releases = training.sample, training.corpus.first_releases()
        nearness = float(np.average(_nearness(sample.questions), weights=sample.weights))
        years = np.array([decimal_year(releases[family]) if family in releases else 0 for family in sample.families])
        newest = float(years.max())
        were_out = np.array([release_year(question.match.model, np.inf) <= newest for question in sample.questions])
        recent = (years > newest - _RECENT_YEARS) & were_out
        if recent.sum() < _FEWEST_RECORDS:
            return cls(usual_nearness=nearness)
        return cls(float(np.average(abilities[recent], weights=sample.weights[recent])), newest, nearness)

    def handicap(self, abilities: Floats) -> Floats:
        """In logits. A model past the frontier is mostly run on benchmarks that were built to defeat it."""
        if self.frontier is None:
            return np.zeros(len(abilities))
        return _HANDICAP * np.clip(abilities - self.frontier, 0, 1)

    def doubt(self, questions: Sequence[Question]) -> Floats:
        """A standard deviation in logits. A recent model mostly meets benchmarks that came after the corpus."""
        if self.newest is None:
            return np.zeros(len(questions))
        years = np.array([release_year(question.match.model, 0) for question in questions])
        return np.asarray(_DOUBT * np.clip(1 + (years - self.newest) / _RECENT_YEARS, 0, 1))

    def stretch(self, questions: Sequence[Question]) -> Floats:
        """Trees can't extrapolate, so errors far from every card are scaled up here."""
        if self.usual_nearness is None:
            return np.ones(len(questions))
        return np.asarray(1.02 * np.exp(_STRETCH * np.clip(self.usual_nearness - _nearness(questions), -0.15, 0.25)))


def _nearness(questions: Sequence[Question]) -> Floats:
    return np.array([question.reading.nearness[1] for question in questions])
