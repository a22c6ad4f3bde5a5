"""Check what a caller passes to a forecast."""

import math
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from numbers import Integral, Real

from precog.core.dates import parse_date
from precog.core.errors import InputError, shown

Pilot = tuple[int, int]
"""How many items were right, of how many. Where lower is better, it counts the unwanted outcomes."""
_MAX_NAME, _MAX_MODELS = 300, 1000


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


def check_evidence(
    models: Sequence[str], known: Mapping[str, float], pilot: Mapping[str, Pilot] | Pilot
) -> list[tuple[str, float, int | None]]:
    """Each piece of evidence as a model, a score and, for a pilot, its number of items."""
    if not isinstance(pilot, Mapping):
        if len(models) != 1:
            raise InputError(f"say which model the pilot ran on, as in --pilot {models[0]}=17/50")
        pilot = {models[0]: pilot}
    evidence: list[tuple[str, float, int | None]] = []
    for name, score in known.items():
        if not isinstance(score, Real) or not math.isfinite(score) or not 0 <= float(score) <= 100:
            raise InputError(f"the known score of {name} is {shown(score)}; give a number from 0 to 100")
        evidence.append((check_name(name), float(score), None))
    for name, counts in pilot.items():
        whole = isinstance(counts, Sequence) and len(counts) == 2 and all(isinstance(n, Integral) for n in counts)
        if not whole or not 0 <= counts[0] <= counts[1] or not 0 < counts[1] < 10**12:
            raise InputError(f"the pilot of {name} is {shown(counts)}; give K right of N items, with K from 0 to N")
        evidence.append((check_name(name), 100 * counts[0] / counts[1], int(counts[1])))
    return evidence
