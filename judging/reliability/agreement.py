"""How far two repeats of the same questions agree, and how noisy one reading is."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from precog.core.statistics import Floats, Ints
from precog.judging.cells.tally import as_verdicts
from precog.judging.prompting.modes import Mode

RANKING_MEASURES = ("rank_correlation", "pair_agreement", "winner_agreement", "identical_ranking")
SEPARATION = 2.8 * math.sqrt(2)
"""Standard deviations between two readings that are told apart at the 5% level, 80% of the time."""
AGGREGATES = (1, 3, 5, 9, 15)
_SIMULATIONS, _DEGRADED = 200, 0.2

Repeat = Floats
"""Two rows, with a column for each question: the stated values, and the finest readings. NaN is no verdict."""
Pairs = Sequence[tuple[Repeat, Repeat]]


@dataclass(frozen=True)
class AgreementMeasures:
    mode: Mode
    groups: Ints
    """A row for each set of candidates that are ranked: their columns, then -1."""
    band: float = 0

    @property
    def measures(self) -> list[str]:
        scores = ["score_agreement"] * bool(self.mode.rubric)
        return ["verdict_agreement", *scores, *RANKING_MEASURES * bool(len(self.groups))]

    @property
    def span(self) -> float:
        return self.mode.rubric.scale[1] - self.mode.rubric.scale[0] if self.mode.rubric else 1

    def agreement(self, measure: str, pairs: Iterable[tuple[Repeat, Repeat]]) -> Floats:
        """For each question, or each group. A reply without a verdict agrees with nothing."""
        return np.asarray(np.mean([self._between(measure, *pair) for pair in pairs], axis=0))

    def _between(self, measure: str, one: Repeat, other: Repeat) -> Floats:
        if measure == "verdict_agreement":
            return np.asarray(as_verdicts(one[0], self.mode) == as_verdicts(other[0], self.mode))
        if measure == "score_agreement":
            return np.asarray(np.abs(one[0] - other[0]) <= self.band + 1e-9)
        real = self._rivals()
        first, second = (np.where(real, np.sign(self.gaps(repeat[1])), 0) for repeat in (one, other))
        same, whole = (first == second) & real, ~np.isnan(first + second).any(axis=(1, 2))
        if measure == "pair_agreement":
            return np.asarray(same.sum(axis=(1, 2)) / real.sum(axis=(1, 2)))
        if measure == "identical_ranking":
            return np.asarray((same == real).all(axis=(1, 2)))
        if measure == "winner_agreement":
            return np.asarray(whole & ((first >= 0).all(axis=2) == (second >= 0).all(axis=2)).all(axis=1))
        ranks, others = first.sum(axis=2), second.sum(axis=2)  # centred, with ties sharing their mean
        sizes = np.sqrt((ranks**2).sum(axis=1) * (others**2).sum(axis=1))
        # Where all are tied there is no correlation, but two such rankings are the same.
        correlation = np.where(
            sizes > 0, (ranks * others).sum(axis=1) / np.maximum(sizes, 1), (ranks == others).all(axis=1)
        )
        return np.where(whole, correlation, 0)

    def gaps(self, readings: Floats) -> Floats:
        """Between every two candidates of each group."""
        candidates = readings[self.groups]
        return np.asarray(np.round(candidates[:, :, None] - candidates[:, None, :], 9))

    def true_gaps(self, repeats: Sequence[Repeat]) -> Floats:
        """In points of 100, from each candidate's mean reading."""
        gaps = np.abs(self.gaps(_means(np.array(repeats)[:, 1])))[np.triu(self._rivals())]
        return np.asarray(100 * gaps[~np.isnan(gaps)] / self.span)

    def _rivals(self) -> np.ndarray:
        present = self.groups >= 0
        return np.asarray(present[:, :, None] & present[:, None, :] & ~np.eye(present.shape[1], dtype=bool))

    def noise(self, repeats: Sequence[Repeat], finest: bool = False) -> float | None:
        """The standard deviation of one reading about its question's mean, in points of 100."""
        readings = np.array(repeats)[:, int(finest)]
        freedom = np.maximum(np.sum(~np.isnan(readings), axis=0) - 1, 0).sum()
        squares = np.nansum((readings - _means(readings)) ** 2)
        return 100 * math.sqrt(squares / freedom) / self.span if freedom else None

    def pass_rate(
        self, measure: str, least: float, repeats: Sequence[Repeat], calls: int = 1, degraded: bool = False
    ) -> float:
        """How often a like audit would pass, with each reading the median of so many calls drawn from these repeats.

        For several calls that is a best case, as it takes the repeats that were seen for the judge's whole range.
        A `degraded` judge gives, one time in five, a value at random.
        """
        draws, random, passes = np.array(repeats), np.random.default_rng(0), 0
        low = self.mode.rubric.scale[0] if self.mode.rubric else 0
        columns = np.arange(draws.shape[2])
        for _ in range(_SIMULATIONS):
            if calls == 1:  # two readings that shared a draw would agree for that reason alone
                picks = random.random((len(draws), 1, len(columns))).argsort(axis=0)[:3]
            else:
                picks = random.integers(len(draws), size=(3, calls, len(columns)))
            made = np.moveaxis(draws[picks, :, columns], -1, 2)
            if degraded:
                wild = low + np.round(self.span * random.random(picks.shape), 0 if self.span >= 1 else 2)
                made = np.where((random.random(picks.shape) < _DEGRADED)[:, :, None], wild[:, :, None], made)
            made = np.sort(made, axis=1)[:, calls // 2]
            units = self.agreement(measure, itertools.combinations(made, 2))
            passes += random.choice(units, len(units)).mean() >= least - 1e-9
        return passes / _SIMULATIONS


def _means(readings: Floats) -> Floats:
    counts = np.sum(~np.isnan(readings), axis=0)
    return np.asarray(np.where(counts > 0, np.nansum(readings, axis=0) / np.maximum(counts, 1), np.nan))
