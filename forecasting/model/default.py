"""The default forecaster: a model's abilities, set against a curve that is predicted for the task.

`difficulty` predicts, from a description, the task's level, the traits of the models that are usually run on such a
task, and its loadings, of which the first is its slope. `abilities` gives the model's traits. Then, in logits:

    lead  = (traits - usual traits) . loadings
    line  = level + lead - a discount for selection
    logit = CURVE_SHARE * trees(lead, task) + (1 - CURVE_SHARE) * line + rules + overrides - handicap

The logit becomes a score that stays about chance or above, and `calibration` puts a distribution around it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from precog.core.records import Model
from precog.core.statistics import Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.model.abilities import GENERAL, Abilities
from precog.forecasting.model.calibration import Calibration, directions
from precog.forecasting.model.difficulty import Difficulty, Method, Tasks, rule_terms
from precog.forecasting.model.novelty import Novelty
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.model.training import Training
from precog.forecasting.regression.forest import Forest
from precog.forecasting.regression.gaussian_process import label_codes
from precog.forecasting.regression.logits import LogitScale, above_chance, flipped, rising, to_score


@dataclass(frozen=True, eq=False)
class Parts:
    """The terms that some forecasts are made of, in logits. Each field has a row for each question."""

    tasks: Tasks
    traits: Floats
    lead: Floats
    """How far the model stands above the task's usual model, going by comparisons within like tasks."""
    rules: Floats
    """The effect of each of the `RULES`, of shape (questions, rules)."""
    overrides: Floats
    """The effect of the demands that the user changed."""

    @property
    def shift(self) -> Floats:
        """Return the sum of the rules and the overrides."""
        return np.asarray(self.rules.sum(axis=1) + self.overrides)

    def take(self, rows: Ints) -> "Parts":
        """Return the parts of these questions only."""
        return Parts(self.tasks.take(rows), self.traits[rows], self.lead[rows], self.rules[rows], self.overrides[rows])


@dataclass(eq=False)
class AbilityModel:
    """Places a model on a task, by joining the model's abilities to the task's difficulty."""

    abilities: Abilities
    difficulty: Difficulty
    sized: list[Model]
    """The scored models that have a line and a size."""

    @cached_property
    def _builds(self) -> dict[str, list[Model]]:
        """Return, for each model's name, the builds of its line and kind from smallest to largest."""
        lines: dict[object, list[Model]] = defaultdict(list)
        for model in sorted(self.sized, key=lambda model: (model.size_b, self.abilities.of(model)[GENERAL])):
            lines[model.line, model.kind, model.active_b is None].append(model)
        return {model.name: builds for builds in lines.values() for model in builds}

    def parts(self, questions: Sequence[Question], tasks: Tasks | None = None) -> Parts:
        """Return the terms of each question's forecast. A fit passes `tasks` that it predicted without their family."""
        readings = [question.reading for question in questions]
        models = [question.match.model for question in questions]
        if tasks is None:
            tasks = self.difficulty.predict(list(dict.fromkeys(readings))).take(label_codes(readings))
        traits = np.array([self.abilities.traits(question.match.model, question.setup) for question in questions])
        lead = ((traits - tasks.usual) * tasks.loadings).sum(axis=1)
        lead += [self._size_correction(model, row) for model, row in zip(models, tasks.loadings, strict=True)]
        ability = tasks.usual[:, GENERAL] + lead / tasks.slope
        rules = rule_terms(readings, ability) * self.difficulty.rule_effects
        overrides = np.array([reading.demand_changes for reading in readings]) @ self.difficulty.demand_effects
        return Parts(tasks, traits, lead, rules, overrides)

    def _size_correction(self, model: Model, loadings: Floats) -> float:
        """Return what must be added to a lead so that no model is forecast above a larger build of itself."""
        builds = self._builds.get(model.name, [])
        if len(builds) < 2:
            return 0.0
        learned = np.array([self.abilities.of(build) for build in builds])
        leads = learned @ loadings[: learned.shape[1]]
        margins = hp.LEAST_LEAD_BY_SIZE * np.log10([build.size_b or 1 for build in builds])
        corrections = rising(leads - margins) + margins - leads
        return float(corrections[[build.name for build in builds].index(model.name)])


def on_line(tasks: Tasks, lead: Floats, method: Method) -> Floats:
    """Return the linear forecast in logits: the task's level plus the model's lead, less a discount for selection.

        discount = SELECTION_DISCOUNT * slope * tanh(lead / slope / SELECTION_SCALE)

    Tasks are built for the models that are run on them, so a strong model hints at a hard task. Without the discount,
    gaps between models on a new task come out about a fifth too wide.
    """
    share = hp.SELECTION_DISCOUNT if method.selection else 0.0
    return np.asarray(tasks.level + lead - share * tasks.slope * np.tanh(lead / tasks.slope / hp.SELECTION_SCALE))


