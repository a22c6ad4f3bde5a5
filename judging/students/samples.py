"""A seeded random sample of a data set's distinct questions, for a model to answer."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from precog.core.errors import InputError
from precog.core.tables.reading import column_key
from precog.judging.config.sweep_file import DatasetSpec
from precog.judging.rows.disk_list import DiskList
from precog.judging.rows.items import Item, read_item
from precog.judging.rows.sources import DatasetSource, open_source
from precog.judging.students.answers import check_question

_SECOND_TURN = "question_2"


@dataclass(frozen=True)
class QuestionSample:
    """The questions that were drawn, in the file's order, both as rows and as items."""

    source: DatasetSource
    items: list[Item]
    examples: tuple[Item, ...]
    """Other questions, which have references."""
    warnings: list[str]
    whole: DatasetSource
    """The data set that they were drawn from."""

    @property
    def digest(self) -> str:
        asked = [(*_asked(item), item.reference, item.text("criteria")) for item in (*self.items, *self.examples)]
        return hashlib.sha256(repr(asked).encode()).hexdigest()[:16]


def draw_sample(dataset: str, columns: Mapping[str, str], size: int, seed: int, examples: int = 0) -> QuestionSample:
    """A larger sample keeps the questions and the examples of a smaller one, and so its replies."""
    everything = open_source(DatasetSpec(path=dataset, columns=dict(columns)), Path(), None, False, seed)
    if not everything.has("question"):
        names = ", ".join(map(str, everything.row(0).original))
        raise InputError(f"{dataset}: no row has a question; name its column, of {names}, with --column question=NAME")
    drawn, shots = dict[int, Item](), list[Item]()
    wanted = min(examples, max(0, len(everything) - 1)) if examples and everything.has("reference") else 0
    for place, item in _distinct(everything, seed):
        if len(shots) < wanted and item.text("reference"):
            shots.append(item)
        elif len(drawn) < size:
            drawn[place] = item
        if len(drawn) == size and len(shots) == wanted:
            break
    if not drawn:
        raise InputError(f"{dataset}: no question is left after {len(shots):,} examples; give --shots a smaller number")
    spool, warnings = DiskList(), []
    for place, item in sorted(drawn.items()):
        row = everything.row(place)
        # Stated, so that a row without an id keeps its number in the file.
        own = {name: cell for name, cell in row.original.items() if column_key(name) not in ("id", _SECOND_TURN)}
        spool.append([row.place, {"id": item.id} | own])
    if len(drawn) < size:
        warnings.append(f"{dataset} has only {len(drawn):,} distinct questions to ask, so all of them were taken")
    if len(shots) < examples:
        warnings.append(f"{dataset} has {len(shots):,} spare rows with a reference to show, not {examples:,}")
    if any(item.text(_SECOND_TURN) for item in drawn.values()):
        warnings.append(f"{dataset}: only the first turn of a conversation is asked and graded")
    mapping = {name: None if name == _SECOND_TURN else column for name, column in columns.items() if name != "id"}
    source = replace(everything, spool=spool, columns=mapping)
    return QuestionSample(source, [drawn[place] for place in sorted(drawn)], tuple(shots), warnings, everything)


def _asked(item: Item) -> tuple[str, str]:
    return item.question, item.text("evidence")


def _distinct(source: DatasetSource, seed: int) -> Iterator[tuple[int, Item]]:
    """A file of answers may repeat a question, and asking it again would count one reply twice."""
    seen = set()
    for place in map(int, np.random.default_rng(seed).permutation(len(source))):
        row = source.row(place)
        item = read_item(row, place + 1, (), ())
        check_question(row, item)
        if _asked(item) not in seen:
            seen.add(_asked(item))
            yield place, item
