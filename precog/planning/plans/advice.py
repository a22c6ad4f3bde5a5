"""From an experiment's chances to what should be done about it, and why."""

from collections.abc import Sequence

import numpy as np

from precog.planning.plans.pilot_choice import PilotOption
from precog.planning.plans.results import Advice, Chances, Redesign

LIKELY, UNLIKELY = 0.7, 0.25
"""From the first chance up, an experiment is worth running as it is; under the second, it is not."""
_WORTH_A_PILOT, _WORTH_A_REDESIGN = 0.3, 0.15


def percent(chance: float) -> str:
    """No forecast is certain, though every draw may agree."""
    return "under 1%" if chance < 0.005 else "over 99%" if chance >= 0.995 else f"{chance:.0%}"


def odds_of(chance: float, goal: str) -> str:
    return f"Its chance to {goal} is {percent(chance)}"


def decide(
    goal: str, chances: Chances, trial: PilotOption | None, redesigns: Sequence[Redesign], is_readable: bool
) -> tuple[Advice, str]:
    chance, odds = chances.meets_goal, odds_of(chances.meets_goal, goal)
    if trial and not is_readable:
        return "pilot", f"The description says too little to forecast from, so try {_pilot(trial)}, or rewrite it."
    if chance >= LIKELY:
        return "run", f"{odds}."
    extreme = "saturated" if chances.saturated >= 0.5 else "at the floor" if chances.at_floor >= 0.5 else None
    if extreme:
        odds = f"It is probably {extreme}, and its chance to {goal} is {percent(chance)}"
    best = redesigns[0] if redesigns else None
    mends = best is not None and best.meets_goal >= max(chance + _WORTH_A_REDESIGN, UNLIKELY)
    # A change comes before a pilot if it is likely to do, or if the pilot would probably only confirm the fault.
    if best and mends and (best.meets_goal >= LIKELY or extreme or not _settles(chance, trial)):
        return "redesign", f"{odds}; with {best.change}, that becomes {percent(best.meets_goal)}."
    if trial and (settles := _settles(chance, trial)):
        return "pilot", f"{odds}; {_pilot(trial)} would settle the matter {percent(settles)} of the time."
    if chance >= 0.5:
        return "run", f"{odds}; no pilot or change would add much."
    return "skip", f"{odds}; no pilot or change that was tried makes that likely."


def _settles(chance: float, trial: PilotOption | None) -> float:
    """How often a pilot would take an open question to one side or the other, or 0 if that is too seldom."""
    if trial is None or chance < UNLIKELY:
        return 0.0
    share = float(np.mean((trial.chances_after >= LIKELY) | (trial.chances_after < UNLIKELY)))
    return share if share >= _WORTH_A_PILOT else 0.0


def _pilot(trial: PilotOption) -> str:
    return f"{trial.advice.items} items on {trial.advice.model}"
