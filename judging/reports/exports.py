"""Export the user's rows, with each cell's verdicts and reasons added."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from precog.core.tables.writing import write_table
from precog.engines.calls.caller import Caller
from precog.judging.cells.cell import Cell
from precog.judging.cells.runner import CellRunner, Outcome
from precog.judging.correction.sampling import sampling_columns
from precog.judging.datasets.item_sets import ItemSet, oracle_label
from precog.judging.prompting.modes import Mode
from precog.judging.rows.disk_list import DiskList


def export(items: ItemSet, cells: Sequence[Cell], caller: Caller, path: Path) -> None:
    """Write the user's rows to `path`, with the verdicts that these cells gave.

    With several cells, each added column is named after its cell. No added column replaces one of the user's.
    """
    own = list(dict.fromkeys(name for row in items.source for name in row.original))
    taken = {str(name).casefold() for name in own}

    def unused(name: str) -> str:
        while name.casefold() in taken:
            name = f"judge_{name}"
        taken.add(name.casefold())
        return name

    oracle_columns = [unused("oracle_label")] if items.by_oracle else []
    # The export is read without the sweep's `columns`, so labels under another name are repeated under precog's.
    has_mapped_labels = items.source.columns.get("label") and not items.mode.rubric and "label" not in taken
    label_columns = [unused("label")] if has_mapped_labels else []
    sampling = {unused(name): column for name, column in sampling_columns(items).items()}
    names: dict[tuple[Cell, str], str] = {}
    verdicts = DiskList()  # all the rows of the first cell, then those of the second, and so on
    for cell in cells:
        suffix = f" ({cell.judge}, {cell.budget_label}, {cell.strategy_label})" if len(cells) > 1 else ""
        for outcome in CellRunner(cell, caller).outcomes(range(len(items))):
            added = _verdict_columns(outcome, items.mode) | cell.strategy.extra_columns(cell, outcome.judgments)
            for column in added:
                if (cell, column) not in names:
                    names[cell, column] = unused(column + suffix)
            verdicts.append({names[cell, column]: value for column, value in added.items()})

    def rows() -> Iterator[dict[str, Any]]:
        for place, row in enumerate(items.source):
            exported = dict(row.original)
            exported |= {column: row.get("label") for column in label_columns}
            exported |= {column: _oracle_label(items, place) for column in oracle_columns}
            exported |= {name: column[place] for name, column in sampling.items()}
            for position in range(place, len(verdicts), len(items)):
                exported |= verdicts[position]
            yield exported

    write_table(path, [*own, *label_columns, *oracle_columns, *sampling, *names.values()], rows())


def _verdict_columns(outcome: Outcome, mode: Mode) -> dict[str, Any]:
    """A pair's verdict is a tie if its two orders disagree, and its probability is their mean."""
    parts, judgments = outcome.recorded()
    by_part = {part.name: judgment for part, judgment in zip(parts, judgments, strict=True)}
    status = next((judgment.status for judgment in judgments if judgment.status != "read"), "read")
    reason = judgments[0].reason or None
    if len(parts) > 1 and any(judgment.reason for judgment in judgments):
        reason = "\n\n".join(f"{name}: {judgment.reason}" for name, judgment in by_part.items())
    ending = {"status": status, "reason": reason}
    if mode.rubric:
        scores = {f"score {name.replace(',', '')}": judgment.value for name, judgment in by_part.items()}
        for name, judgment in by_part.items():
            if judgment.weighted is not None:
                scores[f"weighted {name.replace(',', '')}"] = judgment.weighted
        return scores | ending
    verdict = None
    if status == "read":
        values = {judgment.value for judgment in judgments}
        verdict = mode.word(values.pop() or 0) if len(values) == 1 else "tie"
        verdict = verdict if mode.name == "pairwise" else verdict.lower()
    shares = [judgment.probability for judgment in judgments if judgment.probability is not None]
    probability = round(fmean(shares), 4) if len(shares) == len(judgments) else None
    return {"verdict": verdict, "probability": probability} | ending


def _oracle_label(items: ItemSet, place: int) -> bool | None:
    """Return the oracle's label. The item carries it already, unless a file of labels overruled it."""
    item = items.item(place)
    if not item.references:
        return None
    if place in items.source.labels:
        return oracle_label(item)
    return None if item.label is None else item.label == str(True)
