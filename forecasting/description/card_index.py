"""How much a text resembles each card that was fitted on: in its words, its meaning and its demands."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description.texts import Text
from precog.retrieval.embedders import Vectors, compact, unit

# The three similarities: of TF-IDF vectors, of embeddings, and of the embeddings that were tuned to predict ratings.
WORDS, MEANING, DEMANDS = range(3)
# Words that tell who wrote a description, or how, rather than what the task is.
_STOP_WORDS = frozenset(
    "a about also am an and are as at be been but by can do does for from get gets going had has have here how i if "
    "in into is it its just ll m me my of on or our plan planning re s so t than that the their them then there "
    "these they this to us ve was we were what when where which while will with would you your".split()
)


def _terms(text: Text) -> Counter[str]:
    """Count the words of a text, and its pairs of adjacent words."""
    words = [word for word in re.findall(r"\w+", text.masked) if word not in _STOP_WORDS]
    return Counter([*words, *map(" ".join, pairwise(words))])


@dataclass(eq=False)
class CardIndex:
    """The cards' TF-IDF vectors and embeddings. Each is the mean of its wordings, which evens out their style.

    TF-IDF is done here because importing scikit-learn takes longer than a forecast.
    """

    vocabulary: list[str]
    rarities: Floats
    """The inverse document frequency of each term."""
    starts: NDArray[np.int32]
    """Term `t` has the weights `weights[starts[t]:starts[t + 1]]` in the cards at those places of `cards`."""
    cards: NDArray[np.int32]
    weights: NDArray[np.float16]
    meanings: NDArray[np.int8]
    demands: NDArray[np.int8]

    @classmethod
    def fit(cls, wordings: Sequence[Sequence[Text]]) -> "CardIndex":
        """Index the cards, each given as its wordings. Terms that only one card has are dropped."""
        counts = [sum(map(_terms, texts), Counter[str]()) for texts in wordings]
        in_cards = Counter(term for count in counts for term in count)
        vocabulary = sorted(term for term, number in in_cards.items() if number > 1)
        places = {term: place for place, term in enumerate(vocabulary)}
        rarities = 1 + np.log((1 + len(counts)) / (1 + np.array([in_cards[term] for term in vocabulary])))
        card_terms, card_weights = zip(*(_tf_idf(count, places, rarities) for count in counts), strict=True)
        terms = np.concatenate(card_terms)
        order = np.argsort(terms, kind="stable")
        return cls(
            vocabulary,
            rarities,
            np.searchsorted(terms[order], np.arange(len(vocabulary) + 1)).astype(np.int32),
            np.repeat(np.arange(len(counts), dtype=np.int32), [len(found) for found in card_terms])[order],
            np.concatenate(card_weights)[order].astype(np.float16),
            compact(np.array([np.mean([text.meaning for text in texts], axis=0) for texts in wordings])),
            compact(np.array([np.mean([text.demands for text in texts], axis=0) for texts in wordings])),
        )

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.vocabulary)}

    @cached_property
    def _vectors(self) -> tuple[Vectors, Vectors]:
        return unit(self.meanings), unit(self.demands)

    def similarities(self, texts: Sequence[Text]) -> Floats:
        """Return the cosines between texts and cards in words, meaning and demands, of shape (texts, 3, cards)."""
        result = np.zeros((len(texts), 3, len(self.meanings)))
        for row, text in enumerate(texts):
            for term, weight in zip(*_tf_idf(_terms(text), self._places, self.rarities), strict=True):
                span = slice(self.starts[term], self.starts[term + 1])
                result[row, WORDS, self.cards[span]] += weight * self.weights[span].astype(float)
        meanings, demands = self._vectors
        result[:, MEANING] = np.array([text.meaning for text in texts]) @ meanings.T
        result[:, DEMANDS] = np.array([text.demands for text in texts]) @ demands.T
        return result

    def among_cards(self) -> Floats:
        """Return the cosines between the cards themselves, of shape (cards, 3, cards)."""
        from scipy.sparse import csr_matrix

        shape = (len(self.vocabulary), len(self.meanings))
        by_term = csr_matrix((self.weights.astype(float), self.cards, self.starts), shape)
        dense = [vectors.astype(float) @ vectors.T for vectors in self._vectors]
        return np.stack([(by_term.T @ by_term).toarray(), *dense], axis=1)


def _tf_idf(count: Counter[str], places: dict[str, int], rarities: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Return the places of the known terms, and their sublinear TF-IDF weights scaled to unit length."""
    known = [term for term in count if term in places]
    terms = np.array([places[term] for term in known], dtype=np.intp)
    weights = (1 + np.log([count[term] for term in known])) * rarities[terms]
    return terms, weights / max(float(np.linalg.norm(weights)), 1e-9)


def text_kernel(similarities: Floats, weights: Sequence[float], sharpness: float) -> Floats:
    """Return a kernel of shape (texts, cards) from similarities of shape (texts, 3, cards).

    It is a weighted sum of a linear kernel on the words and a radial kernel, exp(sharpness * (cosine - 1)), on each of
    the two embeddings.
    """
    words, meaning, demands = weights
    return np.asarray(
        words * similarities[:, WORDS]
        + meaning * np.exp(sharpness * (similarities[:, MEANING] - 1))
        + demands * np.exp(sharpness * (similarities[:, DEMANDS] - 1))
    )


def closeness(similarities: Floats) -> Floats:
    """Return one figure for each card, from about 0 to 1, that says how good a precedent it is."""
    return np.asarray(np.array(hp.CLOSENESS_WEIGHTS) @ similarities)
