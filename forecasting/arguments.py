"""Check what a caller passes to a forecast."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from numbers import Integral, Real

from precog.core.errors import InputError, shown
from precog.core.parsing.dates import parse_date
from precog.core.parsing.score_scales import read_percentage
from precog.core.tables.nested_cells import structured

Pilot = tuple[int | tuple[int, int], int]
"""How many items were right, of how many. Where lower is better, it counts the unwanted outcomes.

Where some answers were cut off or could not be scored, the count is a pair: the least and the most that it could be.
"""
PILOT_PATTERN = r"^\s*(\d{1,11})\s*(?:-\s*(\d{1,11})\s*)?/\s*(\d{1,11})\s*$"
_MAX_NAME = 300
_MAX_MODELS = 1000
_MOST_BENCHMARKS = 40


def read_pilot(text: str) -> Pilot | None:
    """Read `17/50`, or a range of counts such as `17-20/50`. Any other text gives `None`."""
    found = re.fullmatch(PILOT_PATTERN, text)
    if not found:
        return None
    least, most, items = found.groups()
    right = int(least) if most is None else (int(least), int(most))
    return right, int(items)


def check_name(name: object) -> str:
    """Return a model's name as valid Unicode, or raise `InputError` if it is blank, too long or no text."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"the model {shown(name)} is no name; give one such as 'gpt-4o'")
    if len(name) > _MAX_NAME:
        raise InputError(f"the model {shown(name)} is too long a name; keep it to {_MAX_NAME} characters")
    return name.encode("utf-8", "replace").decode()


def check_models(models: Sequence[str] | str) -> list[str]:
    """Return the checked names of the models as a list. A single name may be given by itself."""
    names = [check_name(name) for name in ([models] if isinstance(models, str) else models)]
    if len(names) > _MAX_MODELS:
        raise InputError(f"{len(names):,} models at once are too many; ask about {_MAX_MODELS:,}, or use a batch")
    return names


def check_shots(shots: object) -> int | None:
    """Return the number of examples in the prompt, or raise `InputError` if it is no whole number from 0 up."""
    if shots is None:
        return None
    if not isinstance(shots, Integral) or int(shots) < 0:
        raise InputError(f"shots is {shown(shots)}; give a whole number from 0 up")
    return int(shots)


def check_limit(as_of: date | str) -> date:
    """Return the date before which results may be used. A year or a month means its first day."""
    if isinstance(as_of, datetime):
        return as_of.date()
    return as_of if isinstance(as_of, date) else parse_date(str(as_of), first_day=True)


def read_known(known: Mapping[str, float | str], kind: str = "the known score of") -> dict[str, float]:
    """Read known scores as a user wrote them. One that may be a fraction is refused, unless it has a percent sign."""
    scores = {}
    for name, written in known.items():
        what = f"{kind} {name}"
        if isinstance(written, str):
            scores[name] = read_percentage(written, what)
        elif isinstance(written, Real) and 0 <= written <= 100:
            scores[name] = read_percentage(float(written), what)
        else:
            raise InputError(f"{what} is {shown(written)}; give a number from 0 to 100")
    return scores


def read_like(given: object) -> list[str]:
    """Return the names of benchmarks, from one name, a list of them, or such a list as a table's cell holds it."""
    names = structured(given)
    names = [names] if isinstance(names, str) else names or []
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise InputError(f"like is {shown(given)}; give a benchmark's name, or a list of names")
    if len(names) > _MOST_BENCHMARKS:
        raise InputError(f"like names {len(names):,} benchmarks; keep it to {_MOST_BENCHMARKS}")
    return [name for name in names if name.strip()]


def read_scored(given: object) -> dict[str, float]:
    """Return scores by benchmark, from a mapping, or from a table's cell such as `MMLU=74, GSM8K=91`."""
    scores = dict(given.items()) if hasattr(given, "items") else structured(given) or {}  # it may be a pandas Series
    if isinstance(scores, str):
        pairs = [pair.rpartition("=") for pair in re.split(r"[;\n]|,(?!\d+\s*(?:[,;]|$))", scores) if pair.strip()]
        scores = {name.strip(): score for name, _, score in pairs}
    if not isinstance(scores, Mapping) or not all(isinstance(name, str) and name for name in scores):
        raise InputError(f"scored is {shown(given)}; give each benchmark's score, as in MMLU=74")
    if len(scores) > _MOST_BENCHMARKS:
        raise InputError(f"scored names {len(scores):,} benchmarks; import so many with `precog corpus import`")
    return read_known({name: score for name, score in scores.items() if score is not None}, "the score on")
