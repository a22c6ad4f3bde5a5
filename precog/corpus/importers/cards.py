"""Give imported results a card and a family: from the user's file, or from the matching shipped task."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from precog.core import files
from precog.core.descriptions import check_description
from precog.core.errors import InputError
from precog.core.records import Task
from precog.core.tables import read_table
from precog.corpus.importers.results import Result

# Harnesses add the way of prompting to a benchmark's name.
_PROMPTING = re.compile(r"^leaderboard_|_(cot|zeroshot|fewshot|generative|n_shot|\d+_shot|llama|instruct)(?=_|$)")


def name_key(name: str) -> str:
    return "".join(re.findall(r"[^\W_]+", name.casefold().replace("+", "plus")))


def read_cards_file(path: str | Path) -> dict[str, str]:
    """Descriptions by task: a table with `task` and `description`, or one JSON object from task to text."""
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


class TaskMatcher:
    """Matches whole names only: a near match would put one benchmark's card on another's scores."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        ordered = sorted(tasks, key=lambda task: len(task.card or ""))  # the fullest card wins a name
        self._tasks = {name_key(task.key.partition(":")[2]): task for task in ordered}
        self._tasks |= {name_key(task.name): task for task in ordered if task.card}
        self._tasks |= {name_key(task.key): task for task in ordered}
        self._by_card = {task.card: task for task in ordered if task.card}

    def complete(self, result: Result, cards: Mapping[str, str]) -> Result:
        bare = _PROMPTING.sub("", result.task)
        named = self._tasks.get(name_key(result.task)) or self._tasks.get(name_key(bare))
        twin = self._by_card.get(result.description or "") or named
        group = name_key(result.family or bare)
        own_card = result.description or cards.get(name_key(result.task)) or cards.get(group)
        relative = twin or self._tasks.get(group)
        lower = result.lower_is_better
        return result.model_copy(
            update={
                "description": own_card or (twin.card if twin else None),
                "family": relative.family if relative else group or result.task,
                "lower_is_better": twin.lower_is_better if lower is None and twin and not own_card else lower,
            }
        )
