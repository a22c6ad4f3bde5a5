"""The grid: one cell for each judge, data set, budget and strategy."""

import hashlib
import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from precog.core import files
from precog.core.errors import InputError, unknown_choice
from precog.engines.cache import key_of
from precog.engines.caller import Caller
from precog.engines.protocol import Message, Request, seed_for
from precog.engines.spec import EngineSpec
from precog.judging.item_sets import ItemSet
from precog.judging.modes import Part
from precog.judging.prompts import built_in_personas
from precog.judging.rubrics import TEMPLATES
from precog.judging.sweep_file import Budget, Member, StrategySpec, Sweep, located

Strategy = Literal["single", "persona", "vote", "debate"]
_SELF_DEBATE_TEMPERATURES = (0.0, 0.4, 0.9)
# Greedy thinking runs in circles. These are Qwen3's advised settings, which SLMJury uses.
_THINKING_TEMPERATURE, _THINKING_TOP_P, _THINKING_TOP_K = 0.6, 0.95, 20


@dataclass(frozen=True)
class Agent:
    """A judge as it is run in one cell."""

    judge: EngineSpec
    budget: Budget
    persona: str = ""
    """Its text."""
    repeat: int = 0


@dataclass(frozen=True, eq=False)
class Cell:
    items: ItemSet
    agents: tuple[Agent, ...]
    strategy: Strategy
    seed: int
    persona: str | None = None
    rounds: int = 0
    debate_prompt: str = ""

    @property
    def judge(self) -> str:
        labels = [agent.judge.label for agent in self.agents]
        return " + ".join(labels if len(set(labels)) > 1 else labels[:1])

    @property
    def budget(self) -> int:
        return max(agent.budget.tokens for agent in self.agents)

    @property
    def budget_label(self) -> str:
        budgets = [agent.budget for agent in self.agents]
        if tuple(budget.temperature for budget in budgets) == _SELF_DEBATE_TEMPERATURES:
            budgets = [budget.model_copy(update={"temperature": None}) for budget in budgets]
        labels = [budget.label for budget in budgets]
        return "+".join(labels if len(set(labels)) > 1 else labels[:1])

    @property
    def strategy_label(self) -> str:
        if self.persona:
            return f"persona {self.persona}"
        return f"debate, rounds={self.rounds}" if self.rounds not in (0, StrategySpec().rounds) else self.strategy

    @property
    def is_quick(self) -> bool:
        return all(agent.budget.is_quick for agent in self.agents)

    @property
    def label(self) -> str:
        return f"{self.judge}, {self.items.name}, {self.budget_label} tokens, {self.strategy_label}"

    def request(self, agent: Agent, messages: tuple[Message, ...], thinks: str, part: Part | None = None) -> Request:
        """A recorded judge needs the `part` that the messages ask about."""
        budget = agent.budget
        advised = budget.temperature is None and (thinks == "always" or (budget.thinks and thinks == "on request"))
        temperature = _THINKING_TEMPERATURE if advised else budget.temperature or 0.0
        return Request(
            messages,
            budget.tokens,
            temperature,
            top_p=_THINKING_TOP_P if advised else 1.0,
            top_k=_THINKING_TOP_K if advised else 0,
            seed=seed_for(messages, self.seed, agent.repeat) if temperature else None,
            thinking=budget.thinks,
            labels=self.items.mode.labels if budget.is_quick else (),
            repeat=agent.repeat,
            about=part.about if part and agent.judge.is_recorded else None,
        )

    def agent_key(self, agent: Agent, caller: Caller) -> str:
        """The same for two agents that would be sent the same requests, however their settings are written."""
        stand_in = (Message("user", f"{self.items.digest} {agent.budget.is_quick} {agent.persona}"),)
        return key_of(caller.identity(agent.judge), self.request(agent, stand_in, caller.thinks(agent.judge))).hex()

    def id(self, caller: Caller) -> str:
        """The same whenever the same replies would be scored on the same items."""
        content = [[self.agent_key(a, caller) for a in self.agents], self.strategy, self.rounds, self.debate_prompt]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def grid(sweep: Sweep, item_sets: list[ItemSet], folder: Path, caller: Caller) -> tuple[list[Cell], list[str]]:
    """The cells, in an order that loads each judge once before any panel, and notes on those that are skipped."""
    cells, notes = {}, []
    for strategy in sweep.strategies:
        names = [items.name for items in item_sets]
        if unknown := next((name for name in strategy.datasets or [] if name not in names), None):
            raise unknown_choice("data set", unknown, names)
        for items in (items for items in item_sets if items.name in (strategy.datasets or names)):
            for cell in _cells_of(sweep, strategy, items, folder):
                replayed = next((a.judge.label for a in cell.agents if a.judge.is_recorded), None)
                if replayed and cell.strategy in ("persona", "debate"):
                    notes.append(f"{replayed} is a recording, so it takes no persona and joins no debate")
                    continue
                hasty = [a.judge.label for a in cell.agents if a.budget.is_quick and caller.thinks(a.judge) == "always"]
                notes += [
                    f"{label} always thinks, so it skips the quick budget; `thinks` overrules that" for label in hasty
                ]
                if not hasty:
                    cells[cell.label] = cell
    judges = [judge.label for judge in sweep.judges]
    used = {name for cell in cells.values() for name in (cell.items.name, *(a.judge.label for a in cell.agents))}
    notes += [f"{name} has no cell" for name in [*judges, *(items.name for items in item_sets)] if name not in used]
    panels = {"vote": len(judges), "debate": len(judges) + 1}
    order = sorted(cells.values(), key=lambda cell: panels.get(cell.strategy) or judges.index(cell.judge))
    return order, list(dict.fromkeys(notes))


