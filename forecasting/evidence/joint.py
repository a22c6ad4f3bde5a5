"""How the errors of several models on one task go together, and so what one model's score says of the others.

In logits, the errors of the forecasts for one task are taken to be jointly normal:

    covariance[i, j] = shared + sum over k of variances[k] * kernels[k, i, j]

`shared` is the error in the task's level, which moves every model alike. The kernels say how alike two runs are in
lead, skills, circumstances, maker, line, model and setup. Known scores and pilots are observations of these errors,
and Gaussian conditioning on them updates the other forecasts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from precog.core.statistics import Floats, positions_by_group
from precog.forecasting import hyperparameters as hp
from precog.forecasting.evidence import count_ranges
from precog.forecasting.model.abilities import CIRCUMSTANCE_PART, SKILL_PART
from precog.forecasting.model.calibration import NORMAL, error_scale, interval_variance, quantiles_with_prior
from precog.forecasting.model.default import AbilityModel, Parts
from precog.forecasting.model.protocol import LEVELS, Prediction, Question
from precog.forecasting.model.training import Training
from precog.forecasting.regression.gaussian_process import condition, same
from precog.forecasting.regression.logits import LogitScale, flipped, smoothed_share, to_logit

# The order of the kernels and of their variances.
_LEAD, _SKILLS, _CIRCUMSTANCES, _MAKER, _LINE, _MODEL, _RUN = range(7)
# These keep a covariance invertible, and a divisor above 0.
_JITTER = 1e-6
_TINY = 1e-9


@dataclass(frozen=True)
class Observation:
    """A score on the very task. `items` is the size of a pilot, and `None` for a full run."""

    question: Question
    score: float
    items: int | None = None
    most: float | None = None
    """Where some of a pilot's answers are open, its score lies between `score` and this."""

    def possibilities(self, expected: Prediction) -> list["Observation"]:
        """Return the exact observations that stand for this one's range, in the order of their weights."""
        assert self.items is not None
        assert self.most is not None
        lower_is_better = self.question.reading.facts.lower_is_better
        scores = count_ranges.possible_scores(self.score, self.most, self.items, expected, lower_is_better)
        return [replace(self, score=score, most=None) for score in scores.tolist()]

    def as_logit(self, floor: float) -> tuple[float, float]:
        """Return the score's logit and its sampling variance, which is binomial for a pilot and 0 for a full run."""
        score = float(flipped(self.score, self.question.reading.facts.lower_is_better))
        if self.items is None:
            return float(to_logit(score, floor)), 0.0
        share = smoothed_share(score, self.items)
        error = 100 * (share * (1 - share) / self.items) ** 0.5
        seen = max(100 * share, floor)
        # The error is carried into logits by the scale's mean slope within one standard error.
        low = max(seen - error, floor)
        high = min(seen + error, 100)
        slope = float(to_logit(high, floor) - to_logit(low, floor)) / (high - low)
        return float(to_logit(seen, floor)), (slope * error) ** 2


@dataclass(frozen=True)
class Belief:
    """The predictions for several models on one task, and the (models, models) correlations of their errors."""

    predictions: list[Prediction]
    correlations: Floats


