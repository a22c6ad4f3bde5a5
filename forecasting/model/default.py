"""The default forecaster: a model's abilities, set against a curve that is predicted for the task."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from precog.core.records import Model
from precog.core.statistics import Floats
from precog.forecasting.model.abilities import Abilities
from precog.forecasting.model.calibration import Calibration, directions
from precog.forecasting.model.difficulty import Difficulty, Method, Tasks, rule_terms, rule_values
from precog.forecasting.model.novelty import Novelty
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.model.training import Training
from precog.forecasting.regression.forest import Forest
from precog.forecasting.regression.logits import above_chance, flipped, rising, to_logit, to_score

_LEADS = np.array([-4, -3, -2.2, -1.6, -1.1, -0.7, -0.35, 0, 0.35, 0.7, 1.1, 1.6, 2.2, 3, 4])
_TREE_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class Parts:
    """What some forecasts are made of, in logits. Each field has a row a question."""

    tasks: Tasks
    traits: Floats
    lead: Floats
    """How far the model stands above the task's usual model, going by comparisons within like tasks."""
    rules: Floats
    overrides: Floats

    @property
    def shift(self) -> Floats:
        return np.asarray(self.rules.sum(axis=1) + self.overrides)

    def take(self, rows: np.ndarray) -> "Parts":
        return Parts(self.tasks.take(rows), self.traits[rows], self.lead[rows], self.rules[rows], self.overrides[rows])


@dataclass(eq=False)
class AbilityModel:
    """Places a model on a task."""

    abilities: Abilities
    difficulty: Difficulty
    sized: list[Model]
    """The scored models that have a line and a size."""

    @cached_property
    def _ladders(self) -> dict[str, list[Model]]:
        """For each model, the builds of its line and kind from smallest to largest."""
        lines: dict[object, list[Model]] = defaultdict(list)
        for model in sorted(self.sized, key=lambda model: (model.size_b, self.abilities.of(model)[0])):
            lines[model.line, model.kind, model.active_b is None].append(model)
        return {model.name: ladder for ladder in lines.values() for model in ladder}

    def parts(self, questions: Sequence[Question], tasks: Tasks | None = None) -> Parts:
        readings = [question.reading for question in questions]
        if tasks is None:
            places = {reading: place for place, reading in enumerate(dict.fromkeys(readings))}
            tasks = self.difficulty.predict(list(places)).take(np.array([places[r] for r in readings]))
        traits = np.array([self.abilities.traits(q.match.model, q.setup) for q in questions])
        lead = ((traits - tasks.usual) * tasks.loadings).sum(axis=1)
        lead += [self._in_order(q.match.model, row) for q, row in zip(questions, tasks.loadings, strict=True)]
        ability = tasks.usual[:, 0] + lead / tasks.loadings[:, 0]
        rules = rule_terms(np.array([rule_values(r) for r in readings]), ability) * self.difficulty.rule_effects
        overrides = np.array([reading.demand_changes for reading in readings]) @ self.difficulty.demand_effects
        return Parts(tasks, traits, lead, rules, overrides)

    def _in_order(self, model: Model, loadings: Floats) -> float:
        """What must be added so that no model is forecast above a larger build of itself."""
        ladder = self._ladders.get(model.name, [])
        if len(ladder) < 2:
            return 0.0
        learned = np.array([self.abilities.of(build) for build in ladder])
        merits, sizes = (
            learned @ loadings[: learned.shape[1]],
            0.1 * np.log10([b.size_b or 1 for b in ladder]),
        )
        return float((rising(merits - sizes) + sizes - merits)[[b.name for b in ladder].index(model.name)])


def on_line(tasks: Tasks, lead: Floats, method: Method) -> Floats:
    """A lead counts for less while the task's level is unknown, by at most 0.42 of its slope.

    Tasks are built for the models that are run on them, so a strong model hints at a hard task. Without this,
    gaps between models on a new task come out about a fifth too wide.
    """
    slope = tasks.loadings[:, 0]
    return np.asarray(tasks.level + lead - method.selection * 0.42 * slope * np.tanh(lead / slope / 0.7))


