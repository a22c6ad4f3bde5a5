"""The measured results that most resemble a question."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from precog.core.parsing.metrics import metric_kind
from precog.core.records import IMPORTED, Model
from precog.core.statistics import Flags, Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.records import RecordTable
from precog.forecasting.description import languages, scales
from precog.forecasting.description.card_index import closeness
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.abilities import GENERAL, Abilities
from precog.forecasting.model.training import Training
from precog.forecasting.results import Precedent


@dataclass(eq=False)
class Precedents:
    """What a forecast needs to know of each fitted card, to find the records that resemble its question."""

    card_texts: list[str]
    card_languages: list[str]
    card_options: NDArray[np.int32]
    card_contexts: NDArray[np.int64]
    """The length of each card's input in tokens, or 0 if it doesn't say."""
    card_demands: NDArray[np.float32]
    card_crowding: NDArray[np.float32]
    """For each card and kind of similarity, how similar the closest cards of other families are."""
    own_lower_is_better: list[str]
    """A hash of each imported description on which lower is better."""

    @classmethod
    def fit(cls, training: Training) -> "Precedents":
        """Note each card's text, facts and demands, and the direction of those that the user imported."""
        own = np.unique(training.card_of[[record.source.startswith(IMPORTED) for record in training.records]]).tolist()
        return cls(
            [task.card or "" for task in training.cards],
            [language_of(reading) for reading in training.readings],
            np.array([reading.options or 0 for reading in map(with_usual_options, training.readings)], dtype=np.int32),
            np.array([reading.facts.context_tokens or 0 for reading in training.readings], dtype=np.int64),
            np.array([reading.ratings[scales.DEMAND_PART] for reading in training.readings], dtype=np.float32),
            _crowding(training),
            [_hash(training.readings[card]) for card in own if training.cards[card].lower_is_better],
        )

    def with_own_direction(self, reading: Reading) -> Reading:
        """Return the reading turned, if an import with this description says that lower is better."""
        return reading.turned(True) if _hash(reading) in self.own_lower_is_better else reading

    @cached_property
    def _cards_by_words(self) -> dict[str, int]:
        return {_words(text): card for card, text in enumerate(self.card_texts)}

    def card_in_the_words_of(self, reading: Reading) -> int | None:
        """Return the card that has the very words of the reading's text, if there is one."""
        return self._cards_by_words.get(_words(reading.text.description))

    def with_facts_of(self, card: int, reading: Reading, language_too: bool) -> Reading:
        """Return the reading with the card's options and context length, in place of those that it states."""
        facts = reading.facts
        if facts.options and reading.options and self.card_options[card]:
            facts = replace(facts, options=int(self.card_options[card]))
        if facts.context_tokens:
            facts = replace(facts, context_tokens=int(self.card_contexts[card]) or None)
        if language_too and facts.languages and language_of(reading) != self.card_languages[card]:
            facts = replace(facts, languages=tuple(self.card_languages[card].split("+")))
        return reading if facts == reading.facts else replace(reading, facts=facts)

    @cached_property
    def _card_rarities(self) -> Floats:
        return np.array([languages.rarity(tuple(names.split("+"))) for names in self.card_languages])

    def closest(
        self, table: RecordTable, reading: Reading, models: Sequence[Model], abilities: Abilities, count: int = 3
    ) -> list[Precedent]:
        """Return one record from each of the `count` nearest families: of one of `models`, or of the most like one."""
        similarity = closeness(reading.similarities)
        # The language was taken out of the text, so it has to be matched here.
        merit = similarity - hp.LANGUAGE_TIER_PENALTY * self._language_gaps(reading)
        merit[np.array(self.card_languages) == language_of(reading)] += hp.SAME_LANGUAGE_BONUS
        wanted = {model.name: float(abilities.of(model)[GENERAL]) for model in models}

        def nearest_record(rows: Ints) -> int:
            names = table.texts("model", rows)
            gaps = hp.OTHER_MODEL_PENALTY + np.abs(abilities.general(names)[:, None] - [*wanted.values()]).min(axis=1)
            gaps[[name in wanted for name in names]] = 0
            gaps[~_have_metric(table, rows, reading)] += hp.OTHER_METRIC_PENALTY
            return int(rows[np.argmin(gaps)])

        found: dict[str, Precedent] = {}
        for card in np.argsort(-merit)[: hp.NEARBY_CARDS].tolist():
            rows = np.flatnonzero(table.cards == card)
            if found.keys() >= set(table.texts("family", rows)):
                continue
            precedent = table.precedent(nearest_record(rows), float(similarity[card]))
            found.setdefault(precedent.family, precedent)
            if len(found) == count:
                break
        return list(found.values())

    def _language_gaps(self, reading: Reading) -> Floats:
        return np.abs(self._card_rarities - languages.rarity(reading.facts.languages))

    def families_like(self, table: RecordTable, reading: Reading, key: str) -> int:
        """Count the families among the nearby cards that were measured with about this reading's value of `key`."""
        nearby = np.argsort(-closeness(reading.similarities))[: hp.NEARBY_CARDS]
        if key == "options":
            asked = reading.options or 0
            options = self.card_options[nearby]
            nearby = nearby[(options >= asked / hp.LIKE_OPTIONS_RATIO) & (options <= asked * hp.LIKE_OPTIONS_RATIO)]
        elif key == "language":
            nearby = nearby[self._language_gaps(reading)[nearby] <= hp.LIKE_LANGUAGE_TIERS]
        rows = np.flatnonzero(np.isin(table.cards, nearby))
        if key == "metric":
            rows = rows[_have_metric(table, rows, reading)]
        elif key == "shots":
            shots = np.array([float(text or "nan") for text in table.texts("shots", rows)])
            ratios = (shots + 1) / ((reading.facts.setup.shots or 0) + 1)
            least, most = hp.LIKE_SHOTS_RANGE
            rows = rows[(least <= ratios) & (ratios <= most)]
        return len(set(table.texts("family", rows)))


def _crowding(training: Training) -> NDArray[np.float32]:
    families = np.array([task.family for task in training.cards])
    crowding = []
    for family, reading in zip(families, training.readings, strict=True):
        of_others = np.where(families == family, 0, reading.similarities)
        crowding.append(np.sort(of_others)[:, -hp.CROWDING_CARDS :].mean(axis=1))
    return np.array(crowding, dtype=np.float32)


def _have_metric(table: RecordTable, rows: Ints, reading: Reading) -> Flags:
    return np.array([metric_kind(name) == reading.facts.metric for name in table.texts("metric", rows)], bool)


def _words(text: str) -> str:
    return " ".join(text.casefold().split())


def _hash(reading: Reading) -> str:
    return hashlib.sha256(_words(reading.text.description).encode()).hexdigest()[:16]


def with_usual_options(reading: Reading) -> Reading:
    """Return the reading of a card, with the usual number of options if it is of a choice and gives no number."""
    if reading.options or reading.format != "choice":
        return reading
    return replace(reading, facts=replace(reading.facts, multiple_choice=True))


def language_of(reading: Reading) -> str:
    """Return the languages of a task as one text, by which cards are matched."""
    return "+".join(sorted(reading.facts.languages)) or "English"
