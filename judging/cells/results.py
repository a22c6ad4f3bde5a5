"""What a sweep returns. Accuracies and rates run from 0 to 100; an undefined figure is `None`."""

from pydantic import BaseModel

FIRM_POINTS = 5
"""A figure is acted on only if the rows that it leaves out can't move it by more than this."""


class ScoreFigures(BaseModel):
    """For one dimension of a rubric, over the scores that could be read."""

    n: int
    mean: float | None
    pearson: float | None
    spearman: float | None
    mse: float | None


class DomainFigures(BaseModel):
    scored: int
    accuracy: float | None
    pass_rate: float | None


class TierFigures(BaseModel):
    judge: str
    threshold: float | None
    asked: int
    decided: int
    drifted: bool
    """Its confidences differ from those that the threshold was fitted on."""


class CellName(BaseModel):
    judge: str
    dataset: str
    budget: int
    budget_label: str
    """With any other settings of the budget, and each member's where a panel mixes them."""
    quick: bool
    strategy: str
    persona: str | None
    strategy_label: str
    """With the persona's name, an unusual number of rounds, or a cascade's file."""
    mode: str
    forecast: float | None = None
    forecast_low: float | None = None
    forecast_high: float | None = None
    rerun: bool = False
    """Most of its replies were already stored when it was forecast, so the forecast is in none of the figures."""


class CellResult(CellName):
    n: int
    """The items that the accuracy rests on or, where there is none, all of them."""
    rows: int
    """Items, with or without labels."""
    scored: int
    """Those that have a label and got a reply."""
    undecided: int
    """The data set's rows that have no label because the oracle could not tell."""
    accuracy: float | None
    """Of the scored items. A reply without a verdict is a miss."""
    interval: tuple[float, float] | None
    """95%, around the `bounds`. Items that share a question count as the fewer that they are worth."""
    bounds: tuple[float, float] | None
    """The accuracy of all labelled items, if those without a reply, and the undecided, were all wrong or all right."""
    accuracy_when_read: float | None
    readable: float | None
    """The share of replies that gave a verdict."""
    statuses: dict[str, int]
    """A count for each question put to the judge: both orders of a pair, each dimension of a score."""
    false_accepts: float | None
    """The share of wrong answers that were accepted, among those with a verdict."""
    false_rejects: float | None
    kappa: float | None
    pass_rate: float | None
    """Of all verdicts, labelled or not: accepted, rated good, or A preferred."""
    pass_interval: tuple[float, float] | None
    consistency: float | None
    """The share of pairs that got the same verdict in both orders."""
    pearson: float | None
    spearman: float | None
    mse: float | None
    dimensions: dict[str, ScoreFigures]
    domains: dict[str, DomainFigures]
    calls: int
    prompt_tokens: int
    completion_tokens: int
    tokens_estimated: bool
    seconds: float
    price: float | None
    reasoning_only: int
    dropped: list[str]
    models: list[str]
    """The names that servers gave in their replies."""
    tiers: list[TierFigures] = []
    """Of a cascade."""
    warnings: list[str] = []
    error: str | None = None

    @property
    def least_accuracy(self) -> float:
        """Cells are ranked by this, so that leaving out the hard items gains nothing."""
        return self.bounds[0] if self.bounds else 0

    @property
    def is_firm(self) -> bool:
        """Whether the accuracy can settle a forecast or decide a contest."""
        if self.accuracy is None or self.bounds is None:
            return False
        return all(round(abs(bound - self.accuracy), 2) <= FIRM_POINTS for bound in self.bounds)


class Pick(BaseModel):
    """The judge to use on one data set, and what all of its rows would cost at the measured rates."""

    dataset: str
    cell: int
    best: int
    """Places in `cells`. They differ where a cheaper judge is within the margin."""
    cheapest_by: str | None
    share_of_calls: float
    """The share of the labelled grid that was judged, from 0 to 1."""
    rows: int
    calls: int
    tokens: int
    seconds: float
    price: float | None


class DatasetReading(BaseModel):
    """How a data set was read."""

    name: str
    mode: str
    rows: int
    total: int
    """With the rows that `limit` leaves out."""
    sample: str | None
    """Which rows were taken, in words, unless all were."""
    guessed_columns: dict[str, list[str]]
    """The fields that were found by their usual names, each with its columns."""
    unshown_columns: list[str]


class Turn(BaseModel):
    role: str
    content: str


class DatasetPreview(DatasetReading):
    prompt: list[Turn]
    """The first that a judge is sent. An answer that a student has yet to give is a row of dots."""
    student_prompt: list[Turn]


class SweepResult(BaseModel):
    cells: list[CellResult]
    datasets: list[DatasetReading] = []
    mae: float | None
    pearson: float | None
    coverage: float | None
    """Of the forecasts' 80% intervals, from 0 to 1."""
    reruns: int
    """The cells whose forecasts these figures leave out, because most of their replies were already stored."""
    picks: list[Pick]
    new_calls: int
    finished: bool
    warnings: list[str]


class CellEstimate(CellName):
    n: int
    calls: int
    """Still to be made. A debate's later rounds, or a cascade's later tiers, may need `debate_calls` more."""
    debate_calls: int
    cached: int
    prompt_tokens: int
    most_completion_tokens: int
    most_price: float | None


class SweepEstimate(BaseModel):
    cells: list[CellEstimate]
    datasets: list[DatasetPreview]
    student_calls: int
    calls: int
    debate_calls: int
    prompt_tokens: int
    most_completion_tokens: int
    warnings: list[str]
