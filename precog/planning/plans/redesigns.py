"""Changes to an experiment that the forecaster expects to bring it nearer its goal."""

import math
from collections.abc import Iterator
from dataclasses import replace

from precog.forecasting.description.overrides import overridden
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.outlook import draw_scores
from precog.forecasting.hyperparameters import USUAL_OPTIONS
from precog.forecasting.session import ForecastSession
from precog.forecasting.variations import predict_variant
from precog.planning.plans.goals import Prospect
from precog.planning.plans.power import count_of, items_to_separate_all
from precog.planning.plans.results import Chances, Redesign

_MOST_SHOWN = 3
# A change must add this much to the chance of meeting the goal.
_LEAST_GAIN = 0.03
# A task that is made too hard stays unsaturated, and is no better for it. This limits its chance of the floor.
_MOST_FLOOR = 0.3
# At most three changes are joined, from among the best four.
_MOST_JOINED = 3
_JOINABLE = 4

# A task is offered ten options, or twice its own if it has many already.
_MORE_OPTIONS = 10
_MANY_OPTIONS = 8
_MOST_OPTIONS = 100_000
# A demand is rated from 0 to 5. It is moved by one step, unless it is within the margin of that end of the scale.
_HIGHEST_DEMAND = 5
_DEMAND_STEP = 1.5
_DEMAND_MARGIN = 0.5
_DEMAND_CHANGES = {
    "expertise": ("more expert items", "less expert items"),
    "steps": ("more steps an item", "fewer steps an item"),
}

# More items are proposed if they suffice with these odds, and are either few or within this factor of the plan's.
_WANTED_ODDS = 0.75
_FEW_ITEMS = 5000
_MOST_GROWTH = 20


def redesigns(session: ForecastSession, prospect: Prospect) -> list[Redesign]:
    """Return the few changes that raise the chance of meeting the goal most, best first. One may join several."""
    now = prospect.chances()

    def tried(change: str, overrides: dict[str, str]) -> Redesign:
        variant = overridden(session.reading, overrides)
        belief = replace(session.belief, predictions=predict_variant(session, variant))
        chances = replace(prospect, reading=variant, scores=draw_scores(belief, variant)).chances()
        forecasts = session.forecasts(belief.predictions)
        return Redesign(change=change, overrides=overrides, forecasts=forecasts, **chances.model_dump())

    def improves(redesign: Redesign, before: Chances) -> bool:
        gains_enough = redesign.meets_goal >= before.meets_goal + _LEAST_GAIN
        return gains_enough and redesign.at_floor <= max(now.at_floor, _MOST_FLOOR)

    changes = list(_setup_changes(session.reading))
    if prospect.kind != "pass":  # making the task easier is no way to pass a score
        changes += _task_changes(session.reading)
    singles = [tried(change, overrides) for change, overrides in changes]
    found = _best_first([single for single in singles if improves(single, now)])

    # Starting from the best change, add each of the next best that improves on the combination so far.
    combinations = found[:1]
    for other in found[1:_JOINABLE]:
        last = combinations[-1]
        if len(combinations) < _MOST_JOINED and last.overrides.keys().isdisjoint(other.overrides):
            both = tried(f"{last.change.replace(' and ', ', ')} and {other.change}", last.overrides | other.overrides)
            if improves(both, last):
                combinations.append(both)
    if len(combinations) > 1:
        found.insert(0, combinations[-1])

    larger = _with_more_items(session, prospect)
    if larger and improves(larger, now):
        found.append(larger)
    return _best_first(found)[:_MOST_SHOWN]


def _best_first(found: list[Redesign]) -> list[Redesign]:
    return sorted(found, key=lambda redesign: -redesign.meets_goal)


def _setup_changes(reading: Reading) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each change to how the models are run, in words and as overrides."""
    if reading.facts.setup.shots:
        yield "no examples in the prompt", {"shots": "0"}
    else:
        yield "five examples in the prompt", {"shots": "5"}
    if reading.facts.setup.chain_of_thought:
        yield "direct answers", {"cot": "no"}
    else:
        yield "step-by-step reasoning", {"cot": "yes"}


def _task_changes(reading: Reading) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each change to the items, in words and as overrides."""
    if reading.format == "choice":
        options = reading.options or USUAL_OPTIONS
        more = _MORE_OPTIONS if options < _MANY_OPTIONS else min(2 * options, _MOST_OPTIONS)
        yield "free answers", {"options": "none"}
        yield f"{more} options", {"options": str(more)}
        if options > USUAL_OPTIONS:
            yield f"{USUAL_OPTIONS} options", {"options": str(USUAL_OPTIONS)}
    elif reading.format == "short":
        yield f"multiple choice with {USUAL_OPTIONS} options", {"options": str(USUAL_OPTIONS)}
    for demand, (harder, easier) in _DEMAND_CHANGES.items():
        level = reading.demand(demand)
        if level < _HIGHEST_DEMAND - _DEMAND_MARGIN:
            yield harder, {demand: f"{min(level + _DEMAND_STEP, _HIGHEST_DEMAND):.1f}"}
        if level > _DEMAND_MARGIN:
            yield easier, {demand: f"{max(level - _DEMAND_STEP, 0):.1f}"}


def _with_more_items(session: ForecastSession, prospect: Prospect) -> Redesign | None:
    """Return the experiment with enough items to separate its models, if that is its goal and is within reach."""
    if prospect.kind != "separate":
        return None
    experiment = prospect.experiment
    needed = count_of(items_to_separate_all(prospect.goal_scores, experiment.correlation), _WANTED_ODDS)
    if not needed or not experiment.planned_items < needed <= max(_MOST_GROWTH * experiment.planned_items, _FEW_ITEMS):
        return None
    step = 10 ** max(len(str(needed)) - 2, 0)  # the count is rounded up to two significant digits
    items = math.ceil(needed / step) * step
    chances = replace(prospect, experiment=experiment.model_copy(update={"items": items})).chances()
    return Redesign(
        change=f"{items:,} items", overrides={}, items=items, forecasts=session.forecasts(), **chances.model_dump()
    )
