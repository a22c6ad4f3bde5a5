"""Score forecasts against what was measured."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from precog.core.statistics import pearson


class Scoring(BaseModel):
    mae: float | None
    pearson: float | None
    coverage: float | None
    """Of the 80% intervals, from 0 to 1."""


def scoring(rows: Sequence[Sequence[float | None]]) -> Scoring:
    """Each row is a forecast, its low and high ends, and the measured score. One with a gap is left out."""
    whole = [row for row in rows if None not in row]
    if not whole:
        return Scoring(mae=None, pearson=None, coverage=None)
    score, low, high, measured = np.array(whole, dtype=float).T
    correlation = pearson(score, measured)
    return Scoring(
        mae=round(float(np.abs(score - measured).mean()), 4),
        pearson=None if correlation is None else round(correlation, 4),
        coverage=round(float(np.mean((low <= measured) & (measured <= high))), 4),
    )
