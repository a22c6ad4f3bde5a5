"""Several judges work alone, and their majority decides."""

import itertools
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

from precog.core.errors import InputError
from precog.judging.cells.cell import Cell, StrategyEntry
from precog.judging.cells.judgments import ANSWERED, PENDING, Judgment
from precog.judging.cells.runner import CellRunner
from precog.judging.prompting.modes import Mode, Part


def cells(entry: StrategyEntry) -> Iterator[Cell]:
    for budget in entry.budgets:
        agents = entry.panel(entry.spec.vote, budget)
        if len({(agent.judge.label, agent.budget) for agent in agents}) < max(len(agents), 2):
            raise InputError("a vote needs two or more different judges, and best three; list them")
        yield Cell(entry.items, tuple(agents), "vote", entry.sweep.seed)


def judge(bench: CellRunner, items: Sequence[Sequence[Part]]) -> list[Judgment]:
    return [majority(panel, bench.cell.items.mode) for panel in panels_for(bench, [*itertools.chain(*items)])]


def panels_for(bench: CellRunner, parts: Sequence[Part]) -> list[list[Judgment]]:
    """For each part, each agent's own judgment."""
    return [list(panel) for panel in zip(*(bench.alone(agent, parts) for agent in bench.cell.agents), strict=True)]


def majority(panel: list[Judgment], mode: Mode) -> Judgment:
    """More than half of all the seats must agree; for a score, have one. Silence is never agreement."""
    if pending := next((judgment for judgment in panel if judgment.status in PENDING), None):
        return pending
    if not any(judgment.status in ANSWERED for judgment in panel):
        return panel[0]
    values = [judgment.value for judgment in panel if judgment.value is not None]
    value, votes = Counter(values).most_common(1)[0] if values else (0.0, 0)
    if values and mode.name == "score":
        value, votes = statistics.median(values), len(values)
    count = ", ".join(j.status if j.value is None else mode.word(j.value) for j in panel)
    if 2 * votes <= len(panel):
        return Judgment("split", reason=f"Votes: {count}.")
    speaker = min((j for j in panel if j.value is not None), key=lambda j: abs((j.value or 0) - value))
    shares = [judgment.probability for judgment in panel if judgment.probability is not None]
    probability = statistics.fmean(shares) if len(shares) == len(panel) else None
    finer = [judgment.weighted for judgment in panel if judgment.weighted is not None]
    weighted = statistics.median(finer) if len(finer) == len(values) else None
    return Judgment("read", value, probability, f"Votes: {count}.\n{speaker.reason}", weighted)
