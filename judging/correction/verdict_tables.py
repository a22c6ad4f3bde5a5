"""Read each row's verdict and label as numbers, from a job's replies or from a table that has both."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from precog.core.errors import InputError
from precog.core.statistics import Flags, Floats, Ints
from precog.engines.calls.caller import Caller
from precog.judging.cells.cell import Cell
from precog.judging.correction.exported_verdicts import exported_verdicts, table_source
from precog.judging.correction.judge_verdicts import JudgeVerdicts, VerdictCollector, mean_verdict
from precog.judging.correction.sampling import DrawnLabels, exported_sampling, sampling_of
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.datasets.label_files import JoinedLabels, join_labels
from precog.judging.prompting.modes import Mode
from precog.judging.rows.items import Item, author, read_item
from precog.judging.rows.sources import DatasetSource
from precog.judging.sweep.build import build_job
from precog.judging.sweep.jobs import Job

_MOST_PENDING = 0.1
_DEVIATIONS_BY_CHANCE = 2.5
_ORACLE_COLUMN = "oracle_label"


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
    has_label_file: bool = False
    """Whether a file of labels was named, here or for the run that was exported. That asks for a correction."""


@dataclass(frozen=True)
class VerdictTable:
    """A data set's rows, with all that its judges said of them, whether or not they have finished."""

    name: str
    source: DatasetSource
    item: Callable[[int], Item]
    """It gives the item at a place."""
    judged: JudgedRows
    judges: list[JudgeVerdicts]

    @cached_property
    def labels(self) -> Floats:
        """Every row's label, though a correction may use only those of a drawn sample."""
        mode = self.judged.mode
        items = map(self.item, range(len(self.source)))
        own = [mean_verdict([part.target for part in mode.parts(item)], mode) for item in items]
        return np.where(np.isnan(self.judged.labels), own, self.judged.labels)


def collected_table(items: ItemSet, collectors: Mapping[Cell, VerdictCollector]) -> VerdictTable:
    """Return a data set with the verdicts that were collected from each of its cells."""
    has_budgets = len({cell.budget_label for cell in collectors}) > 1
    judges = [collector.verdicts(has_budgets) for collector in collectors.values()]
    judged = unjudged(items.source, map(items.item, range(len(items))), items.mode, items.joined)
    judged = replace(
        judged,
        verdicts={judge.name: judge.values for judge in judges},
        warnings=list(items.warnings),
        is_oracle_labelled=judged.is_oracle_labelled or items.by_oracle,
    )
    return VerdictTable(items.name, items.source, items.item, judged, judges)


def stored_table(job: Job) -> VerdictTable:
    """Return a job's only data set with the verdicts that are stored. Nothing is called."""
    with Caller(is_dry_run=True) as caller:
        sweep = build_job(job, caller)
        collectors = {cell: VerdictCollector(cell, keeps_columns=False, is_table=job.is_table) for cell in sweep.cells}
        for collector in collectors.values():
            collector.replay(caller)
    return collected_table(sweep.datasets[0], collectors)


def read_verdict_table(path: Path, columns: Mapping[str, str | None], labels: Path | None) -> VerdictTable:
    """Return a table with its `verdict` column, or with each judge's in an export of several."""
    source, mode = table_source(path, columns)
    judges = exported_verdicts(source, mode)
    joined = join_labels(source, labels, mode) if labels else None
    if joined:
        source = joined.source
    by_oracle = "label" not in columns and _ORACLE_COLUMN in source.row(0).values

    def item_at(place: int) -> Item:
        """As in the sweep that was exported, the oracle's label comes before the row's own."""
        row = source.row(place)
        item = read_item(row, place + 1)
        with row.blamed():
            return item._replace(label=row.text(_ORACLE_COLUMN) or item.label) if by_oracle else item

    judged = unjudged(source, map(item_at, range(len(source))), mode, joined)
    judged = replace(
        judged,
        verdicts={judge.name: judge.values for judge in judges},
        is_oracle_labelled=judged.is_oracle_labelled or by_oracle,
    )
    return VerdictTable(path.name, source, item_at, judged, judges)


def of_finished_judges(table: VerdictTable, to_finish: str) -> JudgedRows:
    """Return the rows with the verdicts of those judges that have been through them. `to_finish` says how to."""
    judged = table.judged
    verdicts = {}
    warnings = list(judged.warnings)
    for judge in table.judges:
        name = judge.cell.label if judge.cell else judge.name
        if _is_unfinished(judge.pending, ~np.isnan(judged.labels)):
            warnings.append(f"{name} is unfinished, and was left out")
        elif np.isnan(judge.values).all() and not judge.cell:
            warnings.append(f"{name} gave no verdict, and was left out")
        else:
            verdicts[judge.name] = judge.values
    if not verdicts and any(judge.pending.any() for judge in table.judges):
        raise InputError(f"no judge has been through all of {table.name}; {to_finish}")
    if not verdicts:
        raise InputError(f"{table.name}: no row has a verdict; name its column with --column verdict=NAME")
    return replace(judged, verdicts=verdicts, warnings=warnings)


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
            label = mean_verdict([part.target for part in mode.parts(item)], mode)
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
        has_label_file=sampling is not None,
    )


def _is_unfinished(pending: Flags, labelled: Flags) -> bool:
    """Say whether too many verdicts are missing, or too few of the missing ones are of labelled rows.

    A few calls may always fail. But a race judges only labelled rows, which then stand for no others.
    """
    expected = pending.mean() * labelled.sum()
    return bool(
        pending.mean() > _MOST_PENDING or pending[labelled].sum() < expected - _DEVIATIONS_BY_CHANCE * np.sqrt(expected)
    )
