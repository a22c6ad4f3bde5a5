"""Read and write the files of the shipped corpus. Each function takes the folder that holds them."""

import csv
import gzip
import io
import json
from collections.abc import Sequence
from dataclasses import astuple, fields
from datetime import date
from pathlib import Path

from pydantic import BaseModel

from precog.core.io.files import write_whole
from precog.core.records import Model, Record, Task


class Card(BaseModel):
    """A model-written description of `tasks`, with its retellings and its model-labelled ratings."""

    tasks: list[str]
    text: str
    paraphrases: list[str] = []
    ratings: dict[str, float | str] = {}


class SourceCounts(BaseModel):
    """How many published rows were read, and how many of them were left out for each reason."""

    rows_read: int
    left_out: dict[str, int]


def read_cards(data: Path) -> list[Card]:
    """Return every shipped card."""
    paths = sorted((data / "cards").glob("*.jsonl"))
    return [Card.model_validate_json(line) for path in paths for line in path.read_bytes().splitlines()]


def read_tasks(data: Path) -> dict[str, Task]:
    """Return the tasks by key, each with its own card or else the card of the same task in another source."""
    cards = {key: card for card in read_cards(data) for key in card.tasks}
    benchmarks: dict[str, str] = {}
    for twins in json.loads((data / "curation" / "same_tasks.json").read_bytes()):
        benchmarks |= dict.fromkeys(twins, twins[0])
        if card := next((cards[key] for key in twins if key in cards), None):
            cards |= {key: card for key in twins if key not in cards}
    tasks = {}
    for line in (data / "tasks.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        row["released"] = date.fromisoformat(row["released"]) if row["released"] else None
        if card := cards.get(row["key"]):
            row |= {"card": card.text, "paraphrases": tuple(card.paraphrases), "ratings": card.ratings}
        tasks[row["key"]] = Task(**row, benchmark=benchmarks.get(row["key"], ""))
    return tasks


def read_records(data: Path) -> list[Record]:
    """Return every shipped score."""
    with gzip.open(data / "records.csv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        next(rows)
        return [
            Record(
                task, model, metric, float(score), source, int(shots) if shots else None, setup,
                date.fromisoformat(reported) if reported else None, address,
            )
            for task, model, metric, score, source, shots, setup, reported, address in rows
        ]  # fmt: skip


def read_models(data: Path) -> list[Model]:
    """Return the entries of the model catalogue."""
    return [Model.model_validate_json(line) for line in (data / "models.jsonl").read_bytes().splitlines()]


def read_collection_dates(data: Path) -> dict[str, date]:
    """Return the day on which each source that has undated scores was collected."""
    sources = json.loads((data / "curation" / "sources.json").read_bytes())
    return {name: date.fromisoformat(facts["collected"]) for name, facts in sources.items() if "collected" in facts}


def read_tally(data: Path) -> SourceCounts:
    """Return the counts that were taken when the corpus was built."""
    return SourceCounts.model_validate_json((data / "tally.json").read_bytes())


def write(
    data: Path, tasks: Sequence[Task], records: Sequence[Record], models: Sequence[Model], tally: SourceCounts
) -> None:
    """Write the corpus's files, other than the cards. The same corpus always gives the same bytes."""
    facts = ("key", "name", "family", "released", "modality", "lower_is_better")
    task_rows = [{fact: getattr(task, fact) for fact in facts} for task in tasks]
    task_lines = [json.dumps(row, default=str, ensure_ascii=False) for row in task_rows]
    model_lines = [model.model_dump_json(exclude_defaults=True) for model in models]
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(field.name for field in fields(Record))
    writer.writerows(sorted(map(astuple, records), key=str))
    write_whole(data / "tasks.jsonl", "\n".join([*task_lines, ""]).encode())
    write_whole(data / "models.jsonl", "\n".join([*model_lines, ""]).encode())
    write_whole(data / "records.csv.gz", gzip.compress(table.getvalue().encode(), mtime=0))
    write_whole(data / "tally.json", (tally.model_dump_json(indent=2) + "\n").encode())
