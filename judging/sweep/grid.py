"""Make a sweep's grid: one cell for each judge, data set, prompt, budget and strategy."""

from collections.abc import Iterator
from pathlib import Path

from precog.core.errors import unknown_choice
from precog.engines.calls.caller import Caller
from precog.judging.cells.cell import Cell
from precog.judging.cells.strategy import StrategyScope
from precog.judging.config.sweep_file import DEFAULT_PROMPT
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.sweep.file import Sweep


def grid(sweep: Sweep, item_sets: list[ItemSet], folder: Path, caller: Caller) -> tuple[list[Cell], list[str]]:
    """Return the cells, in an order that loads each judge once before any panel, and notes on those left out."""
    cells = {}
    notes = []
    used: set[str] = set()
    for cell in _all_cells(sweep, item_sets, folder, caller):
        reasons = _why_skipped(cell, caller)
        notes += reasons
        if not reasons:
            cells[cell.label] = cell
            used.update([cell.items.name], (agent.judge.label for agent in cell.agents))
    judges = [judge.label for judge in sweep.judges]
    notes += [f"{name} has no cell" for name in [*judges, *(items.name for items in item_sets)] if name not in used]

    def turn(cell: Cell) -> int:
        if len(cell.agents) == 1:
            return judges.index(cell.judge)
        return len(judges) if cell.strategy.is_free else len(judges) + 1

    return sorted(cells.values(), key=turn), list(dict.fromkeys(notes))


def _all_cells(sweep: Sweep, item_sets: list[ItemSet], folder: Path, caller: Caller) -> Iterator[Cell]:
    names = [spec.label for spec in sweep.datasets]
    for strategy in sweep.strategies:
        for name in strategy.datasets or []:
            if name not in names:
                raise unknown_choice("data set", name, names)
        judges = [sweep.judge(name) for name in strategy.judges or []] or sweep.judges
        budgets = strategy.budgets or sweep.budgets
        for items in item_sets:
            if items.name in (strategy.datasets or names):
                yield from strategy.cells(StrategyScope(items, judges, budgets, sweep, folder, caller))


def _why_skipped(cell: Cell, caller: Caller) -> list[str]:
    recordings = [agent.judge.label for agent in cell.agents if agent.judge.is_recorded]
    if recordings and cell.strategy.has_own_prompts:
        return [f"{recordings[0]} is a recording, so it can't answer the new prompts of `{cell.strategy.name}`"]
    if recordings and cell.items.prompt_name not in (None, DEFAULT_PROMPT):
        return [f"{recordings[0]} is a recording, so it can't answer the prompt {cell.items.prompt_name}"]
    classifiers = [agent.judge.label for agent in cell.agents if agent.judge.decides_only]
    if classifiers and cell.items.mode.rubric:
        return [f"{classifiers[0]} is a classifier, and gives no scores, so it skips {cell.items.name}"]
    if classifiers and (cell.strategy.has_own_prompts or cell.items.prompt_name not in (None, DEFAULT_PROMPT)):
        return [f"{classifiers[0]} is a classifier, and reads no prompt, so it skips personas, debates and `prompts`"]
    return [
        f"{agent.judge.label} always thinks, so it skips the quick budget; `thinks` overrules that"
        for agent in cell.agents
        if agent.budget.is_quick and caller.thinks(agent.judge) == "always"
    ]
