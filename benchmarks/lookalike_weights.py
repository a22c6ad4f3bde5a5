"""Fit `LOOKALIKE_WEIGHTS`, which say how likely a text is to describe the very task of a card.

python benchmarks/lookalike_weights.py

Only half of the families are used, and `precog evaluate --split retold` scores the other half. A known task is asked
for by a retelling of its card, whole and cut short, or by the card itself. A new task is a retelling whose family is
left out of the cards.
"""

import re
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from precog.core.statistics import positions_by_group
from precog.corpus.corpus import shipped_corpus
from precog.forecasting.description.texts import encode_cards, quietly
from precog.forecasting.evaluation.evidence_splits import is_for_tuning
from precog.forecasting.evidence.lookalikes import SIMILARITY_FEATURES, candidates
from precog.forecasting.evidence.precedents import Precedents
from precog.forecasting.model.training import Training
from precog.retrieval.embedders import DEFAULT_EMBEDDER, get_embedder

CARDS_A_FAMILY = 3
NEW_FAMILIES = 0.5
SHORT_SENTENCES = 2
OWN_CARD_WEIGHT = 0.2
RIDGE = 0.01


def main() -> None:
    corpus = shipped_corpus()
    random = np.random.default_rng(0)
    embedder = get_embedder(DEFAULT_EMBEDDER)
    retold = list({task.card: task for task in corpus.tasks.values() if task.paraphrases}.values())
    families = [[retold[row] for row in rows] for rows in positions_by_group([task.family for task in retold])]
    families = [tasks for tasks in families if is_for_tuning(tasks[0].family)]
    new = {tasks[0].family for tasks in families if random.random() < NEW_FAMILIES}
    asked = [tasks[place] for tasks in families for place in random.permutation(len(tasks))[:CARDS_A_FAMILY]]

    rest = corpus.without_families(new)
    cards = {task.card for task in asked}
    unseen = {key: replace(task, paraphrases=()) for key, task in rest.tasks.items() if task.card in cards}
    training = Training.prepare(replace(rest, tasks=rest.tasks | unseen), embedder, quietly)
    places = {task.card: place for place, task in enumerate(training.cards)}
    precedents = Precedents.fit(training)

    examples = []
    for task in asked:
        whole = task.paraphrases[0]
        short = " ".join(re.split(r"(?<=[.?!]) ", whole)[:SHORT_SENTENCES])
        examples += [(task, whole, 1.0), (task, short, 1.0), (task, task.card, OWN_CARD_WEIGHT)]
    readings = training.reader.read(encode_cards([text for _, text, _ in examples], embedder, quietly))
    features = []
    is_right = []
    weights = []
    for (task, _, weight), reading in zip(examples, readings, strict=True):
        found, its_features = candidates(reading, precedents)
        right = [training.cards[card].benchmark == task.benchmark or card == places.get(task.card) for card in found]
        features.append(its_features)
        is_right.append([*right, not any(right)])
        weights.append(weight)

    def cost(coefficients: np.ndarray) -> float:
        odds = np.exp(np.pad(np.array(features) @ coefficients, [(0, 0), (0, 1)]))
        likelihoods = np.sum(odds * is_right, axis=1) / odds.sum(axis=1)
        return float(-np.log(likelihoods) @ weights + RIDGE * coefficients @ coefficients)

    # A closer card must never be less likely.
    count = features[0].shape[1]
    bounds = [(0, None) if place in SIMILARITY_FEATURES else (None, None) for place in range(count)]
    found = minimize(cost, np.zeros(count), method="L-BFGS-B", bounds=bounds)
    print(f"LOOKALIKE_WEIGHTS = {tuple(found.x.round(2).tolist())}")
    print(f"mean log loss {found.fun / sum(weights):.3f} on {len(weights):,} texts")


if __name__ == "__main__":
    main()
