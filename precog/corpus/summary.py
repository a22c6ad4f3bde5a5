"""The corpus as `precog corpus export` and `precog corpus stats` show it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from precog.core.settings import shipped_data
from precog.corpus import shipped
from precog.corpus.corpus import Corpus


class CorpusCounts(BaseModel):
    """The size of a corpus, or of one source's part of it."""

    records: int
    records_with_card: int
    undated_records: int
    tasks: int
    cards: int
    families: int
    families_with_card: int
    models: int


class Stats(CorpusCounts):
    """The size of the whole corpus and of each source, and the published rows that did not become records."""

    sources: dict[str, CorpusCounts]
    tasks_by_modality: dict[str, int]
    rows_read: int
    left_out: dict[str, int]
    """Published rows that did not become records, by reason."""


def exported(corpus: Corpus) -> Iterator[dict[str, Any]]:
    """Yield each record with its task's facts, as `precog corpus export` prints it."""
    for record in corpus.records:
        task = corpus.tasks[record.task]
        yield {
            "task": task.key,
            "name": task.name,
            "family": task.family,
            "description": task.card,
            "model": record.model,
            "metric": record.metric,
            "score": record.score,
            "date": record.date and record.date.isoformat(),
            "source": record.source,
            "address": record.address,
            "shots": record.shots,
            "setup": record.setup,
            "modality": task.modality,
            "lower_is_better": task.lower_is_better,
        }


def _counts(corpus: Corpus) -> CorpusCounts:
    tasks = [corpus.tasks[key] for key in {record.task for record in corpus.records}]
    return CorpusCounts(
        records=len(corpus.records),
        records_with_card=len(corpus.described),
        undated_records=sum(record.date is None for record in corpus.records),
        tasks=len(tasks),
        cards=len({task.card for task in tasks if task.card}),
        families=len({task.family for task in tasks}),
        families_with_card=len({task.family for task in tasks if task.card}),
        models=len({record.model for record in corpus.records}),
    )


def _of_source(corpus: Corpus, source: str) -> Corpus:
    return corpus.where(lambda record: record.source == source)


def stats(corpus: Corpus) -> Stats:
    """Count the corpus as a whole and source by source."""
    sources = Counter(record.source for record in corpus.records)
    modalities = Counter(corpus.tasks[key].modality for key in {record.task for record in corpus.records})
    return Stats(
        **_counts(corpus).model_dump(),
        **shipped.read_tally(shipped_data()).model_dump(),
        sources={name: _counts(_of_source(corpus, name)) for name, _ in sources.most_common()},
        tasks_by_modality=dict(sorted(modalities.items())),
    )
