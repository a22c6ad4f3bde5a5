"""What a judging job returns, alike in Python and as JSON."""

from typing import TYPE_CHECKING, Any

from pydantic import Field, PrivateAttr

from precog.core.display.shown import Block, ShownResult
from precog.forecasting.wording import warning_lines
from precog.judging.cells.results import SweepResult
from precog.judging.comparison.results import PassRate, VersionComparison
from precog.judging.comparison.wording import comparison_blocks, pass_rate_blocks

if TYPE_CHECKING:
    import pandas as pd


class JobResult(SweepResult):
    """A sweep's result, with what its verdicts say of the responses. Verdicts from a table have no `cells`."""

    pass_rates: list[PassRate] = Field(default_factory=list)
    """For each data set and judge, on all the rows and then on each group of them."""
    comparisons: list[VersionComparison] = Field(default_factory=list)
    """For each version but the baseline, and each judge."""
    failed_gates: list[str] = Field(default_factory=list)
    files: list[str] = Field(default_factory=list)
    """The files that were written."""

    def score_blocks(self) -> list[Block]:
        """Return the tables of pass rates and of comparisons, where there are any."""
        blocks = pass_rate_blocks(self.pass_rates) if self.pass_rates else []
        return [*blocks, "", *comparison_blocks(self.comparisons)] if self.comparisons else blocks


class JudgeResult(ShownResult, JobResult):
    """The verdicts on a table's rows, with their pass rates and any comparison of versions."""

    _frame: Any = PrivateAttr()

    @classmethod
    def of(cls, result: JobResult, frame: "pd.DataFrame") -> "JudgeResult":
        """Return a job's result together with its judged rows."""
        judged = cls(**dict(result))
        judged._frame = frame
        return judged

    def to_frame(self) -> "pd.DataFrame":
        """Return a DataFrame with every row and column that was given, and each row's verdict, status and reason."""
        frame: pd.DataFrame = self._frame.copy()
        return frame

    def _blocks(self) -> list[Block]:
        return [*self.score_blocks(), *warning_lines(self.warnings)]
