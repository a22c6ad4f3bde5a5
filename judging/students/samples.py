"""Draw a seeded random sample of a data set's distinct questions, for a model to answer."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from precog.core.errors import InputError
from precog.core.tables.reading import column_key
from precog.judging.config.sweep_file import DatasetSpec
from precog.judging.rows.disk_list import DiskList
from precog.judging.rows.items import Item
from precog.judging.rows.sources import DatasetSource, open_source
from precog.judging.rows.unshown import unshown_columns
from precog.judging.students.answers import check_question, question_at
from precog.judging.students.question_checks import SHOWN_TO_STUDENTS

_SECOND_TURN = "question_2"
# These columns say where a row came from, or what was made of its response, so they can't change what is asked.
_BOOKKEEPING = re.compile(r"(?:^|_)(?:q?id|uuid|idx|index|annotator|rater|worker|model|student|split)$|^unnamed")
_ABOUT_ITS_RESPONSE = re.compile(r"response|label|rating|score|verdict|reason|passed|graded_by|finish|final_answer")


@dataclass(frozen=True)
class QuestionSample:
    """The questions that were drawn, in the file's order, both as rows and as items."""

    source: DatasetSource
    items: list[Item]
    """Each has the references of all the rows that ask its question."""
    examples: tuple[Item, ...]
    """Other questions, which have references."""
    warnings: list[str]
    whole: DatasetSource
    """The data set that they were drawn from."""

    @property
    def digest(self) -> str:
        """A hash of all that is asked and graded by. The ledger's ids depend on it."""
        asked = [(*_asked(item), item.reference, item.text("criteria")) for item in (*self.items, *self.examples)]
        return hashlib.sha256(repr(asked).encode()).hexdigest()[:16]


def draw_sample(dataset: str, columns: Mapping[str, str], size: int, seed: int, examples: int = 0) -> QuestionSample:
    """Draw `size` distinct questions, and so many others as `examples`.

    A larger sample keeps the questions and the examples of a smaller one, and so its replies.
    """
    everything = open_source(DatasetSpec(path=dataset, columns=dict(columns)), Path(), None, False, seed)
    if not everything.has("question"):
        names = ", ".join(map(str, everything.row(0).original))
        raise InputError(f"{dataset}: no row has a question; name its column, of {names}, with --column question=NAME")
    drawn, shots = _draw(everything, size, examples, seed)
    if not drawn:
        raise InputError(f"{dataset}: no question is left after {len(shots):,} examples; give --shots a smaller number")

    warnings = []
    if len(drawn) < size:
        warnings.append(f"{dataset} has only {len(drawn):,} distinct questions to ask, so all of them were taken")
    if len(shots) < examples:
        warnings.append(f"{dataset} has {len(shots):,} spare rows with a reference to show, not {examples:,}")
    if any(item.text(_SECOND_TURN) for item in drawn.values()):
        warnings.append(f"{dataset}: only the first turn of a conversation is asked and graded")
    if differing := _gather_references(everything, drawn):
        warnings.append(
            f"{dataset}: rows that ask the same question differ in {', '.join(differing)}, which no prompt shows, so"
            " only one of them was asked, and graded by its own reference; if they are different questions, show the"
            f" difference with --column evidence={differing[0]}, and otherwise remove it"
        )

    rows = DiskList()
    items = []
    for place, item in sorted(drawn.items()):
        row = everything.row(place)
        rows.append(
            [row.place, {name: cell for name, cell in row.original.items() if column_key(name) != _SECOND_TURN}]
        )
        items.append(item._replace(texts={name: text for name, text in item.texts.items() if name != _SECOND_TURN}))
    return QuestionSample(replace(everything, on_disk=rows), items, tuple(shots), warnings, everything)


def _draw(source: DatasetSource, size: int, examples: int, seed: int) -> tuple[dict[int, Item], list[Item]]:
    drawn: dict[int, Item] = {}
    shots: list[Item] = []
    wanted_shots = min(examples, len(source) - 1) if examples and source.has("reference") else 0
    for place, item in _distinct(source, seed):
        if len(shots) < wanted_shots and item.text("reference"):
            shots.append(item)
        elif len(drawn) < size:
            drawn[place] = item
        if len(drawn) == size and len(shots) == wanted_shots:
            break
    return drawn, shots


def _asked(item: Item) -> tuple[str, str]:
    return item.question, item.text("evidence")


def _distinct(source: DatasetSource, seed: int) -> Iterator[tuple[int, Item]]:
    """A file of answers may repeat a question, and asking it again would count one reply twice."""
    seen = set()
    for place in np.random.default_rng(seed).permutation(len(source)).tolist():
        item = question_at(source, place)
        check_question(source.row(place), item)
        if _asked(item) not in seen:
            seen.add(_asked(item))
            yield place, item


def _gather_references(source: DatasetSource, drawn: dict[int, Item]) -> list[str]:
    """Give each drawn item the references of the other rows that ask its question: any of them is right.

    A row that differs in a column that no prompt shows, such as a passage, may be another question, whose reference
    would flatter the model. It is left out, and the names of such columns are returned.
    """
    unshown = unshown_columns(source, [*SHOWN_TO_STUDENTS, "id", "reference", "response", _SECOND_TURN])
    telling = [name for name in unshown if not _BOOKKEEPING.search(column_key(name))]
    if source.has("response"):  # without one, a label may mark a row's reference as a wrong answer
        telling = [name for name in telling if not _ABOUT_ITS_RESPONSE.search(column_key(name))]
    differing: dict[str, None] = {}
    for place, twin_place, twin in _twins(source, drawn):
        cells = source.row(place).original
        twin_row = source.row(twin_place)
        if differences := [name for name in telling if cells.get(name) != twin_row.original.get(name)]:
            differing |= dict.fromkeys(differences)
        elif twin.references:
            check_question(twin_row, twin)
            item = drawn[place]
            first, *others = dict.fromkeys([*item.references, *twin.references])
            drawn[place] = item._replace(texts=item.texts | {"reference": first}, other_references=others)
    return list(differing)


def _twins(source: DatasetSource, drawn: Mapping[int, Item]) -> Iterator[tuple[int, int, Item]]:
    """Yield the place of a drawn item, and the place and the item of each other row that asks the same."""
    places = {_asked(item): place for place, item in drawn.items()}
    for place in range(len(source)):
        # A row that can't be read matters only if it is drawn.
        with suppress(InputError):
            item = question_at(source, place)
            if place not in drawn and _asked(item) in places:
                yield places[_asked(item)], place, item
