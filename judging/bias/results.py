"""What a bias audit returns. An effect is in points of 100: of acceptances, of wins, or of a score's scale."""

from pathlib import Path

from pydantic import BaseModel

from precog.core.io.pages import write_page
from precog.judging.cells.results import FIRM_POINTS


class BiasExample(BaseModel):
    """An item that a probe moved, with what the judge replied each way."""

    id: str
    texts: dict[str, str]
    replies: dict[str, str]
    """By the way in which the item was shown."""


class BiasEffect(BaseModel):
    """What one probe did to one judge's verdicts."""

    probe: str
    found: bool = False
    """The items that have their verdicts show a bias."""
    effect: float | None = None
    interval: tuple[float, float] | None = None
    """A judge's intervals hold all at once, with 95% confidence, whatever the `unread` items would have done."""
    changed: float | None = None
    """The share of items whose verdict moved, either way."""
    n: int = 0
    unread: int = 0
    """Items that were left out because a reply had no verdict."""
    meaning: str = ""
    unmeasured: str | None = None
    """Why there is no effect."""
    examples: list[BiasExample] = []

    @property
    def finding(self) -> str:
        """The conclusion in a word. A judge isn't cleared on the items that it happened to answer."""
        if self.found:
            return "found"
        return "can't tell" if 100 * self.unread > FIRM_POINTS * (self.n + self.unread) else ""


class JudgeBiases(BaseModel):
    """The effects of all the probes on one judge."""

    judge: str
    budget: int
    effects: list[BiasEffect]


class BiasReport(BaseModel):
    """The result of `precog judge bias`."""

    dataset: str
    mode: str
    judges: list[JudgeBiases]
    new_calls: int
    warnings: list[str]

    def write(self, path: Path) -> None:
        """Write the report as an HTML page."""
        write_page(path, Path(__file__).parent / "templates" / "bias.html", report=self)
