"""Reflect-Critique-Refine: while judges disagree they read each other, and then they vote."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from precog.core.errors import InputError
from precog.core.io import files
from precog.engines.protocol import Message, defused
from precog.judging.cells.cell import Cell, Panelist
from precog.judging.cells.judgments import ANSWERED, PENDING, Judgment
from precog.judging.cells.panel import Panel
from precog.judging.cells.strategy import Strategy, StrategyScope
from precog.judging.config.sweep_file import LISTED, TokenBudget, located
from precog.judging.prompting.modes import Mode, Part
from precog.judging.strategies.vote import Member, majority, seated

_USUAL_ROUNDS = 5
_SELF_DEBATE_TEMPERATURES = (0.0, 0.4, 0.9)  # as in SLMJury
_REASON_CHARACTERS = 1500


class Debate(Strategy):
    """The named judges, or all of them, debate for at most `rounds` rounds. One judge debates itself."""

    name = "debate"
    has_own_prompts = True

    debate: Annotated[list[Member] | None, LISTED] = None
    rounds: int = Field(default=_USUAL_ROUNDS, ge=1, le=20)
    _prompt: str
    """It is read when the cells are made."""

    def cells(self, scope: StrategyScope) -> Iterator[Cell]:
        own_prompt = scope.sweep.debate_prompt
        path = located(own_prompt, scope.folder) if own_prompt else Path(__file__).parent / "templates" / "debate.txt"
        self._prompt = files.read_text(path).strip()
        if "{peers}" not in self._prompt:
            raise InputError(f"{path}: the prompt never shows {{peers}}; add it where the others' verdicts go")
        variant = "" if self.rounds == _USUAL_ROUNDS else f"rounds={self.rounds}"
        # A debate is about reasons, so it runs at a quick budget only if it is asked to or there is no other.
        reasoned = [budget for budget in scope.budgets if not budget.is_quick]
        for budget in self.budgets or reasoned or scope.budgets:
            agents = _debaters(seated(self.debate, budget, scope))
            yield Cell(scope.items, agents, self, scope.sweep.seed, variant, signature=(self.rounds, self._prompt))

    def judge(self, panel: Panel, parts: Sequence[Part]) -> list[Judgment]:
        positions = panel.ask_everyone(parts)
        for _ in range(self.rounds):
            disputed = {row: list(votes) for row, votes in enumerate(positions) if _is_disputed(votes)}
            if not disputed:
                break
            for seat, agent in enumerate(panel.cell.agents):
                chats = [self._rebuttal(panel.cell, parts[row], votes, seat) for row, votes in disputed.items()]
                for row, judgment in zip(disputed, panel.ask(agent, chats), strict=True):
                    if judgment.status != "too long":  # a judge that can't read its peers stands by its verdict
                        positions[row][seat] = judgment
        return [majority(votes, panel.cell.items.mode) for votes in positions]

    def planned_calls(self, cell: Cell) -> tuple[Sequence[Panelist], int]:
        return cell.agents, len(cell.agents) * self.rounds

    def shown_budgets(self, cell: Cell) -> list[TokenBudget]:
        budgets = super().shown_budgets(cell)
        if tuple(budget.temperature for budget in budgets) == _SELF_DEBATE_TEMPERATURES:
            return [budget.at_temperature(None) for budget in budgets]
        return budgets

    def _rebuttal(self, cell: Cell, part: Part, votes: list[Judgment], seat: int) -> tuple[Message, ...]:
        agent = cell.agents[seat]
        statements = [_statement(vote, cell.items.mode) for vote in votes]
        peers = "\n\n".join(f"Judge {other + 1}: {said}" for other, said in enumerate(statements) if other != seat)
        instruction = cell.prompts_of(agent).instruction(part, agent.budget.is_quick)
        asking = f"{self._prompt.replace('{peers}', peers)}\n{instruction}"
        return (*cell.first_messages(agent, part), Message("assistant", statements[seat]), Message("user", asking))


def _debaters(agents: list[Panelist]) -> tuple[Panelist, ...]:
    if len(agents) > 1:
        return tuple(replace(agent, repeat=agents[:seat].count(agent)) for seat, agent in enumerate(agents))
    (only,) = agents
    return tuple(
        Panelist(only.judge, only.budget.at_temperature(temperature), repeat=number)
        for number, temperature in enumerate(_SELF_DEBATE_TEMPERATURES)
    )


def _statement(judgment: Judgment, mode: Mode) -> str:
    conclusion = "No verdict." if judgment.value is None else mode.conclusion(judgment.value)
    reason = defused(judgment.reason[-_REASON_CHARACTERS:]) if judgment.status in ANSWERED else ""
    return reason if reason.endswith(conclusion) else f"{reason}\n{conclusion}".strip()


def _is_disputed(votes: list[Judgment]) -> bool:
    statuses = {vote.status for vote in votes}
    # With a call missing, the next round's prompts would differ when the sweep resumes, and be paid for twice.
    if statuses.intersection(PENDING) or statuses.isdisjoint(ANSWERED):
        return False
    return statuses != {"read"} or len({vote.value for vote in votes}) > 1
