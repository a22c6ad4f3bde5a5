"""Score each kind of forecast in the ledger apart, since a good record on judges says nothing of plans."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import Literal

from precog.core.parsing.metrics import metric_kind
from precog.core.storage.ledger import Entry
from precog.forecasting.model.protocol import HIGH_LEVEL
from precog.forecasting.regression.logits import smoothed_share
from precog.planning.ledger.commitments import PILOT, PLAN
from precog.planning.scoring import LedgerScoring, score_entries
from precog.planning.stream.record import KIND as PAPER

JUDGE_CELL = "judge cell"
KindName = Literal["plans", "pilots", "judges", "papers"]
STORED_KINDS: dict[KindName, str] = {"plans": PLAN, "pilots": PILOT, "judges": JUDGE_CELL, "papers": PAPER}
"""For each name that a user sees, the `kind` of its entries."""

# Under these metrics a score is a share of the items, so its sampling error is binomial.
_SHARES = ("accuracy", "exact match", "pass rate", "success rate", "win rate", "harm rate")
_DEVIATIONS_TO_AN_END = NormalDist().inv_cdf(HIGH_LEVEL)
_MEAN_ERROR_IN_DEVIATIONS = math.sqrt(2 / math.pi)


class KindRecord(LedgerScoring):
    """How the forecasts of one kind have fared. The figures for noise are `None` if no result has a count of items."""

    noise_mae: float | None
    """The error that even a perfect forecast would have, because the results were measured on so few items."""
    coverage_with_noise: float | None
    """The share of the results that fell within their intervals, once those allow for that sampling noise."""


def records_by_kind(entries: Sequence[Entry]) -> dict[KindName, KindRecord]:
    """Return the figures of each kind that has any entry."""
    records = {}
    for name, kind in STORED_KINDS.items():
        if of_kind := [entry for entry in entries if entry.kind == kind]:
            records[name] = _record_of(of_kind)
    return records


def _record_of(entries: Sequence[Entry]) -> KindRecord:
    figures = score_entries(entries).model_dump()
    results = [(entry, entry.measured) for entry in entries if entry.measured is not None and not entry.rerun]
    deviations = [_sampling_deviation(entry, measured) for entry, measured in results]
    if not any(deviations):
        return KindRecord(**figures, noise_mae=None, coverage_with_noise=None)
    return KindRecord(
        **figures,
        noise_mae=round(_MEAN_ERROR_IN_DEVIATIONS * fmean(deviations), 4),
        coverage_with_noise=round(fmean(_holds_with_noise(entry, measured) for entry, measured in results), 4),
    )


def _sampling_deviation(entry: Entry, score: float) -> float:
    """Return the standard error of `score` on the entry's items, in points. It is 0 where it can't be told."""
    if not entry.items or metric_kind(entry.metric) not in _SHARES:
        return 0.0
    share = smoothed_share(score, entry.items)
    return 100 * math.sqrt(share * (1 - share) / entry.items)


def _holds_with_noise(entry: Entry, measured: float) -> bool:
    if entry.low <= measured <= entry.high:
        return True
    if entry.kind == JUDGE_CELL:  # a cell is forecast for its own number of items, so its interval has the noise
        return False
    end = entry.low if measured < entry.low else entry.high
    reach = math.hypot(end - entry.score, _DEVIATIONS_TO_AN_END * _sampling_deviation(entry, end))
    return abs(measured - entry.score) <= reach
