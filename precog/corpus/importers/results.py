"""What every importer yields."""

import datetime
import hashlib
from collections import Counter
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from precog.core.parsing.direction import says_higher_is_better, says_lower_is_better
from precog.core.parsing.metrics import metric_kind
from precog.core.records import Kind

_FEWEST_ITEMS = 10
NO_PERCENT_FORM = "no 0-100 form"
NO_SCORE = "no score"


class ImportedResult(BaseModel):
    """One of the user's scores. The store keeps it as JSON, so fields may be added but never renamed."""

    task: str
    model: str
    metric: str
    score: float = Field(ge=0, le=100)
    description: str | None = None
    family: str | None = None
    shots: int | None = None
    setup: str = ""
    date: datetime.date | None = None
    lower_is_better: bool | None = None
    address: str = ""
    model_size_b: float | None = None
    model_kind: Kind | None = None
    model_released: datetime.date | None = None
    reader_version: int = 1
    """Which version of the importers stored it.

    The first merged checkpoints and lost some scales. The first two lost some shots and some metrics' names.
    """

    def is_lower_better(self) -> bool:
        """Say whether a lower score is better: as the user stated, or else as the metric and the description say."""
        if self.lower_is_better is not None:
            return self.lower_is_better
        text = " ".join((self.description or "").lower().split())
        harm = metric_kind(self.metric) == "harm rate" and not says_higher_is_better(text)
        return harm or says_lower_is_better(text)

    def fingerprint(self) -> str:
        """Return the hash that identifies this result in the store.

        It is taken before a card is looked up, so that importing a log again with `--cards` adds no records.
        """
        fields = {"task", "description", "model", "metric", "score", "shots", "setup", "date"}
        identity = self.model_dump_json(include=fields)
        return hashlib.sha256(identity.encode()).hexdigest()


@dataclass
class FoundResults:
    """The results in some files, and a count of what could not become one, by reason."""

    results: list[ImportedResult] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def is_trial_run(self, task: str, ran: int | None, of: int | None) -> bool:
        """Say whether a run on `ran` items out of `of` is too small to keep. A larger partial run gets a note."""
        if not ran or not of or ran >= of:
            return False
        if self.is_limited_to_a_trial(ran):
            return True
        self.notes.append(f"{task} ran on {ran} of {of} items")
        return False

    def is_limited_to_a_trial(self, limit: int) -> bool:
        """Count a run that was limited to too few items to say anything."""
        is_trial = 0 < limit < _FEWEST_ITEMS
        if is_trial:
            self.left_out[f"a trial run of fewer than {_FEWEST_ITEMS} items"] += 1
        return is_trial

    def leave_out(self, reason: str, note: str, count: int = 1) -> None:
        """Count what can't be stored as it is, and tell the user how to mend it."""
        self.left_out[reason] += count
        self.notes.append(note)

    def extend(self, other: "FoundResults") -> None:
        """Add the results, the counts and the notes of another file."""
        self.results += other.results
        self.left_out += other.left_out
        self.notes += other.notes
