"""Search the corpus's own records, within the same limits as the literature."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from precog.core.parsing.names import name_key
from precog.core.records import Record, Task
from precog.corpus.corpus import Corpus
from precog.retrieval.dated_vectors import DatedVectors, day_number
from precog.retrieval.embedders import get_embedder
from precog.retrieval.limits import Limits
from precog.retrieval.vector_cache import embed_cached

_FIRST_BATCH = 64


@dataclass(frozen=True)
class TaskHit:
    """A task that a search found, with its records that pass the limits and the date of the earliest of them."""

    task: Task
    records: list[Record]
    published: date | None
    similarity: float


def searched_text(task: Task) -> str:
    """Return the text that is embedded for a task: its name and its card."""
    return f"{task.name}\n{task.card or ''}".strip()


class RecordSearch:
    """Finds the corpus's tasks that are nearest in meaning to a query."""

    def __init__(self, corpus: Corpus, report: Callable[[str], None]) -> None:
        self._corpus = corpus
        self._report = report

    def hits(self, query: str, limits: Limits) -> Iterator[TaskHit]:
        """Yield every task that has a record within the limits, nearest first."""
        if not self._records:
            return
        keys = list(self._records)
        for place, cosine in self._vectors.ranked(get_embedder().embed([query])[0], limits.before, _FIRST_BATCH):
            task = self._corpus.tasks[keys[place]]
            if name_key(task.family) in limits.family_keys or not limits.admits_text(task.name):
                continue
            records = [
                record
                for record in self._records[task.key]
                if limits.admits_day(self._corpus.known_since(record))
                and limits.admits_sources(record.source, record.address, task.key)
            ]
            if records:
                yield TaskHit(task, records, self._first_day(records), round(min(cosine, 1), 4))

    def search(self, query: str, count: int, limits: Limits) -> list[TaskHit]:
        """Return the `count` nearest tasks that have a record within the limits."""
        return list(itertools.islice(self.hits(query, limits), count))

    def _first_day(self, records: list[Record]) -> date | None:
        return min(filter(None, map(self._corpus.known_since, records)), default=None)

    @cached_property
    def _records(self) -> dict[str, list[Record]]:
        by_task = defaultdict(list)
        for record in self._corpus.records:
            by_task[record.task].append(record)
        return dict(by_task)

    @cached_property
    def _vectors(self) -> DatedVectors:
        texts = [searched_text(self._corpus.tasks[key]) for key in self._records]
        embedded = embed_cached(get_embedder(), texts, self._report)
        vectors = DatedVectors(embedded.shape[1])
        vectors.add(embedded, [day_number(self._first_day(records)) for records in self._records.values()])
        return vectors
