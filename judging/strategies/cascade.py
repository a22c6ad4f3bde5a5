"""Each judge keeps the verdicts that it is sure of, and passes the rest up."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from precog.core.errors import InputError
from precog.judging.cascade.file import Cascade, Tier, files_hash, hashed, read_cascade
from precog.judging.cells.cell import Cell, Panelist, StrategyEntry
from precog.judging.cells.confidence import ItemVerdict, in_row_order, verdict_of
from precog.judging.cells.judgments import Judgment
from precog.judging.cells.runner import CellRunner
from precog.judging.config.sweep_file import located
from precog.judging.prompting.modes import Part

_REFIT = "fit it again with `precog judge cascade`"


def cells(entry: StrategyEntry) -> Iterator[Cell]:
    name, items = entry.spec.cascade or "", entry.items
    cascade = read_cascade(path := located(name, entry.folder))
    if entry.spec.judges or entry.spec.budgets:
        raise InputError(f"{path} names its own judges and budgets; remove them from its entry")
    for tier in cascade.tiers:
        if tier.prompt != items.prompts.digest(tier.budget.is_quick):
            cause = "prompt, criteria or examples" if items.mode.name == cascade.mode else "mode"
            raise InputError(
                f"{path} was fitted with another {cause} than {items.name} has; {_REFIT}, or narrow its `datasets`"
            )
    agents = tuple(_agent(tier, entry, path) for tier in cascade.tiers)
    signature = (cascade.promise.kind, [tier.threshold for tier in cascade.tiers])
    yield Cell(items, agents, "cascade", entry.sweep.seed, name, cascade, signature)


def later_calls(cell: Cell) -> tuple[Sequence[Panelist], int]:
    """The agents that open, and the most calls that may follow for one part."""
    assert isinstance(cell.settings, Cascade)
    asked = [agent for agent, tier in zip(cell.agents, cell.settings.tiers, strict=True) if tier.threshold is not None]
    return asked[:1], len(asked[1:])


def _agent(tier: Tier, entry: StrategyEntry, path: Path) -> Panelist:
    """A judge is known by its settings, so it may have another name here."""
    alike = [judge for judge in entry.sweep.judges if hashed(judge.identity()) == tier.settings]
    if not alike:
        named = any(judge.label == tier.judge for judge in entry.sweep.judges)
        cause = "whose model, address or settings differ here; restore them" if named else "list it under `judges`"
        raise InputError(f"{path} was fitted with the judge {tier.judge}{',' if named else ';'} {cause}, or {_REFIT}")
    judge = next((judge for judge in alike if judge.label == tier.judge), alike[0])
    if tier.files and files_hash(judge, entry.caller) not in ("", tier.files):
        raise InputError(f"{path} was fitted with another version of the files of {judge.label}; {_REFIT}")
    return Panelist(judge, tier.budget)


def judge(bench: CellRunner, items: Sequence[Sequence[Part]]) -> list[Judgment]:
    cascade, agents = bench.cell.settings, bench.cell.agents
    assert isinstance(cascade, Cascade)
    decided: dict[int, list[Judgment]] = {}
    trails: list[list[float | None]] = [[] for _ in items]
    for seat, (tier, agent) in enumerate(zip(cascade.tiers, agents, strict=True)):
        rows = [row for row in range(len(items)) if row not in decided]
        asked = [] if tier.threshold is None else _verdicts(bench, agent, [items[row] for row in rows])
        for row, verdict in itertools.zip_longest(rows, asked):
            trails[row].append(verdict and verdict.confidence)
            if verdict and _ends_at(cascade, seat, verdict):
                decided[row] = in_row_order(items[row], verdict.judgments)
            elif verdict:
                bench.usage.pass_up(verdict.refusals)
    unsure = Judgment("abstained", reason="No judge was sure enough.")
    return [
        judgment._replace(trail=tuple(trails[row]))
        for row, parts in enumerate(items)
        for judgment in decided.get(row) or [unsure] * len(parts)
    ]


def _verdicts(bench: CellRunner, agent: Panelist, items: Sequence[Sequence[Part]]) -> list[ItemVerdict]:
    judged = iter(bench.alone(agent, [*itertools.chain(*items)]) if items else ())
    return [verdict_of(in_row_order(parts, [next(judged) for _ in parts])) for parts in items]


def _ends_at(cascade: Cascade, seat: int, verdict: ItemVerdict) -> bool:
    """A call that is still to be made holds its item back, or a stop would send the rest to the dearest judge."""
    is_last = seat == len(cascade.tiers) - 1
    if verdict.is_pending:
        return is_last or not verdict.is_only_refused
    if not is_last:
        return cascade.tiers[seat].keeps(verdict.confidence)
    return cascade.promise.kind == "loss" or cascade.tiers[seat].keeps(last_confidence(verdict))


def last_confidence(verdict: ItemVerdict) -> float | None:
    """With nobody to pass it to, a verdict without a probability ranks last, and is kept if all can be."""
    return verdict.confidence or 0.0 if verdict.is_read else None
