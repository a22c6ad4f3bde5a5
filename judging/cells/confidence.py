"""One judge's verdict on a whole item, and how sure the judge is of it."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from precog.judging.cells.judgments import PENDING, Judgment, likelier_value
from precog.judging.prompting.modes import Part

_DIGITS = 6  # a threshold must still be met by the item that set it, whatever the rounding of a mean


class ItemVerdict(NamedTuple):
    """A judge's judgments of an item's parts, in the order of the user's row, and its confidence in them."""

    judgments: list[Judgment]
    confidence: float | None

    @property
    def is_pending(self) -> bool:
        """Whether any part still lacks its reply."""
        return any(judgment.status in PENDING for judgment in self.judgments)

    @property
    def refusals(self) -> int:
        """The number of parts that the server refused."""
        return sum(judgment.refused for judgment in self.judgments)

    @property
    def is_only_refused(self) -> bool:
        """Whether replies are missing, and all of them because the server refused them."""
        return self.is_pending and all(judgment.refused for judgment in self.judgments if judgment.status in PENDING)

    @property
    def is_read(self) -> bool:
        """Whether every part has a verdict, apart from those that a log lacks."""
        return {judgment.status for judgment in self.judgments} - {"not recorded"} == {"read"}

    @property
    def last_confidence(self) -> float | None:
        """The confidence of a judge that has nobody to pass the item to. A verdict without a probability ranks last."""
        return (self.confidence or 0.0) if self.is_read else None


def in_row_order(parts: Sequence[Part], judgments: Sequence[Judgment]) -> list[Judgment]:
    """Turn the judgments of swapped pairs around, so that A means the row's first response. Twice undoes it."""
    return [judgment.unswapped() if part.swapped else judgment for part, judgment in zip(parts, judgments, strict=True)]


def item_verdicts(items: Sequence[Sequence[Part]], judgments: Sequence[Judgment]) -> list[ItemVerdict]:
    """Return a verdict for each item, given one judge's judgments of all their parts, as those were shown."""
    remaining = iter(judgments)
    return [_verdict_of(in_row_order(parts, [next(remaining) for _ in parts])) for parts in items]


def _verdict_of(judgments: list[Judgment]) -> ItemVerdict:
    """A pair's orders are averaged, and both take the verdict of the mean. A log may hold only one of them."""
    given = [judgment for judgment in judgments if judgment.status != "not recorded"]
    shares = [judgment.probability for judgment in given if judgment.probability is not None]
    if not given or len(shares) < len(given):
        return ItemVerdict(judgments, None)
    mean = round(fmean(shares), _DIGITS)
    value = given[0].value if len(given) == 1 else likelier_value(mean)
    merged = [
        judgment if judgment.status == "not recorded" else judgment._replace(value=value, probability=mean)
        for judgment in judgments
    ]
    return ItemVerdict(merged, round(mean if value else 1 - mean, _DIGITS))
