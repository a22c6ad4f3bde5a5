"""How the ledger's forecasts have fared, and its results as records for the corpus."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from precog.core import ledger
from precog.core.errors import InputError
from precog.core.ledger import Entry
from precog.core.statistics import pearson
from precog.corpus.importers.results import Found, Result
from precog.corpus.imports import ImportReport, store_results

_FEWEST_ITEMS = 20


class Scoring(BaseModel):
    mae: float | None
    pearson: float | None
    coverage: float | None
    """Of the 80% intervals, from 0 to 1."""


class TrackRecord(Scoring):
    settled: int
    open: int
    entries: list[Entry]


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


def track_record() -> TrackRecord:
    entries = ledger.entries()
    settled = sum(entry.measured is not None for entry in entries)
    figures = scoring([(entry.score, entry.low, entry.high, entry.measured) for entry in entries])
    return TrackRecord(**figures.model_dump(), settled=settled, open=len(entries) - settled, entries=entries)


def join_corpus() -> ImportReport:
    """As an import called `ledger`, so joining twice adds nothing and it can be removed."""
    found = Found()
    for entry in ledger.entries():
        if entry.measured is None or entry.settled is None:
            continue
        if entry.details.get("strategy") in ("vote", "debate"):
            found.left_out["a panel's result"] += 1
        elif entry.items is not None and entry.items < _FEWEST_ITEMS:
            found.left_out[f"fewer than {_FEWEST_ITEMS} items"] += 1
        else:
            found.results.append(
                Result(
                    task=f"judging {entry.name}",
                    model=entry.model,
                    metric=entry.metric,
                    score=entry.measured,
                    description=entry.description,
                    setup=entry.setup,
                    date=entry.settled.date(),
                    lower_is_better=False,
                )
            )
    if not found.results:
        raise InputError(f"the ledger has no settled result of one judge on {_FEWEST_ITEMS} items or more; run a sweep")
    return store_results(found, "ledger")
