"""A cell: one judge or panel, on one data set, at one budget and with one strategy."""

import hashlib
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

from precog.engines.calls.cache import key_of
from precog.engines.calls.caller import Caller
from precog.engines.protocol import Message, Request, seed_for
from precog.engines.spec import EngineSpec
from precog.judging.cells.results import CellName
from precog.judging.config.sweep_file import TokenBudget
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.prompting.candidates import candidates_of
from precog.judging.prompting.modes import Part
from precog.judging.prompting.prompts import Prompts

if TYPE_CHECKING:
    from precog.judging.cells.strategy import Strategy

# Greedy thinking runs in circles. These are Qwen3's advised settings, which SLMJury uses.
_THINKING_TEMPERATURE = 0.6
_THINKING_TOP_P = 0.95
_THINKING_TOP_K = 20


@dataclass(frozen=True)
class Panelist:
    """A judge with the settings that it has in one cell."""

    judge: EngineSpec
    budget: TokenBudget
    persona: str = ""
    """The text that opens its system prompt."""
    repeat: int = 0
    """Panelists that are otherwise alike need different numbers here, or they would share one reply."""
    untuned: bool = False
    """It gets the mode's plain prompt at a quick budget too, as a cascade that was fitted with that one needs."""


@dataclass(frozen=True, eq=False)
class Cell:
    """One judge or panel, on one data set, at one budget and with one strategy."""

    items: ItemSet
    agents: tuple[Panelist, ...]
    strategy: "Strategy"
    seed: int
    variant: str = ""
    """A few words that tell it from the other cells of its strategy, such as `strict` or `rounds=3`."""
    persona: str | None = None
    """The name of the judge's persona, if it has one."""
    signature: tuple[object, ...] = (0, "")
    """Whatever else changes its result, as JSON values. The ledger's ids hash it, so the default must never change."""

    @property
    def judge(self) -> str:
        """The name of its judge, or the names of its panel's judges."""
        return _joined([agent.judge.label for agent in self.agents], " + ")

    @property
    def budget(self) -> int:
        """The most tokens that any of its judges may write."""
        return max(agent.budget.tokens for agent in self.agents)

    @property
    def budget_label(self) -> str:
        """Its budget with any other settings, or each member's where a panel mixes them."""
        return _joined([budget.label for budget in self.strategy.shown_budgets(self)], "+")

    @property
    def strategy_label(self) -> str:
        """Its strategy's name and its variant, and its prompt where the sweep has several."""
        separator = ", " if "=" in self.variant else " "
        label = f"{self.strategy.name}{separator}{self.variant}".strip()
        return f"{label}, prompt={self.items.prompt_name}" if self.items.prompt_name else label

    @property
    def is_quick(self) -> bool:
        """Whether all of its judges give a verdict without reasons."""
        return all(agent.budget.is_quick for agent in self.agents)

    @property
    def label(self) -> str:
        """A line that tells it from every other cell of its sweep."""
        return f"{self.judge}, {self.items.name}, {self.budget_label} tokens, {self.strategy_label}"

    @property
    def name(self) -> CellName:
        """The fields that name it in a result or an estimate."""
        return CellName(
            judge=self.judge,
            dataset=self.items.name,
            budget=self.budget,
            budget_label=self.budget_label,
            quick=self.is_quick,
            strategy=self.strategy.name,
            persona=self.persona,
            strategy_label=self.strategy_label,
            mode=self.items.mode.name,
            prompt=self.items.prompt_name,
        )

    def prompts_of(self, agent: Panelist) -> Prompts:
        """Return the prompts that a panelist gets."""
        return self.items.prompts.at(agent.budget.is_quick and not agent.untuned)

    def first_messages(self, agent: Panelist, part: Part) -> tuple[Message, ...]:
        """Return the conversation that asks a panelist for its own verdict on one part of an item."""
        return self.prompts_of(agent).messages(part, agent.budget.is_quick, agent.persona)

    def request(self, agent: Panelist, messages: tuple[Message, ...], thinks: str, part: Part | None = None) -> Request:
        """Return the request that sends a panelist these messages.

        `thinks` comes from `Caller.thinks`. A recording or a classifier needs the `part` that the messages ask about.
        """
        mode = self.items.mode
        if part and agent.judge.decides_only and not mode.rubric:
            candidates = candidates_of(part, mode)
            texts = (Message("user", f"{candidate.premise}\n{candidate.claim}") for candidate in candidates)
            return Request(tuple(texts), 1, labels=mode.labels, repeat=agent.repeat, candidates=candidates)
        budget = agent.budget
        will_think = thinks == "always" or (budget.thinks and thinks == "on request")
        is_advised = will_think and budget.temperature is None
        temperature = _THINKING_TEMPERATURE if is_advised else budget.temperature or 0.0
        return Request(
            messages,
            budget.tokens,
            temperature,
            top_p=_THINKING_TOP_P if is_advised else 1.0,
            top_k=_THINKING_TOP_K if is_advised else 0,
            seed=seed_for(messages, self.seed, agent.repeat) if temperature else None,
            thinking=budget.thinks,
            labels=mode.labels if budget.is_quick else (),
            repeat=agent.repeat,
            about=part.about if part and agent.judge.is_recorded else None,
        )

    def agent_key(self, agent: Panelist, caller: Caller) -> str:
        """Return a key that two panelists share if they would be sent the same requests, however they are written."""
        told = f"{self.items.digest} {agent.budget.is_quick} {agent.persona}"
        if (prompts := self.prompts_of(agent)) is not self.items.prompts:  # the data set's digest leaves it out
            told += prompts.digest(quick=True)
        stand_in = (Message("user", told),)
        return key_of(caller.identity(agent.judge), self.request(agent, stand_in, caller.thinks(agent.judge))).hex()

    def id(self, caller: Caller) -> str:
        """Return its id in the ledger, which is the same whenever the same replies are scored on the same items."""
        content = [[self.agent_key(agent, caller) for agent in self.agents], self.strategy.name, *self.signature]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def _joined(labels: list[str], separator: str) -> str:
    return separator.join(labels) if len(set(labels)) > 1 else labels[0]
