"""One posterior for a task, from all the evidence that there is.

Before any score on the task itself, the belief is a mixture. Each anchor gives one part, with its probability, and the
description's own forecast has the rest. Known scores and pilots then update every part, and reweigh the parts by how
well each had foreseen them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from precog.core.statistics import Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.known import KnownBenchmarks
from precog.forecasting.benchmarks.process import Gaussian
from precog.forecasting.evidence import count_ranges
from precog.forecasting.evidence.anchors import Hypothesis
from precog.forecasting.evidence.inputs import is_commonly_lacked, why_cannot, without_input
from precog.forecasting.evidence.joint import Belief, Joint, Observation, correlations_of, in_forecast_order
from precog.forecasting.evidence.mixtures import mixture
from precog.forecasting.model.calibration import interval_variance
from precog.forecasting.model.default import AbilityModel
from precog.forecasting.model.protocol import HIGH_LEVEL, LEVELS, LOW_LEVEL, Prediction, Question, quantile
from precog.forecasting.regression.gaussian_process import condition
from precog.forecasting.regression.logits import LogitScale, flipped

# The quantiles of Student's t with four degrees of freedom have a closed form.
_ROOTS = np.sqrt(4 * LEVELS * (1 - LEVELS))
_STUDENT = np.sign(LEVELS - 0.5) * 2 * np.sqrt(np.maximum(np.cos(np.arccos(_ROOTS) / 3) / _ROOTS - 1, 0))
_JITTER = 1e-6

Observed = Sequence[tuple[int, Observation]]
"""Scores on the task, each with the place of its run among the posterior's questions."""


class Update(NamedTuple):
    """A belief, and the probability that it gives to each hypothesis."""

    belief: Belief
    weights: Floats


