"""Fits that know one more model, from its scores on known benchmarks."""

from collections.abc import Mapping

from precog.core.records import Model
from precog.forecasting.benchmarks.placement import GivenScore
from precog.forecasting.fitting.fit import Fit

_MOST_KEPT = 8


class PlacedFits:
    """Makes such fits, and keeps the latest few, because the rows of a batch often repeat one model's scores."""

    def __init__(self) -> None:
        self._fits: dict[object, Fit] = {}

    def with_scores(self, fit: Fit, model: Model, scored: Mapping[str, float]) -> Fit:
        """Return a copy of `fit` that knows the model from its scores, which are given by the benchmark's name."""
        key = (model.model_dump_json(), tuple(scored.items()))
        if key not in self._fits:
            if len(self._fits) >= _MOST_KEPT:
                self._fits.clear()
            scores = [_given_score(fit, name, score) for name, score in scored.items()]
            self._fits[key] = fit.with_scores(model, scores)
        return self._fits[key]


def _given_score(fit: Fit, name: str, score: float) -> GivenScore:
    match = fit.known.table.directory.resolve(name)
    return GivenScore(fit.known.target(match.name, match.benchmark, match.tasks, None), match.setup, score)
