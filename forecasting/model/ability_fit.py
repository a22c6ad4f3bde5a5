"""Learn abilities from comparisons within tasks, by alternating least squares.

logit(score) = the task's level + its loadings . the model's traits

A task's level is always solved out, so a task with one model says nothing about that model. This is what keeps out
the selection in published scores, where newer models meet harder tasks.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from precog.core.parsing.setups import read_setup
from precog.core.records import Model
from precog.core.statistics import Floats, Ints
from precog.corpus.corpus import Corpus
from precog.forecasting.model.abilities import SKILLS, TRAITS, Abilities, circumstances
from precog.forecasting.model.model_facts import model_facts, release_year, setup_facts
from precog.forecasting.regression.gaussian_process import same
from precog.forecasting.regression.logits import flipped, to_logit

# Standard deviations, in logits.
_NOISE, _FACT, _MAKER, _LINE, _OWN = 0.35, 0.5, 0.2, 0.15, 0.15
# Chain of thought gets no effect of its own: it helps on some tasks and harms on others, so it is all in the loadings.
_SETUPS = np.array([0.5, 0.5, 0.001, 0.5, 0.5])
_LOADINGS = np.array([0.3, *[0.12] * SKILLS, 0.3, 0.6, 0.3, 0.5])
USUAL_LOADINGS = np.eye(TRAITS)[0]
_ROUNDS = 8


@dataclass(frozen=True)
class Loadings:
    """How much each trait is worth on each (task, metric), and how well the scores tell: from 0 to 1."""

    places: dict[Hashable, int]
    values: Floats
    reliability: Floats


def _numbered(labels: Iterable[Hashable]) -> tuple[Ints, dict[Hashable, int]]:
    places: dict[Hashable, int] = {}
    return np.array([places.setdefault(label, len(places)) for label in labels]), places


class _Scores:
    """The records as arrays. A column is one task under one metric."""

    def __init__(self, corpus: Corpus) -> None:
        records = corpus.records
        self.model, names = _numbered(record.model for record in records)
        self.models = [corpus.models[str(name)] for name in names]
        self.column, self.columns = _numbered((record.task, record.metric) for record in records)
        lower = [corpus.tasks[record.task].lower_is_better for record in records]
        self.logits = to_logit(flipped([record.score for record in records], lower))
        runs = [(corpus.models[record.model], read_setup(record.setup, record.shots)) for record in records]
        self.setups = np.array([setup_facts(setup, model.kind) for model, setup in runs])
        self.circumstances = np.array([circumstances(*run) for run in runs])
        # Twenty translations of one test, or a hundred tests of one leaderboard, are not independent evidence.
        in_family, _ = _numbered((corpus.family_of(record), record.model) for record in records)
        in_source, _ = _numbered((record.source, record.model) for record in records)
        weights = np.bincount(in_family)[in_family] ** -0.7
        self.weights = weights * np.minimum(1, np.sqrt(30 / np.bincount(in_source, weights)[in_source])) / _NOISE**2
        in_cell, _ = _numbered(zip(self.column.tolist(), self.model.tolist(), strict=True))
        self.cell_weights = np.bincount(in_cell)[in_cell] ** -0.5 / _NOISE**2
        # Only one model run in two ways tells what prompting is worth; across models it is mixed up with their kind.
        for prompting in self.circumstances.T[:2]:
            prompting -= (np.bincount(in_cell, prompting) / np.bincount(in_cell))[in_cell]
        self.by_model, self.by_column = _indicators(self.model), _indicators(self.column).T.tocsr()

    def solve_models(self, design: Any, loadings: Floats, targets: Floats, precision: Floats) -> Floats:
        """Ridge regression with a free level for each column."""
        scaled = sparse.diags(loadings[self.column]) @ design
        weighted = sparse.diags(self.weights) @ scaled
        sums, totals = self.by_column @ weighted, self.by_column @ self.weights
        normal = (scaled.T @ weighted - sums.T @ sparse.diags(1 / totals) @ sums).toarray() + precision
        centred = targets - (self.by_column @ (self.weights * targets) / totals)[self.column]
        return np.asarray(linalg.solve(normal, weighted.T @ centred, assume_a="pos"))

    def solve_columns(self, traits: Floats) -> tuple[Floats, Floats, Floats]:
        """Each column's level, its loadings and their reliability."""
        design = np.column_stack([np.ones(len(traits)), traits])
        weighted, precision = design * self.cell_weights[:, None], np.array([1e-4, *_LOADINGS**-2])
        normal = np.stack([self.by_column @ (weighted * column[:, None]) for column in design.T], axis=1)
        covariance = np.linalg.inv(normal + np.diag(precision))
        moments = self.by_column @ (weighted * (self.logits - traits[:, 0])[:, None])
        solution = np.einsum("cij,cj->ci", covariance, moments)
        reliability = 1 - np.einsum("cii->ci", covariance) * precision
        return solution[:, 0], solution[:, 1:] + USUAL_LOADINGS, reliability[:, 1:]


