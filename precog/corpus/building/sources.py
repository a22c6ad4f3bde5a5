"""Read a folder of published scores: one subfolder a source, with tasks.jsonl, scores.csv and models.csv."""

from dataclasses import dataclass
from pathlib import Path

from precog.core.errors import InputError
from precog.core.tables.reading import Row, read_table


@dataclass(frozen=True)
class ScoreSource:
    """The rows of one published source, as they were read."""

    name: str
    tasks: list[Row]
    scores: list[Row]
    models: list[Row]

    def key(self, row: Row) -> str:
        """Return the corpus's key for the task that a row of this source refers to."""
        return f"{self.name}:{row.required('task_id')}"


def read_sources(folder: Path) -> list[ScoreSource]:
    """Read each subfolder of `folder` that has a `scores.csv`."""
    places = sorted(path.parent for path in folder.glob("*/scores.csv"))
    if not places:
        raise InputError(f"{folder}: no <source>/scores.csv in it; name the folder that holds the sources")
    return [_read_source(place) for place in places]


def _read_source(place: Path) -> ScoreSource:
    models = _read_rows(place / "models.csv", "model")
    if not (place / "tasks.jsonl").exists() or not (place / "tasks.jsonl").stat().st_size:
        return ScoreSource(place.name, [], [], models)  # some sources hold only facts about models
    tasks = _read_rows(place / "tasks.jsonl", "task_id")
    return ScoreSource(
        place.name, tasks, _read_rows(place / "scores.csv", "task_id", "model", "score", "scale"), models
    )


def _read_rows(path: Path, *required: str) -> list[Row]:
    rows = read_table(path, required)
    if broken := next((row for row in rows if row.error), None):
        raise InputError(f"{broken.place}: {broken.error}")
    return rows
