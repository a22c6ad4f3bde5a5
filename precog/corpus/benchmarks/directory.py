"""Tell which benchmark a name means."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from precog.core.errors import InputError, shown
from precog.core.parsing.setups import Setup
from precog.corpus.benchmarks import spellings
from precog.corpus.benchmarks.relations import related_names
from precog.corpus.benchmarks.spellings import spelling_key
from precog.corpus.benchmarks.written_names import names_in

_CLEAR_LEAD = 2
"""One meaning of a name is the usual one if it has this many times the records of the next."""
_MOST_CHOICES = 6
_MOST_SUGGESTIONS = 4
_SIMILARITY_OF_A_TYPO = 0.75
_SHORTEST_PART = 3
_LONGEST_NAME = 300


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


_Index = dict[str, list[ListedTask]]


class BenchmarkDirectory:
    """The benchmarks of a corpus or a fit, by name."""

    def __init__(self, tasks: Sequence[ListedTask]) -> None:
        self._tasks = sorted(tasks, key=lambda task: -task.records)
        self._by_key = {task.key: task for task in self._tasks}
        self._twins: _Index = defaultdict(list)
        self._by_exact_name: _Index = defaultdict(list)
        for task in self._tasks:
            self._twins[task.benchmark].append(task)
            self._by_exact_name[task.name].append(task)

    def name_of(self, benchmark: str) -> str:
        """Return the usual name of a benchmark."""
        twins = self._twins[benchmark]
        for key in [benchmark, *(task.key for task in twins)]:
            if key in spellings.aliases():
                return spellings.aliases()[key][0]
        plain = [task for task in twins if spellings.without_source(task.name) == task.name]
        return (plain or twins)[0].name

    def resolve(self, name: str) -> BenchmarkMatch:
        """Return the benchmark that `name` means, or raise `InputError` with suggestions."""
        if match := self.find(name):
            return match
        for form, setup in _forms_of(name):
            if tasks := self._named(form) or self._by_bare_name.get(spelling_key(form)):
                if match := self._usual_meaning(tasks):
                    return replace(match, setup=setup)
                raise InputError(f"{shown(name)} names several benchmarks; choose from {self._choices(tasks)}")
        close = " or ".join(map(repr, self._suggestions(name)))
        hint = f"did you mean {close}?" if close else "check its name, or import its scores and run `precog fit`"
        raise InputError(f"unknown benchmark {shown(name)}; {hint}")

    def find(self, name: str) -> BenchmarkMatch | None:
        """Return the benchmark that has this whole name or alias, or `None`. A part of a name is not enough."""
        for form, setup in _forms_of(name):
            if tasks := self._named(form):
                match = self._usual_meaning(tasks)
                return match and replace(match, tasks=self._singled_out(form, tasks, match.benchmark), setup=setup)
        return None

    def is_shared(self, name: str) -> bool:
        """Say whether several benchmarks have this whole name, as two have `ARC`."""
        return len({task.benchmark for task in self._named(name)}) > 1

    def mentions(self, text: str) -> list[Mention]:
        """Return the benchmarks that a text asks about or builds on. One that it only contrasts with is left out."""
        found: dict[str, Mention] = {}
        for written, relation in related_names(text, names_in(text, self._keys_in_prose)):
            certain = self.find(written.name)
            match = certain or self._usual_meaning(self._by_bare_name.get(spelling_key(written.name), []))
            if not match:
                continue
            if relation == "like" or not certain:
                found[match.benchmark] = Mention(match, "like")
            else:
                found.setdefault(match.benchmark, Mention(match, "is"))
        return list(found.values())

    def _named(self, name: str) -> list[ListedTask]:
        """Return the tasks that have this whole name, by the surest kind of name that any has."""
        if name in self._by_key:
            return [self._by_key[name]]
        if name in self._by_exact_name:
            return self._by_exact_name[name]
        key = spelling_key(name)
        for spelling in (key, spellings.with_full_year(key)):
            if tasks := self._by_alias.get(spelling) or self._by_name.get(spelling) or self._by_form.get(spelling):
                return tasks
        return []

    def _singled_out(self, name: str, tasks: Sequence[ListedTask], benchmark: str) -> frozenset[str]:
        """Return the tasks of one source's run, if the name is a task's key or says whose run it means."""
        if name in self._by_key:
            return frozenset([name])
        runs = [task for task in tasks if spellings.without_source(task.name) != task.name]
        key = spelling_key(name)
        return frozenset(task.key for task in runs if task.benchmark == benchmark and spelling_key(task.name) == key)

    def _ranked(self, tasks: Iterable[ListedTask]) -> list[tuple[str, int]]:
        """Return the tasks' benchmarks with their numbers of records, the most reported first."""
        benchmarks = dict.fromkeys(task.benchmark for task in tasks)
        return Counter({key: sum(twin.records for twin in self._twins[key]) for key in benchmarks}).most_common()

    def _usual_meaning(self, tasks: Sequence[ListedTask]) -> BenchmarkMatch | None:
        if not tasks:
            return None
        (benchmark, records), *others = self._ranked(tasks)
        if others and records <= _CLEAR_LEAD * others[0][1]:
            return None
        return BenchmarkMatch(self.name_of(benchmark), benchmark)

    def _choices(self, tasks: Sequence[ListedTask]) -> str:
        benchmarks = [benchmark for benchmark, _ in self._ranked(tasks)]
        names = [self.name_of(benchmark) for benchmark in benchmarks]
        if len(set(names)) < len(names):  # Only their keys tell namesakes apart.
            names = [self._twins[benchmark][0].key for benchmark in benchmarks]
        listed = ", ".join(map(repr, names[:_MOST_CHOICES]))
        return f"{listed} and {len(names) - _MOST_CHOICES} more" if len(names) > _MOST_CHOICES else listed

    def _suggestions(self, name: str) -> list[str]:
        key = spelling_key(name[:_LONGEST_NAME])
        known = self._by_bare_name | self._by_form | self._by_name | self._by_alias
        typos = difflib.get_close_matches(key, known, _MOST_SUGGESTIONS, _SIMILARITY_OF_A_TYPO)
        relatives = [
            task
            for other, tasks in known.items()
            if min(len(key), len(other)) >= _SHORTEST_PART and (other.startswith(key) or key.startswith(other))
            for task in tasks
        ]
        benchmarks = [self._ranked(known[other])[0][0] for other in typos]
        benchmarks += [benchmark for benchmark, _ in self._ranked(relatives)]
        return list(dict.fromkeys(map(self.name_of, benchmarks)))[:_MOST_SUGGESTIONS]

    @cached_property
    def _by_alias(self) -> _Index:
        named = []
        for key, names in spellings.aliases().items():
            # A fit may lack the task that an alias is filed under, and still have its twins.
            benchmark = self._by_key[key].benchmark if key in self._by_key else key
            named += [(name, task) for task in self._twins.get(benchmark, [])[:1] for name in names]
        return _indexed(named)

    @cached_property
    def _by_name(self) -> _Index:
        return _indexed((task.name, task) for task in self._tasks)

    @cached_property
    def _by_form(self) -> _Index:
        """Index the names without their leaderboard, and both parts of those that spell out an abbreviation."""
        named = []
        for task in self._tasks:
            if task.name.endswith(")"):
                plain = spellings.without_source(task.name)
                named += [(form, task) for form in [plain, *spellings.short_and_long_forms(plain)] if form != task.name]
        return _indexed(named)

    @cached_property
    def _by_bare_name(self) -> _Index:
        """Index the names that several benchmarks may share: a family's, and a name without its remarks."""
        index = _indexed((spellings.stem_of(task.name), task) for task in self._tasks if "(" in task.name)
        for task in self._tasks:
            index.setdefault(task.family, []).append(task)
        return index

    @cached_property
    def _keys_in_prose(self) -> set[str]:
        return {*self._by_alias, *self._by_name, *self._by_form, *self._by_bare_name}


def _indexed(named: Iterable[tuple[str, ListedTask]]) -> _Index:
    index: _Index = {}
    for name, task in named:
        if key := spelling_key(name):
            index.setdefault(key, []).append(task)
    return index


def _forms_of(name: str) -> list[tuple[str, Setup]]:
    """Return what a name may stand for, from the whole of it to the name without its settings."""
    if len(name) > _LONGEST_NAME:
        return [(name, Setup())]
    forms = spellings.shortenings(name.strip())
    bare, setup = forms[-1]
    return [(name, Setup()), *forms, (spellings.PROMPTING.sub("", bare), setup)]
