"""All that a fit knows of its benchmarks' scores, and what that says of a run on one of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from precog.core.parsing.setups import Setup
from precog.core.records import Model
from precog.core.statistics import Floats, Ints, positions_by_group
from precog.corpus.corpus import Corpus
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.covariance import FamilySample, ScoreCovariance, same_scopes
from precog.forecasting.benchmarks.factors import ModelFactors
from precog.forecasting.benchmarks.process import FamilyProcess, Gaussian, informative_rows, rows_asked, usual_setup
from precog.forecasting.benchmarks.records import NO_CARD, RecordTable
from precog.forecasting.model.training import Training

_CACHED_PROCESSES = 48


class Target(NamedTuple):
    """A benchmark that a forecast draws on: its name for people, its key, and the records that are meant."""

    name: str
    benchmark: str
    rows: Ints


@dataclass(eq=False)
class CommonBenchmarks:
    """The benchmarks that are most widely reported, with what a score on each says of a model's factors."""

    rows: list[int]
    """A record of each."""
    loadings: Floats
    noise: Floats


@dataclass(eq=False)
class KnownBenchmarks:
    """The records of a fit, with the model that predicts further ones."""

    table: RecordTable
    models: list[Model]
    factors: ModelFactors
    covariance: ScoreCovariance
    common: CommonBenchmarks

    @classmethod
    def fit(cls, training: Training) -> "KnownBenchmarks":
        """Learn the models' factors, and then how scores go together, from every record of the corpus."""
        from precog.forecasting.benchmarks.factor_fit import fit_factors

        corpus = training.corpus
        card_places = {task.card: place for place, task in enumerate(training.cards)}
        tasks = [corpus.tasks[record.task] for record in corpus.records]
        table = RecordTable.of(corpus.records, tasks, [card_places.get(task.card, NO_CARD) for task in tasks])
        abilities, _ = training.abilities
        factors, loadings = fit_factors(corpus, abilities)
        covariance = ScoreCovariance.fit(factors, _family_samples(corpus, table, factors))
        rows = _common_rows(corpus, table)
        columns = loadings.of_record[rows]
        common = CommonBenchmarks(rows, loadings.values[columns], loadings.noise[columns])
        return cls(table, list(corpus.models.values()), factors, covariance, common)

    @cached_property
    def _models(self) -> dict[str, Model]:
        return {model.name: model for model in self.models}

    def target(self, name: str, benchmark: str, tasks: frozenset[str], metric: str | None) -> Target:
        """Return the benchmark's records under `metric`. If `tasks` names some of its tasks, only those count."""
        return Target(name, benchmark, rows_asked(self.table, benchmark, tasks, metric))

    def models_on(self, target: Target) -> list[Model]:
        """Return the models that have a score on the target."""
        return [self._models[name] for name in dict.fromkeys(self.table.texts("model", target.rows))]

    def is_lower_better(self, target: Target) -> bool:
        """Say whether the benchmark counts errors or harms."""
        return bool(self.table.lower_is_better[target.rows[0]])

    @lru_cache(maxsize=_CACHED_PROCESSES)  # noqa: B019 (it is bounded, and fits are few)
    def process(self, benchmark: str, with_variants: bool = True) -> FamilyProcess:
        """Return the benchmark's process, conditioned on its records and, by default, on its variants'."""
        rows = informative_rows(self.table, benchmark, with_variants)
        return FamilyProcess.of(rows, self.table, self._models, self.factors, self.covariance)

    def predict(
        self, target: Target, models: Sequence[Model], setups: Sequence[Setup], with_variants: bool = True
    ) -> Gaussian:
        """Return the distribution of the runs' scores. What a setup leaves unsaid is as it usually is there."""
        usual = usual_setup(self.table.setups(target.rows))
        runs = self.factors.runs(models, [setup.over(usual) for setup in setups])
        return self.process(target.benchmark, with_variants).predict(runs, target.rows)

    def reports(self, target: Target, model: Model, setup: Setup) -> Ints:
        """Return the rows in which this model was measured on the target, in the way that `setup` states.

        Records that state the setup come first. Failing those, a record is taken to have been run as the benchmark
        usually is, in whatever it leaves unsaid.
        """
        rows = np.intersect1d(target.rows, self.table.rows_with("model", model.name))
        if not len(rows):
            return rows
        asked = setup.over(Setup(attempts=1))
        measured = [stated.over(Setup(attempts=1)) for stated in self.table.setups(rows)]
        agrees = [asked.over(stated) == stated for stated in measured]
        if not any(agrees):
            usual = usual_setup(self.table.setups(target.rows), stated_only=True)
            # Where no record says, the shots and the reasoning may be any, but there were no tools.
            usual = usual.over(Setup(asked.shots, asked.chain_of_thought, tools=False))
            agrees = [asked.over(stated.over(usual)) == stated.over(usual) for stated in measured]
        return np.compress(agrees, rows)


def _family_samples(corpus: Corpus, table: RecordTable, factors: ModelFactors) -> list[FamilySample]:
    """Draw, from each family with enough records, a few columns and the records of some models in them."""
    random = np.random.default_rng(0)
    samples = []
    for rows in positions_by_group(table.codes("family").tolist()):
        if len(rows) < hp.FEWEST_FAMILY_RECORDS:
            continue
        columns = table.column_codes(rows)
        rows = rows[np.isin(columns, random.permutation(np.unique(columns))[: hp.SAMPLED_COLUMNS])]
        by_model = positions_by_group(table.codes("model", rows).tolist())
        rows = rows[np.concatenate([by_model[place] for place in random.permutation(len(by_model))])]
        rows = rows[: hp.SAMPLED_FAMILY_RECORDS]
        runs = factors.runs([corpus.models[name] for name in table.texts("model", rows)], table.setups(rows))
        scopes = same_scopes(table.codes("benchmark", rows), table.column_codes(rows))
        samples.append(FamilySample(runs, table.logits(rows), scopes))
    return samples


def _common_rows(corpus: Corpus, table: RecordTable) -> list[int]:
    """Return a row from the largest column of each of the text benchmarks that the most sources and models have."""
    ranked = []
    for rows in positions_by_group(table.codes("benchmark").tolist()):
        if corpus.tasks[table.text("key", rows[0])].modality == "text":
            largest = max(positions_by_group(table.column_codes(rows).tolist()), key=len)
            breadth = len(set(table.texts("source", rows))) * len(set(table.texts("model", rows)))
            ranked.append((breadth, int(rows[largest[0]])))
    return [row for _, row in sorted(ranked, reverse=True)[: hp.COMMON_BENCHMARKS]]
