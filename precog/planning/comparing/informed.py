"""A design that has no scores of its own, forecast in the light of those that were measured on another."""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np

from precog.forecasting.description.reading import Reading
from precog.forecasting.model.calibration import NORMAL
from precog.forecasting.model.protocol import Prediction
from precog.forecasting.regression.logits import to_logit, to_score
from precog.forecasting.results import Forecast
from precog.forecasting.session import ForecastSession
from precog.forecasting.variations import predict_variant
from precog.planning.plans.config import Experiment
from precog.planning.plans.designs import Design

# Two descriptions whose embeddings have a smaller cosine are taken to be of different tasks.
_LEAST_COSINE = 0.55


@dataclass(frozen=True)
class InformedDesign(Design):
    """A design whose forecasts start from another design's scores, and move with the change as `--vary` moves them."""

    measured: ForecastSession
    """The session about the design on which the scores were measured, with this design's models."""

    @classmethod
    def after(cls, measured: ForecastSession, alone: Design) -> "InformedDesign":
        """Return the design `alone`, which was forecast without any scores, once it is informed by `measured`."""
        reading = alone.session.reading
        predictions = predict_variant(measured, reading)
        if reworded := _share_reworded(measured.request.description, alone.session.request.description):
            pairs = zip(predictions, alone.belief.predictions, strict=True)
            predictions = [_widened(informed, uninformed, reworded) for informed, uninformed in pairs]
        forecasts = list(map(_as_unmeasured, measured.forecasts(predictions), alone.forecasts))
        belief = replace(measured.belief, predictions=predictions)
        return cls(alone.opened, alone.experiment, alone.session, belief, forecasts, measured)

    def with_change(self, change: dict[str, str]) -> "InformedDesign":
        """Return the design with this change too, informed by the same scores."""
        return self.after(self.measured, super().with_change(change))


def why_unrelated(measured: Design, other: Design) -> str | None:
    """Say why scores on the design `measured` can't inform the `other`, or return `None` if they can."""
    if _named_benchmarks(measured.experiment) != _named_benchmarks(other.experiment):
        return "the two name different benchmarks"
    if measured.session.reading.facts.lower_is_better != other.session.reading.facts.lower_is_better:
        return "a lower score is better on only one of the two"
    if _cosine(measured.session.reading, other.session.reading) < _LEAST_COSINE:
        return "the two read as different tasks"
    return None


def _named_benchmarks(experiment: Experiment) -> tuple[str | None, set[str]]:
    return experiment.benchmark, set(experiment.like)


def _cosine(first: Reading, second: Reading) -> float:
    meanings = np.array([first.text.meaning, second.text.meaning])
    return float(meanings[0] @ meanings[1] / np.linalg.norm(meanings, axis=1).prod())


def _share_reworded(first: str, second: str) -> float:
    return 1 - SequenceMatcher(None, first.split(), second.split()).ratio()


def _widened(informed: Prediction, uninformed: Prediction, share: float) -> Prediction:
    """Give `informed` this share of the variance of `uninformed`.

    New words may change the task in a way that the forecaster doesn't see, so a score on the old words never pins it.
    """
    centre = to_logit(informed.score)
    doubt = np.sqrt(share) * (to_logit(uninformed.quantiles) - to_logit(uninformed.score))
    spread = np.sign(NORMAL) * np.hypot(to_logit(informed.quantiles) - centre, doubt)
    return Prediction(informed.score, np.sort(to_score(centre + spread)))


def _as_unmeasured(informed: Forecast, alone: Forecast) -> Forecast:
    """Return the forecast as one of this design, on which nothing was measured, even if the change moved no score."""
    basis = "evidence" if informed.basis == "measured" else informed.basis
    return informed.model_copy(update={"basis": basis, "reports": [], "cannot": alone.cannot})
