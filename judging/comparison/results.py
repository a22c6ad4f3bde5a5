"""Pass rates and differences between versions. They are in points of 100, and their intervals are 95%."""

from pydantic import BaseModel


class PassRate(BaseModel):
    """The share of some rows that one judge accepts, rates good, or gives to A."""

    dataset: str
    judge: str
    column: str | None
    group: str | None
    """The rows are those with this value in the `column`. Without a column, they are all the rows."""
    rows: int
    unjudged: int
    """The rows without a verdict."""
    pass_rate: float | None
    """Among the rows that have a verdict."""
    interval: tuple[float, float] | None
    """It allows each unjudged row to pass or to fail."""
    criteria: dict[str, float | None]
    """The pass rate on each criterion that was asked on its own, or on each of a rubric's dimensions."""
    labelled: int
    corrected: float | None
    """The score after the labels have corrected the judge's errors. It is `None` where they can't."""
    corrected_interval: tuple[float, float] | None
    lacks_correction: bool
    """Whether a file of labels was given that can't correct this score. That fails a gate."""
    lacked: int = 0
    """In a comparison, the number of the baseline's items that this version has no row for."""
    gated: float
    """What `--fail-under` goes by: the corrected score, or else the pass rate. Unjudged rows and lacked items fail."""


class PairedDifference(BaseModel):
    """A version's score less the baseline's. It is `None` where the rows can't tell."""

    difference: float | None
    low: float
    high: float


class VersionComparison(PairedDifference):
    """One version against the baseline, by one judge, on the items that both have."""

    version: str
    baseline: str
    judge: str
    paired_by: str
    pairs: int
    """The items that the difference rests on."""
    only_in_version: int
    only_in_baseline: int
    unjudged: int
    """The rows of the shared items that have no verdict."""
    corrected: bool
    """Whether labels have corrected the difference for the judge's errors."""
    lacks_correction: bool
    """Whether a file of labels was given that can't correct this difference. That fails a gate."""
    labelled: int
    judged: PairedDifference
    """What the verdicts alone say."""
    criteria: dict[str, PairedDifference]
    """What the verdicts alone say of each criterion."""
    worse: str | None
    """Why `--fail-if-worse` fails this version, or `None` if it doesn't."""
