"""Estimate a real score from a judge's verdicts and a few true labels. Shares run from 0 to 1; intervals are 95%."""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from precog.core.errors import InputError
from precog.core.statistics import Flags, Floats, Ints, standard_error, wilson_interval

Z = 1.96
UPPER_LEVEL = 0.975
# Made-up labels, one of each kind against one verdict of each kind, join the real ones in the interval. They weigh two.
# Without them a judge that made no error on a small sample would seem perfect.
PRIOR_VERDICTS = (0, 0, 1, 1)
PRIOR_TRUTHS = (0, 1, 0, 1)
PRIOR_WEIGHTS = (0.5, 0.5, 0.5, 0.5)
_SPLITS_OF_LABELS = np.linspace(0, 1, 21)
_MOST_LABELS = 10**7


class Corrected(NamedTuple):
    """A corrected score, with its interval."""

    score: float
    low: float
    high: float
    width_with: Callable[[int], float]
    """The interval's likely width with so many labels in all."""


class Count(NamedTuple):
    """A number of successes among so many trials."""

    right: float
    of: float

    @property
    def share(self) -> float:
        """The share of successes."""
        return self.right / self.of

    @property
    def variance(self) -> float:
        """The binomial variance of the share."""
        return self.share * (1 - self.share) / self.of

    def padded(self, each: float) -> "Count":
        """Return the count with so many made-up successes, and as many made-up failures."""
        return Count(self.right + each, self.of + 2 * each)


def tuned_weight(verdicts: Floats, labels: Floats) -> float:
    """Return how far to go by a judge, from 0 to 1, given its verdicts on the labelled rows.

    A judge that says the same of everything has no weight, and the labels stand alone.
    """
    if not np.ptp(verdicts):
        return 0.0
    weights = np.append(np.ones(len(labels)), PRIOR_WEIGHTS)
    moments = np.cov(np.append(verdicts, PRIOR_VERDICTS), np.append(labels, PRIOR_TRUTHS), aweights=weights, ddof=0)
    return float(np.clip(moments[0, 1] / moments[0, 0], 0, 1))


def prediction_powered(verdicts: Floats, labels: Floats, clusters: Ints) -> Corrected:
    """Return the prediction-powered estimate with a tuned weight (arXiv 2311.01453).

    `labels` is NaN but for a random sample of the rows. Rows that share a value of `clusters` may err together. The
    verdicts' mean is taken over all rows, which gives the same estimate and also serves when few are unlabelled.
    """
    known = ~np.isnan(labels)
    total = len(verdicts)
    count = int(known.sum())
    said = np.append(verdicts[known], PRIOR_VERDICTS)
    truth = np.append(labels[known], PRIOR_TRUTHS)
    weights = np.append(np.ones(count), PRIOR_WEIGHTS)
    weight = tuned_weight(verdicts[known], labels[known])
    residuals = truth - weight * said
    padded = float(np.average(residuals, weights=weights))
    spread = float(np.average((residuals - padded) ** 2, weights=weights))

    influences = weight * (verdicts - verdicts.mean()) / total
    of_verdicts = float(np.sum(influences**2))
    influences[known] += (residuals[:count] - residuals[:count].mean()) / count
    # What rows of one question add is measured on the questions alone, and more labels don't shrink it.
    shared = max(0.0, standard_error(influences, clusters) ** 2 - float(np.sum(influences**2)))
    _, sizes = np.unique(clusters, return_counts=True)  # counting makes NumPy sort; its hashing scales worse
    shared *= float(stdtrit(max(len(sizes) - 1, 1), UPPER_LEVEL)) ** 2

    def width_with(labelled: int) -> float:
        return 2 * math.sqrt(Z**2 * (of_verdicts + spread / min(labelled, total)) + shared)

    base = weight * float(verdicts.mean())
    return _within(base + float(residuals[:count].mean()), base + padded, width_with(count) / 2, width_with)


