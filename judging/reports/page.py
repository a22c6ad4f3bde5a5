"""One self-contained HTML page about a sweep. It has no script, and loads nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from precog.core.io.pages import render
from precog.judging.cells.judgments import Judgment
from precog.judging.cells.results import CellResult, SweepResult
from precog.judging.cells.runner import Outcome
from precog.judging.cells.tally import credit
from precog.judging.prompting.modes import Mode, Part
from precog.judging.strategies.single import Single

_SHOWN_CHARACTERS = 1200


@dataclass
class Examples:
    """The items shown behind one cell. Misses come first, because they are what a reader looks for."""

    mode: Mode
    most: int
    misses: list[dict[str, Any]] = field(default_factory=list)
    others: list[dict[str, Any]] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        """Keep an item to show, if there is room for it."""
        statuses = {judgment.status for judgment in outcome.judgments}
        if statuses == {"not run"} or len(self.misses) >= self.most:
            return
        earned = credit(outcome, self.mode)
        missed = (earned is not None and earned < 1) or statuses != {"read"}
        kept = self.misses if missed else self.others
        if len(kept) < self.most:
            item = outcome.item
            texts = item.texts | {"question": item.question, "reference": item.reference}
            shown = {name.replace("_", " "): shortened(text) for name, text in texts.items() if text}
            parts = list(map(self._part, outcome.parts, outcome.judgments))
            kept.append({"id": item.id, "missed": missed, "texts": shown, "parts": parts})

    def _part(self, part: Part, judgment: Judgment) -> dict[str, str | None]:
        return {
            "name": part.name,
            "said": judgment.status if judgment.value is None else self.mode.word(round(judgment.value, 2)),
            "truth": None if part.target is None else self.mode.word(round(part.target, 2)),
            "reason": shortened(judgment.reason),
        }

    @property
    def shown(self) -> list[dict[str, Any]]:
        """The items that the page shows."""
        return [*self.misses, *self.others][: self.most]


def shortened(text: str) -> str:
    """Return a long text without its middle. The end is kept, because answers and verdicts stand there."""
    half = _SHOWN_CHARACTERS // 2
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:half]} [...] {text[-half:]}"


def _how(cell: CellResult) -> str:
    return f"{cell.budget_label} tokens" + ("" if cell.strategy == Single.name else f", {cell.strategy_label}")


def _leaderboard(cells: Sequence[CellResult]) -> list[dict[str, Any]]:
    """A contestant that ran on fewer data sets ranks below those that ran on all, as its mean is of another thing."""
    contestants = defaultdict(list)
    for cell in cells:
        contestants[cell.judge, _how(cell)].append(cell)
    rows: list[dict[str, Any]] = [
        {
            "judge": judge,
            "how": how,
            "cells": {cell.dataset: cell for cell in own},
            "mean": fmean(cell.accuracy or 0 for cell in own),
            "least": fmean(cell.least_accuracy for cell in own),
        }
        for (judge, how), own in contestants.items()
    ]
    return sorted(rows, key=lambda row: (-len(row["cells"]), -row["least"]))


def _reasoned_with_quick(cells: Sequence[CellResult]) -> list[tuple[CellResult, CellResult]]:
    """Pair each judge that gave reasons alone with the same judge at a quick budget."""
    singles = [cell for cell in cells if cell.strategy == Single.name]
    quick = {(cell.judge, cell.dataset): cell for cell in singles if cell.quick}
    reasoned = [cell for cell in singles if not cell.quick and (cell.judge, cell.dataset) in quick]
    return [(cell, quick[cell.judge, cell.dataset]) for cell in reasoned]


def _personas_with_plain(cells: Sequence[CellResult]) -> list[tuple[CellResult, CellResult | None]]:
    """Pair each judge that had a persona with the same judge without one."""
    plain = {(cell.judge, cell.dataset, cell.budget_label): cell for cell in cells if cell.strategy == Single.name}
    return [(cell, plain.get((cell.judge, cell.dataset, cell.budget_label))) for cell in cells if cell.persona]


def page(title: str, result: SweepResult, examples: Sequence[Examples]) -> str:
    """Return the HTML of a sweep's page. `examples` has an entry for each of its cells."""
    scored = [cell for cell in result.cells if cell.accuracy is not None]
    anchors = {id(cell): f"cell-{number}" for number, cell in enumerate(result.cells, 1)}
    by_dataset = defaultdict(list)
    for cell in result.cells:
        by_dataset[cell.dataset].append(cell)
    return render(
        Path(__file__).parent / "templates" / "report.html",
        title=title,
        result=result,
        anchor=lambda cell: anchors[id(cell)],
        how=_how,
        by_dataset={name: sorted(own, key=lambda cell: -cell.least_accuracy) for name, own in by_dataset.items()},
        domains={name: sorted(set().union(*(cell.domains for cell in own))) for name, own in by_dataset.items()},
        scored_sets=list(dict.fromkeys(cell.dataset for cell in scored)),
        leaderboard=_leaderboard(scored),
        budgets=_reasoned_with_quick(scored),
        personas=_personas_with_plain(scored),
        forecast=[cell for cell in scored if cell.forecast is not None and not cell.error and not cell.rerun],
        behind=zip(result.cells, examples, strict=True),
    )
