"""A plan from start to finish: the one path that Python, the command line and the API share."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from precog.core.errors import InputError, shown
from precog.core.io import files
from precog.core.io.descriptions import check_description
from precog.core.io.yaml_files import read_yaml, validated
from precog.core.storage import ledger
from precog.core.storage.ledger import Entry
from precog.forecasting.batch import ForecastRequest
from precog.forecasting.choice import Choice, choose
from precog.forecasting.description.read_as import read_as
from precog.forecasting.description.texts import Report, quietly
from precog.forecasting.evidence.outlook import draw_scores
from precog.forecasting.explanation import readability as scope
from precog.forecasting.inquiry import Inquiry, inquire
from precog.planning.ledger.commitments import PLAN, entries_for, run_of
from precog.planning.plans.advice import LIKELY, decide
from precog.planning.plans.budgets import spend
from precog.planning.plans.config import Experiment, Plan
from precog.planning.plans.costs import Costing, PriceList
from precog.planning.plans.goals import Prospect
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

    Args:
        source: The path of a plan or of a judge sweep, or a plan's content, as in `docs/planning.md`.
        commit: Write the forecasts into the ledger, to be settled when the results are in.
        accuracy: For a sweep, the accuracy from 0 to 100 that a judge must reach. By default, 80.
        progress: Called with a line of text before each experiment.

    Raises:
        InputError: The plan is at fault.
        PrecogError: The embedder, the fit or the ledger could not be opened.
    """
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    content, where = (read_yaml(path) or {}, files.label(path)) if path else (source, "plan")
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
    choice = choose(None, None, None, progress)
    tariff, plans, warnings = PriceList(proposed.prices, choice.fit.catalogue), [], []
    measured: dict[str, set[str]] = {}
    for number, experiment in enumerate(proposed.experiments, 1):
        progress(f"experiment {number} of {len(proposed.experiments)}")
        try:
            inquiry = inquiry_into(experiment, choice)
        except InputError as error:
            raise InputError(f"experiment {shown(experiment.name)}: {error}") from None
        plans.append(assess(experiment, inquiry, tariff))
        measured[experiment.name] = _mostly_measured(experiment, inquiry)
        warnings += [f"{experiment.name}: {warning}" for warning in inquiry.warnings]
    plans, spending = spend(plans, proposed.budget) if proposed.budget else (plans, [])
    if commit:
        warnings += _commit(proposed.experiments, plans, measured)
    return PlanResult(experiments=best_first(plans), budget=spending, warnings=list(dict.fromkeys(warnings)))


def inquiry_into(experiment: Experiment, choice: Choice) -> Inquiry:
    description = check_description(experiment.description)
    asked = ForecastRequest(
        description, None, experiment.metric, experiment.shots, experiment.setup, experiment.overrides
    )
    pilots = {model: (pilot.right, pilot.items) for model, pilot in experiment.pilot.items()}
    return inquire(choice, asked, experiment.models, experiment.known, pilots)


def assess(experiment: Experiment, inquiry: Inquiry, tariff: PriceList) -> ExperimentPlan:
    reading = inquiry.reading
    prospect = Prospect(experiment, reading, draw_scores(inquiry.belief, reading))
    chances, costing = prospect.chances(), Costing(experiment, reading, tariff)
    # Each pilot and redesign asks about the task as it stands, and the answer doesn't change.
    trial, is_readable = best_pilot(inquiry, prospect, costing), not scope.why_unreadable(reading)
    changes = redesigns(inquiry, prospect) if is_readable and chances.meets_goal < LIKELY else []
    informed = is_readable or bool(inquiry.case.observations(reading))
    advice, reason = decide(prospect.in_words(), chances, trial, changes, informed)
    compared = (
        prospect
        if prospect.kind == "separate"
        else replace(prospect, experiment=experiment.model_copy(update={"goal": None}))
    )
    return ExperimentPlan(
        name=experiment.name,
        advice=advice,
        reason=reason,
        forecasts=inquiry.forecasts(),
        goal=prospect.in_words(),
        **chances.model_dump(),
        items=items_needed(compared.named, compared.named_scores, experiment.items, experiment.correlation),
        pilot=trial.advice if trial else None,
        cost=costing.whole(),
        redesigns=changes,
        worth=round(experiment.value * chances.meets_goal, 4),
        chosen=advice in ("run", "pilot"),
        read_as=read_as(reading),
        precedents=inquiry.precedents(),
    )


def _mostly_measured(experiment: Experiment, inquiry: Inquiry) -> set[str]:
    """The models whose forecast rests on an imported score of this very run, or on a pilot of most of its items."""
    reading = inquiry.reading
    imported = inquiry.case.imported_results(reading)
    recalled = {model for model, setup, _ in imported if reading.run_as(None, setup).facts == reading.facts}
    matches = zip(inquiry.names, inquiry.case.matches, strict=True)
    models = {name for name, match in matches if match.model.name in recalled}
    for name, pilot in experiment.pilot.items():
        if experiment.items and ledger.is_mostly_stored(pilot.items, experiment.items):
            models.add(name)
    return models


def _commit(
    experiments: Sequence[Experiment], plans: Sequence[ExperimentPlan], measured: Mapping[str, set[str]]
) -> list[str]:
    """Note the entries' ids in the plans, and give warnings. `measured` has models by experiment."""
    settled = {run_of(entry) for entry in ledger.entries() if entry.kind == PLAN and entry.measured is not None}
    new: list[Entry] = []
    for experiment, assessed in zip(experiments, plans, strict=True):
        details = experiment.model_dump(mode="json", include={"shots", "overrides", "known", "pilot"})
        entries = entries_for(
            experiment.name,
            check_description(experiment.description),
            [
                forecast for forecast in assessed.forecasts if forecast.high > forecast.low
            ],  # a known score is no forecast
            metric=experiment.metric or (assessed.read_as.metric if assessed.read_as else None),
            setup=experiment.setup,
            details=details | {"lower_is_better": bool(assessed.read_as and assessed.read_as.lower_is_better)},
        )
        for entry in entries:
            entry.rerun = entry.model in measured[experiment.name] or run_of(entry) in settled
        assessed.entries = [entry.id for entry in entries]
        new += entries
    return [
        f"{entry.name}: an earlier forecast of it is in the ledger, and that one stands"
        for entry, standing in zip(new, ledger.commit_all(new), strict=True)
        if entry.score != standing.score
    ]
