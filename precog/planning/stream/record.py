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
FEWEST_FAMILIES = 100
GROUPS = {"new": "new benchmarks", "known": "known benchmarks", "thin": f"under {FEWEST_FAMILIES} older families"}


class PaperOutcome(BaseModel):
    """The store keeps it as JSON, so fields may be added but never renamed."""

    id: str
    title: str
    date: datetime.date | None
    status: Literal["settled", "no evaluation", "no usable score", "too early", "unreadable", "not fetched"]
    reason: str | None = None
    forecasts: int = 0
    older_families: int | None = None
    mae: float | None = None


class GroupFigures(Scoring):
    n: int
    papers: int
    mean_mae: float | None
    """That of guessing the older corpus's mean."""


class StreamRecord(Scoring):
    """The figures at the top leave out the rows that had too few older families."""

    n: int
    groups: dict[str, GroupFigures]
    statuses: dict[str, int]
    papers: list[PaperOutcome]
    warnings: list[str] = Field(default_factory=list)


def outcomes() -> dict[str, PaperOutcome]:
    with transaction() as database:
        rows = database.execute("SELECT id, outcome FROM streamed_papers ORDER BY rowid").fetchall()
    return {paper_id: PaperOutcome.model_validate_json(outcome) for paper_id, outcome in rows}


def finish(outcome: PaperOutcome) -> None:
    with transaction() as database:
        database.execute(
            "INSERT OR REPLACE INTO streamed_papers VALUES (?, ?)", (outcome.id, outcome.model_dump_json())
        )


def last_poll(listing: str) -> datetime.date | None:
    with transaction() as database:
        row = database.execute("SELECT day FROM stream_polls WHERE listing = ?", (listing,)).fetchone()
    return datetime.date.fromisoformat(row[0]) if row else None


def note_poll(listing: str, day: datetime.date) -> None:
    with transaction() as database:
        database.execute("INSERT OR REPLACE INTO stream_polls VALUES (?, ?)", (listing, day.isoformat()))


def settled_entries() -> list[Entry]:
    return [entry for entry in ledger.entries() if entry.kind == KIND and entry.measured is not None]


def result_of(entry: Entry) -> ImportedResult:
    return ImportedResult.model_validate(entry.details["result"] | {"score": entry.measured})


def figures_of(entries: Sequence[Entry]) -> GroupFigures:
    of_mean = scoring([(entry.details["mean"], 0, 100, entry.measured) for entry in entries])
    figures = scoring([(entry.score, entry.low, entry.high, entry.measured) for entry in entries])
    papers = len({entry.details["paper"] for entry in entries})
    return GroupFigures(**figures.model_dump(), n=len(entries), papers=papers, mean_mae=of_mean.mae)


def stream_record(entries: Sequence[Entry]) -> StreamRecord:
    papers = list(outcomes().values())
    overall = figures_of([entry for entry in entries if entry.details["group"] != "thin"])
    return StreamRecord(
        **overall.model_dump(include={"mae", "pearson", "coverage", "n"}),
        groups={name: figures_of([e for e in entries if e.details["group"] == name]) for name in GROUPS},
        statuses=Counter(paper.status for paper in papers),
        papers=[paper for paper in papers if paper.status != "no evaluation"],
    )
