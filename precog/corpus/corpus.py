"""The corpus as one object, and the ways to select a part of it."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, cached_property

from precog.core.records import Model, Record, Task
from precog.core.settings import shipped_data
from precog.corpus import shipped


@dataclass(frozen=True)
class Corpus:
    """Scores, with the tasks and the models that they refer to by key and by name.

    `collected` holds the day on which each source with undated scores was collected.
    """

    tasks: dict[str, Task]
    records: list[Record]
    models: dict[str, Model]
    collected: dict[str, date] = field(default_factory=dict)

    def family_of(self, record: Record) -> str:
        """Return the benchmark family of the record's task."""
        return self.tasks[record.task].family

    @cached_property
    def described(self) -> list[Record]:
        """Return the records whose task has a card. The others inform only the models' abilities."""
        return [record for record in self.records if self.tasks[record.task].card]

    @property
    def can_be_fitted(self) -> bool:
        """Say whether at least two families have cards, since a fit measures its errors by leaving each one out."""
        return len({*map(self.family_of, self.described)}) > 1

    def where(self, keep: Callable[[Record], bool]) -> "Corpus":
        """Return the records that `keep` accepts. A task without records is dropped, so its card teaches nothing."""
        records = [record for record in self.records if keep(record)]
        scored = {record.task for record in records}
        return replace(self, records=records, tasks={key: task for key, task in self.tasks.items() if key in scored})

    def without_families(self, families: Collection[str]) -> "Corpus":
        """Return the corpus without any record or task of these families."""
        return self.where(lambda record: self.family_of(record) not in families)

    def known_since(self, record: Record) -> date | None:
        """Return the first day on which the score, its task and its model were all surely public, if that is known.

        An undated score takes the day on which its source was collected. Some sources date a score by its paper's
        first version, though the model came in a later one.
        """
        reported = record.date or self.collected.get(record.source)
        releases = (self.tasks[record.task].released, self.models[record.model].released)
        return max(reported, *(day or date.min for day in releases)) if reported else None

    def before(self, limit: date) -> "Corpus":
        """Return the records that were known before `limit`. Those that `known_since` can't date are left out."""
        return self.where(lambda record: (self.known_since(record) or date.max) < limit)

    def first_releases(self) -> dict[str, date]:
        """Return the day on which each dated family was first released."""
        releases: dict[str, date] = {}
        for task in self.tasks.values():
            if task.released:
                releases[task.family] = min(task.released, releases.get(task.family, date.max))
        return releases

    @cached_property
    def built(self) -> dict[str, date]:
        """Return the day on which each task came out: its own, its family's, or else that of its first dated score."""
        days: dict[str, date] = {}
        for record in self.records:
            if record.date:
                days[record.task] = min(record.date, days.get(record.task, date.max))
        families = self.first_releases()
        for key, task in self.tasks.items():
            if released := task.released or families.get(task.family):
                days[key] = released
        return days

    def joined(self, other: "Corpus") -> "Corpus":
        """Return both corpora as one. Where they share a task or a model, this corpus's entry is kept."""
        return Corpus(
            tasks=other.tasks | self.tasks,
            records=self.records + other.records,
            models=other.models | self.models,
            collected=other.collected | self.collected,
        )

    def digest(self) -> str:
        """Return a hash of the whole content, by which a fit can tell that its corpus has changed."""
        content = [*self.tasks.values(), *self.records, *(model.model_dump_json() for model in self.models.values())]
        return hashlib.sha256("\n".join(map(repr, content)).encode()).hexdigest()


@cache
def shipped_corpus() -> Corpus:
    """Return the corpus that comes with precog, without the user's imports."""
    data = shipped_data()
    models = {model.name: model for model in shipped.read_models(data)}
    return Corpus(shipped.read_tasks(data), shipped.read_records(data), models, shipped.read_collection_dates(data))
