"""A cell at work: its items in chunks, each judged by the cell's strategy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from precog.engines.calls.caller import Caller
from precog.engines.protocol import Message
from precog.judging.cells.cell import Cell, Panelist, strategy_named
from precog.judging.cells.confidence import in_row_order
from precog.judging.cells.judgments import Judgment, judgment_of
from precog.judging.cells.usage import Usage
from precog.judging.prompting.modes import Part
from precog.judging.rows.items import Item

# A panel's judges take turns in memory, so it works on more at once.
_PARTS_AT_ONCE, _PARTS_FOR_A_PANEL = 2048, 8192


class Outcome(NamedTuple):
    """A judgment for each part, in the order of the user's row."""

    place: int
    item: Item
    parts: list[Part]
    judgments: list[Judgment]

    def recorded(self) -> tuple[list[Part], list[Judgment]]:
        """Without the parts that a log lacks, unless it lacks them all."""
        kept = [row for row, j in enumerate(self.judgments) if j.status != "not recorded"] or range(len(self.parts))
        return [self.parts[row] for row in kept], [self.judgments[row] for row in kept]


@dataclass
class CellRunner:
    cell: Cell
    caller: Caller
    arrived: Callable[[], None] = lambda: None
    usage: Usage = field(default_factory=Usage)

    def outcomes(self, places: Sequence[int]) -> Iterator[Outcome]:
        items = self.cell.items
        most = _PARTS_AT_ONCE if len(self.cell.agents) == 1 else _PARTS_FOR_A_PANEL
        step = max(1, most * len(items) // items.parts)
        for start in range(0, len(places), step):
            chunk = [(place, items.item(place)) for place in map(int, places[start : start + step])]
            parts = [items.mode.parts(item) for _, item in chunk]
            asked = [own for (_, item), own in zip(chunk, parts, strict=True) if items.can_judge(item)]
            judged = iter(strategy_named(self.cell.strategy).judge(self, asked))
            for (place, item), own in zip(chunk, parts, strict=True):
                made = [next(judged) if items.can_judge(item) else Judgment("incomplete") for _ in own]
                yield Outcome(place, item, own, in_row_order(own, made))

    def first_messages(self, agent: Panelist, part: Part) -> tuple[Message, ...]:
        return self.cell.items.prompts.messages(part, agent.budget.is_quick, agent.persona)

    def ask(self, agent: Panelist, chats: Sequence[tuple[Message, ...]], parts: Sequence[Part] = ()) -> list[Judgment]:
        thinks = self.caller.thinks(agent.judge)
        requests = [self.cell.request(agent, messages, thinks, part) for messages, part in zip_longest(chats, parts)]
        replies = self.caller.ask(agent.judge, requests, self.arrived)
        self.usage.add(agent.judge, zip(requests, replies, strict=True))
        return [judgment_of(reply, self.cell.items.mode, agent.budget.is_quick) for reply in replies]

    def alone(self, agent: Panelist, parts: Sequence[Part]) -> list[Judgment]:
        """These are the very calls of a single judge's cell, so every strategy shares their replies."""
        return self.ask(agent, [self.first_messages(agent, part) for part in parts], parts)
