"""Compute a cell's accuracy, its interval and its other figures from the cell's judgments."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable
from statistics import fmean
from typing import Any

import numpy as np

from precog.core import statistics
from precog.core.statistics import Flags, Floats, Ints
from precog.engines.calls.usage import Usage
from precog.judging.cells.cell import Cell
from precog.judging.cells.cutoffs import shown_target
from precog.judging.cells.judgments import ANSWERED, PENDING, STATUSES
from precog.judging.cells.results import CellResult, DomainFigures, ScoreFigures, points
from precog.judging.cells.runner import Outcome
from precog.judging.prompting.modes import Mode

_FIGURES_A_PART = 5
_CODES_A_PART = 5
_MOST_DOMAINS = 100
_POSITION_SLACK = 0.05


def as_verdicts(values: Any, mode: Mode) -> Any:
    """Return an array of values as verdicts. A score becomes 1 if the rubric calls it good, and otherwise 0."""
    return np.where(np.isnan(values), np.nan, values >= mode.rubric.good_from) if mode.rubric else values


def credit(outcome: Outcome, mode: Mode) -> float | None:
    """Return the share of an item's labelled parts that were judged rightly, or `None` if none of them got a reply."""
    pairs = [
        (math.nan if judgment.value is None else judgment.value, part.target)
        for part, judgment in zip(outcome.parts, outcome.judgments, strict=True)
        if part.target is not None and judgment.status in ANSWERED
    ]
    return float(np.mean(np.equal(*as_verdicts(np.array(pairs).T, mode)))) if pairs else None


def commonest_share(labels: Counter[float]) -> float | None:
    """Return the share of the commonest label. Where there is only one, no judge could beat it, and this is `None`."""
    return max(labels.values()) / labels.total() if len(labels) > 1 else None


