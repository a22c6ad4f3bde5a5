"""What a sweep would still have to call, without calling anything."""

from collections.abc import Sequence

from precog.engines.calls.caller import Caller
from precog.engines.protocol import CHARACTERS_A_TOKEN
from precog.judging.cells.cell import Cell, Panelist, strategy_named
from precog.judging.cells.results import CellEstimate
from precog.judging.cells.runner import CellRunner
from precog.judging.cells.tally import name_of
from precog.judging.cells.usage import Usage


def estimate_cells(cells: Sequence[Cell], caller: Caller) -> list[CellEstimate]:
    """`caller` is offline. A panel is charged only for the first-round calls that no earlier cell makes."""
    estimates, planned = [], dict[str, Usage]()
    for cell in cells:
        own, shared = list[tuple[Panelist, Usage]](), list[Usage]()
        steps = getattr(strategy_named(cell.strategy), "later_calls", None)
        opening, later = steps(cell) if steps else (cell.agents, 0)
        for agent in opening:
            if (key := cell.agent_key(agent, caller)) in planned:
                shared.append(planned[key])
            else:
                planned[key] = _replayed(Cell(cell.items, (agent,), "single", cell.seed), caller)
                own.append((agent, planned[key]))
        debate_calls = later and later * min(_replayed(cell, caller).unanswered, cell.items.parts)
        prompt_tokens = [usage.unanswered_characters // CHARACTERS_A_TOKEN for _, usage in own]
        completion_tokens = [usage.unanswered * agent.budget.tokens for agent, usage in own]
        prices = [
            None if agent.judge.hourly_price else agent.judge.price(prompt, completion, 0)
            for (agent, _), prompt, completion in zip(own, prompt_tokens, completion_tokens, strict=True)
        ]
        estimates.append(
            CellEstimate(
                **name_of(cell).model_dump(),
                n=len(cell.items),
                calls=sum(usage.unanswered for _, usage in own),
                debate_calls=debate_calls,
                cached=sum(usage.calls for _, usage in own) + sum(usage.calls + usage.unanswered for usage in shared),
                prompt_tokens=sum(prompt_tokens),
                most_completion_tokens=sum(completion_tokens) + debate_calls * cell.budget,
                most_price=None
                if None in prices or debate_calls or not prices
                else round(sum(filter(None, prices)), 4),
            )
        )
    return estimates


def _replayed(cell: Cell, caller: Caller) -> Usage:
    bench = CellRunner(cell, caller)
    for _ in bench.outcomes(range(len(cell.items))):
        pass
    return bench.usage
