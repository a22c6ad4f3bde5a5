"""How sure a judge must be to keep its verdict, under either promise. A confidence of NaN is never sure."""

import math
from collections.abc import Iterable
from numbers import Real

import numpy as np
from pydantic import BaseModel

from precog.core.errors import InputError, shown
from precog.core.statistics import Floats, Ints, effective_count, standard_error

GRID = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 0.9999)
"""JEV's, and two more for judges that are nearly always over 0.99."""
_ONE_SIDED_95 = 1.645
_FEWEST_KEPT = 10


class CascadeFit(BaseModel):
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
    """The lowest confidence at which a cheap judge may keep its verdicts, and lose at most `tolerance` of accuracy.

    Each argument has an entry for each labelled item: the cheap judge's probability for its own verdict, and whether
    each judge was right. An item whose confidence is `None` or NaN escalates.
    """
    check_share(tolerance, "tolerance")
    sure = _shares(confidence, "confidence")
    cheap, strong = _shares(cheap_right, "cheap_right"), _shares(strong_right, "strong_right")
    if not len(sure) == len(cheap) == len(strong):
        lengths = f"{len(sure):,}, {len(cheap):,} and {len(strong):,}"
        raise InputError(f"confidence, cheap_right and strong_right have {lengths} entries; give one each for an item")
    for name, missing in (("strong_right", np.isnan(strong)), ("cheap_right", np.isnan(cheap) & ~np.isnan(sure))):
        if missing.any():
            raise InputError(f"{name}[{missing.argmax()}] is missing; write true or false, or leave the item out")
    return within_loss(sure, cheap - strong, np.zeros(len(sure)), np.arange(len(sure)), tolerance)


def check_share(value: object, name: str) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} is {shown(value)}; give a share from 0 to 1, such as 0.02 for two points")


def _shares(values: Iterable[float | None], name: str) -> Floats:
    try:
        figures = np.array([math.nan if value is None else value for value in values])
    except (TypeError, ValueError):
        figures = np.array(None)
    if figures.ndim != 1 or figures.dtype.kind not in "biuf" or isinstance(values, dict | set | bytes):
        raise InputError(f"{name} is {shown(values)}; give a list with one number, or true or false, for each item")
    if (outside := (figures < 0) | (figures > 1 + 1e-6)).any():
        raise InputError(f"{name}[{outside.argmax()}] is {figures[outside.argmax()]:g}; give numbers from 0 to 1")
    return figures.astype(float)


def within_loss(confidence: Floats, gain: Floats, settled: Floats, clusters: Ints, tolerance: float) -> CascadeFit:
    """JEV's rule (arXiv 2609.26550). `gain` is this judge's credit less the strong one's; `settled`, earlier tiers'."""
    count = len(confidence)
    kept = {level: keeps for level in GRID if (keeps := confidence >= level).sum() >= _FEWEST_KEPT}
    bounds = {level: _most_loss(np.where(keeps, gain, settled), clusters) for level, keeps in kept.items()}
    for level, bound in bounds.items():
        if bound <= tolerance:
            reason = f"at {level:g} the loss is at most {100 * max(bound, 0):.1f} points, with 95% confidence"
            escalated = 1 - float(kept[level].mean())
            return CascadeFit(threshold=level, reason=reason, n=count, escalated=escalated, bound=max(bound, 0))
    allowed, needed = f"{100 * tolerance:g} points", math.ceil(_ONE_SIDED_95 / max(tolerance, 1e-9))
    if count and np.isnan(confidence).all():
        reason = "it gave no probabilities"
    elif not bounds:
        reason = f"fewer than {_FEWEST_KEPT} labelled items have a confidence of {GRID[0]:g} or more"
    else:
        best = min(bounds, key=bounds.__getitem__)
        reason = f"even at {best:g} the loss could be {100 * bounds[best]:.1f} points, and {allowed} are allowed"
        if tolerance and count < needed:
            reason += f"; with {count:,} labelled items even a judge that always agrees fails, as that takes {needed:,}"
    return CascadeFit(threshold=None, reason=reason, n=count, escalated=1)


def _most_loss(differences: Floats, clusters: Ints) -> float:
    """Judges that never differed on a few items would have no variance, so it is at least one difference's."""
    count, mean = len(differences), float(differences.mean())
    return _ONE_SIDED_95 * max(standard_error((differences - mean) / count, clusters), 1 / count) - mean


def within_error(confidence: Floats, right: Floats, clusters: Ints, most: float, risk: float) -> CascadeFit:
    """Trust or Escalate's rule (arXiv 2407.18370): lower the threshold until the binomial bound first fails."""
    from scipy.special import betaincinv

    count, ranked = len(confidence), np.sort(confidence[~np.isnan(confidence)])[::-1]
    fewest = math.ceil(math.log(risk) / math.log(1 - most))
    if len(ranked) < fewest:
        reason = (
            f"{len(ranked):,} labelled items reach it with a probability, and even without an error it takes {fewest:,}"
        )
        return CascadeFit(threshold=None, reason=reason, n=count, escalated=1)
    fit = None
    for size in _sizes(fewest, len(ranked)):
        keeps = confidence >= (level := float(ranked[size - 1]))
        kept, errors = int(keeps.sum()), float((1 - right[keeps]).sum())
        worth = effective_count(right[keeps] == 1, clusters[keeps]) / kept
        bound = float(betaincinv(worth * errors + 1, worth * (kept - errors), 1 - risk)) if errors < kept else 1.0
        found = f"it got {errors:g} of its {kept:,} surest verdicts wrong, so its error rate"
        if bound > most:
            reason = f"{found} could be {bound:.1%}, and {100 * most:g}% is allowed"
            return fit or CascadeFit(threshold=None, reason=reason, n=count, escalated=1)
        reason = f"{found} is at most {bound:.1%}"
        fit = CascadeFit(threshold=level, reason=reason, n=count, escalated=1 - kept / count, bound=bound)
    assert fit is not None
    return fit


def _sizes(fewest: int, count: int) -> list[int]:
    """Fixed without the labels. At `fewest` one error would end the walk, so it starts further on where it can."""
    sizes = [max(fewest, min(3 * fewest, count // 2))]
    while sizes[-1] < count:
        sizes.append(min(count, math.ceil(1.1 * sizes[-1])))
    return sizes
