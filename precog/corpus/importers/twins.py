"""Tell whether a task that the user imported is one of the shipped benchmarks."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from precog.core.records import Task
from precog.corpus.benchmarks.directory import BenchmarkDirectory, ListedTask
from precog.corpus.benchmarks.relations import words_for_changes
from precog.corpus.benchmarks.written_names import may_be_a_word

_STEM = re.compile(r"\b[a-z]{4,5}")
# Any description may have these words, so they tell nothing about which task it is.
_COMMON_STEMS = {"with", "from", "that", "this", "each", "must", "model", "task", "tasks", "given", "their", "into"}
_COMMON_STEMS |= {"score", "accur", "shot", "zero", "answe", "quest", "test", "bench", "stand", "evalu", "promp"}
_LEAST_SHARED = 0.4
"""The share of a description's words that a benchmark's cards must have too, for both to be about one task."""
_FEWEST_SHARED = 4
"""A name such as `math` is no evidence by itself, so the description must share this many words as well."""
_IN_A_LANGUAGE = re.compile(r"\b(?:[Ii]n|into) ([A-Z][a-z]+)\b|\b([A-Z][a-z]+(?:ese|ish|ian|an|ch|ic|ai|li|di))\b")


class ShippedBenchmarks:
    """The shipped benchmarks, as twins for imported tasks."""

    def __init__(self, tasks: Collection[Task]) -> None:
        # Without counts of records, a name that two benchmarks share means neither.
        listed = [ListedTask(task.key, task.name, task.family, task.benchmark, records=0) for task in tasks]
        self.directory = BenchmarkDirectory(listed)
        self._twins: dict[str, list[Task]] = defaultdict(list)
        for task in tasks:
            self._twins[task.benchmark].append(task)

    def named(self, name: str) -> Task | None:
        """Return the task with the fullest card among those of the benchmark that has this name or alias."""
        match = self.directory.find(name)
        return max(self._twins[match.benchmark], key=lambda task: len(task.card or "")) if match else None

    def with_its_benchmark(self, task: Task) -> Task:
        """Return an imported task with the benchmark and the family that its name means, unless it is another task."""
        twin = self.named(task.name)
        if not twin or twin.lower_is_better != task.lower_is_better:
            return task
        if task.card and not self._describes(task.card, twin.benchmark, may_be_a_word(task.name)):
            return task
        return replace(task, benchmark=twin.benchmark, family=twin.family)

    def _describes(self, description: str, benchmark: str, has_a_vague_name: bool) -> bool:
        """Say whether a description fits a benchmark: it tells of no change to it, and is mostly in its words."""
        twins = self._twins[benchmark]
        cards = {text for twin in twins if twin.card for text in (twin.card, *twin.paraphrases)}
        if description in cards:
            return True
        mentions = self.directory.mentions(description)
        relations = {found.relation for found in mentions if found.match.benchmark == benchmark}
        if relations:
            return "like" not in relations
        known = " ".join([*cards, *(twin.name for twin in twins)]).lower()
        languages = {(after or alone).lower() for after, alone in _IN_A_LANGUAGE.findall(description)} - {"english"}
        if any(word not in known for word in words_for_changes(description) | languages):
            return False
        stems = set(_STEM.findall(description.lower())) - _COMMON_STEMS
        shared = len(stems & set(_STEM.findall(known)))
        return shared >= max(_LEAST_SHARED * len(stems), _FEWEST_SHARED if has_a_vague_name else 0)
