"""Which known benchmark, if any, a description is of.

A conditional logit gives each of the closest cards two probabilities: that it is the very task that is described, and
that the task is a variant of it. The rest is left to a task that is unrelated to the corpus's.
"""

import re
from typing import NamedTuple

import numpy as np

from precog.core.statistics import Floats, Ints
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.records import RecordTable
from precog.forecasting.description import scales
from precog.forecasting.description.card_index import closeness
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.precedents import Precedents, language_of

SIMILARITY_FEATURES = range(1, 4)
FAME_FEATURE = 8
_MOST_SHARED_NUMBERS = 2
_TELLS_OF_A_CHANGE = re.compile(
    r"\b(?:(?:translat|perturb|rephras|paraphras|reword|modifi|alter|corrupt|obfuscat|shuffl|replac|swapp|renam|insert"
    r"|convert|adapt|add|remov)ed|rewritten|rewrote|we (?:translate|perturb|rewrite|modify|replace|swap|add|insert)"
    r"|variant|harder|easier|distract(?:ing|or)s?|irrelevant|misleading|typos)\b",
    re.IGNORECASE,
)


class Lookalike(NamedTuple):
    """The probability that a text describes a benchmark, or else a variant of it."""

    benchmark: str
    is_variant: bool
    chance: float


def candidates(reading: Reading, precedents: Precedents, table: RecordTable) -> tuple[Ints, Floats]:
    """Return the closest cards, and for each the features that `hp.LOOKALIKE_WEIGHTS` multiply."""
    same_language = np.array(precedents.card_languages) == language_of(reading)
    close = closeness(reading.similarities)
    cards = np.argsort(-(close + hp.SAME_LANGUAGE_BONUS * same_language))[: hp.LOOKALIKE_CARDS]
    stated_options = reading.facts.options if reading.options else None
    options = precedents.card_options[cards]
    numbers = _numbers_in(reading.text.description)
    shared_numbers = [len(numbers & _numbers_in(precedents.card_texts[card])) for card in cards]
    features = [
        np.ones(len(cards)),
        *reading.similarities[:, cards],
        np.full(len(cards), close[cards].mean()),
        ~same_language[cards],
        (options > 0) & (options != stated_options) if stated_options else np.zeros(len(cards)),
        np.full(len(cards), np.log(len(reading.text.description.split()))),
        np.log(table.fame[cards]),
        *precedents.card_crowding[cards].T,
        _demand_gaps("context", reading, precedents)[cards],
        np.minimum(shared_numbers, _MOST_SHARED_NUMBERS),
    ]
    return cards, np.column_stack(features)


def _numbers_in(text: str) -> set[str]:
    """Return the numbers of two digits or more, such as a count of items, which tell similar tasks apart."""
    return {number.replace(",", "") for number in re.findall(r"\d[\d,]*\d", text)}


def _demand_gaps(name: str, reading: Reading, precedents: Precedents) -> Floats:
    place = scales.DEMANDS.index(name)
    return np.asarray(np.abs(precedents.card_demands[:, place] - reading.ratings[place]))


def benchmark_row(card: int, table: RecordTable) -> int:
    """Return a row of the card's benchmark. Where several share the card, the one with the most records is meant."""
    rows = np.flatnonzero(table.cards == card)
    benchmarks = table.codes("benchmark", rows)
    return int(rows[np.argmax(np.bincount(benchmarks)[benchmarks])])


def lookalikes(reading: Reading, precedents: Precedents, table: RecordTable) -> list[Lookalike]:
    """Return what the text may describe, likeliest first."""
    if (card := precedents.card_in_the_words_of(reading)) is not None:
        return [Lookalike(table.text("benchmark", benchmark_row(card, table)), False, 1.0)]
    cards, features = candidates(reading, precedents, table)
    # A wrong match costs more than a right one gains where a benchmark has few scores, so fame counts once more.
    priors = hp.LOOKALIKE_PRIOR_ODDS * table.fame[cards]
    other_level = np.maximum(_demand_gaps("expertise", reading, precedents)[cards] - hp.EXPERTISE_SLACK, 0)
    priors *= np.exp(-hp.EXPERTISE_PENALTY * other_level)
    odds = priors[:, None] * np.exp(features @ np.transpose(hp.LOOKALIKE_WEIGHTS))
    chances = odds / (1 + odds.sum())
    # A few words of change hardly lower a similarity, but they say that the task is not the card's own.
    if _TELLS_OF_A_CHANGE.search(reading.text.description):
        is_changed = [not _TELLS_OF_A_CHANGE.search(precedents.card_texts[card]) for card in cards]
        chances += np.outer(hp.CHANGED_SHARE * chances[:, 0] * is_changed, [-1, 1])
    benchmarks = np.array([table.text("benchmark", benchmark_row(card, table)) for card in cards])
    found = []
    for benchmark in dict.fromkeys(benchmarks.tolist()):
        same, variant = chances[benchmarks == benchmark].sum(axis=0).tolist()
        # Taking the least chance off every one keeps a forecast from jumping where a benchmark is dropped.
        kept = (1 - hp.LEAST_LOOKALIKE / max(same + variant, hp.LEAST_LOOKALIKE)) / (1 - hp.LEAST_LOOKALIKE)
        if kept > 0:
            found += [Lookalike(benchmark, False, kept * same), Lookalike(benchmark, True, kept * variant)]
    return sorted(found, key=lambda lookalike: -lookalike.chance)
