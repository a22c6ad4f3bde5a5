"""A plan from start to finish: the one path that Python, the command line and the API share."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from precog.core.errors import InputError, shown
from precog.core.io import files
from precog.core.io.yaml_files import read_yaml, validated
from precog.core.storage import ledger
from precog.core.storage.ledger import Entry
from precog.forecasting import grounds
from precog.forecasting.description.read_as import read_as
from precog.forecasting.description.texts import Report, quietly
from precog.forecasting.explanation import readability
from precog.forecasting.session import ForecastSession
from precog.planning.ledger.commitments import PLAN, entries_for, named_evidence, run_of, subject_of
from precog.planning.plans.advice import LIKELY, decide
from precog.planning.plans.budgets import spend
from precog.planning.plans.config import Plan
from precog.planning.plans.costs import Costing, PriceList
from precog.planning.plans.designs import Design
from precog.planning.plans.pilot_choice import best_pilot
from precog.planning.plans.power import items_needed
from precog.planning.plans.redesigns import redesigns
from precog.planning.plans.results import ExperimentPlan, PlanResult, best_first


def plan(
    source: str | os.PathLike[str] | Mapping[str, Any],
    *,
    commit: bool = False,
    accuracy: float | None = None,
    progress: Report = quietly,
) -> PlanResult:
    """Forecast each proposed experiment, and advise whether to run, pilot, redesign or skip it.

    This is what `precog plan` does. It calls no model, and it stores nothing unless `commit` is set.

    Example:
        experiment = {
            "name": "law",
            "description": "Multiple-choice questions with five options on Korean law. We report accuracy.",
            "models": ["Qwen3-8B", "GPT-4o"],
            "items": 500,
            "goal": "separate",
        }
        for advised in precog.plan({"experiments": [experiment]}).experiments:
            print(advised.name, advised.advice, advised.reason)

    Args:
        source: The path of a plan file or of a judge sweep, or a mapping with the content of a plan file. A plan has
            `experiments`, and may have a `budget` and `prices`. `precog init plan` writes a commented example.
        commit: Whether to write the forecasts into the ledger, where `precog ledger settle` later adds the results.
        accuracy: For a sweep only, the accuracy from 0 to 100 that a judge must reach. By default it is 80.
        progress: A function that is called with a line of text before each experiment.

    Returns:
        A `PlanResult`, whose `experiments` have the best first. For a sweep, each cell is an experiment.

    Raises:
        InputError: The plan is at fault. The message names the place, and nothing is committed.
        PrecogError: The embedder, the fit or the ledger could not be opened.
    """
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    content = (read_yaml(path) or {}) if path else source
    where = files.label(path) if path else "plan"
    if path and isinstance(content, dict) and "judges" in content:
        from precog.planning.plans.sweep_advice import plan_sweep

        return plan_sweep(path, accuracy, commit)
    if accuracy is not None:
        raise InputError(f"{where}: an accuracy is for a sweep's judges; give an experiment `goal: pass {accuracy:g}`")
    checked = validated(Plan, dict(content) if isinstance(content, Mapping) else content, where)
    try:
        return advise(checked, commit=commit, progress=progress)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def advise(proposed: Plan, *, commit: bool = False, progress: Report = quietly) -> PlanResult:
    """Return the advice on each experiment of a checked plan. With `commit`, write the forecasts into the ledger."""
    opened = ForecastSession.open(report=progress)
    limits_hours = proposed.budget is not None and proposed.budget.gpu_hours is not None
    prices = PriceList(proposed.prices, opened.catalogue, proposed.currency, runs_open_models=limits_hours)
    plans = []
    warnings = []
    entries = []
    for number, experiment in enumerate(proposed.experiments, 1):
        opened.report(f"experiment {number} of {len(proposed.experiments)}")
        try:
            design = Design.of(experiment, opened)
        except InputError as error:
            raise InputError(f"experiment {shown(experiment.name)}: {error}") from None
        plans.append(assess(design, prices))
        warnings += [f"{experiment.name}: {warning}" for warning in design.session.warnings]
        if commit:
            its_entries = entries_of(design)
            plans[-1].entries = [entry.id for entry in its_entries]
            entries += its_entries
    warnings += _about_currency(proposed, plans)
    spending = spend(plans, proposed.budget) if proposed.budget else []
    if commit:
        warnings += commit_entries(entries)
    return PlanResult(experiments=best_first(plans), budget=spending, warnings=list(dict.fromkeys(warnings)))


def _about_currency(proposed: Plan, plans: Sequence[ExperimentPlan]) -> list[str]:
    """Return a warning if amounts in no stated currency stand beside the catalogue's dollars."""
    if proposed.currency or not any(each.cost.currency for each in plans):
        return []
    amounts = [experiment.costs.money for experiment in proposed.experiments]
    amounts.append(proposed.budget.money if proposed.budget else None)
    for price in proposed.prices.values():
        amounts += [price.input_price, price.output_price, price.hourly_price]
    if not any(amounts):
        return []
    return [
        "some prices are the catalogue's, so your amounts were taken as US dollars too;"
        " add `currency: USD`, or name your currency to leave the catalogue's prices out"
    ]


