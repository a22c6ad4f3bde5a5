"""What a choice returns, alike in Python and as JSON. Scores run from 0 to 100, and chances from 0 to 1."""

from typing import TYPE_CHECKING

from pydantic import BaseModel

from precog.core.display.frames import COUNT, NUMBER, frame
from precog.core.display.intervals import plot_intervals
from precog.core.display.shown import Block, ShownResult
from precog.forecasting.results import FORECAST_COLUMNS, Forecast, ReadAs, RelatedBenchmark, plotted
from precog.forecasting.wording import warning_lines
from precog.planning.choosing.wording import choice_blocks, worth_showing

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_COLUMNS = FORECAST_COLUMNS | {"chance": NUMBER, "cost": NUMBER, "tokens": COUNT}


class ModelCandidate(Forecast):
    """One model's forecast, with its `chance` of reaching the score and its `cost`."""

    chance: float
    """The chance that the model reaches the score."""
    cost: float | None
    """What the items would cost on this model, or `None` if it has no price."""
    tokens: int
    """The tokens of all of the items' prompts and replies, with a reasoning model's thinking."""
    cost_basis: str
    """What the cost rests on, in words."""

    def __repr__(self) -> str:
        cannot = f", cannot={self.cannot!r}" if self.cannot else ""
        figures = f"score={self.score:.1f}, chance={self.chance}, cost={self.cost}"
        return f"ModelCandidate(model={self.model!r}, {figures}{cannot})"


class SettlingPilot(BaseModel):
    """The trial run that would do the most to settle a choice."""

    model: str
    """The model to run."""
    items: int
    """The number of items to run it on, beyond those of any pilot so far."""
    cost: float
    """What the pilot would cost."""
    changes_pick: float
    """The chance that the pick is different after the pilot."""
    leaves_pick: float
    """The chance that some model with a price is likely enough after the pilot."""


class ChoiceResult(ShownResult, BaseModel):
    """The models that were considered, and the cheapest of them that is likely enough to reach the score."""

    candidates: list[ModelCandidate]
    """Every model that was considered, cheapest first. Those without a price come last, likeliest first."""
    pick: str | None
    """The cheapest model that is likely enough, or `None` if no model with a price is."""
    reason: str
    """Why that model was picked, or why none was."""
    nearest_miss: str | None
    """If there is no pick, the model that comes nearest to being one."""
    pilot: SettlingPilot | None
    """The pilot to run next, or `None` if none is likely to change the pick."""
    reach: float
    """The score to reach. Where `read_as` says that lower is better, it is the most that a model may score."""
    chance: float
    """The least chance that counts as likely enough."""
    items: int
    """The number of items that each cost is for. The catalogue's prices are in US dollars."""
    read_as: ReadAs
    """What the description was taken to say."""
    benchmarks: list[RelatedBenchmark]
    """The known benchmarks that the forecasts draw on."""
    warnings: list[str]
    """What had to be guessed, and which of the models that were named were left out."""

    def to_frame(self) -> "pd.DataFrame":
        """Return a DataFrame with a row for each of `candidates`."""
        return frame(map(dict, self.candidates), _COLUMNS)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the scores and 80% intervals of the main candidates, with a line at `reach`, and return the axes."""
        axes = plot_intervals([plotted(each, each.model, self.read_as) for each in worth_showing(self)], ax)
        axes.axvline(self.reach, color="black", linewidth=1)
        return axes

    def _blocks(self) -> list[Block]:
        return [*choice_blocks(self), *warning_lines(self.warnings)]
