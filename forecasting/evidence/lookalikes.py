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
from precog.forecasting.description.card_index import MEANING, closeness
from precog.forecasting.description.prose.scope import parts_of
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.precedents import Precedents, language_of

SIMILARITY_FEATURES = range(1, 4)
FAME_FEATURE = 4
_MOST_COUNTED = 2
_ENGLISH = "English"
_CHANGE = re.compile(
    r"\b(?:(?:translat|perturb|rephras|paraphras|reword|modifi|alter|corrupt|obfuscat|shuffl|replac|swapp|renam|insert"
    r"|convert|adapt|add|remov)ed|rewritten|rewrote|we (?:translate|perturb|rewrite|modify|replace|swap|add|insert)"
    r"|variant|harder|easier|distract(?:ing|or)s?|irrelevant|misleading|typos)\b",
    re.IGNORECASE,
)


class Lookalike(NamedTuple):
    """The probability that a text describes the task of a benchmark's card, or else a variant of it."""

    benchmark: str
    card: int
    is_variant: bool
    chance: float


def candidates(reading: Reading, language: str, precedents: Precedents, table: RecordTable) -> tuple[Ints, Floats]:
    """Return the closest cards to a text in `language`, each with the features that `hp.LOOKALIKE_WEIGHTS` multiply.

    The features see only the masked text. So the options and the context length can't change what a text looks like,
    and more of either always lowers its forecast.
    """
    same_language = np.array(precedents.card_languages) == language
    close = closeness(reading.similarities)
    cards = np.argsort(-(close + hp.SAME_LANGUAGE_BONUS * same_language))[: hp.LOOKALIKE_CARDS]
    # A benchmark may have several cards, and each tells only some of its facts.
    benchmarks = _benchmarks_of(cards, table)
    texts = [" ".join(precedents.card_texts[card] for card in cards[benchmarks == name]) for name in benchmarks]
    numbers = _numbers_in(reading.text.masked)
    names = _names_in(reading)
    context = scales.DEMANDS.index("context")
    features = [
        np.ones(len(cards)),
        *reading.similarities[:, cards],
        np.log(table.fame[cards]),
        np.full(len(cards), close[cards].mean()),
        ~same_language[cards],
        *precedents.card_crowding[cards].T,
        np.abs(precedents.card_demands[cards, context] - reading.ratings[context]),
        [min(len(numbers & _numbers_in(text)), _MOST_COUNTED) for text in texts],
        [min(sum(name not in text.casefold() for name in names), _MOST_COUNTED) for text in texts],
    ]
    return cards, np.column_stack(features)


def _numbers_in(text: str) -> set[str]:
    """Return the numbers of two digits or more, such as a count of items, which tell similar tasks apart."""
    return {number.replace(",", "") for number in re.findall(r"\d[\d,]*\d", text)}


def _names_in(reading: Reading) -> set[str]:
    """Return the words with a capital inside a sentence. One such as `Verilog` can make it quite another task."""
    names = re.findall(r"(?<=[a-z,] )[A-Z][A-Za-z]+", parts_of(reading.text.description).own)
    return set(map(str.casefold, names)) & set(re.findall(r"\w+", reading.text.masked.casefold()))


def benchmark_row(card: int, table: RecordTable) -> int:
    """Return a row of the card's benchmark. Where several share the card, the one with the most records is meant."""
    rows = np.flatnonzero(table.cards == card)
    benchmarks = table.codes("benchmark", rows)
    return int(rows[np.argmax(np.bincount(benchmarks)[benchmarks])])


def _benchmarks_of(cards: Ints, table: RecordTable) -> np.ndarray:
    return np.array([table.text("benchmark", benchmark_row(card, table)) for card in cards])


def lookalikes(reading: Reading, precedents: Precedents, table: RecordTable) -> list[Lookalike]:
    """Return what the text may describe, likeliest first."""
    if (card := precedents.card_in_the_words_of(reading)) is not None:
        return [Lookalike(table.text("benchmark", benchmark_row(card, table)), card, False, 1.0)]
    language = language_of(reading)
    found = _in_language(reading, language, precedents, table)
    if language != _ENGLISH:
        # Unless the task is known in its own language, it may be an English one in translation.
        found = [each for each in found if precedents.card_languages[each.card] == language]
        rest = 1 - sum(each.chance for each in found)
        in_english = _in_language(reading, _ENGLISH, precedents, table)
        found += [each._replace(chance=rest * each.chance) for each in in_english]
    return sorted(found, key=lambda lookalike: -lookalike.chance)


def _in_language(reading: Reading, language: str, precedents: Precedents, table: RecordTable) -> list[Lookalike]:
    cards, chances = _chances(reading, language, precedents, table)
    benchmarks = _benchmarks_of(cards, table)
    found = []
    for benchmark in dict.fromkeys(benchmarks.tolist()):
        own = benchmarks == benchmark
        card = int(cards[own][chances[own].sum(axis=1).argmax()])
        same, variant = chances[own].sum(axis=0).tolist()
        # Taking the least chance off every one keeps a forecast from jumping where a benchmark is dropped.
        kept = (1 - hp.LEAST_LOOKALIKE / max(same + variant, hp.LEAST_LOOKALIKE)) / (1 - hp.LEAST_LOOKALIKE)
        if kept > 0:
            found += [Lookalike(benchmark, card, False, kept * same), Lookalike(benchmark, card, True, kept * variant)]
    return found


def _chances(reading: Reading, language: str, precedents: Precedents, table: RecordTable) -> tuple[Ints, Floats]:
    """Return the closest cards, and for each the probabilities of its own task and of a variant."""
    cards, features = candidates(reading, language, precedents, table)
    # A wrong match costs more than a right one gains where a benchmark has few scores, so fame counts once more.
    priors = hp.LOOKALIKE_PRIOR_ODDS * table.fame[cards]
    expertise = scales.DEMANDS.index("expertise")
    other_level = np.abs(precedents.card_demands[cards, expertise] - reading.ratings[expertise]) - hp.EXPERTISE_SLACK
    priors *= np.exp(-hp.EXPERTISE_PENALTY * np.maximum(other_level, 0))
    odds = priors[:, None] * np.exp(features @ np.transpose(hp.LOOKALIKE_WEIGHTS))
    chances = odds / (1 + odds.sum())

    # People model new tasks on famous ones, which the corpus seldom shows. Such a text has the famous task's form, but
    # another subject or other names, and only a number that the two share outweighs that.
    shared_numbers, new_names = features[:, -2:].T
    needed = np.minimum(new_names, 1) * hp.NEW_NAME_MEANING
    kept = np.interp(reading.similarities[MEANING, cards] - needed, hp.LOOKALIKE_MEANINGS, (0, 1))
    chances *= np.where(shared_numbers, 1, kept)[:, None]
    # A few words of change hardly lower a similarity, but they say that the task is not the card's own.
    if tells_of_a_change(reading.text.description):
        is_changed = [not tells_of_a_change(precedents.card_texts[card]) for card in cards]
        chances += np.outer(hp.CHANGED_SHARE * chances[:, 0] * is_changed, [-1, 1])
    return cards, chances


def tells_of_a_change(text: str) -> bool:
    """Say whether a text has a word, such as `rewritten` or `harder`, that sets its task off from another."""
    return bool(_CHANGE.search(text))
