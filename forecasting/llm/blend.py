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
# A model gets no weight until a one-sided test at this level finds that it adds something.
_TEST_LEVEL = 0.99
_MOST_WEIGHT = 2.0
# A model whose forecasts vary less than this, beyond what the default explains, is a constant or an echo.
_LEAST_OWN_SPREAD = 0.05
_FOLDS = 5
_SINGULAR_VALUE_CUTOFF = 1e-3
_UNSTATED_DOUBT = 0.5
# With this many rows, an error's expected size rests half on the doubts and half on the mean size.
_ROWS_FOR_HALF_TRUST = 30
_LEAST_ERROR_SIZE = 0.01
# The shape of the errors starts as so many rows from a normal curve. Its deviation gives a mean size of 1.
_PRIOR_ROWS = 6.0
_PRIOR_DEVIATION = 1.25


@dataclass(frozen=True)
class View:
    """A model's forecast as it stated it, beside the default's."""

    stated: Prediction
    confidence: float | None
    default: Prediction
    lower_is_better: bool = False
    rated: Prediction | None = None
    """The default's forecast with the ratings of the user or the model, if there are any."""

    @property
    def base(self) -> Prediction:
        """Return the forecast that a blend corrects. Ratings are in it, so the blend doesn't count them twice."""
        return self.rated or self.default

    def logit(self, scores: float | Floats) -> Floats:
        """Return scores as logits, turned so that higher is better."""
        return to_logit(scores) * (-1 if self.lower_is_better else 1)

    def prediction(self, centre: float, errors: Floats) -> Prediction:
        """Return the prediction whose score is the logit `centre`, and whose quantiles lie at `errors` from it."""
        sign = -1 if self.lower_is_better else 1
        return Prediction(float(to_score(sign * centre)), np.sort(to_score(sign * (centre + errors))))

    @property
    def base_logit(self) -> float:
        """Return the score of `base` as a logit."""
        return float(self.logit(self.base.score))

    @property
    def stated_logit(self) -> float:
        """Return the model's score as a logit."""
        return float(self.logit(self.stated.score))

    @property
    def terms(self) -> Floats:
        """Return what may correct the default: a constant, the default itself, and the model's departure from it."""
        return np.array([1, self.base_logit, self.stated_logit - self.base_logit])

    @property
    def own_terms(self) -> Floats:
        """Return what may correct the model's own score: a constant, and that score."""
        return np.array([1, self.stated_logit])

    @property
    def doubts(self) -> Floats:
        """Return what may foretell the size of an error: a constant, both widths, the stated doubt and the gap."""
        widths = [float(to_logit(each.high) - to_logit(each.low)) for each in (self.stated, self.default)]
        doubt = _UNSTATED_DOUBT if self.confidence is None else 1 - self.confidence
        return np.array([1, *widths, doubt, abs(self.stated_logit - float(self.logit(self.default.score)))])


class BlendExample(NamedTuple):
    """A model's view of a held-out record, with the record's measured score and family."""

    view: View
    measured: float
    family: str


class Spread(BaseModel):
    """An error's expected size, as a sum of the doubts, and the quantiles of errors over that size."""

    sizes: list[float]
    shape: list[float]

    @classmethod
    def fit(cls, errors: Floats, doubts: Floats, folds: Sequence[np.ndarray]) -> "Spread":
        """Fit the sizes by non-negative least squares, and the shape on errors whose fold was left out."""
        from scipy.optimize import nnls

        def sizes_from(rows: np.ndarray) -> Floats:
            """A few rows can't tell which doubts matter, so they give every error about the same size."""
            size = np.abs(errors[rows])
            share = len(rows) / (len(rows) + _ROWS_FOR_HALF_TRUST)
            sizes = share * nnls(doubts[rows], size)[0]
            sizes[0] += (1 - share) * size.mean() + _LEAST_ERROR_SIZE
            return np.asarray(sizes)

        everything = np.arange(len(errors))
        relative = np.zeros(len(errors))
        for held in folds:
            relative[held] = errors[held] / (doubts[held] @ sizes_from(np.setdiff1d(everything, held)))
        weights = np.concatenate([np.ones(len(errors)), np.full(len(NORMAL), _PRIOR_ROWS / len(NORMAL))])
        shape = weighted_quantiles(np.concatenate([relative, _PRIOR_DEVIATION * NORMAL]), weights, LEVELS)
        return cls(sizes=sizes_from(everything).tolist(), shape=shape.tolist())

    def errors(self, view: View) -> Floats:
        """Return the quantiles of the error that this view can expect."""
        return np.asarray(view.doubts @ self.sizes * np.array(self.shape))


