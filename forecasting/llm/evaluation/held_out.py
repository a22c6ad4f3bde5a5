"""Records to test a language model on. It is shown only what the default was fitted on, and older literature."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TypeVar

import numpy as np

from precog.core.errors import InputError
from precog.core.parsing.dates import earliest
from precog.core.records import Record
from precog.corpus.corpus import Corpus
from precog.corpus.models.catalogue import ModelMatch
from precog.forecasting.description.reading import Reading
from precog.forecasting.description.texts import encode_cards
from precog.forecasting.evaluation import own_rows, splits
from precog.forecasting.explanation import readability
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import BASELINES
from precog.forecasting.llm.prompts import ForecastPrompt
from precog.forecasting.llm.session import LlmSession
from precog.forecasting.llm.sources import Library
from precog.forecasting.model.default import DefaultForecaster
from precog.forecasting.model.difficulty import Method
from precog.forecasting.model.protocol import Forecaster, Prediction, Question
from precog.forecasting.model.training import Training, as_recorded
from precog.forecasting.session import ForecastSession
from precog.retrieval.embedders import get_embedder
from precog.retrieval.index import Index
from precog.retrieval.limits import Limits

T = TypeVar("T")
_DEFAULT_LIMIT = 200


@dataclass(frozen=True)
class HeldOut:
    """A record with a measured score, and the prompt that asks about it without giving it away."""

    prompt: ForecastPrompt
    family: str
    measured: float
    column: tuple[str, str]
    """The task and the metric."""
    released: date | None
    """The earliest day on which the benchmark may have come out."""
    names: tuple[str, ...]
    """What the benchmark is called."""
    baselines: dict[str, Prediction]
    """The predictions of `mean`, and of any other baseline that was asked for."""
    forecaster: Forecaster
    """The default forecaster, fitted without the family."""

    @property
    def reading(self) -> Reading:
        """Return how the record's description was read."""
        return self.prompt.question.reading


def is_newer(released: date | None, cutoff: date | None) -> bool:
    """Say whether a benchmark is known to have come out after a model's knowledge ends."""
    return released is not None and cutoff is not None and released > cutoff


def _limits(released: date | None, names: tuple[str, ...], papers: Collection[str]) -> Limits:
    """Nothing is known to be older than an undated benchmark, so its searches find nothing."""
    return Limits(released or date.min, tuple(papers), names)


def _chosen(
    scored: dict[str, list[Record]], released: dict[str, date | None], cutoff: date | None, limit: int
) -> set[int]:
    """Return the ids of `limit` records: of as many families as can be, and newer and older ones in turn.

    A larger limit keeps the records of a smaller one, and so their replies.
    """
    families = [str(family) for family in np.random.default_rng(0).permutation(sorted(scored))]
    newer = [family for family in families if is_newer(released[family], cutoff)]
    older = [family for family in families if family not in newer]
    older.sort(key=lambda family: released[family] is None)
    records = _in_turn(scored[family] for family in _in_turn([newer, older]))
    return {id(record) for record in records[:limit]}


def _in_turn(lists: Iterable[list[T]]) -> list[T]:
    """Return the first item of each list, then the second of each, and so on."""
    return [item for layer in itertools.zip_longest(*lists) for item in layer if item]


def _release_dates(corpus: Corpus) -> dict[str, date | None]:
    """Return the earliest day on which each family may have come out."""
    releases = corpus.first_releases()
    released = {task.family: earliest(releases.get(task.family)) for task in corpus.tasks.values()}
    for record in corpus.records:  # Some scores are older than the paper that gave their benchmark its date.
        family = corpus.family_of(record)
        day = released[family]
        if day and record.date and record.date < day:
            released[family] = earliest(record.date)
    return released


def _question(reading: Reading, record: Record, corpus: Corpus) -> Question:
    return Question(as_recorded(reading, record, corpus), ModelMatch(corpus.models[record.model]))


def _baseline(name: str, forecaster: Forecaster, questions: list[Question]) -> list[Prediction]:
    """Return a baseline's predictions. `mean` stays the same even for a text that can't be read."""
    return forecaster.predict(questions) if name == "mean" else readability.answers(forecaster, questions)


