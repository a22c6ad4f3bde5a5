"""Each judge works alone, with a stance at the head of its system prompt."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated

from precog.core.errors import unknown_choice
from precog.judging.cells.cell import Cell, Panelist
from precog.judging.cells.strategy import Strategy, StrategyScope
from precog.judging.config.sweep_file import LISTED
from precog.judging.prompting.prompts import built_in_personas


class Persona(Strategy):
    """Each judge works alone under each of the named personas or, if none is named, under all of them."""

    name = "persona"
    aliases = ("personas",)
    has_own_prompts = True

    persona: Annotated[list[str] | None, LISTED] = None

    def cells(self, scope: StrategyScope) -> Iterator[Cell]:
        texts = built_in_personas() | scope.sweep.personas
        for judge, budget, name in product(scope.judges, scope.budgets, self.persona or texts):
            if name not in texts:
                raise unknown_choice("persona", name, texts)
            agent = Panelist(judge, budget, texts[name])
            yield Cell(scope.items, (agent,), self, scope.sweep.seed, variant=name, persona=name)
