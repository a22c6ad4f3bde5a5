"""How much a language model's forecasts add to the default's, and how wide its errors really are.

Everything here is in logits, turned so that higher is better.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from precog.core.statistics import Floats, positions_by_group, weighted_quantiles
from precog.forecasting.model.calibration import NORMAL
from precog.forecasting.model.protocol import LEVELS, Prediction
from precog.forecasting.regression.logits import to_logit, to_score

FEWEST_FAMILIES = 10
_SURENESS = 0.99  # that the model adds something, before it gets any weight
_MOST_WEIGHT, _LEAST_OWN_SPREAD, _PRIOR_ROWS, _FOLDS = 2.0, 0.05, 6.0, 5


@dataclass(frozen=True)
class View:
    """A model's forecast as it stated it, beside the default's."""

    stated: Prediction
    confidence: float | None
    default: Prediction
    lower_is_better: bool = False

    def logit(self, scores: float | Floats) -> Floats:
        return to_logit(scores) * (-1 if self.lower_is_better else 1)

    def prediction(self, centre: float, errors: Floats) -> Prediction:
        sign = -1 if self.lower_is_better else 1
        return Prediction(float(to_score(sign * centre)), np.sort(to_score(sign * (centre + errors))))

    @property
    def terms(self) -> Floats:
        """What may correct the default: a constant, the default itself, and the model's departure from it."""
        default = self.logit(self.default.score)
        return np.array([1, default, self.logit(self.stated.score) - default])

    @property
    def own_terms(self) -> Floats:
        return np.array([1, self.logit(self.stated.score)])

    @property
    def doubts(self) -> Floats:
        """What may foretell the size of an error."""
        widths = [float(to_logit(p.high) - to_logit(p.low)) for p in (self.stated, self.default)]
        return np.array([1, *widths, 0.5 if self.confidence is None else 1 - self.confidence, abs(self.terms[2])])


class BlendExample(NamedTuple):
    view: View
    measured: float
    family: str


class Spread(BaseModel):
    """An error's expected size, as a sum of the doubts, and the quantiles of errors over that size."""

    sizes: list[float]
    shape: list[float]

    @classmethod
    def fit(cls, errors: Floats, doubts: Floats, folds: Sequence[np.ndarray]) -> "Spread":
        from scipy.optimize import nnls

        def sizes_from(rows: np.ndarray) -> Floats:
            """A few rows can't tell which doubts matter, so they give every error about the same size."""
            size, share = np.abs(errors[rows]), len(rows) / (len(rows) + 30)
            sizes = share * nnls(doubts[rows], size)[0]
            sizes[0] += (1 - share) * size.mean() + 0.01
            return np.asarray(sizes)

        everything, relative = np.arange(len(errors)), np.zeros(len(errors))
        for held in folds:
            relative[held] = errors[held] / (doubts[held] @ sizes_from(np.setdiff1d(everything, held)))
        weights = np.concatenate([np.ones(len(errors)), np.full(len(NORMAL), _PRIOR_ROWS / len(NORMAL))])
        shape = weighted_quantiles(np.concatenate([relative, 1.25 * NORMAL]), weights, LEVELS)
        return cls(sizes=sizes_from(everything).tolist(), shape=shape.tolist())

    def errors(self, view: View) -> Floats:
        return np.asarray(view.doubts @ self.sizes * np.array(self.shape))


class Blend(BaseModel):
    """The store keeps it, so fields may be added but never renamed."""

    corrections: list[float] = [0, 0, 0]
    """One for each of a view's terms."""
    strength: float = 0
    """From 0 to 1: how much of the fitted correction the evidence bears out."""
    drift: list[float] = [0, 0]
    """Where measured scores lie from the model's own: its bias, and how much it exaggerates."""
    alone: Spread | None = None
    blended: Spread | None = None

    @classmethod
    def fit(cls, examples: Sequence[BlendExample]) -> "Blend":
        groups = positions_by_group([example.family for example in examples])
        if len(groups) < FEWEST_FAMILIES:
            return cls()
        terms, doubts = (np.array([getattr(e.view, name) for e in examples]) for name in ("terms", "doubts"))
        misses = np.array([e.view.logit(e.measured) for e in examples]) - terms[:, 1]
        folds = [np.concatenate(groups[fold::_FOLDS]) for fold in range(_FOLDS)]
        drift, left = _regressed(np.array([e.view.own_terms for e in examples]), misses - terms[:, 2], folds)
        alone = cls(drift=drift, alone=Spread.fit(left, doubts, folds))
        strength, slope = _evidence(terms, misses, groups)
        if not strength:
            return alone
        corrections, left = _regressed(terms, misses, folds, strength * min(1, _MOST_WEIGHT / slope))
        blended = Spread.fit(left, doubts, folds)
        return alone.model_copy(update={"corrections": corrections, "strength": strength, "blended": blended})

    @property
    def weight(self) -> float:
        """How far the blend moves when the model's forecast moves by one."""
        return self.corrections[2]

    def calibrated(self, view: View) -> Prediction:
        """The model's own score, with the interval that its errors call for."""
        if self.alone is None:
            return view.stated
        centre = float(view.own_terms[1] + view.own_terms @ self.drift)
        return Prediction(view.stated.score, view.prediction(centre, self.alone.errors(view)).quantiles)

    def blend(self, view: View) -> Prediction:
        if self.blended is None:
            return view.default
        terms = view.terms
        of_default = np.sort(view.logit(view.default.quantiles)) - terms[1]
        errors = self.strength * self.blended.errors(view) + (1 - self.strength) * of_default
        return view.prediction(float(terms[1] + terms @ self.corrections), errors)


def _regressed(
    terms: Floats, targets: Floats, folds: Sequence[np.ndarray], share: float = 1.0
) -> tuple[list[float], Floats]:
    """A `share` of the least-squares coefficients, and each row's error when its fold is left out."""

    def coefficients(rows: np.ndarray) -> Floats:
        return np.asarray(share * np.linalg.lstsq(terms[rows], targets[rows], rcond=1e-3)[0])

    everything, left = np.arange(len(targets)), targets.copy()
    for held in folds:
        left[held] -= terms[held] @ coefficients(np.setdiff1d(everything, held))
    return coefficients(everything).tolist(), left


def _evidence(terms: Floats, misses: Floats, groups: Sequence[np.ndarray]) -> tuple[float, float]:
    """The strength and the slope of what the default doesn't foretell. A constant or an echo has none."""
    from scipy.stats import t

    def unexplained(values: Floats) -> Floats:
        return np.asarray(values - terms[:, :2] @ np.linalg.lstsq(terms[:, :2], values, rcond=None)[0])

    own, missed = unexplained(terms[:, 2]), unexplained(misses)
    if own.std() < _LEAST_OWN_SPREAD or (slope := float(own @ missed / (own @ own))) <= 0:
        return 0.0, 0.0
    left, freedom = missed - slope * own, len(groups) - 3
    # A family's rows err together. With few families that estimate can come out too small, so the plain one is a floor.
    by_family = sum(float(own[rows] @ left[rows]) ** 2 for rows in groups) * len(groups) / freedom / (own @ own) ** 2
    variance = max(float(by_family), float(left @ left / (len(left) - 3) / (own @ own)))
    return float(max(0, 1 - t.ppf(_SURENESS, freedom) ** 2 * variance / slope**2)), slope
