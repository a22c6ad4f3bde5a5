"""Records to test a language model on. It is shown only what the default was fitted on, and older literature."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np

from precog.core.errors import InputError
from precog.core.parsing.dates import earliest
from precog.core.records import Record
from precog.corpus.corpus import Corpus
from precog.forecasting.batch import questions_for
from precog.forecasting.evaluation import own_rows, splits
from precog.forecasting.evaluation.trials import as_scored, questions_about
from precog.forecasting.explanation import readability as scope
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import BASELINES
from precog.forecasting.llm.prompts import ForecastPrompt
from precog.forecasting.llm.session import LlmSession
from precog.forecasting.model.default import DefaultForecaster
from precog.forecasting.model.difficulty import Method
from precog.forecasting.model.protocol import Prediction
from precog.forecasting.model.training import Training
from precog.retrieval.embedders import get_embedder
from precog.retrieval.limits import Limits

USUAL_LIMIT = 200


@dataclass(frozen=True)
class HeldOut:
    brief: ForecastPrompt
    family: str
    measured: float
    column: tuple[str, str]
    released: date | None
    """The earliest day on which the benchmark may have come out."""
    names: tuple[str, ...]
    """What the benchmark is called."""
    baselines: dict[str, Prediction]
    """`mean`, and any others that were asked for."""


def is_newer(released: date | None, cutoff: date | None) -> bool:
    return released is not None and cutoff is not None and released > cutoff


def _limits(released: date | None, names: tuple[str, ...], papers: Collection[str] = ()) -> Limits:
    """Nothing is known to be older than an undated benchmark, so its searches find nothing."""
    return Limits(released or date.min, tuple(papers), names)


def _chosen(
    scored: dict[str, list[Record]], released: dict[str, date | None], cutoff: date | None, limit: int
) -> set[int]:
    """The ids of some records: of as many families as can be, and newer and older ones in turn.

    A larger limit keeps the records of a smaller one, and so their replies.
    """
    families = [str(family) for family in np.random.default_rng(0).permutation(sorted(scored))]
    newer = [family for family in families if is_newer(released[family], cutoff)]
    older = sorted((f for f in families if not is_newer(released[f], cutoff)), key=lambda f: released[f] is None)
    order = [family for pair in itertools.zip_longest(newer, older) for family in pair if family]
    layers = itertools.zip_longest(*(scored[family] for family in order))
    return {id(record) for record in itertools.islice(filter(None, itertools.chain(*layers)), limit)}


def from_corpus(
    consultant: LlmSession, split: str, cutoff: date | None, limit: int, baselines: Collection[str], newer_only: bool
) -> list[HeldOut]:
    origin, report = fit_store.current().origin, consultant.report
    corpus, embedder = fit_store.corpus_for(origin.scope), get_embedder(origin.embedder)
    if not (rounds := splits.usable_rounds(corpus, split)):
        raise InputError(f"the corpus has too few families, dates or sources for the split {split!r}; import more")
    releases, scored = corpus.first_releases(), defaultdict(list)
    released = {task.family: earliest(releases.get(task.family)) for task in corpus.tasks.values()}
    for record in corpus.records:  # some scores are older than the paper that gave their benchmark its date
        if (day := released[corpus.family_of(record)]) and record.date and record.date < day:
            released[corpus.family_of(record)] = earliest(record.date)
    for record in (record for held in rounds for record in held.scored):
        if not newer_only or is_newer(released[corpus.family_of(record)], cutoff):
            scored[corpus.family_of(record)].append(record)
    chosen, rows = _chosen(scored, released, cutoff, limit), []
    names, papers = _names_and_papers(corpus)
    for number, held in enumerate(rounds, 1):
        if not (records := [record for record in held.scored if id(record) in chosen]):
            continue
        report(f"{split}: fit {number} of {len(rounds)}")
        training = Training.prepare(held.fitted_on, embedder, report)
        default = DefaultForecaster.fit(training, Method())[0]
        library = consultant.library(held.fitted_on, default.standing.abilities)
        questions = questions_about(records, corpus, training, embedder, report)
        others = {name: as_scored(name, BASELINES[name].fit(training), questions) for name in {"mean", *baselines}}
        for row, (record, prediction) in enumerate(zip(records, scope.answers(default, questions), strict=True)):
            family = corpus.family_of(record)
            limits = _limits(released[family], names[family], papers[family])
            brief = consultant.brief(library, questions[row], prediction, limits)
            beside = {name: predictions[row] for name, predictions in others.items()}
            column = (record.task, record.metric)
            rows.append(HeldOut(brief, family, record.score, column, released[family], names[family], beside))
    return rows


def _names_and_papers(corpus: Corpus) -> tuple[dict[str, tuple[str, ...]], dict[str, set[str]]]:
    """For each family. A subset's name follows its benchmark's in brackets."""
    names: dict[str, set[str]] = defaultdict(set)
    papers: dict[str, set[str]] = defaultdict(set)
    for task in corpus.tasks.values():
        names[task.family] |= {task.family, task.name.partition(" (")[0]}
    for record in corpus.records:
        if "arxiv.org/" in record.address:
            papers[corpus.family_of(record)].add(record.address)
    return {family: tuple(sorted(own)) for family, own in names.items()}, papers


def from_file(
    consultant: LlmSession, path: str | Path, limit: int | None, baselines: Collection[str]
) -> tuple[list[HeldOut], own_rows.OwnRows]:
    own = own_rows.read_own_rows(path, consultant.report, dated=True)
    own = replace(own, rows=own.rows[:limit])
    questions = questions_for([row.request for row in own.rows], own.fit)
    library = consultant.library(own.fitted_on, own.fit.default.standing.abilities)
    others = {name: as_scored(name, own.fit.forecaster(name), questions) for name in {"mean", *baselines}}
    defaults: Sequence[Prediction] = scope.answers(own.fit.default, questions)
    rows = []
    for place, row in enumerate(own.rows):
        released = earliest(row.date)
        brief = consultant.brief(library, questions[place], defaults[place], _limits(released, row.names, row.papers))
        beside = {name: predictions[place] for name, predictions in others.items()}
        rows.append(HeldOut(brief, row.family, row.measured, row.column, released, row.names, beside))
    return rows, own
