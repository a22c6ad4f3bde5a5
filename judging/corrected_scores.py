"""Corrected scores for each judge and each model that it judged. They run from 0 to 100."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from precog.core import statistics
from precog.core.errors import InputError
from precog.core.statistics import Flags
from precog.judging.corrections import Corrected, Count, labels_needed, prediction_powered, rogan_gladen
from precog.judging.verdict_tables import VerdictTable

_FEWEST_LABELS, _FEW_LABELS, _MOST_AUTHORS = 10, 50, 20
_SUSPECT = 3.3  # standard errors; a random sample passes it one time in a thousand


class CorrectedScore(BaseModel):
    judge: str
    student: str | None
    """`None` for all the rows."""
    n: int
    unread: int
    """Rows without a verdict."""
    labelled: int
    judged: float | None
    """What the judge's verdicts alone say."""
    score: float
    interval: tuple[float, float]
    """95%."""
    labels_alone: tuple[float, float] | None
    """The interval without the judge."""
    labels_needed: int | None
    """In all, for the wanted width. `None` if it would take more judged rows."""


class CorrectedScores(BaseModel):
    method: str
    measure: str
    width: float
    scores: list[CorrectedScore]
    warnings: list[str]


def corrected_scores(
    tables: Sequence[VerdictTable], rates: tuple[Count, Count] | None, width: float
) -> CorrectedScores:
    """`rates` are a sensitivity and a specificity that were measured elsewhere."""
    first = tables[0]
    if rates and (len(tables) > 1 or first.mode.name == "pairwise"):
        cause = (
            "pairs have no such rates; label a sample" if len(tables) == 1 else "they are of one judge; leave one in"
        )
        raise InputError(f"--sensitivity and --specificity can't be used here: {cause}")
    if not rates and (labelled := int(np.sum(~np.isnan(first.labels)))) < _FEWEST_LABELS:
        raise InputError(
            f"{labelled} rows have a label, and it takes {_FEWEST_LABELS} or more; draw a sample with --draw 200,"
            " fill it in, and name it with --labels"
        )
    authors, groups = np.array(first.authors, dtype=object), dict[str | None, Flags]()
    groups[None] = np.ones(len(authors), dtype=bool)
    if 1 < len(names := sorted(set(filter(None, first.authors)))) <= _MOST_AUTHORS and first.mode.name != "pairwise":
        groups |= {name: authors == name for name in names}
    scores, warnings = [], list(first.warnings)
    for table in tables:
        for student, rows in groups.items():
            if rates or np.sum(~np.isnan(table.labels[rows])) >= _FEWEST_LABELS:
                scores.append(_score(table, student, rows, rates, width))
            else:
                warnings.append(f"{student} has fewer than {_FEWEST_LABELS} labels, so it has no score of its own")
        warnings += _doubts(table, rates)
    measure = {"pairwise": "won by A", "score": "rated good"}.get(first.mode.name, "accepted")
    method = "Rogan-Gladen" if rates else "prediction-powered"
    return CorrectedScores(
        method=method, measure=measure, width=width, scores=scores, warnings=[*dict.fromkeys(warnings)]
    )


def _score(
    table: VerdictTable, student: str | None, rows: Flags, rates: tuple[Count, Count] | None, width: float
) -> CorrectedScore:
    verdicts, labels, clusters = table.verdicts[rows], table.labels[rows], table.clusters[rows]
    read, known, alone = ~np.isnan(verdicts), ~np.isnan(labels), None
    if rates:
        corrected = _from_rates(verdicts[read], clusters[read], rates, float(np.mean(~read)))
    else:
        # Any fixed stand-in for a missing verdict is valid, as the labels correct it too.
        corrected = prediction_powered(np.where(read, verdicts, 0.5), labels, clusters)
        count = statistics.effective_count(labels[known] > 0.5, clusters[known])
        alone = _points(*statistics.wilson_interval(float(labels[known].mean()), count if count > 1 else known.sum()))
    return CorrectedScore(
        judge=table.judge,
        student=student,
        n=len(verdicts),
        unread=int(np.sum(~read)),
        labelled=int(rates[0].of + rates[1].of if rates else known.sum()),
        judged=round(100 * float(verdicts[read].mean()), 2) if read.any() else None,
        score=round(100 * corrected.score, 2),
        interval=_points(corrected.low, corrected.high),
        labels_alone=alone,
        labels_needed=labels_needed(corrected, width / 100),
    )


def _from_rates(
    verdicts: statistics.Floats, clusters: statistics.Ints, rates: tuple[Count, Count], unread: float
) -> Corrected:
    """The rates say nothing of a row without a verdict, so the interval allows it to be right or wrong."""
    if not len(verdicts):
        raise InputError("no row has a verdict; check the judge's replies with `precog judge report`")
    count = statistics.effective_count(verdicts > 0.5, clusters) if np.ptp(clusters) else len(verdicts)
    found = rogan_gladen(Count(float(verdicts.mean()) * count, count), *rates)
    return found._replace(low=found.low * (1 - unread), high=found.high * (1 - unread) + unread)


def _points(low: float, high: float) -> tuple[float, float]:
    return round(100 * low, 2), round(100 * high, 2)


def _doubts(table: VerdictTable, rates: tuple[Count, Count] | None) -> list[str]:
    known, verdicts = ~np.isnan(table.labels), np.nan_to_num(table.verdicts, nan=0.5)
    if rates:
        rate = float(np.nanmean(table.verdicts))
        outside = not 1 - rates[1].share <= rate <= rates[0].share
        return [
            f"no true score gives a pass rate of {rate:.0%} at these error rates; they may not carry over"
        ] * outside
    doubts = [f"with under {_FEW_LABELS} labels the interval is rough"] * bool(known.sum() < _FEW_LABELS)
    by_chance = verdicts.std() * np.sqrt(1 / known.sum() - 1 / len(known))
    if abs(verdicts[known].mean() - verdicts.mean()) > _SUSPECT * by_chance + 1e-9:
        doubts.append(
            f"{table.judge} accepts {verdicts[known].mean():.0%} of the labelled rows but {verdicts.mean():.0%} of all,"
            " so they may be no random sample, and the interval may not hold; --draw gives one"
        )
    return doubts
