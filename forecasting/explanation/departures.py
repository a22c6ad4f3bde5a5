"""The precedents that moved a forecast, and why the forecast departs from them."""

from collections.abc import Sequence

import numpy as np

from precog.forecasting.benchmarks.known import Target
from precog.forecasting.description.card_index import closeness
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.model.abilities import GENERAL
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.regression.logits import LogitScale
from precog.forecasting.results import Precedent

# A forecast departs from a benchmark when the models' scores differ by this many points on average.
_NOTABLE_POINTS = 5
# The `variants.demands` are named as reasons when they differ by this much.
_NOTABLE_DIFFERENCES = (0.25, 0.5, 0.04)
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
    gap = float(np.mean([prediction.score for prediction in predictions] - there))
    if abs(gap) < _NOTABLE_POINTS:
        return None
    is_harder = (gap < 0) != reading.facts.lower_is_better
    rating, rarity, guessing = fit.variants.differences(fit.known, target, [reading])[0]
    hardness = np.array([rating, rarity, -guessing]) * (1 if is_harder else -1)
    texts = _REASONS_IF_HARDER if is_harder else _REASONS_IF_EASIER
    reasons = [text for text, more, least in zip(texts, hardness, _NOTABLE_DIFFERENCES, strict=True) if more >= least]
    why = cause or " and ".join(reasons) or "it is another task, and other similar tasks count too"
    direction = "below" if gap < 0 else "above"
    size = f"about {abs(gap):.0f} points {direction}"
    return f"This is {size} what these models would score on {target.name}, because {why}."
