"""Read a folder of published scores: one subfolder a source, with tasks.jsonl, scores.csv and models.csv."""

from dataclasses import dataclass
from pathlib import Path

from precog.core.errors import InputError
from precog.core.tables.reading import Row, read_table


@dataclass(frozen=True)
class ScoreSource:
    name: str
    tasks: list[Row]
    scores: list[Row]
    models: list[Row]

    def key(self, row: Row) -> str:
        return f"{self.name}:{row.required('task_id')}"


def read_sources(folder: Path) -> list[ScoreSource]:
    places = sorted(path.parent for path in folder.glob("*/scores.csv"))
    if not places:
        raise InputError(f"{folder}: no <source>/scores.csv in it; name the folder that holds the sources")
    return [_read_source(place) for place in places]


def _read_source(place: Path) -> ScoreSource:
    models = _whole(place / "models.csv", "model")
    if not (place / "tasks.jsonl").exists() or not (place / "tasks.jsonl").stat().st_size:
        return ScoreSource(place.name, [], [], models)  # some sources hold only facts about models
    tasks = _whole(place / "tasks.jsonl", "task_id")
    return ScoreSource(place.name, tasks, _whole(place / "scores.csv", "task_id", "model", "score", "scale"), models)


def _whole(path: Path, *required: str) -> list[Row]:
    rows = read_table(path, required)
    if broken := next((row for row in rows if row.error), None):
        raise InputError(f"{broken.place}: {broken.error}")
    return rows
