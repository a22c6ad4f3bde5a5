"""What a pilot's grades add up to, and how far its missing answers could move that."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from precog.core.statistics import wilson_interval
from precog.forecasting.arguments import Pilot
from precog.judging.cells.results import is_firm, points
from precog.judging.students.grading import TOKEN_LIMIT, Grade


@dataclass(frozen=True)
class PilotCounts:
    """The tally of a pilot. Answers that were cut off are misses, and are among the `scored`."""

    drawn: int
    right: int
    cut_off: int
    unscored: Counter[str]
    """The number of answers that could not be scored, by cause."""
    lower_is_better: bool

    @classmethod
    def of(cls, grades: Sequence[Grade], lower_is_better: bool) -> "PilotCounts":
        """Add up a pilot's grades."""
        return cls(
            drawn=len(grades),
            right=sum(grade.passed is True for grade in grades),
            cut_off=sum(grade.graded_by == TOKEN_LIMIT for grade in grades),
            unscored=Counter(grade.unscored for grade in grades if grade.unscored),
            lower_is_better=lower_is_better,
        )

    @property
    def scored(self) -> int:
        """The number of answers that got a grade."""
        return self.drawn - self.unscored.total()

    @property
    def count(self) -> int:
        """The right answers or, where lower is better, the misses."""
        return self.scored - self.right if self.lower_is_better else self.right

    @property
    def score(self) -> float:
        """The `count` as a share of the `scored`, from 0 to 100."""
        return points(self.count / self.scored)

    @property
    def possible(self) -> tuple[int, int]:
        """The least and the most that the count could be, once all are scored and under a higher token limit."""
        most = self.count + self.unscored.total()
        if self.lower_is_better:
            return self.count - self.cut_off, most
        return self.count, most + self.cut_off

    @property
    def bounds(self) -> tuple[float, float]:
        """The `possible` counts, as scores."""
        least, most = self.possible
        return points(least / self.drawn), points(most / self.drawn)

    @property
    def bounds_at_this_limit(self) -> tuple[float, float]:
        """The score if none of the unscored counted, and if all did."""
        return points(self.count / self.drawn), points((self.count + self.unscored.total()) / self.drawn)

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval of the score at this token limit, which holds whatever the unscored answers are."""
        low, _ = wilson_interval(self.count / self.drawn, self.drawn)
        _, high = wilson_interval((self.count + self.unscored.total()) / self.drawn, self.drawn)
        return points(low), points(high)

    @property
    def settles(self) -> bool:
        """Whether the score is firm enough to hold a forecast against."""
        return is_firm(self.score, self.bounds_at_this_limit)

    @property
    def evidence(self) -> Pilot:
        """The pilot as a forecast takes it."""
        return self.possible, self.drawn

    @property
    def written(self) -> str:
        """The pilot as `--pilot` and a plan take it."""
        least, most = self.possible
        return f"{least}/{self.drawn}" if least == most else f"{least}-{most}/{self.drawn}"
