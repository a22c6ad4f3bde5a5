"""The precedents that moved a forecast, and why the forecast departs from them."""

from collections.abc import Sequence

import numpy as np

from precog.core.statistics import Floats
from precog.forecasting import hyperparameters as hp
from precog.forecasting.benchmarks.known import Target
from precog.forecasting.benchmarks.records import NO_CARD
from precog.forecasting.description.card_index import closeness
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.model.abilities import GENERAL
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.regression.logits import LogitScale
from precog.forecasting.results import Precedent

# A forecast departs from a benchmark when the models' scores differ by this many points on average.
_NOTABLE_POINTS = 5
# A cause is named if it accounts for this share of the gap.
_NOTABLE_SHARE = 0.25
# Causes that together account for less than this share are said to explain it only partly.
_MAIN_SHARE = 0.5
_REASONS_IF_HARDER = ("its description reads as harder", "its language has less training text", "guessing earns less")
_REASONS_IF_EASIER = ("its description reads as easier", "its language has more training text", "guessing earns more")


def precedents_on(target: Target, questions: Sequence[Question], fit: Fit) -> list[Precedent]:
    """Return a record of the target for each model asked about: its own, or that of the model nearest in ability."""
    table = fit.known.table
    abilities = fit.default.standing.abilities
    names = np.array(table.texts("model", target.rows))
    general = abilities.general(names.tolist())
    rows = []
    for question in questions:
        model = question.match.model
        own = fit.known.reports(target, model, question.setup)
        distances = np.abs(general - abilities.of(model)[GENERAL]) + (names != model.name)
        rows.append(
            int(own[np.argsort(table.scores[own])[len(own) // 2]] if len(own) else target.rows[distances.argmin()])
        )
    cards = table.cards[target.rows]
    similarity = float(closeness(questions[0].reading.similarities)[cards].max()) if cards.min() >= 0 else 1.0
    return [table.precedent(row, similarity) for row in dict.fromkeys(rows)]


def departure(
    target: Target, questions: Sequence[Question], predictions: Sequence[Prediction], fit: Fit, cause: str | None
) -> str | None:
    """Say how far the forecasts lie from what the same models would score on the target, and why, if that is far.

    `cause` is the reason where the caller knows it. Otherwise it is sought in what the two tasks demand.
    """
    reading = questions[0].reading
    if fit.known.is_lower_better(target) != reading.facts.lower_is_better:
        return None
    models = [question.match.model for question in questions]
    means, _ = fit.known.predict(target, models, [question.setup for question in questions])
    there = LogitScale(reading.facts.lower_is_better).scores(means)
    scores = np.array([prediction.score for prediction in predictions])
    gap = float(np.mean(scores - there))
    if abs(gap) < _NOTABLE_POINTS:
        return None
    if cause:
        why = f"because {cause}"
    else:
        is_harder = (gap < 0) != reading.facts.lower_is_better
        why = _causes_in_words(_points_by_demand(target, questions, scores, fit) / gap, is_harder)
    direction = "below" if gap < 0 else "above"
    size = f"about {abs(gap):.0f} points {direction}"
    return f"This is {size} what these models would score on {target.name}, {why}."


def _causes_in_words(shares: Floats, is_harder: bool) -> str:
    """Name the causes that account for much of a gap, given the share of it that each accounts for."""
    texts = _REASONS_IF_HARDER if is_harder else _REASONS_IF_EASIER
    notable = [place for place in np.argsort(-shares) if shares[place] >= _NOTABLE_SHARE]
    if not notable:
        return "because it is another task, and other similar tasks count too"
    reasons = " and ".join(texts[place] for place in notable)
    return f"because {reasons}" if shares[notable].sum() >= _MAIN_SHARE else f"partly because {reasons}"


def _points_by_demand(target: Target, questions: Sequence[Question], scores: Floats, fit: Fit) -> Floats:
    """Return roughly how far the task's differences from the target in rating, language and chance move `scores`."""
    reading = questions[0].reading
    standing = fit.default.standing
    rating, rarity, chance = fit.variants.differences(fit.known, target, [reading])[0]
    scale = LogitScale(reading.facts.lower_is_better)

    def points(effect: float | Floats) -> float:
        return float(np.mean(scores - scale.scores(scale.logits(scores) - effect)))

    abilities = np.array([standing.abilities.of(question.match.model)[GENERAL] for question in questions])
    language_costs = np.exp(-hp.LANGUAGE_COST_DECAY * np.clip(abilities, *hp.LANGUAGE_ABILITY_RANGE))
    language_effect = standing.difficulty.rule_effects[list(hp.RULES).index("language")]
    # Guessing earns credit only on the items that a model can't solve.
    unsolved = np.minimum((100 - scores) / (100 - reading.chance), 1)
    of_guessing = 0.0 if reading.facts.lower_is_better else 100 * chance * unsolved.mean()
    return np.array(
        [points(rating * _rating_effect(fit)), points(rarity * language_costs * language_effect), of_guessing]
    )


def _rating_effect(fit: Fit) -> float:
    """Return the logits that one unit of the overall rating is worth, among the records of one and the same model."""
    table = fit.known.table
    rows = np.flatnonzero(table.cards != NO_CARD)
    models = table.codes("model", rows)
    ratings = fit.variants.card_demands[table.cards[rows], 0]
    excesses = ratings - np.bincount(models, ratings)[models] / np.bincount(models)[models]
    # The ridge of 1 gives no effect where the ratings don't vary.
    return float(excesses @ table.logits(rows) / (excesses @ excesses + 1))
