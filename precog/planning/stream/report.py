"""The stream's track record as one HTML page."""

import itertools
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from precog.core.io.pages import write_page
from precog.core.storage.ledger import Entry
from precog.planning.stream.record import GROUPS, StreamRecord

_MOST_DOTS = 3000


def write_report(path: Path, record: StreamRecord, entries: Sequence[Entry]) -> None:
    dated = sorted(((date.fromisoformat(e.details["result"]["date"]), e) for e in entries), key=lambda pair: pair[0])
    first, last = (dated[0][0], dated[-1][0]) if dated else (date.today(), date.today())
    places = [100 * (day - first).days / max((last - first).days, 1) for day, _ in dated]
    dots = [(place, entry) for place, (_, entry) in zip(places, dated, strict=True)]
    counted = [(place, abs(e.score - (e.measured or 0))) for place, e in dots if e.details["group"] != "thin"]
    totals = itertools.accumulate(error for _, error in counted)
    running = {place: total / n for n, ((place, _), total) in enumerate(zip(counted, totals, strict=True), 1)}
    shown, template = dots[:: 1 + len(dots) // _MOST_DOTS], Path(__file__).parent / "templates" / "stream.html"
    write_page(path, template, record=record, groups=GROUPS, dots=shown, running=running, first=first, last=last)
