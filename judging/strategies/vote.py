"""Several judges work alone, and their majority decides."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median, multimode
from typing import Annotated, Any

from precog.core.errors import InputError
from precog.core.io.yaml_files import Section
from precog.judging.cells.cell import Panelist
from precog.judging.cells.judgments import ANSWERED, PENDING, Judgment, on_all_criteria
from precog.judging.cells.panel import Panel
from precog.judging.cells.strategy import Strategy, StrategyScope
from precog.judging.config.sweep_file import LISTED, TokenBudget
from precog.judging.prompting.modes import Mode, Part


class Member(Section):
    """A judge that an entry names for its panel, perhaps with a budget of its own."""

    judge: str
    budget: TokenBudget | None = None

    @classmethod
    def expanded(cls, value: Any) -> Any:
        return {"judge": value} if isinstance(value, str) else value


class Vote(Strategy):
    """The named judges or, if none is named, all of them work alone, and their majority decides."""

    name = "vote"
    is_free = True

    vote: Annotated[list[Member] | None, LISTED] = None

    def panels(self, scope: StrategyScope) -> Iterator[list[Panelist]]:
        for budget in scope.budgets:
            agents = seated(self.vote, budget, scope)
            if len({(agent.judge.label, agent.budget) for agent in agents}) < max(len(agents), 2):
                raise InputError("a vote needs two or more different judges, and best three; list them")
            yield agents

    def judge(self, panel: Panel, parts: Sequence[Part]) -> list[Judgment]:
        return [majority(votes, panel.cell.items.mode) for votes in panel.ask_everyone(parts)]


def seated(members: list[Member] | None, budget: TokenBudget, scope: StrategyScope) -> list[Panelist]:
    """Return a panelist for each member or, where none is named, for each judge in the scope."""
    if not members:
        return [Panelist(judge, budget) for judge in scope.judges]
    return [Panelist(scope.sweep.judge(member.judge), member.budget or budget) for member in members]


def majority(votes: list[Judgment], mode: Mode) -> Judgment:
    """Return the verdict on which more than half of all seats agree. Silence is never agreement.

    A score is the median of those that were given, and more than half of the seats must have given one.
    """
    for vote in votes:
        if vote.status in PENDING:
            return vote
    if not any(vote.status in ANSWERED for vote in votes):
        return votes[0]
    if all(vote.by_criterion for vote in votes):
        by_criterion = zip(*(vote.by_criterion for vote in votes), strict=True)
        return on_all_criteria(mode.criterion_names, [majority(list(own), mode) for own in by_criterion])
    cast = ", ".join(vote.status if vote.value is None else mode.word(vote.value) for vote in votes)
    values = [vote.value for vote in votes if vote.value is not None]
    support = len(values) if mode.name == "score" else max(map(values.count, values), default=0)
    if 2 * support <= len(votes):
        return Judgment("split", reason=f"Votes: {cast}.")
    value = median(values) if mode.name == "score" else multimode(values)[0]
    speaker = min((vote for vote in votes if vote.value is not None), key=lambda vote: abs((vote.value or 0) - value))
    shares = [vote.probability for vote in votes if vote.probability is not None]
    probability = fmean(shares) if len(shares) == len(votes) else None
    finer = [vote.weighted for vote in votes if vote.weighted is not None]
    weighted = median(finer) if len(finer) == len(values) else None
    return Judgment("read", value, probability, f"Votes: {cast}.\n{speaker.reason}", weighted)
