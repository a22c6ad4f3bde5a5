"""What a strategy is. The strategies themselves, and the list of them, are in `precog.judging.strategies`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product
from pathlib import Path
from typing import Annotated, Any, ClassVar

from precog.core.io.yaml_files import Section
from precog.engines.calls.caller import Caller
from precog.engines.calls.usage import Usage
from precog.engines.spec import EngineSpec
from precog.judging.cells.cell import Cell, Panelist
from precog.judging.cells.judgments import Judgment
from precog.judging.cells.panel import Panel
from precog.judging.config.sweep_file import LISTED, SweepSettings, TokenBudget
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.prompting.modes import Part


@dataclass(frozen=True)
class StrategyScope:
    """What one entry of `strategies` works with: one data set, and the judges and budgets that apply to the entry."""

    items: ItemSet
    judges: list[EngineSpec]
    budgets: list[TokenBudget]
    sweep: SweepSettings
    folder: Path
    """The folder of the sweep's file, where relative paths start."""
    caller: Caller


class ExtraFigures:
    """A tally of a strategy's own, for one cell. This one counts nothing."""

    def add(self, judgments: list[Judgment]) -> None:
        """Count the judgments of one item."""

    def figures(self, usage: Usage) -> dict[str, Any]:
        """Return fields to add to the cell's result. A list under `warnings` is shown to the user."""
        return {}


class Strategy(Section):
    """A way for judges to reach a verdict. An instance is one entry of a sweep's `strategies`.

    A subclass sets `name`, and overrides only what differs from a judge that works alone: usually `panels` and
    `judge`. Its fields are the keys of its YAML entry, and a field called like the strategy takes the value of the
    key that selects it, as in `{vote: [small, large]}`.
    """

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    """Other words that select it, where the entry is just a word."""
    has_own_prompts: ClassVar[bool] = False
    """Whether it sends prompts that a judge working alone never gets. A recorded judge can't answer those."""
    is_free: ClassVar[bool] = False
    """Whether it only reuses the replies of judges that worked alone. Such panels run before the others."""

    judges: Annotated[list[str] | None, LISTED] = None
    datasets: Annotated[list[str] | None, LISTED] = None
    budgets: Annotated[list[TokenBudget] | None, LISTED] = None

    @classmethod
    def expanded(cls, value: Any) -> Any:
        """Leave out the strategy's own key where it is empty or `all`, so that its default applies."""
        if isinstance(value, dict) and value.get(cls.name) in (None, "all"):
            return {key: setting for key, setting in value.items() if key != cls.name}
        return value

    def panels(self, scope: StrategyScope) -> Iterator[Sequence[Panelist]]:
        """Yield the panelists of each cell. By default, every judge works alone at every budget."""
        for judge, budget in product(scope.judges, scope.budgets):
            yield [Panelist(judge, budget)]

    def cells(self, scope: StrategyScope) -> Iterator[Cell]:
        """Yield a cell for each of the `panels`. A strategy with settings gives its cells a variant and a signature."""
        for agents in self.panels(scope):
            yield Cell(scope.items, tuple(agents), self, scope.sweep.seed)

    def judge(self, panel: Panel, parts: Sequence[Part]) -> list[Judgment]:
        """Return a judgment for each part: an item, one order of a pair, or one dimension of a score.

        A judgment whose status is in `PENDING` must be passed on, so that the cell is known to be unfinished.
        """
        return panel.ask_alone(panel.cell.agents[0], parts)

    def judge_items(self, panel: Panel, items: Sequence[Sequence[Part]]) -> list[Judgment]:
        """Return a judgment for each part of each item. Override this where an item's parts are decided together."""
        return self.judge(panel, list(chain.from_iterable(items)))

    def planned_calls(self, cell: Cell) -> tuple[Sequence[Panelist], int]:
        """Return, for a dry run, the panelists that judge every part, and the most calls that may follow for each."""
        return cell.agents, 0

    def forecast_agents(self, cell: Cell) -> Sequence[Panelist]:
        """Return the panelists from whose mean accuracy the cell's forecast starts."""
        return cell.agents

    def shown_budgets(self, cell: Cell) -> list[TokenBudget]:
        """Return the budgets that the cell's label shows."""
        return [agent.budget for agent in cell.agents]

    def extra_figures(self, cell: Cell) -> ExtraFigures:
        """Return an empty tally of the figures that this strategy adds to the cell's result."""
        return ExtraFigures()

    def extra_columns(self, cell: Cell, judgments: list[Judgment]) -> dict[str, Any]:
        """Return the columns that this strategy adds to an exported row, given the judgments of its item."""
        return {}

    def files(self) -> list[str]:
        """Return the files that its entry names, so that no output replaces them."""
        return []
