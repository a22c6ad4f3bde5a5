"""Reflect-Critique-Refine: while judges disagree they read each other, and then they vote."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from precog.core.errors import InputError
from precog.core.io import files
from precog.engines.protocol import Message, defused
from precog.judging.cells.cell import SELF_DEBATE_TEMPERATURES, Cell, Panelist, StrategyEntry
from precog.judging.cells.judgments import ANSWERED, PENDING, Judgment
from precog.judging.cells.runner import CellRunner
from precog.judging.config.sweep_file import StrategySpec, located
from precog.judging.prompting.modes import Part
from precog.judging.strategies.vote import majority, panels_for

_REASON_CHARACTERS = 1500


class _Rules(NamedTuple):
    rounds: int
    prompt: str


def cells(entry: StrategyEntry) -> Iterator[Cell]:
    spec, own = entry.spec, entry.sweep.debate_prompt
    path = located(own, entry.folder) if own else Path(__file__).parent / "templates" / "debate.txt"
    rules = _Rules(spec.rounds, files.read_text(path).strip())
    if "{peers}" not in rules.prompt:
        raise InputError(f"{path}: the prompt never shows {{peers}}; add it where the others' verdicts go")
    variant = "" if spec.rounds == StrategySpec().rounds else f"rounds={spec.rounds}"
    # A debate is about reasons, so it runs at a quick budget only if it is asked to or there is no other.
    for budget in spec.budgets or [budget for budget in entry.budgets if not budget.is_quick] or entry.budgets:
        agents = tuple(_debaters(entry.panel(spec.debate, budget)))
        yield Cell(entry.items, agents, "debate", entry.sweep.seed, variant, rules, rules)


def _debaters(agents: list[Panelist]) -> list[Panelist]:
    """One model debates itself at three temperatures, as in SLMJury."""
    if len(agents) > 1:
        return [replace(agent, repeat=agents[:seat].count(agent)) for seat, agent in enumerate(agents)]
    engine, budget = agents[0].judge, agents[0].budget
    return [
        Panelist(engine, budget.model_copy(update={"temperature": temperature}), repeat=number)
        for number, temperature in enumerate(SELF_DEBATE_TEMPERATURES)
    ]


def later_calls(cell: Cell) -> tuple[Sequence[Panelist], int]:
    """The agents that open, and the most calls that may follow for one part."""
    return cell.agents, len(cell.agents) * _rules(cell).rounds


def judge(bench: CellRunner, items: Sequence[Sequence[Part]]) -> list[Judgment]:
    parts = [*itertools.chain(*items)]
    panels = panels_for(bench, parts)
    for _ in range(_rules(bench.cell).rounds):
        disputed = {row: list(panel) for row, panel in enumerate(panels) if _is_disputed(panel)}
        for seat, agent in enumerate(bench.cell.agents if disputed else ()):
            chats = [_rebuttal(bench, parts[row], before, seat) for row, before in disputed.items()]
            for row, judgment in zip(disputed, bench.ask(agent, chats), strict=True):
                if judgment.status != "too long":  # an agent that can't read its peers stands by its verdict
                    panels[row][seat] = judgment
    return [majority(panel, bench.cell.items.mode) for panel in panels]


def _rules(cell: Cell) -> _Rules:
    assert isinstance(cell.settings, _Rules)
    return cell.settings


def _rebuttal(bench: CellRunner, part: Part, panel: list[Judgment], seat: int) -> tuple[Message, ...]:
    agent, items = bench.cell.agents[seat], bench.cell.items

    def said(judgment: Judgment) -> str:
        conclusion = "No verdict." if judgment.value is None else items.mode.conclusion(judgment.value)
        reason = defused(judgment.reason[-_REASON_CHARACTERS:]) if judgment.status in ANSWERED else ""
        return reason if reason.endswith(conclusion) else f"{reason}\n{conclusion}".strip()

    peers = "\n\n".join(f"Judge {other + 1}: {said(j)}" for other, j in enumerate(panel) if other != seat)
    instruction = items.prompts.instruction(part, agent.budget.is_quick)
    asking = f"{_rules(bench.cell).prompt.replace('{peers}', peers)}\n{instruction}"
    return (*bench.first_messages(agent, part), Message("assistant", said(panel[seat])), Message("user", asking))


def _is_disputed(panel: list[Judgment]) -> bool:
    """With a call missing, the next round's prompts would differ on resume, and be paid for twice."""
    statuses = {judgment.status for judgment in panel}
    if statuses & {*PENDING} or not statuses & {*ANSWERED}:
        return False
    return statuses != {"read"} or len({judgment.value for judgment in panel}) > 1
