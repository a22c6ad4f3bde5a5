"""Predict, from a reading, a task's level and what each trait of a model is worth on it.

Gaussian processes over the fitted tasks make the prediction. A few facts whose direction is common sense, the
`RULES`, act beside them as linear terms with fixed signs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from precog.core.statistics import Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description import languages, scales
from precog.forecasting.description.card_index import text_kernel
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.abilities import GENERAL

# A profile holds a task's ratings, laid out as in `scales`, and then its kind.
_KIND_PART = slice(scales.DOMAIN_PART.stop, None)


@dataclass(frozen=True)
class Method:
    """Switches for the parts of the default forecaster, which an ablation turns off one at a time."""

    words: bool = True
    meaning: bool = True
    tuned_encoder: bool = True
    ratings: bool = True
    rules: bool = True
    loadings: bool = True
    selection: bool = True
    trees: bool = True
    novelty: bool = True


def rule_values(reading: Reading) -> list[float]:
    """Return the task's value for each of the `RULES`. It is 0 for a usual task, and where the fact is not stated."""
    facts = reading.facts
    return [
        1 / reading.options - 1 / hp.USUAL_OPTIONS if reading.options and not facts.lower_is_better else 0.0,
        languages.rarity(facts.languages),
        facts.level - hp.USUAL_SCHOOLING if facts.level else 0.0,
        facts.filtered,
        max(0.0, float(np.log10((facts.context_tokens or 1) / hp.SHORT_CONTEXT_TOKENS))),
        float(np.clip(facts.year, *hp.TASK_YEAR_RANGE)) - hp.USUAL_TASK_YEAR if facts.year else 0.0,
    ]


def rule_terms(readings: Sequence[Reading], ability: Floats) -> Floats:
    """Return what the rules' effects are multiplied by, of shape (readings, rules), for models of these abilities."""
    terms = np.array([rule_values(reading) for reading in readings])
    # A rare language costs a weak model more than a strong one.
    language_cost = np.exp(-hp.LANGUAGE_COST_DECAY * np.clip(ability, *hp.LANGUAGE_ABILITY_RANGE))
    terms[:, list(hp.RULES).index("language")] *= language_cost
    return terms


def profile(readings: Sequence[Reading], method: Method) -> Floats:
    """Return a row for each reading: its centred ratings, and then the kind of task."""
    ratings = np.array([reading.ratings for reading in readings])
    ratings[:, : scales.OVERALL + 1] -= hp.RATING_CENTRE
    return np.column_stack([np.where(method.ratings, ratings, 0), [reading.kind for reading in readings]])


def kernel(similarities: Floats, asked: Floats, known: Floats, method: Method) -> Floats:
    """Return the prior covariance between two sets of tasks, of shape (asked, known).

    It is the sum of a kernel on their texts, a radial kernel on their profiles, and linear kernels on the overall
    rating, the demands and the kind of task.

    Args:
        similarities: The similarities of their texts, of shape (asked, 3, known).
        asked: The profiles of the first set, of shape (asked, features).
        known: The profiles of the second set, of shape (known, features).
        method: Says which similarities are used.
    """
    text_weights = np.where([method.words, method.meaning, method.tuned_encoder], hp.TASK_KERNEL_WEIGHTS, 0)
    stretch = np.ones(asked.shape[1])
    stretch[_KIND_PART] = stretch[scales.OVERALL] = hp.PROFILE_STRETCH
    ours = asked * stretch
    theirs = known * stretch
    squared_distances = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
    return np.asarray(
        text_kernel(similarities, text_weights.tolist(), hp.TASK_KERNEL_SHARPNESS)
        + hp.PROFILE_KERNEL_WEIGHT * np.exp(-squared_distances / hp.PROFILE_KERNEL_SCALE)
        + hp.OVERALL_KERNEL_WEIGHT * np.outer(asked[:, scales.OVERALL], known[:, scales.OVERALL])
        + hp.DEMAND_KERNEL_WEIGHT * asked[:, scales.DEMAND_PART] @ known[:, scales.DEMAND_PART].T
        + hp.KIND_KERNEL_WEIGHT * asked[:, _KIND_PART] @ known[:, _KIND_PART].T
    )


@dataclass(frozen=True, eq=False)
class Tasks:
    """What is predicted of some tasks. Each field has a row for each task."""

    level: Floats
    """The logit that the usual model scores, before the rules."""
    usual: Floats
    """The traits of the models that such a task is usually run on, of shape (tasks, traits)."""
    loadings: Floats
    """What each trait is worth on the task, of shape (tasks, traits)."""
    profile: Floats

    @property
    def slope(self) -> Floats:
        """Return each task's loading on general ability."""
        return self.loadings[:, GENERAL]

    def take(self, rows: Ints) -> "Tasks":
        """Return these tasks only, in this order."""
        return Tasks(self.level[rows], self.usual[rows], self.loadings[rows], self.profile[rows])

    @classmethod
    def from_outputs(cls, outputs: Floats, profiles: Floats) -> "Tasks":
        """Unpack the Gaussian processes' outputs. Each row holds the level, the usual traits and the loadings."""
        usual, loadings = np.split(outputs[:, 1:], 2, axis=1)
        loadings[:, GENERAL] = np.maximum(loadings[:, GENERAL], hp.LEAST_SLOPE)
        return cls(outputs[:, 0], usual, loadings, profiles)


@dataclass(eq=False)
class Difficulty:
    """Gaussian processes over the fitted columns, each of which is a task under a metric. `difficulty_fit` learns them.

    outputs = kernel(task, columns) @ duals + means
    """

    method: Method
    cards: Ints
    """The place of each column's card in the card index."""
    profiles: Floats
    duals: Floats
    """Of shape (columns, outputs), with the outputs laid out as in `Tasks.from_outputs`."""
    means: Floats
    rule_effects: Floats
    demand_effects: Floats
    """What one point of each demand does to the level at a fixed ability. It serves explanations and overrides."""
    demand_means: Floats

    def predict(self, readings: Sequence[Reading]) -> Tasks:
        """Return the level, usual traits and loadings of each reading's task."""
        return _predict_one(self, readings[0]) if len(readings) == 1 else self._predict(readings)

    def _predict(self, readings: Sequence[Reading]) -> Tasks:
        profiles = profile(readings, self.method)
        similarities = np.array([reading.similarities for reading in readings])[:, :, self.cards]
        outputs = kernel(similarities, profiles, self.profiles, self.method) @ self.duals + self.means
        return Tasks.from_outputs(outputs, profiles)


@lru_cache(maxsize=16)
def _predict_one(difficulty: Difficulty, reading: Reading) -> Tasks:
    """Cache the prediction, because one forecast asks about its reading several times."""
    return difficulty._predict([reading])
