"""Learn to predict a task's level, usual traits and loadings from its card.

A column is one task under one metric. Its level and usual traits are the mean logit and mean traits of its records,
and its loadings come from `ability_fit`. The rules' effects are taken out of the levels, and a Gaussian process is
fitted to each output. Columns of one family share a noise term, so that many variants count for little more than one.
"""

import numpy as np
from scipy import linalg, optimize

from precog.core.parsing.setups import read_setup
from precog.core.statistics import Floats, Ints, positions_by_group
from precog.forecasting import hyperparameters as hp
from precog.forecasting.description import scales
from precog.forecasting.model.abilities import GENERAL, TRAITS, USUAL_LOADINGS, Abilities
from precog.forecasting.model.ability_fit import Loadings
from precog.forecasting.model.difficulty import CHALLENGE, Difficulty, Method, Tasks, expected_loadings, kernel, profile
from precog.forecasting.model.frontier import Frontier
from precog.forecasting.model.rules import rule_terms
from precog.forecasting.model.training import Training
from precog.forecasting.regression.gaussian_process import label_codes, same, solve
from precog.forecasting.regression.logits import LogitScale


def fit_difficulty(
    training: Training, abilities: Abilities, loadings: Loadings, method: Method
) -> tuple[Difficulty, Tasks]:
    """Return the fitted processes, and the task of each sampled record as it is predicted without its family."""
    keys = [(record.task, record.metric) for record in training.records]
    columns = positions_by_group(keys)
    firsts = [rows[0] for rows in columns]
    cards = training.card_of[firsts]
    readings = [training.question(first).reading for first in firsts]
    families = [training.corpus.family_of(training.records[first]) for first in firsts]
    related = same(families)
    weights = 1 / related.sum(axis=1)

    # `among` compares cards as the means of their wordings; `asked` puts each card as a user would put a question.
    frontier = Frontier.fit(training.corpus, abilities)
    profiles = profile(readings, frontier, method)
    among = kernel(training.reader.index.among_cards()[cards][:, :, cards], profiles, profiles, method)
    asked = kernel(np.array([reading.similarities for reading in readings])[:, :, cards], profiles, profiles, method)
    own_noise = hp.SCORE_VARIANCE / np.array([len(rows) for rows in columns])
    own_noise += hp.TASK_VARIANCE + hp.CHALLENGE_VARIANCE * profiles[:, CHALLENGE]
    covariance = among + hp.FAMILY_VARIANCE * related + np.diag(own_noise)

    observed = np.array([_column_means(training, abilities, rows) for rows in columns])
    levels = observed[:, 0]  # a view, so `observed` loses the rules' effects with it
    ability = observed[:, 1 + GENERAL]
    terms = np.array([_mean_terms(training, rows, usual) for rows, usual in zip(columns, ability, strict=True)])
    rule_effects = _rule_effects(covariance, terms, levels - ability) if method.rules else np.zeros(len(hp.RULES))
    levels -= terms @ rule_effects
    means = np.average(observed, axis=0, weights=weights)
    duals, held_out = solve(covariance, observed - means, asked, families)

    loading_duals, held_out_loadings = np.zeros((2, len(columns), TRAITS))
    if method.loadings:
        places = [loadings.places[keys[first]] for first in firsts]
        expected = expected_loadings(profiles) - USUAL_LOADINGS
        for trait in range(TRAITS):
            shifts = loadings.values[places, trait] - USUAL_LOADINGS[trait]
            fitted = _fit_loading(
                shifts, expected[:, trait], loadings.reliability[places, trait], among, asked, families
            )
            loading_duals[:, trait], held_out_loadings[:, trait] = fitted

    demands = np.array([reading.ratings[scales.DEMAND_PART] for reading in readings])
    demand_means = np.average(demands, axis=0, weights=weights)
    demand_effects = _demand_effects(demands - demand_means, levels - ability, weights)
    means = np.concatenate([means, np.zeros(TRAITS)])
    duals = np.hstack([duals, loading_duals])
    difficulty = Difficulty(method, frontier, cards, profiles, duals, means, rule_effects, demand_effects, demand_means)
    tasks = Tasks.from_outputs(np.hstack([held_out, held_out_loadings]) + means, profiles)
    return difficulty, tasks.take(label_codes(keys)[training.sample.places])


