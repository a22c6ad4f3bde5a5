"""Each judge works alone."""

import itertools
from collections.abc import Iterator, Sequence

from precog.judging.bench import Bench
from precog.judging.cells import Agent, Cell, Entry
from precog.judging.judgments import Judgment
from precog.judging.modes import Part


def cells(entry: Entry) -> Iterator[Cell]:
    for judge, budget in itertools.product(entry.judges, entry.budgets):
        yield Cell(entry.items, (Agent(judge, budget),), "single", entry.sweep.seed)


def judge(bench: Bench, items: Sequence[Sequence[Part]]) -> list[Judgment]:
    return bench.alone(bench.cell.agents[0], [*itertools.chain(*items)])
