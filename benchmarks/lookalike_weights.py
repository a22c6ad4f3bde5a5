"""Fit `LOOKALIKE_WEIGHTS`, which say how likely a text is to describe a card's very task, or a variant of it.

python benchmarks/lookalike_weights.py

Only half of the families are used, and `precog evaluate --split retold` scores the other half. Some of their families
and variants are left out of the cards, to stand for new ones. Each task is asked for by a retelling of its card, whole
and cut short, and by the card itself.
"""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from precog.core.statistics import positions_by_group
from precog.corpus.corpus import shipped_corpus
from precog.forecasting.benchmarks.records import NO_CARD, RecordTable
from precog.forecasting.benchmarks.variants import parents
from precog.forecasting.description.texts import encode_cards, quietly
from precog.forecasting.evaluation.evidence_splits import is_for_tuning
from precog.forecasting.evidence.lookalikes import FAME_FEATURE, SIMILARITY_FEATURES, benchmark_row, candidates
from precog.forecasting.evidence.precedents import Precedents, language_of
from precog.forecasting.model.training import Training
from precog.retrieval.embedders import DEFAULT_EMBEDDER, get_embedder

CARDS_A_FAMILY = 3
NEW_FAMILIES = 0.5
NEW_VARIANTS = 0.4
SHORT_SENTENCES = 2
OWN_CARD_WEIGHT = 0.3
# Of the texts that name no benchmark, these shares are taken to describe a known one, a variant of one, or neither.
SHARES = {"known": 0.4, "variant": 0.1, "new": 0.5}
RIDGE = 0.01


def main() -> None:
    corpus = shipped_corpus()
    random = np.random.default_rng(0)
    embedder = get_embedder(DEFAULT_EMBEDDER)
    retold = list({task.card: task for task in corpus.tasks.values() if task.paraphrases}.values())
    families = [[retold[row] for row in rows] for rows in positions_by_group([task.family for task in retold])]
    families = [tasks for tasks in families if is_for_tuning(tasks[0].family)]
    asked = [tasks[place] for tasks in families for place in random.permutation(len(tasks))[:CARDS_A_FAMILY]]
    new = {tasks[0].family for tasks in families if random.random() < NEW_FAMILIES}
    parent_of = parents(corpus)
    variants = sorted({task.benchmark for task in asked if task.benchmark != parent_of[task.family]})
    new_variants = {benchmark for benchmark in variants if random.random() < NEW_VARIANTS}

    rest = corpus.without_families(new).where(lambda record: corpus.tasks[record.task].benchmark not in new_variants)
    cards = {task.card for task in asked}
    unseen = {key: replace(task, paraphrases=()) for key, task in rest.tasks.items() if task.card in cards}
    training = Training.prepare(replace(rest, tasks=rest.tasks | unseen), embedder, quietly)
    places = {task.card: place for place, task in enumerate(training.cards)}
    tasks = [rest.tasks[record.task] for record in rest.records]
    table = RecordTable.of(rest.records, tasks, [places.get(task.card, NO_CARD) for task in tasks])
    precedents = Precedents.fit(training)

    examples = []
    for task in asked:
        kind = "known" if task.card in places else "new" if task.family in new else "variant"
        weight = table.fame[places[task.card]] if kind == "known" else 1.0
        whole = task.paraphrases[0]
        short = " ".join(re.split(r"(?<=[.?!]) ", whole)[:SHORT_SENTENCES])
        texts = [(whole, weight), (short, weight), (task.card, OWN_CARD_WEIGHT * weight if kind == "known" else weight)]
        examples += [(task, kind, *text) for text in texts]
    totals = Counter()
    for _, kind, _, weight in examples:
        totals[kind] += weight
    weights = np.array([len(examples) * SHARES[kind] * weight / totals[kind] for _, kind, _, weight in examples])

    readings = training.reader.read(encode_cards([text for _, _, text, _ in examples], embedder, quietly))
    features = []
    is_right = []
    for (task, kind, _, _), reading in zip(examples, readings, strict=True):
        found, its_features = candidates(reading, language_of(reading), precedents, table)
        theirs = [tasks[benchmark_row(card, table)] for card in found]
        is_same = np.array([other.benchmark == task.benchmark or other.card == task.card for other in theirs])
        is_kin = np.array([kind == "variant" and other.family == task.family for other in theirs])
        right = np.column_stack([is_same, is_kin]).ravel()
        features.append(its_features)
        is_right.append([*right, not right.any()])
    design = np.array(features)
    count = design.shape[-1]

    def by_relation(coefficients: np.ndarray) -> np.ndarray:
        # Famous benchmarks are built on as much as they are asked about, though the corpus's variants don't show it.
        rows = coefficients.reshape(2, count).copy()
        rows[1, FAME_FEATURE] = rows[0, FAME_FEATURE]
        return rows

    def cost(coefficients: np.ndarray) -> float:
        logits = (design @ by_relation(coefficients).T).reshape(len(design), -1)
        odds = np.exp(np.pad(logits, [(0, 0), (0, 1)]))
        likelihoods = np.sum(odds * is_right, axis=1) / odds.sum(axis=1)
        return float(-np.log(likelihoods) @ weights + RIDGE * coefficients @ coefficients)

    # A closer card must never be less likely.
    bounds = [(0, None) if place in SIMILARITY_FEATURES else (None, None) for place in range(count)] * 2
    found = minimize(cost, np.zeros(2 * count), method="L-BFGS-B", bounds=bounds, options={"maxfun": 10**5})
    print(f"LOOKALIKE_WEIGHTS = {tuple(map(tuple, by_relation(found.x).round(2).tolist()))}")
    print(f"mean log loss {found.fun / weights.sum():.3f} on {len(weights):,} texts")


if __name__ == "__main__":
    main()
