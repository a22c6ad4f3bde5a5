"""Changes to an experiment that the forecaster expects to bring it nearer its goal."""

import math
from collections.abc import Iterator
from dataclasses import replace

from precog.forecasting.description.overrides import EXPERTISE
from precog.forecasting.description.reading import Reading
from precog.forecasting.hyperparameters import USUAL_OPTIONS
from precog.planning.plans.designs import Design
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
# These are the levels of the override `expertise` that items can be written for.
_LEVELS_IN_WORDS = {
    "everyday": "items that any adult could answer",
    "school": "secondary-school items",
    "undergraduate": "undergraduate-level items",
    "graduate": "graduate-level items",
    "research": "research-level items",
}
# A level is offered if it is this far from the task's own.
_LEAST_LEVEL_STEP = 0.75
_MOST_LEVEL_STEP = 2.25

# More items are proposed if they suffice with these odds, and are either few or within this factor of the plan's.
_WANTED_ODDS = 0.75
_FEW_ITEMS = 5000
_MOST_GROWTH = 20


def redesigns(design: Design, prospect: Prospect) -> list[Redesign]:
    """Return the few changes that raise the chance of meeting the goal most, best first. One may join several."""
    now = prospect.chances()
    changes = dict(_setup_changes(prospect.reading))
    if prospect.kind != "pass":  # making the task easier is no way to pass a score
        changes |= _task_changes(prospect.reading)

    def tried(words: str, change: dict[str, str]) -> Redesign:
        changed = design.with_change(change)
        overrides = {key: str(value) for key, value in changed.experiment.overrides.items()}
        chances = changed.prospect().chances()
        return Redesign(change=words, overrides=overrides, forecasts=changed.forecasts, **chances.model_dump())

    def improves(redesign: Redesign, before: Chances) -> bool:
        gains_enough = redesign.meets_goal >= before.meets_goal + _LEAST_GAIN
        return gains_enough and redesign.at_floor <= max(now.at_floor, _MOST_FLOOR)

    singles = [tried(words, change) for words, change in changes.items()]
    found = _best_first([single for single in singles if improves(single, now)])

    # Starting from the best change, add each of the next best that improves on the combination so far.
    combinations = found[:1]
    joined = changes[found[0].change] if found else {}
    for other in found[1:_JOINABLE]:
        last = combinations[-1]
        change = changes[other.change]
        if len(combinations) < _MOST_JOINED and joined.keys().isdisjoint(change):
            both = tried(f"{last.change.replace(' and ', ', ')} and {other.change}", joined | change)
            if improves(both, last):
                combinations.append(both)
                joined = joined | change
    if len(combinations) > 1:
        found.insert(0, combinations[-1])

    larger = _with_more_items(design, prospect)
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
        yield "ten options" if more == _MORE_OPTIONS else f"{more} options", {"options": str(more)}
        if options > USUAL_OPTIONS:
            yield "four options", {"options": str(USUAL_OPTIONS)}
    elif reading.format == "short":
        yield "multiple choice with four options", {"options": str(USUAL_OPTIONS)}
    if reading.domain == "safety":  # schooling says little of how hard a request is to refuse
        return
    for level, words in _LEVELS_IN_WORDS.items():
        if _LEAST_LEVEL_STEP <= abs(EXPERTISE.index(level) - reading.demand("expertise")) <= _MOST_LEVEL_STEP:
            yield words, {"expertise": level}
    if not reading.facts.filtered:
        yield "only items that an earlier model got wrong", {"filtered": "yes"}


def _with_more_items(design: Design, prospect: Prospect) -> Redesign | None:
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
        change=f"{items:,} items", overrides={}, items=items, forecasts=design.forecasts, **chances.model_dump()
    )
