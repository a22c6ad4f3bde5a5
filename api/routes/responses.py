"""The answers that no command has a model for."""

from typing import Literal

from pydantic import BaseModel

from precog.core.records import Model
from precog.forecasting.results import Forecast, LlmForecast, Precedent
from precog.planning.scoring import LedgerScoring


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class RowForecast(Forecast):
    id: str | int | float | bool
    warnings: list[str]
    llm: LlmForecast | None = None


class RowError(BaseModel):
    id: str | int | float | bool
    error: str


class BatchResult(BaseModel):
    forecasts: list[RowForecast | RowError]
    """One for each row, in order. A row without an `id` has its number."""
    warnings: list[str]


class PrecedentList(BaseModel):
    precedents: list[Precedent]


class ListedModel(Model):
    records: int
    """The scores of it that the forecaster was fitted on."""


class Models(BaseModel):
    models: list[ListedModel]
    total: int
    """Before the limit."""


class SweepCell(BaseModel):
    id: str
    judge: str
    dataset: str
    budget: int
    """The most tokens that a judge of the cell may write."""
    mode: str
    strategy: str
    setup: str
    forecast: float
    forecast_low: float
    forecast_high: float
    accuracy: float | None
    scored: int | None
    """Both are `None` until the cell has finished."""
    rerun: bool
    """Most of its replies were already stored when it was forecast, so it is in none of the figures."""


class SweepRecord(LedgerScoring):
    total: int
    cells: list[SweepCell]
