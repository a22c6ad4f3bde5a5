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


@dataclass(frozen=True)
class TaskHit:
    task: Task
    records: list[Record]
    """Those that pass the limits."""
    published: date | None
    """When the first of them did."""
    similarity: float


def searched_text(task: Task) -> str:
    return f"{task.name}\n{task.card or ''}".strip()


class RecordSearch:
    def __init__(self, corpus: Corpus, report: Callable[[str], None]) -> None:
        self._corpus, self._report = corpus, report

    def hits(self, query: str, limits: Limits) -> Iterator[TaskHit]:
        """Every task with a record that passes the limits, nearest first."""
        if not self._records:
            return
        keys = list(self._records)
        for place, cosine in self._vectors.ranked(get_embedder().embed([query])[0], limits.before, 64):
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
