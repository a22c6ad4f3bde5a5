"""Find the probability above which a judge's verdict should count as an acceptance.

A small judge may say `Correct` to everything, and still be surer of the right answers than of the wrong ones. Labels
show where the line lies. No item is judged by a cutoff that its own label helped to choose.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precog.core.statistics import Flags, Floats, Ints
from precog.judging.cells.judgments import TIE, Judgment, on_all_criteria
from precog.judging.prompting.modes import Mode, Part
from precog.judging.rows.items import Item

_FOLDS = 20
_STANDARD_ERRORS = 2
"""A judge's words stand unless a cutoff beats them by this much, on items that it wasn't fitted on."""
_LEAST_PROBABILITY = 1e-9
_DIGITS = 9


@dataclass(frozen=True)
class Cutoffs:
    """A judge's cutoff for new items, and the cutoff of each item that it was fitted on."""

    overall: float
    held_out: dict[str, float]
    """By the item's id. Each was fitted without that item, and without the others that share its question."""

    def of(self, item: Item) -> float:
        """Return the cutoff by which this item is judged."""
        return self.held_out.get(item.id, self.overall)


def fit_cutoffs(items: Sequence[Item], mode: Mode, judged: Sequence[Sequence[Judgment]]) -> Cutoffs | None:
    """Return the cutoffs that these labelled items support, or `None` if the judge's own words should stand.

    `judged` holds the judgments of each item's parts. Those of a pair are in the order that was shown, so that the
    cutoff corrects a liking for a position.
    """
    rows = [
        (number, judgment.probability, judgment.value, shown_target(part))
        for number, (item, judgments) in enumerate(zip(items, judged, strict=True))
        for part, judgment in zip(mode.parts(item), judgments, strict=True)
        if _can_be_cut(judgment) and part.target in (0, 1)
    ]
    if not rows:
        return None
    numbers, probabilities, words, targets = np.array(rows, dtype=float).T
    truth = targets == 1
    item_folds = _folds(items)
    folds = item_folds[numbers.astype(int)]
    levels = np.array([_best_cutoff(probabilities[folds != fold], truth[folds != fold]) for fold in range(_FOLDS)])
    if not _is_better((probabilities > levels[folds]) == truth, words == targets, truth, numbers.astype(int)):
        return None
    held_out = {item.id: float(levels[fold]) for item, fold in zip(items, item_folds, strict=True)}
    return Cutoffs(_best_cutoff(probabilities, truth), held_out)


def shown_target(part: Part) -> float | None:
    """Return a part's true value as the judge sees it, in which 1 prefers the response that is shown first."""
    return 1 - part.target if part.swapped and part.target is not None else part.target


def cut_at(cutoff: float, judgment: Judgment, mode: Mode) -> Judgment:
    """Return a judgment with the verdict that the cutoff gives. One that has no probability stays as it is."""
    if judgment.probability is None or not _can_be_cut(judgment):
        return judgment
    value = float(judgment.probability > cutoff)
    if judgment.by_criterion:
        each = [cut_at(cutoff, own, mode) for own in judgment.by_criterion]
        return on_all_criteria(mode.criterion_names, each)._replace(stated=judgment.in_words)
    if value == judgment.value:
        return judgment
    side = "above" if value else "not above"
    why = f"(its probability of {mode.word(1)}, {judgment.probability:.3g}, is {side} the threshold of {cutoff:.3g})"
    return judgment._replace(value=value, stated=judgment.in_words, reason=f"{judgment.reason} {why}".strip())


def centred_on(cutoff: float | None, judgment: Judgment, mode: Mode) -> Judgment:
    """Return the cutoff's verdict, with odds that are even at the cutoff, so that they say how sure the judge is."""
    if cutoff is None or judgment.probability is None or not _can_be_cut(judgment):
        return judgment
    weight_for = judgment.probability * (1 - cutoff)
    weight_against = (1 - judgment.probability) * cutoff
    return cut_at(cutoff, judgment, mode)._replace(probability=weight_for / (weight_for + weight_against))


def _can_be_cut(judgment: Judgment) -> bool:
    return judgment.probability is not None and judgment.value in (0, 1)


def _folds(items: Sequence[Item]) -> Ints:
    """Deal the questions out in turn. Where one question holds most of the items, they are dealt out one by one."""
    keys = [item.cluster for item in items]
    if 2 * np.unique(list(map(hash, keys)), return_counts=True)[1].max() > len(keys):
        keys = [item.id for item in items]
    _, ranks = np.unique([zlib.crc32(key.encode("utf-8", "replace")) for key in keys], return_inverse=True)
    return np.asarray(ranks % _FOLDS)


def _best_cutoff(probabilities: Floats, truth: Flags) -> float:
    """Return the most accurate cutoff. It lies between two probabilities, halfway in log-odds."""
    bounded = np.clip(probabilities, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    levels, ranks = np.unique(np.log(bounded / (1 - bounded)), return_inverse=True)
    if len(levels) < 2:
        return TIE
    gains = np.cumsum(np.bincount(ranks, np.where(truth, -1, 1)))[:-1]
    best = np.flatnonzero(gains == gains.max())
    middle = best[len(best) // 2]
    cutoff = 1 / (1 + math.exp(-(levels[middle] + levels[middle + 1]) / 2))
    return round(cutoff, _DIGITS)


def _is_better(right: Flags, right_in_words: Flags, truth: Flags, items: Ints) -> bool:
    """Say whether the cutoff is clearly more accurate than the words, by McNemar's test.

    It must also gain when both labels weigh the same. Otherwise it may only have learned which label is commoner,
    which says nothing of other rows if the labelled ones were chosen by hand.
    """
    gains = right.astype(float) - right_in_words
    if truth.all() or not truth.any() or gains[truth].mean() + gains[~truth].mean() <= 0:
        return False
    return bool(gains.sum() >= _STANDARD_ERRORS * np.linalg.norm(np.bincount(items, gains)))
