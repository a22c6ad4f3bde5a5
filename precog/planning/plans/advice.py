"""From an experiment's chances to what should be done about it, and why."""

from collections.abc import Sequence

import numpy as np

from precog.planning.plans.pilot_choice import PilotOption
from precog.planning.plans.results import Advice, Chances, Redesign

LIKELY = 0.7
"""From this chance of meeting its goal, an experiment is worth running as it is."""
UNLIKELY = 0.25
"""Under this chance, it is not worth running as it is."""
_EVEN_ODDS = 0.5
_HALF_A_PERCENT = 0.005
# A pilot must settle the question at least this often, and a redesign must add at least this much to the chance.
_WORTH_A_PILOT = 0.3
_WORTH_A_REDESIGN = 0.15


def percent(chance: float) -> str:
    """Return a chance as a percentage. It is never 0% or 100%: no forecast is certain, though every draw may agree."""
    if chance < _HALF_A_PERCENT:
        return "under 1%"
    return "over 99%" if chance >= 1 - _HALF_A_PERCENT else f"{chance:.0%}"


def odds_of(chance: float, goal: str) -> str:
    """Return a sentence, without its full stop, that states an experiment's chance of meeting its goal."""
    return f"Its chance to {goal} is {percent(chance)}"


def decide(
    goal: str, chances: Chances, pilot: PilotOption | None, redesigns: Sequence[Redesign], is_informed: bool
) -> tuple[Advice, str]:
    """Return the advice on an experiment, and its reason in a sentence.

    `pilot` is the best pilot, and `redesigns` has the best change first. `is_informed` says whether the forecast
    rests on anything, which means a readable description or a score on the task.
    """
    chance = chances.meets_goal
    odds = odds_of(chance, goal)
    if pilot and not is_informed:
        return "pilot", f"The description says too little to forecast from, so try {_in_words(pilot)}, or rewrite it."
    if chance >= LIKELY:
        return "run", f"{odds}."

    is_extreme = max(chances.saturated, chances.at_floor) >= _EVEN_ODDS
    if is_extreme:
        extreme = "saturated" if chances.saturated >= _EVEN_ODDS else "at the floor"
        odds = f"It is probably {extreme}, and its chance to {goal} is {percent(chance)}"
    settles = _chance_to_settle(pilot) if pilot and chance >= UNLIKELY else 0.0
    is_worth_a_pilot = settles >= _WORTH_A_PILOT
    if redesigns and redesigns[0].meets_goal >= max(chance + _WORTH_A_REDESIGN, UNLIKELY):
        best = redesigns[0]
        # A change comes before a pilot if it is likely to do, or if the pilot would probably only confirm the fault.
        if best.meets_goal >= LIKELY or is_extreme or not is_worth_a_pilot:
            return "redesign", f"{odds}; with {best.change}, that becomes {percent(best.meets_goal)}."
    if pilot and is_worth_a_pilot:
        return "pilot", f"{odds}; {_in_words(pilot)} would settle the matter {percent(settles)} of the time."
    if chance >= _EVEN_ODDS:
        return "run", f"{odds}; no pilot or change would add much."
    return "skip", f"{odds}; no pilot or change that was tried makes that likely."


def _chance_to_settle(pilot: PilotOption) -> float:
    """Return how often the pilot's result would make the goal either likely or unlikely."""
    return float(np.mean((pilot.chances_after >= LIKELY) | (pilot.chances_after < UNLIKELY)))


def _in_words(pilot: PilotOption) -> str:
    return f"{pilot.advice.items} items on {pilot.advice.model}"
