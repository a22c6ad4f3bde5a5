"""Where the stream's papers come from: arXiv's listings, or a folder."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from precog.core.errors import InputError
from precog.corpus.arxiv.client import Denied, Unavailable
from precog.corpus.papers.formats.opening import known_about
from precog.corpus.papers.loader import PaperLoader, papers_under
from precog.planning.stream import record as stream_record
from precog.planning.stream.record import PaperOutcome
from precog.planning.stream.service import Arrival, Stream

# Moderation can hold a paper for days, so each poll looks back past the last.
_OVERLAP = timedelta(7)
_MOST_FAILURES_IN_A_ROW = 3
_OF_MODELS = re.compile(r"(?i)language models?|\b[mv]?llms?\b|\bv?lms?\b|gpt|llama|qwen|claude|gemini|foundation model")
_OF_EVALUATION = re.compile(r"(?i)benchmark|evaluat|accura|experiment|outperform|achiev|\bscor|data ?set|\btest")


def reports_an_evaluation(text: str) -> bool:
    return bool(_OF_MODELS.search(text) and _OF_EVALUATION.search(text))


class Pass:
    """One pass over the papers that are waiting."""

    def __init__(self, stream: Stream, shelf: PaperLoader, limit: int | None) -> None:
        self._stream, self._shelf, self._limit = stream, shelf, limit
        self.errors: list[str] = []
        """Of papers that could not be read this time."""
        self._is_whole = True

    def replay(self, folder: Path) -> Iterator[PaperOutcome]:
        if not folder.is_dir() or not (paths := papers_under(folder)):
            raise InputError(f"{folder}: this is no folder of papers; name one with a file or a folder for each")
        arrivals = []
        for path in paths:
            try:
                known = known_about(path)
                arrivals.append(
                    Arrival(known.id or path.name, known.date, known.title, partial(self._shelf.local, path))
                )
            except InputError as error:
                self.errors.append(str(error))
        for outcome in self._taken(arrivals, again="unreadable"):
            self.errors += [outcome.reason or outcome.id] if outcome.status == "unreadable" else []
            yield outcome

    def poll(self, categories: Sequence[str], since: date | None) -> Iterator[PaperOutcome]:
        arxiv, today = self._shelf.arxiv, date.today()
        listing = f"{arxiv.address} {' '.join(sorted(categories))}"
        since = since or (stream_record.last_poll(listing) or today) - _OVERLAP
        arrivals = []
        for paper in arxiv.listed(categories, since):
            read = (
                partial(self._shelf.listed, paper) if reports_an_evaluation(f"{paper.title} {paper.abstract}") else None
            )
            arrivals.append(Arrival(paper.id, paper.published, paper.title, read, paper.abstract))
        self._is_whole, self._stream.warnings = not arxiv.warnings, self._stream.warnings + arxiv.warnings
        arxiv.warnings.clear()
        if not self._stream.is_dry_run:  # so that what this pass leaves is listed again
            stream_record.note_poll(listing, min(since + _OVERLAP, stream_record.last_poll(listing) or today))
        yield from self._taken(arrivals, again="not fetched")
        if self._is_whole and not self._stream.is_dry_run:
            stream_record.note_poll(listing, today)

    def _taken(self, arrivals: Sequence[Arrival], again: str) -> Iterator[PaperOutcome]:
        """In order of date. Of those read before, only the ones whose status is `again`, and they come last."""
        known = stream_record.outcomes()
        done = {name for name, outcome in known.items() if outcome.status != again}
        read = failures = 0
        for arrival in sorted(arrivals, key=lambda a: (a.id in known, a.date or date.max, a.id)):
            if arrival.id in done:
                continue
            if read == self._limit or failures == _MOST_FAILURES_IN_A_ROW:
                self._is_whole &= arrival.id in known
                return
            try:
                outcome = self._stream.take(arrival)
            except Unavailable as error:
                if isinstance(error, Denied):
                    raise
                self.errors.append(f"{arrival.id}: {error}")
                failures, self._is_whole = failures + 1, self._is_whole and arrival.id in known
                if not self._stream.is_dry_run:
                    stream_record.finish(
                        PaperOutcome(id=arrival.id, title=arrival.title, date=arrival.date, status="not fetched")
                    )
                continue
            done.add(arrival.id)
            read, failures = read + bool(arrival.read), 0 if arrival.read else failures
            yield outcome