class Blend(BaseModel):
    """What was learned about one model. `Blend()` gives it no weight and leaves its intervals as stated.

    The store keeps it, so fields may be added but never renamed.
    """

    corrections: list[float] = [0, 0, 0]
    """The coefficient of each of a view's terms."""
    strength: float = 0
    """From 0 to 1: how much of the fitted correction the evidence bears out."""
    drift: list[float] = [0, 0]
    """Where measured scores lie from the model's own: its bias, and how much it exaggerates."""
    alone: Spread | None = None
    blended: Spread | None = None

    @classmethod
    def fit(cls, examples: Sequence[BlendExample]) -> "Blend":
        """Learn the weight and the spreads. Nothing is learned from fewer than `FEWEST_FAMILIES` families."""
        groups = positions_by_group([example.family for example in examples])
        if len(groups) < FEWEST_FAMILIES:
            return cls()
        views = [example.view for example in examples]
        terms = np.array([view.terms for view in views])
        own_terms = np.array([view.own_terms for view in views])
        doubts = np.array([view.doubts for view in views])
        _, defaults, departures = terms.T
        misses = np.array([example.view.logit(example.measured) for example in examples]) - defaults
        folds = folds_of(groups)

        drift, residuals = _regressed(own_terms, misses - departures, folds)
        alone = Spread.fit(residuals, doubts, folds)
        strength, slope = evidence_for(terms, misses, groups)
        if not strength:
            return cls(drift=drift, alone=alone)
        corrections, residuals = _regressed(terms, misses, folds, strength * min(1, _MOST_WEIGHT / slope))
        blended = Spread.fit(residuals, doubts, folds)
        return cls(corrections=corrections, strength=strength, drift=drift, alone=alone, blended=blended)

    @property
    def weight(self) -> float:
        """Return how far the blend moves when the model's forecast moves by one."""
        return self.corrections[-1]

    def calibrated(self, view: View) -> Prediction:
        """Return the model's own score, with the interval that its errors call for."""
        if self.alone is None:
            return view.stated
        centre = float(view.stated_logit + view.own_terms @ self.drift)
        return Prediction(view.stated.score, view.prediction(centre, self.alone.errors(view)).quantiles)

    def blend(self, view: View) -> Prediction:
        """Return the default's prediction, corrected by the model's as far as the evidence bears out."""
        if self.blended is None:
            return view.base
        of_default = np.sort(view.logit(view.base.quantiles)) - view.base_logit
        errors = self.strength * self.blended.errors(view) + (1 - self.strength) * of_default
        return view.prediction(float(view.base_logit + view.terms @ self.corrections), errors)


def folds_of(groups: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Return the rows of each fold, given the rows of each family. No family is cut."""
    return [np.concatenate(groups[fold::_FOLDS]) for fold in range(_FOLDS)]


def _regressed(
    terms: Floats, targets: Floats, folds: Sequence[np.ndarray], share: float = 1.0
) -> tuple[list[float], Floats]:
    """Return a `share` of the least-squares coefficients, and each row's error when its fold is left out."""

    def coefficients(rows: np.ndarray) -> Floats:
        return np.asarray(share * np.linalg.lstsq(terms[rows], targets[rows], rcond=_SINGULAR_VALUE_CUTOFF)[0])

    everything = np.arange(len(targets))
    residuals = targets.copy()
    for held in folds:
        residuals[held] -= terms[held] @ coefficients(np.setdiff1d(everything, held))
    return coefficients(everything).tolist(), residuals


def evidence_for(terms: Floats, misses: Floats, groups: Sequence[np.ndarray]) -> tuple[float, float]:
    """Return the strength of the evidence for the model, from 0 to 1, and the slope of the misses on its departures.

    The departures are the last column of `terms`, and the other columns hold what is known without the model. The
    misses and the departures are first cleared of what those explain, so a constant or an echo has no evidence.
    """
    from scipy.stats import t

    def unexplained(values: Floats) -> Floats:
        controls = terms[:, :-1]
        return np.asarray(values - controls @ np.linalg.lstsq(controls, values, rcond=None)[0])

    own = unexplained(terms[:, -1])
    missed = unexplained(misses)
    if own.std() < _LEAST_OWN_SPREAD:
        return 0.0, 0.0
    slope = float(own @ missed / (own @ own))
    if slope <= 0:
        return 0.0, 0.0
    residuals = missed - slope * own
    row_count, term_count = terms.shape
    freedom = len(groups) - term_count
    # A family's rows err together. With few families that estimate can come out too small, so the plain one is a floor.
    squares_by_family = sum(float(own[rows] @ residuals[rows]) ** 2 for rows in groups)
    clustered_variance = float(squares_by_family * len(groups) / freedom / (own @ own) ** 2)
    plain_variance = float(residuals @ residuals / (row_count - term_count) / (own @ own))
    variance = max(clustered_variance, plain_variance)
    return float(max(0, 1 - t.ppf(_TEST_LEVEL, freedom) ** 2 * variance / slope**2)), slope
