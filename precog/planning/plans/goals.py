"""Whether an experiment meets its goal, in each draw of its scores."""

from dataclasses import dataclass

import numpy as np

from precog.core.statistics import Flags, Floats
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.outlook import SATURATED, chance_of, is_at_floor, is_saturated
from precog.forecasting.regression.logits import flipped
from precog.planning.plans.config import Experiment
from precog.planning.plans.power import items_to_separate_all
from precog.planning.plans.results import Chances

USUAL_ITEMS = 1000
"""Where a plan gives no number."""


@dataclass(frozen=True)
class Prospect:
    """`scores` has a row a model and a column a draw, turned so that higher is better."""

    experiment: Experiment
    reading: Reading
    scores: Floats

    @property
    def kind(self) -> str:
        return self.experiment.goal.kind if self.experiment.goal else "informative"

    @property
    def items(self) -> int:
        return self.experiment.items or USUAL_ITEMS

    @property
    def named(self) -> list[str]:
        """The models that the goal is about."""
        goal = self.experiment.goal
        return list(dict.fromkeys((goal.models if goal else None) or self.experiment.models))

    @property
    def named_scores(self) -> Floats:
        return self.scores[[self.experiment.models.index(model) for model in self.named]]

    @property
    def _mark(self) -> float:
        """The goal's score, turned as the draws are."""
        goal = self.experiment.goal
        if goal is None or goal.score is None:
            return SATURATED
        return float(flipped(goal.score, self.reading.facts.lower_is_better))

    def met(self) -> Flags:
        scores = self.named_scores
        if self.kind == "separate":
            return np.asarray(items_to_separate_all(scores, self.experiment.correlation) <= self.items)
        if self.kind == "pass":
            return np.asarray(scores.min(axis=0) >= self._mark)
        if self.kind == "unsaturated":
            return np.asarray(scores.max(axis=0) < self._mark)
        return ~is_saturated(scores) & ~is_at_floor(scores, self.reading.chance)

    def chances(self) -> Chances:
        return Chances(
            saturated=chance_of(is_saturated(self.scores)),
            at_floor=chance_of(is_at_floor(self.scores, self.reading.chance)),
            meets_goal=chance_of(self.met()),
        )

    def in_words(self) -> str:
        """It follows `its chance to`."""
        named, lower = self.named, self.reading.facts.lower_is_better
        who = f"all {len(named)} models" if len(named) > 2 else " and ".join(named)
        mark = f"{float(flipped(self._mark, lower)):g}"
        return {
            "separate": f"separate {who} with {self.items:,} items",
            "pass": f"see {who} score {mark} or {'less' if lower else 'more'}",
            "unsaturated": f"keep {who} {'above' if lower else 'under'} {mark}",
            "informative": "be neither saturated nor at the floor",
        }[self.kind]
