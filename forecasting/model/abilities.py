"""Each model's general ability and skills. `ability_fit` learns them.

A model that is run in some way has a vector of traits: its general ability, its skills, and four circumstances
(shots, chain of thought, being a base model, and being a reasoning model). Each task has a loading on each trait.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from precog.core.parsing.setups import Setup
from precog.core.records import Model
from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp
from precog.forecasting.model.model_facts import (
    PROMPTING_FACTS,
    SIZE_FACTS,
    is_anonymous,
    model_facts,
    release_year,
    setup_facts,
)

# Where each part lies in a vector of traits or of loadings.
GENERAL = 0
SKILL_PART = slice(1, 1 + hp.SKILLS)
CIRCUMSTANCE_PART = slice(SKILL_PART.stop, None)
TRAITS = len(hp.LOADING_DEVIATIONS)
# The prior mean of a column's loadings is 1 on general ability and 0 on every other trait.
USUAL_LOADINGS = np.eye(TRAITS)[GENERAL]


def circumstances(model: Model, setup: Setup) -> list[float]:
    """Return the traits that are stated rather than learned. Their worth differs from task to task."""
    shots, chain_of_thought = setup_facts(setup, model.kind)[PROMPTING_FACTS]
    return [shots, chain_of_thought, model.kind == "base", (model.kind == "reasoning") - hp.TYPICAL_REASONING]


@dataclass(eq=False)
class Abilities:
    """The abilities of the models that have scores, and a linear model that infers those of any other."""

    names: list[str]
    learned: Floats
    """General ability, in logits, and then the skills of each named model, of shape (models, 1 + skills)."""
    setup_effects: Floats
    """What each of the `setup_facts` adds to general ability."""
    fact_effects: Floats
    """What each of the `model_facts` adds to ability and skills, of shape (facts, 1 + skills)."""
    maker_effects: dict[str, list[float]]
    line_effects: dict[str, list[float]]
    years: list[float]
    """The earliest release, a recent one, and the latest."""
    peer_error: float
    """The standard deviation of abilities around what the `model_facts` predict."""

    placed: dict[str, float] = field(default_factory=dict)
    """The standard deviation of the ability of each model that was placed from a few scores, after the fit."""

    def with_model(self, name: str, learned: Floats, doubt: float) -> "Abilities":
        """Return a copy in which the named model has this ability and these skills."""
        rows = np.vstack([self.learned, learned])
        return replace(self, names=[*self.names, name], learned=rows, placed=self.placed | {name: doubt})

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def has_scores(self, model: Model) -> bool:
        """Return whether the model's ability was learned from scores of its own."""
        return model.name in self._places

    def general(self, names: Sequence[str]) -> Floats:
        """Return the general ability of each named model. All of them must have scores."""
        return self.learned[[self._places[name] for name in names], GENERAL]

    def of(self, model: Model) -> Floats:
        """Return a model's general ability and skills. Without scores, they follow from its facts, maker and line."""
        if self.has_scores(model):
            return np.asarray(self.learned[self._places[model.name]])
        if is_anonymous(model):
            # The models whose size is not disclosed are mostly flagships, and no guide to this one.
            return np.asarray(self.learned.mean(axis=0))
        earliest, recent, latest = self.years
        year = min(max(release_year(model, recent), earliest), latest + hp.EXTRAPOLATED_YEARS)
        effects = self.fact_effects.copy()
        # Size acts on general ability alone, and only upwards, so that a smaller twin is lower on every task.
        effects[SIZE_FACTS, SKILL_PART] = 0
        effects[SIZE_FACTS, GENERAL] = np.maximum(effects[SIZE_FACTS, GENERAL], hp.LEAST_SIZE_EFFECT)
        of_maker = self.maker_effects.get(model.maker or "", 0)
        of_line = self.line_effects.get(model.line or "", 0)
        return np.asarray(np.array(model_facts(model, year)) @ effects + of_maker + of_line)

    def traits(self, model: Model, setup: Setup) -> Floats:
        """Return the vector of traits of a model that is run with this setup."""
        traits = np.array([*self.of(model), *circumstances(model, setup)])
        traits[GENERAL] += self.setup_effects @ setup_facts(setup, model.kind)
        return traits

    def doubt(self, model: Model) -> float:
        """Return the standard deviation of an ability that was inferred from peers, or 0 for one that was measured."""
        if self.has_scores(model):
            return self.placed.get(model.name, 0.0)
        without_size = hp.UNKNOWN_SIZE_DOUBT if model.maker else hp.UNKNOWN_SIZE_AND_MAKER_DOUBT
        of_size = 0.0 if model.size_b else without_size
        of_date = 0.0 if model.released else hp.UNKNOWN_DATE_DOUBT
        of_kind = 0.0 if model.kind else hp.UNKNOWN_KIND_DOUBT
        if is_anonymous(model):
            # It may be any model at all, even if the fit has seen only a few similar ones.
            of_size = max(of_size, float(self.learned[:, GENERAL].std()))
        return float(np.linalg.norm([self.peer_error, of_size, of_date, of_kind]))
