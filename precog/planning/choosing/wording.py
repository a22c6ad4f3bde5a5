"""A choice in words and tables, alike in the terminal, at a Python prompt and in a notebook."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from precog.core.display.shown import Block, ShownTable
from precog.forecasting import hyperparameters as hp
from precog.forecasting.wording import interval, model_name
from precog.planning.choosing.picking import can_be_picked, chance_in_words, frontier

if TYPE_CHECKING:
    from precog.planning.choosing.results import ChoiceResult, ModelCandidate

_HEADER = ("model", "basis", "forecast", "80% interval", "chance", "cost", "tokens an item", "")
_MOST_ROWS = 12
_RUNNERS_UP = 3
_UNPRICED_ROWS = 2
_SUREST_SHOWN = 0.95
# Below this, two decimals would hide the differences between costs.
_SMALL_AMOUNT = 0.1


def choice_blocks(result: "ChoiceResult", show_all: bool = False) -> list[Block]:
    """Return the sentences and the table that show a choice. The table is kept short, unless `show_all` is set."""
    shown = result.candidates if show_all else worth_showing(result)
    blocks: list[Block] = [f"Read as: {result.read_as.summary}"]
    if benchmarks := [benchmark.name for benchmark in result.benchmarks if benchmark.weight >= hp.NOTABLE_WEIGHT]:
        blocks.append(f"The forecasts draw on the scores of {', '.join(benchmarks)}.")
    blocks += ["", ShownTable(_HEADER, [_row(candidate, result) for candidate in shown], "<<>>>>><")]
    if len(shown) < len(result.candidates):
        blocks.append(f"These are {len(shown)} of {len(result.candidates):,} candidates.")
    verdict = f"Pick: {result.reason}" if result.pick else f"No pick. {result.reason}"
    return [*blocks, "", verdict, *_costs(result, shown), *_next_step(result)]


def worth_showing(result: "ChoiceResult") -> list["ModelCandidate"]:
    """Return the pick and its runners-up, the best of the cheaper and the safer models, and a few without a price."""
    if len(result.candidates) <= _MOST_ROWS:
        return result.candidates
    contenders = [candidate for candidate in result.candidates if can_be_picked(candidate)]
    likely = [contender.model for contender in contenders if contender.chance >= result.chance]
    unpriced = [each.model for each in result.candidates if each.cost is None and not each.cannot]
    names = {*likely[: 1 + _RUNNERS_UP], *unpriced[: _UNPRICED_ROWS if contenders else _MOST_ROWS]}
    if result.nearest_miss:
        names.add(result.nearest_miss)
    if result.pilot:
        names.add(result.pilot.model)
    best_for_cost = [contenders[place] for place in frontier(contenders)]
    best_for_cost.sort(key=lambda contender: abs(contender.chance - result.chance))
    others = [contender.model for contender in best_for_cost if contender.model not in names]
    names.update(others[: max(0, _MOST_ROWS - len(names))])
    return [candidate for candidate in result.candidates if candidate.model in names] or result.candidates[:_MOST_ROWS]


def _row(candidate: "ModelCandidate", result: "ChoiceResult") -> list[str]:
    note = "<- pick" if candidate.model == result.pick else ""
    return [
        model_name(candidate),
        candidate.basis,
        f"{candidate.score:.0f}",
        interval(candidate),
        chance_in_words(candidate.chance),
        "no price" if candidate.cost is None else _money(candidate.cost),
        f"{candidate.tokens // result.items:,}",
        f"can't take this input: {candidate.cannot}" if candidate.cannot else note,
    ]


def _costs(result: "ChoiceResult", shown: Sequence["ModelCandidate"]) -> list[str]:
    priced = [candidate for candidate in shown if candidate.cost is not None]
    if not priced:
        return ["To compare costs, give prices with --price MODEL=IN/OUT or --prices FILE."]
    bases = dict.fromkeys(basis for candidate in priced for basis in candidate.cost_basis.split("; "))
    return [f"Costs are for {result.items:,} items ({'; '.join(bases)})."]


def _next_step(result: "ChoiceResult") -> list[str]:
    pilot = result.pilot
    if pilot is None:
        return ["No small pilot is likely to change this."] if any(map(can_be_picked, result.candidates)) else []
    # The pilot's simulation and a real update differ by about a tenth, so more digits would mislead.
    chance = min(round(pilot.changes_pick, 1), _SUREST_SHOWN)
    effect = "changes the pick" if result.pick else "gives a pick"
    return [
        f"Next: run {pilot.items} new items on {pilot.model}, for {_money(pilot.cost)}, and add"
        f" --pilot {pilot.model}=K/N, counting all of its items so far.",
        f"The chance that this {effect} is about {chance:.0%}.",
    ]


def _money(amount: float) -> str:
    if 0 < amount < _SMALL_AMOUNT:
        return np.format_float_positional(amount, precision=2, fractional=False)
    return f"{amount:,.2f}"