def from_corpus(
    session: LlmSession,
    split: str,
    cutoff: date | None,
    limit: int | None,
    baselines: Collection[str],
    newer_only: bool,
) -> list[HeldOut]:
    """Return up to `limit` records that the split holds out. The default is refitted without them in each round.

    With `newer_only`, they are all of families that came out after `cutoff`.
    """
    origin = fit_store.current().origin
    corpus = fit_store.corpus_for(origin.scope)
    embedder = get_embedder(origin.embedder)
    rounds = splits.usable_rounds(corpus, split)
    if not rounds:
        raise InputError(f"the corpus has too few families, dates or sources for the split {split!r}; import more")
    released = _release_dates(corpus)
    scored = defaultdict(list)
    for record in itertools.chain.from_iterable(held.scored for held in rounds):
        family = corpus.family_of(record)
        if not newer_only or is_newer(released[family], cutoff):
            scored[family].append(record)
    chosen = _chosen(scored, released, cutoff, limit or _DEFAULT_LIMIT)
    names, papers = _names_and_papers(corpus)
    index = Index()

    rows = []
    for number, held in enumerate(rounds, 1):
        records = [record for record in held.scored if id(record) in chosen]
        if not records:
            continue
        session.report(f"{split}: fit {number} of {len(rounds)}")
        training = Training.prepare(held.fitted_on, embedder, session.report)
        default = DefaultForecaster.fit(training, Method())[0]
        library = Library(held.fitted_on, default.standing.abilities, index, session.report)
        cards = encode_cards([corpus.tasks[record.task].card or "" for record in records], embedder, session.report)
        readings = training.reader.read(cards)
        questions = [_question(reading, record, corpus) for reading, record in zip(readings, records, strict=True)]
        defaults = readability.answers(default, questions)
        others = {name: _baseline(name, BASELINES[name].fit(training), questions) for name in {"mean", *baselines}}
        for place, record in enumerate(records):
            family = corpus.family_of(record)
            limits = _limits(released[family], names[family], papers[family])
            prompt = ForecastPrompt(
                questions[place], defaults[place], library, limits, session.settings, session.retrieve
            )
            beside = {name: predictions[place] for name, predictions in others.items()}
            column = (record.task, record.metric)
            rows.append(HeldOut(prompt, family, record.score, column, released[family], names[family], beside, default))
    return rows


def _names_and_papers(corpus: Corpus) -> tuple[dict[str, tuple[str, ...]], dict[str, set[str]]]:
    """Return the names and the arXiv papers of each family. A subset's name follows its benchmark's in brackets."""
    names: dict[str, set[str]] = defaultdict(set)
    papers: dict[str, set[str]] = defaultdict(set)
    for task in corpus.tasks.values():
        names[task.family] |= {task.family, task.name.partition(" (")[0]}
    for record in corpus.records:
        if "arxiv.org/" in record.address:
            papers[corpus.family_of(record)].add(record.address)
    return {family: tuple(sorted(own)) for family, own in names.items()}, papers


def from_file(
    session: LlmSession, path: str | Path, limit: int | None, baselines: Collection[str]
) -> tuple[list[HeldOut], own_rows.OwnRows]:
    """Return the first `limit` rows of a user's file, and what else was read from it."""
    own = own_rows.read_own_rows(path, session.report, dated=True)
    own = replace(own, rows=own.rows[:limit])
    questions = [each.questions[0] for each in ForecastSession(own.fit).about_each([row.request for row in own.rows])]
    library = Library(own.fitted_on, own.fit.default.standing.abilities, Index(), session.report)
    others = {name: _baseline(name, own.fit.forecaster(name), questions) for name in {"mean", *baselines}}
    defaults = readability.answers(own.fit.default, questions)
    rows = []
    for place, row in enumerate(own.rows):
        released = earliest(row.date)
        limits = _limits(released, row.names, row.papers)
        prompt = ForecastPrompt(questions[place], defaults[place], library, limits, session.settings, session.retrieve)
        beside = {name: predictions[place] for name, predictions in others.items()}
        rows.append(HeldOut(prompt, row.family, row.measured, row.column, released, row.names, beside, own.fit.default))
    return rows, own
