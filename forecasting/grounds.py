"""What a session's forecasts rest on: its benchmarks, its precedents, and what raised and lowered each score."""

import numpy as np

from precog.forecasting import hyperparameters as hp
from precog.forecasting.evidence.anchors import Anchor
from precog.forecasting.evidence.inputs import why_cannot
from precog.forecasting.explanation import departures, readability
from precog.forecasting.explanation.explain import explain
from precog.forecasting.results import Explanation, Precedent, RelatedBenchmark
from precog.forecasting.session import ForecastSession


def _weighed_benchmarks(session: ForecastSession) -> list[tuple[Anchor, float]]:
    """Return an anchor for each benchmark, with the share of the forecast that all of its anchors have."""
    anchors = {anchor.target.benchmark: anchor for anchor in session.anchors}
    weights = dict.fromkeys(anchors, 0.0)
    for hypothesis, weight in session.weighed_anchors():
        weights[hypothesis.anchor.target.benchmark] += weight
    return sorted(zip(anchors.values(), weights.values(), strict=True), key=lambda pair: -pair[1])


def related_benchmarks(session: ForecastSession) -> list[RelatedBenchmark]:
    """Return the known benchmarks that the forecast draws on, with the weightiest first."""
    return [
        RelatedBenchmark(name=anchor.target.name, relation=anchor.relation, weight=round(weight, 3))
        for anchor, weight in _weighed_benchmarks(session)
    ]


def precedents(session: ForecastSession, count: int = 3) -> list[Precedent]:
    """Return the results that moved the forecast most: those of its benchmarks, or else of the closest tasks."""
    targets = [anchor.target for anchor, weight in _weighed_benchmarks(session) if weight >= hp.NOTABLE_WEIGHT]
    found = []
    for target in targets:
        found += departures.precedents_on(target, session.questions, session.fit)
    if any(anchor.relation != "looks like" for anchor in session.anchors):
        return found[: max(count, len(targets))]
    models = [question.match.model for question in session.questions]
    abilities = session.fit.default.standing.abilities
    closest = session.fit.precedents.closest(session.fit.known.table, session.reading, models, abilities, count)
    # The task may be none of its lookalikes, so each precedent is of another family.
    by_family: dict[str, Precedent] = {}
    for precedent in found + closest:
        by_family.setdefault(precedent.family, precedent)
    return list(by_family.values())[:count]


def departure(session: ForecastSession, precedent: Precedent) -> str | None:
    """Say why the forecasts differ from what the same models would score on a precedent's task, if they do."""
    known = session.fit.known
    rows = np.intersect1d(
        known.table.rows_with("name", precedent.name), known.table.rows_with("source", precedent.source)
    )
    benchmark = known.table.text("benchmark", rows[0])
    targets = [anchor.target for anchor in session.anchors if anchor.target.benchmark == benchmark]
    target = targets[0] if targets else known.target(precedent.name, benchmark, frozenset(), precedent.metric)
    cause = "of your own scores on this task" if session.observations else None
    is_that_benchmark = session.share_of_anchors(variants=False) >= hp.SURE_LOOKALIKE
    able = [place for place, question in enumerate(session.questions) if not why_cannot(question)]
    if not able or (is_that_benchmark and not cause and not session.request.overrides):
        return None
    questions = [session.questions[place] for place in able]
    predictions = session.predictions
    return departures.departure(target, questions, [predictions[place] for place in able], session.fit, cause)


def explanations(session: ForecastSession) -> list[Explanation]:
    """Return what raised and lowered each model's forecast."""
    if session.observations:
        last_step = "your own scores on this task"
    elif session.anchors:
        last_step = f"the scores on {session.anchors[0].target.name}"
    elif readability.why_unreadable(session.reading):
        last_step = "the description could not be read"
    else:
        last_step = "the language model's forecast"
    return [
        explain(name, question, session.fit.default, prediction.score, why_cannot(question) or last_step)
        for name, question, prediction in zip(session.names, session.questions, session.predictions, strict=True)
    ]
