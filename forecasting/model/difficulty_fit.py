"""Learn a task's level and loadings from its card."""

import numpy as np
from scipy import linalg, optimize

from precog.core.parsing.setups import read_setup
from precog.core.statistics import Floats, Ints, positions_by_group
from precog.forecasting.description import scales
from precog.forecasting.model.abilities import TRAITS, Abilities
from precog.forecasting.model.ability_fit import USUAL_LOADINGS, Loadings
from precog.forecasting.model.difficulty import (
    RULES,
    Difficulty,
    Method,
    Tasks,
    kernel,
    profile,
    rule_terms,
    rule_values,
)
from precog.forecasting.model.training import Training
from precog.forecasting.regression.gaussian_process import same, solve
from precog.forecasting.regression.logits import flipped, to_logit

# Variances, in logits: what a family's tasks share, what each has alone, and what one model adds.
_FAMILY, _TASK, _SCORE = 0.3, 0.4, 0.6


def fit_difficulty(
    training: Training, abilities: Abilities, loadings: Loadings, method: Method
) -> tuple[Difficulty, Tasks, Ints]:
    """Also gives each column as predicted without its family, and the column of each record."""
    records, corpus = training.records, training.corpus
    columns = positions_by_group([(record.task, record.metric) for record in records])
    first = [records[rows[0]] for rows in columns]
    cards = training.card_of[[rows[0] for rows in columns]]
    readings = [training.question(rows[0]).reading for rows in columns]
    families = [corpus.family_of(record) for record in first]
    observed = np.array([_column_means(training, abilities, rows) for rows in columns])

    profiles = profile(readings, method)
    among = kernel(training.reader.index.among_cards()[cards][:, :, cards], profiles, profiles, method)
    asked = kernel(np.array([r.similarities for r in readings])[:, :, cards], profiles, profiles, method)
    related = same(families)
    covariance = among + _FAMILY * related + np.diag([_TASK + _SCORE / len(rows) for rows in columns])

    terms = rule_terms(np.array([rule_values(reading) for reading in readings]), observed[:, 1])
    rule_effects = _rule_effects(covariance + 1, terms, observed[:, 0] - observed[:, 1]) * method.rules
    observed[:, 0] -= terms @ rule_effects
    weights = 1 / related.sum(axis=1)
    means = np.concatenate([np.average(observed, axis=0, weights=weights), USUAL_LOADINGS])
    duals, held_out = np.zeros((2, len(columns), len(means)))
    duals[:, : 1 + TRAITS], held_out[:, : 1 + TRAITS] = solve(
        covariance, observed - means[: 1 + TRAITS], asked, families
    )

    places = [loadings.places[record.task, record.metric] for record in first]
    for trait in range(TRAITS) if method.loadings else ():
        reliability = np.minimum(loadings.reliability[places, trait], 0.99)
        told = np.flatnonzero(reliability > 0.1)
        if len(told):
            # The loadings were shrunk towards the usual; undo that, and let the noise say how little is known.
            shifts = (loadings.values[places, trait] - USUAL_LOADINGS[trait])[told] / reliability[told]
            block, output = np.ix_(told, told), 1 + TRAITS + trait
            noise = _FAMILY * related[block] + np.diag(1 / reliability[told] - 0.7)
            duals[told, output], own = solve(among[block] + noise, shifts, asked[block], [families[i] for i in told])
            held_out[:, output] = asked @ duals[:, output]
            held_out[told, output] = own

    tasks = Tasks.from_outputs(held_out + means, profiles)
    demands = np.array([reading.ratings[scales.DEMAND_PART] for reading in readings])
    demand_means = np.average(demands, axis=0, weights=weights)
    effects = _demand_effects(demands - demand_means, observed[:, 0] - observed[:, 1], weights)
    column_of = np.zeros(len(records), dtype=np.intp)
    for column, rows in enumerate(columns):
        column_of[rows] = column
    return (
        Difficulty(method, cards, profiles, duals, means, rule_effects, effects, demand_means),
        tasks,
        column_of,
    )


def _column_means(training: Training, abilities: Abilities, rows: Ints) -> Floats:
    """The mean logit and the mean traits of the models that were run."""
    corpus, records = training.corpus, [training.records[row] for row in rows]
    described = training.readings[training.card_of[rows[0]]].facts.setup
    setups = {key: read_setup(*key).over(described) for key in {(record.setup, record.shots) for record in records}}
    logits = to_logit(flipped([record.score for record in records], corpus.tasks[records[0].task].lower_is_better))
    traits = [abilities.traits(corpus.models[r.model], setups[r.setup, r.shots]) for r in records]
    return np.array([logits.mean(), *np.mean(traits, axis=0)])


def _rule_effects(covariance: Floats, terms: Floats, easiness: Floats) -> Floats:
    """Generalised least squares from the priors. An effect keeps its sign, and a quarter of its prior size."""
    prior, spread = np.array(list(RULES.values())).T
    whitened = linalg.solve(covariance, terms, assume_a="pos")
    change = np.linalg.solve(terms.T @ whitened + np.diag(spread**-2), whitened.T @ (easiness - terms @ prior))
    return np.asarray(prior * np.maximum(1 + change / prior, 0.25))


def _demand_effects(demands: Floats, easiness: Floats, weights: Floats) -> Floats:
    """Every demand makes a task harder, except that guessability makes it easier."""
    signs = np.array([1 if name == "guessability" else -1 for name in scales.DEMANDS])
    roots, ridge = np.sqrt(weights), 25.0  # strong, because the demands go together
    design = np.vstack([demands * signs * roots[:, None], ridge * np.eye(len(signs))])
    centred = (easiness - np.average(easiness, weights=weights)) * roots
    sizes = optimize.nnls(design, np.concatenate([centred, np.full(len(signs), 0.15 * ridge)]))[0]
    return np.asarray(signs * np.maximum(sizes, 0.03))