def with_gaps(verdicts: Floats, labels: Floats, sampled: Flags, clusters: Ints) -> Corrected:
    """Correct the verdicts where some `sampled` rows lack a label, for a reason that may have to do with its value.

    The interval runs from all of those being wrong to all of them being right, and the score lies half way.
    """
    lacking = sampled & np.isnan(labels)
    labels = np.where(sampled, labels, np.nan)
    worst = prediction_powered(verdicts, np.where(lacking, 0, labels), clusters)
    if not lacking.any():
        return worst
    best = prediction_powered(verdicts, np.where(lacking, 1, labels), clusters)
    return Corrected((worst.score + best.score) / 2, worst.low, best.high, worst.width_with)


def with_unknown_rows(corrected: Corrected, share: float) -> Corrected:
    """Extend a score to a further share of all the rows, of which nothing is known."""
    known = 1 - share
    return corrected._replace(
        score=corrected.score * known + share / 2, low=corrected.low * known, high=corrected.high * known + share
    )


def with_misses(corrected: Corrected, share: float, count: float) -> Corrected:
    """Extend a score to a further share of `count` independent rows, all of which are misses.

    That share is itself an estimate for items like these, so its error joins the score's.
    """
    kept = 1 - share
    fewest, most = wilson_interval(kept, count)
    score = corrected.score * kept
    below = math.hypot(kept * (corrected.score - corrected.low), corrected.score * (kept - fewest))
    above = math.hypot(kept * (corrected.high - corrected.score), corrected.score * (most - kept))

    def width_with(labelled: int) -> float:
        return math.hypot(kept * corrected.width_with(labelled), corrected.score * (most - fewest))

    return Corrected(score, max(score - below, 0), min(score + above, 1), width_with)


def rogan_gladen(passed: Count, sensitivity: Count, specificity: Count) -> Corrected:
    """Return the Rogan-Gladen correction of a pass rate, with the interval of Lee and colleagues (arXiv 2511.21140)."""
    rate = passed.padded(Z**2 / 2)
    on_right = sensitivity.padded(1)
    on_wrong = specificity.padded(1)
    if min(sensitivity.share + specificity.share, on_right.share + on_wrong.share) <= 1:
        raise InputError("sensitivity and specificity add up to 100% or less, so the verdicts say nothing; check them")

    def corrected(rate: Count, on_right: Count, on_wrong: Count) -> float:
        return (rate.share + on_wrong.share - 1) / (on_right.share + on_wrong.share - 1)

    padded = corrected(rate, on_right, on_wrong)

    def error(rights: float, wrongs: float) -> float:
        of_rights = on_right.variance * on_right.of / rights
        of_wrongs = on_wrong.variance * on_wrong.of / wrongs
        total = rate.variance + padded**2 * of_rights + (1 - padded) ** 2 * of_wrongs
        return math.sqrt(total) / (on_right.share + on_wrong.share - 1)

    def width_with(labelled: int) -> float:
        """Return the width at the best split of the labels between right and wrong answers."""
        return 2 * Z * min(error(labelled * share + 2, labelled * (1 - share) + 2) for share in _SPLITS_OF_LABELS)

    centre = padded + 2 * Z**2 * (padded * on_right.variance - (1 - padded) * on_wrong.variance)
    return _within(corrected(passed, sensitivity, specificity), centre, Z * error(on_right.of, on_wrong.of), width_with)


def _within(score: float, centre: float, half: float, width_with: Callable[[int], float]) -> Corrected:
    score, low, high = np.clip([score, centre - half, centre + half], 0, 1).tolist()
    return Corrected(score, min(low, score), max(high, score), width_with)


def labels_needed(corrected: Corrected, width: float) -> int | None:
    """Return the fewest labels that give an interval of this width, or `None` if the judged items are too few."""
    if corrected.width_with(_MOST_LABELS) > width:
        return None
    return bisect_left(range(_MOST_LABELS), True, lo=1, key=lambda labels: corrected.width_with(labels) <= width)


def most_labels_needed(width: float) -> int:
    """Return the labels that this width takes at worst: with a useless judge, and a score of a half."""
    return math.ceil((Z / width) ** 2)
