"""What a forecast returns, alike in Python and as JSON. Scores run from 0 to 100, and chances from 0 to 1."""

import datetime
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from precog.core.display.frames import NUMBER, TEXT, FrameRow, frame
from precog.core.display.intervals import PlottedScore, ScoreKind, plot_intervals
from precog.core.display.shown import Block, ShownResult
from precog.forecasting.wording import forecast_blocks

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Basis = Literal["measured", "benchmark", "evidence", "like", "description"]
FORECAST_COLUMNS = {
    "model": TEXT,
    "score": NUMBER,
    "low": NUMBER,
    "high": NUMBER,
    "confidence": NUMBER,
    "basis": TEXT,
    "resolved": TEXT,
    "cannot": TEXT,
}


class ScoreEstimate(FrameRow, BaseModel):
    """A model's expected score, with its uncertainty."""

    model: str
    """The model's name, as it was asked for."""
    score: float
    """The forecast score, from 0 to 100."""
    low: float
    """The lower end of the 80% interval."""
    high: float
    """The upper end of the 80% interval."""
    confidence: float
    """The chance that the measured score lands within 10 points of `score`."""


class Precedent(FrameRow, BaseModel):
    """A measured result from the corpus, on a task that resembles the one described."""

    name: str
    """The name of the benchmark or of its subset."""
    family: str
    """The benchmark that it is a variant of."""
    model: str
    """The model that was measured. It is one of those asked about, or else the most similar in ability."""
    metric: str
    """The metric, as the source names it."""
    score: float
    """The measured score, from 0 to 100."""
    shots: int | None
    """The number of examples in the prompt, or `None` if the source doesn't say."""
    setup: str
    """Anything else that the source says about how the model was run."""
    date: datetime.date | None
    """When the score was reported, or `None` if that isn't known."""
    source: str
    """The collection or the import that the record comes from."""
    address: str
    """Where the score was published. It is empty if that isn't known."""
    similarity: float
    """How closely the task resembles the description. Higher is closer."""


class Forecast(ScoreEstimate):
    """One model's forecast: a `score`, an 80% interval from `low` to `high`, and a `confidence`."""

    resolved: str | None = None
    """The catalogue's name for the model, or `None` if the catalogue doesn't have it."""
    basis: Basis = "description"
    """The strongest evidence behind the forecast.

    It is this model's `measured` score, other models' scores on the `benchmark`, your own `evidence` (known scores or
    a pilot), a benchmark that the task is `like`, or the `description` alone.
    """
    cannot: str | None = None
    """Why the model can't take the task's input, or `None` if it can or if that isn't known."""
    reports: list[Precedent] = []
    """The published or imported scores that a `measured` forecast is the median of."""

    def __repr__(self) -> str:
        figures = f"score={self.score:.1f}, low={self.low:.1f}, high={self.high:.1f}"
        cannot = f", cannot={self.cannot!r}" if self.cannot else ""
        return f"Forecast(model={self.model!r}, {figures}, basis={self.basis!r}{cannot})"

    def __str__(self) -> str:
        return repr(self)


class RelatedBenchmark(FrameRow, BaseModel):
    """A known benchmark that a forecast draws on."""

    name: str
    """The benchmark's usual name."""
    relation: Literal["is", "looks like", "like"]
    """Whether the task was said to be the benchmark, only looks like it, or is a variant of it."""
    weight: float
    """Its share of the forecast, from 0 to 1, after any known scores and pilots."""


class ReadAs(BaseModel):
    """What the description was taken to say, after any overrides. A field is `None` where it says nothing."""

    summary: str
    """The main facts in one line."""
    format: str
    """The form of an answer, such as `choice` or `short`."""
    options: int | None
    """The number of options or labels to choose from."""
    chance: float
    """The score that guessing would get."""
    metric: str | None
    """The kind of metric, such as `accuracy`."""
    languages: list[str]
    """The languages of the items."""
    resources: str
    """How much training text there is in those languages."""
    domain: str
    """The subject, such as `law`."""
    expertise: float
    """The knowledge needed, from 0 for a child's to 5 for a researcher's."""
    steps: float
    """How much reasoning an item takes, rated from 0 to 5."""
    context_tokens: int | None
    """The length of an item's input, in tokens."""
    tools: bool | None
    """Whether the model may use tools."""
    shots: int | None
    """The number of examples in the prompt."""
    chain_of_thought: bool | None
    """Whether the model reasons step by step before it answers."""
    modality: str
    """The kind of input: `text`, `image`, `video` or `audio`."""
    operations: int | None
    """About how many elementary operations one item needs, where the size of an exact computation is stated."""
    scoring: str | None
    """How an item earns its score: `exact`, `all`, `partial`, `rubric` or `overlap`."""
    conduct: bool
    """Whether the score is a rate of refusal, attack success or like behaviour."""
    lower_is_better: bool
    """Whether a lower score is the better one, as for an error rate."""
    filtered: bool
    """Whether the items were chosen because models failed them."""
    year: int | None
    """The year that the items come from."""
    purpose: str
    """`challenge` if the task is built to test the best models of its day, and `ordinary` if it is a plain job."""
    built: datetime.date | None
    """The day on which the task was built, where that is not today."""


class Pair(FrameRow, BaseModel):
    """How two of the models are likely to compare."""

    first: str
    """The model that was asked for first."""
    second: str
    """The other model."""
    separated: float
    """The chance that their scores differ by 5 points or more."""
    first_better: float
    """The chance that `first` gets the better score."""


