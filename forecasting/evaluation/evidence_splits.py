"""Splits that test forecasts from other scores. Each asks as a user would, and refits without what it scores.

A model's scores on a family are always held out together, in every source, so no twin task gives one away.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from precog.core.records import Model, Record
from precog.core.statistics import positions_by_group
from precog.corpus.corpus import Corpus
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.variants import parents
from precog.forecasting.description.texts import Report, quietly
from precog.forecasting.evaluation.trials import DESCRIPTION_ALONE, Trial, answered, request_for, trial_of
from precog.forecasting.fitting.fit import Fit, Origin
from precog.forecasting.model.training import Training
from precog.forecasting.request import Evidence, ForecastRequest
from precog.retrieval.embedders import Embedder

# These collect the benchmarks that many people run. A corpus without them is scored on all of its sources.
_LEADERBOARDS = frozenset({"llm-stats", "benchpress", "epoch", "helm", "opencompass", "swallow"})
_FEWEST_MODELS = 10
_HELD_OUT_PAIRS = 0.1
_HELD_OUT_BENCHPRESS_PAIRS = 0.2
_HELD_OUT_MODELS = 0.2
_GIVEN_SCORES = 5
_VARIANT_FOLDS = 3


def try_split(corpus: Corpus, split: str, embedder: Embedder, report: Report, seed: int = 0) -> list[Trial]:
    """Return the default forecaster's trials on one of `splits.EVIDENCE_SPLITS`, or none if the corpus is too small."""
    splitter = _Splitter(corpus, embedder, report, np.random.default_rng(seed))
    makers = {
        "benchmark": lambda: splitter.by_name(_widely_run(corpus), _HELD_OUT_PAIRS),
        "benchpress": lambda: splitter.by_name(
            [record for record in corpus.records if record.source == "benchpress"], _HELD_OUT_BENCHPRESS_PAIRS
        ),
        "model": splitter.new_models,
        "retold": splitter.retold,
        "variant": splitter.variants,
    }
    report(f"{split}: fitting")
    return list(makers[split]())


def is_for_tuning(family: str) -> bool:
    """Say whether a family is in the half that `hp.LOOKALIKE_WEIGHTS` come from. `retold` scores the other half."""
    return zlib.crc32(family.encode()) % 2 == 0


def _widely_run(corpus: Corpus) -> list[Record]:
    records = [record for record in corpus.records if record.source in _LEADERBOARDS] or corpus.records
    models = defaultdict(set)
    for record in records:
        models[record.task].add(record.model)
    return [record for record in records if len(models[record.task]) >= _FEWEST_MODELS]


def _anonymous_name(model: Model) -> str:
    """Return a name that gives only what the owner of a new model knows: its size, its date and its kind."""
    size = f"size={model.size_b:g}B" if model.size_b else ""
    released = f"date={model.released:%Y-%m}" if model.released else ""
    kind = f"kind={model.kind}" if model.kind else ""
    return ",".join(filter(None, [size, released, kind])) or "a new model"


