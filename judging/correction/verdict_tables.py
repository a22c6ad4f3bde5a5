"""Each row's verdict and label as numbers, from a sweep's stored replies or from a table that has both."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from precog.core.errors import InputError, shown
from precog.core.parsing.verdict_words import NO, SIDES, YES
from precog.core.statistics import Flags, Floats, Ints
from precog.core.tables.reading import Row, column_key, stream_table
from precog.engines.calls.caller import Caller
from precog.judging.cells.cell import Cell
from precog.judging.cells.judgments import PENDING
from precog.judging.cells.progress import Silent
from precog.judging.cells.runner import CellRunner
from precog.judging.cells.tally import as_verdicts
from precog.judging.config.sweep_file import Sweep, read_sweep
from precog.judging.datasets.draw_order import DrawOrder, draw_order, sample_seed
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.datasets.label_files import JoinedLabels, join_labels, keyed
from precog.judging.prompting.modes import Mode, mode_named
from precog.judging.rows.disk_list import DiskList
from precog.judging.rows.items import Item, author, check_columns, read_item
from precog.judging.rows.sources import DatasetSource
from precog.judging.students.answers import Answering
from precog.judging.sweep.build import read_item_sets
from precog.judging.sweep.grid import grid
from precog.judging.sweep.studies import one_dataset

_MOST_PENDING = 0.1
_ORACLE_COLUMN = "oracle_label"
# An export names a judge's columns after it, and puts `judge_` ahead of a name that the user's table has taken.
_VERDICT_COLUMN = re.compile(r"(?:judge_)*verdict(?: \((?P<judge>.+?), (?P<budget>\d[^,]*), (?P<strategy>.+)\))?")


@dataclass(frozen=True)
class DrawnLabels:
    """A sample that precog drew, of `size` rows."""

    path: Path
    size: int
    order: DrawOrder


@dataclass(frozen=True)
class JudgedRows:
    """A data set's verdicts and labels. 1 accepts, rates good or prefers A. NaN is no verdict, or no label."""

    mode: Mode
    verdicts: dict[str, Floats]
    """By judge."""
    labels: Floats
    listed: Flags
    """The rows that a label file put up for labelling, whether or not they have a label."""
    cut_off: Flags
    """The responses that ended at their token limit."""
    clusters: Ints
    authors: list[str | None]
    domains: list[str | None]
    drawn: DrawnLabels | None
    is_oracle_labelled: bool
    stale: int
    """So many labels were of responses that have changed since."""
    total: int
    """The rows of the whole file, of which a sweep's `limit` may have left some out."""
    is_random: bool
    """Whether the rows that were read stand for the file. Its first rows don't."""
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


def from_sweep(path: Path, dataset: str | None, caller: Caller, labels: Path | None) -> JudgedRows:
    """Read the verdicts of each cell that has run."""
    sweep, items = sweep_items(path, dataset, caller, labels, blind=False)
    try:
        cells, _ = grid(sweep, [items], path.parent, caller)
    except InputError as error:
        raise InputError(f"{path}, strategies: {error}") from None
    (spec,) = sweep.datasets
    judged = unjudged(items.source, map(items.item, range(len(items))), items.mode, items.joined)
    verdicts = {}
    warnings = list(items.warnings)
    for cell in cells:
        if (found := _judged(cell, caller, ~np.isnan(judged.labels))) is None:
            warnings.append(f"{cell.label} is unfinished, and was left out")
        else:
            verdicts[_name(cell, cells)] = found
    if not verdicts:
        raise InputError(f"{path}: no judge has been through all of {items.name}; run `precog judge run {path}` first")
    return replace(
        judged,
        verdicts=verdicts,
        warnings=warnings,
        is_oracle_labelled=judged.is_oracle_labelled or spec.labels == "oracle",
    )


