"""The measured results that most resemble a question."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from precog.core.parsing.metrics import metric_kind
from precog.core.parsing.setups import Setup, read_setup
from precog.core.records import IMPORTED, Model
from precog.core.statistics import Flags, Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description import languages
from precog.forecasting.description.card_index import closeness
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.abilities import GENERAL, Abilities
from precog.forecasting.model.training import Training
from precog.forecasting.results import Precedent

_RECORD_COLUMNS = ("model", "metric", "setup", "date", "source", "address", "shots")
_COLUMNS = ("name", "family", *_RECORD_COLUMNS)
_MOST_OWN_RESULTS = 100


@dataclass(eq=False)
class Precedents:
    """The fitted records, packed so that a forecast needn't load the corpus."""

    strings: list[str]
    cells: NDArray[np.int32]
    """The place in `strings` of each record's text in each of `_COLUMNS`, of shape (columns, records)."""
    cards: NDArray[np.int32]
    """The place of each record's card in the card index."""
    scores: NDArray[np.float32]
    card_languages: list[str]
    card_options: NDArray[np.int32]
    own_cards: dict[str, int]
    """The place of each card that has imported results, by a hash of its text."""
    own_lower_is_better: list[int]
    """The places of those of these cards on which lower is better."""

    @classmethod
    def fit(cls, training: Training) -> "Precedents":
        """Pack the records that have a card."""
        rows = []
        for record in training.records:
            task = training.corpus.tasks[record.task]
            values = [task.name, task.family, *(getattr(record, column) for column in _RECORD_COLUMNS)]
            rows.append(["" if value is None else str(value) for value in values])
        places = {text: place for place, text in enumerate(sorted({text for row in rows for text in row}))}
        own = np.unique(training.card_of[[_is_own(record.source) for record in training.records]]).tolist()
        return cls(
            list(places),
            np.array([[places[text] for text in row] for row in rows], dtype=np.int32).T.copy(),
            training.card_of.astype(np.int32),
            np.array([record.score for record in training.records], dtype=np.float32),
            [_language(reading) for reading in training.readings],
            np.array([reading.options or 0 for reading in training.readings], dtype=np.int32),
            {_hash(training.readings[card]): card for card in own},
            [card for card in own if training.cards[card].lower_is_better],
        )

    def with_own_direction(self, reading: Reading) -> Reading:
        """Return the reading turned, if an import with this description says that lower is better."""
        return reading.turned(True) if self.own_cards.get(_hash(reading)) in self.own_lower_is_better else reading

    @cached_property
    def _card_rarities(self) -> Floats:
        return np.array([languages.rarity(tuple(names.split("+"))) for names in self.card_languages])

    @cached_property
    def families(self) -> frozenset[str]:
        """Return the families that were fitted on."""
        return frozenset(self._column("family"))

    @cached_property
    def records_by_model(self) -> Counter[str]:
        """Return the number of fitted records that each model has."""
        return Counter(self._column("model"))

    def _column(self, name: str, rows: Ints | slice = slice(None)) -> list[str]:
        return [self.strings[place] for place in self.cells[_COLUMNS.index(name), rows].tolist()]

    def closest(
        self, reading: Reading, models: Sequence[Model], abilities: Abilities, count: int = 3
    ) -> list[Precedent]:
        """Return one record from each of the `count` nearest families: of one of `models`, or of the most like one."""
        similarity = closeness(reading.similarities)
        # The language was taken out of the text, so it has to be matched here.
        merit = similarity - hp.LANGUAGE_TIER_PENALTY * self._language_gaps(reading)
        merit[np.array(self.card_languages) == _language(reading)] += hp.SAME_LANGUAGE_BONUS
        wanted = {model.name: float(abilities.of(model)[GENERAL]) for model in models}

        def nearest_record(rows: Ints) -> int:
            names = self._column("model", rows)
            gaps = hp.OTHER_MODEL_PENALTY + np.abs(abilities.general(names)[:, None] - [*wanted.values()]).min(axis=1)
            gaps[[name in wanted for name in names]] = 0
            gaps[~self._have_metric(rows, reading)] += hp.OTHER_METRIC_PENALTY
            return int(rows[np.argmin(gaps)])

        found: dict[str, Precedent] = {}
        for card in np.argsort(-merit)[: hp.NEARBY_CARDS].tolist():
            rows = np.flatnonzero(self.cards == card)
            if found.keys() >= set(self._column("family", rows)):
                continue
            precedent = self._precedent(nearest_record(rows), float(similarity[card]))
            found.setdefault(precedent.family, precedent)
            if len(found) == count:
                break
        return list(found.values())

    def _precedent(self, row: int, similarity: float) -> Precedent:
        cells = {name: self.strings[place] for name, place in zip(_COLUMNS, self.cells[:, row], strict=True)}
        optional = {name: cells[name] or None for name in ("date", "shots")}
        figures = {"score": round(float(self.scores[row]), 2), "similarity": round(similarity, 3)}
        return Precedent.model_validate(cells | optional | figures)

    def _language_gaps(self, reading: Reading) -> Floats:
        return np.abs(self._card_rarities - languages.rarity(reading.facts.languages))

    def _have_metric(self, rows: Ints, reading: Reading) -> Flags:
        return np.array([metric_kind(name) == reading.facts.metric for name in self._column("metric", rows)], bool)

    def own_results(self, reading: Reading) -> list[tuple[str, Setup, float]]:
        """Return the model, setup and score of what the user imported under this very description and metric."""
        card = self.own_cards.get(_hash(reading))
        if card is None:
            return []
        rows = np.flatnonzero(self.cards == card)
        rows = rows[[_is_own(source) for source in self._column("source", rows)]]
        # Of the metrics that don't contradict the one asked for, the commonest is used.
        metrics = self._column("metric", rows)
        asked = reading.facts.metric
        fitting = [name for name in metrics if asked is None or metric_kind(name) in (asked, None)]
        rows = rows[np.array(metrics) == mode(fitting or [None])][:_MOST_OWN_RESULTS]
        columns = (self._column(name, rows) for name in ("model", "setup", "shots"))
        return [
            (model, read_setup(setup, int(shots) if shots else None), float(score))
            for model, setup, shots, score in zip(*columns, self.scores[rows], strict=True)
        ]

    def families_like(self, reading: Reading, key: str) -> int:
        """Count the families among the nearby cards that were measured with about this reading's value of `key`."""
        nearby = np.argsort(-closeness(reading.similarities))[: hp.NEARBY_CARDS]
        if key == "options":
            asked = reading.options or 0
            options = self.card_options[nearby]
            nearby = nearby[(options >= asked / hp.LIKE_OPTIONS_RATIO) & (options <= asked * hp.LIKE_OPTIONS_RATIO)]
        elif key == "language":
            nearby = nearby[self._language_gaps(reading)[nearby] <= hp.LIKE_LANGUAGE_TIERS]
        rows = np.flatnonzero(np.isin(self.cards, nearby))
        if key == "metric":
            rows = rows[self._have_metric(rows, reading)]
        elif key == "shots":
            shots = np.array([float(text or "nan") for text in self._column("shots", rows)])
            ratios = (shots + 1) / ((reading.facts.setup.shots or 0) + 1)
            least, most = hp.LIKE_SHOTS_RANGE
            rows = rows[(least <= ratios) & (ratios <= most)]
        return len(set(self._column("family", rows)))


def _is_own(source: str) -> bool:
    return source.startswith(IMPORTED)


def _hash(reading: Reading) -> str:
    return hashlib.sha256(" ".join(reading.text.description.casefold().split()).encode()).hexdigest()[:16]


def _language(reading: Reading) -> str:
    return "+".join(sorted(reading.facts.languages)) or "English"
