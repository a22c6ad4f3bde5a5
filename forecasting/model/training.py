"""A corpus in the form that forecasters are fitted on."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from precog.core.errors import InputError
from precog.core.parsing.setups import read_setup
from precog.core.records import Record, Task
from precog.core.statistics import Floats, Ints, positions_by_group
from precog.corpus.corpus import Corpus
from precog.corpus.models.catalogue import ModelMatch
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description import scales
from precog.forecasting.description.overrides import run_as
from precog.forecasting.description.reading import DescriptionReader, Reading
from precog.forecasting.description.texts import Report, encode_cards
from precog.forecasting.model.protocol import Question
from precog.retrieval.embedders import Embedder

if TYPE_CHECKING:
    from precog.forecasting.model.abilities import Abilities
    from precog.forecasting.model.ability_fit import Loadings


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """Records drawn so that no family outweighs the rest, as questions with their answers."""

    places: Ints
    """The place of each record in `Training.records`."""
    questions: list[Question]
    scores: Floats
    weights: Floats
    families: list[str]

    def cross_fitted(self, folds: int, predict: Callable[[Ints, Ints], Floats]) -> Floats:
        """Return a prediction for each record from a fit that has not seen its family.

        `predict(rows to fit on, rows to predict)` is called once for each fold.
        """
        groups = positions_by_group(self.families)
        order = np.random.default_rng(0).permutation(len(groups))
        everything = np.arange(len(self.families))
        predictions = np.zeros(len(everything))
        for fold in range(min(folds, len(groups))):
            rows = np.concatenate([groups[group] for group in order[fold::folds]])
            predictions[rows] = predict(np.setdiff1d(everything, rows), rows)
        return predictions


@dataclass(frozen=True, eq=False)
class Training:
    """A corpus with its cards read, which is what every forecaster is fitted on."""

    corpus: Corpus
    cards: list[Task]
    """One task for each distinct card."""
    reader: DescriptionReader
    readings: list[Reading]
    """The reading of each card, made without its family."""
    records: list[Record]
    """The records that have one of the cards."""
    card_of: Ints
    """The place of each record's card in `cards`."""

    @classmethod
    def prepare(cls, corpus: Corpus, embedder: Embedder, report: Report) -> "Training":
        """Embed and read the cards of a corpus. It must have described results from two families or more."""
        cards = _distinct_cards(corpus, report)
        if len({task.family for task in cards}) < 2:
            raise InputError("too little to fit on: results with descriptions are needed from at least two families")
        wordings = [[task.card or "", *task.paraphrases] for task in cards]
        texts = iter(encode_cards([text for card in wordings for text in card], embedder, report))
        reader, readings = DescriptionReader.fit(
            [[next(texts) for _ in card] for card in wordings],
            [scales.as_vector(task.ratings) if task.ratings else None for task in cards],
            [task.family for task in cards],
        )
        places = {task.card: place for place, task in enumerate(cards)}
        records = [record for record in corpus.described if corpus.tasks[record.task].card in places]
        card_of = np.array([places[corpus.tasks[record.task].card] for record in records])
        return cls(corpus, cards, reader, readings, records, card_of)

    def question(self, place: int) -> Question:
        """Return the question that the record at `place` answers, read without its family."""
        record = self.records[place]
        run = (record.task, record.metric, record.setup, record.shots)
        if run not in self._runs:
            reading = as_recorded(self.readings[self.card_of[place]], record, self.corpus)
            self._runs[run] = reading.turned(self.corpus.tasks[record.task].lower_is_better)
        return Question(self._runs[run], ModelMatch(self.corpus.models[record.model]))

    @cached_property
    def _runs(self) -> dict[object, Reading]:
        return {}

    @cached_property
    def abilities(self) -> "tuple[Abilities, Loadings]":
        """Return the models' abilities and the tasks' loadings. Records without a card count too."""
        from precog.forecasting.model.ability_fit import fit_abilities

        return fit_abilities(self.corpus)

    @cached_property
    def sample(self) -> TrainingRows:
        """Return a draw of the records in which each family weighs what it would in an evaluation."""
        random = np.random.default_rng(0)
        families = [self.corpus.family_of(record) for record in self.records]
        groups = positions_by_group(families)
        draws = max(hp.DRAWS_A_FAMILY, hp.SAMPLE_RECORDS // len(groups))
        drawn = [random.permutation(group)[:draws] for group in groups]
        places = np.concatenate(drawn)
        return TrainingRows(
            places,
            [self.question(place) for place in places],
            np.array([self.records[place].score for place in places]),
            np.concatenate([np.full(len(group), min(1, hp.RECORDS_A_FAMILY / len(group))) for group in drawn]),
            [families[place] for place in places],
        )


def as_recorded(reading: Reading, record: Record, corpus: Corpus) -> Reading:
    """Return the reading under a record's metric and setup, for a task that was built when the record's was."""
    reading = run_as(reading, record.metric, read_setup(record.setup, record.shots))
    return replace(reading, facts=replace(reading.facts, built=corpus.built.get(record.task)))


def _distinct_cards(corpus: Corpus, report: Report) -> list[Task]:
    """Return one scored task for each card, with ratings if any has them."""
    scored = Counter(record.task for record in corpus.described)
    cards: dict[str | None, Task] = {}
    for task in (corpus.tasks[key] for key in sorted(scored)):
        if task.card not in cards or (task.ratings and not cards[task.card].ratings):
            cards[task.card] = task
    if len(cards) > hp.MAX_CARDS:
        report(f"{len(cards):,} cards: the {hp.MAX_CARDS:,} with most scores are fitted on; the rest inform abilities")
    most_scored = sorted(cards.values(), key=lambda task: -scored[task.key])[: hp.MAX_CARDS]
    return sorted(most_scored, key=lambda task: task.key)
