"""Forecast a task that is built on a known benchmark, its parent.

In logits, with `parent` the model's score on the parent and `described` the forecast from the description alone:

    variant = described + weights . [parent - described, 1, the variant's `demands` less the parent's]

The weights and the spread of what is left are learned from the corpus's own variants.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from precog.core.parsing.setups import read_setup
from precog.core.statistics import Floats, positions_by_group
from precog.corpus.corpus import Corpus
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.known import KnownBenchmarks, Target
from precog.forecasting.benchmarks.records import NO_CARD
from precog.forecasting.description import languages, scales
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.calibration import directions
from precog.forecasting.model.training import Training
from precog.forecasting.regression.logits import LogitScale


def parents(corpus: Corpus) -> dict[str, str]:
    """Return the benchmark that stands as the parent of each family's others: the one with the most records."""
    counts = Counter((corpus.family_of(record), corpus.tasks[record.task].benchmark) for record in corpus.records)
    return {family: benchmark for (family, benchmark), _ in reversed(counts.most_common())}


def demands(reading: Reading) -> list[float]:
    """Return the facts in which a variant may differ from its parent."""
    return [reading.ratings[scales.OVERALL], languages.rarity(reading.facts.languages), reading.chance / 100]


@dataclass(eq=False)
class VariantModel:
    """The weights of the formula in this module's docstring."""

    weights: Floats
    variance: float
    """Of a variant's logit around the formula."""
    card_demands: Floats
    """The `demands` of each card."""

    @classmethod
    def fit(cls, training: Training, held_out: Floats, known: KnownBenchmarks) -> "VariantModel":
        """Learn from the sampled records of variants. `held_out` has their forecasts from the description alone."""
        prior_weights = np.array(hp.VARIANT_WEIGHTS)
        model = cls(prior_weights, hp.VARIANT_VARIANCE, np.array([demands(reading) for reading in training.readings]))
        sample = training.sample
        scale = LogitScale(directions(sample.questions))
        described = scale.logits(held_out)
        errors = scale.logits(sample.scores) - described
        parent_of = parents(training.corpus)
        inputs = [np.zeros((0, len(prior_weights)))]
        rows = []
        weights: list[float] = []
        for places in positions_by_group(sample.families):
            parent = parent_of[sample.families[places[0]]]
            records = {place: training.records[sample.places[place]] for place in places.tolist()}
            variants = [p for p, record in records.items() if training.corpus.tasks[record.task].benchmark != parent]
            if not variants:
                continue
            target = known.target("", parent, frozenset(), None)
            models = [sample.questions[place].match.model for place in variants]
            setups = [read_setup(records[place].setup, records[place].shots) for place in variants]
            # The variants' own records would tell the parent's process the answers.
            on_parent = known.predict(target, models, setups, with_variants=False).means
            readings = [sample.questions[place].reading for place in variants]
            inputs.append(model.inputs(known, target, readings, on_parent - described[variants]))
            rows += variants
            weights += [min(1, hp.RECORDS_A_FAMILY / len(variants))] * len(variants)
        return model._refitted(np.vstack(inputs), errors[rows], np.array(weights))

    @property
    def level_variance(self) -> float:
        """Return the part of the variance that all models on one variant share."""
        return hp.VARIANT_LEVEL_SHARE * self.variance

    def _refitted(self, inputs: Floats, errors: Floats, weights: Floats) -> "VariantModel":
        """Minimise the absolute error, by reweighted ridge regression towards the present weights."""
        penalty = hp.VARIANT_PRIOR_RECORDS * np.eye(len(self.weights))
        fitted: np.ndarray = self.weights
        for _ in range(hp.VARIANT_ROUNDS):
            weighted = inputs.T * weights / np.maximum(np.abs(errors - inputs @ fitted), hp.VARIANT_LEAST_ERROR)
            fitted = np.linalg.solve(weighted @ inputs + penalty, weighted @ errors + penalty @ self.weights)
        squares = weights @ (errors - inputs @ fitted) ** 2 + hp.VARIANT_PRIOR_RECORDS * self.variance
        return VariantModel(fitted, float(squares / (weights.sum() + hp.VARIANT_PRIOR_RECORDS)), self.card_demands)

    def inputs(self, known: KnownBenchmarks, parent: Target, readings: list[Reading], gaps: Floats) -> Floats:
        """Return what the weights multiply. `gaps` are the logits on the parent less those from the description."""
        return np.column_stack([gaps, np.ones(len(gaps)), self.differences(known, parent, readings)])

    def differences(self, known: KnownBenchmarks, parent: Target, readings: list[Reading]) -> Floats:
        """Return each reading's `demands` less those of the parent's card, or zeros if it has no card."""
        own = np.array([demands(reading) for reading in readings])
        cards = known.table.cards[parent.rows]
        cards = cards[cards != NO_CARD]
        return np.asarray(own - self.card_demands[cards].mean(axis=0)) if len(cards) else np.zeros_like(own)