def unjudged(source: DatasetSource, items: Iterable[Item], mode: Mode, joined: JoinedLabels | None) -> JudgedRows:
    """Read a data set's labels, and what tells whether they are a sample of its rows."""
    labels, cut_off, clusters, authors, domains = [], [], [], [], []
    is_oracle_labelled = False
    for row, item in zip(source, items, strict=True):
        with row.blamed():
            labels.append(_mean([part.target for part in mode.parts(item)], mode))
        cut_off.append(mode.name != "pairwise" and row.get("finish") == "length")
        clusters.append(hash(item.cluster))
        authors.append(author(row))
        domains.append(item.domain)
        # These are the marks of `precog judge answer`, which has the oracle label whatever has a reference.
        is_oracle_labelled |= bool(row.get("finish") and row.get("student") and item.text("reference"))
    truth = np.array(labels)
    drawn = _drawn(joined) if joined and joined.is_drawn else None
    if joined and drawn:
        # Beside a drawn sample, the data set's own labels may be of any rows, and would spoil its randomness.
        truth[~np.isin(np.arange(len(truth)), list(joined.source.labels))] = np.nan
    return JudgedRows(
        mode=mode,
        verdicts={},
        labels=truth,
        listed=np.isin(np.arange(len(truth)), _listed(joined) if joined else []),
        cut_off=np.array(cut_off),
        clusters=np.array(clusters),
        authors=authors,
        domains=domains,
        drawn=drawn,
        is_oracle_labelled=is_oracle_labelled,
        stale=len(joined.stale) if joined else 0,
        total=source.total,
        is_random=source.is_random or len(source) >= source.total,
        warnings=joined.warnings if joined else [],
    )


def _drawn(joined: JoinedLabels) -> DrawnLabels:
    keys = list(keyed(joined.source))
    order = draw_order(keys, sample_seed(joined.rows) or 0, joined.rows, joined.matches)
    return DrawnLabels(joined.path, len(joined.rows), order)


def _listed(joined: JoinedLabels) -> list[int]:
    matches = [match for match in joined.matches if match]
    if joined.is_drawn:
        return [match.place for match in matches if not match.is_stale]
    if [match.place for match in matches] == list(range(len(joined.source))):
        # A copy of the whole table singles out no row, but for those whose label no longer holds.
        return joined.stale
    # The rows below the last label are still to be labelled, and were not skipped.
    labelled = {*joined.source.labels, *joined.stale}
    while matches and matches[-1].place not in labelled:
        matches.pop()
    return [match.place for match in matches]


def _name(cell: Cell, cells: list[Cell]) -> str:
    has_budgets = len({other.budget_label for other in cells}) > 1
    return _judge_name(cell.judge, cell.budget_label if has_budgets else None, cell.strategy_label)


def _judge_name(judge: str, budget: str | None, strategy: str) -> str:
    parts = [judge]
    if budget:
        parts.append(f"{budget} tokens")
    if strategy != "single":
        parts.append(strategy)
    return ", ".join(parts)


def _judged(cell: Cell, caller: Caller, labelled: Flags) -> Floats | None:
    verdicts = []
    pending = np.zeros(len(labelled), dtype=bool)
    pending_count = 0
    for outcome in CellRunner(cell, caller).outcomes(range(len(cell.items))):
        verdicts.append(_mean([judgment.value for judgment in outcome.judgments], cell.items.mode))
        pending[outcome.place] = any(judgment.status in PENDING for judgment in outcome.judgments)
        pending_count += int(pending[outcome.place])
        if pending_count > _MOST_PENDING * len(cell.items):
            return None
    return None if _is_unfinished(pending, labelled) else np.array(verdicts)


def _is_unfinished(pending: Flags, labelled: Flags) -> bool:
    """A few calls may always fail. But a race judges only labelled rows, which then stand for no others."""
    expected = pending.mean() * labelled.sum()
    return bool(pending.mean() > _MOST_PENDING or pending[labelled].sum() < expected - 2.5 * np.sqrt(expected))


def _mean(values: list[float | None], mode: Mode) -> float:
    known = [value for value in values if value is not None]
    return (
        (float(as_verdicts(np.array(known), mode).mean()) if mode.rubric else sum(known) / len(known))
        if known
        else np.nan
    )


