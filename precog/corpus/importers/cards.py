"""Give imported results a card and a family: from the user's file, or from the matching shipped task."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from precog.core.errors import InputError
from precog.core.io import files
from precog.core.io.descriptions import check_description
from precog.core.parsing.names import name_key
from precog.core.records import Task
from precog.core.tables.reading import read_table
from precog.corpus.benchmarks.spellings import PROMPTING
from precog.corpus.importers.results import ImportedResult
from precog.corpus.importers.twins import ShippedBenchmarks

# These benchmarks are shipped under other names than the harnesses give them.
SHIPPED_AS = {"arcchallenge": "arcc", "arceasy": "arce", "medqa4options": "medqahelmlite", "hendrycksmath": "math"}
SHIPPED_AS |= {"minervamath": "math", "obqa": "openbookqa"}


def read_cards_file(path: str | Path) -> dict[str, str]:
    """Read descriptions by task, from a table with `task` and `description` or from one JSON object."""
    try:
        document = json.loads(files.read_text(path))
    except InputError:
        raise
    except (ValueError, RecursionError):
        document = None
    if isinstance(document, dict) and "description" not in document:
        return {name_key(task): check_description(text, f"{path}, {task}") for task, text in document.items()}
    cards = {}
    for row in read_table(path, ["task", "description"]):
        with row.blamed():
            cards[name_key(row.required("task"))] = check_description(row.required("description"))
    return cards


def card_in(cards: Mapping[str, str], result: ImportedResult) -> str | None:
    """Return the user's card for the result's task, or else for its family."""
    return cards.get(name_key(result.task)) or cards.get(name_key(result.family or PROMPTING.sub("", result.task)))


class TaskMatcher:
    """Finds the shipped task that an imported one is.

    It matches whole names only, because a near match would put one benchmark's card on another's scores.
    """

    def __init__(self, tasks: Iterable[Task]) -> None:
        ordered = sorted(tasks, key=lambda task: len(task.card or ""))  # the fullest card wins a name
        self._benchmarks = ShippedBenchmarks(ordered)
        self._tasks = {name_key(task.key.partition(":")[2]): task for task in ordered}
        self._tasks |= {name_key(task.name): task for task in ordered if task.card}
        self._tasks |= {name_key(task.key): task for task in ordered}
        self._by_card = {task.card: task for task in ordered if task.card}

    def _named(self, name: str) -> Task | None:
        if self._benchmarks.directory.is_shared(name):
            return None
        keys = (name_key(name), name_key(PROMPTING.sub("", name)))
        spelled = next((task for key in keys if (task := self._tasks.get(SHIPPED_AS.get(key, key)))), None)
        meant = self._benchmarks.named(name)
        if meant and not (spelled and spelled.benchmark == meant.benchmark):
            return meant
        return spelled

    def family_named(self, name: str) -> str | None:
        """Return the family of the longest known start of a name: `mmlu_pro_law` belongs with `mmlu_pro`."""
        parts = name.split("_")
        parents = (self._named("_".join(parts[:count])) for count in range(len(parts), 0, -1))
        return next((task.family for task in parents if task), None)

    def name_of_card(self, card: str | None) -> str | None:
        """Return the name of the shipped task that has this card, if one does."""
        return self._by_card[card].name if card in self._by_card else None

    def complete(self, result: ImportedResult, cards: Mapping[str, str]) -> ImportedResult:
        """Return the result with a card, a family and a direction. What the user gave outranks the shipped task's."""
        shipped = self._by_card.get(result.description or "") or self._named(result.task)
        group = result.family or PROMPTING.sub("", result.task)
        is_own_task = result.description and result.family and result.description not in self._by_card
        family = shipped.family if shipped and not is_own_task else self.family_named(group)
        card = result.description or card_in(cards, result)
        lower_is_better = result.lower_is_better
        if shipped and not card:
            card = shipped.card
            if lower_is_better is None:
                lower_is_better = shipped.lower_is_better
        family = family or name_key(group) or result.task
        return result.model_copy(update={"description": card, "family": family, "lower_is_better": lower_is_better})
