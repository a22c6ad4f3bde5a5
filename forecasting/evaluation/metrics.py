"""Score a set of trials."""

from collections.abc import Callable, Sequence

import numpy as np
from pydantic import BaseModel

from precog.core.statistics import Ints, cluster_interval, pearson, positions_by_group
from precog.forecasting.evaluation.trials import Trial
from precog.forecasting.model.protocol import CONFIDENCE_POINTS


class Figures(BaseModel):
    forecaster: str
    split: str
    group: str | None = None
    n: int
    families: int
    fallbacks: int
    """Rows on which a language model gave no forecast, and the default's was scored."""
    mae: float
    pearson: float | None
    coverage: float
    width: float
    """The mean width of the 80% intervals."""
    mae_ratio: float | None
    """Over the MAE of `mean` on the same rows."""
    confident_quarter: float | None
    """The MAE of the most confident quarter, over the MAE of all."""
    confidence: float
    within_ten: float
    """The share of scores within 10 points of the forecast, which the mean `confidence` should match."""
    gap_slope: float | None
    """Measured gaps between models on one task, regressed on the forecast gaps. 1 is right."""
    intervals: dict[str, tuple[float, float] | None]
    """95% bootstrap intervals, over families."""


def figures(trials: Sequence[Trial], split: str, group: str | None = None, *, draws: int = 500) -> Figures:
    measured, of_mean = np.array([(trial.measured, trial.mean) for trial in trials]).T
    predictions = [trial.prediction for trial in trials]
    score, low, high, confidence = np.array([(p.score, p.low, p.high, p.confidence) for p in predictions]).T
    errors, mean_errors = np.abs(score - measured), np.abs(of_mean - measured)
    covered = (low <= measured) & (measured <= high)

    def confident_quarter(rows: Ints) -> float | None:
        if len(rows) < 8 or np.ptp(confidence[rows]) < 0.05:
            return None
        return _ratio(errors[rows[np.argsort(-confidence[rows])[: len(rows) // 4]]].mean(), errors[rows].mean())

    measures: dict[str, Callable[[Ints], float | None]] = {
        "mae": lambda rows: float(errors[rows].mean()),
        # The mean differs a little between folds, and its correlation would be that artefact alone.
        "pearson": lambda rows: None if trials[0].variant == "mean" else pearson(score[rows], measured[rows]),
        "coverage": lambda rows: float(covered[rows].mean()),
        "mae_ratio": lambda rows: _ratio(errors[rows].sum(), mean_errors[rows].sum()),
        "confident_quarter": confident_quarter,
    }
    families, everything = [trial.family for trial in trials], np.arange(len(trials))
    gaps = np.column_stack([score, measured])
    for rows in positions_by_group([trial.column for trial in trials]):
        gaps[rows] -= gaps[rows].mean(axis=0)
    values = {name: measure(everything) for name, measure in measures.items()}
    values |= {
        "width": float(np.mean(high - low)),
        "confidence": float(confidence.mean()),
        "within_ten": float(np.mean(errors <= CONFIDENCE_POINTS)),
        "gap_slope": None if trials[0].variant == "mean" else _ratio(gaps[:, 0] @ gaps[:, 1], gaps[:, 0] @ gaps[:, 0]),
    }
    intervals = {name: cluster_interval(measure, families, draws=draws) for name, measure in measures.items()}
    return Figures.model_validate(
        {"forecaster": trials[0].variant, "split": split, "group": group, "n": len(trials)}
        | {"families": len(set(families)), "fallbacks": sum(trial.fell_back for trial in trials)}
        | {name: None if value is None else round(value, 4) for name, value in values.items()}
        | {"intervals": {name: ends and np.round(ends, 4).tolist() for name, ends in intervals.items()}}
    )


def _ratio(top: float, bottom: float) -> float | None:
    return float(top / bottom) if bottom > 1e-6 else None
