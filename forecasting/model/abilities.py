"""Each model's general ability and skills. `ability_fit` learns them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from precog.core.parsing.setups import Setup
from precog.core.records import Model
from precog.core.statistics import Floats
from precog.forecasting.model.model_facts import SHOTS_AND_COT, SIZE_FACTS, model_facts, release_year, setup_facts

SKILLS = 4
TRAITS = 1 + SKILLS + 4
"""General ability, the skills, shots, chain of thought, and being a base or a reasoning model."""


def circumstances(model: Model, setup: Setup) -> list[float]:
    """The traits that are stated rather than learned. Their worth differs from task to task."""
    return [
        *setup_facts(setup, model.kind)[SHOTS_AND_COT],
        model.kind == "base",
        (model.kind == "reasoning") - 0.4,
    ]


@dataclass(eq=False)
class Abilities:
    names: list[str]
    learned: Floats
    """General ability, in logits, then the skills, for each model that has scores."""
    setup_effects: Floats
    fact_effects: Floats
    maker_effects: dict[str, list[float]]
    line_effects: dict[str, list[float]]
    years: list[float]
    """The earliest release, a recent one, and the latest."""
    peer_error: float
    """How far abilities lie from what size, date, kind and maker predict."""

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def has_scores(self, model: Model) -> bool:
        return model.name in self._places

    def general(self, names: Sequence[str]) -> Floats:
        """Of models that have scores."""
        return self.learned[[self._places[name] for name in names], 0]

    def of(self, model: Model) -> Floats:
        if self.has_scores(model):
            return np.asarray(self.learned[self._places[model.name]])
        earliest, recent, latest = self.years
        facts = np.array(model_facts(model, min(max(release_year(model, recent), earliest), latest + 0.5)))
        effects = self.fact_effects.copy()
        # Size acts on general ability alone, and only upwards, so that a smaller twin is lower on every task.
        effects[SIZE_FACTS, 1:] = 0
        effects[SIZE_FACTS, 0] = np.maximum(effects[SIZE_FACTS, 0], 0.02)
        kin = [self.maker_effects.get(model.maker or "", 0), self.line_effects.get(model.line or "", 0)]
        return np.asarray(facts @ effects + kin[0] + kin[1])

    def traits(self, model: Model, setup: Setup) -> Floats:
        traits = np.array([*self.of(model), *circumstances(model, setup)])
        traits[0] += self.setup_effects @ setup_facts(setup, model.kind)
        return traits

    def doubt(self, model: Model) -> float:
        """The standard deviation of an ability that was inferred from peers; 0 for one that was measured."""
        if self.has_scores(model):
            return 0.0
        no_size = 0.0 if model.size_b else 0.35 if model.maker else 0.8
        return float(np.linalg.norm([self.peer_error, no_size, 0.3 * (not model.released), 0.2 * (not model.kind)]))
