"""What a sweep returns. Accuracies and rates run from 0 to 100; an undefined figure is `None`."""

from typing import SupportsFloat

from pydantic import BaseModel

FIRM_POINTS = 5
"""A figure is acted on only if the rows that it leaves out can't move it by more than this."""


def points(share: SupportsFloat) -> float:
    """Return a share from 0 to 1 as results give it: from 0 to 100, with two decimals."""
    return round(100 * float(share), 2)


def is_firm(figure: float, bounds: tuple[float, float]) -> bool:
    """Say whether both bounds of a figure lie within `FIRM_POINTS` of it."""
    return all(round(abs(bound - figure), 2) <= FIRM_POINTS for bound in bounds)


class ScoreFigures(BaseModel):
    """The figures for one dimension of a rubric, over the scores that could be read."""

    n: int
    mean: float | None
    pearson: float | None
    spearman: float | None
    mse: float | None


class DomainFigures(BaseModel):
    """The figures for the items of one domain."""

    scored: int
    accuracy: float | None
    pass_rate: float | None


class TierFigures(BaseModel):
    """How many items one tier of a cascade was asked about, and how many it decided."""

    judge: str
    threshold: float | None
    asked: int
    decided: int
    drifted: bool
    """Its confidences differ from those that the threshold was fitted on."""


class CellName(BaseModel):
    """The fields that name a cell, with the forecast of its accuracy."""

    judge: str
    dataset: str
    budget: int
    budget_label: str
    """The budget with any other settings, and each member's where a panel mixes them."""
    quick: bool
    strategy: str
    persona: str | None
    strategy_label: str
    """The strategy with the persona's name, an unusual number of rounds, or a cascade's file."""
    mode: str
    prompt: str | None = None
    """The name of its prompt, where the sweep has several."""
    forecast: float | None = None
    forecast_low: float | None = None
    forecast_high: float | None = None
    forecast_false_accepts: float | None = None
    forecast_false_rejects: float | None = None
    rerun: bool = False
    """Most of its replies were already stored when it was forecast, so the forecast is in none of the figures."""


class CellResult(CellName, extra="allow"):
    """The figures of a cell that has run. Its strategy may add fields of its own."""

    n: int
    """The items that the accuracy rests on or, where there is none, all of them."""
    rows: int
    """The number of items, with or without labels."""
    scored: int
    """The items that have a label and got a reply."""
    undecided: int
    """The data set's rows that have no label because the oracle could not tell."""
    accuracy: float | None
    """The share of the scored items that were judged rightly. A reply without a verdict is a miss."""
    interval: tuple[float, float] | None
    """A 95% interval around the `bounds`. It uses the effective sample size, as items may share a question."""
    bounds: tuple[float, float] | None
    """The accuracy of all labelled items, if those without a reply, and the undecided, were all wrong or all right."""
    accuracy_when_read: float | None
    threshold: float | None = None
    """The probability above which a verdict accepts, where the labels showed that to beat the judge's own words."""
    word_accuracy: float | None = None
    """The accuracy of the judge's own words. It differs from `accuracy` only where there is a threshold."""
    commonest_label: float | None = None
    """The accuracy of giving every item the commonest label or, for pairs, of always choosing one position."""
    useless: bool = False
    """It does no better than the commonest label, so it is never picked."""
    readable: float | None
    """The share of replies that gave a verdict."""
    statuses: dict[str, int]
    """A count for each question put to the judge: both orders of a pair, each dimension of a score."""
    false_accepts: float | None
    """The share of wrong answers that were accepted, among those with a verdict."""
    false_rejects: float | None
    kappa: float | None
    pass_rate: float | None
    """The share of all verdicts, labelled or not, that accept, rate as good, or prefer A."""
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
    """Only a cascade has tiers."""
    warnings: list[str] = []
    error: str | None = None

    @property
    def least_accuracy(self) -> float:
        """The accuracy's lower bound. Cells are ranked by it, so that leaving out the hard items gains nothing."""
        return self.bounds[0] if self.bounds else 0

    @property
    def is_firm(self) -> bool:
        """Whether the accuracy can settle a forecast or decide a contest."""
        return self.accuracy is not None and self.bounds is not None and is_firm(self.accuracy, self.bounds)


class Pick(BaseModel):
    """The judge to use on one data set, and what all of its rows would cost at the measured rates."""

    dataset: str
    cell: int
    best: int
    """`cell` and `best` are places in the sweep's `cells`. They differ where a cheaper judge is within the margin."""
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
    """The number of rows, with those that `limit` leaves out."""
    sample: str | None
    """Which rows were taken, in words, unless all were."""
    guessed_columns: dict[str, list[str]]
    """The fields that were found by their usual names, each with its columns."""
    unshown_columns: list[str]


class DatasetPreview(DatasetReading):
    """How a data set was read, with the first prompts that a run would send."""

    prompt: list[dict[str, str]]
    """The `role` and `content` of each turn of a judge's first prompt. An answer that is still to come is dots."""
    student_prompt: list[dict[str, str]]


class SweepResult(BaseModel):
    """The results of a sweep's cells, and how well their forecasts did."""

    cells: list[CellResult]
    datasets: list[DatasetReading] = []
    mae: float | None
    pearson: float | None
    coverage: float | None
    """The share of the forecasts' 80% intervals that held, from 0 to 1."""
    reruns: int
    """The cells whose forecasts these figures leave out, because most of their replies were already stored."""
    picks: list[Pick]
    new_calls: int
    finished: bool
    warnings: list[str]


class CellEstimate(CellName):
    """What a cell would still have to call."""

    n: int
    calls: int = 0
    """The calls that are still to be made."""
    debate_calls: int = 0
    """The most calls that later steps may add, such as a debate's rounds or a cascade's tiers."""
    cached: int = 0
    prompt_tokens: int = 0
    most_completion_tokens: int = 0
    most_price: float | None = None


class SweepEstimate(BaseModel):
    """What a whole sweep would still have to call, as a dry run finds it."""

    cells: list[CellEstimate]
    datasets: list[DatasetPreview]
    student_calls: int
    calls: int
    debate_calls: int
    prompt_tokens: int
    most_completion_tokens: int
    warnings: list[str]
