"""Place a model among the others from a few of its benchmark scores, with no refit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from precog.core.parsing.setups import Setup
from precog.core.records import Model, Record
from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.factors import FACTOR_PART, Runs
from precog.forecasting.benchmarks.known import KnownBenchmarks, Target
from precog.forecasting.benchmarks.process import GIVEN, usual_setup
from precog.forecasting.benchmarks.records import NO_CARD
from precog.forecasting.model.abilities import GENERAL, Abilities
from precog.forecasting.regression.logits import LogitScale

# The slope of a benchmark's curve is measured over this step in each factor.
_STEP = 0.2


@dataclass(frozen=True)
class GivenScore:
    """A model's score, from 0 to 100, on a known benchmark."""

    target: Target
    setup: Setup
    score: float


def with_scores(known: KnownBenchmarks, model: Model, scores: Sequence[GivenScore]) -> KnownBenchmarks:
    """Return a copy that has the model's factors, and its scores as records.

    Each benchmark's curve is made linear around the present guess, and the factors are updated as in Bayesian linear
    regression. A few such Gauss-Newton steps are enough.
    """
    prior_mean, prior_covariance = known.factors.of(model)
    prior_precision = np.linalg.inv(prior_covariance)
    mean = prior_mean
    for _ in range(hp.PLACEMENT_STEPS):
        precision = prior_precision.copy()
        moments = prior_precision @ prior_mean
        for given in scores:
            expected, slopes, variance = _tangent(known, model, given, mean)
            logit = float(LogitScale(known.is_lower_better(given.target)).logits(given.score))
            precision += np.outer(slopes, slopes) / variance
            moments += slopes * (logit - expected + slopes @ mean) / variance
        mean = np.linalg.solve(precision, moments)
    covariance = hp.PLACEMENT_DOUBT * np.linalg.inv(precision)

    table = known.table
    tasks = [table.task(given.target.rows[0]) for given in scores]
    records = []
    for task, given in zip(tasks, scores, strict=True):
        metric = table.text("metric", given.target.rows[0])
        setup = "; ".join(given.setup.words())
        records.append(Record(task.key, model.name, metric, given.score, GIVEN, given.setup.shots, setup))
    return replace(
        known,
        table=table.extended(records, tasks, [NO_CARD] * len(tasks)),
        models=[*known.models, model],
        factors=known.factors.with_model(model.name, mean, covariance),
    )


def _tangent(known: KnownBenchmarks, model: Model, given: GivenScore, at: Floats) -> tuple[float, Floats, float]:
    """Return the logit that a model with the factors `at` would get, its slope in each factor, and its variance."""
    setup = given.setup.over(usual_setup(known.table.setups(given.target.rows)))
    run = known.factors.runs([model], [setup])
    steps = np.vstack([np.zeros(hp.FACTORS), _STEP * np.eye(hp.FACTORS), -_STEP * np.eye(hp.FACTORS)])
    features = np.repeat(run.features, len(steps), axis=0)
    features[:, FACTOR_PART] = at + steps
    nearby = Runs(features, np.zeros(len(steps)), np.repeat(run.labels, len(steps), axis=0))
    means, covariance = known.process(given.target.benchmark, True).predict(nearby, given.target.rows)
    above, below = means[1:].reshape(2, -1)
    return float(means[0]), (above - below) / (2 * _STEP), float(covariance[0, 0])


def placed_abilities(abilities: Abilities, known: KnownBenchmarks, model: Model) -> Abilities:
    """Return a copy of the abilities with the model's, from a regression of the fitted ones on their factors."""
    fitted = len(abilities.names)
    design = np.column_stack([np.ones(fitted), known.factors.means[:fitted]])
    effects = np.linalg.solve(
        design.T @ design + np.eye(1 + hp.FACTORS) * hp.PLACEMENT_RIDGE, design.T @ abilities.learned
    )
    mean, covariance = known.factors.of(model)
    slopes = effects[1:, GENERAL]
    return abilities.with_model(
        model.name, effects[0] + mean @ effects[1:], float(np.sqrt(slopes @ covariance @ slopes))
    )


def worth_running(known: KnownBenchmarks, model: Model) -> list[str]:
    """Return the common benchmarks whose scores would say the most about the model's scores elsewhere.

    Each is the one that most lowers the variance of a typical score, given those before it. A benchmark on which the
    model would be at the floor or the ceiling says little, whatever its loadings.
    """
    table = known.table
    common = known.common
    _, covariance = known.factors.of(model)
    scored = set(table.texts("family", table.rows_with("model", model.name)))
    families = table.texts("family", np.array(common.rows, dtype=int))
    chosen: list[str] = []
    while len(chosen) < hp.SUGGESTED_BENCHMARKS and set(families) - scored:
        shared = common.loadings @ covariance
        variances = np.sum(shared * common.loadings, axis=1) + common.noise
        gains = np.sum(shared @ known.factors.importance * shared, axis=1) / variances
        best = int(np.argmax(np.where([family in scored for family in families], -1, gains)))
        scored.add(families[best])
        benchmark = table.text("benchmark", common.rows[best])
        target = known.target(table.directory.name_of(benchmark), benchmark, frozenset(), None)
        if abs(known.predict(target, [model], [Setup()]).means[0]) < hp.TELLING_LOGITS:
            chosen.append(target.name)
            covariance = covariance - np.outer(shared[best], shared[best]) / variances[best]
    return chosen
