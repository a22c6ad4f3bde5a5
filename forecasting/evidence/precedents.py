"""The measured results that most resemble a question."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from precog.core.parsing.metrics import metric_kind
from precog.core.parsing.setups import Setup, read_setup
from precog.core.records import IMPORTED, Model
from precog.core.statistics import Floats
from precog.forecasting.description import languages
from precog.forecasting.description.card_index import closeness
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.abilities import Abilities
from precog.forecasting.model.training import Training
from precog.forecasting.results import Precedent

_COLUMNS = ("name", "family", "model", "metric", "setup", "date", "source", "address", "shots")
_NEARBY, _MOST_OWN_RESULTS = 150, 100


@dataclass(eq=False)
class Precedents:
    """The fitted records, packed so that a forecast needn't load the corpus."""

    strings: list[str]
    cells: NDArray[np.int32]
    """For each of `_COLUMNS`, each record's place in `strings`."""
    cards: NDArray[np.int32]
    scores: NDArray[np.float32]
    card_languages: list[str]
    card_options: NDArray[np.int32]
    own_cards: dict[str, int]
    """The place of each card that has imported results, by a hash of its text."""
    own_lower_is_better: list[int]

    @classmethod
    def fit(cls, training: Training) -> "Precedents":
        rows = []
        for record in training.records:
            task = training.corpus.tasks[record.task]
            values = [task.name, task.family, *(getattr(record, column) for column in _COLUMNS[2:])]
            rows.append(["" if value is None else str(value) for value in values])
        places = {text: place for place, text in enumerate(sorted({text for row in rows for text in row}))}
        own = sorted({int(c) for c, r in zip(training.card_of, training.records, strict=True) if _is_own(r.source)})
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
        """An import can say that lower is better where its description doesn't."""
        return reading.turned(True) if self.own_cards.get(_hash(reading)) in self.own_lower_is_better else reading

    @cached_property
    def _card_rarities(self) -> Floats:
        return np.array([languages.rarity(tuple(names.split("+"))) for names in self.card_languages])

    @cached_property
    def _card_languages(self) -> NDArray[np.str_]:
        return np.array(self.card_languages)

    @cached_property
    def families(self) -> frozenset[str]:
        return frozenset(self.strings[place] for place in np.unique(self.cells[_COLUMNS.index("family")]))

    @cached_property
    def records_by_model(self) -> Counter[str]:
        return Counter(self._column("model", np.arange(len(self.cards))))

    def _column(self, name: str, rows: np.ndarray) -> list[str]:
        return [self.strings[place] for place in self.cells[_COLUMNS.index(name), rows].tolist()]

    def closest(
        self, reading: Reading, models: Sequence[Model], abilities: Abilities, count: int = 3
    ) -> list[Precedent]:
        """One record from each of the nearest families: of a model asked about, or else of the most like one."""
        similarity = closeness(reading.similarities)
        # The language was taken out of the text, so it has to be matched here.
        gaps = np.abs(self._card_rarities - languages.rarity(reading.facts.languages))
        merit = similarity - 0.01 * gaps + 0.04 * (self._card_languages == _language(reading))
        wanted = {model.name: float(abilities.of(model)[0]) for model in models}

        def nearest(rows: np.ndarray) -> int:
            names = self._column("model", rows)
            gaps = 0.1 + np.abs(abilities.general(names)[:, None] - [*wanted.values()]).min(axis=1)
            gaps[[name in wanted for name in names]] = 0
            unlike = [metric_kind(metric) != reading.facts.metric for metric in self._column("metric", rows)]
            return int(rows[np.argmin(gaps + 0.5 * np.array(unlike))])

        found: dict[str, Precedent] = {}
        for card in np.argsort(-merit)[:_NEARBY].tolist():
            rows = np.flatnonzero(self.cards == card)
            if found.keys() >= set(self._column("family", rows)):
                continue
            row = nearest(rows)
            cells = {name: self.strings[place] for name, place in zip(_COLUMNS, self.cells[:, row], strict=True)}
            day, shots = cells.pop("date"), cells.pop("shots")
            found.setdefault(
                cells["family"],
                Precedent(
                    **cells,
                    score=round(float(self.scores[row]), 2),
                    shots=int(shots) if shots else None,
                    date=date.fromisoformat(day) if day else None,
                    similarity=round(float(similarity[card]), 3),
                ),
            )
            if len(found) == count:
                break
        return list(found.values())

    def own_results(self, reading: Reading) -> list[tuple[str, Setup, float]]:
        """The model, setup and score of what the user imported under this very description and metric."""
        if (card := self.own_cards.get(_hash(reading))) is None:
            return []
        rows = np.flatnonzero(self.cards == card)
        rows = rows[[*map(_is_own, self._column("source", rows))]]
        metrics = self._column("metric", rows)
        fitting = [name for name in metrics if len({metric_kind(name), reading.facts.metric} - {None}) < 2]
        rows = rows[np.array(metrics) == mode(fitting or [None])][:_MOST_OWN_RESULTS]
        columns = (self._column(name, rows) for name in ("model", "setup", "shots"))
        return [
            (model, read_setup(setup, int(shots) if shots else None), float(score))
            for model, setup, shots, score in zip(*columns, self.scores[rows], strict=True)
        ]

    def families_like(self, reading: Reading, key: str) -> int:
        """How many families among the nearby cards were measured with about this reading's value of `key`."""
        nearby = np.zeros(len(self.card_options), dtype=bool)
        nearby[np.argsort(-closeness(reading.similarities))[:_NEARBY]] = True
        facts = reading.facts
        if key == "options":
            options = reading.options or 0
            nearby &= (self.card_options >= options / 1.3) & (self.card_options <= options * 1.3)
        elif key == "language":
            nearby &= np.abs(self._card_rarities - languages.rarity(facts.languages)) <= 0.5
        rows = np.flatnonzero(nearby[self.cards])
        if key == "metric":
            rows = rows[[metric_kind(name) == facts.metric for name in self._column("metric", rows)]]
        elif key == "shots":
            asked = (facts.setup.shots or 0) + 1
            rows = rows[[bool(n) and 0.6 <= (int(n) + 1) / asked <= 1.6 for n in self._column("shots", rows)]]
        return len(set(self._column("family", rows)))


def _is_own(source: str) -> bool:
    return source.startswith(IMPORTED)


def _hash(reading: Reading) -> str:
    return hashlib.sha256(" ".join(reading.text.description.casefold().split()).encode()).hexdigest()[:16]


def _language(reading: Reading) -> str:
    return "+".join(sorted(reading.facts.languages)) or "English"
