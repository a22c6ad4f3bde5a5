"""Hand a cell's items to its strategy, a chunk at a time, so that a large data set needs little memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from precog.engines.calls.caller import Caller
from precog.engines.calls.usage import Usage
from precog.judging.cells.cell import Cell
from precog.judging.cells.confidence import in_row_order
from precog.judging.cells.cutoffs import Cutoffs, cut_at, fit_cutoffs
from precog.judging.cells.judgments import Judgment
from precog.judging.cells.panel import Panel
from precog.judging.prompting.modes import Part
from precog.judging.rows.items import Item

PARTS_AT_ONCE = 2048
_PARTS_FOR_A_PANEL = 8192  # a panel's judges take turns in memory, so each works on more at once
_LARGEST_SAMPLE = 1000  # more labels than this hardly move a cutoff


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
    """It has a cell's strategy judge the cell's items, and keeps the `usage` of their replies.

    Where a judge works alone, the labelled items among those that it is given go first, and its cutoffs are fitted
    on them.
    """

    cell: Cell
    caller: Caller
    usage: Usage = field(default_factory=Usage)
    before_chunk: Callable[[int], None] = lambda items: None
    """It is told how many items are about to be judged."""
    cutoffs: Cutoffs | None = None
    sample: dict[int, Outcome] = field(default_factory=dict)
    """The outcomes on which the cutoffs are fitted, by place and in the judge's own words."""

    def outcomes(self, places: Sequence[int]) -> Iterator[Outcome]:
        """Judge the items at these places, and yield their outcomes in the same order."""
        self._extend_sample(places)
        others = self.in_words([place for place in places if place not in self.sample])
        for place in places:
            yield self.decided(self.sample[place] if place in self.sample else next(others))

    def decided(self, outcome: Outcome) -> Outcome:
        """Return an outcome in the judge's own words with the verdicts that the present cutoffs give it."""
        if self.cutoffs is None:
            return outcome
        cutoff = self.cutoffs.of(outcome.item)
        shown = in_row_order(outcome.parts, outcome.judgments)
        judgments = [cut_at(cutoff, judgment, self.cell.items.mode) for judgment in shown]
        return outcome._replace(judgments=in_row_order(outcome.parts, judgments))

    def in_words(self, places: Sequence[int]) -> Iterator[Outcome]:
        """Judge the items at these places, a chunk at a time, and yield their outcomes without any cutoff."""
        item_set = self.cell.items
        panel = Panel(self.cell, self.caller, self.usage)
        most_parts = PARTS_AT_ONCE if len(self.cell.agents) == 1 else _PARTS_FOR_A_PANEL
        step = max(1, most_parts * len(item_set) // item_set.parts)
        for start in range(0, len(places), step):
            chunk = places[start : start + step]
            self.before_chunk(len(chunk))
            items = [item_set.item(int(place)) for place in chunk]
            parts = [item_set.mode.parts(item) for item in items]
            asked = [own for item, own in zip(items, parts, strict=True) if item_set.can_judge(item)]
            judged = iter(self.cell.strategy.judge_items(panel, asked))
            for place, item, own in zip(chunk, items, parts, strict=True):
                judgments = [next(judged) if item_set.can_judge(item) else Judgment("incomplete") for _ in own]
                yield Outcome(int(place), item, own, in_row_order(own, judgments))

    def _extend_sample(self, places: Sequence[int]) -> None:
        """Judge as many of the labelled items at these places as the sample has room for, and fit the cutoffs again."""
        mode = self.cell.items.mode
        judge, *others = (agent.judge for agent in self.cell.agents)
        gives_probabilities = self.cell.is_quick or judge.is_recorded or judge.decides_only
        if others or mode.rubric or not gives_probabilities:
            return
        labelled = np.intersect1d(places, self.cell.items.labelled)
        drawn = np.random.default_rng(0).permutation(labelled)[: _LARGEST_SAMPLE - len(self.sample)]
        if not len(drawn):
            return
        self.sample |= {outcome.place: outcome for outcome in self.in_words(sorted(drawn.tolist()))}
        outcomes = self.sample.values()
        shown = [in_row_order(outcome.parts, outcome.judgments) for outcome in outcomes]
        self.cutoffs = fit_cutoffs([outcome.item for outcome in outcomes], mode, shown)


def stored_usage(cell: Cell, caller: Caller, places: Sequence[int]) -> Usage:
    """Go through these items with a caller that makes a dry run, and return which replies are stored or missing."""
    runner = CellRunner(cell, caller)
    for _ in runner.in_words(places):
        pass
    return runner.usage
