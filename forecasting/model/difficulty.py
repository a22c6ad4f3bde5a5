"""Predict, from a reading, a task's level and what each trait of a model is worth on it.

Gaussian processes over the fitted tasks make the prediction. The facts in `rules` act beside them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from precog.core.statistics import Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description import scales
from precog.forecasting.description.card_index import text_kernel
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.abilities import GENERAL, USUAL_LOADINGS
from precog.forecasting.model.frontier import Frontier

# A profile holds a task's ratings, laid out as in `scales`, then its kind, and last two figures: how far it is a
# challenge, and that times the frontier of its day.
_KIND_PART = slice(scales.WIDTH, -2)
CHALLENGE = -2
_PRESSURE = -1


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
    frontier: bool = True


def profile(readings: Sequence[Reading], frontier: Frontier, method: Method) -> Floats:
    """Return a row for each reading: its centred ratings, the kind of task, and how it stands to the frontier."""
    ratings = np.array([reading.ratings for reading in readings])
    ratings[:, : scales.OVERALL + 1] -= hp.RATING_CENTRE
    kinds = [reading.kind for reading in readings]
    challenge = np.array([reading.challenge if method.frontier else 0.0 for reading in readings])
    pressure = challenge * [frontier.on(reading.facts.built) - frontier.on(None) for reading in readings]
    return np.column_stack([np.where(method.ratings, ratings, 0), kinds, challenge, pressure])


def expected_loadings(profiles: Floats) -> Floats:
    """Return each task's loadings before its text counts. Reasoning helps as far as there is work to write down."""
    working = profiles[:, [scales.DEMANDS.index("steps"), scales.DEMANDS.index("bookkeeping")]].mean(axis=1)
    excess = working + hp.RATING_CENTRE - hp.USUAL_WORKING
    return np.asarray(USUAL_LOADINGS + np.outer(excess, hp.WORKING_LOADINGS))


def kernel(similarities: Floats, asked: Floats, known: Floats, method: Method) -> Floats:
    """Return the prior covariance between two sets of tasks, of shape (asked, known).

    It is the sum of a kernel on their texts, a radial kernel on their profiles, and linear kernels on the overall
    rating, the demands, the kind of task, its being a challenge, and the frontier that it was built against.

    Args:
        similarities: The similarities of their texts, of shape (asked, 3, known).
        asked: The profiles of the first set, of shape (asked, features).
        known: The profiles of the second set, of shape (known, features).
        method: Says which similarities are used.
    """
    text_weights = np.where([method.words, method.meaning, method.tuned_encoder], hp.TASK_KERNEL_WEIGHTS, 0)
    stretch = np.ones(asked.shape[1])
    stretch[_KIND_PART] = stretch[scales.OVERALL] = hp.PROFILE_STRETCH
    stretch[CHALLENGE] = stretch[_PRESSURE] = 0
    ours = asked * stretch
    theirs = known * stretch
    squared_distances = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
    return np.asarray(
        text_kernel(similarities, text_weights.tolist(), hp.TASK_KERNEL_SHARPNESS)
        + hp.PROFILE_KERNEL_WEIGHT * np.exp(-squared_distances / hp.PROFILE_KERNEL_SCALE)
        + hp.OVERALL_KERNEL_WEIGHT * np.outer(asked[:, scales.OVERALL], known[:, scales.OVERALL])
        + hp.DEMAND_KERNEL_WEIGHT * asked[:, scales.DEMAND_PART] @ known[:, scales.DEMAND_PART].T
        + hp.KIND_KERNEL_WEIGHT * asked[:, _KIND_PART] @ known[:, _KIND_PART].T
        + hp.FRONTIER_KERNEL_WEIGHT * asked[:, CHALLENGE:] @ known[:, CHALLENGE:].T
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

    @property
    def challenge(self) -> Floats:
        """Return how far each task is a challenge, from 0 to 1."""
        return self.profile[:, CHALLENGE]

    def take(self, rows: Ints) -> "Tasks":
        """Return these tasks only, in this order."""
        return Tasks(self.level[rows], self.usual[rows], self.loadings[rows], self.profile[rows])

    @classmethod
    def from_outputs(cls, outputs: Floats, profiles: Floats) -> "Tasks":
        """Unpack the Gaussian processes' outputs. Each row holds the level, the usual traits and the loadings."""
        usual, loadings = np.split(outputs[:, 1:], 2, axis=1)
        loadings = loadings + expected_loadings(profiles)
        loadings[:, GENERAL] = np.maximum(loadings[:, GENERAL], hp.LEAST_SLOPE)
        return cls(outputs[:, 0], usual, loadings, profiles)


@dataclass(eq=False)
class Difficulty:
    """Gaussian processes over the fitted columns, each of which is a task under a metric. `difficulty_fit` learns them.

    outputs = kernel(task, columns) @ duals + means
    """

    method: Method
    frontier: Frontier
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
        profiles = profile(readings, self.frontier, self.method)
        similarities = np.array([reading.similarities for reading in readings])[:, :, self.cards]
        outputs = kernel(similarities, profiles, self.profiles, self.method) @ self.duals + self.means
        return Tasks.from_outputs(outputs, profiles)


@lru_cache(maxsize=16)
def _predict_one(difficulty: Difficulty, reading: Reading) -> Tasks:
    """Cache the prediction, because one forecast asks about its reading several times."""
    return difficulty._predict([reading])
