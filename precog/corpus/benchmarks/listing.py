"""Make the directory of a corpus."""

from collections import Counter

from precog.corpus.benchmarks.directory import BenchmarkDirectory, ListedTask
from precog.corpus.corpus import Corpus


def directory_of(corpus: Corpus) -> BenchmarkDirectory:
    """Return the directory of every task in a corpus."""
    records = Counter(record.task for record in corpus.records)
    tasks = corpus.tasks.values()
    return BenchmarkDirectory(
        [ListedTask(task.key, task.name, task.family, task.benchmark, records[task.key]) for task in tasks]
    )
