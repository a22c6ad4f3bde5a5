"""Say why one model's forecast lies far from the precedents that are shown beside it."""

from collections.abc import Sequence

from precog.forecasting.results import Explanation, Forecast, Precedent

_NOTABLE_POINTS = 10
_MOST_REASONS = 2


def gap_to_precedents(
    forecasts: Sequence[Forecast], precedents: Sequence[Precedent], explanations: Sequence[Explanation]
) -> str | None:
    """Return a sentence on the first model whose forecast is far outside the scores of its precedents, if any is."""
    for forecast, explanation in zip(forecasts, explanations, strict=True):
        own = [precedent for precedent in precedents if precedent.model == forecast.resolved]
        # Where one model is asked about, every precedent was chosen for it.
        scores = [precedent.score for precedent in (precedents if len(forecasts) == 1 else own)]
        if not scores or forecast.basis == "measured":
            continue
        gap = forecast.score - min(max(forecast.score, min(scores)), max(scores))
        if abs(gap) >= _NOTABLE_POINTS:
            return _in_words(forecast.model, gap, explanation)
    return None


def _in_words(model: str, gap: float, explanation: Explanation) -> str:
    side = "below" if gap < 0 else "above"
    sentence = f"{model} is forecast {abs(gap):.0f} points {side} its nearest precedent, which is another task or run."
    reasons = [reason.text for reason in explanation.reasons if reason.points * gap > 0][:_MOST_REASONS]
    if not reasons:
        return f"{sentence} The forecast draws on many similar tasks, and these are only the closest."
    return f"{sentence} What {'lowered' if gap < 0 else 'raised'} it most: {'; '.join(reasons)}."
