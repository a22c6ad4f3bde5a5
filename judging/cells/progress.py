"""How far a sweep has come. Work is counted in quick calls, so that the time left means something."""

from typing import Protocol

from precog.judging.cells.cell import Cell


class Progress(Protocol):
    def expect(self, work: float) -> None:
        """More work is ahead or, if negative, less: it was in the cache, or won't be needed."""

    def advance(self, work: float) -> None: ...

    def announce(self, text: str) -> None:
        """What is being worked on."""


class Silent:
    def expect(self, work: float) -> None:
        pass

    def advance(self, work: float) -> None:
        pass

    def announce(self, text: str) -> None:
        pass


def work_a_call(tokens: int) -> float:
    """Reasons seldom pass 400 tokens, whatever the budget."""
    return 1 + min(tokens, 400) / 40


class CellProgress:
    """One cell's share of the work. A debate's later rounds are added as they come."""

    def __init__(self, progress: Progress, cell: Cell, items: int) -> None:
        self._progress, self._unit = progress, work_a_call(cell.budget)
        self._per_item = cell.items.parts / len(cell.items) * len(cell.agents) * self._unit
        self._items, self._left = items, items * self._per_item
        progress.expect(self._left)

    def arrived(self) -> None:
        self._progress.expect(max(0.0, self._unit - self._left))
        self._left = max(0.0, self._left - self._unit)
        self._progress.advance(self._unit)

    def reached(self, items: int) -> None:
        """So many items are done, by calls or from the cache."""
        if (spared := self._left - (self._items - items) * self._per_item) > 0:
            self._left -= spared
            self._progress.expect(-spared)

    def finish(self) -> None:
        self.reached(self._items)
