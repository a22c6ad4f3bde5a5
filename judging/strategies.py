"""How a cell's judges reach one judgment: alone, by vote, or by Reflect-Critique-Refine debate."""

import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from precog.engines.caller import Caller
from precog.engines.protocol import Message, defused
from precog.judging.cells import Agent, Cell
from precog.judging.items import Item
from precog.judging.judgments import ANSWERED, PENDING, Judgment, judgment_of
from precog.judging.modes import Part
from precog.judging.usage import Usage

_REASON_CHARACTERS = 1500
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
class Bench:
    """A cell at work."""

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
            asked = [part for (_, item), own in zip(chunk, parts, strict=True) if items.can_judge(item) for part in own]
            judged = iter(self._debate(asked) if self.cell.strategy == "debate" else self._vote(asked))
            for (place, item), own in zip(chunk, parts, strict=True):
                made = [next(judged) if items.can_judge(item) else Judgment("incomplete") for _ in own]
                unswapped = [j.unswapped() if part.swapped else j for part, j in zip(own, made, strict=True)]
                yield Outcome(place, item, own, unswapped)

    def first_messages(self, agent: Agent, part: Part) -> tuple[Message, ...]:
        return self.cell.items.prompts.messages(part, agent.budget.is_quick, agent.persona)

    def _ask(self, agent: Agent, chats: Sequence[tuple[Message, ...]], parts: Sequence[Part] = ()) -> list[Judgment]:
        thinks = self.caller.thinks(agent.judge)
        requests = [self.cell.request(agent, messages, thinks, part) for messages, part in zip_longest(chats, parts)]
        replies = self.caller.ask(agent.judge, requests, self.arrived)
        self.usage.add(agent.judge, zip(requests, replies, strict=True))
        return [judgment_of(reply, self.cell.items.mode, agent.budget.is_quick) for reply in replies]

    def _alone(self, parts: Sequence[Part]) -> list[list[Judgment]]:
        """For each part, each agent's judgment. These are the very calls of a single judge's cell."""
        asked = [
            self._ask(agent, [self.first_messages(agent, part) for part in parts], parts) for agent in self.cell.agents
        ]
        return [list(panel) for panel in zip(*asked, strict=True)]

    def _vote(self, parts: Sequence[Part]) -> list[Judgment]:
        return [panel[0] if len(panel) == 1 else self._majority(panel) for panel in self._alone(parts)]

    def _debate(self, parts: Sequence[Part]) -> list[Judgment]:
        panels = self._alone(parts)
        for _ in range(self.cell.rounds):
            disputed = [row for row, panel in enumerate(panels) if _is_disputed(panel)]
            before = {row: list(panels[row]) for row in disputed}
            for seat, agent in enumerate(self.cell.agents if disputed else ()):
                chats = [self._rebuttal(agent, parts[row], before[row], seat) for row in disputed]
                for row, judgment in zip(disputed, self._ask(agent, chats), strict=True):
                    if judgment.status != "too long":  # an agent that can't read its peers stands by its verdict
                        panels[row][seat] = judgment
        return [*map(self._majority, panels)]

    def _rebuttal(self, agent: Agent, part: Part, panel: list[Judgment], seat: int) -> tuple[Message, ...]:
        def said(judgment: Judgment) -> str:
            conclusion = "No verdict." if judgment.value is None else self.cell.items.mode.conclusion(judgment.value)
            reason = defused(judgment.reason[-_REASON_CHARACTERS:]) if judgment.status in ANSWERED else ""
            return reason if reason.endswith(conclusion) else f"{reason}\n{conclusion}".strip()

        peers = "\n\n".join(f"Judge {other + 1}: {said(j)}" for other, j in enumerate(panel) if other != seat)
        instruction = self.cell.items.prompts.instruction(part, agent.budget.is_quick)
        asking = f"{self.cell.debate_prompt.replace('{peers}', peers)}\n{instruction}"
        return (*self.first_messages(agent, part), Message("assistant", said(panel[seat])), Message("user", asking))

    def _majority(self, panel: list[Judgment]) -> Judgment:
        """More than half of all the seats must agree; for a score, have one. Silence is never agreement."""
        if pending := next((judgment for judgment in panel if judgment.status in PENDING), None):
            return pending
        if not any(judgment.status in ANSWERED for judgment in panel):
            return panel[0]
        mode, values = self.cell.items.mode, [judgment.value for judgment in panel if judgment.value is not None]
        value, votes = Counter(values).most_common(1)[0] if values else (0.0, 0)
        if values and mode.name == "score":
            value, votes = statistics.median(values), len(values)
        count = ", ".join(j.status if j.value is None else mode.word(j.value) for j in panel)
        if 2 * votes <= len(panel):
            return Judgment("split", reason=f"Votes: {count}.")
        speaker = min((j for j in panel if j.value is not None), key=lambda j: abs((j.value or 0) - value))
        shares = [judgment.probability for judgment in panel if judgment.probability is not None]
        probability = statistics.fmean(shares) if len(shares) == len(panel) else None
        finer = [judgment.weighted for judgment in panel if judgment.weighted is not None]
        weighted = statistics.median(finer) if len(finer) == len(values) else None
        return Judgment("read", value, probability, f"Votes: {count}.\n{speaker.reason}", weighted)


def _is_disputed(panel: list[Judgment]) -> bool:
    """With a call missing, the next round's prompts would differ on resume, and be paid for twice."""
    statuses = {judgment.status for judgment in panel}
    if statuses & {*PENDING} or not statuses & {*ANSWERED}:
        return False
    return statuses != {"read"} or len({judgment.value for judgment in panel}) > 1
