"""Ask the judges of a cell, and read their replies."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from precog.engines.calls.caller import Caller
from precog.engines.calls.usage import Usage
from precog.engines.protocol import Message
from precog.judging.cells.cell import Cell, Panelist
from precog.judging.cells.judgments import Judgment, judgment_of, on_all_criteria
from precog.judging.prompting.modes import Part


@dataclass
class Panel:
    """The judges of one cell, as its strategy sees them. Every reply is added to `usage`."""

    cell: Cell
    caller: Caller
    usage: Usage

    def ask(self, agent: Panelist, chats: Sequence[tuple[Message, ...]], parts: Sequence[Part] = ()) -> list[Judgment]:
        """Return a panelist's judgment at the end of each chat. A recording needs the `parts` that they ask about."""
        thinks = self.caller.thinks(agent.judge)
        requests = [self.cell.request(agent, messages, thinks, part) for messages, part in zip_longest(chats, parts)]
        replies = self.caller.ask(agent.judge, requests, self.usage)
        return [judgment_of(reply, self.cell.items.mode, agent.budget.is_quick) for reply in replies]

    def ask_alone(self, agent: Panelist, parts: Sequence[Part]) -> list[Judgment]:
        """Return a panelist's own judgment of each part. Every strategy shares the replies to these calls."""
        mode = self.cell.items.mode
        questions = [question for part in parts for question in mode.questions(part)]
        judgments = self.ask(agent, [self.cell.first_messages(agent, question) for question in questions], questions)
        names = mode.criterion_names
        if not names:
            return judgments
        starts = range(0, len(judgments), len(names))
        return [on_all_criteria(names, judgments[start : start + len(names)]) for start in starts]

    def ask_everyone(self, parts: Sequence[Part]) -> list[list[Judgment]]:
        """Return, for each part, the own judgment of every panelist."""
        by_agent = [self.ask_alone(agent, parts) for agent in self.cell.agents]
        return [list(votes) for votes in zip(*by_agent, strict=True)]
