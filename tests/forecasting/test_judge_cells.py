import numpy as np
from support.commands import LAW

from precog.forecasting.fitting import store
from precog.forecasting.judges.cells import CellForecaster, JudgeCell, Seat


def test_every_quantile_of_a_panels_forecast_is_a_number():
    models = ["Llama-3.2-3B-Instruct", "Qwen3-8B", "gpt-4o", "gpt-5", "Qwen3-1.7B"]
    seats = tuple(Seat(model=model, tokens=10 * place, quick=place == 1) for place, model in enumerate(models, 1))
    panel = JudgeCell(card=LAW, mode="verdict", dataset="law", seats=seats, strategy="vote", items=1000)
    assert np.isfinite(CellForecaster(store.current()).predict(panel, []).quantiles).all()
