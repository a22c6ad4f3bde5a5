"""Read each row's verdict and label as numbers, from a sweep's stored replies or from a table that has both."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from precog.core.errors import InputError, shown
from precog.core.parsing.verdict_words import SIDES
from precog.core.statistics import Flags, Floats, Ints
from precog.core.tables.reading import Row, stream_table
from precog.engines.calls.caller import Caller
from precog.judging.cells.cell import Cell
from precog.judging.cells.judgments import PENDING
from precog.judging.cells.runner import CellRunner
from precog.judging.cells.tally import as_verdicts
from precog.judging.correction.sampling import DrawnLabels, exported_sampling, last_spelling, sampling_of
from precog.judging.datasets.guesses import with_chat_logs
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.datasets.label_files import JoinedLabels, join_labels
from precog.judging.prompting.modes import TRUTHS, Mode, mode_named
from precog.judging.rows.columns import check_columns
from precog.judging.rows.items import Item, author, read_item
from precog.judging.rows.literals import verbatim
from precog.judging.rows.sources import DatasetSource, source_of
from precog.judging.sweep.build import read_item_sets
from precog.judging.sweep.file import Sweep, read_sweep
from precog.judging.sweep.grid import grid
from precog.judging.sweep.studies import one_dataset

_MOST_PENDING = 0.1
_DEVIATIONS_BY_CHANCE = 2.5
_ORACLE_COLUMN = "oracle_label"
# An export names a judge's columns after it, and puts `judge_` ahead of a name that the user's table has taken.
_VERDICT_COLUMN = re.compile(r"(?:judge_)*verdict(?: \((?P<judge>.+?), (?P<budget>\d[^,]*), (?P<strategy>.+)\))?")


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
    """Say whether a file is a sweep, and not a table, by its name."""
    return path.suffix.lower() in (".yaml", ".yml")


def rows_to_draw_from(path: Path, dataset: str | None, columns: dict[str, str]) -> tuple[DatasetSource, Mode]:
    """Return the rows of a sweep's data set or of a table, and their mode. No judge need have run on a sweep."""
    if not is_sweep(path):
        return table_source(path, columns)
    with Caller(is_dry_run=True) as caller:
        _, items = sweep_items(path, dataset, caller, None, blind=True)
    return items.source, items.mode


def sweep_items(
    path: Path, dataset: str | None, caller: Caller, labels: Path | None, blind: bool
) -> tuple[Sweep, ItemSet]:
    """Return a sweep that is cut down to one data set, and that data set's items.

    `labels` takes the place of the data set's `label_file`. With `blind`, that file needn't exist yet.
    """
    sweep = read_sweep(path)
    spec = one_dataset(sweep, dataset, path)
    if labels or blind:
        spec = spec.model_copy(update={"label_file": str(labels.absolute()) if labels else None})
    strategies = [
        strategy.model_copy(update={"datasets": None})
        for strategy in sweep.strategies
        if not strategy.datasets or spec.label in strategy.datasets
    ]
    sweep = sweep.model_copy(update={"datasets": [spec], "strategies": strategies})
    return sweep, read_item_sets(sweep, path, caller)[0]


def from_sweep(path: Path, dataset: str | None, caller: Caller, labels: Path | None) -> JudgedRows:
    """Return the labels of a sweep's data set, and the verdicts of each cell that has run on it."""
    sweep, items = sweep_items(path, dataset, caller, labels, blind=False)
    try:
        cells, _ = grid(sweep, [items], path.parent, caller)
    except InputError as error:
        raise InputError(f"{path}, strategies: {error}") from None
    (spec,) = sweep.datasets
    judged = unjudged(items.source, map(items.item, range(len(items))), items.mode, items.joined)
    verdicts = {}
    warnings = list(items.warnings)
    has_budgets = len({cell.budget_label for cell in cells}) > 1
    for cell in cells:
        found = _cell_verdicts(cell, caller, ~np.isnan(judged.labels))
        if found is None:
            warnings.append(f"{cell.label} is unfinished, and was left out")
        else:
            verdicts[_judge_name(cell.judge, cell.budget_label, cell.strategy_label, has_budgets)] = found
    if not verdicts:
        raise InputError(f"{path}: no judge has been through all of {items.name}; run `precog judge run {path}` first")
    return replace(
        judged,
        verdicts=verdicts,
        warnings=warnings,
        is_oracle_labelled=judged.is_oracle_labelled or spec.labels == "oracle",
    )