@dataclass(eq=False)
class Joint:
    """The joint distribution of errors on one task. This module's docstring gives its covariance."""

    variances: Floats
    """The variance that goes with each kernel."""
    drift: Floats
    """Once the level is known, the gap between two models widens by these shares of their gaps in lead and forecast."""
    shape: Floats
    """The quantiles of the error that is left after an observation, over its standard deviation."""

    @classmethod
    def fit(cls, training: Training, parts: Parts, held_out: Floats) -> "Joint":
        """Learn from pairs of held-out errors on one task. `DefaultForecaster.fit` gives `parts` and `held_out`.

        The shared error cancels in the difference of two errors. A ridge regression of the difference on the pair's
        gaps gives the drift. The square of what is left is, on average, the sum of the variances that the two don't
        share, so non-negative least squares gives the variances.
        """
        from scipy.optimize import nnls

        distances, gaps, differences, weights = _pairs(training, parts, held_out)
        weighted = gaps * weights[:, None]
        drift = np.linalg.solve(weighted.T @ gaps + hp.JOINT_PRIOR_PAIRS * np.eye(2), weighted.T @ differences)
        left = differences - gaps @ drift

        prior = np.array(hp.JOINT_PRIOR_VARIANCES)
        prior_root = hp.JOINT_PRIOR_PAIRS**0.5
        roots = np.sqrt(weights) / (1 + distances @ prior)
        design = np.vstack([distances * roots[:, None], prior_root * np.eye(len(prior))])
        variances, _ = nnls(design, np.concatenate([left**2 * roots, prior_root * prior]))
        variances += prior / hp.JOINT_PRIOR_DIVISOR

        # A pair has no order, so each counts with both signs.
        relative = left / np.sqrt(np.maximum(distances @ variances, variances[_RUN]))
        both_signs = np.concatenate([relative, -relative])
        shape = quantiles_with_prior(both_signs, np.tile(weights, 2), NORMAL, 2 * hp.JOINT_PRIOR_PAIRS)
        return cls(variances, drift.astype(float), shape)

    def believe(
        self,
        standing: AbilityModel,
        questions: Sequence[Question],
        predictions: Sequence[Prediction],
        observations: Sequence[Observation],
    ) -> Belief:
        """Return the predictions for `questions`, updated by the observations, with their correlations.

        All concern one task, and no observation has a range. `predictions` holds the forecasts without evidence: first
        those for `questions`, and then those for the observations' questions.
        """
        prior = self._prior(standing, questions, predictions, observations)
        if not observations:
            # Doubt about the slope stretches the gaps between models, but never turns their order round.
            stretch = self.variances[_LEAD] * prior.kernels[_LEAD]
            return Belief(list(predictions), correlations_of(prior.shared + prior.own - stretch))

        asked = slice(len(questions))
        seen = slice(len(questions), None)
        logits, noise = np.array([observation.as_logit(prior.floor) for observation in observations]).T
        surprises = logits - prior.centres[seen]
        # Levels have heavy tails: a great surprise says that the task was misjudged, not the model.
        covariance = max(prior.shared, float(np.mean(surprises**2 - noise))) + prior.own
        gains, posterior = condition(covariance, noise + _JITTER)

        drifts = prior.drifts
        means = prior.centres[asked] + gains @ (surprises - drifts[seen]) + gains.sum(axis=1) * drifts[asked]
        if len(observations) == 1:
            believed_surprise = surprises[0] * covariance[-1, -1] / (covariance[-1, -1] + noise[0])
            means = in_forecast_order(means, prior.centres, believed_surprise)
        means = _below_ceiling(np.maximum(means, prior.lowest_mean), logits, prior.floor)
        errors = self._errors_left(
            prior.errors[asked], np.diag(covariance)[asked], np.diag(posterior), gains**2 @ noise
        )

        scale = LogitScale(prior.lower_is_better, prior.floor)
        updated = [
            _no_wider(Prediction(float(scale.scores(mean)), np.sort(scale.scores(mean + error))), before)
            for mean, error, before in zip(means, errors, predictions[asked], strict=True)
        ]
        # A run that was measured in full needs no forecast.
        for row, column in np.argwhere(prior.kernels[_RUN][asked, seen]):
            observation = observations[column]
            if observation.items is None:
                updated[row] = Prediction(observation.score, np.full(len(LEVELS), observation.score))
        return Belief(updated, correlations_of(posterior))

    def _prior(
        self,
        standing: AbilityModel,
        questions: Sequence[Question],
        predictions: Sequence[Prediction],
        observations: Sequence[Observation],
    ) -> "_Prior":
        """Put the forecasts into logits, and split the variance of their errors between the task and the models."""
        everyone = [*questions, *(observation.question for observation in observations)]
        reading = everyone[0].reading
        lower_is_better = reading.facts.lower_is_better
        # A measured score is believed even far below chance, so the floors give way to the worst one.
        worst = float(np.min(flipped([each.score for each in observations], lower_is_better), initial=100))
        floor = hp.FLOOR_SHARE * min(reading.chance, worst)
        lowest_mean = float(to_logit(min(hp.UPDATED_FLOOR_SHARE * reading.chance, worst), floor))
        scale = LogitScale(lower_is_better, floor)
        centres = scale.logits([prediction.score for prediction in predictions])
        errors = np.sort(scale.logits([prediction.quantiles for prediction in predictions])) - centres[:, None]

        parts = standing.parts(everyone)
        kernels = _kernels(everyone, parts)
        doubts = [standing.abilities.doubt(question.match.model) for question in everyone]
        own = np.tensordot(self.variances, kernels, 1) + kernels[_MODEL] * np.outer(doubts, doubts)
        total = interval_variance(errors)
        shared = max(total - float(np.diag(own).mean()), hp.LEAST_SHARED_FRACTION * total, hp.LEAST_SHARED_VARIANCE)
        drifts = np.column_stack([parts.lead, centres]) @ self.drift
        return _Prior(lower_is_better, floor, lowest_mean, centres, errors, drifts, kernels, own, shared)

    def _errors_left(self, errors: Floats, before: Floats, after: Floats, from_sampling: Floats) -> Floats:
        """Return the quantiles of the updated errors, of shape (models, levels), from those of the first `errors`.

        The other arguments are each model's variance before and after, and the part of the latter that pilots add.
        """
        after = np.maximum(after, _TINY)
        # Errors between models have heavy tails, but a pilot's sampling error is about normal.
        sampling = np.minimum(from_sampling, after)
        left = np.sign(NORMAL) * np.sqrt(np.outer(after - sampling, self.shape**2) + np.outer(sampling, NORMAL**2))
        # The less the evidence settles, the more of the first forecast's own shape remains.
        kept = (after / before)[:, None] ** 2
        return np.asarray(kept * errors + (1 - kept) * left)


