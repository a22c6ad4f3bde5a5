"""What a plan returns, alike in Python and as JSON. Scores run from 0 to 100, chances from 0 to 1."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, get_args

from pydantic import BaseModel

from precog.core.display.frames import FLAG, NUMBER, TEXT, frame
from precog.core.display.intervals import plot_intervals
from precog.core.display.shown import Block, ShownResult
from precog.forecasting.results import FORECAST_COLUMNS, Forecast, Precedent, ReadAs, RelatedBenchmark, plotted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Advice = Literal["run", "pilot", "redesign", "skip"]
_COLUMNS = {"experiment": TEXT, **FORECAST_COLUMNS, "advice": TEXT, "meets_goal": NUMBER, "chosen": FLAG}


class Cost(BaseModel):
    """What an experiment or a pilot would cost."""

    tokens: int
    """The tokens of all prompts and replies."""
    money: float | None
    """The price, in the currency of the plan's prices, or `None` where no price is known."""
    gpu_hours: float | None
    """The hours of the machine that runs the models, or `None` where no speed is known."""
    basis: str
    """What the figures rest on, in words."""
    currency: str | None = None
    """The code of the currency of `money`, such as `USD`, or `None` if the plan doesn't say what its prices are in."""


class Separation(BaseModel):
    """What it takes to tell two models apart, by a paired test at the 5% level with 80% power."""

    first: str
    """The model that is forecast to do worse."""
    second: str
    """The model that is forecast to do better."""
    gap: float
    """The median size of the gap between their scores."""
    needed: int | None
    """The number of items that is enough with even odds, or `None` if it is over a million."""
    enough: float | None
    """The chance that the planned items are enough, or `None` if the plan gives no number."""


class ItemsNeeded(BaseModel):
    """What it takes to tell every pair of the models apart."""

    planned: int | None
    """The number of items that the plan gives, if any."""
    needed: int | None
    """The number of items that is enough with even odds, or `None` if it is over a million."""
    enough: float | None
    """The chance that the planned items are enough, or `None` if the plan gives no number."""
    pairs: list[Separation]
    """The same for each two models that are neighbours in the forecast order."""


class PilotAdvice(BaseModel):
    """The trial run that would teach the most for its cost."""

    model: str
    """The model to run."""
    items: int
    """The number of items to run it on."""
    in_doubt: list[str]
    """The models whose scores are still in doubt: those whose intervals are at least half as wide as the widest."""
    half_width: float
    """Half the mean width of those models' 80% intervals now."""
    half_width_after: float
    """The same figure, as it is expected to be after the pilot."""
    cost: Cost
    """What the pilot would cost."""


class Chances(BaseModel):
    """How an experiment is likely to turn out."""

    saturated: float
    """The chance that at least one model is within 10 points of a perfect score."""
    at_floor: float
    """The chance that no model gets a tenth of the way from guessing to a perfect score."""
    meets_goal: float
    """The chance that the experiment meets its goal."""


class Redesign(Chances):
    """A change to an experiment, with the chances that the experiment would then have."""

    change: str
    """The change in words."""
    overrides: dict[str, str]
    """The experiment's `overrides` with the change. Beside known scores or pilots, its keys start with `new_`."""
    items: int | None = None
    """The new number of items, if that is the change."""
    forecasts: list[Forecast]
    """Each model's forecast after the change."""


class ExperimentPlan(Chances):
    """The advice on one experiment, with the forecasts and the chances behind it."""

    name: str
    """The experiment's name in the plan."""
    advice: Advice
    """What to do: `run`, `pilot`, `redesign` or `skip`."""
    reason: str
    """Why, in a sentence."""
    forecasts: list[Forecast]
    """Each model's forecast, in the plan's order."""
    goal: str
    """The goal in words."""
    items: ItemsNeeded | None
    """How many items would tell the models apart, or `None` if there is only one model."""
    pilot: PilotAdvice | None
    """The best pilot, or `None` if every score is known or the experiment is too small for one."""
    cost: Cost
    """What the whole experiment would cost."""
    redesigns: list[Redesign]
    """Changes that would make the goal likelier, best first. None is sought if it is likely already."""
    worth: float
    """The experiment's `value` times the chance that it meets its goal."""
    chosen: bool
    """Whether it is among those to spend on, which means advised `run` or `pilot`, and within the budget."""
    read_as: ReadAs | None = None
    """What the description was taken to say. It is `None` for a cell of a sweep."""
    precedents: list[Precedent] = []
    """Measured results on the most similar tasks."""
    benchmarks: list[RelatedBenchmark] = []
    """The known benchmarks that the forecasts draw on, with the weightiest first."""
    entries: list[str] = []
    """The ids of its forecasts in the ledger, if they were committed."""


class Spending(BaseModel):
    """How much of one limit of the budget the chosen experiments use."""

    unit: Literal["money", "gpu_hours", "tokens"]
    """What is limited."""
    limit: float
    """The most that may be spent."""
    spent: float
    """What the chosen experiments cost together."""


class PlanResult(ShownResult, BaseModel):
    """All that a plan gives. `precog plan --json` prints the same fields."""

    experiments: list[ExperimentPlan]
    """The advice on each experiment, best first."""
    budget: list[Spending]
    """The use of each limit of the budget. It is empty if the plan has no budget."""
    warnings: list[str]
    """Whatever had to be guessed, or makes a forecast less reliable."""

    def to_frame(self) -> "pd.DataFrame":
        """Return a DataFrame with a row for each experiment and model, which repeats the experiment's advice."""
        rows = [
            {**dict(plan), **dict(forecast), "experiment": plan.name}
            for plan in self.experiments
            for forecast in plan.forecasts
        ]
        return frame(rows, _COLUMNS)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw every forecast and its 80% interval, on `ax` or else in a new figure, and return the axes."""
        scores = []
        for plan in self.experiments:
            for forecast in plan.forecasts:
                # The name of a sweep's cell already has its judge in it.
                label = f"{plan.name}: {forecast.model}" if plan.read_as else plan.name
                scores.append(plotted(forecast, label, plan.read_as))
        return plot_intervals(scores, ax)

    def _blocks(self) -> list[Block]:
        from precog.planning.plans.wording import plan_blocks  # it imports this module

        return plan_blocks(self)


def best_first(plans: Iterable[ExperimentPlan]) -> list[ExperimentPlan]:
    """Return the experiments in the order run, pilot, redesign, skip, and by their worth within each."""
    return sorted(plans, key=lambda plan: (get_args(Advice).index(plan.advice), -plan.worth))