@dataclass(frozen=True)
class Posterior:
    """The priors of some runs on one task, which `given` conditions on scores."""

    joint: Joint
    standing: AbilityModel
    known: KnownBenchmarks
    questions: list[Question]
    described: list[Prediction]
    """For each question, the prediction from the description alone."""
    hypotheses: list[Hypothesis]

    @property
    def _scale(self) -> LogitScale:
        return LogitScale(self.questions[0].reading.facts.lower_is_better)

    def given(self, asked: Sequence[int], observed: Observed) -> Update:
        """Return the belief about the runs at the `asked` places."""
        ranged = [(place, observation) for place, observation in observed if observation.most is not None]
        if not ranged:
            return self._given_exact(asked, observed)
        # What is expected of a pilot with a range depends on the evidence that has none.
        exact = [(place, observation) for place, observation in observed if observation.most is None]
        expected = self._given_exact([place for place, _ in ranged], exact).belief.predictions
        possible = [observation.possibilities(guess) for (_, observation), guess in zip(ranged, expected, strict=True)]
        # Several pilots move through their ranges together, as they would if the limit were raised for all.
        updates = [
            self._given_exact(asked, [*exact, *zip([place for place, _ in ranged], scenario, strict=True)])
            for scenario in zip(*possible, strict=True)
        ]
        belief = mixture([update.belief for update in updates], count_ranges.WEIGHTS, smooth=False)
        return Update(belief, count_ranges.WEIGHTS @ np.array([update.weights for update in updates]))

    def _given_exact(self, asked: Sequence[int], observed: Observed) -> Update:
        beliefs = [self._under(hypothesis, asked, observed) for hypothesis in self.hypotheses]
        weights = [hypothesis.anchor.chance for hypothesis in self.hypotheses]
        priors = [hypothesis.scores for hypothesis in self.hypotheses]
        rest = 1 - sum(weights)
        if rest > _JITTER:
            beliefs.append(self._from_description(asked, observed))
            weights.append(rest)
        shares = np.array(weights)
        if observed and len(beliefs) > 1:
            priors += [self._described_gaussian()] if rest > _JITTER else []
            log_likelihoods = np.array([self._log_likelihood(prior, observed) for prior in priors])
            shares = shares * np.exp(log_likelihoods - log_likelihoods.max())
            # A part that the scores have all but ruled out would still tug at the median.
            shares = np.maximum(shares - hp.RULED_OUT_SHARE * shares.max(), 0)
        shares = shares / shares.sum()
        return Update(mixture(beliefs, shares, smooth=True), shares[: len(self.hypotheses)])

    def _from_description(self, asked: Sequence[int], observed: Observed) -> Belief:
        places = [*asked, *(place for place, _ in observed)]
        predictions = [without_input(self.described[place], self.questions[place]) for place in places]
        questions = [self.questions[place] for place in asked]
        return self.joint.believe(self.standing, questions, predictions, [observation for _, observation in observed])

    def _described_gaussian(self) -> Gaussian:
        """Return the normal distribution in logits that is nearest to the description's own forecasts."""
        correlations = self._from_description(range(len(self.questions)), []).correlations
        variance = interval_variance(np.sort(self._scale.logits([each.quantiles for each in self.described])))
        return Gaussian(self._scale.logits([each.score for each in self.described]), variance * correlations)

    def _log_likelihood(self, prior: Gaussian, observed: Observed) -> float:
        """Return the log density of the observations under Student's t, apart from a constant."""
        _, covariance, surprise = _surprise(prior, observed)
        power = (hp.DEGREES_OF_FREEDOM + len(observed)) / 2
        return float(-np.linalg.slogdet(covariance)[1] / 2 - power * np.log1p(surprise / hp.DEGREES_OF_FREEDOM))

    def _under(self, hypothesis: Hypothesis, asked: Sequence[int], observed: Observed) -> Belief:
        """Return the belief that holds if the hypothesis does."""
        places = [*asked, *(place for place, _ in observed)]
        means = hypothesis.scores.means[list(asked)]
        covariance = hypothesis.scores.covariance[np.ix_(places, places)]
        if observed:
            errors, _, surprise = _surprise(hypothesis.scores, observed)
            # A great surprise says that the task differs from the benchmark by more than was thought.
            covariance = covariance * max(
                1, (hp.DEGREES_OF_FREEDOM + surprise) / (hp.DEGREES_OF_FREEDOM + len(observed))
            )
            noise = np.array([observation.as_logit(0)[1] for _, observation in observed])
            believed = errors[-1] * covariance[-1, -1] / (covariance[-1, -1] + noise[-1])
            gains, covariance = condition(covariance, noise + _JITTER)
            means = means + gains @ errors
            if len(observed) == 1 and hypothesis.anchor.relation != "is":
                means = in_forecast_order(means, hypothesis.scores.means[places], believed)
        deviations = np.sqrt(np.maximum(np.diag(covariance), 0))

        predictions = []
        for place, mean, deviation in zip(asked, means, deviations, strict=True):
            own = [each for _, each in observed if is_same_run(each.question, self.questions[place])]
            if full_runs := [each.score for each in own if each.items is None]:
                predictions.append(Prediction(full_runs[0], np.full(len(LEVELS), full_runs[0])))
            elif len(hypothesis.reports[place]) and not own:
                predictions.append(self._measured(hypothesis.reports[place]))
            else:
                # A benchmark may have scores far below guessing, but those are of its own harness.
                guessing = 0 if observed or hypothesis.anchor.relation == "is" else self.questions[0].reading.chance
                least_score, least_quantile = guessing * np.array(hp.RELATED_FLOOR_SHARES)
                quantiles = np.maximum(np.sort(self._scale.scores(mean + deviation * _STUDENT)), least_quantile)
                prediction = Prediction(float(max(self._scale.scores(mean), least_score)), quantiles)
                predictions.append(prediction if own else self._with_inputs(prediction, place, hypothesis))
        return Belief(predictions, correlations_of(covariance))

    def _with_inputs(self, prediction: Prediction, place: int, hypothesis: Hypothesis) -> Prediction:
        """Lower the prediction of a model that can't take the input, unless the benchmark's scores allow for that."""
        question = self.questions[place]
        if not why_cannot(question):
            return prediction
        if is_commonly_lacked(question.reading, self.known.models_on(hypothesis.anchor.target)):
            return prediction
        return without_input(prediction, question)

    def _measured(self, rows: Ints) -> Prediction:
        """Return the median of a run's reports. A new report may differ by their spread, or by the usual noise."""
        table = self.known.table
        # An error rate may be asked for where accuracies were reported.
        scores = flipped(table.scores[rows], table.lower_is_better[rows] != self._scale.lower_is_better).astype(float)
        scale = LogitScale(False)
        median = float(np.median(scores))
        centre = scale.logits(median)
        below, above = np.abs(scale.logits(np.quantile(scores, [LOW_LEVEL, HIGH_LEVEL])) - centre)
        spread = np.where(_STUDENT < 0, below, above) / quantile(_STUDENT, HIGH_LEVEL)
        deviations = np.maximum(spread, hp.PROCESS_SPREAD * np.sqrt(self.known.covariance.noise))
        return Prediction(median, scale.scores(centre + deviations * _STUDENT))


def _surprise(prior: Gaussian, observed: Observed) -> tuple[Floats, Floats, float]:
    """Return the observations' errors, their covariance, and their squared Mahalanobis length."""
    places = [place for place, _ in observed]
    logits, noise = np.array([observation.as_logit(0) for _, observation in observed]).T
    errors = logits - prior.means[places]
    covariance = prior.covariance[np.ix_(places, places)] + np.diag(noise + _JITTER)
    return errors, covariance, float(errors @ np.linalg.solve(covariance, errors))


def is_same_run(one: Question, other: Question) -> bool:
    """Say whether two questions are about one model with one setup."""
    return one.match.model.name == other.match.model.name and one.setup == other.setup
