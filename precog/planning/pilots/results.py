"""What a pilot returns. Scores run from 0 to 100."""

from pydantic import BaseModel

from precog.core.storage.ledger import Entry
from precog.forecasting.results import Forecast, ReadAs, RelatedBenchmark


class PilotResult(BaseModel):
    """A pilot's counts, and every model's forecast before and after it."""

    model: str
    """The name under which it is forecast."""
    engine: str
    graded_by: str
    """The judge, where one was named, and otherwise `oracle`."""
    graders: dict[str, int]
    """How many of the `scored` each decided: `oracle`, the judge, and `token limit` for those that were cut off."""
    drawn: int
    scored: int
    right: int
    count: int
    """The right answers or, where lower is better, the misses."""
    cut_off: int
    """These answers reached the token limit. They are misses, and are among the `scored`."""
    score: float
    """The `count`, as a share of the `scored`."""
    interval: tuple[float, float]
    """A 95% interval from the sample alone, at this token limit. The unscored answers widen it."""
    bounds: tuple[float, float]
    """The score of all that were drawn, if those that are unscored or cut off all went one way, or the other."""
    unscored: dict[str, int]
    """The number of answers that could not be scored, by cause."""
    before: list[Forecast]
    forecasts: list[Forecast]
    """The forecasts after the pilot."""
    read_as: ReadAs
    benchmarks: list[RelatedBenchmark] = []
    """The known benchmarks that the forecasts draw on after the pilot."""
    entry: Entry
    plan_line: str
    new_calls: int
    error: str | None
    """Why some calls failed. The same pilot tries them again."""
    path: str | None
    warnings: list[str]


class PilotEstimate(BaseModel):
    """What a pilot would still have to call, as a dry run finds it."""

    model: str
    drawn: int
    calls: int
    judge_calls: int
    """They are among the `calls`."""
    prompt_tokens: int
    most_completion_tokens: int
    prompt: list[dict[str, str]]
    """The first prompt that the model would get: the `role` and the `content` of each turn."""
    unshown_columns: list[str]
    before: list[Forecast]
    warnings: list[str]
