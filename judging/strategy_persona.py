"""Each judge works alone, with a stance at the head of its system prompt."""

import itertools
from collections.abc import Iterator

from precog.core.errors import unknown_choice
from precog.judging.cells import Agent, Cell, Entry
from precog.judging.prompts import built_in_personas
from precog.judging.strategy_single import judge as judge


def cells(entry: Entry) -> Iterator[Cell]:
    personas = built_in_personas() | entry.sweep.personas
    if unknown := next((name for name in entry.spec.persona or [] if name not in personas), None):
        raise unknown_choice("persona", unknown, personas)
    for engine, budget, name in itertools.product(entry.judges, entry.budgets, entry.spec.persona or personas):
        yield Cell(entry.items, (Agent(engine, budget, personas[name]),), "persona", entry.sweep.seed, name)
