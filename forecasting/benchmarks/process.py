"""One benchmark's scores as a Gaussian process over runs, conditioned on the records of its family."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from precog.core.parsing.metrics import metric_kind
from precog.core.parsing.setups import Setup
from precog.core.records import Model
from precog.core.statistics import Floats, Ints, positions_by_group
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.covariance import SAME_MODEL, ScoreCovariance, kernels, same_scopes
from precog.forecasting.benchmarks.factors import ModelFactors, Runs
from precog.forecasting.benchmarks.records import RecordTable

GIVEN = "given with --scored"
"""The source of the scores with which a user places a model."""


class Gaussian(NamedTuple):
    """A joint normal distribution of several runs' scores, in logits in which higher is better."""

    means: Floats
    covariance: Floats


def rows_asked(table: RecordTable, benchmark: str, tasks: Collection[str], metric: str | None) -> Ints:
    """Return the benchmark's records that a request is about: those of `tasks`, if it names any, under its metric."""
    rows = table.rows_with("benchmark", benchmark)
    if tasks:
        rows = rows[[key in tasks for key in table.texts("key", rows)]]
    usual = _under_commonest_metrics(table, rows)
    if not metric:
        return usual
    metrics = table.texts("metric", rows)
    named = rows[[name.casefold() == metric.casefold() for name in metrics]]
    if not len(named) and metric_kind(metric):
        named = rows[[metric_kind(name) == metric_kind(metric) for name in metrics]]
    # Sources call a benchmark's usual metric by many names, such as `score`, `accuracy` and `EM`.
    is_usual = not len(named) or np.isin(named, usual).all()
    return usual if is_usual else named


def _under_commonest_metrics(table: RecordTable, rows: Ints) -> Ints:
    kept = []
    for places in positions_by_group(table.texts("key", rows)):
        metrics = table.codes("metric", rows[places])
        kept.append(rows[places][metrics == np.bincount(metrics).argmax()])
    return np.sort(np.concatenate(kept))


@dataclass(frozen=True, eq=False)
class FamilyProcess:
    """The process of one benchmark, conditioned on its own records and on some of its variants'."""

    factors: ModelFactors
    covariance: ScoreCovariance
    table: RecordTable
    rows: Ints
    runs: Runs
    is_own: Floats
    """For each row, 1 if it is of this benchmark, and 0 if it is of a variant."""
    precision: Floats
    duals: Floats
    scale: float
    """How much larger this benchmark's variances are than the usual ones."""

    @classmethod
    def of(
        cls,
        rows: Ints,
        table: RecordTable,
        models: Mapping[str, Model],
        factors: ModelFactors,
        covariance: ScoreCovariance,
    ) -> "FamilyProcess":
        """Condition on the `informative_rows`. One that the others contradict, such as a misprint, gets more noise."""
        runs = factors.runs([models[name] for name in table.texts("model", rows)], table.setups(rows))
        benchmarks = table.codes("benchmark", rows)
        alike = kernels(factors, runs, runs)
        prior = np.sum(same_scopes(benchmarks, table.column_codes(rows)) * covariance.by_scope(alike), axis=0)
        prior += alike[SAME_MODEL] * runs.doubts * hp.SCORED_DOUBT_SHARE + covariance.noise * np.eye(len(rows))
        residuals = table.logits(rows) - runs.features @ factors.loading_means

        precision = np.linalg.inv(prior)
        duals = precision @ residuals
        scale = (hp.DEGREES_OF_FREEDOM + residuals @ duals) / (hp.DEGREES_OF_FREEDOM + len(rows))
        # These are each record's leave-one-out variance and error (Rasmussen and Williams, 2006, equation 5.12).
        variances = 1 / np.diag(precision)
        squares = (duals * variances) ** 2 / scale
        extra_noise = np.maximum(squares - hp.OUTLIER_VARIANCES * variances, 0) / hp.DEGREES_OF_FREEDOM
        precision = np.linalg.inv(prior + np.diag(extra_noise))
        is_own = (benchmarks == benchmarks[0]).astype(float)
        return cls(factors, covariance, table, rows, runs, is_own, precision, precision @ residuals, float(scale))

    def predict(self, runs: Runs, asked: Ints) -> Gaussian:
        """Return the distribution of new reports for the runs, from a source like those of the `asked` records."""
        columns = self.table.column_codes(self.rows)
        counts = Counter(self.table.column_codes(asked).tolist())
        shares = np.array([counts[column] for column in columns.tolist()]) / len(asked)
        to_records = kernels(self.factors, runs, self.runs)
        in_scopes = np.array([np.ones(len(columns)), self.is_own, shares])
        cross = np.sum(in_scopes[:, None] * self.covariance.by_scope(to_records), axis=0)
        cross += to_records[SAME_MODEL] * self.runs.doubts * hp.SCORED_DOUBT_SHARE

        alike = kernels(self.factors, runs, runs)
        has_records = to_records[SAME_MODEL].any(axis=1)
        doubts = runs.doubts * np.where(has_records, hp.SCORED_DOUBT_SHARE, 1 / self.scale)
        prior = self.covariance.by_scope(alike).sum(axis=0) + alike[SAME_MODEL] * doubts
        prior += self.covariance.noise * alike[-1]
        means = runs.features @ self.factors.loading_means + cross @ self.duals
        return Gaussian(means, self.scale * (prior - cross @ self.precision @ cross.T))


def usual_setup(setups: Sequence[Setup], stated_only: bool = False) -> Setup:
    """Return the commonest value of each part of the setups, which may be that it is unsaid, unless `stated_only`.

    The reasoning effort is left out, because it belongs to a model and not to a benchmark.
    """
    usual = {}
    for name in ("shots", "chain_of_thought", "tools", "attempts"):
        counts = Counter(getattr(setup, name) for setup in setups)
        if stated_only:
            del counts[None]
        usual[name] = counts.most_common(1)[0][0] if counts else None
    return Setup(**usual)


def informative_rows(table: RecordTable, benchmark: str, with_variants: bool) -> Ints:
    """Return the benchmark's own rows, and then whole columns of its variants, as many as can be solved quickly."""
    own = table.rows_with("benchmark", benchmark)
    family = table.rows_with("family", table.text("family", own[0]))
    given = np.intersect1d(family, table.rows_with("source", GIVEN))
    if len(own) > hp.MOST_OWN_RECORDS:
        own = np.random.default_rng(0).permutation(own)[: hp.MOST_OWN_RECORDS]
    if not with_variants:
        return own
    others = family[table.codes("benchmark", family) != table.codes("benchmark", own[:1])]
    columns = [others[places] for places in positions_by_group(table.column_codes(others).tolist())]
    # Columns that hold a user's own score come first, and then the largest.
    columns.sort(key=lambda rows: (not np.isin(rows, given).any(), -len(rows)))
    variants = np.concatenate([rows[-hp.MOST_COLUMN_RECORDS :] for rows in columns] or [others])
    rows = np.concatenate([own, variants[: hp.MOST_VARIANT_RECORDS]])
    return np.concatenate([rows, np.setdiff1d(given, rows)])
