"""What is known of a model before any score, as numbers: its size, date, kind and name, and how it is run."""

import math
from functools import lru_cache

from precog.core.parsing.dates import decimal_year
from precog.core.parsing.setups import EFFORT, Setup
from precog.core.records import Kind, Model
from precog.corpus.models.names import parse_name
from precog.forecasting import hyperparameters as hp

# Words in a name that hint at the size of a model whose size is not disclosed.
_TIERS = (
    {"mini", "flash", "haiku", "small", "fast", "air"},
    {"nano", "lite", "micro"},
    {"pro", "opus", "max", "ultra"},
)
_SPECIALISMS = ({"coder", "code", "codestral", "codellama"}, {"vl", "vision", "omni"})
# Where the three facts about size lie in `model_facts`, and where shots and chain of thought lie in `setup_facts`.
SIZE_FACTS = slice(1, 4)
PROMPTING_FACTS = slice(1, 3)


def release_year(model: Model, default: float) -> float:
    """Return the model's release date as a decimal year, or `default` if it is unknown."""
    return decimal_year(model.released) if model.released else default


def is_anonymous(model: Model) -> bool:
    """Return whether nothing places the model among its peers, as with a name like `my-judge`."""
    return not (model.size_b or model.maker or model.released)


def model_facts(model: Model, year: float) -> list[float]:
    """Return the features from which the ability of a model, released in `year`, is predicted.

    They are scaled so that each may move ability about as much. Size and year are centred on a typical model.
    """
    words = set(parse_name(model.name).words)
    undisclosed = model.size_b is None
    recency = year - hp.TYPICAL_RELEASE_YEAR
    size = math.log10(model.size_b) - hp.TYPICAL_LOG_SIZE if model.size_b else 0.0
    active = math.log10(model.active_b) - hp.TYPICAL_LOG_SIZE if model.size_b and model.active_b else size
    return [
        hp.INTERCEPT_SCALE,
        size,
        active,
        min(size, 0.0),  # size matters most among small models
        recency,
        undisclosed,
        hp.UNDISCLOSED_TREND_SCALE * recency if undisclosed else 0.0,
        model.kind == "base",
        model.kind == "reasoning",
        *(undisclosed and not words.isdisjoint(tier) for tier in _TIERS),
        *(not words.isdisjoint(specialism) for specialism in _SPECIALISMS),
    ]


@lru_cache(maxsize=4096)
def setup_facts(setup: Setup, kind: Kind | None) -> tuple[float, ...]:
    """Return numbers for effort, shots, chain of thought, tools and attempts. Each is 0 where it is not stated."""
    reasons = kind == "reasoning"
    shots = math.log1p(min(setup.shots or 0, hp.MOST_USEFUL_SHOTS)) / math.log(1 + hp.UNIT_SHOTS)
    return (
        EFFORT[setup.effort] if setup.effort and reasons else 0.0,
        0.0 if setup.shots is None else shots - hp.TYPICAL_SHOTS,
        0.0 if setup.chain_of_thought is None or reasons else setup.chain_of_thought - hp.TYPICAL_CHAIN_OF_THOUGHT,
        0.0 if setup.tools is None else setup.tools - hp.TYPICAL_TOOLS,
        math.log(setup.attempts or 1),
    )