@dataclass(frozen=True)
class _Prior:
    """The forecasts before any evidence, in logits. Arrays cover the n runs that are asked about or observed."""

    lower_is_better: bool
    floor: float
    """The lowest score of the logit scale."""
    lowest_mean: float
    """No updated forecast falls below this logit."""
    centres: Floats
    errors: Floats
    """The quantiles of each forecast's error, of shape (n, levels)."""
    drifts: Floats
    """What `Joint.drift` adds to each run once the level is known."""
    kernels: Floats
    own: Floats
    """The covariance of the models' own errors, of shape (n, n)."""
    shared: float
    """The variance of the error that all the models share."""


def _kernels(questions: Sequence[Question], parts: Parts) -> Floats:
    """Return how alike the questions' runs are in each of the seven ways, of shape (7, questions, questions)."""
    models = [question.match.model for question in questions]
    features = [parts.lead[:, None], parts.traits[:, SKILL_PART], parts.traits[:, CIRCUMSTANCE_PART]]
    return np.array(
        [
            *(block @ block.T for block in features),
            same(model.maker or model.name for model in models),
            same(model.line or model.name for model in models),
            same(model.name for model in models),
            same((question.match.model.name, question.setup) for question in questions),
        ]
    )


def _pairs(training: Training, parts: Parts, held_out: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Return four arrays with a row for each pair of sampled records on one task and metric.

    They hold the pair's squared distance under each kernel, its gaps in lead and forecast, the difference of its
    errors, and its weight.
    """
    sample = training.sample
    scale = error_scale(sample.questions)
    centres = scale.logits(held_out)
    errors = scale.logits(sample.scores) - centres
    columns = [(training.records[place].task, training.records[place].metric) for place in sample.places]
    pieces = []
    for column in positions_by_group(columns):
        rows = column[: hp.MOST_PAIRED_RECORDS]
        kernels = _kernels([sample.questions[row] for row in rows], parts.take(rows))
        one, other = np.triu_indices(len(rows), 1)
        distances = (kernels[:, one, one] + kernels[:, other, other] - 2 * kernels[:, one, other]).T
        forecasts = np.column_stack([parts.lead[rows], centres[rows]])
        weights = sample.weights[rows[one]] * 2 / (len(rows) - 1)
        pieces.append((distances, forecasts[one] - forecasts[other], errors[rows[one]] - errors[rows[other]], weights))
    distances, gaps, differences, weights = map(np.concatenate, zip(*pieces, strict=True))
    return distances, gaps, differences, weights


def in_forecast_order(means: Floats, centres: Floats, surprise: float) -> Floats:
    """Keep each model on its side of the one that was observed, which is last: one score can't reorder the models."""
    gaps: Floats = centres[:-1] - centres[-1]
    bounds: Floats = centres[-1] + surprise + hp.KEPT_GAP_SHARE * gaps
    return np.where(gaps < 0, np.minimum(means, bounds), np.maximum(means, bounds))


def _below_ceiling(means: Floats, observed: Floats, floor: float) -> Floats:
    """Bend high logits down. A model far ahead of a near-perfect one would leave the scale with its interval."""
    knee = max(float(to_logit(hp.CEILING_KNEE, floor)), *observed)
    room = float(to_logit(100, floor)) - knee + _TINY
    return np.where(means > knee, knee + room * np.tanh((means - knee) / room / 2), means)


def _no_wider(after: Prediction, before: Prediction) -> Prediction:
    """Narrow an updated interval to less than its first width.

    Away from a floor or a ceiling the same logits span more points, but held-out scores don't need that width.
    """
    share = min(1, hp.UPDATED_WIDTH_SHARE * (before.high - before.low) / max(after.high - after.low, _TINY))
    return Prediction(after.score, after.score + share * (after.quantiles - after.score))


def correlations_of(covariance: Floats) -> Floats:
    """Return the correlation matrix. A known score has no variance of its own, so each gets a little."""
    covariance = covariance + _JITTER * np.eye(len(covariance))
    deviations = np.sqrt(np.diag(covariance))
    return np.asarray(covariance / np.outer(deviations, deviations))
