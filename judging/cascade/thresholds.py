"""Find how sure a judge must be to keep its verdict, under either promise. A confidence of NaN is never sure."""

import math
from collections.abc import Iterable
from numbers import Real

import numpy as np
from pydantic import BaseModel

from precog.core.errors import InputError, shown
from precog.core.statistics import Floats, Ints, effective_count, standard_error

GRID = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 0.9999)
"""The thresholds that are tried: those of JEV (arXiv 2609.26550), and two more for judges that are very sure."""
_ONE_SIDED_95 = 1.645
_FEWEST_KEPT = 10
_ROUNDING_SLACK = 1e-6
_FIRST_SIZE_FACTOR = 3
_SIZE_GROWTH = 1.1


class CascadeFit(BaseModel):
    """The threshold that was fitted for one judge, with the reason for it."""

    threshold: float | None
    """A verdict is kept at this confidence or above. `None` escalates everything."""
    reason: str
    n: int
    """The labelled items that it was fitted on."""
    escalated: float
    """The share of them that are passed up, from 0 to 1."""
    bound: float | None = None
    """The most that the loss, or the error rate, is likely to be, from 0 to 1."""


def fit_cascade(
    confidence: Iterable[float | None],
    cheap_right: Iterable[float],
    strong_right: Iterable[float],
    tolerance: float = 0.02,
) -> CascadeFit:
    """Find the lowest confidence at which a cheap judge may keep its verdicts, and lose at most `tolerance`.

    Each argument has an entry for each labelled item: the cheap judge's probability for its own verdict, and whether
    each judge was right. An item whose confidence is `None` or NaN escalates.
    """
    if isinstance(tolerance, bool) or not isinstance(tolerance, Real) or not 0 <= float(tolerance) <= 1:
        raise InputError(f"tolerance is {shown(tolerance)}; give a share from 0 to 1, such as 0.02 for two points")
    sure = _shares(confidence, "confidence")
    cheap = _shares(cheap_right, "cheap_right")
    strong = _shares(strong_right, "strong_right")
    if not len(sure) == len(cheap) == len(strong):
        lengths = f"{len(sure):,}, {len(cheap):,} and {len(strong):,}"
        raise InputError(f"confidence, cheap_right and strong_right have {lengths} entries; give one each for an item")
    for name, missing in (("strong_right", np.isnan(strong)), ("cheap_right", np.isnan(cheap) & ~np.isnan(sure))):
        if missing.any():
            raise InputError(f"{name}[{missing.argmax()}] is missing; write true or false, or leave the item out")
    return within_loss(sure, cheap - strong, np.zeros(len(sure)), np.arange(len(sure)), tolerance)


def _shares(values: Iterable[float | None], name: str) -> Floats:
    try:
        figures = np.array([math.nan if value is None else value for value in values])
    except (TypeError, ValueError):
        figures = np.array(None)
    if figures.ndim != 1 or figures.dtype.kind not in "biuf" or isinstance(values, dict | set | bytes):
        raise InputError(f"{name} is {shown(values)}; give a list with one number, or true or false, for each item")
    outside = (figures < 0) | (figures > 1 + _ROUNDING_SLACK)
    if outside.any():
        raise InputError(f"{name}[{outside.argmax()}] is {figures[outside.argmax()]:g}; give numbers from 0 to 1")
    return figures.astype(float)


def within_loss(confidence: Floats, gain: Floats, settled: Floats, clusters: Ints, tolerance: float) -> CascadeFit:
    """Return the lowest threshold in `GRID` that loses at most `tolerance`, with 95% confidence.

    This is the rule of JEV (arXiv 2609.26550). For each item, `gain` is this judge's credit less the strong judge's,
    and `settled` is the gain of an earlier tier that decided it.
    """
    count = len(confidence)
    kept = {level: confidence >= level for level in GRID if np.sum(confidence >= level) >= _FEWEST_KEPT}
    bounds = {level: _most_loss(np.where(keeps, gain, settled), clusters) for level, keeps in kept.items()}
    for level, bound in bounds.items():
        if bound <= tolerance:
            reason = f"at {level:g} the loss is at most {100 * max(bound, 0):.1f} points, with 95% confidence"
            escalated = 1 - float(kept[level].mean())
            return CascadeFit(threshold=level, reason=reason, n=count, escalated=escalated, bound=max(bound, 0))
    allowed = f"{100 * tolerance:g} points"
    needed = math.ceil(_ONE_SIDED_95 / tolerance) if tolerance else 0
    if count and np.isnan(confidence).all():
        reason = "it gave no probabilities"
    elif not bounds:
        reason = f"fewer than {_FEWEST_KEPT} labelled items have a confidence of {GRID[0]:g} or more"
    else:
        best = min(bounds, key=bounds.__getitem__)
        reason = f"even at {best:g} the loss could be {100 * bounds[best]:.1f} points, and {allowed} are allowed"
        if count < needed:
            reason += f"; with {count:,} labelled items even a judge that always agrees fails, as that takes {needed:,}"
    return CascadeFit(threshold=None, reason=reason, n=count, escalated=1)


def _most_loss(differences: Floats, clusters: Ints) -> float:
    """Return a one-sided 95% bound on the loss.

    Judges that never differed on a few items would have no variance, so the error is at least that of one difference.
    """
    count = len(differences)
    mean = float(differences.mean())
    return _ONE_SIDED_95 * max(standard_error((differences - mean) / count, clusters), 1 / count) - mean


def within_error(confidence: Floats, right: Floats, clusters: Ints, most: float, risk: float) -> CascadeFit:
    """Return the lowest threshold at which the error rate is at most `most`, except with the chance `risk`.

    This is the rule of Trust or Escalate (arXiv 2407.18370): the threshold is lowered until the binomial bound first
    fails. The bound uses the effective sample size.
    """
    from scipy.special import betaincinv

    count = len(confidence)
    ranked = np.sort(confidence[~np.isnan(confidence)])[::-1]
    fewest = math.ceil(math.log(risk) / math.log(1 - most))
    if len(ranked) < fewest:
        reason = (
            f"{len(ranked):,} labelled items reach it with a probability, and even without an error it takes {fewest:,}"
        )
        return CascadeFit(threshold=None, reason=reason, n=count, escalated=1)
    fit = None
    for size in _sizes(fewest, len(ranked)):
        level = float(ranked[size - 1])
        keeps = confidence >= level
        kept = int(keeps.sum())
        errors = float((1 - right[keeps]).sum())
        effective = effective_count(right[keeps] == 1, clusters[keeps]) / kept
        bound = (
            float(betaincinv(effective * errors + 1, effective * (kept - errors), 1 - risk)) if errors < kept else 1.0
        )
        found = f"it got {errors:g} of its {kept:,} surest verdicts wrong, so its error rate"
        if bound > most:
            reason = f"{found} could be {bound:.1%}, and {100 * most:g}% is allowed"
            return fit or CascadeFit(threshold=None, reason=reason, n=count, escalated=1)
        reason = f"{found} is at most {bound:.1%}"
        fit = CascadeFit(threshold=level, reason=reason, n=count, escalated=1 - kept / count, bound=bound)
    assert fit is not None
    return fit


def _sizes(fewest: int, count: int) -> list[int]:
    """Return how many of the surest verdicts are kept at each step, which is fixed without the labels.

    At `fewest` a single error would end the search, so it starts further on where it can.
    """
    sizes = [max(fewest, min(_FIRST_SIZE_FACTOR * fewest, count // 2))]
    while sizes[-1] < count:
        sizes.append(min(count, math.ceil(_SIZE_GROWTH * sizes[-1])))
    return sizes
