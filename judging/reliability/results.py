"""What a reliability audit returns. Agreements run from 0 to 1, and gaps and noise are in points of 100."""

from pathlib import Path

from pydantic import BaseModel

from precog.core.io.pages import write_page
from precog.core.storage.audit_ledger import FrozenAudit
from precog.judging.reliability.identity import Identity


class Agreement(BaseModel):
    """One measure of agreement between repeats, under one condition."""

    measure: str
    condition: str
    value: float
    interval: tuple[float, float]
    """95%."""
    n: int
    """Questions, or groups of candidates."""


class Noise(BaseModel):
    """How much a judge's readings vary, and which gaps stand clear of that."""

    floor: float | None
    """The standard deviation of one reading."""
    item_gap: float | None
    """The smallest gap between two items that one call each can resolve."""
    score_gap: float | None
    """The same, between two scores on the whole data set. Which items are in it adds its own error."""
    wanted_gap: float
    repeats_needed: int | None
    """For the wanted gap between two scores."""
    median_gap: float | None
    tied: float | None
    below_resolution: float | None
    """These three are of the pairs of candidates that are ranked against each other."""


class GateResult(BaseModel):
    """Whether a judge passed one gate, and whether more calls to a reading would let it."""

    gate: str
    wanted: float | str
    found: float | str | None
    """Under the worst condition. `None` is unmeasured, which fails."""
    condition: str | None = None
    passed: bool
    reachable: bool
    repeats_needed: int | None = None
    """Calls to a reading, for the gate to pass nine times in ten."""
    pass_rate: float | None = None
    degraded_pass_rate: float | None = None
    """In simulation: of a judge like this one, and of one that answers at random one time in five."""


class RunHealth(BaseModel):
    """How the run went, which says nothing of the judge."""

    attempts: int
    replies: int
    failures: int
    cap: int
    prompt_tokens: int
    completion_tokens: int
    seconds: float
    price: float | None


class Check(BaseModel):
    """One item of the reporting checklist, with its answer."""

    number: int
    item: str
    answer: str


class JudgeAudit(BaseModel):
    """All that an audit found of one judge."""

    audit: FrozenAudit
    passed: bool
    gates: list[GateResult]
    items: int
    readable: float
    identity: Identity
    agreements: list[Agreement]
    noise: Noise
    health: RunHealth
    earlier: list[FrozenAudit]
    """Other audits of this judge on this data set."""
    checklist: list[Check] = []


class AuditReport(BaseModel):
    """The result of `precog judge audit`."""

    passed: bool
    judges: list[JudgeAudit]
    new_calls: int
    warnings: list[str]

    def write(self, path: Path) -> None:
        """Write the report as an HTML page."""
        write_page(path, Path(__file__).parent / "templates" / "audit.html", report=self)
