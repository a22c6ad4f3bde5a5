"""What a pilot returns. Scores run from 0 to 100."""

from pydantic import BaseModel

from precog.core.ledger import Entry
from precog.forecasting.results import Forecast, ReadAs


class PilotResult(BaseModel):
    model: str
    """The name under which it is forecast."""
    engine: str
    graded_by: str
    drawn: int
    scored: int
    right: int
    count: int
    """The K of K/N: the right answers or, where lower is better, the others."""
    score: float
    interval: tuple[float, float]
    """95%, from the sample alone."""
    bounds: tuple[float, float]
    """The score of all that were drawn, if none of the unscored counted, or all did."""
    unscored: dict[str, int]
    """By cause."""
    before: list[Forecast]
    forecasts: list[Forecast]
    """After the pilot."""
    read_as: ReadAs
    entry: Entry
    plan_line: str
    new_calls: int
    error: str | None
    """Why some calls failed. The same pilot tries them again."""
    path: str | None
    warnings: list[str]


class PilotEstimate(BaseModel):
    """The calls are those still to be made."""

    model: str
    drawn: int
    calls: int
    judge_calls: int
    """They are among the `calls`."""
    prompt_tokens: int
    most_completion_tokens: int
    before: list[Forecast]
    warnings: list[str]
