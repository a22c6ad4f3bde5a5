"""Measure how far two repeats of the same questions agree, and how noisy one reading is."""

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
"""The numbers of calls to a reading that are tried, to find how many would bring a gate within reach."""
_SIMULATIONS = 200
_SIMULATED_REPEATS = 3
_DEGRADED = 0.2
_DECIMALS = 9
_ROUNDING_ERROR = 10.0**-_DECIMALS

Repeat = Floats
"""Two rows, with a column for each question: the stated values, and the finest readings. NaN is no verdict."""
STATED = 0
FINEST = 1
Pairs = Sequence[tuple[Repeat, Repeat]]


@dataclass(frozen=True)
class AgreementMeasures:
    """The measures of agreement for one sample of questions. Two scores agree if they are within the `band`."""

    mode: Mode
    groups: Ints
    """A row for each set of candidates that are ranked: their columns, then -1."""
    band: float = 0

    @property
    def names(self) -> list[str]:
        """The names of the measures that this mode and these groups allow."""
        names = ["verdict_agreement"]
        if self.mode.rubric:
            names.append("score_agreement")
        if len(self.groups):
            names += RANKING_MEASURES
        return names

    def agreement(self, measure: str, pairs: Iterable[tuple[Repeat, Repeat]]) -> Floats:
        """Return the mean agreement over the pairs of repeats, for each question or, for a ranking, each group.

        A reply without a verdict agrees with nothing.
        """
        return np.asarray(np.mean([self._between(measure, *pair) for pair in pairs], axis=0))

    def _between(self, measure: str, one: Repeat, other: Repeat) -> Floats:
        if measure == "verdict_agreement":
            return np.asarray(as_verdicts(one[STATED], self.mode) == as_verdicts(other[STATED], self.mode))
        if measure == "score_agreement":
            return np.asarray(np.abs(one[STATED] - other[STATED]) <= self.band + _ROUNDING_ERROR)
        # These arrays have a matrix for each group, which says of every two candidates which one leads.
        rivals = self._rivals()
        first, second = (np.where(rivals, np.sign(self._gaps(repeat[FINEST])), 0) for repeat in (one, other))
        same = (first == second) & rivals
        if measure == "pair_agreement":
            return np.asarray(same.sum(axis=(1, 2)) / rivals.sum(axis=(1, 2)))
        if measure == "identical_ranking":
            return np.asarray((same == rivals).all(axis=(1, 2)))
        is_read = ~np.isnan(first + second).any(axis=(1, 2))
        if measure == "winner_agreement":
            has_same_winners = ((first >= 0).all(axis=2) == (second >= 0).all(axis=2)).all(axis=1)
            return np.asarray(is_read & has_same_winners)
        # A candidate's wins less its losses are its centred rank, with ties sharing their mean.
        return np.where(is_read, _correlations(first.sum(axis=2), second.sum(axis=2)), 0)

    def _gaps(self, readings: Floats) -> Floats:
        """Return the difference between every two candidates of each group."""
        candidates = readings[self.groups]
        return np.asarray(np.round(candidates[:, :, None] - candidates[:, None, :], _DECIMALS))

    def true_gaps(self, repeats: Sequence[Repeat]) -> Floats:
        """Return the gaps between the mean readings of rival candidates, in points of 100."""
        gaps = np.abs(self._gaps(_means(np.array(repeats)[:, FINEST])))[np.triu(self._rivals())]
        return np.asarray(100 * gaps[~np.isnan(gaps)] / self.mode.span)

    def _rivals(self) -> np.ndarray:
        present = self.groups >= 0
        return np.asarray(present[:, :, None] & present[:, None, :] & ~np.eye(present.shape[1], dtype=bool))

    def noise(self, repeats: Sequence[Repeat], finest: bool = False) -> float | None:
        """Return the pooled standard deviation of one reading about its question's mean, in points of 100."""
        readings = np.array(repeats)[:, FINEST if finest else STATED]
        degrees_of_freedom = np.maximum(np.sum(~np.isnan(readings), axis=0) - 1, 0).sum()
        squares = np.nansum((readings - _means(readings)) ** 2)
        return 100 * math.sqrt(squares / degrees_of_freedom) / self.mode.span if degrees_of_freedom else None

    def pass_rate(
        self, measure: str, least: float, repeats: Sequence[Repeat], calls: int = 1, degraded: bool = False
    ) -> float:
        """Simulate how often a like audit would reach `least`, if each reading were the median of so many `calls`.

        The calls are drawn from these repeats. For several calls that is a best case, as it takes the repeats that were
        seen for the judge's whole range. A `degraded` judge gives, one time in five, a value at random.
        """
        draws = np.array(repeats)
        random = np.random.default_rng(0)
        passes = 0
        columns = np.arange(draws.shape[2])
        for _ in range(_SIMULATIONS):
            if calls == 1:  # two readings that shared a draw would agree for that reason alone
                picks = random.random((len(draws), 1, len(columns))).argsort(axis=0)[:_SIMULATED_REPEATS]
            else:
                picks = random.integers(len(draws), size=(_SIMULATED_REPEATS, calls, len(columns)))
            readings = np.moveaxis(draws[picks, :, columns], -1, 2)
            if degraded:
                at_random = self.mode.scale[0] + np.round(
                    self.mode.span * random.random(picks.shape), 0 if self.mode.span >= 1 else 2
                )
                readings = np.where(
                    (random.random(picks.shape) < _DEGRADED)[:, :, None], at_random[:, :, None], readings
                )
            readings = np.sort(readings, axis=1)[:, calls // 2]
            units = self.agreement(measure, itertools.combinations(readings, 2))
            passes += random.choice(units, len(units)).mean() >= least - _ROUNDING_ERROR
        return passes / _SIMULATIONS


def _correlations(ranks: Floats, others: Floats) -> Floats:
    """Return Spearman's correlation for each row of centred ranks."""
    norms = np.sqrt((ranks**2).sum(axis=1) * (others**2).sum(axis=1))
    products = (ranks * others).sum(axis=1)
    # Where all are tied there is no correlation, but two such rankings are the same.
    return np.asarray(np.where(norms > 0, products / np.maximum(norms, 1), (ranks == others).all(axis=1)))


def _means(readings: Floats) -> Floats:
    counts = np.sum(~np.isnan(readings), axis=0)
    return np.asarray(np.where(counts > 0, np.nansum(readings, axis=0) / np.maximum(counts, 1), np.nan))
