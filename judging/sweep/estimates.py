"""Estimate what a sweep would still have to call, without calling anything."""

from collections.abc import Sequence

from precog.engines.calls.caller import Caller
from precog.engines.calls.usage import Usage
from precog.engines.protocol import CHARACTERS_A_TOKEN
from precog.judging.cells.cell import Cell
from precog.judging.cells.results import CellEstimate
from precog.judging.cells.runner import stored_usage
from precog.judging.strategies.single import single_cell


def estimate_cells(cells: Sequence[Cell], caller: Caller) -> list[CellEstimate]:
    """Return an estimate for each cell. `caller` must be making a dry run.

    A panel is charged only for those calls of its first round that no earlier cell makes.
    """
    planned: dict[str, Usage] = {}
    return [_estimate(cell, caller, planned) for cell in cells]


def _estimate(cell: Cell, caller: Caller, planned: dict[str, Usage]) -> CellEstimate:
    """`planned` holds the first rounds of the earlier cells, by panelist, and gains those of this one."""
    places = range(len(cell.items))
    opening, most_later = cell.strategy.planned_calls(cell)
    later_calls = 0
    if most_later:
        later_calls = most_later * min(stored_usage(cell, caller, places).unanswered, cell.items.parts)
    estimate = CellEstimate(
        **cell.name.model_dump(),
        n=len(places),
        debate_calls=later_calls,
        most_completion_tokens=later_calls * cell.budget,
    )
    prices = []
    for agent in opening:
        key = cell.agent_key(agent, caller)
        if key in planned:
            estimate.cached += planned[key].calls + planned[key].unanswered
            continue
        usage = stored_usage(single_cell(cell.items, agent, cell.seed), caller, places)
        planned[key] = usage
        prompt_tokens = usage.unanswered_characters // CHARACTERS_A_TOKEN
        estimate.calls += usage.unanswered
        estimate.cached += usage.calls
        estimate.prompt_tokens += prompt_tokens
        estimate.most_completion_tokens += usage.unanswered_reply_tokens
        judge = agent.judge
        prices.append(None if judge.hourly_price else judge.price(prompt_tokens, usage.unanswered_reply_tokens, 0))
    if prices and None not in prices and not later_calls:
        estimate.most_price = round(sum(filter(None, prices)), 4)
    return estimate
