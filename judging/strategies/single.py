"""Each judge works alone."""

import itertools
from collections.abc import Iterator, Sequence

from precog.judging.cells.cell import Cell, Panelist, StrategyEntry
from precog.judging.cells.judgments import Judgment
from precog.judging.cells.runner import CellRunner
from precog.judging.prompting.modes import Part


def cells(entry: StrategyEntry) -> Iterator[Cell]:
    for judge, budget in itertools.product(entry.judges, entry.budgets):
        yield Cell(entry.items, (Panelist(judge, budget),), "single", entry.sweep.seed)


def judge(bench: CellRunner, items: Sequence[Sequence[Part]]) -> list[Judgment]:
    return bench.alone(bench.cell.agents[0], [*itertools.chain(*items)])
