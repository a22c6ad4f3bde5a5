"""The default forecaster: a model's abilities, set against a curve that is predicted for the task.

`difficulty` predicts, from a description, the task's level, the traits of the models that are usually run on such a
task, and its loadings, of which the first is its slope. `abilities` gives the model's traits. Then, in logits:

    lead  = (traits - usual traits) . loadings
    line  = level + lead - a discount for selection
    logit = share * trees(lead, task) + (1 - share) * line + rules + overrides

The discount and the trees' share depend on whether the task is a challenge or an ordinary job. Where the score is one
of conduct, `guard` gives the lead. Given ratings (`labels`) add one more term.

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
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.abilities import GENERAL, Abilities
from precog.forecasting.model.calibration import Calibration, directions
from precog.forecasting.model.difficulty import Difficulty, Method, Tasks
from precog.forecasting.model.guard import Guard
from precog.forecasting.model.labels import LabelEffects
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.model.rules import rule_terms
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
    guard: Guard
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
        if conduct := _conduct_rows(questions):
            lead[conduct] = self.guard.leads([questions[row] for row in conduct], self.abilities)
        rules = rule_terms(questions, ability) * self.difficulty.rule_effects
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


def _conduct_rows(questions: Sequence[Question]) -> list[int]:
    return [row for row, question in enumerate(questions) if question.reading.facts.conduct]


def on_line(tasks: Tasks, lead: Floats, method: Method) -> Floats:
    """Return the linear forecast in logits: the task's level plus the model's lead, less a discount for selection.

    Tasks are built for the models that are run on them, so a strong model hints at a hard task. For an ordinary job,

        discount = SELECTION_DISCOUNT * slope * tanh(lead / slope / SELECTION_SCALE)

    A challenge's date already says which models it was built for, so its discount is a smaller, fixed share.
    """
    if not method.selection:
        return np.asarray(tasks.level + lead)
    of_job = hp.SELECTION_DISCOUNT * tasks.slope * np.tanh(lead / tasks.slope / hp.SELECTION_SCALE)
    of_challenge = hp.CHALLENGE_DISCOUNT * lead
    return np.asarray(tasks.level + lead - (1 - tasks.challenge) * of_job - tasks.challenge * of_challenge)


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
    share = np.interp(parts.tasks.challenge, (0, 1), hp.CURVE_SHARES)
    return np.asarray(share * bent + (1 - share) * line + parts.shift)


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
    labels: LabelEffects
    usual_nearness: float
    """How near a fitted card usually lies to the cards of other families."""

    @classmethod
    def fit(cls, training: Training, method: Method) -> tuple["DefaultForecaster", Parts, Floats]:
        """Return the fitted forecaster, and the parts and forecast of each sampled record, made without its family."""
        from precog.forecasting.model.difficulty_fit import fit_difficulty

        sample = training.sample
        abilities, loadings = training.abilities
        difficulty, held_out_tasks = fit_difficulty(training, abilities, loadings, method)
        scored = [training.corpus.models[name] for name in abilities.names]
        sized = [model.model_copy(update={"aliases": []}) for model in scored if model.line and model.size_b]
        logits = LogitScale(directions(sample.questions)).logits(sample.scores)
        conduct = _conduct_rows(sample.questions)
        guard, held_out_leads = Guard.fit(training, conduct, logits, abilities)
        standing = AbilityModel(abilities, difficulty, guard, sized)
        parts = standing.parts(sample.questions, held_out_tasks)
        parts.lead[conduct] = held_out_leads
        inputs = _curve_inputs(parts.tasks, parts.lead, method)
        targets = logits - parts.shift

        def grow(rows: Ints, trees: int) -> Forest:
            return Forest.fit(inputs[rows], targets[rows], sample.weights[rows], trees=trees, leaf=hp.CURVE_LEAF)

        def predict_fold(fitted: Ints, rows: Ints) -> Floats:
            return _on_curve(grow(fitted, hp.CURVE_FOLD_TREES), parts.take(rows), method)

        held_out_logits = sample.cross_fitted(hp.FOREST_FOLDS, predict_fold)
        held_out = as_scores(sample.questions, held_out_logits)
        forest = grow(np.arange(len(targets)), hp.CURVE_TREES)
        calibration = Calibration.fit(sample, held_out, _error_inputs(sample.questions, parts))
        labels = LabelEffects.fit(training, parts.tasks, parts.rules.sum(axis=1), logits - held_out_logits)
        nearness = float(np.average(_mean_nearness(sample.questions), weights=sample.weights))
        return cls(standing, forest, calibration, labels, nearness), parts, held_out

    def logits(self, parts: Parts) -> Floats:
        """Return the point forecasts in logits, before `shifts_by_ratings` and the floor at chance."""
        return _on_curve(self.forest, parts, self.standing.difficulty.method)

    def shifts_by_ratings(self, readings: Sequence[Reading], parts: Parts) -> Floats:
        """Return what each reading's given ratings add to its logits."""
        return self.labels.shifts(readings, parts.tasks, parts.rules.sum(axis=1))

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        """Return one prediction for each question, in order."""
        readings = [question.reading for question in questions]
        parts = self.standing.parts(questions)
        scores = as_scores(questions, self.logits(parts) + self.shifts_by_ratings(readings, parts))
        doubts = parts.tasks.slope * [self.standing.abilities.doubt(question.match.model) for question in questions]
        stretch = self._stretch(questions) * [reading.given.width if reading.given else 1 for reading in readings]
        return self.calibration.predictions(questions, scores, _error_inputs(questions, parts), doubts, stretch)

    def _stretch(self, questions: Sequence[Question]) -> Floats:
        """Return a factor for each error. It grows far from every card, where the trees can't extrapolate."""
        shortfall = np.clip(self.usual_nearness - _mean_nearness(questions), *hp.STRETCH_RANGE)
        of_purpose = hp.CHALLENGE_STRETCH ** np.array([question.reading.challenge for question in questions])
        return np.asarray(hp.USUAL_STRETCH * of_purpose * np.exp(hp.STRETCH_RATE * shortfall))


def _mean_nearness(questions: Sequence[Question]) -> Floats:
    _, mean = np.array([question.reading.nearness for question in questions]).T
    return np.array(mean)
