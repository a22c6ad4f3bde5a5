"""The latent factors of each model, from which its score on any benchmark is about a linear function.

A *run* is a model with a setup. Its features are the model's factors, and then what is stated of the run: its
`setup_facts`, and whether it is a base or a reasoning model. In logits, a score is about

    the benchmark's level + the benchmark's loadings . the run's features
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from precog.core.parsing.setups import Setup
from precog.core.records import Model
from precog.core.statistics import Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.model.model_facts import model_facts, release_year, setup_facts

FACTOR_PART = slice(hp.FACTORS)
STATED_PART = slice(hp.FACTORS, None)


def stated_features(model: Model, setup: Setup) -> list[float]:
    """Return the features of a run that need no fitting."""
    return [*setup_facts(setup, model.kind), model.kind == "base", model.kind == "reasoning"]


@dataclass(frozen=True)
class Runs:
    """Models with their setups, as arrays with a row for each run."""

    features: Floats
    doubts: Floats
    """The variance of a typical score that comes from not knowing the model's factors exactly."""
    labels: Ints
    """Numbers that stand for the maker, the line, the model and the run itself, of shape (runs, 4)."""


@dataclass(eq=False)
class ModelFactors:
    """The posterior of each scored model's factors, and the prior of any other model's."""

    names: list[str]
    means: Floats
    covariances: Floats
    """Of shape (models, factors, factors)."""
    fact_effects: Floats
    """What each of the `model_facts` adds to the factors."""
    maker_effects: dict[str, list[float]]
    line_effects: dict[str, list[float]]
    peer_covariance: Floats
    """The covariance of the factors around what a model's facts predict."""
    years: list[float]
    """The earliest release, a recent one, and the latest."""
    loading_means: Floats
    loading_covariance: Floats
    """The mean and the covariance, over benchmarks, of the loadings on a run's features."""

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def importance(self) -> Floats:
        """Return the mean over benchmarks of the outer product of their loadings on the factors."""
        means = self.loading_means[FACTOR_PART]
        return np.asarray(self.loading_covariance[FACTOR_PART, FACTOR_PART] + np.outer(means, means))

    def of(self, model: Model) -> tuple[Floats, Floats]:
        """Return the mean and the covariance of a model's factors."""
        if model.name in self._places:
            place = self._places[model.name]
            return self.means[place], self.covariances[place]
        among_all = np.cov(self.means.T, bias=True) + self.peer_covariance
        if not model.size_b and not model.maker:
            return self.means.mean(axis=0), among_all
        earliest, recent, latest = self.years
        year = min(max(release_year(model, recent), earliest), latest + hp.EXTRAPOLATED_YEARS)
        mean = np.array(model_facts(model, year)) @ self.fact_effects
        mean += self.maker_effects.get(model.maker or "", 0)
        mean += self.line_effects.get(model.line or "", 0)
        unknown_facts = sum(not fact for fact in (model.size_b, model.released, model.kind))
        return mean, self.peer_covariance + hp.UNKNOWN_FACT_SHARE * unknown_facts * among_all

    def with_model(self, name: str, mean: Floats, covariance: Floats) -> "ModelFactors":
        """Return a copy in which the named model has these factors."""
        return replace(
            self,
            names=[*self.names, name],
            means=np.vstack([self.means, mean]),
            covariances=np.concatenate([self.covariances, covariance[None]]),
        )

    def runs(self, models: Sequence[Model], setups: Sequence[Setup]) -> Runs:
        """Return each model, with its setup, as a run."""
        features = []
        doubts = []
        labels = []
        for model, setup in zip(models, setups, strict=True):
            mean, covariance = self.of(model)
            features.append([*mean, *stated_features(model, setup)])
            doubts.append(np.vdot(covariance, self.importance))
            labels.append([hash(key) for key in (model.maker or model.name, model.line or model.name, model.name)])
            labels[-1].append(hash((model.name, setup)))
        return Runs(np.array(features), np.array(doubts), np.array(labels))
