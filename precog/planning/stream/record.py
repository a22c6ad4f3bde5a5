"""What the stream has read, and how its forecasts have fared."""

import datetime
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from precog.core.storage import ledger
from precog.core.storage.ledger import Entry
from precog.core.storage.store import transaction
from precog.corpus.importers.results import ImportedResult
from precog.planning.scoring import Scoring, scoring

KIND = "paper"
"""The kind of the stream's entries in the ledger."""
FEWEST_FAMILIES = 100
"""Forecasts that rest on fewer older families than this are counted apart, in the group `thin`."""
GROUPS = {"new": "new benchmarks", "known": "known benchmarks", "thin": f"under {FEWEST_FAMILIES} older families"}
Status = Literal["settled", "no evaluation", "no usable score", "too early", "unreadable", "not fetched"]


class PaperOutcome(BaseModel):
    """What came of one paper. The store keeps it as JSON, so fields may be added but never renamed."""

    id: str
    title: str
    date: datetime.date | None
    status: Status
    reason: str | None = None
    forecasts: int = 0
    older_families: int | None = None
    mae: float | None = None


class GroupFigures(Scoring):
    """How the `n` settled forecasts of one group fared."""

    n: int
    papers: int
    mean_mae: float | None
    """The error of guessing the older corpus's mean."""


class StreamRecord(Scoring):
    """The stream's track record. The overall figures leave out the rows that had too few older families."""

    n: int
    groups: dict[str, GroupFigures]
    statuses: dict[str, int]
    papers: list[PaperOutcome]
    warnings: list[str] = Field(default_factory=list)


def outcomes() -> dict[str, PaperOutcome]:
    """Return the outcome of every paper so far, by its id, in the order of reading."""
    with transaction() as database:
        rows = database.execute("SELECT id, outcome FROM streamed_papers ORDER BY rowid").fetchall()
    return {paper_id: PaperOutcome.model_validate_json(outcome) for paper_id, outcome in rows}


def keep_outcome(outcome: PaperOutcome) -> None:
    """Store a paper's outcome, in place of any earlier one."""
    row = (outcome.id, outcome.model_dump_json())
    with transaction() as database:
        database.execute("INSERT OR REPLACE INTO streamed_papers VALUES (?, ?)", row)


def last_poll(listing: str) -> datetime.date | None:
    """Return the day up to which a listing of arXiv has been read, if it has been read at all."""
    with transaction() as database:
        row = database.execute("SELECT day FROM stream_polls WHERE listing = ?", (listing,)).fetchone()
    return datetime.date.fromisoformat(row[0]) if row else None


def note_poll(listing: str, day: datetime.date) -> None:
    """Store the day up to which a listing has been read."""
    with transaction() as database:
        database.execute("INSERT OR REPLACE INTO stream_polls VALUES (?, ?)", (listing, day.isoformat()))


def settled_entries() -> list[Entry]:
    """Return the stream's entries in the ledger that have a measured score."""
    return [entry for entry in ledger.entries() if entry.kind == KIND and entry.measured is not None]


def result_of(entry: Entry) -> ImportedResult:
    """Return the result that settled an entry, in the form that the corpus imports."""
    return ImportedResult.model_validate(entry.details["result"] | {"score": entry.measured})


def figures_of(entries: Sequence[Entry]) -> GroupFigures:
    """Return the figures of some settled entries."""
    of_mean = scoring([(entry.details["mean"], 0, 100, entry.measured) for entry in entries])
    figures = scoring([(entry.score, entry.low, entry.high, entry.measured) for entry in entries])
    papers = len({entry.details["paper"] for entry in entries})
    return GroupFigures(**figures.model_dump(), n=len(entries), papers=papers, mean_mae=of_mean.mae)


def stream_record(entries: Sequence[Entry]) -> StreamRecord:
    """Return the track record of these settled entries, with the outcomes of all the papers."""
    papers = list(outcomes().values())
    by_group = {name: [entry for entry in entries if entry.details["group"] == name] for name in GROUPS}
    overall = figures_of([entry for entry in entries if entry.details["group"] != "thin"])
    return StreamRecord(
        **overall.model_dump(include={"mae", "pearson", "coverage", "n"}),
        groups={name: figures_of(members) for name, members in by_group.items()},
        statuses=Counter(paper.status for paper in papers),
        papers=[paper for paper in papers if paper.status != "no evaluation"],
    )
