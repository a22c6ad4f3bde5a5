"""Tasks, records and models together, and the ways to cut them."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property

from precog.core.records import Model, Record, Task
from precog.core.settings import shipped_data
from precog.corpus import shipped


@dataclass(frozen=True)
class Corpus:
    tasks: dict[str, Task]
    records: list[Record]
    models: dict[str, Model]

    def family_of(self, record: Record) -> str:
        return self.tasks[record.task].family

    @cached_property
    def described(self) -> list[Record]:
        """The records that have a card. The others inform only abilities."""
        return [record for record in self.records if self.tasks[record.task].card]

    @property
    def can_be_fitted(self) -> bool:
        """A fit learns its errors by leaving each family out."""
        return len({*map(self.family_of, self.described)}) > 1

    def where(self, keep: Callable[[Record], bool]) -> "Corpus":
        """The chosen records. A task goes with its last record, so that its card teaches nothing either."""
        records = [record for record in self.records if keep(record)]
        scored = {record.task for record in records}
        return replace(self, records=records, tasks={k: t for k, t in self.tasks.items() if k in scored})

    def without_families(self, families: Collection[str]) -> "Corpus":
        return self.where(lambda record: self.family_of(record) not in families)

    def known_since(self, record: Record) -> date | None:
        """The day by which the score was reported, and its task and its model were out.

        Some sources date a score by its paper's first version, though the model came in a later one.
        """
        releases = (self.tasks[record.task].released, self.models[record.model].released)
        return max(record.date, *(day or date.min for day in releases)) if record.date else None

    def before(self, limit: date) -> "Corpus":
        """Nothing undated passes."""
        return self.where(lambda record: (self.known_since(record) or date.max) < limit)

    def first_releases(self) -> dict[str, date]:
        """When each dated family first came out."""
        releases: dict[str, date] = {}
        for task in self.tasks.values():
            if task.released:
                releases[task.family] = min(task.released, releases.get(task.family, date.max))
        return releases

    def joined(self, other: "Corpus") -> "Corpus":
        return Corpus(other.tasks | self.tasks, self.records + other.records, other.models | self.models)

    def digest(self) -> str:
        content = [*self.tasks.values(), *self.records, *(m.model_dump_json() for m in self.models.values())]
        return hashlib.sha256("\n".join(map(repr, content)).encode()).hexdigest()


@cache
def shipped_corpus() -> Corpus:
    data = shipped_data()
    models = {model.name: model for model in shipped.read_models(data)}
    return Corpus(shipped.read_tasks(data), shipped.read_records(data), models)
