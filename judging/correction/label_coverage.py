"""Find which rows the labels can speak for. Whatever they can't speak for may be right or wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from precog.core.statistics import Flags, Floats
from precog.judging.correction.sampling import DrawnLabels
from precog.judging.correction.verdict_tables import JudgedRows
from precog.judging.datasets.randomness import effective_draws, is_lopsided, rows_reached

# Nobody samples this much of a table, so the rows that lack a label were passed over.
_NEARLY_ALL = 0.75
_MOST_KINDS = 20
# These compare the widths, as shares, that intervals would have. Sampling error is given more than its usual weight.
_COST_OF_FEW = 3.0
_AS_GOOD = 0.02
_DRAW = "label a random sample from --draw"


@dataclass(frozen=True)
class Coverage:
    """The `sampled` rows are a random sample of the `covered` ones. Some of them may lack a label."""

    covered: Flags
    sampled: Flags
    warnings: list[str] = field(default_factory=list)


def coverage_of(judged: JudgedRows, rows: Flags) -> Coverage:
    """Return which of these rows the labels speak for, with a warning for each gap. None of them may be cut off."""
    labelled = rows & ~np.isnan(judged.labels)
    if not labelled.any() or np.array_equal(labelled, rows):
        return Coverage(rows, labelled)
    if judged.drawn is None:
        return _of_own_labels(judged, rows, labelled)
    drawn = _of_drawn_labels(judged, judged.drawn, rows)
    if judged.drawn.order.is_certain:
        return drawn
    return _unless_lopsided(judged, drawn, "draw a new sample with --draw, into another file")


def _of_drawn_labels(judged: JudgedRows, drawn: DrawnLabels, rows: Flags) -> Coverage:
    places = drawn.order.places[~judged.cut_off[drawn.order.places]]
    is_listed = judged.listed[places]
    length = _telling_length(~np.isnan(judged.labels[places]), is_listed)
    sampled = rows & np.isin(np.arange(len(rows)), places[:length])
    lacking = sampled & np.isnan(judged.labels)
    warnings = []
    if skipped := int(np.sum(lacking & judged.listed)):
        warnings.append(
            f"{skipped:,} rows of {drawn.name} were skipped among the labelled ones, and may be right or wrong;"
            " label them to narrow the interval"
        )
    # A sample that has just been topped up lacks only its labels, and needs no further rows.
    is_topped_up = skipped > 0 and is_listed[: _telling_length(is_listed, is_listed)].all()
    absent = int(np.sum(lacking & ~judged.listed))
    if absent and not is_topped_up:
        mend = f"Top it up with --draw {drawn.size} -o {drawn.path}, and label the rows that this adds"
        if drawn.path is None:
            mend = "Top it up with --draw on the sweep, label the rows that this adds, and export again"
        warnings.append(
            f"{drawn.name} is no random sample of these rows: a draw of {sampled.sum():,} would now hold {absent:,}"
            f" that it lacks. They are new or changed, or were taken out of it, and may be right or wrong. {mend}"
        )
    return Coverage(rows, sampled, warnings)


def _telling_length(is_labelled: Flags, is_listed: Flags) -> int:
    """Return how many rows from the top of the order of the draw make the sample.

    It usually runs to the last label. But a sample that was topped up also has labels from further down, of the old
    rows alone, and reading on to those would only add gaps.
    """
    to_last_label = is_labelled[: np.flatnonzero(is_labelled)[-1] + 1]
    lengths = np.arange(1, len(to_last_label) + 1)
    widths = np.cumsum(~to_last_label) / lengths + _COST_OF_FEW / np.sqrt(lengths)
    best = int(np.argmin(np.where(to_last_label, widths, np.inf))) + 1
    first_gap = int(np.argmin(is_labelled))
    if 0 < first_gap <= best and not is_listed[first_gap] and widths[first_gap - 1] <= widths[best - 1] + _AS_GOOD:
        return first_gap
    # Stopping early where the gaps go on at the same rate would pick out a lucky run.
    thins_out = is_lopsided(lengths <= best, best, to_last_label.astype(float), tries=1)
    return best if thins_out else len(to_last_label)


def _of_own_labels(judged: JudgedRows, rows: Flags, labelled: Flags) -> Coverage:
    """Return the coverage of labels that precog didn't draw, and so must check for randomness."""
    blank = int(np.sum(rows & ~labelled))
    if judged.is_oracle_labelled:
        warning = (
            f"the oracle could not label {blank:,} rows, which may be right or wrong; label them yourself, or {_DRAW}"
        )
        return Coverage(rows, rows, [warning])
    if labelled.sum() >= _NEARLY_ALL * rows.sum():
        warning = f"{blank:,} rows were skipped among the labelled ones, and may be right or wrong; label them"
        return Coverage(rows, rows, [warning])

    sampled = labelled | (rows & judged.listed)
    covered = rows.copy()
    covered[rows] = rows_reached(sampled[rows], effective_draws(sampled[rows], judged.clusters[rows]))
    warnings = []
    if beyond := int(np.sum(rows & ~covered)):
        warnings.append(
            f"the labels are no random sample of all the rows: {beyond:,} rows lie in stretches without any,"
            f" and may be right or wrong; {_DRAW}"
        )
    if skipped := int(np.sum(sampled & ~labelled)):
        warnings.append(
            f"{skipped:,} rows of the label file were skipped or have changed, and may be right or wrong;"
            " label them to narrow the interval"
        )
    return _unless_lopsided(judged, Coverage(covered, sampled, warnings), _DRAW)


