"""Every tier's verdicts on the same labelled items, and what a cascade with given thresholds makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from precog.core.statistics import Floats, Ints
from precog.judging.cascade.file import Promise
from precog.judging.cascade.thresholds import CascadeFit, within_error, within_loss

Thresholds = Sequence[float | None]


class Performance(BaseModel):
    """Accuracies and shares run from 0 to 100."""

    accuracy: float | None
    """Of the items that got a verdict."""
    cost: float
    """As a share of the cost of asking the last judge about everything."""
    decided: list[float]
    """By each tier."""
    escalated: float
    """Passed up by the first."""
    abstained: float


@dataclass(frozen=True)
class TierVerdicts:
    """A row for each tier and a column for each item. A confidence of NaN is never sure."""

    confidence: Floats
    credit: Floats
    cost: Floats
    """Of one item, for each tier."""
    clusters: Ints
    """Items of one cluster may be right or wrong together."""

    def on(self, items: Ints) -> "TierVerdicts":
        return TierVerdicts(self.confidence[:, items], self.credit[:, items], self.cost, self.clusters[items])

    def fit(self, promise: Promise) -> list[CascadeFit]:
        """Each tier is fitted on what the earlier ones pass up."""
        tiers, count = self.credit.shape
        fits, reaches, settled = [], np.ones(count, dtype=bool), np.zeros(count)
        for seat, (confidence, credit) in enumerate(zip(self.confidence, self.credit, strict=True)):
            if promise.kind == "error":  # the tiers share the risk, so that the promise holds for all at once
                fit = within_error(
                    confidence[reaches], credit[reaches], self.clusters[reaches], promise.most, promise.risk / tiers
                )
            elif seat < tiers - 1:
                fit = within_loss(
                    np.where(reaches, confidence, np.nan),
                    credit - self.credit[-1],
                    settled,
                    self.clusters,
                    promise.most,
                )
            else:
                fit = CascadeFit(threshold=0, reason="it decides the rest", n=int(reaches.sum()), escalated=0)
            if not reaches.any() and fit.threshold is None:
                fit = fit.model_copy(update={"reason": "the earlier tiers kept every labelled item"})
            keeps = reaches & (confidence >= (np.inf if fit.threshold is None else fit.threshold))
            settled, reaches = np.where(keeps, credit - self.credit[-1], settled), reaches & ~keeps
            fits.append(fit)
        return fits

    def deciders(self, thresholds: Thresholds) -> Ints:
        """The tier that decides each item, or one past the last where none does."""
        sure = self.confidence >= np.array([np.inf if level is None else level for level in thresholds])[:, None]
        return np.asarray(np.where(sure.any(axis=0), sure.argmax(axis=0), len(sure)))

    def credits(self, thresholds: Thresholds) -> Floats:
        """NaN where the cascade abstains."""
        padded = np.vstack([self.credit, np.full(self.credit.shape[1], np.nan)])
        return np.asarray(padded[self.deciders(thresholds), np.arange(padded.shape[1])])

    def performance(self, thresholds: Thresholds) -> Performance:
        seats, earned = self.deciders(thresholds), self.credits(thresholds)
        shares = np.bincount(seats, minlength=len(thresholds) + 1) / len(seats)
        asked = [np.mean(seats >= seat) * (level is not None) for seat, level in enumerate(thresholds)]
        return Performance(
            accuracy=None if np.isnan(earned).all() else round(100 * float(np.nanmean(earned)), 2),
            cost=round(100 * float(self.cost @ asked / self.cost[-1]), 2),
            decided=np.round(100 * shares[:-1], 2).tolist(),
            escalated=round(100 * (1 - shares[0]), 2),
            abstained=round(100 * shares[-1], 2),
        )