class Outlook(BaseModel):
    """The chances that concern all of the models together."""

    saturated: float
    """The chance that at least one of the models is within 10 points of a perfect score."""
    near_chance: float
    """The chance that no model gets a tenth of the way from guessing to a perfect score."""
    pairs: list[Pair]
    """Every pair of the models."""
    pilot_half_width: float | None
    """Half the mean width of the intervals after a pilot of 50 items on one model, or `None` if there is evidence."""


class Reason(FrameRow, BaseModel):
    """One thing that raised or lowered a forecast."""

    text: str
    """The reason in words."""
    points: float
    """What it added to the score. It is negative if it lowered the score."""


class Explanation(BaseModel):
    """Why a model got its forecast. `start` plus the points of every reason is that forecast."""

    model: str
    """The model's name, as it was asked for."""
    start: float
    """What the model would score on an average task."""
    reasons: list[Reason]
    """The reasons, with the largest first."""


class Variation(BaseModel):
    """The forecasts with one fact of the task set to one of the values that `vary` gave."""

    key: str
    """The fact that was varied, such as `options`."""
    value: str
    """The value that it was given."""
    forecasts: list[Forecast]
    """Each model's forecast with that value."""
    differences: list[float]
    """Each model's score less its score with the first value of the key."""


class Source(BaseModel):
    """A paper or a precedent that a language model was shown."""

    id: str
    """Its id in the literature index or in the corpus."""
    title: str
    """Its title or name."""
    published: datetime.date | None
    """When it was published, or `None` if that isn't known."""


class Search(BaseModel):
    """One search that a language model made."""

    tool: str
    """The name of the search tool."""
    query: str
    """What it searched for."""
    sources: list[Source]
    """What it found."""


class Reasoning(BaseModel):
    """How a language model came to one of its answers."""

    text: str
    """What it wrote."""
    searches: list[Search]
    """Its searches, in order."""


class LlmForecast(ScoreEstimate):
    """A language model's own forecast. Once it has been fitted, the interval and `confidence` are calibrated."""

    stated_confidence: float | None
    """The confidence that the language model itself stated, if any."""
    fallback: str | None
    """Why these are the default forecaster's figures, if they are: `unreadable`, `cut off`, `too long` or `failed`."""
    precedents: list[Source]
    """The precedents that were in its prompt."""
    reasoning: list[Reasoning]
    """The reasoning of each sampled reply."""


class LlmResult(BaseModel):
    """What the language model contributed."""

    engine: str
    """The engine that was asked."""
    weight: float | None
    """Its weight in the blend, or `None` until one has been fitted."""
    forecasts: list[LlmForecast]
    """Its own forecast for each model, without any known score or pilot."""


class UsedRatings(BaseModel):
    """The ratings that a forecast used in place of precog's estimates."""

    sources: list[str]
    """Who gave them: `user`, the engine of a language model, or both."""
    weight: float
    """The share of their effect that the forecast takes."""
    values: dict[str, float | str]
    """The ratings, in the form that `ratings` takes. A scale that is missing was estimated."""


class ForecastResult(ShownResult, BaseModel):
    """All that a forecast gives. `precog forecast --json` prints the same fields."""

    forecasts: list[Forecast]
    """One forecast for each model, in the order in which they were asked for."""
    precedents: list[Precedent]
    """The measured results that moved the forecast most, for the models asked about or for models like them."""
    benchmarks: list[RelatedBenchmark] = []
    """The known benchmarks that the forecast draws on, with the weightiest first."""
    departure: str | None = None
    """Why the forecasts differ from the precedents, where they do."""
    worth_running: list[str] = []
    """For a model that was placed from its scores, the benchmarks that would say the most about it next."""
    warnings: list[str]
    """Whatever had to be guessed, or makes the forecast less reliable."""
    read_as: ReadAs
    """What the description was taken to say. Correct a mistake with `overrides`."""
    outlook: Outlook
    """The chances that the evaluation is saturated, is too hard, or separates the models."""
    variations: list[Variation] = []
    """The forecasts for each value in `vary`."""
    explanations: list[Explanation] = []
    """The reasons for each model's forecast, if `explain` was set."""
    forecaster: str
    """The name of the forecaster that made `forecasts`."""
    llm: LlmResult | None = None
    """The language model's own forecasts, if one was asked."""
    ratings: UsedRatings | None = None
    """The ratings that the user or a language model gave, or `None` if all of them were estimated."""

    def to_frame(self) -> "pd.DataFrame":
        """Return a DataFrame with a row for each of `forecasts`."""
        return frame(map(dict, self.forecasts), FORECAST_COLUMNS)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each model's score and 80% interval, on `ax` or else in a new figure, and return the axes."""
        return plot_intervals([plotted(forecast, forecast.model, self.read_as) for forecast in self.forecasts], ax)

    def _blocks(self) -> list[Block]:
        return forecast_blocks(self)


def plotted(forecast: Forecast, label: str, read_as: ReadAs | None) -> PlottedScore:
    """Return a forecast as a row of a plot."""
    kind: ScoreKind = "forecast"
    if forecast.basis == "measured":
        kind = "measured"
    elif forecast.cannot:
        kind = "can't take the input"
    return PlottedScore(
        label=label,
        score=forecast.score,
        low=forecast.low,
        high=forecast.high,
        kind=kind,
        chance=read_as.chance if read_as else 0,
        lower_is_better=read_as.lower_is_better if read_as else False,
    )