def _task_inputs(tasks: Tasks, lead: Floats) -> list[Floats]:
    """Return what both forests see of a question.

    The rules, the model and the setup are left out: the trees would learn who is run on what, and how.
    """
    return [lead, tasks.level, tasks.usual[:, GENERAL], tasks.slope, tasks.profile]


def _curve_inputs(tasks: Tasks, lead: Floats, method: Method) -> Floats:
    return np.column_stack([on_line(tasks, lead, method), *_task_inputs(tasks, lead)])


def _error_inputs(questions: Sequence[Question], parts: Parts) -> Floats:
    nearness = [question.reading.nearness for question in questions]
    chance = [question.reading.chance / 100 for question in questions]
    return np.column_stack([nearness, chance, *_task_inputs(parts.tasks, parts.lead)])


def _on_curve(forest: Forest, parts: Parts, method: Method) -> Floats:
    """Return the forecasts in logits, with the line bent by the trees.

    The trees are asked about a range of leads and their answers are made to rise, so a better model never loses.
    """
    line = on_line(parts.tasks, parts.lead, method)
    if not method.trees:
        return line + parts.shift
    _, distinct, task_of = np.unique(parts.tasks.level, return_index=True, return_inverse=True)
    repeated = parts.tasks.take(np.repeat(distinct, len(hp.CURVE_LEADS)))
    inputs = _curve_inputs(repeated, np.tile(hp.CURVE_LEADS, len(distinct)), method)
    curves = rising(forest.predict(inputs).reshape(len(distinct), -1))[task_of]
    bent = np.array([np.interp(lead, hp.CURVE_LEADS, curve) for lead, curve in zip(parts.lead, curves, strict=True)])
    return np.asarray(hp.CURVE_SHARE * bent + (1 - hp.CURVE_SHARE) * line + parts.shift)


def as_scores(questions: Sequence[Question], logits: Floats) -> Floats:
    """Return forecasts in logits as scores, with a soft floor at chance and in each question's own direction."""
    chance = np.array([question.reading.chance for question in questions])
    return flipped(above_chance(to_score(logits), chance), directions(questions))


@dataclass(eq=False)
class DefaultForecaster:
    """The forecaster named `default`. This module's docstring gives its formula."""

    standing: AbilityModel
    forest: Forest
    """The trees that bend the line from lead to score."""
    calibration: Calibration
    novelty: Novelty

    @classmethod
    def fit(cls, training: Training, method: Method) -> tuple["DefaultForecaster", Parts, Floats]:
        """Return the fitted forecaster, and the parts and forecast of each sampled record, made without its family."""
        from precog.forecasting.model.difficulty_fit import fit_difficulty

        sample = training.sample
        abilities, loadings = training.abilities
        difficulty, held_out_tasks = fit_difficulty(training, abilities, loadings, method)
        scored = [training.corpus.models[name] for name in abilities.names]
        sized = [model.model_copy(update={"aliases": []}) for model in scored if model.line and model.size_b]
        standing = AbilityModel(abilities, difficulty, sized)
        parts = standing.parts(sample.questions, held_out_tasks)
        inputs = _curve_inputs(parts.tasks, parts.lead, method)
        targets = LogitScale(directions(sample.questions)).logits(sample.scores) - parts.shift

        def grow(rows: Ints, trees: int) -> Forest:
            return Forest.fit(inputs[rows], targets[rows], sample.weights[rows], trees=trees, leaf=hp.CURVE_LEAF)

        def predict_fold(fitted: Ints, rows: Ints) -> Floats:
            return _on_curve(grow(fitted, hp.CURVE_FOLD_TREES), parts.take(rows), method)

        held_out = as_scores(sample.questions, sample.cross_fitted(hp.FOREST_FOLDS, predict_fold))
        forest = grow(np.arange(len(targets)), hp.CURVE_TREES)
        calibration = Calibration.fit(sample, held_out, _error_inputs(sample.questions, parts))
        novelty = Novelty.fit(training, parts.traits[:, GENERAL]) if method.novelty else Novelty()
        return cls(standing, forest, calibration, novelty), parts, held_out

    def logits(self, parts: Parts) -> Floats:
        """Return the point forecasts in logits, before the floor at chance."""
        curve = _on_curve(self.forest, parts, self.standing.difficulty.method)
        return curve - self.novelty.handicap(parts.traits[:, GENERAL])

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        """Return one prediction for each question, in order."""
        parts = self.standing.parts(questions)
        scores = as_scores(questions, self.logits(parts))
        ability_doubts = [self.standing.abilities.doubt(question.match.model) for question in questions]
        doubts = np.hypot(parts.tasks.slope * ability_doubts, self.novelty.doubt(questions))
        stretch = self.novelty.stretch(questions)
        return self.calibration.predictions(questions, scores, _error_inputs(questions, parts), doubts, stretch)