def _tree_inputs(tasks: Tasks, lead: Floats, method: Method) -> Floats:
    """The rules, the model and the setup are left out: the trees would learn who is run on what, and how."""
    figures = [on_line(tasks, lead, method), lead, tasks.level, tasks.usual[:, 0], tasks.loadings[:, 0]]
    return np.column_stack([*figures, tasks.profile])


def on_curve(forest: Forest, parts: Parts, method: Method) -> Floats:
    """The trees are asked about a range of leads and their answers made to rise, so a better model never loses."""
    line = on_line(parts.tasks, parts.lead, method)
    if not method.trees:
        return line + parts.shift
    _, distinct, task_of = np.unique(parts.tasks.level, return_index=True, return_inverse=True)
    inputs = _tree_inputs(parts.tasks.take(np.repeat(distinct, len(_LEADS))), np.tile(_LEADS, len(distinct)), method)
    curves = rising(forest.predict(inputs).reshape(len(distinct), -1))[task_of]
    bent = np.array([np.interp(lead, _LEADS, curve) for lead, curve in zip(parts.lead, curves, strict=True)])
    return np.asarray(_TREE_SHARE * bent + (1 - _TREE_SHARE) * line + parts.shift)


def as_scores(questions: list[Question], logits: Floats) -> Floats:
    chance = np.array([question.reading.chance for question in questions])
    return flipped(above_chance(to_score(logits), chance), directions(questions))


def _error_inputs(questions: list[Question], parts: Parts) -> Floats:
    readings, tasks = [question.reading for question in questions], parts.tasks
    return np.column_stack(
        [
            [reading.nearness for reading in readings],
            [reading.chance / 100 for reading in readings],
            parts.lead,
            tasks.level,
            tasks.usual[:, 0],
            tasks.loadings[:, 0],
            tasks.profile,
        ]
    )


@dataclass(eq=False)
class DefaultForecaster:
    standing: AbilityModel
    forest: Forest
    calibration: Calibration
    novelty: Novelty = field(default_factory=Novelty)

    @classmethod
    def fit(cls, training: Training, method: Method) -> tuple["DefaultForecaster", Parts, Floats]:
        """Also gives the parts and the forecast of each sampled record, made without its family."""
        from precog.forecasting.model.difficulty_fit import fit_difficulty

        sample, (abilities, loadings) = training.sample, training.abilities
        difficulty, columns, column_of = fit_difficulty(training, abilities, loadings, method)
        scored = [training.corpus.models[name] for name in abilities.names]
        standing = AbilityModel(
            abilities,
            difficulty,
            [m.model_copy(update={"aliases": []}) for m in scored if m.line and m.size_b],
        )
        parts = standing.parts(sample.questions, columns.take(column_of[sample.places]))
        inputs = _tree_inputs(parts.tasks, parts.lead, method)
        targets = to_logit(flipped(sample.scores, directions(sample.questions))) - parts.shift

        def grown(rows: np.ndarray, trees: int) -> Forest:
            return Forest.fit(inputs[rows], targets[rows], sample.weights[rows], trees=trees, leaf=2)

        logits = sample.cross_fitted(5, lambda fitted, rows: on_curve(grown(fitted, 50), parts.take(rows), method))
        held_out = as_scores(sample.questions, logits)
        novelty = Novelty.fit(training, parts.traits[:, 0]) if method.novelty else Novelty()
        calibration = Calibration.fit(sample, held_out, _error_inputs(sample.questions, parts))
        return cls(standing, grown(np.arange(len(targets)), 200), calibration, novelty), parts, held_out

    def logits(self, parts: Parts) -> Floats:
        curve = on_curve(self.forest, parts, self.standing.difficulty.method)
        return curve - self.novelty.handicap(parts.traits[:, 0])

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        asked, parts = list(questions), self.standing.parts(questions)
        doubts = parts.tasks.loadings[:, 0] * [self.standing.abilities.doubt(q.match.model) for q in asked]
        scores = as_scores(asked, self.logits(parts))
        doubts, stretch = np.hypot(doubts, self.novelty.doubt(asked)), self.novelty.stretch(asked)
        return self.calibration.predictions(asked, scores, _error_inputs(asked, parts), doubts, stretch)
