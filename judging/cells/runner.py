"""Hand a cell's items to its strategy, a chunk at a time, so that a large data set needs little memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from precog.engines.calls.caller import Caller
from precog.engines.calls.usage import Usage
from precog.judging.cells.cell import Cell
from precog.judging.cells.confidence import in_row_order
from precog.judging.cells.judgments import Judgment
from precog.judging.cells.panel import Panel
from precog.judging.prompting.modes import Part
from precog.judging.rows.items import Item

PARTS_AT_ONCE = 2048
_PARTS_FOR_A_PANEL = 8192  # a panel's judges take turns in memory, so each works on more at once


class Outcome(NamedTuple):
    """An item with a judgment for each of its parts. A pair's judgments are in the order of the user's row."""

    place: int
    item: Item
    parts: list[Part]
    judgments: list[Judgment]

    def recorded(self) -> tuple[list[Part], list[Judgment]]:
        """Return the parts and their judgments without those that a log lacks, unless it lacks them all."""
        kept = [index for index, judgment in enumerate(self.judgments) if judgment.status != "not recorded"]
        if not kept:
            return self.parts, self.judgments
        return [self.parts[index] for index in kept], [self.judgments[index] for index in kept]


@dataclass
class CellRunner:
    """It has a cell's strategy judge the cell's items, and keeps the `usage` of their replies."""

    cell: Cell
    caller: Caller
    usage: Usage = field(default_factory=Usage)

    def chunks(self, places: Sequence[int]) -> Iterator[Sequence[int]]:
        """Yield the places in runs that are small enough to be judged at once."""
        most_parts = PARTS_AT_ONCE if len(self.cell.agents) == 1 else _PARTS_FOR_A_PANEL
        step = max(1, most_parts * len(self.cell.items) // self.cell.items.parts)
        for start in range(0, len(places), step):
            yield places[start : start + step]

    def outcomes(self, places: Sequence[int]) -> Iterator[Outcome]:
        """Judge the items at these places, and yield their outcomes in the same order."""
        item_set = self.cell.items
        panel = Panel(self.cell, self.caller, self.usage)
        for chunk in self.chunks(places):
            items = [item_set.item(int(place)) for place in chunk]
            parts = [item_set.mode.parts(item) for item in items]
            asked = [own for item, own in zip(items, parts, strict=True) if item_set.can_judge(item)]
            judged = iter(self.cell.strategy.judge_items(panel, asked))
            for place, item, own in zip(chunk, items, parts, strict=True):
                judgments = [next(judged) if item_set.can_judge(item) else Judgment("incomplete") for _ in own]
                yield Outcome(int(place), item, own, in_row_order(own, judgments))


def stored_usage(cell: Cell, caller: Caller, places: Sequence[int]) -> Usage:
    """Go through these items with a caller that makes a dry run, and return which replies are stored or missing."""
    runner = CellRunner(cell, caller)
    for _ in runner.outcomes(places):
        pass
    return runner.usage
