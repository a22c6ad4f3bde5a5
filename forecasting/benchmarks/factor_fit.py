"""Learn the models' factors by variational Bayesian matrix factorisation.

    logit(score) = the column's level + its loadings . the run's features + noise

A column is one task under one metric. Each round updates the Gaussian posterior of every column's loadings given the
models, and then that of every model's factors given the columns. The priors of both are learned too, so factors that
the scores don't need shrink away. The noise is Student's t, with a variance for each column.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from precog.core.parsing.setups import read_setup
from precog.core.records import IMPORTED
from precog.core.statistics import Floats, Ints
from precog.corpus.corpus import Corpus
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.factors import ModelFactors, stated_features
from precog.forecasting.model.abilities import Abilities
from precog.forecasting.model.columns import columns_of
from precog.forecasting.model.model_facts import model_facts, release_year
from precog.forecasting.regression.gaussian_process import label_codes, same
from precog.forecasting.regression.logits import LogitScale

# A row of a design matrix holds a 1 for the level, then the factors, then the stated features.
_FACTORS = slice(1, 1 + hp.FACTORS)


@dataclass(frozen=True)
class ColumnLoadings:
    """Each column's loadings on the factors, and its noise variance. `of_record` is the column of each record."""

    of_record: Ints
    values: Floats
    noise: Floats


class _Factorisation:
    """The records as arrays, and the present state of the fit."""

    def __init__(self, corpus: Corpus, abilities: Abilities) -> None:
        records = corpus.records
        self.models = [corpus.models[name] for name in abilities.names]
        places = {name: place for place, name in enumerate(abilities.names)}
        runs = [(record.model, read_setup(record.setup, record.shots)) for record in records]
        distinct_runs = list(dict.fromkeys(runs))
        self.run = label_codes(runs)
        self.model_of_run = np.array([places[name] for name, _ in distinct_runs])
        self.stated = np.array([stated_features(corpus.models[name], setup) for name, setup in distinct_runs])
        self.column = label_codes(columns_of(corpus))
        scale = LogitScale([corpus.tasks[record.task].lower_is_better for record in records])
        self.logits = scale.logits([record.score for record in records])
        self._weigh(label_codes(map(corpus.family_of, records)))

        _, recent, _ = abilities.years
        self.facts = np.array([model_facts(model, release_year(model, recent)) for model in self.models], dtype=float)
        kinship = hp.FACT_DEVIATION**2 * self.facts @ self.facts.T + hp.FACTOR_KIN_VARIANCE * np.eye(len(self.models))
        kinship += hp.FACTOR_KIN_VARIANCE * same(model.maker for model in self.models)
        kinship += hp.FACTOR_KIN_VARIANCE * same(model.line for model in self.models)
        # Published models were chosen for being good. A lab's own may be far from its peers, and is believed.
        self.is_imported = np.array([record.source.startswith(IMPORTED) for record in records])
        is_own_model = np.bincount(self.model_of_run[self.run], ~self.is_imported) == 0
        kinship += hp.OWN_MODEL_KIN_VARIANCE * np.diag(is_own_model)
        self.model_precision = np.linalg.inv(kinship)

        # The abilities are a good start. The other factors need only differ from zero to be able to grow.
        self.factors = np.random.default_rng(0).normal(0, hp.STARTING_FACTOR_SIZE, (len(self.models), hp.FACTORS))
        self.factors[:, 0] = abilities.learned[:, 0]
        self.factors[:, 1 : abilities.learned.shape[1]] += hp.STARTING_SKILL_SIZE * abilities.learned[:, 1:]
        self.factor_covariances = np.zeros((len(self.models), hp.FACTORS, hp.FACTORS))
        self.factor_spread = np.eye(hp.FACTORS)
        size = 1 + hp.FACTORS + self.stated.shape[1]
        self.loading_means = np.eye(size)[1]
        self.first_covariance = np.diag([hp.LEVEL_VARIANCE, *[hp.STARTING_LOADING_VARIANCE] * (size - 1)])
        self.loading_covariance = self.first_covariance
        self.noise = np.full(self.column.max() + 1, hp.COLUMN_NOISE)
        self.trust = np.ones(len(records))

    def _weigh(self, family: Ints) -> None:
        """Twenty translations of one test, or five reports of one run, are not independent evidence."""
        model = self.model_of_run[self.run]
        in_family = label_codes(zip(family.tolist(), model.tolist(), strict=True))
        in_column = label_codes(zip(self.column.tolist(), model.tolist(), strict=True))
        self.weights_for_models = np.bincount(in_family)[in_family] ** -0.5
        self.weights_for_columns = np.bincount(in_column)[in_column] ** -0.5
        family_of_column = family[np.unique(self.column, return_index=True)[1]]
        self.column_weights = np.minimum(np.bincount(self.column), hp.FULL_COLUMN_RECORDS).astype(float)
        self.column_weights /= np.bincount(family_of_column)[family_of_column] ** hp.FAMILY_DISCOUNT

    def _table(self, values: Floats) -> Any:
        """Return the sum of the records' values for each column and run, as a sparse matrix."""
        return sparse.csr_matrix((values, (self.column, self.run)))

    def _design(self) -> tuple[Floats, Floats]:
        """Return each run's row of the design matrix, and the expectation of its outer product, flattened."""
        design = np.column_stack([np.ones(len(self.stated)), self.factors[self.model_of_run], self.stated])
        products = design[:, :, None] * design[:, None]
        products[:, _FACTORS, _FACTORS] += self.factor_covariances[self.model_of_run]
        return design, products.reshape(len(design), -1)

    def update_columns(self) -> None:
        """Update each column's loadings, and then their prior."""
        design, products = self._design()
        size = design.shape[1]
        precisions = self.weights_for_columns * self.trust / self.noise[self.column]
        prior_precision = np.linalg.inv(self.loading_covariance)
        self.covariances = np.linalg.inv((self._table(precisions) @ products).reshape(-1, size, size) + prior_precision)
        moments = self._table(precisions * self.logits) @ design + prior_precision @ self.loading_means
        self.loadings = np.einsum("cij,cj->ci", self.covariances, moments)

        weights = self.column_weights
        self.loading_means = weights @ self.loadings / weights.sum()
        deviations = self.loadings - self.loading_means
        scatter = (deviations.T * weights) @ deviations + np.tensordot(weights, self.covariances, 1)
        scatter += hp.FACTOR_PRIOR_COUNT * self.first_covariance
        self.loading_covariance = scatter / (weights.sum() + hp.FACTOR_PRIOR_COUNT)
        # Published scores are selected, so a column's level must say nothing about its models.
        self.loading_covariance[0, :] = self.loading_covariance[:, 0] = self.first_covariance[0]

    def update_models(self) -> None:
        """Update each model's factors, with a prior from what its kin predict for it."""
        design, _ = self._design()
        size = design.shape[1]
        design[:, _FACTORS] = 0
        precisions = self.weights_for_models * self.trust / self.noise[self.column]
        products = (self.loadings[:, :, None] * self.loadings[:, None] + self.covariances).reshape(-1, size**2)
        normal = (self._table(precisions).T @ products).reshape(-1, size, size)[:, _FACTORS]
        moments = (self._table(precisions * self.logits).T @ self.loadings)[:, _FACTORS]
        moments -= np.einsum("rij,rj->ri", normal, design)

        kin_precision = np.diag(self.model_precision)[:, None]
        from_kin = self.factors - self.model_precision @ self.factors / kin_precision
        spread_precision = np.linalg.inv(self.factor_spread)
        model_normal = kin_precision[:, None] * spread_precision
        model_moments = kin_precision * from_kin @ spread_precision
        np.add.at(model_normal, self.model_of_run, normal[:, :, _FACTORS])
        np.add.at(model_moments, self.model_of_run, moments)
        self.factor_covariances = np.linalg.inv(model_normal)
        self.factors = np.einsum("mij,mj->mi", self.factor_covariances, model_moments)

        surprises = self.model_precision @ self.factors / kin_precision
        scatter = (kin_precision * surprises).T @ surprises
        scatter += np.tensordot(kin_precision[:, 0], self.factor_covariances, 1)
        scatter += hp.FACTOR_PRIOR_COUNT * np.eye(hp.FACTORS)
        self.factor_spread = scatter / (len(self.models) + hp.FACTOR_PRIOR_COUNT)

    def update_noise(self) -> None:
        """Update each column's noise, and trust a record less the further it lies from its fit."""
        design, products = self._design()
        squares = (self.logits - np.sum(self.loadings[self.column] * design[self.run], axis=1)) ** 2
        counts = np.bincount(self.column)
        all_products = self._table(np.ones(len(self.logits))) @ products
        doubts = np.sum(self.covariances.reshape(len(counts), -1) * all_products, axis=1)
        totals = np.bincount(self.column, self.trust * squares) + doubts + hp.NOISE_PRIOR_RECORDS * hp.COLUMN_NOISE
        self.noise = totals / (counts + hp.NOISE_PRIOR_RECORDS)
        relative = (squares + (doubts / counts)[self.column]) / self.noise[self.column]
        self.trust = (hp.DEGREES_OF_FREEDOM + 1) / (hp.DEGREES_OF_FREEDOM + relative)
        self.trust[self.is_imported] = 1


