"""What is known of a model before any score: its size, date, kind and name, and how it is run."""

import math
from functools import lru_cache

from precog.core.parsing.dates import decimal_year
from precog.core.parsing.setups import EFFORT, Setup
from precog.core.records import Kind, Model
from precog.corpus.models.names import parse_name

_TIERS = (
    {"mini", "flash", "haiku", "small", "fast", "air"},
    {"nano", "lite", "micro"},
    {"pro", "opus", "max", "ultra"},
)
_SPECIALISMS = ({"coder", "code", "codestral", "codellama"}, {"vl", "vision", "omni"})
SIZE_FACTS = slice(1, 4)


def release_year(model: Model, usual: float) -> float:
    return decimal_year(model.released) if model.released else usual


def model_facts(model: Model, year: float) -> list[float]:
    """Scaled so that each may move ability about as much. Size and year are centred on a typical model."""
    words, undisclosed, age = set(parse_name(model.name).words), model.size_b is None, year - 2024.8
    size = math.log10(model.size_b) - 1.2 if model.size_b else 0.0
    active = math.log10(model.active_b) - 1.2 if model.size_b and model.active_b else size
    return [
        3.0,
        size,
        active,
        min(size, 0.0),  # size matters most among small models
        age,
        undisclosed,
        0.5 * undisclosed * age,
        model.kind == "base",
        model.kind == "reasoning",
        *(undisclosed and not words.isdisjoint(tier) for tier in _TIERS),
        *(not words.isdisjoint(specialism) for specialism in _SPECIALISMS),
    ]


@lru_cache(maxsize=4096)
def setup_facts(setup: Setup, kind: Kind | None) -> tuple[float, ...]:
    """Effort, shots, chain of thought, tools and attempts. Each is 0 where the setup is not stated."""
    reasons = kind == "reasoning"
    return (
        EFFORT[setup.effort] * reasons if setup.effort else 0.0,
        0.0 if setup.shots is None else math.log1p(min(setup.shots, 10)) / math.log(6) - 0.3,
        0.0 if setup.chain_of_thought is None or reasons else setup.chain_of_thought - 0.5,
        0.0 if setup.tools is None else setup.tools - 0.2,
        math.log(setup.attempts or 1),
    )


SHOTS_AND_COT = slice(1, 3)