def table_source(path: Path, columns: dict[str, str]) -> tuple[DatasetSource, Mode]:
    """Read a table of verdicts, which also tell whether it holds pairs."""
    check_columns(dict(columns), ["verdict"])
    exported = {} if "verdict" in columns else _exported_columns(path)
    names = list(exported.values()) or [columns.get("verdict", "verdict")]
    spool = DiskList()
    is_pairs = False
    headers = set[str]()
    for row in stream_table(path, [(*names, "response", "response_a")]):
        with row.blamed():
            spool.append([row.place, row.original])
            names_a_side = any((row.text(name) or "").lower() in SIDES for name in names)
            is_pairs = is_pairs or names_a_side or "response_a" in row.values
        headers.update(row.values)
    if not len(spool):
        raise InputError(f"{path}: no rows; give at least one")
    if absent := next((own for own in columns.values() if column_key(own) not in headers), None):
        raise InputError(f"{path}: no column named {shown(absent)}; choose from {', '.join(sorted(headers))}")
    mode = mode_named("pairwise" if is_pairs else "criteria", None, None)
    return DatasetSource(spool, dict(columns), len(spool), path), mode


def _exported_columns(path: Path) -> dict[str, str]:
    """The column of each judge's verdicts, if precog exported this table."""
    headers: list[str] = []
    # A table that can't be read is reported when it is read in full.
    with suppress(InputError, StopIteration):
        headers = [str(name) for name in next(stream_table(path, [])).original]
    found = [match for match in map(_VERDICT_COLUMN.fullmatch, headers) if match and _status_column(match[0], headers)]
    if not (named := [match for match in found if match["judge"]]):
        return {path.name: found[-1][0]} if found else {}
    has_budgets = len({match["budget"] for match in named}) > 1
    return {
        _judge_name(match["judge"], match["budget"] if has_budgets else None, match["strategy"]): match[0]
        for match in named
    }


def _status_column(verdict_column: str, headers: Sequence[str]) -> str | None:
    ending = verdict_column.partition("verdict")[2]
    spellings = [name for name in headers if re.fullmatch(rf"(?:judge_)*status{re.escape(ending)}", name)]
    return spellings[-1] if spellings else None


def from_table(path: Path, columns: dict[str, str], labels: Path | None) -> JudgedRows:
    """Read a table's `verdict` column, or each judge's in an export of several."""
    source, mode = table_source(path, columns)
    joined = join_labels(source, labels, mode) if labels else None
    if joined:
        source = joined.source
    by_oracle = "label" not in columns and _ORACLE_COLUMN in source.row(0).values
    items = (_table_item(source, place, by_oracle) for place in range(len(source)))
    judged = unjudged(source, items, mode, joined)
    exported = {} if "verdict" in columns else _exported_columns(path)
    headers = [str(name) for name in source.row(0).original]
    verdicts = {}
    warnings = list(judged.warnings)
    for judge, column in (exported or {path.name: "verdict"}).items():
        status = _status_column(column, headers) if exported else None
        found = np.array([_verdict(row, column, mode) for row in source], dtype=float)
        if status and _is_unfinished(
            np.array([row.get(status) in PENDING for row in source]), ~np.isnan(judged.labels)
        ):
            warnings.append(f"{judge} is unfinished, and was left out")
        elif np.isnan(found).all():
            warnings.append(f"{judge} gave no verdict, and was left out")
        else:
            verdicts[judge] = found
    if not verdicts and exported:
        raise InputError(f"{path}: no judge has been through all its rows; finish the run, and export it again")
    if not verdicts:
        raise InputError(f"{path}: no row has a verdict; name its column with --column verdict=NAME, or give the sweep")
    is_oracle_labelled = judged.is_oracle_labelled or by_oracle
    return replace(judged, verdicts=verdicts, warnings=warnings, is_oracle_labelled=is_oracle_labelled)


def _table_item(source: DatasetSource, place: int, by_oracle: bool) -> Item:
    """As in the sweep that was exported, the oracle's label stands unless a file of labels overrules it."""
    row = source.row(place)
    item = read_item(row, place + 1, (), ())
    if not by_oracle or place in source.labels:
        return item
    with row.blamed():
        return item._replace(label=row.text(_ORACLE_COLUMN) or item.label)


def _verdict(row: Row, column: str, mode: Mode) -> float | None:
    with row.blamed():
        if (word := row.text(column)) is None:
            return None
        if mode.name == "pairwise" and word.lower() in SIDES:
            return SIDES[word.lower()]
        if mode.name != "pairwise" and (word.lower() in YES or word.lower() in NO):
            return float(word.lower() in YES)
        choices = "A, B or tie" if mode.name == "pairwise" else "true or false"
        raise InputError(f"{column} is {shown(word)}; write {choices}, or leave it empty")
