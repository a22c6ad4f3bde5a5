"""Score forecasts against what was measured."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from precog.core.statistics import pearson
from precog.core.storage.ledger import Entry


class Scoring(BaseModel):
    """How close some forecasts came to their results. A figure is `None` where there are too few for it."""

    mae: float | None
    """The mean absolute error, in points."""
    pearson: float | None
    """The correlation between the forecasts and the results."""
    coverage: float | None
    """The share of the results that fell within their 80% intervals, from 0 to 1."""


class LedgerScoring(Scoring):
    """How the forecasts among some entries have fared. Reruns are counted, and are in none of the figures."""

    constant_mae: float | None
    """The error of always guessing the median of the same results, which is the best that one number can do."""
    settled: int
    """The forecasts that the figures rest on."""
    reruns: int
    """The settled forecasts that were made when most of their result was already stored."""
    open: int
    """The forecasts that have no result yet."""


def score_entries(entries: Sequence[Entry]) -> LedgerScoring:
    """Score the entries that were forecast before their results existed, and count the others."""
    settled = [entry for entry in entries if entry.measured is not None]
    counted = [entry for entry in settled if not entry.rerun]
    figures = scoring([(entry.score, entry.low, entry.high, entry.measured) for entry in counted])
    return LedgerScoring(
        **figures.model_dump(),
        constant_mae=_error_of_median([entry.measured for entry in counted]),
        settled=len(counted),
        reruns=len(settled) - len(counted),
        open=len(entries) - len(settled),
    )


def _error_of_median(results: Sequence[float | None]) -> float | None:
    if len(results) < 2:  # one result is its own median
        return None
    measured = np.array(results, dtype=float)
    return round(float(np.abs(measured - np.median(measured)).mean()), 4)


def scoring(rows: Sequence[Sequence[float | None]]) -> Scoring:
    """Score rows of a forecast, its interval's two ends and the measured score. A row with a gap is left out."""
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
