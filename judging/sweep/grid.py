"""The grid: one cell for each judge, data set, budget and strategy."""

from pathlib import Path

from precog.core.errors import unknown_choice
from precog.engines.calls.caller import Caller
from precog.judging.cells.cell import Cell, StrategyEntry, strategy_named
from precog.judging.config.sweep_file import Sweep
from precog.judging.datasets.item_sets import ItemSet


def grid(sweep: Sweep, item_sets: list[ItemSet], folder: Path, caller: Caller) -> tuple[list[Cell], list[str]]:
    """The cells, in an order that loads each judge once before any panel, and notes on those that are skipped."""
    cells, notes, names = {}, [], [items.name for items in item_sets]
    for spec in sweep.strategies:
        if unknown := next((name for name in spec.datasets or [] if name not in names), None):
            raise unknown_choice("data set", unknown, names)
        for items in (items for items in item_sets if items.name in (spec.datasets or names)):
            for cell in strategy_named(spec.kind).cells(StrategyEntry(sweep, spec, items, folder, caller)):
                notes += (reasons := _why_skipped(cell, caller))
                if not reasons:
                    cells[cell.label] = cell
    judges = [judge.label for judge in sweep.judges]
    used = {name for cell in cells.values() for name in (cell.items.name, *(a.judge.label for a in cell.agents))}
    notes += [f"{name} has no cell" for name in [*judges, *names] if name not in used]

    def place(cell: Cell) -> int:
        return judges.index(cell.judge) if len(cell.agents) == 1 else len(judges) + (cell.strategy != "vote")

    return sorted(cells.values(), key=place), list(dict.fromkeys(notes))


def _why_skipped(cell: Cell, caller: Caller) -> list[str]:
    replayed = next((agent.judge.label for agent in cell.agents if agent.judge.is_recorded), None)
    if replayed and cell.strategy in ("persona", "debate"):
        return [f"{replayed} is a recording, so it takes no persona and joins no debate"]
    return [
        f"{agent.judge.label} always thinks, so it skips the quick budget; `thinks` overrules that"
        for agent in cell.agents
        if agent.budget.is_quick and caller.thinks(agent.judge) == "always"
    ]
