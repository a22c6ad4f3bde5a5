"""Tell which benchmark a name means."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from precog.core.errors import unknown_choice
from precog.core.parsing.names import name_key
from precog.core.parsing.setups import Setup


class ListedTask(NamedTuple):
    """A task as the directory knows it, with the number of its records."""

    key: str
    name: str
    family: str
    benchmark: str
    records: int


@dataclass(frozen=True)
class BenchmarkMatch:
    """The benchmark that a name means."""

    name: str
    """Its usual name, for people."""
    benchmark: str
    """The `Task.benchmark` of its tasks."""
    tasks: frozenset[str] = frozenset()
    """The keys of the tasks that are meant, if the name singles some out. It is empty where all are meant."""
    setup: Setup = field(default_factory=Setup)
    """What the name says of the run, as `MMLU (5-shot)` does."""


class Mention(NamedTuple):
    """A benchmark that a text names, and what the text's own task is to it."""

    match: BenchmarkMatch
    relation: Literal["is", "like"]


class BenchmarkDirectory:
    """The benchmarks of a corpus or a fit, by name."""

    def __init__(self, tasks: Sequence[ListedTask]) -> None:
        self._tasks = sorted(tasks, key=lambda task: -task.records)

    def name_of(self, benchmark: str) -> str:
        """Return the usual name of a benchmark."""
        return next(task.name for task in self._tasks if task.benchmark == benchmark)

    def resolve(self, name: str) -> BenchmarkMatch:
        """Return the benchmark that `name` means, or raise `InputError` with suggestions."""
        for task in self._tasks:
            if name_key(task.name) == name_key(name):
                return BenchmarkMatch(task.name, task.benchmark)
        raise unknown_choice("benchmark", name, [task.name for task in self._tasks[:10]])

    def mentions(self, text: str) -> list[Mention]:
        """Return the benchmarks that a text asks about or builds on. One that it only contrasts with is left out."""
        return []