def _indicators(numbers: Ints) -> Any:
    return sparse.csr_matrix((np.ones(len(numbers)), (np.arange(len(numbers)), numbers)))


def fit_abilities(corpus: Corpus) -> tuple[Abilities, Loadings]:
    scores = _Scores(corpus)
    models, count = scores.models, len(scores.models)
    dated = [release_year(model, 0) for model in models if model.released] or [2025.0]
    years = np.quantile(dated, [0, 0.75, 1]).tolist()
    facts = np.array([model_facts(model, release_year(model, float(np.median(dated)))) for model in models])
    makers, lines = [model.maker for model in models], [model.line for model in models]
    precision = np.linalg.inv(
        _FACT**2 * facts @ facts.T + _MAKER**2 * same(makers) + _LINE**2 * same(lines) + _OWN**2 * np.eye(count)
    )
    design = sparse.hstack([scores.by_model, scores.setups]).tocsr()
    with_setups = linalg.block_diag(precision, np.diag(_SETUPS**-2))

    loadings, skills = np.tile(USUAL_LOADINGS, (len(scores.columns), 1)), np.zeros((count, SKILLS))
    traits = np.column_stack([np.zeros((len(scores.logits), 1 + SKILLS)), scores.circumstances])
    levels = np.zeros(len(scores.columns))

    def unexplained(but: int | None = None) -> Floats:
        parts = loadings[scores.column] * traits
        return np.asarray(scores.logits - parts.sum(axis=1) + (0 if but is None else parts[:, but]))

    for turn in range(_ROUNDS):
        solution = scores.solve_models(design, loadings[:, 0], unexplained(but=0), with_setups)
        general, traits[:, 0] = solution[:count], design @ solution
        if turn == 1:
            skills = _first_skills(scores, unexplained() - levels[scores.column])
        for skill in range(1, 1 + SKILLS) if turn > 1 else ():
            targets = unexplained(but=skill)
            skills[:, skill - 1] = scores.solve_models(scores.by_model, loadings[:, skill], targets, precision / 10)
            traits[:, skill] = skills[scores.model, skill - 1]
        # Skills are what general ability leaves over, on a fixed scale.
        basis = np.column_stack([np.ones(count), general])
        skills -= basis @ np.linalg.lstsq(basis, skills, rcond=None)[0]
        skills /= np.maximum(skills.std(axis=0), 0.05)
        traits[:, 1 : 1 + SKILLS] = skills[scores.model]
        levels, loadings, reliability = scores.solve_columns(traits)

    learned = np.column_stack([general, skills])
    duals = precision @ learned
    abilities = Abilities(
        names=[model.name for model in models],
        learned=learned,
        setup_effects=solution[count:],
        fact_effects=_FACT**2 * facts.T @ duals,
        maker_effects=_summed(makers, _MAKER**2 * duals),
        line_effects=_summed(lines, _LINE**2 * duals),
        years=years,
        peer_error=_peer_error(scores, models, general, facts),
    )
    return abilities, Loadings(scores.columns, loadings, reliability)


def _first_skills(scores: _Scores, residuals: Floats) -> Floats:
    table = sparse.csr_matrix((np.sqrt(scores.weights) * residuals, (scores.model, scores.column)))
    directions = np.linalg.eigh((table @ table.T).toarray())[1][:, ::-1][:, :SKILLS]
    return np.asarray(np.pad(directions, [(0, 0), (0, SKILLS - directions.shape[1])]) * len(directions) ** 0.5)


def _summed(labels: Sequence[str | None], effects: Floats) -> dict[str, list[float]]:
    members = np.array(labels)
    return {label: effects[members == label].sum(axis=0).round(4).tolist() for label in sorted(filter(None, {*labels}))}


def _peer_error(scores: _Scores, models: Sequence[Model], general: Floats, facts: Floats) -> float:
    """Measured on well-tested models: the others were drawn towards their peers, and would flatter it."""
    tested = np.bincount(scores.model, scores.weights, len(models)) * _NOISE**2 >= 8
    if tested.sum() < 4 * facts.shape[1]:
        return 0.7
    errors = general[tested] - facts[tested] @ np.linalg.lstsq(facts[tested], general[tested], rcond=None)[0]
    return float(np.sqrt(np.sum(errors**2) / (tested.sum() - facts.shape[1])))
