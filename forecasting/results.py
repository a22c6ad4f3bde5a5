"""What a forecast returns, alike in Python and as JSON. Scores run from 0 to 100, chances from 0 to 1."""

import datetime

from pydantic import BaseModel


class Forecast(BaseModel):
    model: str
    """As it was asked for."""
    score: float
    low: float
    high: float
    """`low` to `high` is an 80% interval."""
    confidence: float
    """The chance that the measured score lands within 10 points of `score`."""
    resolved: str | None = None
    """The catalogue's name for the model; `None` if it isn't there."""


class Precedent(BaseModel):
    name: str
    family: str
    model: str
    metric: str
    score: float
    shots: int | None
    setup: str
    date: datetime.date | None
    source: str
    address: str
    similarity: float


class ReadAs(BaseModel):
    """What the description was taken to say. `None` means that it doesn't say."""

    summary: str
    format: str
    options: int | None
    chance: float
    metric: str | None
    languages: list[str]
    resources: str
    domain: str
    expertise: float
    steps: float
    context_tokens: int | None
    tools: bool | None
    shots: int | None
    chain_of_thought: bool | None
    modality: str
    lower_is_better: bool
    filtered: bool
    year: int | None


class Pair(BaseModel):
    first: str
    second: str
    separated: float
    """The chance that their scores differ by 5 points or more."""
    first_better: float


class Outlook(BaseModel):
    saturated: float
    """The chance that at least one of the models is within 10 points of a perfect score."""
    near_chance: float
    """The chance that no model gets a tenth of the way from guessing to a perfect score."""
    pairs: list[Pair]
    pilot_half_width: float | None
    """Half the mean width of the intervals after a pilot of 50 items on one model."""


class Reason(BaseModel):
    text: str
    points: float


class Explanation(BaseModel):
    """`start` plus the points of every reason is the forecast."""

    model: str
    start: float
    reasons: list[Reason]


class Variation(BaseModel):
    key: str
    value: str
    forecasts: list[Forecast]
    differences: list[float]
    """From the forecasts for the first value of the key."""


class Source(BaseModel):
    id: str
    title: str
    published: datetime.date | None


class Search(BaseModel):
    tool: str
    query: str
    sources: list[Source]


class Reasoning(BaseModel):
    text: str
    searches: list[Search]


class LlmForecast(BaseModel):
    """A language model's own forecast. Once it has been fitted, the interval and `confidence` are calibrated."""

    model: str
    score: float
    low: float
    high: float
    confidence: float
    stated_confidence: float | None
    fallback: str | None
    """Why these are the default's figures: `unreadable`, `cut off`, `too long` or `failed`."""
    precedents: list[Source]
    """Those in its prompt."""
    reasoning: list[Reasoning]
    """One for each sample."""


class LlmResult(BaseModel):
    engine: str
    weight: float | None
    """`None` until one has been fitted."""
    forecasts: list[LlmForecast]


class ForecastResult(BaseModel):
    forecasts: list[Forecast]
    precedents: list[Precedent]
    warnings: list[str]
    read_as: ReadAs
    outlook: Outlook
    variations: list[Variation] = []
    explanations: list[Explanation] = []
    forecaster: str
    llm: LlmResult | None = None
