"""Put printed numbers on the scale of 0 to 100, a whole column at a time."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from precog.core.parsing.metrics import metric_kind, why_unusable
from precog.corpus.papers.findings import PaperFinding
from precog.corpus.papers.tables.values import decimals_of, number_of

_NO_PERCENT_FORM = re.compile(r"(?i)\b(?:brier|rating|percentile|ece|calibration|bpb|distance|reward|entropy|cider)\b")
# A column that stays at or below this figure may hold ratings.
_HIGHEST_RATING = 10
_RATED = re.compile(
    r"(?i)\b[01] ?(?:-|–|to) ?(?:3|4|5|7|10)\b(?![.\d%]\d)|likert|out of (?:5|10)\b|(?:five|ten|5|10).point"
)
_OUT_OF = re.compile(r"(?i)(?:\bout of |\(of |\(/ ?|\bmax\.? )(?!100\b)(\d+)")
_PER_ITEM = re.compile(r"(?i)\b(?!results|scores|rates|success)(?:[a-z]+s|count) per [a-z]+")


class Scale(NamedTuple):
    """The factor that puts a printed number on the scale of 0 to 100, or the reason that there is none."""

    factor: float | None
    reason: str | None = None


def scales_of(findings: Sequence[PaperFinding], caption: str) -> list[Scale]:
    """Return the scale of each of one table's findings. Those of one series and one metric share a scale."""
    series: dict[object, list[PaperFinding]] = defaultdict(list)
    for finding in findings:
        series[finding.series, finding.metric].append(finding)
    # Neighbours that go above 10 are percentages, and so is a low column that is written like them.
    high = [finding for finding in findings if _HIGHEST_RATING < number_of(finding.printed) <= 100]
    percentages = {(finding.metric, decimals_of(finding.printed)) for finding in high}
    scales = {key: _scale(own, percentages, caption) for key, own in series.items()}
    return [scales[finding.series, finding.metric] for finding in findings]


def _scale(column: list[PaperFinding], percentages: set[tuple[str, int]], caption: str) -> Scale:
    values = [number_of(finding.printed) for finding in column]
    metric = column[0].metric
    if why_unusable(metric) or _NO_PERCENT_FORM.search(metric):
        return Scale(None, f"{metric} has no 0-100 form")
    if min(values) < 0 or max(values) > 100:
        return Scale(None, "its column goes below 0 or above 100")
    if any(finding.printed.endswith("%") for finding in column):
        return Scale(1)
    if reason := _why_an_amount(column[0], max(values), caption):
        return Scale(None, reason)
    if max(values) > _HIGHEST_RATING:
        return Scale(1)
    like_neighbours = any((metric, decimals_of(finding.printed)) in percentages for finding in column)
    said_percent = any(finding.percent for finding in column) or bool(re.search(r"(?i)\(%\)|in %|percent", caption))
    if max(values) <= 1:
        # Authors do write `(%)` over fractions, so it counts only for numbers with few decimals.
        few_decimals = max(decimals_of(finding.printed) for finding in column) < 2
        return Scale(1 if like_neighbours or (said_percent and few_decimals) else 100)
    rated = _RATED.search(f"{caption} {column[0].subset}") or re.search(r"(?i)\bmt.?bench", column[0].dataset)
    is_a_rate = metric_kind(metric) and not column[0].has_metric_from_afar
    if not rated and (like_neighbours or said_percent or is_a_rate):
        return Scale(1)
    return Scale(None, "its column stays under 10, and may be a rating")


def _why_an_amount(finding: PaperFinding, highest: float, caption: str) -> str | None:
    """Return what shows that a column holds counts or amounts per item, or `None` if nothing does."""
    if finding.percent:
        return None
    headings = " ".join([finding.subset, finding.metric, *finding.setup])
    total = _OUT_OF.search(headings)
    if total and highest <= int(total[1]):
        return f"its column counts out of {total[1]}"
    # A caption's `runs per model` says nothing of a column whose metric is named.
    subject = caption.partition(". ")[0] if finding.has_metric_from_afar and highest <= _HIGHEST_RATING else ""
    if _PER_ITEM.search(f"{headings}. {subject}"):
        return "its column holds amounts per item"
    return None
