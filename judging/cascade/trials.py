"""Every tier's verdicts on the same labelled items, and what a cascade with given thresholds makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from precog.core.statistics import Floats, Ints
from precog.judging.cascade.thresholds import CascadeFit, within_error, within_loss
from precog.judging.cells.results import points
from precog.judging.strategies.cascade_file import Promise

Thresholds = Sequence[float | None]


class Performance(BaseModel):
    """What a cascade achieves on some labelled items. Accuracies and shares run from 0 to 100."""

    accuracy: float | None
    """The accuracy on the items that got a verdict."""
    cost: float
    """The cost as a share of the cost of asking the last judge about everything."""
    decided: list[float]
    """The share of the items that each tier decided."""
    escalated: float
    """The share that the first tier passed up."""
    abstained: float


@dataclass(frozen=True)
class TierVerdicts:
    """Each tier's confidence and credit, a row for a tier and a column for an item. NaN is never sure."""

    confidence: Floats
    credit: Floats
    cost: Floats
    """The cost of one item, for each tier."""
    clusters: Ints
    """Items of one cluster may be right or wrong together."""

    def on(self, items: Ints) -> "TierVerdicts":
        """Return the verdicts on these items alone."""
        return TierVerdicts(self.confidence[:, items], self.credit[:, items], self.cost, self.clusters[items])

    def fit(self, promise: Promise) -> list[CascadeFit]:
        """Return a threshold for each tier, fitted on the items that the earlier tiers pass up."""
        tiers, count = self.credit.shape
        fits = []
        reaches = np.ones(count, dtype=bool)
        settled = np.zeros(count)
        for seat, (confidence, credit) in enumerate(zip(self.confidence, self.credit, strict=True)):
            gain = credit - self.credit[-1]
            if promise.kind == "error":  # the tiers share the risk, so that the promise holds for all at once
                fit = within_error(
                    confidence[reaches], credit[reaches], self.clusters[reaches], promise.most, promise.risk / tiers
                )
            elif seat < tiers - 1:
                sure = np.where(reaches, confidence, np.nan)
                fit = within_loss(sure, gain, settled, self.clusters, promise.most)
            else:
                fit = CascadeFit(threshold=0, reason="it decides the rest", n=int(reaches.sum()), escalated=0)
            if not reaches.any() and fit.threshold is None:
                fit = fit.model_copy(update={"reason": "the earlier tiers kept every labelled item"})
            keeps = reaches & (confidence >= (np.inf if fit.threshold is None else fit.threshold))
            settled = np.where(keeps, gain, settled)
            reaches = reaches & ~keeps
            fits.append(fit)
        return fits

    def deciders(self, thresholds: Thresholds) -> Ints:
        """Return the tier that decides each item, or one past the last where none does."""
        sure = self.confidence >= np.array([np.inf if level is None else level for level in thresholds])[:, None]
        return np.asarray(np.where(sure.any(axis=0), sure.argmax(axis=0), len(sure)))

    def credits(self, thresholds: Thresholds) -> Floats:
        """Return the cascade's credit for each item, which is NaN where it abstains."""
        padded = np.vstack([self.credit, np.full(self.credit.shape[1], np.nan)])
        return np.asarray(padded[self.deciders(thresholds), np.arange(padded.shape[1])])

    def performance(self, thresholds: Thresholds) -> Performance:
        """Return the accuracy and the cost of the cascade with these thresholds."""
        seats = self.deciders(thresholds)
        earned = self.credits(thresholds)
        shares = np.bincount(seats, minlength=len(thresholds) + 1) / len(seats)
        asked = [0 if level is None else np.mean(seats >= seat) for seat, level in enumerate(thresholds)]
        return Performance(
            accuracy=None if np.isnan(earned).all() else points(np.nanmean(earned)),
            cost=points(self.cost @ np.array(asked) / self.cost[-1]),
            decided=np.round(100 * shares[:-1], 2).tolist(),
            escalated=points(1 - shares[0]),
            abstained=points(shares[-1]),
        )
