"""What a plan returns, alike in Python and as JSON. Scores run from 0 to 100, chances from 0 to 1."""

from collections.abc import Iterable
from typing import Literal, get_args

from pydantic import BaseModel

from precog.forecasting.results import Forecast, Precedent, ReadAs

Advice = Literal["run", "pilot", "redesign", "skip"]


class Cost(BaseModel):
    """`None` where no price or speed is known."""

    tokens: int
    money: float | None
    gpu_hours: float | None
    """Hours of the machine that runs the models."""
    basis: str
    """What the figures rest on, in words."""


class Separation(BaseModel):
    """Two models, told apart by a paired test at the 5% level with 80% power."""

    first: str
    second: str
    gap: float
    """The median size of the gap between them."""
    needed: int | None
    """The items that such a gap takes. `None` is over a million."""
    enough: float | None
    """The chance that the planned items are enough."""


class ItemsNeeded(BaseModel):
    """To tell every pair of the models apart."""

    planned: int | None
    needed: int | None
    """Enough with even odds. `None` is over a million."""
    enough: float | None
    """The chance that the planned items are enough."""
    pairs: list[Separation]
    """Neighbours in the forecast order."""


class PilotAdvice(BaseModel):
    model: str
    items: int
    half_width: float
    half_width_after: float
    """Half the mean width of the 80% intervals: now, and as expected after the pilot."""
    cost: Cost


class Chances(BaseModel):
    saturated: float
    """At least one model is within 10 points of a perfect score."""
    at_floor: float
    """No model gets a tenth of the way from guessing to a perfect score."""
    meets_goal: float


class Redesign(Chances):
    change: str
    overrides: dict[str, str]
    """The change, as an experiment's `overrides` or as `--set`."""
    items: int | None = None
    """Where the change is to their number."""
    forecasts: list[Forecast]


class ExperimentPlan(Chances):
    name: str
    advice: Advice
    reason: str
    forecasts: list[Forecast]
    goal: str
    items: ItemsNeeded | None
    """`None` for one model."""
    pilot: PilotAdvice | None
    cost: Cost
    redesigns: list[Redesign]
    worth: float
    """Its value times the chance that it meets its goal."""
    chosen: bool
    """Whether it is among those to spend on: advised `run` or `pilot`, and within the budget."""
    read_as: ReadAs | None = None
    precedents: list[Precedent] = []
    entries: list[str] = []
    """The ids of its forecasts in the ledger, once committed."""


class Spending(BaseModel):
    unit: Literal["money", "gpu_hours", "tokens"]
    limit: float
    spent: float


class PlanResult(BaseModel):
    experiments: list[ExperimentPlan]
    """Best first."""
    budget: list[Spending]
    warnings: list[str]


def best_first(plans: Iterable[ExperimentPlan]) -> list[ExperimentPlan]:
    return sorted(plans, key=lambda plan: (get_args(Advice).index(plan.advice), -plan.worth))
