"""How the scores within one family of benchmarks go together.

In logits, around what the factors predict for an average benchmark, two scores of one family have the covariance

    sum over scopes s and kernels k of variances[s, k] * [both are in one s] * kernels[k](their runs)

The scopes are the family, the benchmark, and the column, which is one source's results under one metric. So the
reports of one benchmark in several sources inform each other strongly, and its variants weakly. Each score also has
noise of its own, and each model the doubt about its factors.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precog.core.statistics import Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.factors import FACTOR_PART, STATED_PART, ModelFactors, Runs

FAMILY, BENCHMARK, COLUMN = range(3)
# The order of the kernels is that of `hp.SCOPE_VARIANCES`.
LEVEL = 0
SAME_MODEL = 7


def kernels(factors: ModelFactors, one: Runs, other: Runs) -> Floats:
    """Return how alike two sets of runs are in each of nine ways, of shape (9, len(one), len(other))."""

    def linear(part: slice, left: Runs, right: Runs) -> Floats:
        return np.asarray(left.features[:, part] @ factors.loading_covariance[part, part] @ right.features[:, part].T)

    def lengths(runs: Runs) -> Floats:
        own = runs.features[:, FACTOR_PART]
        return np.asarray(np.sum(own @ factors.loading_covariance[FACTOR_PART, FACTOR_PART] * own, axis=1))

    in_factors = linear(FACTOR_PART, one, other)
    distances = lengths(one)[:, None] + lengths(other) - 2 * in_factors
    gaps = (one.features @ factors.loading_means)[:, None] - other.features @ factors.loading_means
    return np.array(
        [
            np.ones_like(in_factors),
            in_factors,
            linear(STATED_PART, one, other),
            # These two let the curve bend, as it does at a benchmark's floor and ceiling.
            np.exp(-(gaps**2) / (2 * hp.ABILITY_LENGTH**2)),
            np.exp(-distances / (2 * hp.FACTOR_LENGTH**2)),
            *(one.labels.T[:, :, None] == other.labels.T[:, None]),
        ]
    )


def same_scopes(benchmarks: Ints, columns: Ints) -> Floats:
    """Return, for each scope, whether each pair of one family's records shares it."""
    family = np.zeros(len(columns))
    return np.array([codes[:, None] == codes for codes in (family, benchmarks, columns)], dtype=float)


@dataclass(frozen=True)
class FamilySample:
    """Some records of one family, on which the variances are fitted."""

    runs: Runs
    logits: Floats
    scopes: Floats


@dataclass(eq=False)
class ScoreCovariance:
    """The variances of the formula in this module's docstring."""

    variances: Floats
    """Of shape (scopes, kernels)."""
    noise: float

    @classmethod
    def fit(cls, factors: ModelFactors, samples: Sequence[FamilySample]) -> "ScoreCovariance":
        """Maximise the marginal likelihood of a Student-t process. A small corpus stays near the prior variances."""
        from scipy.optimize import minimize

        prior = np.log(np.append(hp.SCOPE_VARIANCES, hp.RECORD_NOISE))
        terms = []
        for sample in samples:
            count = len(sample.logits)
            alike = kernels(factors, sample.runs, sample.runs)
            bases = np.vstack([(sample.scopes[:, None] * alike).reshape(-1, count**2), np.eye(count).ravel()])
            fixed = alike[SAME_MODEL] * sample.runs.doubts * hp.SCORED_DOUBT_SHARE
            terms.append((bases, fixed, sample.logits - sample.runs.features @ factors.loading_means))

        def cost(logarithms: Floats) -> tuple[float, Floats]:
            variances = np.exp(logarithms)
            total = float(np.sum((logarithms - prior) ** 2)) / 2
            gradient = logarithms - prior
            for bases, fixed, residuals in terms:
                precision = np.linalg.inv((variances @ bases).reshape(fixed.shape) + fixed)
                duals = precision @ residuals
                weight = hp.DEGREES_OF_FREEDOM + len(residuals)
                surprise = hp.DEGREES_OF_FREEDOM + residuals @ duals
                total += (weight * np.log(surprise) - np.linalg.slogdet(precision)[1]) / 2
                gradient += variances * (bases @ (precision - weight / surprise * np.outer(duals, duals)).ravel()) / 2
            return total, gradient

        bounds = [(start - hp.MOST_LOG_CHANGE, start + hp.MOST_LOG_CHANGE) for start in prior]
        found = minimize(
            cost, prior, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": hp.VARIANCE_STEPS}
        )
        variances = np.exp(found.x)
        return cls(variances[:-1].reshape(np.shape(hp.SCOPE_VARIANCES)), float(variances[-1]))

    def by_scope(self, alike: Floats) -> Floats:
        """Return each scope's covariance between runs, from their `kernels`."""
        return np.tensordot(self.variances, alike, 1)
