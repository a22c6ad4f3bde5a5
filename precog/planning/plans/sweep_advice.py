"""Which of a sweep's judges are worth running, for a wanted accuracy. Nothing is called."""

from pathlib import Path

import numpy as np

from precog.core.errors import InputError, PrecogError
from precog.core.statistics import Floats
from precog.core.storage.ledger import Entry
from precog.engines.calls.caller import Caller
from precog.forecasting.evidence.outlook import chance_of, is_at_floor, is_saturated
from precog.forecasting.model.calibration import NORMAL
from precog.forecasting.model.protocol import HIGH_LEVEL, LEVELS, Prediction, quantile
from precog.forecasting.regression.logits import to_logit, to_score
from precog.forecasting.results import Forecast, ScoreEstimate
from precog.judging.cells.results import CellEstimate
from precog.judging.sweep.build import build_sweep
from precog.judging.sweep.estimates import estimate_cells
from precog.planning.plans.advice import LIKELY, UNLIKELY, odds_of
from precog.planning.plans.results import Advice, Cost, ExperimentPlan, PlanResult, best_first
from precog.planning.sweeps.cell_ledger import CellLedger
from precog.planning.sweeps.stored_results import StoredResult, stored_result

_USUAL_ACCURACY = 80.0
_GUESSING = 50.0


def plan_sweep(path: Path, accuracy: float | None, commit: bool) -> PlanResult:
    """Return advice on each cell of the sweep at `path`, by its chance of reaching `accuracy`."""
    wanted = _USUAL_ACCURACY if accuracy is None else accuracy
    if not 1 < wanted <= 100:
        raise InputError(f"the wanted accuracy is {wanted:g}; give it in points up to 100, such as 85")
    with Caller(is_dry_run=True) as caller:
        sweep = build_sweep(path, caller, needs_answers=False)
        cell_ledger = CellLedger(caller)
        if commit:
            raise InputError(f"{path}: `precog judge run` commits each cell just before it runs; leave out --commit")
        estimates = estimate_cells(sweep.cells, caller)
        entries = [cell_ledger.forecast(cell) for cell in sweep.cells]
        results = [stored_result(cell, caller) for cell in sweep.cells]
    plans = [
        _assess(cell.label, estimate, entry, stored, wanted)
        for cell, estimate, entry, stored in zip(sweep.cells, estimates, entries, results, strict=True)
        if entry
    ]
    warnings = list(dict.fromkeys([*sweep.warnings, *cell_ledger.warnings]))
    if not plans:
        raise PrecogError(warnings[-1] if warnings else f"{path}: none of its cells can be forecast")
    return PlanResult(experiments=best_first(plans), budget=[], warnings=warnings)


def _assess(
    name: str, estimate: CellEstimate, entry: Entry, stored: StoredResult | None, wanted: float
) -> ExperimentPlan:
    scores = _likely_scores(entry)
    forecast = Forecast(**entry.model_dump(include=set(ScoreEstimate.model_fields)))
    is_whole = entry.measured is not None or (stored is not None and not stored.left)
    if stored and entry.measured is None:
        scores = stored.updated(scores)
    if stored or is_whole:
        prediction = Prediction(float(np.median(scores)), np.quantile(scores, LEVELS))
        basis = "measured" if is_whole else "evidence"
        forecast = forecast.model_copy(update={"basis": basis, **prediction.rounded()})
    goal = f"reach an accuracy of {wanted:g}"
    chance = chance_of(scores >= wanted)
    reason = odds_of(chance, goal)
    advice: Advice = "skip"
    if chance >= LIKELY:
        advice = "run"
    elif chance >= UNLIKELY:
        advice = "pilot"
    if is_whole:
        reason = f"It has run, and its accuracy was {forecast.score:.1f}"
    elif stored:
        reason += f", after an accuracy of {stored.accuracy:.1f} on {stored.judged:,} labelled items"
    elif advice == "pilot":
        reason += "; `precog judge run --race` drops it early if it falls behind"
    return ExperimentPlan(
        name=name,
        advice=advice,
        reason=f"{reason}.",
        forecasts=[forecast],
        goal=goal,
        saturated=chance_of(is_saturated(scores[None, :])),
        at_floor=chance_of(is_at_floor(scores[None, :], _GUESSING)),
        meets_goal=chance,
        items=None,
        pilot=None,
        cost=Cost(
            tokens=estimate.prompt_tokens + estimate.most_completion_tokens,
            money=estimate.most_price,
            gpu_hours=None,
            basis=f"at most, for the {estimate.calls:,} calls still to be made",
        ),
        redesigns=[],
        worth=chance,
        chosen=advice != "skip",
    )


def _likely_scores(entry: Entry) -> Floats:
    """Return equally likely accuracies. The ledger keeps three quantiles, so each side is taken as normal in logits."""
    if entry.measured is not None:
        return np.array([entry.measured])
    low, centre, high = to_logit([entry.low, entry.score, entry.high])
    return to_score(centre + NORMAL / quantile(NORMAL, HIGH_LEVEL) * np.where(NORMAL < 0, centre - low, high - centre))
