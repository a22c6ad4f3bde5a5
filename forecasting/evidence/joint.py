"""How the errors of several models on one task go together, and so what one model's score says of the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from precog.core.statistics import Floats, positions_by_group, weighted_quantiles
from precog.forecasting.evidence import count_ranges
from precog.forecasting.model.abilities import SKILLS
from precog.forecasting.model.calibration import NORMAL, directions, floors
from precog.forecasting.model.default import AbilityModel, Parts
from precog.forecasting.model.protocol import LEVELS, Prediction, Question
from precog.forecasting.model.training import Training
from precog.forecasting.regression.gaussian_process import same
from precog.forecasting.regression.logits import flipped, to_logit, to_score

# Variances in logits, for lead, skills, circumstances, maker, line, model and run. A small corpus stays near them.
_PRIOR = np.array([0.08, 0.01, 0.05, 0.02, 0.02, 0.05, 0.05])
_PRIOR_PAIRS = 20.0


@dataclass(frozen=True)
class Observation:
    """A score on the very task. `items` is the size of a pilot, and `None` for a full run."""

    question: Question
    score: float
    items: int | None = None
    most: float | None = None
    """Where some of a pilot's answers are open, its score lies between `score` and this."""

    def possibilities(self, expected: Prediction) -> list["Observation"]:
        """Give the exact observations that stand for this one's range, in the order of their weights."""
        assert self.items is not None
        assert self.most is not None
        lower_is_better = self.question.reading.facts.lower_is_better
        scores = count_ranges.possible_scores(self.score, self.most, self.items, expected, lower_is_better)
        return [replace(self, score=score, most=None) for score in scores.tolist()]

    def as_logit(self, floor: float) -> tuple[float, float]:
        """With its sampling variance. A pilot gets half a success and half a failure, so 0/50 isn't certain."""
        score = float(flipped(self.score, self.question.reading.facts.lower_is_better))
        if self.items is None:
            return float(to_logit(score, floor)), 0.0
        share = (score / 100 * self.items + 0.5) / (self.items + 1)
        error, seen = 100 * (share * (1 - share) / self.items) ** 0.5, max(100 * share, floor)
        low, high = max(seen - error, floor), min(seen + error, 100)
        slope = float(to_logit(high, floor) - to_logit(low, floor)) / (high - low)
        return float(to_logit(seen, floor)), (slope * error) ** 2


@dataclass(frozen=True)
class Belief:
    predictions: list[Prediction]
    correlations: Floats


def _kernels(questions: Sequence[Question], parts: Parts) -> Floats:
    """One matrix for each of the variances."""
    models = [question.match.model for question in questions]
    blocks = [parts.lead[:, None], *np.split(parts.traits[:, 1:], [SKILLS], axis=1)]
    labels = [
        [model.maker or model.name for model in models],
        [model.line or model.name for model in models],
        [model.name for model in models],
    ]
    runs = same([(question.match.model.name, question.setup) for question in questions])
    return np.array([*(block @ block.T for block in blocks), *map(same, labels), runs])