def _unless_lopsided(judged: JudgedRows, coverage: Coverage, mend: str) -> Coverage:
    """Return the coverage, unless the sampled rows differ from the others. Such rows speak only for themselves."""
    chosen = coverage.sampled[coverage.covered]
    if not chosen.any():
        return coverage
    draws = effective_draws(chosen, judged.clusters[coverage.covered])
    way_down = np.linspace(0, 1, len(chosen))
    traits = [*_traits(judged, coverage.covered), ("the mean way down the file", way_down)]
    for name, values in traits:
        if is_lopsided(chosen, draws, values, len(traits)):
            warning = (
                f"the labels are no random sample: {name} is {values[chosen].mean():.0%} on the labelled rows but"
                f" {values.mean():.0%} on all. The other rows may be right or wrong; {mend}"
            )
            return Coverage(coverage.sampled, coverage.sampled, [warning])
    return coverage


def resembles_the_rest(judged: JudgedRows, some: Flags, rows: Flags) -> bool:
    """Say whether `some` of these rows are like all of them in their verdicts, students and domains."""
    chosen = some[rows]
    draws = effective_draws(chosen, judged.clusters[rows])
    traits = list(_traits(judged, rows))
    return not any(is_lopsided(chosen, draws, values, len(traits)) for _, values in traits)


def _traits(judged: JudgedRows, rows: Flags) -> Iterator[tuple[str, Floats]]:
    """Yield the name and the values of each trait in which a random sample would resemble these rows."""
    for judge, verdicts in judged.verdicts.items():
        yield f"the pass rate of {judge}", np.nan_to_num(verdicts[rows], nan=0.5)
        if np.isnan(verdicts[rows]).any():
            yield f"the share without a verdict from {judge}", np.isnan(verdicts[rows]).astype(float)
    yield from _kinds(judged.authors, rows)
    yield from _kinds(judged.domains, rows)


def _kinds(names: Sequence[str | None], rows: Flags) -> Iterator[tuple[str, Floats]]:
    column = np.array(names, dtype=object)[rows]
    for name, count in Counter(filter(None, column)).most_common(_MOST_KINDS):
        if count < len(column):
            yield f"the share of {name}", (column == name).astype(float)
