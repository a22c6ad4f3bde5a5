"""Estimate the paired difference between two versions. Shares run from 0 to 1, and intervals are 95%."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from precog.core.statistics import Flags, Floats, Ints, paired_interval, standard_error
from precog.judging.correction.estimators import PRIOR_TRUTHS, PRIOR_VERDICTS, PRIOR_WEIGHTS, UPPER_LEVEL, tuned_weight

_FAILS = 0.0
_PASSES = 1.0


class Difference(NamedTuple):
    """A version's score less the baseline's, with its interval."""

    estimate: float | None
    low: float
    high: float


class VersionRows(NamedTuple):
    """One version's rows. Each array has an entry for each row, and every item has a row."""

    items: Ints
    """The number of each row's item, from 0 up."""
    verdicts: Floats

    def item_means(self, missing: float) -> Floats:
        """Return each item's mean verdict, with this in place of a missing one. NaN leaves it out."""
        values = np.where(np.isnan(self.verdicts), missing, self.verdicts)
        known = ~np.isnan(values)
        counts = np.bincount(self.items, known)
        return np.bincount(self.items, np.where(known, values, 0)) / np.where(counts, counts, np.nan)


class VersionLabels(NamedTuple):
    """The labels of one version's rows. The `sampled` rows are a random sample of the `covered` ones."""

    labels: Floats
    sampled: Flags
    covered: Flags
    is_miss: Flags
    """The rows outside the covered ones that are known to fail. Nothing is known of the other rows outside."""

    @property
    def unknown(self) -> float:
        """The share of the rows that the labels can't speak for, counted as it is for a single score."""
        gaps = float(np.isnan(self.labels[self.sampled]).mean())
        return float(np.mean(~self.covered & ~self.is_miss)) + gaps * float(self.covered.mean())


def judged_difference(version: VersionRows, baseline: VersionRows, clusters: Ints) -> Difference:
    """Return the mean difference of the items that both have a verdict on. `clusters` has an entry for each item.

    The interval allows each row without a verdict to have gone either way.
    """
    differences = version.item_means(np.nan) - baseline.item_means(np.nan)
    low, _ = paired_interval(version.item_means(_FAILS) - baseline.item_means(_PASSES), clusters)
    _, high = paired_interval(version.item_means(_PASSES) - baseline.item_means(_FAILS), clusters)
    if np.isnan(differences).all():
        return Difference(None, low, high)
    return _around(float(np.nanmean(differences)), low, high)


def highest_at_worst(version: VersionRows, baseline: VersionRows, clusters: Ints, lacked: Floats) -> float:
    """Return the upper end of the interval if every row without a verdict went against the version.

    `lacked` has the baseline's score on each further item, which the version lacks and so fails.
    """
    differences = np.append(version.item_means(_FAILS) - baseline.item_means(_PASSES), _FAILS - lacked)
    _, numbers = np.unique(clusters, return_inverse=True)
    return paired_interval(differences, np.append(numbers, len(numbers) + np.arange(len(lacked))))[1]


class _Score(NamedTuple):
    """One version's corrected score, with what its part of the interval needs."""

    estimate: float
    padded: float
    influences: Floats
    """By item. Those of the two versions largely cancel, which is what pairing gains."""
    prior_variance: float
    labelled: int


def corrected_difference(
    version: tuple[VersionRows, VersionLabels], baseline: tuple[VersionRows, VersionLabels], clusters: Ints
) -> Difference:
    """Return the difference of two prediction-powered scores, each of which is corrected by its own labels.

    A judge may favour one version, so neither's errors are taken for the other's. An item may have a label in one
    version, in both or in neither. The interval allows whatever the labels can't speak for to go either way.
    """
    low, _ = _interval(_score(*version, _FAILS), _score(*baseline, _PASSES), clusters)
    _, high = _interval(_score(*version, _PASSES), _score(*baseline, _FAILS), clusters)
    return _around(_score(*version, None).estimate - _score(*baseline, None).estimate, low, high)


def _score(rows: VersionRows, given: VersionLabels, unknown: float | None) -> _Score:
    """`unknown` stands for each label that can't be had. Without it, those rows are taken to be like the others."""
    labels = given.labels if unknown is None else np.nan_to_num(given.labels, nan=unknown)
    known = given.sampled & ~np.isnan(labels)
    # Every item counts alike, however many rows it has.
    weights = 1 / np.bincount(rows.items)[rows.items] / (rows.items.max() + 1)
    # Any fixed stand-in for a missing verdict is valid, as the labels correct it too.
    said = np.nan_to_num(rows.verdicts, nan=0.5)
    trust = tuned_weight(said[known], labels[known])
    residuals = labels[known] - trust * said[known]
    correction = float(np.average(residuals, weights=weights[known]))
    scores = np.where(given.is_miss, _FAILS, trust * said + correction)
    if unknown is not None:
        scores[~given.covered & ~given.is_miss] = unknown
    estimate = float(weights @ scores)

    covered_share = float(weights[given.covered].sum())
    influences = weights * (scores - estimate)
    influences[known] += covered_share * weights[known] / weights[known].sum() * (residuals - correction)
    # As in a single score, made-up labels keep a judge that made no error on a small sample from seeming perfect.
    made_up = np.array(PRIOR_TRUTHS) - trust * np.array(PRIOR_VERDICTS) - correction
    step = covered_share / (known.sum() + sum(PRIOR_WEIGHTS))
    return _Score(
        estimate=estimate,
        padded=estimate + step * float(made_up @ PRIOR_WEIGHTS),
        influences=np.asarray(np.bincount(rows.items, influences)),
        prior_variance=step**2 * float(made_up**2 @ PRIOR_WEIGHTS),
        labelled=len(np.unique(rows.items[known])),
    )


def _interval(version: _Score, baseline: _Score, clusters: Ints) -> tuple[float, float]:
    variance = standard_error(version.influences - baseline.influences, clusters) ** 2
    variance += version.prior_variance + baseline.prior_variance
    freedom = max(min(version.labelled, baseline.labelled) - 1, 1)
    half = float(stdtrit(freedom, UPPER_LEVEL)) * math.sqrt(variance)
    centre = version.padded - baseline.padded
    return centre - half, centre + half


def _around(estimate: float, low: float, high: float) -> Difference:
    estimate, low, high = np.clip([estimate, low, high], -1, 1).tolist()
    return Difference(estimate, min(low, estimate), max(high, estimate))
