"""What a forecast gains from ratings that a person or a language model gave, in place of precog's estimates.

The errors that the forecaster made on held-out families are regressed, in logits, on their cards' labels and on what
the forecaster had made of the task. So given ratings both add what the text didn't show, and discount the estimates.

A scale that was not given is inferred from the others, because a task that proves harder than was estimated on one
scale mostly does so on several.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description import scales
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.difficulty import Tasks
from precog.forecasting.model.training import Training

# The demands and the overall rating. The format and the domain added nothing.
_SCALES = slice(scales.OVERALL + 1)
_COUNT = _SCALES.stop


@dataclass(eq=False)
class LabelEffects:
    """The regression that this module's docstring describes."""

    effects: Floats
    """The weights of the labels and then of the `_context`, for an ordinary job and for a challenge, in two rows."""
    prior: Floats
    """What each label, less its estimate, adds beside that. A corpus without labels has nothing else."""
    covariance: Floats
    """The covariance of the labels around their estimates."""

    @classmethod
    def fit(cls, training: Training, tasks: Tasks, rules: Floats, errors: Floats) -> "LabelEffects":
        """Learn from the sampled records: their held-out tasks, the sums of their rules, and their errors in logits."""
        sample = training.sample
        cards = [training.cards[card] for card in training.card_of[sample.places]]
        weights = sample.weights * [bool(card.ratings) for card in cards]
        estimates = np.array([question.reading.ratings for question in sample.questions])
        labels = [scales.as_vector(card.ratings) if card.ratings else estimates[row] for row, card in enumerate(cards)]
        differences = (np.array(labels) - estimates)[:, _SCALES]
        scatter = (differences.T * weights) @ differences + hp.LABEL_PRIOR_RECORDS * np.eye(_COUNT)
        covariance = scatter / (weights.sum() + hp.LABEL_PRIOR_RECORDS)

        prior = hp.OVERALL_PRIOR_EFFECT * np.eye(_COUNT)[scales.OVERALL]
        inputs = np.hstack([np.array(labels)[:, _SCALES] - hp.RATING_CENTRE, _context(tasks, rules)])
        # Each population's weights are a shared part, plus or minus half of a difference.
        weighted = np.hstack([inputs, inputs * (tasks.challenge[:, None] - 1 / 2)]) * np.sqrt(weights)[:, None]
        targets = (errors - differences @ prior) * np.sqrt(weights)
        penalty = hp.LABEL_RIDGE * np.eye(weighted.shape[1])
        shared, difference = np.split(np.linalg.solve(weighted.T @ weighted + penalty, weighted.T @ targets), 2)
        return cls(np.array([shared - difference / 2, shared + difference / 2]), prior, covariance)

    def shifts(self, readings: Sequence[Reading], tasks: Tasks, rules: Floats) -> Floats:
        """Return what each reading's given ratings add to its logits. It is 0 where there are none."""
        shifts = np.zeros(len(readings))
        context = _context(tasks, rules)
        for row, reading in enumerate(readings):
            if reading.given is not None:
                effects = np.array([1 - tasks.challenge[row], tasks.challenge[row]]) @ self.effects
                change = self._change(reading.given.values[_SCALES], reading.ratings[_SCALES], context[row], effects)
                shifts[row] = reading.given.weight * change + reading.given.offset
        return shifts

    def _change(self, given: Floats, estimates: Floats, context: Floats, effects: Floats) -> float:
        """Return the change that the ratings call for. `given` is NaN on the scales that were left out."""
        known = ~np.isnan(given)
        gains = np.linalg.solve(self.covariance[np.ix_(known, known)], self.covariance[known]).T
        worth = effects[:_COUNT] + self.prior
        of_differences = worth @ gains @ (given - estimates)[known]
        # The estimates are discounted only as far as the given scales can take their place.
        told = worth @ gains @ self.covariance[known] @ worth / (worth @ self.covariance @ worth)
        of_estimates = effects @ np.concatenate([estimates - hp.RATING_CENTRE, context])
        return float(of_differences + told * of_estimates)


def _context(tasks: Tasks, rules: Floats) -> Floats:
    """Return what the forecaster made of each task, beside its ratings."""
    forecast = np.column_stack([np.ones(len(rules)), tasks.level, rules])
    return np.hstack([hp.LABEL_FORECAST_STRETCH * forecast, tasks.profile[:, scales.WIDTH :]])
