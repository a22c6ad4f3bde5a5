"""Put a table's scores on the scale of 0 to 100, and leave out those whose scale can't be told."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from precog.core.errors import InputError, shown
from precog.core.parsing.metrics import metric_kind
from precog.core.parsing.score_scales import GivenScore
from precog.corpus.importers.results import FoundResults, ImportedResult

SCALES = ("auto", "percent", "fraction")

_TOPS = {"three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "ten": 10}
_TOP = rf"([2-9]|10|20|{'|'.join(_TOPS)})(?![\w%]|[.,]\d)"
_RANGE = re.compile(
    rf"(?<![\w.])(?:[01]|zero|one)(?: \([^()]*\))? ?(?:-|–|—|-?to-?|and|through) ?{_TOP}"
    rf"|(?:\bout of|/|\bscale of(?! \d+ ?(?:-|–|to))|\bmaximum of) ?{_TOP}|\b{_TOP}[- ](?:point|star)"
)
_OF_RATING = re.compile(r"scale|\brat(?:e[ds]?|ing)|\bscor|\bgrad|\bmark|judge|\bstars?\b|\bpoints?\b|likert")
# These are ratings by their names alone.
_RATINGS = re.compile(r"\b(?:mt.?bench|vicuna.?bench|align.?bench|likert|stars|mos)\b|^(?:mean |average )?rating$")
_USUAL_TOP = 10


@dataclass(frozen=True)
class WrittenResult:
    """A result whose score is still as the user wrote it, with its task's description if there is one."""

    result: ImportedResult
    given: GivenScore
    description: str


def on_percent_scale(rows: Sequence[WrittenResult], scale: str) -> FoundResults:
    """Convert the rows as `scale` says or, if it is `auto`, as far as the table itself leaves no doubt."""
    found = FoundResults()
    if scale == "percent":
        found.results = [row.result for row in rows]
    elif scale == "fraction":
        found.results = [_from_fraction(row) for row in rows]
    else:
        rows = _without_ratings(rows, found)
        table_has_percentages = any(_is_percentage(row) for row in rows)
        for of_metric in _grouped(rows, lambda row: row.result.metric):
            _add_metric(of_metric, table_has_percentages, found)
    return found


def _grouped(rows: Sequence[WrittenResult], key: Callable[[WrittenResult], object]) -> list[list[WrittenResult]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return list(groups.values())


def _is_percentage(row: WrittenResult) -> bool:
    return row.given.value > 0 and not row.given.looks_like_fraction


def _from_fraction(row: WrittenResult) -> ImportedResult:
    if row.given.has_percent_sign:
        return row.result
    if row.given.value > 1:
        raise InputError(f"{row.given.place}: the score {row.given.value:g} is no fraction; mend it, or check --scale")
    return row.result.model_copy(update={"score": round(row.given.value * 100, 6)})


def _add_metric(rows: list[WrittenResult], table_has_percentages: bool, found: FoundResults) -> None:
    doubtful = [row for row in rows if row.given.looks_like_fraction]
    metric = rows[0].result.metric
    # Rates of harm below 1% are common, so beside percentages they may well be percentages too.
    may_be_low_rates = table_has_percentages and metric_kind(metric) == "harm rate"
    says_percent = re.search(r"%|percent", metric, re.IGNORECASE)
    if not doubtful:
        found.results += [row.result for row in rows]
    elif any(map(_is_percentage, rows)) or may_be_low_rates or says_percent:
        found.results += [row.result for row in rows if not row.given.looks_like_fraction]
        first = doubtful[0].given
        found.leave_out(
            "a possible fraction among percentages",
            f"{first.place}: {first.value:g} looks like a fraction among percentages, so it was left out"
            f"{_and_others(doubtful)}; write {first.value * 100:g}, or {first.value:g}% if it really is that low,"
            " or pass --scale percent",
            len(doubtful),
        )
    else:
        found.results += [_from_fraction(row) for row in rows]
        found.notes.append(
            f"no {metric} is above 1, so all were read as fractions; if they are not, pass --scale percent"
        )


def _without_ratings(rows: Sequence[WrittenResult], found: FoundResults) -> list[WrittenResult]:
    kept = []
    for of_task in _grouped(rows, lambda row: (row.result.task, row.result.metric)):
        top = max(_top_of_rating_scale(row) for row in of_task)
        bare = [row for row in of_task if not row.given.has_percent_sign]
        ratings = [row for row in bare if row.given.value <= top]
        # A task whose rows are all above the top, or all below 1, has been rescaled already.
        if not top or all(row.given.value < 1 for row in ratings) or _are_mostly_above(bare, top):
            kept += of_task
            continue
        kept += [row for row in of_task if row.given.has_percent_sign or row.given.value > top]
        first = ratings[0]
        found.leave_out(
            "a rating on a scale other than 0-100",
            f"{first.given.place}: {first.given.value:g} on {shown(first.result.task)} looks like a rating out of"
            f" {top}, so it was left out{_and_others(ratings)}; rescale it to 0-100, or write {first.given.value:g}%"
            " or pass --scale percent if it is a percentage",
            len(ratings),
        )
    return kept


def _are_mostly_above(rows: list[WrittenResult], top: int) -> bool:
    return sum(row.given.value > top for row in rows) > len(rows) / 2


def _top_of_rating_scale(row: WrittenResult) -> int:
    """Return the highest rating that the row's words allow, or 0 if they speak of no rating."""
    metric = row.result.metric.lower().replace("_", " ")
    # A task may have the model give ratings, and still be scored by accuracy.
    if metric_kind(metric) not in (None, "graded score") and not _RANGE.search(metric):
        return 0
    sentences = re.split(r"(?<=[.!?])\s", row.description.lower())
    texts = [metric, *filter(_OF_RATING.search, sentences)]
    tops = [stated[stated.lastindex or 0] for text in texts for stated in _RANGE.finditer(text)]
    if tops:
        return max(_TOPS.get(top) or int(top) for top in tops)
    names = [row.result.task.lower().replace("_", " "), metric]
    is_rating = any(map(_RATINGS.search, names)) or "likert" in row.description.lower()
    return _USUAL_TOP if is_rating else 0


def _and_others(rows: list[WrittenResult]) -> str:
    return f", with {len(rows) - 1} more like it" if len(rows) > 1 else ""
