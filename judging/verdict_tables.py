"""Each row's verdict and label as numbers, from a sweep's stored replies or from a table that has both."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from precog.core.errors import InputError, shown
from precog.core.statistics import Flags, Floats, Ints
from precog.core.tables import Row, column_key, stream_table
from precog.core.verdict_words import NO, SIDES, YES
from precog.engines.caller import Caller
from precog.judging.answers import Answering
from precog.judging.bench import Bench
from precog.judging.cells import Cell
from precog.judging.grid import grid
from precog.judging.item_sets import ItemSet
from precog.judging.items import author, check_columns, read_item
from precog.judging.judgments import PENDING
from precog.judging.label_files import Joined, join_labels
from precog.judging.layout import read_item_sets
from precog.judging.modes import Mode, mode_named
from precog.judging.progress import Silent
from precog.judging.sources import Source
from precog.judging.spool import Spool
from precog.judging.studies import one_dataset
from precog.judging.sweep_file import Sweep, read_sweep
from precog.judging.tally import as_verdicts

_MOST_PENDING = 0.1


@dataclass(frozen=True)
class VerdictTable:
    """1 accepts, rates good or prefers A. NaN is no verdict, or no label."""

    judge: str
    mode: Mode
    verdicts: Floats
    labels: Floats
    clusters: Ints
    authors: list[str | None]
    warnings: list[str]


def is_sweep(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def sweep_items(
    path: Path, dataset: str | None, caller: Caller, labels: Path | None, blind: bool
) -> tuple[Sweep, ItemSet]:
    """`labels` takes the place of the data set's `label_file`. With `blind`, that file needn't exist yet."""
    sweep = read_sweep(path)
    spec = one_dataset(sweep, dataset, path)
    if labels or blind:
        spec = spec.model_copy(update={"label_file": str(labels.absolute()) if labels else None})
    strategies = [
        s.model_copy(update={"datasets": None}) for s in sweep.strategies if spec.label in (s.datasets or [spec.label])
    ]
    sweep = sweep.model_copy(update={"datasets": [spec], "strategies": strategies})
    return sweep, read_item_sets(sweep, path, Answering(caller, Silent()))[0]


def from_sweep(path: Path, dataset: str | None, caller: Caller, labels: Path | None) -> list[VerdictTable]:
    """One for each cell that has run."""
    sweep, items = sweep_items(path, dataset, caller, labels, blind=False)
    try:
        cells, _ = grid(sweep, [items], path.parent, caller)
    except InputError as error:
        raise InputError(f"{path}, strategies: {error}") from None
    rows = map(items.item, range(len(items)))
    figures = [(_mean([p.target for p in items.mode.parts(item)], items.mode), hash(item.cluster)) for item in rows]
    truth, clusters = np.array([label for label, _ in figures]), np.array([cluster for _, cluster in figures])
    truth, authors = _only_drawn(truth, items.joined), [*map(author, items.source)]
    by_cell = {cell: _judged(cell, caller, ~np.isnan(truth)) for cell in cells}
    if not (done := {cell: verdicts for cell, verdicts in by_cell.items() if verdicts is not None}):
        raise InputError(f"{path}: no judge has been through all of {items.name}; run `precog judge run {path}` first")
    warnings = list(items.warnings)
    warnings += [f"{cell.label} is unfinished, and was left out" for cell in cells if cell not in done]
    return [
        VerdictTable(_name(cell, cells), items.mode, verdicts, truth, clusters, authors, warnings)
        for cell, verdicts in done.items()
    ]


def _name(cell: Cell, cells: list[Cell]) -> str:
    budget = [f"{cell.budget_label} tokens"] * (len({other.budget_label for other in cells}) > 1)
    return ", ".join([cell.judge, *budget, *[cell.strategy_label] * (cell.strategy != "single")])


def _judged(cell: Cell, caller: Caller, labelled: Flags) -> Floats | None:
    """A few calls may always fail. But a race judges only labelled rows, which then stand for no others."""
    verdicts, pending, count = [], np.zeros(len(labelled), dtype=bool), 0
    for outcome in Bench(cell, caller).outcomes(range(len(cell.items))):
        verdicts.append(_mean([judgment.value for judgment in outcome.judgments], cell.items.mode))
        pending[outcome.place] = any(judgment.status in PENDING for judgment in outcome.judgments)
        if (count := count + int(pending[outcome.place])) > _MOST_PENDING * len(cell.items):
            return None
    expected = pending.mean() * labelled.sum()
    return None if pending[labelled].sum() < expected - 2.5 * np.sqrt(expected) else np.array(verdicts)


def _mean(values: list[float | None], mode: Mode) -> float:
    known = [value for value in values if value is not None]
    return (
        (float(as_verdicts(np.array(known), mode).mean()) if mode.rubric else sum(known) / len(known))
        if known
        else np.nan
    )


def _only_drawn(labels: Floats, joined: Joined | None) -> Floats:
    """Beside a drawn sample, the data set's own labels may be of any rows, and would spoil its randomness."""
    if joined is None or not joined.is_drawn:
        return labels
    return np.where(np.isin(np.arange(len(labels)), list(joined.source.labels)), labels, np.nan)


def table_source(path: Path, columns: dict[str, str]) -> tuple[Source, Mode]:
    """Its verdicts tell whether it holds pairs."""
    check_columns(dict(columns), ["verdict"])
    spool, name, is_pairs = Spool(), columns.get("verdict", "verdict"), False
    headers = set[str]()
    for row in stream_table(path, [(name, "response", "response_a")]):
        with row.blamed():
            spool.append([row.place, row.original])
            is_pairs = is_pairs or "response_a" in row.values or (row.text(name) or "").lower() in SIDES
        headers.update(row.values)
    if not len(spool):
        raise InputError(f"{path}: no rows; give at least one")
    if absent := next((own for own in columns.values() if column_key(own) not in headers), None):
        raise InputError(f"{path}: no column named {shown(absent)}; choose from {', '.join(sorted(headers))}")
    return Source(spool, dict(columns), len(spool), path), mode_named(
        "pairwise" if is_pairs else "criteria", None, None
    )


def from_table(path: Path, columns: dict[str, str], labels: Path | None) -> VerdictTable:
    source, mode = table_source(path, columns)
    joined = join_labels(source, labels, mode) if labels else None
    verdicts, truth, clusters, authors = [], [], [], []
    for place, row in enumerate(joined.source if joined else source):
        item = read_item(row, place + 1, (), ())
        with row.blamed():
            verdicts.append(_verdict(row, mode))
            truth.append(mode.parts(item)[0].target)
        clusters.append(hash(item.cluster))
        authors.append(author(row))
    if all(verdict is None for verdict in verdicts):
        raise InputError(f"{path}: no row has a verdict; name its column with --column verdict=NAME, or give the sweep")
    said, known = np.array(verdicts, dtype=float), _only_drawn(np.array(truth, dtype=float), joined)
    return VerdictTable(path.name, mode, said, known, np.array(clusters), authors, joined.warnings if joined else [])


def _verdict(row: Row, mode: Mode) -> float | None:
    words = SIDES if mode.name == "pairwise" else {word: float(word in YES) for word in YES | NO}
    if (word := row.text("verdict")) is not None and word.lower() not in words:
        choices = "A, B or tie" if mode.name == "pairwise" else "true or false"
        raise InputError(f"verdict is {shown(word)}; write {choices}, or leave it empty")
    return None if word is None else words[word.lower()]
