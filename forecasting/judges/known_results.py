"""The table of judges' results from which the model of judges is fitted."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from precog.forecasting.judges.cells import ItemFacts, JudgeCell, Seat

FILE = "judge_results.csv"
_UNKNOWN_ITEMS = 1000
"""A source that doesn't give its number of items is taken to have so many."""


class JudgeResult(BaseModel):
    """One judge's accuracy on one data set, from 0 to 100, with what could have been known beforehand."""

    origin: Literal["published", "recorded", "own run"]
    """It is a published figure, or was worked out from published verdicts, or from a sweep of this project's."""
    source: str
    family: str
    dataset: str
    mode: str
    judge: str
    quick: bool
    classifier: bool = False
    metric: str = "accuracy"
    """The metric in which it was published. Any but accuracy has been converted, which is approximate."""
    accuracy: float
    false_accepts: float | None = None
    false_rejects: float | None = None
    items: int | None = None
    words: float | None = None
    accepted: float | None = None
    decidable: float | None = None
    longer_wins: float | None = None

    def cell(self) -> JudgeCell:
        """Return the cell that it is the result of."""
        seat = Seat(model=self.judge, tokens=0, quick=self.quick, classifier=self.classifier)
        return JudgeCell(
            card="",
            mode=self.mode,
            dataset=self.dataset,
            seats=(seat,),
            strategy="single",
            items=self.items or _UNKNOWN_ITEMS,
            facts=ItemFacts.model_validate(self.model_dump()),
        )


def read_results(path: Path) -> list[JudgeResult]:
    """Read a table that `write_results` wrote."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        return [JudgeResult.model_validate({name: cell for name, cell in row.items() if cell}) for row in rows]


def write_results(path: Path, results: Iterable[JudgeResult]) -> None:
    """Write the results as a CSV file."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(JudgeResult.model_fields), lineterminator="\n")
        writer.writeheader()
        writer.writerows(result.model_dump() for result in results)
