"""Forecast a task again with one thing changed."""

from collections.abc import Sequence

import numpy as np

from precog.core.errors import InputError
from precog.forecasting.description.overrides import overridden
from precog.forecasting.description.reading import Reading
from precog.forecasting.explanation import cautions
from precog.forecasting.inquiry import Inquiry
from precog.forecasting.model.calibration import NORMAL
from precog.forecasting.model.protocol import Prediction
from precog.forecasting.regression.logits import to_logit, to_score
from precog.forecasting.results import Variation

_FEW_FAMILIES = 3


def varied(inquiry: Inquiry, variant: Reading) -> list[Prediction]:
    """Evidence is about the task as described, so a variant moves from there by what the change alone would do."""
    case, reading = inquiry.case, inquiry.reading
    predictions = case.predictions(variant, case.matches)
    if not case.observations(reading):
        return predictions
    return [*map(_moved, inquiry.belief.predictions, case.predictions(reading, case.matches), predictions)]


def variations_of(inquiry: Inquiry, key: str, values: Sequence[object], warnings: list[str]) -> list[Variation]:
    if isinstance(values, str) or len(values) < 2:
        raise InputError(f"give two or more values of {key} to compare, as in --vary options=5,20")
    case, variations = inquiry.case, list[Variation]()
    for value in values:
        variant = overridden(inquiry.reading, {key: value})
        forecasts = case.forecasts(inquiry.names, varied(inquiry, variant))
        first = variations[0].forecasts if variations else forecasts
        differences = [round(ours.score - base.score, 2) for ours, base in zip(forecasts, first, strict=True)]
        variations.append(Variation(key=key, value=str(value), forecasts=forecasts, differences=differences))
        warnings += cautions.about_text(variant) + cautions.about_run(str(value) if key == "metric" else None, None)
        if (count := case.fit.precedents.families_like(variant, key)) < _FEW_FAMILIES:
            warnings.append(
                f"few precedents for {key}={value}: {count} of the similar benchmarks; its difference is extrapolated"
            )
    return variations


def _moved(informed: Prediction, before: Prediction, after: Prediction) -> Prediction:
    """The size of the change is itself in doubt, by about as much as the change."""
    shift, centre = to_logit(after.score) - to_logit(before.score), to_logit(informed.score)
    spread = np.sign(NORMAL) * np.hypot(to_logit(informed.quantiles) - centre, shift * NORMAL)
    return Prediction(float(to_score(centre + shift)), np.sort(to_score(centre + shift + spread)))