def unjudged(source: DatasetSource, items: Iterable[Item], mode: Mode, joined: JoinedLabels | None) -> JudgedRows:
    """Return a data set's labels, and what tells whether they are a sample of its rows. It has no verdicts yet."""
    sampling = sampling_of(joined) if joined else exported_sampling(source)
    sampled = sampling.labels if sampling else {}
    drawn = sampling.drawn if sampling else None
    labels = []
    cut_off = []
    clusters = []
    authors = []
    domains = []
    is_oracle_labelled = False
    for place, (row, item) in enumerate(zip(source, items, strict=True)):
        if "label" in sampled.get(place, ()):
            item = item._replace(label=sampled[place]["label"])
        with row.blamed():
            label = _mean([part.target for part in mode.parts(item)], mode)
        # Beside a drawn sample, the data set's own labels may be of any rows, and would spoil its randomness.
        labels.append(np.nan if drawn and place not in sampled else label)
        cut_off.append(mode.name != "pairwise" and row.get("finish") == "length")
        clusters.append(hash(item.cluster))
        authors.append(author(row))
        domains.append(item.domain)
        # These are the marks of `precog judge answer`, which has the oracle label whatever has a reference.
        is_oracle_labelled |= bool(row.get("finish") and row.get("student") and item.text("reference"))
    return JudgedRows(
        mode=mode,
        verdicts={},
        labels=np.array(labels),
        listed=np.isin(np.arange(len(labels)), sampling.listed if sampling else []),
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


def _judge_name(judge: str, budget: str, strategy: str, has_budgets: bool) -> str:
    parts = [judge]
    if has_budgets:
        parts.append(f"{budget} tokens")
    if strategy != "single":
        parts.append(strategy)
    return ", ".join(parts)


def _cell_verdicts(cell: Cell, caller: Caller, labelled: Flags) -> Floats | None:
    """Return a cell's verdict on each row, or `None` if it is unfinished."""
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
    """Say whether too many verdicts are missing, or too few of the missing ones are of labelled rows.

    A few calls may always fail. But a race judges only labelled rows, which then stand for no others.
    """
    expected = pending.mean() * labelled.sum()
    return bool(
        pending.mean() > _MOST_PENDING or pending[labelled].sum() < expected - _DEVIATIONS_BY_CHANCE * np.sqrt(expected)
    )


def _mean(values: list[float | None], mode: Mode) -> float:
    """Return an item's verdict or label as the mean over its parts, or NaN if no part has one."""
    known = [value for value in values if value is not None]
    if not known:
        return np.nan
    return fmean(as_verdicts(np.array(known), mode) if mode.rubric else known)


def table_source(path: Path, columns: dict[str, str]) -> tuple[DatasetSource, Mode]:
    """Return the rows of a table of verdicts, and their mode, which the verdicts tell too."""
    check_columns(columns, ["verdict"])
    names = list(_exported_columns(path, columns).values()) or [columns.get("verdict", "verdict")]
    source = source_of(stream_table(path, [(*names, "response", "response_a")]), path, columns)
    is_pairs = any(_is_pair(row, names) for row in source)
    return with_chat_logs(source), mode_named("pairwise" if is_pairs else "criteria", None, None)


def _is_pair(row: Row, verdict_columns: list[str]) -> bool:
    return "response_a" in row.values or any(verbatim(row.get(name)).lower() in SIDES for name in verdict_columns)


def _exported_columns(path: Path, columns: dict[str, str]) -> dict[str, str]:
    """Return the column of each judge's verdicts, if precog exported this table and the user names no other."""
    if "verdict" in columns:
        return {}
    headers: list[str] = []
    # A table that can't be read is reported when it is read in full.
    with suppress(InputError, StopIteration):
        headers = [str(name) for name in next(stream_table(path, [])).original]
    found = [match for match in map(_VERDICT_COLUMN.fullmatch, headers) if match and _status_column(match[0], headers)]
    named = [match for match in found if match["judge"]]
    if not named:
        return {path.name: found[-1][0]} if found else {}
    has_budgets = len({match["budget"] for match in named}) > 1
    return {_judge_name(match["judge"], match["budget"], match["strategy"], has_budgets): match[0] for match in named}


def _status_column(verdict_column: str, headers: list[str]) -> str | None:
    return last_spelling("status" + verdict_column.partition("verdict")[2], headers)


def from_table(path: Path, columns: dict[str, str], labels: Path | None) -> JudgedRows:
    """Return a table's labels and its `verdict` column, or each judge's in an export of several."""
    source, mode = table_source(path, columns)
    joined = join_labels(source, labels, mode) if labels else None
    if joined:
        source = joined.source
    by_oracle = "label" not in columns and _ORACLE_COLUMN in source.row(0).values
    items = (_table_item(row, by_oracle, number) for number, row in enumerate(source, 1))
    judged = unjudged(source, items, mode, joined)
    exported = _exported_columns(path, columns)
    headers = [str(name) for name in source.row(0).original]
    verdicts = {}
    warnings = list(judged.warnings)
    for judge, column in (exported or {path.name: "verdict"}).items():
        status = _status_column(column, headers) if exported else None
        found = np.array([_verdict(row, column, mode) for row in source], dtype=float)
        pending = np.array([row.get(status) in PENDING for row in source]) if status else None
        if pending is not None and _is_unfinished(pending, ~np.isnan(judged.labels)):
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


def _table_item(row: Row, by_oracle: bool, number: int) -> Item:
    """Return a row's item. As in the sweep that was exported, the oracle's label comes before the row's own."""
    item = read_item(row, number)
    with row.blamed():
        return item._replace(label=row.text(_ORACLE_COLUMN) or item.label) if by_oracle else item


def _verdict(row: Row, column: str, mode: Mode) -> float | None:
    with row.blamed():
        word = row.text(column)
        if word is None:
            return None
        values = SIDES if mode.name == "pairwise" else TRUTHS
        if word.lower() not in values:
            choices = "A, B or tie" if mode.name == "pairwise" else "true or false"
            raise InputError(f"{column} is {shown(word)}; write {choices}, or leave it empty")
        return values[word.lower()]
