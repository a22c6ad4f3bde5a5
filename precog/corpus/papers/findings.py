"""What is read from a paper."""

from dataclasses import dataclass, field

from pydantic import BaseModel

AVERAGE, HUMAN, FINE_TUNED, NO_LLM = "an average", "a human's score", "a fine-tuned system", "no language model"
UNCLEAR = "from an unclear table"


class PaperRecord(BaseModel):
    model: str
    """As the paper writes it."""
    dataset: str
    subset: str | None
    metric: str
    printed: str
    score: float | None
    """From 0 to 100. If there is none, `reason` says why."""
    reason: str | None
    table: str
    label: str | None
    """What the source calls the table."""
    row: int | None
    column: int | None
    """Both count from 1, with the header and the labels."""
    cell: str
    shots: int | None
    setup: str
    lower_is_better: bool
    runs_on: str | None
    """The language model under a method's name."""
    mark: str | None
    """Why it is left out of the corpus by default."""
    description: str | None = None
    described_from: str | None = None
    family: str | None = None
    paper: str | None = None


@dataclass
class PaperFinding:
    """A record on its way."""

    model: str
    dataset: str
    printed: str
    cell: str
    subset: str = ""
    metric: str = ""
    setup: list[str] = field(default_factory=list)
    place: tuple[int, int] | None = None
    series: object = None
    """Findings that share it are on one scale."""
    percent: bool = False
    lower_is_better: bool | None = None
    runs_on: str | None = None
    mark: str | None = None
    guessed: bool = False
    """Neither the table nor its caption names the model, or the data set."""
