"""The rule that picks a model, and the reason that it gives."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from precog.planning.choosing.terms import ChoiceTerms

if TYPE_CHECKING:
    from precog.planning.choosing.results import ModelCandidate

_ONE_PERCENT = 0.01


class Picked(NamedTuple):
    """The model that is picked, or else the one that comes nearest, with the reason in words."""

    pick: str | None
    nearest_miss: str | None
    reason: str


def can_be_picked(candidate: "ModelCandidate") -> bool:
    """Say whether a model has a price and isn't known to be unable to take the input."""
    return candidate.cost is not None and not candidate.cannot


def frontier(candidates: Sequence["ModelCandidate"]) -> list[int]:
    """Return the places of the candidates, which come cheapest first, that are likelier than every cheaper one."""
    places: list[int] = []
    for place, candidate in enumerate(candidates):
        if not places or candidate.chance > candidates[places[-1]].chance:
            places.append(place)
    return places


def chance_in_words(chance: float) -> str:
    """Return a chance as a percentage. It is rounded down, so that a near miss never looks like enough."""
    if 0 < chance < _ONE_PERCENT:
        return "<1%"
    return f"{int(round(100 * chance, 1))}%"


def decide(candidates: Sequence["ModelCandidate"], terms: ChoiceTerms, lower_is_better: bool) -> Picked:
    """Pick the first of the candidates, which come cheapest first, that can be picked and is likely enough."""
    goal = f"scoring {terms.reach:g} or {'less' if lower_is_better else 'more'}"
    enough = f"a chance of at least {100 * terms.chance:g}% of {goal}"
    able = [candidate for candidate in candidates if not candidate.cannot]
    if not able:
        first = candidates[0]
        return Picked(None, None, f"No candidate can take this input. For {first.model}: {first.cannot}.")

    likely = [candidate for candidate in able if candidate.chance >= terms.chance]
    unpriced = [candidate for candidate in likely if candidate.cost is None]
    if likely and can_be_picked(likely[0]):
        reason = f"{likely[0].model} is the cheapest model with {enough}."
        if unpriced:
            reason += f" Likely enough too, but without a price to compare: {_some(unpriced)}."
        return Picked(likely[0].model, None, reason)
    if unpriced:
        reason = f"No model with a price has {enough}. Likely enough, but without a price: {_some(unpriced)}."
        return Picked(None, unpriced[0].model, reason)

    # Far from the score, all chances are alike, and the forecasts tell the models apart.
    direction = -1 if lower_is_better else 1
    nearest = max(able, key=lambda candidate: (candidate.chance, direction * candidate.score))
    miss = f"The nearest is {nearest.model}, with a chance of {chance_in_words(nearest.chance)}."
    return Picked(None, nearest.model, f"No model has {enough}. {miss}")


def _some(candidates: Sequence["ModelCandidate"]) -> str:
    first, *others = candidates
    return f"{first.model} and {len(others):,} more" if others else first.model
