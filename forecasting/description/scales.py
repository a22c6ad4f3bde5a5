"""The scales on which tasks are rated. `docs/ratings.md` defines them."""

import math
from collections.abc import Mapping

DEMANDS = (
    "expertise", "steps", "obscurity", "context", "interaction", "perception", "bookkeeping", "strictness",
    "adversarial", "ambiguity", "guessability", "novelty",
)  # fmt: skip
HIGHEST_DEMAND = 5
CLOSED_FORMATS = ("choice", "label")
FORMATS = (*CLOSED_FORMATS, "short", "extract", "text", "code", "actions", "other")
DOMAINS = (
    "maths", "logic", "code", "science", "medicine", "law", "business", "humanities", "knowledge", "language",
    "commonsense", "perception", "agents", "safety",
)  # fmt: skip
PURPOSES = ("challenge", "ordinary")
HIGHEST_OVERALL = 20

# Where each part lies in a vector of ratings.
DEMAND_PART = slice(0, len(DEMANDS))
OVERALL = len(DEMANDS)
FORMAT_PART = slice(OVERALL + 1, OVERALL + 1 + len(FORMATS))
DOMAIN_PART = slice(FORMAT_PART.stop, FORMAT_PART.stop + len(DOMAINS))
PURPOSE = DOMAIN_PART.stop
WIDTH = PURPOSE + 1


def as_vector(ratings: Mapping[str, float | str]) -> list[float]:
    """Return ratings as a vector: the demands, `overall` on the demands' range, and the format and domain one-hot.

    The last entry is 1 for a challenge, 0 for an ordinary job, and NaN if the purpose was not labelled.
    """
    return [
        *(float(ratings[demand]) for demand in DEMANDS),
        float(ratings["overall"]) * HIGHEST_DEMAND / HIGHEST_OVERALL,
        *(float(ratings["format"] == name) for name in FORMATS),
        *(float(ratings["domain"] == name) for name in DOMAINS),
        float(ratings["purpose"] == "challenge") if "purpose" in ratings else math.nan,
    ]