def fit_factors(corpus: Corpus, abilities: Abilities) -> tuple[ModelFactors, ColumnLoadings]:
    """Return the factors of every scored model, and the loadings of every column. `abilities` are the first guess."""
    state = _Factorisation(corpus, abilities)
    for _ in range(hp.FACTOR_ROUNDS):
        state.update_columns()
        state.update_models()
        state.update_noise()
    state.update_columns()

    duals = state.model_precision @ state.factors
    fact_effects = hp.FACT_DEVIATION**2 * state.facts.T @ duals
    residuals = state.factors - state.facts @ fact_effects
    # A model with few scores was drawn towards its peers, so its own doubt counts too.
    peer_covariance = residuals.T @ residuals / len(residuals) + state.factor_covariances.mean(axis=0)
    # Across models, a setup is mixed up with who chose it. The abilities took its effects from one model run two ways.
    loading_means = state.loading_means[1:].copy()
    loading_means[hp.FACTORS : hp.FACTORS + len(abilities.setup_effects)] = abilities.setup_effects
    factors = ModelFactors(
        names=list(abilities.names),
        means=state.factors,
        covariances=state.factor_covariances,
        fact_effects=fact_effects,
        maker_effects=_kin_effects([model.maker for model in state.models], duals),
        line_effects=_kin_effects([model.line for model in state.models], duals),
        peer_covariance=peer_covariance,
        years=abilities.years,
        loading_means=loading_means,
        loading_covariance=state.loading_covariance[1:, 1:],
    )
    return factors, ColumnLoadings(state.column, state.loadings[:, _FACTORS], state.noise)


def _kin_effects(labels: list[str | None], duals: Floats) -> dict[str, list[float]]:
    members = np.array(labels)
    totals = {label: duals[members == label].sum(axis=0) for label in sorted(filter(None, set(labels)))}
    return {label: (hp.FACTOR_KIN_VARIANCE * total).round(4).tolist() for label, total in totals.items()}
