"""A sweep's page and its exported rows, worked out again from the cached replies. Nothing is called."""

import re
from pathlib import Path

from precog.core.errors import InputError
from precog.core.io.outputs import check_output, write_output
from precog.core.io.pages import check_page_path
from precog.core.tables.writing import check_table_suffix
from precog.engines.calls.caller import Caller
from precog.judging.cells.results import SweepResult
from precog.judging.cells.runs import CellRun
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.reports.exports import export
from precog.judging.reports.page import Examples, page
from precog.judging.sweep.build import build_sweep, check_destinations
from precog.planning.sweeps.cell_ledger import CellLedger, with_forecast
from precog.planning.sweeps.service import summary

_MOST_EXAMPLES = 200
_FEWEST_EXAMPLES = 20
_EXAMPLES_A_PAGE = 4000


def report_sweep(path: Path, output: Path, table: Path | None, shown: int | None) -> tuple[SweepResult, list[Path]]:
    """Write a sweep's page to `output` and its rows to `table`, and return its result and the files written.

    The page has `shown` items behind each cell. With several data sets, each gets a table of its own.
    """
    if table:
        check_table_suffix(table)
    with Caller(is_dry_run=True) as caller:
        sweep = build_sweep(path, caller)
        cell_ledger = CellLedger(caller)
        tables = _table_paths(table, sweep.item_sets) if table else {}
        check_destinations([output, *tables.values()], sweep.files)
        check_page_path(output)
        for destination in tables.values():
            check_output(destination)
        if shown is None:
            shown = max(_FEWEST_EXAMPLES, min(_MOST_EXAMPLES, _EXAMPLES_A_PAGE // len(sweep.cells)))
        results = []
        examples = [Examples(cell.items.mode, shown) for cell in sweep.cells]
        for cell, kept in zip(sweep.cells, examples, strict=True):
            run = CellRun(cell, caller, len(cell.items))
            run.judge(range(len(cell.items)), kept.add)
            results.append(with_forecast(run.finish(), cell_ledger.standing(cell)))
        if not any(result.calls or "abstained" in result.statuses for result in results):
            raise InputError(f"{path}: none of its replies is stored; run `precog judge run {path}` first")
        unfinished = sum(bool(result.error) for result in results)
        note = f"{unfinished:,} cells are unfinished; `precog judge run` without --race completes them"
        result = summary(sweep, results, caller, [note] if unfinished else [])
        write_output(output, page(path.name, result, examples).encode("utf-8", "replace"))
        for items, destination in tables.items():
            export(items, [cell for cell in sweep.cells if cell.items is items], caller, destination)
    return result, [output, *tables.values()]


def _table_paths(table: Path, item_sets: list[ItemSet]) -> dict[ItemSet, Path]:
    if len(item_sets) == 1:
        return {item_sets[0]: table}
    names = [re.sub(r"\W+", "-", Path(items.name).stem)[:40] for items in item_sets]
    names = [f"{name}-{number}" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]
    return {items: table.with_stem(f"{table.stem}-{name}") for items, name in zip(item_sets, names, strict=True)}
