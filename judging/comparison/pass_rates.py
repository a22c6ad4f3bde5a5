"""Compute each judge's pass rate, on all the rows and on each group of them, and hold it to a gate."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from precog.core.errors import InputError
from precog.core.statistics import Flags, Floats, wilson_interval
from precog.judging.cells.results import points
from precog.judging.comparison.groups import rows_by_value
from precog.judging.comparison.pairing import PairedVersions
from precog.judging.comparison.results import PassRate
from precog.judging.comparison.wording import TO_CORRECT
from precog.judging.correction.judge_verdicts import JudgeVerdicts
from precog.judging.correction.scores import CorrectedScore, corrected_score, independent_rows
from precog.judging.correction.verdict_tables import JudgedRows, VerdictTable

_DIGITS = 6


def pass_rates(table: VerdictTable, splits: Mapping[str, list[str]]) -> list[PassRate]:
    """Return each judge's pass rate on all the rows, and then on each value of each column in `splits`."""
    return [_pass_rate(table, judge, *group) for judge in table.judges for group in _groups(table, splits)]


def with_lacked_items(rates: Iterable[PassRate], versions: PairedVersions) -> Iterator[PassRate]:
    """Yield the pass rates with each item that a version lacks as a failure at the gate."""
    by_version = {pairing.version: pairing.lacked for pairing in versions.pairings}
    for rate in rates:
        lacked = by_version.get(rate.group or "")
        if lacked is None:
            yield rate
            continue
        gated = rate.gated * lacked.own / (lacked.own + lacked.count)
        yield rate.model_copy(update={"lacked": lacked.count, "gated": round(gated, _DIGITS)})


def _groups(table: VerdictTable, splits: Mapping[str, list[str]]) -> Iterator[tuple[str | None, str | None, Flags]]:
    yield None, None, np.ones(len(table.source), dtype=bool)
    for column, values in splits.items():
        for value, rows in rows_by_value(values):
            yield column, value, rows


def _pass_rate(
    table: VerdictTable, judge: JudgeVerdicts, column: str | None, group: str | None, rows: Flags
) -> PassRate:
    values = judge.whole_values[rows]
    least = np.nan_to_num(values, nan=0)
    most = np.nan_to_num(values, nan=1)
    count = independent_rows(least > 0.5, table.judged.clusters[rows])
    interval = points(wilson_interval(least.mean(), count)[0]), points(wilson_interval(most.mean(), count)[1])
    corrected = corrected_score(table.judged, judge.name, rows)
    is_all_labelled = not np.isnan(table.judged.labels[rows & ~table.judged.cut_off]).any()
    is_corrected = is_all_labelled or (corrected is not None and corrected.score is not None)
    return PassRate(
        dataset=table.name,
        judge=judge.name,
        column=column,
        group=group,
        rows=len(values),
        unjudged=int(np.isnan(values).sum()),
        pass_rate=_share(values),
        interval=None if np.isnan(values).all() else interval,
        criteria={name: _share(own[rows]) for name, own in judge.by_criterion.items()},
        labelled=corrected.labelled if corrected else 0,
        corrected=corrected.score if corrected else None,
        corrected_interval=corrected.interval if corrected else None,
        lacks_correction=table.judged.has_label_file and not is_corrected,
        gated=round(_gated(table.judged, values, rows, corrected), _DIGITS),
    )


def _share(values: Floats) -> float | None:
    return None if np.isnan(values).all() else points(np.nanmean(values))


def _gated(judged: JudgedRows, values: Floats, rows: Flags, corrected: CorrectedScore | None) -> float:
    """Whatever could not be scored counts as a failure, so that leaving out the hard rows gains nothing."""
    labels = judged.labels[rows]
    passes = np.where(judged.cut_off[rows], 0, np.nan_to_num(values))
    if corrected is None:
        # These labels are too few to correct the other rows, but a row that a person failed is no pass.
        return 100 * float(np.fmin(passes, labels).mean())
    if corrected.score is None:
        # Labels that are no random sample can't raise a score, but they can show that the judge flatters it.
        return 100 * float(min(passes.mean(), np.nanmean(labels)))
    unscored = float(np.mean(np.isnan(values) & np.isnan(labels)))
    return max(corrected.score - corrected.unknown / 2, 0) * (1 - unscored)


def check_gate(least: float | None) -> None:
    """Refuse a gate that is no score. A share such as 0.8 would let nearly everything through."""
    if least is not None and not (least == 0 or 1 < least <= 100):
        raise InputError(f"--fail-under is {least:g}; give points of 100, such as 80")


def scores_under(rates: Iterable[PassRate], least: float) -> list[str]:
    """Return a line about each of these scores that is under the gate, or that the given labels can't correct."""
    lines = []
    for rate in rates:
        subject = rate.dataset if rate.column is None else f"{rate.column} {rate.group}"
        lowest = rate.corrected_interval[0] if rate.corrected_interval else 0
        if rate.gated < least:
            basis = f"by {rate.judge} and the labels" if rate.labelled else f"by {rate.judge}"
            lines.append(f"{subject} scores {rate.gated:.4g} {basis}{_failures_of(rate)}, which is under {least:g}")
        elif rate.lacks_correction and lowest < least:
            lines.append(f"{subject} can't be shown to reach {least:g} by {rate.judge}: {TO_CORRECT}")
    return lines


def _failures_of(rate: PassRate) -> str:
    counted = []
    if rate.unjudged:
        counted.append(f"{rate.unjudged:,} unjudged rows")
    if rate.lacked:
        counted.append(f"{rate.lacked:,} of the baseline's items that it lacks")
    return f", with {' and '.join(counted)} as failures" if counted else ""
