"""The stream's track record as one HTML page."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from precog.core.io.pages import write_page
from precog.core.storage.ledger import Entry
from precog.planning.stream.record import GROUPS, StreamRecord

_TEMPLATE = Path(__file__).parent / "templates" / "stream.html"
_MOST_DOTS = 3000


def write_report(path: Path, record: StreamRecord, entries: Sequence[Entry]) -> None:
    """Write the page: the record's tables, a dot for each settled entry, and the running error over time."""
    entries = sorted(entries, key=_date_of)
    first = min(map(_date_of, entries), default=date.today())
    last = max(map(_date_of, entries), default=date.today())
    # An entry's place on the time axis runs from 0 to 100.
    dots = [(100 * (_date_of(entry) - first).days / max((last - first).days, 1), entry) for entry in entries]
    counted = [(place, entry) for place, entry in dots if entry.details["group"] != "thin"]
    running_mae = {}
    total_error = 0.0
    for count, (place, entry) in enumerate(counted, 1):
        total_error += abs(entry.score - (entry.measured or 0))
        running_mae[place] = total_error / count
    shown = dots[:: 1 + len(dots) // _MOST_DOTS]
    write_page(path, _TEMPLATE, record=record, groups=GROUPS, dots=shown, running=running_mae, first=first, last=last)


def _date_of(entry: Entry) -> date:
    return date.fromisoformat(entry.details["result"]["date"])
