"""How well each model resists attacks and refuses harm. That follows its safety tuning more than its ability.

On a task that scores conduct, a model's *guard* takes the place of its lead. Guards are a Gaussian process over the
models' kind, maker, line and ability, fitted to comparisons within such tasks.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precog.core.records import Model
from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.abilities import GENERAL, Abilities
from precog.forecasting.model.protocol import Question
from precog.forecasting.model.training import Training
from precog.forecasting.regression.gaussian_process import same, solve


@dataclass(eq=False)
class Guard:
    """The models of the fitted conduct scores, each with the dual weight of its score."""

    models: list[Model]
    duals: Floats
    usual: float
    """The mean guard of those models, which a task's level already includes."""

    @classmethod
    def fit(cls, training: Training, rows: list[int], logits: Floats, abilities: Abilities) -> tuple["Guard", Floats]:
        """Learn from these rows of the sample, all of which has `logits`.

        Returns the guards, and each row's lead as it is predicted without its family.
        """
        if not rows:
            return cls([], np.zeros(0), 0.0), np.zeros(0)
        sample = training.sample
        questions = [sample.questions[row] for row in rows]
        records = [training.records[place] for place in sample.places[rows]]
        tables = [(record.task, record.metric) for record in records]
        families = [sample.families[row] for row in rows]
        models = [question.match.model.model_copy(update={"aliases": []}) for question in questions]
        signs = np.array([_sign(question.reading) for question in questions])
        priors = _priors(models)
        alike = _kernel(models, models, abilities)
        # Each table has a level of its own, which is left all but free.
        noise = hp.LEVEL_VARIANCE * same(tables) + hp.GUARD_NOISE * np.eye(len(models))
        duals, held_out = solve(alike + noise, signs * logits[rows] - priors, alike, families)
        usual = float(np.mean(alike @ duals + priors))
        return cls(models, duals, usual), signs * (held_out + priors - usual)

    def leads(self, questions: Sequence[Question], abilities: Abilities) -> Floats:
        """Return how much better than the usual model each question's model behaves, in logits."""
        models = [question.match.model for question in questions]
        guards = _kernel(models, self.models, abilities) @ self.duals + _priors(models)
        signs = np.array([_sign(question.reading) for question in questions])
        return np.asarray(signs * (guards - self.usual))


def _sign(reading: Reading) -> int:
    """Return -1 where a guarded model does worse, as it does when harmless requests are refused."""
    return -1 if reading.facts.over_refusal else 1


def _priors(models: Sequence[Model]) -> Floats:
    return np.array([hp.BASE_MODEL_GUARD if model.kind == "base" else 0.0 for model in models])


def _kernel(asked: Sequence[Model], known: Sequence[Model], abilities: Abilities) -> Floats:
    models = [*asked, *known]
    ability = np.array([abilities.of(model)[GENERAL] for model in models])
    kernels = [
        np.outer(ability, ability),
        same(model.kind for model in models),
        same(model.size_b is None for model in models),
        same(model.maker for model in models),
        same(model.line for model in models),
        same(model.name for model in models),
    ]
    return np.asarray(np.tensordot(hp.GUARD_VARIANCES, kernels, 1)[: len(asked), len(asked) :])
