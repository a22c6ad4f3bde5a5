"""The user's rows, with each cell's verdicts and reasons added."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from precog.core.tables.writing import write_table
from precog.engines.calls.caller import Caller
from precog.judging.cells.cell import Cell
from precog.judging.cells.runner import CellRunner, Outcome
from precog.judging.datasets.item_sets import ItemSet, oracle_label
from precog.judging.prompting.modes import Mode
from precog.judging.rows.disk_list import DiskList


def added_columns(outcome: Outcome, mode: Mode) -> dict[str, Any]:
    """A pair's verdict is a tie if its two orders disagree, and its probability is their mean."""
    parts, judgments = outcome.recorded()
    status = next((judgment.status for judgment in judgments if judgment.status != "read"), "read")
    named = len(parts) > 1
    reasons = [f"{part.name}: {j.reason}" if named else j.reason for part, j in zip(parts, judgments, strict=True)]
    ending = {"status": status, "reason": "\n\n".join(reasons) if any(j.reason for j in judgments) else None}
    if mode.rubric:
        by_name = {part.name.replace(",", ""): judgment for part, judgment in zip(parts, judgments, strict=True)}
        scores = {f"score {name}": judgment.value for name, judgment in by_name.items()}
        return (
            scores | {f"weighted {name}": j.weighted for name, j in by_name.items() if j.weighted is not None} | ending
        )
    values, shares = {judgment.value for judgment in judgments}, [judgment.probability for judgment in judgments]
    verdict = None if status != "read" else mode.word(values.pop() or 0) if len(values) == 1 else "tie"
    known = [share for share in shares if share is not None]
    return {
        "verdict": verdict if mode.name == "pairwise" or not verdict else verdict.lower(),
        "probability": round(fmean(known), 4) if len(known) == len(shares) else None,
    } | ending


def export(items: ItemSet, cells: Sequence[Cell], caller: Caller, path: Path) -> None:
    """With several cells, each added column is named after its cell. None replaces a column of the user's."""
    own = list(dict.fromkeys(name for row in items.source for name in row.original))
    taken, spool = {str(name).casefold() for name in own}, DiskList()
    names: dict[tuple[int, str], str] = {}

    def unused(name: str) -> str:
        spellings = ("judge_" * count + name for count in itertools.count())
        spelling = next(spelling for spelling in spellings if spelling.casefold() not in taken)
        taken.add(spelling.casefold())
        return spelling

    oracle_columns = [unused("oracle_label")] if items.by_oracle else []
    # The export is read without the sweep's `columns`, so labels under another name are repeated under precog's.
    has_mapped_labels = items.source.columns.get("label") and not items.mode.rubric and "label" not in taken
    label_columns = [unused("label")] if has_mapped_labels else []
    for number, cell in enumerate(cells):
        suffix = f" ({cell.judge}, {cell.budget_label}, {cell.strategy_label})" if len(cells) > 1 else ""
        for outcome in CellRunner(cell, caller).outcomes(range(len(items))):
            added = added_columns(outcome, items.mode)
            if cell.strategy == "cascade":
                seat = len(outcome.judgments[0].trail) - 1
                added["decided_by"] = cell.agents[seat].judge.label if added["status"] == "read" else None
            spool.append(added)
            for column in (column for column in added if (number, column) not in names):
                names[number, column] = unused(column + suffix)

    def rows() -> Iterator[dict[str, Any]]:
        for place, row in enumerate(items.source):
            by_cell = enumerate(spool[number * len(items) + place] for number in range(len(cells)))
            added = {names[number, column]: cell for number, own in by_cell for column, cell in own.items()}
            by_oracle = {column: _oracle_label(items, place) for column in oracle_columns}
            labels = {column: row.get("label") for column in label_columns}
            yield {**row.original, **labels, **by_oracle, **added}

    write_table(path, [*own, *label_columns, *oracle_columns, *names.values()], rows())


def _oracle_label(items: ItemSet, place: int) -> bool | None:
    """The item carries it already, unless a file of labels overruled it."""
    item = items.item(place)
    if not item.references:
        return None
    if place in items.source.labels:
        return oracle_label(item)
    return None if item.label is None else item.label == str(True)
