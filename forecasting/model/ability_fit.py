"""Learn abilities from comparisons within tasks, by alternating least squares.

A column is one task under one metric. The score of a model in a column is taken to be

    logit(score) = level[column] + loadings[column] . traits[model, setup] + noise

Each round solves for the models' general abilities, then for each of their skills, and then for the columns' levels
and loadings, with the rest held fixed. Abilities have a normal prior in which models of like size, date, kind, maker
and line are alike; this steadies models with few scores, and places those with none.

A column's level is always solved out, so a task with one model says nothing about that model. This is what keeps out
the selection in published scores, where newer models meet harder tasks.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from precog.core.parsing.setups import read_setup
from precog.core.statistics import Floats, Ints
from precog.corpus.corpus import Corpus
from precog.forecasting import hyperparameters as hp
from precog.forecasting.model.abilities import GENERAL, SKILL_PART, TRAITS, USUAL_LOADINGS, Abilities, circumstances
from precog.forecasting.model.columns import columns_of
from precog.forecasting.model.model_facts import model_facts, release_year, setup_facts
from precog.forecasting.regression.gaussian_process import label_codes, same
from precog.forecasting.regression.logits import LogitScale


@dataclass(frozen=True)
class Loadings:
    """How much each trait is worth in each column. Both arrays have the shape (columns, traits)."""

    places: dict[Hashable, int]
    """The row of each (task, metric)."""
    values: Floats
    reliability: Floats
    """The share of each loading's prior variance that the scores removed, from 0 to 1."""


class _Scores:
    """The records as arrays, with the two least-squares steps. `model` and `column` give each record's numbers."""

    def __init__(self, corpus: Corpus) -> None:
        records = corpus.records
        self.models = [corpus.models[name] for name in dict.fromkeys(record.model for record in records)]
        self.model = label_codes(record.model for record in records)
        self.column = label_codes(columns_of(corpus))
        columns = [(record.task, record.metric) for record in records]
        self.column_places: dict[Hashable, int] = dict(zip(columns, self.column.tolist(), strict=True))
        self.by_model = _indicators(self.model)
        self.by_column = _indicators(self.column).T.tocsr()

        scale = LogitScale([corpus.tasks[record.task].lower_is_better for record in records])
        self.logits = scale.logits([record.score for record in records])
        runs = [(corpus.models[record.model], read_setup(record.setup, record.shots)) for record in records]
        self.setups = np.array([setup_facts(setup, model.kind) for model, setup in runs])
        self.circumstances = np.array([circumstances(model, setup) for model, setup in runs])

        # Twenty translations of one test, or a hundred tests of one leaderboard, are not independent evidence.
        family = label_codes((corpus.family_of(record), record.model) for record in records)
        source = label_codes((record.source, record.model) for record in records)
        weights = _group_totals(family) ** -hp.FAMILY_DISCOUNT
        weights *= np.minimum(1, np.sqrt(hp.SOURCE_WEIGHT / _group_totals(source, weights)))
        self.weights = weights / hp.SCORE_DEVIATION**2
        repeat = label_codes((record.task, record.metric, record.model) for record in records)
        self.repeat_weights = _group_totals(repeat) ** -hp.REPEAT_DISCOUNT / hp.SCORE_DEVIATION**2

        # Only one model run in two ways tells what prompting is worth; across models it is mixed up with their kind.
        shots, chain_of_thought, *_ = self.circumstances.T
        for prompting in (shots, chain_of_thought):
            prompting -= _group_totals(repeat, prompting) / _group_totals(repeat)

    def solve_models(self, design: Any, loadings: Floats, targets: Floats, precision: Floats) -> Floats:
        """Return the coefficients of one trait, by weighted ridge regression with a free level for each column.

        `design` is sparse, of shape (records, coefficients), and `precision` is the coefficients' prior precision.
        `loadings` has each column's loading on the trait.
        """
        scaled = sparse.diags(loadings[self.column]) @ design
        weighted = sparse.diags(self.weights) @ scaled
        sums = self.by_column @ weighted
        totals = self.by_column @ self.weights
        normal = (scaled.T @ weighted - sums.T @ sparse.diags(1 / totals) @ sums).toarray() + precision
        centred = targets - (self.by_column @ (self.weights * targets) / totals)[self.column]
        return np.asarray(linalg.solve(normal, weighted.T @ centred, assume_a="pos"))

    def solve_columns(self, traits: Floats) -> tuple[Floats, Loadings]:
        """Return each column's level and loadings, by a ridge regression on traits of shape (records, traits)."""
        design = np.column_stack([np.ones(len(traits)), traits])
        weighted = design * self.repeat_weights[:, None]
        precision = np.array([hp.LEVEL_PRECISION, *np.array(hp.LOADING_DEVIATIONS) ** -2])
        normal = np.stack([self.by_column @ (weighted * feature[:, None]) for feature in design.T], axis=1)
        covariance = np.linalg.inv(normal + np.diag(precision))
        moments = self.by_column @ (weighted * (self.logits - traits[:, GENERAL])[:, None])
        solution = np.einsum("cij,cj->ci", covariance, moments)
        reliability = 1 - np.einsum("cii->ci", covariance) * precision
        return solution[:, 0], Loadings(self.column_places, solution[:, 1:] + USUAL_LOADINGS, reliability[:, 1:])


