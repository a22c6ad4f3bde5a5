"""The answers that no command has a model for."""

from typing import Literal

from pydantic import BaseModel

from precog.core.records import Model
from precog.core.storage.ledger import Entry, GivenResult
from precog.forecasting.results import Forecast, LlmForecast, Precedent, UsedRatings
from precog.planning.scoring import LedgerScoring


class Health(BaseModel):
    """The answer of a server that is up."""

    status: Literal["ok"] = "ok"


class RowForecast(Forecast):
    """The forecast for one row of a batch."""

    id: str | int | float | bool
    warnings: list[str]
    llm: LlmForecast | None = None
    ratings: UsedRatings | None = None


class RowError(BaseModel):
    """A row of a batch that could not be read, and the reason."""

    id: str | int | float | bool
    error: str


class BatchResult(BaseModel):
    """The result of every row of a batch."""

    forecasts: list[RowForecast | RowError]
    """There is one for each row, in order. A row without an `id` has its number."""
    warnings: list[str]


class PrecedentList(BaseModel):
    """Measured results on similar tasks, with the closest first."""

    precedents: list[Precedent]


class ListedModel(Model):
    """A model in the catalogue."""

    records: int
    """The number of its scores that the forecaster was fitted on."""


class Models(BaseModel):
    """The models that match a query."""

    models: list[ListedModel]
    total: int
    """The number of models that match, before the limit."""


class ListedBenchmark(BaseModel):
    """A benchmark that `benchmark`, `like` and `scored` can name."""

    name: str
    records: int
    """The number of its scores that the forecaster was fitted on."""


class BenchmarkList(BaseModel):
    """The benchmarks that match a query."""

    benchmarks: list[ListedBenchmark]


class CorrectableFact(BaseModel):
    """A key of `overrides`."""

    key: str
    choices: list[str]
    """The values to choose from. It is empty where a number or a name is wanted."""
    hint: str


class Capabilities(BaseModel):
    """What this server can be asked."""

    facts: list[CorrectableFact]
    llm: bool
    """Whether it has a language model that can be the `forecaster`."""
    most_pdf_bytes: int


class DescriptionFound(BaseModel):
    """The part of a document that describes its task."""

    description: str
    notes: list[str]
    """Which part of the document that is."""


class EntryWithResults(Entry):
    """A forecast in the ledger, with the results that it has been given."""

    results: list[GivenResult]
    """The oldest is first, and only the last one counts."""


class SweepCell(BaseModel):
    """One cell of a judge sweep, with its forecast and its measured accuracy."""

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
    """The number of items scored. It and `accuracy` are `None` until the cell has finished."""
    rerun: bool
    """Most of its replies were already stored when it was forecast, so it is in none of the figures."""


class SweepRecord(LedgerScoring):
    """The cells of all sweeps, and how their forecasts have fared."""

    total: int
    cells: list[SweepCell]