class Tally:
    """It keeps a cell's judgments as plain numbers, so that a million need little memory, and computes its figures."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self._mode = cell.items.mode
        self._figures = array("d")
        self._codes = array("q")
        self._parts: dict[str, int] = {}
        self._domains: dict[str | None, int] = {None: 0}
        self._extra = cell.strategy.extra_figures(cell)

    def add(self, outcome: Outcome) -> None:
        """Count the judgments of one item."""
        item = outcome.item
        cluster = hash(item.cluster)
        self._extra.add(outcome.judgments)
        name = item.domain if item.domain in self._domains or len(self._domains) <= _MOST_DOMAINS else "other"
        domain = self._domains.setdefault(name, len(self._domains))
        for part, judgment in zip(outcome.parts, outcome.judgments, strict=True):
            figures = (judgment.value, judgment.in_words, judgment.weighted, part.target, shown_target(part))
            self._figures.extend(math.nan if figure is None else figure for figure in figures)
            number = self._parts.setdefault(part.name, len(self._parts))
            self._codes.extend((STATUSES.index(judgment.status), outcome.place, cluster, number, domain))

    def result(self, usage: Usage) -> CellResult:
        """Return the figures of the items so far. Each array here has an entry for each part of each item."""
        values, words, weighted, targets, shown_targets = np.frombuffer(self._figures).reshape(-1, _FIGURES_A_PART).T
        status, places, clusters, parts, domains = np.frombuffer(self._codes, np.int64).reshape(-1, _CODES_A_PART).T
        finest = np.where(np.isnan(weighted), values, weighted)
        said = as_verdicts(values, self._mode)
        truth = as_verdicts(targets, self._mode)
        read = ~np.isnan(said)
        labelled = ~np.isnan(truth)
        answered = status < len(ANSWERED)
        scored = labelled & answered
        compared = labelled & read
        right = said == truth
        accepted = said == 1
        pairwise = self._mode.name == "pairwise"
        # A log may hold only one order of each pair, or some dimensions, and then the rest are not in doubt.
        spared = (status == STATUSES.index("not recorded")) & np.isin(places, places[answered])
        counted = labelled if pairwise and _favours_a_position(truth, spared) else labelled & ~spared
        bounds = self._bounds(right[counted], (right | ~answered)[counted])
        dimensions = {
            name: _score_figures(finest[read & (parts == number)], targets[read & (parts == number)])
            for name, number in self._parts.items()
            if self._mode.rubric
        }
        commonest = commonest_share(Counter(as_verdicts(shown_targets[scored], self._mode).tolist()))
        result = CellResult(
            **self._cell.name.model_dump(),
            n=len(np.unique(places[scored] if scored.any() else places)),
            rows=len(np.unique(places)),
            undecided=self._cell.items.undecided,
            scored=len(np.unique(places[scored])),
            accuracy=_percent(right[scored]),
            interval=self._around(bounds, right[counted], clusters[counted]) if scored.any() and bounds else None,
            bounds=_in_points(bounds) if bounds else None,
            accuracy_when_read=_percent(right[compared]),
            word_accuracy=_percent((as_verdicts(words, self._mode) == truth)[scored]),
            commonest_label=None if commonest is None else points(commonest),
            readable=_percent(read[answered]),
            statuses={STATUSES[code]: int(count) for code, count in enumerate(np.bincount(status)) if count},
            false_accepts=None if pairwise else _percent(accepted[compared & (truth == 0)]),
            false_rejects=None if pairwise else _percent(~accepted[compared & (truth == 1)]),
            kappa=_rounded(statistics.kappa(said[compared], truth[compared])),
            pass_rate=_percent(accepted[read]),
            pass_interval=_interval(accepted[read], clusters[read]),
            consistency=_percent((said[::2] == said[1::2])[read[::2] & read[1::2]]) if pairwise else None,
            pearson=_mean(figures.pearson for figures in dimensions.values()),
            spearman=_mean(figures.spearman for figures in dimensions.values()),
            mse=_mean(figures.mse for figures in dimensions.values()),
            dimensions=dimensions,
            domains={
                name: DomainFigures(
                    scored=len(np.unique(places[scored & (domains == number)])),
                    accuracy=_percent(right[scored & (domains == number)]),
                    pass_rate=_percent(accepted[read & (domains == number)]),
                )
                for name, number in self._domains.items()
                if name is not None
            },
            calls=usage.calls,
            prompt_tokens=usage.prompt_tokens,
            completion_tokens=usage.completion_tokens,
            tokens_estimated=usage.tokens_estimated,
            seconds=round(usage.seconds, 2),
            price=None if usage.price is None or not usage.calls else round(usage.price, 6),
            reasoning_only=usage.reasoning_only,
            dropped=sorted(usage.dropped),
            models=sorted(usage.models),
            **self._extra.figures(usage),
        )
        result.useless = self._is_useless(result)
        return result

    def _is_useless(self, result: CellResult) -> bool:
        """A judge that has seen only some of the labelled items, as in a race, gets the benefit of its interval."""
        if result.commonest_label is None or result.accuracy is None or result.interval is None:
            return False
        is_whole = result.rows >= len(self._cell.items.labelled) and not any(map(result.statuses.get, PENDING))
        return (result.accuracy if is_whole else result.interval[1]) <= result.commonest_label

    @property
    def _undecided_share(self) -> float:
        items = self._cell.items
        return items.undecided / (items.undecided + len(items.labelled)) if items.undecided else 0.0

    def _around(self, bounds: tuple[float, float], right: Flags, clusters: Ints) -> tuple[float, float]:
        """Return a 95% Wilson interval that holds whatever the rows that were left out would have been."""
        count = statistics.effective_count(right, clusters) / (1 - self._undecided_share)
        low, _ = statistics.wilson_interval(bounds[0], count)
        _, high = statistics.wilson_interval(bounds[1], count)
        return _in_points((low, high))

    def _bounds(self, surely_right: Flags, maybe_right: Flags) -> tuple[float, float] | None:
        """Return the least and the most accuracy. A judge may be right or wrong about any undecided row."""
        if not len(surely_right):
            return (0.0, 1.0) if self._cell.items.undecided else None
        unknown = self._undecided_share
        low = (1 - unknown) * float(surely_right.mean())
        high = (1 - unknown) * float(maybe_right.mean()) + unknown
        return low, min(high, 1.0)


def _favours_a_position(truth: Floats, missing: Flags) -> bool:
    """One order of a pair stands for both only if the better response is about as often first as second."""
    is_swapped = np.arange(len(truth)) % 2 == 1
    is_first = ((truth == 1) != is_swapped)[missing & np.isin(truth, (0, 1))]
    if not len(is_first):
        return False
    low, high = statistics.wilson_interval(float(is_first.mean()), len(is_first))
    return low > 0.5 + _POSITION_SLACK or high < 0.5 - _POSITION_SLACK


def _in_points(ends: tuple[float, float]) -> tuple[float, float]:
    return points(ends[0]), points(ends[1])


def _percent(hits: Flags) -> float | None:
    return points(hits.mean()) if len(hits) else None


def _interval(hits: Flags, clusters: Ints) -> tuple[float, float] | None:
    if not len(hits):
        return None
    return _in_points(statistics.wilson_interval(float(hits.mean()), statistics.effective_count(hits, clusters)))


def _rounded(figure: float | None) -> float | None:
    return None if figure is None else round(float(figure), 4)


def _mean(figures: Iterable[float | None]) -> float | None:
    defined = [figure for figure in figures if figure is not None]
    return _rounded(fmean(defined)) if defined else None


def _score_figures(scores: Floats, ratings: Floats) -> ScoreFigures:
    ours = scores[~np.isnan(ratings)]
    theirs = ratings[~np.isnan(ratings)]
    return ScoreFigures(
        n=len(scores),
        mean=_rounded(scores.mean()) if len(scores) else None,
        pearson=_rounded(statistics.pearson(ours, theirs)),
        spearman=_rounded(statistics.spearman(ours, theirs)),
        mse=_rounded(float(np.mean((ours - theirs) ** 2))) if len(ours) else None,
    )
