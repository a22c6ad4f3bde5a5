"""One self-contained HTML page about a job. It has no script, and loads nothing."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from precog.core.io.pages import render
from precog.judging.cells.results import CellResult, SweepResult
from precog.judging.comparison.results import PassRate, VersionComparison
from precog.judging.comparison.wording import comparison_blocks, pass_rate_blocks
from precog.judging.reports.listings import Listing
from precog.judging.strategies.single import Single


def _how(cell: CellResult) -> str:
    return f"{cell.budget_label} tokens" + f", {cell.strategy_label}".replace(f", {Single.name}", "", 1)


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
    quick = {(cell.judge, cell.dataset, cell.prompt): cell for cell in singles if cell.quick}
    reasoned = [cell for cell in singles if not cell.quick and (cell.judge, cell.dataset, cell.prompt) in quick]
    return [(cell, quick[cell.judge, cell.dataset, cell.prompt]) for cell in reasoned]


def _personas_with_plain(cells: Sequence[CellResult]) -> list[tuple[CellResult, CellResult | None]]:
    """Pair each judge that had a persona with the same judge without one."""

    def setting(cell: CellResult) -> tuple[str | None, ...]:
        return cell.judge, cell.dataset, cell.budget_label, cell.prompt

    plain = {setting(cell): cell for cell in cells if cell.strategy == Single.name}
    return [(cell, plain.get(setting(cell))) for cell in cells if cell.persona]


def page(
    title: str,
    result: SweepResult,
    rates: Sequence[PassRate],
    comparisons: Sequence[VersionComparison],
    listings: Sequence[Listing],
) -> str:
    """Return the HTML of a job's page. A section that would be empty is left out."""
    scored = [cell for cell in result.cells if cell.accuracy is not None]
    anchors = {id(cell): f"cell-{number}" for number, cell in enumerate(result.cells, 1)}
    by_dataset = defaultdict(list)
    for cell in scored:
        by_dataset[cell.dataset].append(cell)
    with_domains = defaultdict(list)
    for cell in result.cells:
        if cell.domains:
            with_domains[cell.dataset].append(cell)
    return render(
        Path(__file__).parent / "templates" / "report.html",
        title=title,
        result=result,
        anchor=lambda cell: anchors[id(cell)],
        how=_how,
        rates=pass_rate_blocks(rates) if rates else [],
        comparisons=comparison_blocks(comparisons) if comparisons else [],
        by_dataset={name: sorted(own, key=lambda cell: -cell.least_accuracy) for name, own in by_dataset.items()},
        with_domains=with_domains,
        domains={name: sorted(set().union(*(cell.domains for cell in own))) for name, own in with_domains.items()},
        leaderboard=_leaderboard(scored),
        budgets=_reasoned_with_quick(scored),
        personas=_personas_with_plain(scored),
        forecast=[cell for cell in scored if cell.forecast is not None and not cell.error and not cell.rerun],
        has_prices=any(cell.price is not None for cell in result.cells),
        listings=[listing for listing in listings if listing.items],
    )
