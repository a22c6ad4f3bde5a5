"""Score a set of trials."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from precog.core.statistics import Floats, Ints, cluster_interval, pearson
from precog.forecasting.evaluation.trials import Trial
from precog.forecasting.model.protocol import CONFIDENCE_POINTS
from precog.forecasting.regression.gaussian_process import label_codes

# The most confident quarter is reported only for this many rows, whose confidences differ by this much.
_FEWEST_RANKED_ROWS = 8
_LEAST_CONFIDENCE_RANGE = 0.05
_LEAST_DIVISOR = 1e-6
_DECIMALS = 4


class Figures(BaseModel):
    """How well one forecaster did on one split, or on one group of its rows. An undefined figure is `None`."""

    forecaster: str
    split: str
    group: str | None = None
    n: int
    families: int
    fallbacks: int
    """The number of rows on which a language model gave no forecast, and the default's was scored."""
    mae: float
    median_error: float
    pearson: float | None
    coverage: float
    width: float
    """The mean width of the 80% intervals."""
    mae_ratio: float | None
    """The MAE over that of `mean` on the same rows."""
    constant_mae: float
    """The MAE of the scored rows' own median, which is the best that any constant could do."""
    constant_ratio: float | None
    """The MAE over `constant_mae`."""
    signed_error: float
    """The mean of the forecasts less the measured scores."""
    level_mae: float
    """The mean error in the level of a row's task, which is the mean score of that task's rows."""
    gap_mae: float
    """The mean error in a row's gap to that level."""
    confident_quarter: float | None
    """The MAE of the most confident quarter, over the MAE of all."""
    confidence: float
    within_ten: float
    """The share of scores within 10 points of the forecast, which the mean `confidence` should match."""
    gap_slope: float | None
    """The slope of the measured gaps between models on one task, regressed on the forecast gaps. 1 is right."""
    intervals: dict[str, tuple[float, float] | None]
    """The 95% bootstrap intervals of the main figures, from resampling families."""


def figures(trials: Sequence[Trial], split: str, group: str | None = None, *, draws: int = 500) -> Figures:
    """Return the figures of one variant's trials, with intervals from `draws` bootstrap samples."""
    variant = trials[0].variant
    families = [trial.family for trial in trials]
    measured, of_mean = np.array([(trial.measured, trial.mean) for trial in trials]).T
    predictions = [trial.prediction for trial in trials]
    score, low, high, confidence = np.array([(p.score, p.low, p.high, p.confidence) for p in predictions]).T
    errors = np.abs(score - measured)
    errors_of_mean = np.abs(of_mean - measured)
    covered = (low <= measured) & (measured <= high)

    def confident_quarter(rows: Ints) -> float | None:
        if len(rows) < _FEWEST_RANKED_ROWS or np.ptp(confidence[rows]) < _LEAST_CONFIDENCE_RANGE:
            return None
        most_confident = rows[np.argsort(-confidence[rows])[: len(rows) // 4]]
        return _ratio(errors[most_confident].mean(), errors[rows].mean())

    def constant_mae(rows: Ints) -> float:
        return float(np.abs(measured[rows] - np.median(measured[rows])).mean())

    measures: dict[str, Callable[[Ints], float | None]] = {
        "mae": lambda rows: float(errors[rows].mean()),
        # The mean differs a little between folds, and its correlation would be that artefact alone.
        "pearson": lambda rows: None if variant == "mean" else pearson(score[rows], measured[rows]),
        "coverage": lambda rows: float(covered[rows].mean()),
        "mae_ratio": lambda rows: _ratio(errors[rows].sum(), errors_of_mean[rows].sum()),
        "constant_ratio": lambda rows: _ratio(errors[rows].mean(), constant_mae(rows)),
        "confident_quarter": confident_quarter,
    }
    values = {name: measure(np.arange(len(trials))) for name, measure in measures.items()}
    values["median_error"] = float(np.median(errors))
    values["width"] = float(np.mean(high - low))
    values["confidence"] = float(confidence.mean())
    values["within_ten"] = float(np.mean(errors <= CONFIDENCE_POINTS))
    values["constant_mae"] = constant_mae(np.arange(len(trials)))
    values["signed_error"] = float(np.mean(score - measured))
    gaps = _gaps(score, trials)
    measured_gaps = _gaps(measured, trials)
    values["level_mae"] = float(np.abs((score - gaps) - (measured - measured_gaps)).mean())
    values["gap_mae"] = float(np.abs(gaps - measured_gaps).mean())
    values["gap_slope"] = None if variant == "mean" else _ratio(float(gaps @ measured_gaps), float(gaps @ gaps))
    intervals = {name: cluster_interval(measure, families, draws=draws) for name, measure in measures.items()}
    rounded: dict[str, Any] = {
        name: None if value is None else round(value, _DECIMALS) for name, value in values.items()
    }
    return Figures(
        forecaster=variant,
        split=split,
        group=group,
        n=len(trials),
        families=len(set(families)),
        fallbacks=sum(trial.fell_back for trial in trials),
        intervals={name: np.round(ends, _DECIMALS).tolist() if ends else None for name, ends in intervals.items()},
        **rounded,
    )


def _gaps(scores: Floats, trials: Sequence[Trial]) -> Floats:
    """Return each trial's score less the mean score of the trials on its task and metric."""
    columns = label_codes(trial.column for trial in trials)
    return np.asarray(scores - (np.bincount(columns, scores) / np.bincount(columns))[columns])


def _ratio(top: float, bottom: float) -> float | None:
    return float(top / bottom) if bottom > _LEAST_DIVISOR else None
