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


@dataclass(frozen=True)
class Prospect:
    """An experiment, with scores drawn from its forecast.

    `scores` has a row for each model and a column for each draw, and is flipped so that higher is always better.
    """

    experiment: Experiment
    reading: Reading
    scores: Floats
    compared: Floats
    """The same draws, but two measured models keep their measured gap."""

    @property
    def kind(self) -> str:
        """Return the kind of the goal, which is `informative` where the plan states none."""
        return self.experiment.goal.kind if self.experiment.goal else "informative"

    @property
    def goal_scores(self) -> Floats:
        """Return the draws for the models that the goal is about."""
        scores = self.compared if self.kind == "separate" else self.scores
        return scores[[self.experiment.models.index(model) for model in self.experiment.goal_models]]

    @property
    def _threshold(self) -> float:
        """Return the goal's score, flipped as the draws are."""
        goal = self.experiment.goal
        if goal is None or goal.score is None:
            return SATURATED
        return float(flipped(goal.score, self.reading.facts.lower_is_better))

    def met(self) -> Flags:
        """Return whether the goal is met, for each draw."""
        scores = self.goal_scores
        if self.kind == "separate":
            needed = items_to_separate_all(scores, self.experiment.correlation)
            return np.asarray(needed <= self.experiment.planned_items)
        if self.kind == "pass":
            return np.asarray(scores.min(axis=0) >= self._threshold)
        if self.kind == "unsaturated":
            return np.asarray(scores.max(axis=0) < self._threshold)
        return ~is_saturated(scores) & ~is_at_floor(scores, self.reading.chance)

    def chances(self) -> Chances:
        """Return the chances of saturation, of the floor, and of meeting the goal."""
        return Chances(
            saturated=chance_of(is_saturated(self.scores)),
            at_floor=chance_of(is_at_floor(self.scores, self.reading.chance)),
            meets_goal=chance_of(self.met()),
        )

    def in_words(self) -> str:
        """Return the goal as a phrase that can follow "its chance to"."""
        models = self.experiment.goal_models
        who = f"all {len(models)} models" if len(models) > 2 else " and ".join(models)
        lower_is_better = self.reading.facts.lower_is_better
        score = float(flipped(self._threshold, lower_is_better))
        if self.kind == "separate":
            return f"separate {who} with {self.experiment.planned_items:,} items"
        if self.kind == "pass":
            return f"see {who} score {score:g} or {'less' if lower_is_better else 'more'}"
        if self.kind == "unsaturated":
            return f"keep {who} {'above' if lower_is_better else 'under'} {score:g}"
        return "be neither saturated nor at the floor"