def _column_means(training: Training, abilities: Abilities, rows: Ints) -> Floats:
    """Return the mean logit of one column's records, followed by the mean traits of their models."""
    corpus = training.corpus
    records = [training.records[row] for row in rows]
    described = training.readings[training.card_of[rows[0]]].facts.setup
    setups = {key: read_setup(*key).over(described) for key in {(record.setup, record.shots) for record in records}}
    logits = LogitScale(corpus.tasks[records[0].task].lower_is_better).logits([record.score for record in records])
    traits = [abilities.traits(corpus.models[record.model], setups[record.setup, record.shots]) for record in records]
    return np.array([logits.mean(), *np.mean(traits, axis=0)])


def _mean_terms(training: Training, rows: Ints, ability: float) -> Floats:
    """Return the mean of the rules' terms over one column's records, whose setups and models differ."""
    questions = [training.question(row) for row in rows]
    return np.asarray(rule_terms(questions, np.full(len(rows), ability)).mean(axis=0))


def _fit_loading(
    shifts: Floats, expected: Floats, reliability: Floats, among: Floats, asked: Floats, families: list[str]
) -> tuple[Floats, Floats]:
    """Return the dual weights and held-out predictions of one trait's loadings, less the `expected` shifts."""
    duals = np.zeros(len(shifts))
    reliable = np.flatnonzero(reliability > hp.LEAST_RELIABILITY)
    if not len(reliable):
        return duals, duals
    reliability = np.minimum(reliability[reliable], hp.MOST_RELIABILITY)
    families = [families[column] for column in reliable]
    block = np.ix_(reliable, reliable)
    # The loadings were shrunk towards the usual; undo that, and let the noise say how little is known.
    noise = hp.FAMILY_VARIANCE * same(families) + np.diag(1 / reliability - hp.LOADING_NOISE_OFFSET)
    targets = shifts[reliable] / reliability - expected[reliable]
    duals[reliable], of_reliable = solve(among[block] + noise, targets, asked[block], families)
    held_out = asked @ duals
    held_out[reliable] = of_reliable
    return duals, held_out


def _rule_effects(covariance: Floats, terms: Floats, easiness: Floats) -> Floats:
    """Return the rules' effects on easiness, by generalised least squares from their priors. Each keeps its sign."""
    prior, deviations = np.array(list(hp.RULES.values())).T
    whitened = linalg.solve(covariance + 1, terms, assume_a="pos")  # the constant stands for an unknown intercept
    change = np.linalg.solve(terms.T @ whitened + np.diag(deviations**-2), whitened.T @ (easiness - terms @ prior))
    return np.asarray(prior * np.maximum(1 + change / prior, hp.LEAST_RULE_SHARE))


def _demand_effects(demands: Floats, easiness: Floats, weights: Floats) -> Floats:
    """Return the effect of one point of each demand on easiness, by non-negative ridge regression.

    Every demand makes a task harder, except that guessability makes it easier.
    """
    signs = np.array([1 if name == "guessability" else -1 for name in scales.DEMANDS])
    roots = np.sqrt(weights)
    design = np.vstack([demands * signs * roots[:, None], hp.DEMAND_RIDGE * np.eye(len(signs))])
    centred = (easiness - np.average(easiness, weights=weights)) * roots
    prior = np.full(len(signs), hp.DEMAND_PRIOR_EFFECT * hp.DEMAND_RIDGE)
    sizes, _ = optimize.nnls(design, np.concatenate([centred, prior]))
    return np.asarray(signs * np.maximum(sizes, hp.LEAST_DEMAND_EFFECT))
