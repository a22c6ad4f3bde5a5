"""A cell: one judge or panel, on one data set, at one budget and with one strategy."""

import hashlib
import json
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from precog.engines.calls.cache import key_of
from precog.engines.calls.caller import Caller
from precog.engines.protocol import Message, Request, seed_for
from precog.engines.spec import EngineSpec
from precog.judging.config.sweep_file import Member, StrategySpec, Sweep, TokenBudget
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.prompting.modes import Part

SELF_DEBATE_TEMPERATURES = (0.0, 0.4, 0.9)
# Greedy thinking runs in circles. These are Qwen3's advised settings, which SLMJury uses.
_THINKING_TEMPERATURE, _THINKING_TOP_P, _THINKING_TOP_K = 0.6, 0.95, 20


def strategy_named(name: str) -> ModuleType:
    """It has `cells(entry)` and `judge(bench, items)`. One that asks in steps also has `later_calls(cell)`."""
    return import_module(f"precog.judging.strategies.{name}")


@dataclass(frozen=True)
class Panelist:
    """A judge as it is run in one cell."""

    judge: EngineSpec
    budget: TokenBudget
    persona: str = ""
    """Its text."""
    repeat: int = 0


@dataclass(frozen=True, eq=False)
class Cell:
    items: ItemSet
    agents: tuple[Panelist, ...]
    strategy: str
    seed: int
    variant: str = ""
    """What tells it from other cells of its strategy, such as a persona's name."""
    settings: object = None
    """For the strategy's own use."""
    signature: tuple[object, ...] = (0, "")
    """Whatever else changes its result, as JSON. The ledger's ids hash it, so the default must never change."""

    @property
    def persona(self) -> str | None:
        return self.variant if self.strategy == "persona" else None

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
        if tuple(budget.temperature for budget in budgets) == SELF_DEBATE_TEMPERATURES:
            budgets = [budget.model_copy(update={"temperature": None}) for budget in budgets]
        labels = [budget.label for budget in budgets]
        return "+".join(labels if len(set(labels)) > 1 else labels[:1])

    @property
    def strategy_label(self) -> str:
        return f"{self.strategy}{', ' if '=' in self.variant else ' '}{self.variant}".strip()

    @property
    def is_quick(self) -> bool:
        return all(agent.budget.is_quick for agent in self.agents)

    @property
    def label(self) -> str:
        return f"{self.judge}, {self.items.name}, {self.budget_label} tokens, {self.strategy_label}"

    def request(self, agent: Panelist, messages: tuple[Message, ...], thinks: str, part: Part | None = None) -> Request:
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

    def agent_key(self, agent: Panelist, caller: Caller) -> str:
        """The same for two agents that would be sent the same requests, however their settings are written."""
        stand_in = (Message("user", f"{self.items.digest} {agent.budget.is_quick} {agent.persona}"),)
        return key_of(caller.identity(agent.judge), self.request(agent, stand_in, caller.thinks(agent.judge))).hex()

    def id(self, caller: Caller) -> str:
        """The same whenever the same replies would be scored on the same items."""
        content = [[self.agent_key(a, caller) for a in self.agents], self.strategy, *self.signature]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class StrategyEntry:
    """One entry of a sweep's `strategies`, for one data set."""

    sweep: Sweep
    spec: StrategySpec
    items: ItemSet
    folder: Path
    caller: Caller

    @property
    def judges(self) -> list[EngineSpec]:
        return [*map(self.sweep.judge, self.spec.judges)] if self.spec.judges else self.sweep.judges

    @property
    def budgets(self) -> list[TokenBudget]:
        return self.spec.budgets or self.sweep.budgets

    def panel(self, members: list[Member] | None, budget: TokenBudget) -> list[Panelist]:
        """With no members named, every judge has a seat."""
        members = members or [Member(judge=judge.label) for judge in self.judges]
        return [Panelist(self.sweep.judge(member.judge), member.budget or budget) for member in members]