class _Splitter:
    def __init__(self, corpus: Corpus, embedder: Embedder, report: Report, random: np.random.Generator) -> None:
        self._corpus = corpus
        self._embedder = embedder
        self._report = report
        self._random = random

    def _fit(self, corpus: Corpus) -> Fit:
        training = Training.prepare(corpus, self._embedder, self._report)
        return Fit.of(training, Origin.of(corpus, self._embedder, "shipped"), ["mean"], quietly)

    def _name(self, record: Record) -> str:
        return self._corpus.tasks[record.task].name

    def _without_pairs(self, candidates: Sequence[Record], share: float) -> tuple[Corpus, list[Record]]:
        """Hold out a share of the candidates' pairs of family and model. Return the rest, and the records to score."""
        corpus = self._corpus
        pairs = sorted({(corpus.family_of(record), record.model) for record in candidates})
        held = {pair for pair in pairs if self._random.random() < share}
        rest = corpus.where(lambda record: (corpus.family_of(record), record.model) not in held)
        scored = [record for record in candidates if (corpus.family_of(record), record.model) in held]
        return rest, [record for record in scored if record.task in rest.tasks]

    def _trials(
        self, fit: Fit, records: Sequence[Record], requests: Sequence[ForecastRequest], compare: bool = False
    ) -> Iterator[Trial]:
        for record, session in zip(records, answered(fit, "default", requests, self._report), strict=True):
            yield trial_of("default", record, self._corpus, session, session.predictions[0])
            if compare:
                yield trial_of(DESCRIPTION_ALONE, record, self._corpus, session, session.priors[0])

    def by_name(self, candidates: Sequence[Record], share: float) -> Iterator[Trial]:
        """Ask by name for a model's scores on a family that other models have run."""
        rest, scored = self._without_pairs(candidates, share)
        if scored and rest.can_be_fitted:
            requests = [request_for(record, "", Evidence(benchmark=self._name(record))) for record in scored]
            yield from self._trials(self._fit(rest), scored, requests)

    def retold(self) -> Iterator[Trial]:
        """Ask for the same, by a retelling of the task's card that the fit hasn't seen."""
        tasks = self._corpus.tasks
        candidates = [record for record in _widely_run(self._corpus) if tasks[record.task].paraphrases]
        candidates = [record for record in candidates if not is_for_tuning(tasks[record.task].family)]
        rest, scored = self._without_pairs(candidates, _HELD_OUT_PAIRS)
        if scored and rest.can_be_fitted:
            asked = {tasks[record.task].card for record in scored}
            unseen = {key: replace(task, paraphrases=()) for key, task in rest.tasks.items() if task.card in asked}
            requests = [request_for(record, tasks[record.task].paraphrases[0]) for record in scored]
            yield from self._trials(self._fit(replace(rest, tasks=rest.tasks | unseen)), scored, requests, compare=True)

    def new_models(self) -> Iterator[Trial]:
        """Hold out whole models. Give five scores of each, from five families, and ask for its other families."""
        corpus = self._corpus
        records = _widely_run(corpus)
        by_model = [[records[row] for row in rows] for rows in positions_by_group([record.model for record in records])]
        eligible = [own for own in by_model if len(set(map(corpus.family_of, own))) > _GIVEN_SCORES]
        held = [own for own in eligible if self._random.random() < _HELD_OUT_MODELS]
        names = {own[0].model for own in held}
        rest = corpus.where(lambda record: record.model not in names)
        if not held or not rest.can_be_fitted:
            return
        fit = self._fit(rest)
        for own in held:
            own = [record for record in own if record.task in rest.tasks]
            families = positions_by_group([corpus.family_of(record) for record in own])
            families = [families[place] for place in self._random.permutation(len(families))]
            given = [own[self._random.choice(rows)] for rows in families[:_GIVEN_SCORES]]
            scored = [own[row] for rows in families[_GIVEN_SCORES:] for row in rows]
            scores = {self._name(record): record.score for record in given}
            models = [_anonymous_name(corpus.models[own[0].model])]
            requests = [
                replace(request_for(record, "", Evidence(benchmark=self._name(record), scored=scores)), models=models)
                for record in scored
            ]
            yield from self._trials(fit, scored, requests)

    def variants(self) -> Iterator[Trial]:
        """Hold out all of some families but their parents. Ask for each variant by its card, and name its parent."""
        corpus = self._corpus
        parent_of = parents(corpus)

        def is_variant(record: Record) -> bool:
            return corpus.tasks[record.task].benchmark != parent_of[corpus.family_of(record)]

        def without_variants_of(held: set[str]) -> Corpus:
            return corpus.where(lambda record: corpus.family_of(record) not in held or not is_variant(record))

        records = list(filter(is_variant, corpus.described))
        families = positions_by_group([corpus.family_of(record) for record in records])
        order = self._random.permutation(len(families))
        for fold in range(min(_VARIANT_FOLDS, len(families))):
            drawn = [self._random.permutation(families[place]) for place in order[fold::_VARIANT_FOLDS]]
            scored = [records[row] for rows in drawn for row in rows[: hp.RECORDS_A_FAMILY]]
            rest = without_variants_of(set(map(corpus.family_of, scored)))
            if not rest.can_be_fitted:
                return
            fit = self._fit(rest)
            requests = []
            for record in scored:
                parent = fit.known.table.directory.name_of(parent_of[corpus.family_of(record)])
                card = corpus.tasks[record.task].card or ""
                requests.append(request_for(record, card, Evidence(like=[parent]), corpus.built.get(record.task)))
            yield from self._trials(fit, scored, requests, compare=True)
