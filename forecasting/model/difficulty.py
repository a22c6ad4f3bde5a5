"""From a reading to a task's level, and to what each trait of a model is worth on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from precog.core.statistics import Floats
from precog.forecasting.description import languages, scales
from precog.forecasting.description.card_index import text_kernel
from precog.forecasting.description.reading import Reading

# Facts whose direction is common sense: the prior size of each effect in logits, and how far scores may move it.
RULES = {
    "options": (1.2, 0.5),
    "language": (-0.12, 0.05),
    "level": (-0.2, 0.06),
    "filtered": (-0.4, 0.2),
    "context": (-0.2, 0.1),
    "year": (-0.05, 0.04),
}


@dataclass(frozen=True)
class Method:
    """The parts of the default forecaster, which an ablation turns off one at a time."""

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
    facts = reading.facts
    return [
        1 / reading.options - 0.25 if reading.options and not facts.lower_is_better else 0.0,
        languages.rarity(facts.languages),
        facts.level - 3 if facts.level else 0.0,
        facts.filtered,
        max(0.0, float(np.log10((facts.context_tokens or 1) / 2000))),
        float(np.clip(facts.year, 2020, 2028)) - 2024 if facts.year else 0.0,
    ]


def rule_terms(values: Floats, ability: Floats) -> Floats:
    """A rare language costs a weak model more than a strong one."""
    terms = values.copy()
    terms[:, list(RULES).index("language")] *= np.exp(-0.3 * np.clip(ability, -2, 3))
    return terms


def profile(readings: Sequence[Reading], method: Method) -> Floats:
    """Ratings, centred on the middle of their scales, then the kind of task."""
    ratings = np.array([reading.ratings for reading in readings])
    ratings[:, : scales.OVERALL + 1] -= 2
    return np.column_stack([ratings * method.ratings, [reading.kind for reading in readings]])


def kernel(similarities: Floats, asked: Floats, known: Floats, method: Method) -> Floats:
    """Between tasks, from the similarities of their texts and from their profiles."""
    demands, kinds = slice(0, scales.OVERALL), slice(scales.DOMAIN_PART.stop, None)
    stretch = np.ones(asked.shape[1])
    stretch[kinds] = stretch[scales.OVERALL] = 2
    ours, theirs = asked * stretch, known * stretch
    distances = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
    return np.asarray(
        text_kernel(similarities, 0.25 * method.words, 0.2 * method.meaning, 0.35 * method.tuned_encoder, 5)
        + 0.3 * np.exp(-distances / 18)
        + 0.07 * np.outer(asked[:, scales.OVERALL], known[:, scales.OVERALL])
        + 0.002 * asked[:, demands] @ known[:, demands].T
        + 0.035 * asked[:, kinds] @ known[:, kinds].T
    )


@dataclass(frozen=True, eq=False)
class Tasks:
    """What is expected of some tasks. Each field has a row a task."""

    level: Floats
    """The logit that the usual model scores, before the rules."""
    usual: Floats
    """The traits of the models that such a task is usually run on."""
    loadings: Floats
    profile: Floats

    def take(self, rows: NDArray[np.intp]) -> "Tasks":
        return Tasks(self.level[rows], self.usual[rows], self.loadings[rows], self.profile[rows])

    @classmethod
    def from_outputs(cls, outputs: Floats, profiles: Floats) -> "Tasks":
        usual, loadings = np.split(outputs[:, 1:], 2, axis=1)
        loadings[:, 0] = np.maximum(loadings[:, 0], 0.25)  # no task favours the weaker model
        return cls(outputs[:, 0], usual, loadings, profiles)


@dataclass(eq=False)
class Difficulty:
    """Gaussian processes over the fitted (task, metric) pairs. `difficulty_fit` learns them."""

    method: Method
    cards: NDArray[np.intp]
    profiles: Floats
    duals: Floats
    means: Floats
    rule_effects: Floats
    demand_effects: Floats
    """What one point of each demand does to the level at a fixed ability. It explains, and prices overrides."""
    demand_means: Floats

    def predict(self, readings: Sequence[Reading]) -> Tasks:
        return _of_one(self, readings[0]) if len(readings) == 1 else self._predict(readings)

    def _predict(self, readings: Sequence[Reading]) -> Tasks:
        profiles = profile(readings, self.method)
        similarities = np.array([reading.similarities for reading in readings])[:, :, self.cards]
        outputs = kernel(similarities, profiles, self.profiles, self.method) @ self.duals + self.means
        return Tasks.from_outputs(outputs, profiles)


@lru_cache(maxsize=16)
def _of_one(difficulty: Difficulty, reading: Reading) -> Tasks:
    """One forecast asks about its reading several times."""
    return difficulty._predict([reading])