def _cells_of(sweep: Sweep, strategy: StrategySpec, items: ItemSet, folder: Path) -> Iterator[Cell]:
    judges = [*map(sweep.judge, strategy.judges)] if strategy.judges else sweep.judges
    budgets, everyone = strategy.budgets or sweep.budgets, [Member(judge=judge.label) for judge in judges]
    if strategy.vote is not None:
        for budget in budgets:
            agents = [Agent(sweep.judge(m.judge), m.budget or budget) for m in strategy.vote or everyone]
            if len({(agent.judge.label, agent.budget) for agent in agents}) < max(len(agents), 2):
                raise InputError("a vote needs two or more different judges, and best three; list them")
            yield Cell(items, tuple(agents), "vote", sweep.seed)
    elif strategy.debate is not None:
        path = located(sweep.debate_prompt, folder) if sweep.debate_prompt else TEMPLATES / "debate.txt"
        if "{peers}" not in (prompt := files.read_text(path).strip()):
            raise InputError(f"{path}: the prompt never shows {{peers}}; add it where the others' verdicts go")
        # A debate is about reasons, so it runs at a quick budget only if it is asked to or there is no other.
        for budget in strategy.budgets or [b for b in budgets if not b.is_quick] or budgets:
            agents = _debaters([Agent(sweep.judge(m.judge), m.budget or budget) for m in strategy.debate or everyone])
            yield Cell(items, tuple(agents), "debate", sweep.seed, None, strategy.rounds, prompt)
    else:
        personas = built_in_personas() | sweep.personas
        if unknown := next((name for name in strategy.persona or [] if name not in personas), None):
            raise unknown_choice("persona", unknown, personas)
        for judge, budget in itertools.product(judges, budgets):
            if strategy.persona is None:
                yield Cell(items, (Agent(judge, budget),), "single", sweep.seed)
            for name in [] if strategy.persona is None else strategy.persona or personas:
                yield Cell(items, (Agent(judge, budget, personas[name]),), "persona", sweep.seed, name)


def _debaters(agents: list[Agent]) -> list[Agent]:
    """One model debates itself at three temperatures, as in SLMJury."""
    if len(agents) > 1:
        return [replace(agent, repeat=agents[:seat].count(agent)) for seat, agent in enumerate(agents)]
    judge, budget = agents[0].judge, agents[0].budget
    return [
        Agent(judge, budget.model_copy(update={"temperature": temperature}), repeat=number)
        for number, temperature in enumerate(_SELF_DEBATE_TEMPERATURES)
    ]
