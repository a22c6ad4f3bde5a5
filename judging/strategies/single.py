"""Each judge works alone."""

from precog.judging.cells.cell import Cell, Panelist
from precog.judging.cells.strategy import Strategy
from precog.judging.datasets.item_sets import ItemSet


class Single(Strategy):
    """Each judge works alone, at each budget."""

    name = "single"


def single_cell(items: ItemSet, agent: Panelist, seed: int) -> Cell:
    """Return the cell in which this panelist judges the items alone."""
    return Cell(items, (agent,), Single(), seed)
