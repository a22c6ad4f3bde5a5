"""Check what a caller passes to a forecast."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from numbers import Integral, Real
from typing import Any, NamedTuple

from precog.core.errors import InputError, shown
from precog.core.parsing.dates import parse_date
from precog.core.parsing.score_scales import read_percentage

Pilot = tuple[int | tuple[int, int], int]
"""How many items were right, of how many. Where lower is better, it counts the unwanted outcomes.

Where some answers were cut off or could not be scored, the count is a pair: the least and the most that it could be.
"""
PILOT_PATTERN = r"^\s*(\d{1,11})\s*(?:-\s*(\d{1,11})\s*)?/\s*(\d{1,11})\s*$"
_MAX_NAME, _MAX_MODELS = 300, 1000
_MAX_ITEMS = 10**12


class Evidence(NamedTuple):
    """A model's score on the very task. A pilot has `items`, and one with a range of counts scores up to `most`."""

    model: str
    score: float
    items: int | None = None
    most: float | None = None


def read_pilot(text: str) -> Pilot | None:
    """Read `17/50`, or a range of counts such as `17-20/50`. Any other text gives `None`."""
    if not (found := re.fullmatch(PILOT_PATTERN, text)):
        return None
    least, most, items = found.groups()
    return (int(least) if most is None else (int(least), int(most))), int(items)


def check_name(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"the model {shown(name)} is no name; give one such as 'gpt-4o'")
    if len(name) > _MAX_NAME:
        raise InputError(f"the model {shown(name)} is too long a name; keep it to {_MAX_NAME} characters")
    return name.encode("utf-8", "replace").decode()


def check_models(models: Sequence[str] | str) -> list[str]:
    names = [check_name(name) for name in ([models] if isinstance(models, str) else models)]
    if len(names) > _MAX_MODELS:
        raise InputError(f"{len(names):,} models at once are too many; ask about {_MAX_MODELS:,}, or use a batch")
    return names


def check_shots(shots: object) -> int | None:
    if shots is not None and (not isinstance(shots, Integral) or int(shots) < 0):
        raise InputError(f"shots is {shown(shots)}; give a whole number from 0 up")
    return None if shots is None else int(shots)


def check_limit(as_of: date | str) -> date:
    if isinstance(as_of, datetime):
        return as_of.date()
    return as_of if isinstance(as_of, date) else parse_date(str(as_of), first_day=True)


def read_known(known: Mapping[str, float | str]) -> dict[str, float]:
    """Read known scores as a user wrote them. One that may be a fraction is refused, unless it has a percent sign."""
    scores = {}
    for name, written in known.items():
        if not isinstance(written, str):
            _check_range(name, written)
        scores[name] = read_percentage(
            written if isinstance(written, str) else float(written), f"the known score of {name}"
        )
    return scores


def _check_range(name: str, score: object) -> None:
    if not isinstance(score, Real) or not math.isfinite(score) or not 0 <= float(score) <= 100:
        raise InputError(f"the known score of {name} is {shown(score)}; give a number from 0 to 100")


def check_evidence(
    models: Sequence[str], known: Mapping[str, float], pilot: Mapping[str, Pilot] | Pilot
) -> list[Evidence]:
    """Check the known scores and the pilots, and give them in one list."""
    if not isinstance(pilot, Mapping):
        if len(models) != 1:
            raise InputError(f"say which model the pilot ran on, as in --pilot {models[0]}=17/50")
        pilot = {models[0]: pilot}
    evidence: list[Evidence] = []
    for name, score in known.items():
        _check_range(name, score)
        evidence.append(Evidence(check_name(name), float(score)))
    return evidence + [_pilot_evidence(name, counts) for name, counts in pilot.items()]


def _pilot_evidence(name: str, counts: Any) -> Evidence:
    match counts:
        case [[first, last], total] | [first as last, total] if (
            isinstance(first, Integral) and isinstance(last, Integral) and isinstance(total, Integral)
        ):
            least, most, items = map(int, (first, last, total))
            if 0 <= least <= most <= items and 0 < items < _MAX_ITEMS:
                highest = 100 * most / items if most > least else None
                return Evidence(check_name(name), 100 * least / items, items, highest)
    raise InputError(f"the pilot of {name} is {shown(counts)}; give K right of N items, with K from 0 to N")
