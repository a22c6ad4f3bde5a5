"""The stream's track record as one HTML page."""

import itertools
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import jinja2

from precog.core.files import write_whole
from precog.core.ledger import Entry
from precog.planning.stream_record import GROUPS, StreamRecord

_MOST_DOTS = 3000


def write_report(path: Path, record: StreamRecord, entries: Sequence[Entry]) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, trim_blocks=True
    )
    environment.filters["figure"] = lambda value, layout=".1f": "–" if value is None else format(value, layout)
    dated = sorted(((date.fromisoformat(e.details["result"]["date"]), e) for e in entries), key=lambda pair: pair[0])
    first, last = (dated[0][0], dated[-1][0]) if dated else (date.today(), date.today())
    places = [100 * (day - first).days / max((last - first).days, 1) for day, _ in dated]
    dots = [(place, entry) for place, (_, entry) in zip(places, dated, strict=True)]
    counted = [(place, abs(e.score - (e.measured or 0))) for place, e in dots if e.details["group"] != "thin"]
    totals = itertools.accumulate(error for _, error in counted)
    running = {place: total / n for n, ((place, _), total) in enumerate(zip(counted, totals, strict=True), 1)}
    page = environment.get_template("stream.html").render(
        record=record, groups=GROUPS, dots=dots[:: 1 + len(dots) // _MOST_DOTS], running=running, first=first, last=last
    )
    write_whole(path, page.encode("utf-8", "replace"))
