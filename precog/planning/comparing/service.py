"""A comparison from start to finish. Each design is advised on as a plan's experiment is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from precog.core.errors import InputError
from precog.core.storage.ledger import Entry
from precog.forecasting import grounds
from precog.forecasting.results import Explanation, Reason
from precog.forecasting.session import ForecastSession
from precog.planning.comparing.gaps import gap_to_precedents
from precog.planning.comparing.informed import InformedDesign, why_unrelated
from precog.planning.comparing.results import ComparedDesign, ComparedDesigns
from precog.planning.ledger.commitments import subject_of, with_details
from precog.planning.plans.config import Experiment
from precog.planning.plans.costs import PriceList
from precog.planning.plans.designs import Design
from precog.planning.plans.service import assess, commit_entries, entries_of

# Two designs that differ only in these are one task.
_BESIDE_THE_TASK = {"name", "models", "items", "scored", "known", "pilot", "goal", "correlation", "value", "costs"}


@dataclass(frozen=True)
class _Side:
    """One design of a comparison, with the other design if its scores inform this one."""

    design: Design
    source: Design | None = None
    warning: str | None = None


def compare(experiments: Sequence[Experiment], *, commit: bool = False) -> ComparedDesigns:
    """Return the advice on each design. With `commit`, write the forecasts into the ledger.

    Known scores and pilots belong to the design that they are given with. A design that has none is informed by the
    other's, but they never count as measured on it.
    """
    opened = ForecastSession.open()
    designs = [_design_of(experiment, opened, is_only=len(experiments) == 1) for experiment in experiments]
    measured = next((design for design in designs if _has_scores(design.experiment)), None)
    sides = [_side_of(design, measured) for design in designs]
    prices = PriceList({}, opened.catalogue)
    compared = [_compared(side, prices) for side in sides]
    if not commit:
        return ComparedDesigns(designs=compared, warnings=[])
    entries = []
    for side, result in zip(sides, compared, strict=True):
        its_entries = _ledger_entries(side)
        result.entries = [entry.id for entry in its_entries]
        entries += its_entries
    return ComparedDesigns(designs=compared, warnings=list(dict.fromkeys(commit_entries(entries))))


def _design_of(experiment: Experiment, opened: ForecastSession, *, is_only: bool) -> Design:
    try:
        return Design.of(experiment, opened)
    except InputError as error:
        raise InputError(str(error) if is_only else f"design {experiment.name}: {error}") from None


def _has_scores(experiment: Experiment) -> bool:
    return bool(experiment.known or experiment.pilot)


def _side_of(design: Design, measured: Design | None) -> _Side:
    experiment = design.experiment
    if measured is None or _has_scores(experiment):
        return _Side(design)
    source = measured.experiment
    if experiment.model_dump(exclude=_BESIDE_THE_TASK) == source.model_dump(exclude=_BESIDE_THE_TASK):
        with_scores = experiment.model_copy(update={"known": source.known, "pilot": source.pilot})
        return _Side(Design.of(with_scores, design.opened), measured)
    if reason := why_unrelated(measured, design):
        return _Side(design, warning=f"the results on {source.name} don't inform this design, because {reason}")
    request = source.request()
    evidence = replace(request.evidence, scored=experiment.scored)
    session = design.opened.about(replace(request, models=experiment.models, evidence=evidence))
    return _Side(InformedDesign.after(session, design), measured)


def _compared(side: _Side, prices: PriceList) -> ComparedDesign:
    design = side.design
    session = design.session
    plan = assess(design, prices)
    explanations = _explanations(side)
    before = None
    if side.source or _has_scores(design.experiment):
        before = Design.of(design.experiment.model_copy(update={"known": {}, "pilot": {}}), design.opened).forecasts
    departure = None
    # The session knows nothing of scores that were measured on another design.
    if plan.precedents and (before is None or session.observations):
        departure = grounds.departure(session, plan.precedents[0])
    return ComparedDesign(
        **dict(plan),
        informed_by=side.source.experiment.name if side.source else None,
        before=before,
        departure=departure or gap_to_precedents(design.forecasts, plan.precedents, explanations),
        explanations=explanations,
        worth_running=session.worth_running(),
        warnings=list(dict.fromkeys(filter(None, [side.warning, *session.warnings]))),
    )


def _explanations(side: _Side) -> list[Explanation]:
    """Return the session's reasons, with one more for scores on another design, so that they add up to the forecast."""
    session = side.design.session
    explanations = grounds.explanations(session)
    for explanation, shown, alone in zip(explanations, side.design.forecasts, session.forecasts(), strict=True):
        if points := round(shown.score - alone.score, 1):
            explanation.reasons.append(Reason(text="your own scores on the other design", points=points))
            explanation.reasons.sort(key=lambda reason: -abs(reason.points))
    return explanations


def _ledger_entries(side: _Side) -> list[Entry]:
    entries = entries_of(side.design)
    if side.source is None or _has_scores(side.design.experiment):
        return entries
    source = side.source.experiment.model_dump(mode="json", include={"overrides", "known", "pilot"})
    source["description"] = subject_of(side.source.session.request)
    return [with_details(entry, {"informed_by": source}) for entry in entries]
