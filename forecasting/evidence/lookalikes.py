"""Which known benchmark, if any, a description is of.

A conditional logit gives each of the closest cards a probability of being the very task that is described, and leaves
the rest to a task that the corpus doesn't have.
"""

from collections import defaultdict

import numpy as np

from precog.core.statistics import Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.records import RecordTable
from precog.forecasting.description.card_index import closeness
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.precedents import Precedents, language_of

SIMILARITY_FEATURES = range(1, 4)


def candidates(reading: Reading, precedents: Precedents) -> tuple[Ints, Floats]:
    """Return the closest cards, and for each the features that `hp.LOOKALIKE_WEIGHTS` multiply."""
    same_language = np.array(precedents.card_languages) == language_of(reading)
    close = closeness(reading.similarities)
    cards = np.argsort(-(close + hp.SAME_LANGUAGE_BONUS * same_language))[: hp.LOOKALIKE_CARDS]
    similarities = reading.similarities[:, cards]
    stated_options = reading.facts.options if reading.options else None
    options = precedents.card_options[cards]
    features = [
        np.ones(len(cards)),
        *similarities,
        np.full(len(cards), close[cards].mean()),
        ~same_language[cards],
        (options > 0) & (options != stated_options) if stated_options else np.zeros(len(cards)),
        np.full(len(cards), np.log(len(reading.text.description.split()))),
    ]
    return cards, np.column_stack(features)


def lookalikes(reading: Reading, precedents: Precedents, table: RecordTable) -> dict[int, float]:
    """Return a row of each benchmark that the text may describe, with the probability that it does, largest first."""
    cards, features = candidates(reading, precedents)
    # The weights take every card to be equally likely, but people ask about famous benchmarks most.
    odds = np.exp(features @ hp.LOOKALIKE_WEIGHTS) * table.fame[cards] / table.fame.mean()
    chances: dict[str, float] = defaultdict(float)
    rows: dict[str, int] = {}
    for place in np.argsort(-odds):
        with_card = np.flatnonzero(table.cards == cards[place])
        # Where several benchmarks share a card, the one with the most records is meant.
        benchmarks = table.codes("benchmark", with_card)
        row = int(with_card[np.argmax(np.bincount(benchmarks)[benchmarks])])
        benchmark = table.text("benchmark", row)
        rows.setdefault(benchmark, row)
        chances[benchmark] += odds[place] / (1 + odds.sum())
    # Taking the least chance off every one keeps a forecast from jumping where a benchmark is dropped.
    kept = {rows[name]: (chance - hp.LEAST_LOOKALIKE) / (1 - hp.LEAST_LOOKALIKE) for name, chance in chances.items()}
    return {row: chance for row, chance in sorted(kept.items(), key=lambda pair: -pair[1]) if chance > 0}