def assess(design: Design, prices: PriceList) -> ExperimentPlan:
    """Return the chances, the cost and the advice for one experiment."""
    experiment = design.experiment
    session = design.session
    reading = session.reading
    prospect = design.prospect()
    chances = prospect.chances()
    costing = Costing(experiment, reading, prices)
    pilot = best_pilot(session, prospect, costing)
    is_readable = not readability.why_unreadable(reading)
    changes = redesigns(design, prospect) if is_readable and chances.meets_goal < LIKELY else []
    advice, reason = decide(prospect.in_words(), chances, pilot, changes, is_readable or session.has_evidence)
    if prospect.kind == "separate":
        items = items_needed(experiment.goal_models, prospect.goal_scores, experiment.items, experiment.correlation)
    else:
        items = items_needed(experiment.models, prospect.compared, experiment.items, experiment.correlation)
    return ExperimentPlan(
        name=experiment.name,
        advice=advice,
        reason=reason,
        forecasts=design.forecasts,
        goal=prospect.in_words(),
        **chances.model_dump(),
        items=items,
        pilot=pilot.advice if pilot else None,
        cost=costing.whole(),
        redesigns=changes,
        worth=round(experiment.value * chances.meets_goal, 4),
        chosen=advice in ("run", "pilot"),
        read_as=read_as(reading),
        precedents=grounds.precedents(session),
        benchmarks=grounds.related_benchmarks(session),
    )


def entries_of(design: Design) -> list[Entry]:
    """Return the experiment's entries for the ledger. A known score is no forecast, and gets none."""
    experiment = design.experiment
    request = design.session.request
    facts = design.session.reading.facts
    details = experiment.model_dump(mode="json", include={"shots", "overrides", "known", "pilot"})
    entries = entries_for(
        experiment.name,
        subject_of(request),
        [forecast for forecast in design.forecasts if forecast.high > forecast.low],
        metric=experiment.metric or facts.metric,
        setup=experiment.setup,
        details=details | named_evidence(request) | {"lower_is_better": facts.lower_is_better},
    )
    measured = _mostly_measured(design)
    for entry in entries:
        entry.rerun = entry.model in measured
    return entries


def _mostly_measured(design: Design) -> set[str]:
    """Return the models whose forecast rests on a stored score of this very run, or on a pilot of most items."""
    experiment = design.experiment
    models = {forecast.model for forecast in design.forecasts if forecast.basis == "measured"}
    if experiment.changes:
        return models
    for name, pilot in experiment.pilot.items():
        if experiment.items and ledger.is_mostly_stored(pilot.items, experiment.items):
            models.add(name)
    return models


def commit_entries(entries: Sequence[Entry]) -> list[str]:
    """Write the entries into the ledger, and return a warning for each that an earlier forecast stands in for."""
    settled = {run_of(entry) for entry in ledger.entries() if entry.kind == PLAN and entry.measured is not None}
    for entry in entries:
        entry.rerun |= run_of(entry) in settled
    return [
        f"{entry.name}: an earlier forecast of it is in the ledger, and that one stands"
        for entry, standing in zip(entries, ledger.commit_all(entries), strict=True)
        if entry.score != standing.score
    ]
