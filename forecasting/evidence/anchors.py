"""The known benchmarks that a task may be, or be built on, and what each would mean for the models' scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from precog.core.statistics import Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.covariance import BENCHMARK, LEVEL, kernels
from precog.forecasting.benchmarks.known import KnownBenchmarks, Target
from precog.forecasting.benchmarks.process import Gaussian
from precog.forecasting.benchmarks.variants import VariantModel
from precog.forecasting.model.protocol import Question


@dataclass(frozen=True, eq=False)
class Anchor:
    """A known benchmark, how the task is related to it, and the probability of that before any known score."""

    target: Target
    relation: Literal["is", "looks like", "like"]
    chance: float
    is_variant: bool
    """Whether the task is taken to be built on the benchmark, and not to be the benchmark itself."""
    card: int | None
    """The place of the benchmark's card, if it has one."""


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """The distribution of some runs' scores if the anchor holds."""

    anchor: Anchor
    scores: Gaussian
    reports: list[Ints]
    """For each run, the rows of the record table in which that very run was measured."""


def hypothesis_of(
    anchor: Anchor, questions: Sequence[Question], described: Floats, known: KnownBenchmarks, variants: VariantModel
) -> Hypothesis:
    """Return what the anchor says of the questions. `described` are their logits from the description alone."""
    models = [question.match.model for question in questions]
    setups = [question.setup for question in questions]
    on_benchmark = known.predict(anchor.target, models, setups)
    if not anchor.is_variant:
        reports = [known.reports(anchor.target, model, setup) for model, setup in zip(models, setups, strict=True)]
        scores = Gaussian(on_benchmark.means, hp.PROCESS_SPREAD**2 * on_benchmark.covariance)
        return Hypothesis(anchor, scores, reports)

    readings = [question.reading for question in questions]
    inputs = variants.inputs(known, anchor.target, readings, on_benchmark.means - described)
    # The models' own departures from the parent are like those between any two benchmarks of a family. The rest of
    # the variants' spread is in the task's level, and moves them all together.
    runs = known.factors.runs(models, setups)
    alike = kernels(known.factors, runs, runs)
    variances = known.covariance.variances[BENCHMARK:].sum(axis=0)
    variances[LEVEL] = 0
    own = np.tensordot(variances, alike, 1) + known.covariance.noise * alike[-1]
    covariance = variants.level_variance + own + variants.weights[0] ** 2 * on_benchmark.covariance
    scores = Gaussian(described + inputs @ variants.weights, hp.VARIANT_SPREAD**2 * covariance)
    return Hypothesis(anchor, scores, [np.zeros(0, dtype=int)] * len(questions))


def changed(hypothesis: Hypothesis, shifts: Floats) -> Hypothesis:
    """Return the hypothesis for a task that was changed, by `shifts` in logits that are in doubt by their own size."""
    means, covariance = hypothesis.scores
    scores = Gaussian(means + shifts, covariance + np.outer(shifts, shifts))
    reports = [rows if shift == 0 else rows[:0] for rows, shift in zip(hypothesis.reports, shifts, strict=True)]
    return Hypothesis(hypothesis.anchor, scores, reports)
