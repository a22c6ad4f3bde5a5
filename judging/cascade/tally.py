"""What each tier of a running cascade did, and whether it is as sure as it was when it was fitted."""

import math
from array import array

import numpy as np

from precog.core.statistics import Floats
from precog.judging.cascade.file import Cascade, Tier
from precog.judging.cells.cell import Cell
from precog.judging.cells.judgments import ANSWERED, PENDING, Judgment
from precog.judging.cells.results import TierFigures
from precog.judging.cells.usage import Usage

_MISSING = -1.0
_ONE_IN_A_HUNDRED = 1.63  # Kolmogorov and Smirnov's critical value
_SMALLEST_DRIFT = 0.1


class CascadeTally:
    def __init__(self, cell: Cell, cascade: Cascade) -> None:
        self._cell, self._cascade = cell, cascade
        self._confidences = [array("d") for _ in cascade.tiers]
        self._decided = [0] * len(cascade.tiers)

    def add(self, judgments: list[Judgment]) -> None:
        trail, statuses = judgments[0].trail, {judgment.status for judgment in judgments}
        waiting = bool(statuses & {*PENDING})
        for seat, confidence in enumerate(trail[: len(trail) - waiting]):
            if self._cascade.tiers[seat].threshold is not None:
                self._confidences[seat].append(_MISSING if confidence is None else confidence)
        if trail and not waiting and statuses & {*ANSWERED}:
            self._decided[len(trail) - 1] += 1

    def tiers(self) -> list[TierFigures]:
        seats = zip(self._cell.agents, self._cascade.tiers, self._confidences, self._decided, strict=True)
        return [
            TierFigures(
                judge=agent.judge.label,
                threshold=tier.threshold,
                asked=len(confidences),
                decided=decided,
                # A tier that keeps everything makes no use of its confidence.
                drifted=bool(tier.threshold) and has_drifted(_fitted(tier), np.array(confidences)),
            )
            for agent, tier, confidences, decided in seats
        ]

    def warnings(self, usage: Usage) -> list[str]:
        refusals = f"{self._cell.items.name}: {usage.passed_up:,} calls were refused, and their items escalated"
        return [f"{refusals} ({usage.first_refusal})"] * bool(usage.passed_up) + [
            f"{self._cell.items.name}: the confidences of {figures.judge} have drifted, from"
            f" {_described(_fitted(tier), tier)} when fitted to {_described(np.array(confidences), tier)};"
            " the cascade's promise may not hold, so label some of these items and fit it again"
            for figures, tier, confidences in zip(self.tiers(), self._cascade.tiers, self._confidences, strict=True)
            if figures.drifted
        ]


def has_drifted(fitted: Floats, seen: Floats) -> bool:
    """The largest gap between the two distributions must be both significant and large."""
    if not len(fitted) or not len(seen):
        return False
    levels = np.unique(np.concatenate([fitted, seen]))
    before, after = (np.searchsorted(np.sort(sample), levels, "right") / len(sample) for sample in (fitted, seen))
    by_chance = _ONE_IN_A_HUNDRED * math.sqrt(1 / len(fitted) + 1 / len(seen))
    return float(np.abs(before - after).max()) > max(by_chance, _SMALLEST_DRIFT)


def _fitted(tier: Tier) -> Floats:
    return np.array([_MISSING if confidence is None else confidence for confidence in tier.confidences])


def _described(confidences: Floats, tier: Tier) -> str:
    known = confidences[confidences != _MISSING]
    if not len(known):
        return "none given"
    return f"a median of {np.median(known):.3g} ({np.mean(confidences >= (tier.threshold or 0)):.0%} sure enough)"