@dataclass(eq=False)
class Joint:
    variances: Floats
    drift: Floats
    """Once the level is known, the gap between two models widens by these shares of their gaps in lead and forecast."""
    shape: Floats
    """Quantiles of the error that is left after an observation, over its standard deviation."""

    @classmethod
    def fit(cls, training: Training, parts: Parts, held_out: Floats) -> "Joint":
        sample = training.sample
        floor, lower = floors(sample.questions), directions(sample.questions)
        centres = to_logit(flipped(held_out, lower), floor)
        errors = to_logit(flipped(sample.scores, lower), floor) - centres
        columns = [(training.records[place].task, training.records[place].metric) for place in sample.places]
        unlike, gaps, weights = [np.zeros((0, len(_PRIOR)))], [np.zeros((0, 3))], [np.zeros(0)]
        for rows in (rows[:16] for rows in positions_by_group(columns) if len(rows) > 1):
            kernels = _kernels([sample.questions[row] for row in rows], parts.take(rows))
            one, other = np.triu_indices(len(rows), 1)
            unlike.append((kernels[:, one, one] + kernels[:, other, other] - 2 * kernels[:, one, other]).T)
            figures = np.column_stack([parts.lead[rows], centres[rows], errors[rows]])
            gaps.append(figures[one] - figures[other])
            weights.append(sample.weights[rows[one]] * 2 / (len(rows) - 1))
        return cls._from_pairs(np.concatenate(unlike), np.concatenate(gaps), np.concatenate(weights))

    @classmethod
    def _from_pairs(cls, unlike: Floats, gaps: Floats, weights: Floats) -> "Joint":
        """The squared difference of two errors is, on average, the sum of the variances that they don't share."""
        from scipy.optimize import nnls

        weighted = gaps[:, :2] * weights[:, None]
        drift = np.linalg.solve(weighted.T @ gaps[:, :2] + _PRIOR_PAIRS * np.eye(2), weighted.T @ gaps[:, 2])
        left, roots = gaps[:, 2] - gaps[:, :2] @ drift, np.sqrt(weights) / (1 + unlike @ _PRIOR)
        design = np.vstack([unlike * roots[:, None], _PRIOR_PAIRS**0.5 * np.eye(len(_PRIOR))])
        variances = nnls(design, np.concatenate([left**2 * roots, _PRIOR_PAIRS**0.5 * _PRIOR]))[0] + _PRIOR / 10
        relative = left / np.sqrt(np.maximum(unlike @ variances, variances[-1]))
        shape = weighted_quantiles(
            np.concatenate([relative, -relative, NORMAL]),
            np.concatenate([weights, weights, np.full(len(NORMAL), 2 * _PRIOR_PAIRS / len(NORMAL))]),
            LEVELS,
        )
        return cls(variances, drift.astype(float), shape)

    def believe(
        self,
        standing: AbilityModel,
        questions: Sequence[Question],
        predictions: Sequence[Prediction],
        observations: Sequence[Observation],
    ) -> Belief:
        """Update the forecasts by the observations. `predictions` are for `questions`, then for the observations."""
        ranged = [place for place, observation in enumerate(observations) if observation.most is not None]
        if not ranged:
            return self._conditioned(standing, questions, predictions, observations)

        # What is expected of a pilot with a range depends on the evidence that has none.
        exact = [place for place in range(len(observations)) if place not in ranged]
        expected = self._conditioned(
            standing,
            [observations[place].question for place in ranged],
            [predictions[len(questions) + place] for place in (*ranged, *exact)],
            [observations[place] for place in exact],
        )
        possible = [[observation] * len(count_ranges.WEIGHTS) for observation in observations]
        for place, prediction in zip(ranged, expected.predictions, strict=True):
            possible[place] = observations[place].possibilities(prediction)
        # Several pilots move through their ranges together, as they would if the limit were raised for all.
        beliefs = [self._conditioned(standing, questions, predictions, each) for each in zip(*possible, strict=True)]
        outcomes = [belief.predictions for belief in beliefs]
        covariance = count_ranges.mixed_covariance(outcomes, [belief.correlations for belief in beliefs])
        mixed = [count_ranges.mixed_prediction(of_model) for of_model in zip(*outcomes, strict=True)]
        return Belief(mixed, _correlations(covariance))

    def _conditioned(
        self,
        standing: AbilityModel,
        questions: Sequence[Question],
        predictions: Sequence[Prediction],
        observations: Sequence[Observation],
    ) -> Belief:
        """Gaussian conditioning in logits, on observations that have no range."""
        everyone = [*questions, *(observation.question for observation in observations)]
        asked, seen = slice(0, len(questions)), slice(len(questions), None)
        lower, parts = directions(everyone)[0], standing.parts(everyone)
        worst = float(np.min(flipped([o.score for o in observations], lower), initial=100))
        floor = min(floors(everyone)[0], 0.7 * worst)  # a measured score is believed, even far below chance
        centres = to_logit(flipped([prediction.score for prediction in predictions], lower), floor)
        errors = np.sort(to_logit(flipped([p.quantiles for p in predictions], lower), floor)) - centres[:, None]
        doubts = np.array([standing.abilities.doubt(question.match.model) for question in everyone])
        kernels = _kernels(everyone, parts)
        own = np.tensordot(self.variances, kernels, 1) + kernels[-2] * np.outer(doubts, doubts)
        total = np.mean((errors[:, 89] - errors[:, 9]) ** 2) / (2 * NORMAL[89]) ** 2
        shared = max(total - float(np.diag(own).mean()), 0.6 * total, 0.6)
        # Doubt about the slope stretches the gaps between models, but never turns their order round.
        stretch = self.variances[0] * kernels[0]
        if not observations:
            return Belief(list(predictions), _correlations(shared + own - stretch))

        logits, noise = np.array([observation.as_logit(floor) for observation in observations]).T
        # Levels have heavy tails: a great surprise says that the task was misjudged, not the model.
        prior = max(shared, float(np.mean((logits - centres[seen]) ** 2 - noise))) + own
        gains = np.linalg.solve(prior[seen, seen] + np.diag(noise + 1e-6), prior[seen, asked]).T
        drifts = np.column_stack([parts.lead, centres]) @ self.drift
        means = centres[asked] + gains @ (logits - centres[seen] - drifts[seen]) + gains.sum(axis=1) * drifts[asked]
        if len(observations) == 1:
            # One score can't reorder the models: each keeps a part of its forecast gap to the one that was seen.
            gaps, surprise = centres[asked] - centres[-1], logits[0] - centres[-1]
            bounds = centres[-1] + surprise * prior[-1, -1] / (prior[-1, -1] + noise[0]) + 0.3 * gaps
            means = np.where(gaps < 0, np.minimum(means, bounds), np.maximum(means, bounds))
        posterior = prior[asked, asked] - gains @ prior[seen, asked]
        variances = np.maximum(np.diag(posterior), 1e-9)
        # Errors between models have heavy tails, but a pilot's sampling error is about normal.
        sampling = np.minimum(gains**2 @ noise, variances)
        left = np.sign(NORMAL) * np.sqrt(np.outer(variances - sampling, self.shape**2) + np.outer(sampling, NORMAL**2))
        # The less the evidence settles, the more of the first forecast's own shape remains.
        kept = (variances / np.diag(prior)[asked])[:, None] ** 2
        spread = kept * errors[asked] + (1 - kept) * left
        means = np.maximum(means, to_logit(min(0.9 * everyone[0].reading.chance, worst), floor))
        # A model far ahead of a near-perfect one would leave the scale, and take its interval with it.
        knee = max(float(to_logit(92, floor)), *logits)
        room = float(to_logit(100, floor)) - knee + 1e-9
        means = np.where(means > knee, knee + room * np.tanh((means - knee) / room / 2), means)
        scores = flipped(to_score(means, floor), lower)
        quantiles = np.sort(flipped(to_score(means[:, None] + spread, floor), lower))
        updated = [*map(_no_wider, map(Prediction, scores.tolist(), quantiles), predictions)]
        for row, column in zip(*np.nonzero(kernels[-1][asked, seen]), strict=True):
            if (observation := observations[column]).items is None:
                updated[row] = Prediction(observation.score, np.full(len(LEVELS), observation.score))
        return Belief(updated, _correlations(posterior + 1e-6 * np.eye(len(posterior))))


def _no_wider(after: Prediction, before: Prediction) -> Prediction:
    """Away from a floor or a ceiling the same logits span more points. Held-out scores don't need that width."""
    share = min(1, 0.95 * (before.high - before.low) / max(after.high - after.low, 1e-9))
    return Prediction(after.score, after.score + share * (after.quantiles - after.score))


def _correlations(covariance: Floats) -> Floats:
    deviations = np.sqrt(np.diag(covariance))
    return np.asarray(covariance / np.outer(deviations, deviations))