def _indicators(codes: Ints) -> Any:
    return sparse.csr_matrix((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _group_totals(codes: Ints, values: Floats | None = None) -> Floats:
    """Return, for each row, the sum of the values in its group, or the size of its group."""
    return np.asarray(np.bincount(codes, values)[codes])


def fit_abilities(corpus: Corpus) -> tuple[Abilities, Loadings]:
    """Return the abilities of the corpus's models and the loadings of its columns, learned from all its records."""
    scores = _Scores(corpus)
    models = scores.models
    years = [release_year(model, 0) for model in models if model.released] or [hp.UNDATED_CORPUS_YEAR]
    facts = np.array([model_facts(model, release_year(model, float(np.median(years)))) for model in models])
    makers = [model.maker for model in models]
    lines = [model.line for model in models]
    precision = np.linalg.inv(
        hp.FACT_DEVIATION**2 * facts @ facts.T
        + hp.MAKER_DEVIATION**2 * same(makers)
        + hp.LINE_DEVIATION**2 * same(lines)
        + hp.MODEL_DEVIATION**2 * np.eye(len(models))
    )
    learned, setup_effects, loadings = _alternate(scores, precision)
    # The prior is a Gaussian process over models, so the effects of facts, makers and lines follow from its duals.
    duals = precision @ learned
    abilities = Abilities(
        names=[model.name for model in models],
        learned=learned,
        setup_effects=setup_effects,
        fact_effects=hp.FACT_DEVIATION**2 * facts.T @ duals,
        maker_effects=_sums_by_label(makers, hp.MAKER_DEVIATION**2 * duals),
        line_effects=_sums_by_label(lines, hp.LINE_DEVIATION**2 * duals),
        years=np.quantile(years, [0, hp.RECENT_RELEASE_LEVEL, 1]).tolist(),
        peer_error=_peer_error(scores, learned[:, GENERAL], facts),
    )
    return abilities, loadings


def _alternate(scores: _Scores, precision: Floats) -> tuple[Floats, Floats, Loadings]:
    """Return the abilities and skills, the setups' effects and the loadings, given the models' prior precision."""
    count = len(scores.models)
    design = sparse.hstack([scores.by_model, scores.setups]).tocsr()
    with_setups = linalg.block_diag(precision, np.diag(np.array(hp.SETUP_DEVIATIONS) ** -2))
    skill_precision = precision / hp.SKILL_VARIANCE_RATIO
    levels = np.zeros(len(scores.column_places))
    loadings = np.tile(USUAL_LOADINGS, (len(levels), 1))
    skills = np.zeros((count, hp.SKILLS))
    traits = np.column_stack([np.zeros((len(scores.logits), 1 + hp.SKILLS)), scores.circumstances])

    def residuals(ignoring: int | None = None) -> Floats:
        terms = loadings[scores.column] * traits
        return np.asarray(scores.logits - terms.sum(axis=1) + (0 if ignoring is None else terms[:, ignoring]))

    for turn in range(hp.ABILITY_ROUNDS):
        solution = scores.solve_models(design, loadings[:, GENERAL], residuals(ignoring=GENERAL), with_setups)
        general, setup_effects = np.split(solution, [count])
        traits[:, GENERAL] = design @ solution
        # The first round has general ability alone. The second starts the skills, and later rounds refine them.
        if turn == 1:
            skills = _first_skills(scores, residuals() - levels[scores.column])
        elif turn > 1:
            for skill, trait in enumerate(range(TRAITS)[SKILL_PART]):
                targets = residuals(ignoring=trait)
                skills[:, skill] = scores.solve_models(scores.by_model, loadings[:, trait], targets, skill_precision)
                traits[:, trait] = skills[scores.model, skill]
        # Skills are what general ability leaves over, on a fixed scale.
        basis = np.column_stack([np.ones(count), general])
        skills -= basis @ np.linalg.lstsq(basis, skills, rcond=None)[0]
        skills /= np.maximum(skills.std(axis=0), hp.LEAST_SKILL_DEVIATION)
        traits[:, SKILL_PART] = skills[scores.model]
        levels, fitted = scores.solve_columns(traits)
        loadings = fitted.values
    return np.column_stack([general, skills]), setup_effects, fitted


def _first_skills(scores: _Scores, residuals: Floats) -> Floats:
    """Return the leading principal components of the table of residuals, of shape (models, skills)."""
    table = sparse.csr_matrix((np.sqrt(scores.weights) * residuals, (scores.model, scores.column)))
    _, eigenvectors = np.linalg.eigh((table @ table.T).toarray())
    leading = eigenvectors[:, ::-1][:, : hp.SKILLS]
    return np.asarray(np.pad(leading, [(0, 0), (0, hp.SKILLS - leading.shape[1])]) * len(leading) ** 0.5)


def _sums_by_label(labels: Sequence[str | None], effects: Floats) -> dict[str, list[float]]:
    members = np.array(labels)
    return {label: effects[members == label].sum(axis=0).round(4).tolist() for label in sorted(filter(None, {*labels}))}


def _peer_error(scores: _Scores, general: Floats, facts: Floats) -> float:
    """Return the standard deviation of abilities around their regression on the models' facts.

    It is measured on well-tested models only: the others were drawn towards their peers, and would flatter it.
    """
    tested = np.bincount(scores.model, scores.weights) * hp.SCORE_DEVIATION**2 >= hp.WELL_TESTED_WEIGHT
    if tested.sum() < hp.TESTED_MODELS_A_FACT * facts.shape[1]:
        return hp.DEFAULT_PEER_ERROR
    errors = general[tested] - facts[tested] @ np.linalg.lstsq(facts[tested], general[tested], rcond=None)[0]
    return float(np.sqrt(np.sum(errors**2) / (tested.sum() - facts.shape[1])))
