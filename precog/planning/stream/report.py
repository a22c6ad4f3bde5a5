"""The stream's track record as one HTML page."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from pathlib import Path
from statistics import fmean

from precog.core.io.pages import write_page
from precog.core.storage.ledger import Entry
from precog.planning.stream.record import GROUPS, StreamRecord, date_of

_TEMPLATE = Path(__file__).parent / "templates" / "stream.html"
_MOST_DOTS = 3000


def write_report(path: Path, record: StreamRecord, entries: Sequence[Entry]) -> None:
    """Write the page: the record's tables, a dot for each settled entry, and the running error over time."""
    entries = sorted(entries, key=date_of)
    first = min(map(date_of, entries), default=date.today())
    last = max(map(date_of, entries), default=date.today())
    # An entry's place on the time axis runs from 0 to 100.
    dots = [(100 * (date_of(entry) - first).days / max((last - first).days, 1), entry) for entry in entries]
    counted = [(place, entry) for place, entry in dots if entry.details["group"] != "thin"]
    running_mae = {}
    errors: dict[str, list[float]] = defaultdict(list)
    for place, of_day in groupby(counted, key=lambda dot: dot[0]):
        for _, entry in of_day:
            errors[entry.details["paper"]].append(abs(entry.score - (entry.measured or 0)))
        running_mae[place] = fmean(map(fmean, errors.values()))
    shown = dots[:: 1 + len(dots) // _MOST_DOTS]
    write_page(path, _TEMPLATE, record=record, groups=GROUPS, dots=shown, running=running_mae, first=first, last=last)
