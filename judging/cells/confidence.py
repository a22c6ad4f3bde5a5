"""One judge's verdict on a whole item, and how sure it is."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from precog.judging.cells.judgments import PENDING, Judgment
from precog.judging.prompting.modes import Part

_DIGITS = 6  # a threshold must still be met by the item that set it, whatever the rounding of a mean


class ItemVerdict(NamedTuple):
    judgments: list[Judgment]
    """For each part, in the order of the user's row."""
    confidence: float | None

    @property
    def is_pending(self) -> bool:
        return any(judgment.status in PENDING for judgment in self.judgments)

    @property
    def refusals(self) -> int:
        return sum(judgment.refused for judgment in self.judgments)

    @property
    def is_only_refused(self) -> bool:
        return self.is_pending and all(j.refused for j in self.judgments if j.status in PENDING)

    @property
    def is_read(self) -> bool:
        return {judgment.status for judgment in self.judgments} - {"not recorded"} == {"read"}


def in_row_order(parts: Sequence[Part], judgments: Sequence[Judgment]) -> list[Judgment]:
    """It also turns them back into the order that was shown."""
    return [judgment.unswapped() if part.swapped else judgment for part, judgment in zip(parts, judgments, strict=True)]


def verdict_of(judgments: Sequence[Judgment]) -> ItemVerdict:
    """A pair's orders are averaged, and both take the verdict of the mean. A log may hold only one of them."""
    given = [judgment for judgment in judgments if judgment.status != "not recorded"]
    shares = [judgment.probability for judgment in given if judgment.probability is not None]
    if not given or len(shares) < len(given):
        return ItemVerdict(list(judgments), None)
    mean = round(fmean(shares), _DIGITS)
    value = given[0].value if len(given) == 1 else 0.5 if mean == 0.5 else float(mean > 0.5)
    merged = [j if j.status == "not recorded" else j._replace(value=value, probability=mean) for j in judgments]
    return ItemVerdict(merged, round(mean if value else 1 - mean, _DIGITS))
