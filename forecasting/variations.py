"""Forecast a task again with one thing changed."""

from collections.abc import Sequence

import numpy as np

from precog.core.errors import InputError
from precog.forecasting.description.overrides import overridden
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.inputs import without_input
from precog.forecasting.explanation import cautions
from precog.forecasting.model.calibration import NORMAL, interval_variance
from precog.forecasting.model.protocol import Prediction, Question
from precog.forecasting.regression.logits import to_logit, to_score
from precog.forecasting.results import Variation
from precog.forecasting.session import ForecastSession

_FEW_FAMILIES = 3
_TINY = 1e-9


def predict_variant(session: ForecastSession, variant: Reading) -> list[Prediction]:
    """Return each model's prediction on a variant of the session's task.

    The evidence is about the task as it was described. So a variant starts from the predictions that use the
    evidence, and moves by as much as the change would move predictions that don't.
    """
    questions = [Question(variant, question.match) for question in session.questions]
    after = list(map(without_input, session.predict(questions), questions))
    if not session.has_evidence:
        return after
    before = map(without_input, session.priors, session.questions)
    return list(map(_moved, session.predictions, before, after))


def variations_of(session: ForecastSession, key: str, values: Sequence[object]) -> tuple[list[Variation], list[str]]:
    """Return the forecasts for each value of the override `key`, and the warnings about those values."""
    if isinstance(values, str) or len(values) < 2:
        raise InputError(f"give two or more values of {key} to compare, as in --vary options=5,20")
    variations: list[Variation] = []
    warnings = []
    for value in values:
        variant = overridden(session.reading, {key: value})
        forecasts = session.forecasts(predict_variant(session, variant))
        first = variations[0].forecasts if variations else forecasts
        differences = [round(ours.score - base.score, 2) for ours, base in zip(forecasts, first, strict=True)]
        variations.append(Variation(key=key, value=str(value), forecasts=forecasts, differences=differences))

        warnings += cautions.about_text(variant)
        if key == "metric":
            warnings += cautions.about_run(str(value), None)
        count = session.families_like(variant, key)
        if count < _FEW_FAMILIES:
            warnings.append(
                f"few precedents for {key}={value}: {count} of the similar benchmarks; its difference is extrapolated"
            )
    return variations, warnings


def _moved(informed: Prediction, before: Prediction, after: Prediction) -> Prediction:
    """Shift `informed` by the change from `before` to `after`, which is itself in doubt by about its own size."""
    shift = to_logit(after.score) - to_logit(before.score)
    centre = to_logit(informed.score)
    spread = np.sign(NORMAL) * np.hypot(to_logit(informed.quantiles) - centre, shift * NORMAL)
    # The doubt about the change stops at the doubt that the variant would have without any evidence.
    most = max(interval_variance(to_logit(each.quantiles)) for each in (after, informed))
    spread *= min(1, np.sqrt(most / max(interval_variance(spread), _TINY)))
    return Prediction(float(to_score(centre + shift)), np.sort(to_score(centre + shift + spread)))
