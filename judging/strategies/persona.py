"""Each judge works alone, with a stance at the head of its system prompt."""

import itertools
from collections.abc import Iterator

from precog.core.errors import unknown_choice
from precog.judging.cells.cell import Cell, Panelist, StrategyEntry
from precog.judging.prompting.prompts import built_in_personas
from precog.judging.strategies.single import judge as judge


def cells(entry: StrategyEntry) -> Iterator[Cell]:
    personas = built_in_personas() | entry.sweep.personas
    if unknown := next((name for name in entry.spec.persona or [] if name not in personas), None):
        raise unknown_choice("persona", unknown, personas)
    for engine, budget, name in itertools.product(entry.judges, entry.budgets, entry.spec.persona or personas):
        yield Cell(entry.items, (Panelist(engine, budget, personas[name]),), "persona", entry.sweep.seed, name)
