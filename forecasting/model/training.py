"""A corpus in the form that forecasters are fitted on."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from precog.core.errors import InputError
from precog.core.parsing.setups import read_setup
from precog.core.records import Record, Task
from precog.core.statistics import Floats, Ints, positions_by_group
from precog.corpus.corpus import Corpus
from precog.corpus.models.catalogue import ModelMatch
from precog.forecasting.description import scales
from precog.forecasting.description.reading import DescriptionReader, Reading
from precog.forecasting.description.texts import Report, encode_cards
from precog.forecasting.model.protocol import Question
from precog.retrieval.embedders import Embedder

if TYPE_CHECKING:
    from precog.forecasting.model.abilities import Abilities
    from precog.forecasting.model.ability_fit import Loadings

RECORDS_A_FAMILY = 4
MAX_CARDS = 5000  # memory grows with the square of this


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """Records drawn so that no family outweighs the rest, as questions with their answers."""

    places: Ints
    """In `Training.records`."""
    questions: list[Question]
    scores: Floats
    weights: Floats
    families: list[str]

    def cross_fitted(self, folds: int, predict: Callable[[Ints, Ints], Floats]) -> Floats:
        """A prediction for each record, from `predict(rows to fit on, rows to predict)`. No family is on both sides."""
        groups, everything = positions_by_group(self.families), np.arange(len(self.families))
        order, predictions = np.random.default_rng(0).permutation(len(groups)), np.zeros(len(everything))
        for fold in range(min(folds, len(groups))):
            rows = np.concatenate([groups[i] for i in order[fold::folds]])
            predictions[rows] = predict(np.setdiff1d(everything, rows), rows)
        return predictions


@dataclass(frozen=True, eq=False)
class Training:
    corpus: Corpus
    cards: list[Task]
    """One task for each distinct card."""
    reader: DescriptionReader
    readings: list[Reading]
    """Of each card, made without its family."""
    records: list[Record]
    """Those that have one of the cards."""
    card_of: Ints

    @classmethod
    def prepare(cls, corpus: Corpus, embedder: Embedder, report: Report) -> "Training":
        cards = _distinct_cards(corpus, report)
        if len({task.family for task in cards}) < 2:
            raise InputError("too little to fit on: results with descriptions are needed from at least two families")
        written = [[task.card or "", *task.paraphrases] for task in cards]
        texts = iter(encode_cards([text for card in written for text in card], embedder, report))
        reader, readings = DescriptionReader.fit(
            [[next(texts) for _ in card] for card in written],
            [scales.as_vector(task.ratings) if task.ratings else None for task in cards],
            [task.family for task in cards],
        )
        places = {task.card: place for place, task in enumerate(cards)}
        records = [record for record in corpus.described if corpus.tasks[record.task].card in places]
        card_of = np.array([places[corpus.tasks[record.task].card] for record in records])
        return cls(corpus, cards, reader, readings, records, card_of)

    def question(self, place: int) -> Question:
        record = self.records[place]
        reading = self.readings[self.card_of[place]].run_as(record.metric, read_setup(record.setup, record.shots))
        reading = reading.turned(self.corpus.tasks[record.task].lower_is_better)
        return Question(reading, ModelMatch(self.corpus.models[record.model]))

    @cached_property
    def abilities(self) -> "tuple[Abilities, Loadings]":
        from precog.forecasting.model.ability_fit import fit_abilities

        return fit_abilities(self.corpus)

    @cached_property
    def sample(self) -> TrainingRows:
        """Each family weighs what it would in an evaluation, but more of its records are drawn."""
        random, families = (
            np.random.default_rng(0),
            [self.corpus.family_of(record) for record in self.records],
        )
        groups = positions_by_group(families)
        # A small corpus can afford more of each family.
        drawn = [random.permutation(group)[: max(4 * RECORDS_A_FAMILY, 4000 // len(groups))] for group in groups]
        places = np.concatenate(drawn)
        return TrainingRows(
            places,
            [self.question(place) for place in places],
            np.array([self.records[place].score for place in places]),
            np.concatenate([np.full(len(group), min(1, RECORDS_A_FAMILY / len(group))) for group in drawn]),
            [families[place] for place in places],
        )


def _distinct_cards(corpus: Corpus, report: Report) -> list[Task]:
    scored = Counter(record.task for record in corpus.described)
    cards: dict[str | None, Task] = {}
    for task in (corpus.tasks[key] for key in sorted(scored)):
        if task.card not in cards or (task.ratings and not cards[task.card].ratings):
            cards[task.card] = task
    if len(cards) > MAX_CARDS:
        report(f"{len(cards):,} cards: the {MAX_CARDS:,} with most scores are fitted on; the rest inform abilities")
    return _most_scored([*cards.values()], scored)


def _most_scored(cards: Sequence[Task], scored: Counter[str]) -> list[Task]:
    return sorted(sorted(cards, key=lambda task: -scored[task.key])[:MAX_CARDS], key=lambda task: task.key)
