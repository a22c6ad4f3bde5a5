"""Every record of a fit, packed so that a forecast needn't load the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from precog.core.parsing.setups import Setup, read_setup
from precog.core.records import IMPORTED, Record, Task
from precog.core.statistics import Flags, Floats, Ints
from precog.corpus.benchmarks.directory import BenchmarkDirectory, ListedTask
from precog.forecasting import hyperparameters as hp
from precog.forecasting.regression.logits import LogitScale
from precog.forecasting.results import Precedent

NO_CARD = -1
_TASK_COLUMNS = ("key", "name", "family", "benchmark")
_RECORD_COLUMNS = ("model", "metric", "setup", "date", "source", "address", "shots")
_COLUMNS = (*_TASK_COLUMNS, *_RECORD_COLUMNS)


@dataclass(eq=False)
class RecordTable:
    """A table with a row for each record. Its texts are stored once each, and the cells hold their places."""

    strings: list[str]
    cells: NDArray[np.int32]
    """The place in `strings` of each cell, of shape (columns, records)."""
    scores: NDArray[np.float32]
    lower_is_better: Flags
    cards: NDArray[np.int32]
    """The place of each record's card in the card index, or `NO_CARD`."""

    @classmethod
    def of(cls, records: Sequence[Record], tasks: Sequence[Task], cards: Sequence[int]) -> "RecordTable":
        """Pack the records. `tasks` and `cards` hold the task and the card of each."""
        empty = cls(
            [],
            np.zeros((len(_COLUMNS), 0), np.int32),
            np.zeros(0, np.float32),
            np.zeros(0, bool),
            np.zeros(0, np.int32),
        )
        return empty.extended(records, tasks, cards)

    def extended(self, records: Sequence[Record], tasks: Sequence[Task], cards: Sequence[int]) -> "RecordTable":
        """Return a copy with further records at its end."""
        places = dict(self._places)
        rows = []
        for record, task in zip(records, tasks, strict=True):
            values = [getattr(task, name) for name in _TASK_COLUMNS]
            values += [getattr(record, name) for name in _RECORD_COLUMNS]
            rows.append([places.setdefault("" if value is None else str(value), len(places)) for value in values])
        return RecordTable(
            list(places),
            np.hstack([self.cells, np.array(rows, dtype=np.int32).T]),
            np.append(self.scores, np.array([record.score for record in records], dtype=np.float32)),
            np.append(self.lower_is_better, [task.lower_is_better for task in tasks]),
            np.append(self.cards, np.array(cards, dtype=np.int32)),
        )

    @cached_property
    def _places(self) -> dict[str, int]:
        return {text: place for place, text in enumerate(self.strings)}

    def codes(self, column: str, rows: Ints | slice = slice(None)) -> Ints:
        """Return a number for each row's text in a column. Equal texts have equal numbers."""
        return self.cells[_COLUMNS.index(column), rows].astype(np.intp)

    def texts(self, column: str, rows: Ints | slice = slice(None)) -> list[str]:
        """Return each row's text in a column."""
        return [self.strings[place] for place in self.codes(column, rows).tolist()]

    def text(self, column: str, row: int) -> str:
        """Return the text of one cell."""
        return self.strings[int(self.cells[_COLUMNS.index(column), row])]

    def rows_with(self, column: str, text: str) -> Ints:
        """Return the rows that have `text` in a column."""
        return np.flatnonzero(self.cells[_COLUMNS.index(column)] == self._places.get(text, -1))

    def column_codes(self, rows: Ints) -> Ints:
        """Return a number for each row's column of results, which is its task under its metric."""
        return np.asarray(self.codes("key", rows) * len(self.strings) + self.codes("metric", rows))

    def setups(self, rows: Ints) -> list[Setup]:
        """Return how the model of each row was run."""
        runs = zip(self.texts("setup", rows), self.texts("shots", rows), strict=True)
        return [read_setup(setup, int(shots) if shots else None) for setup, shots in runs]

    def logits(self, rows: Ints) -> Floats:
        """Return the rows' scores as logits in which higher is better."""
        return LogitScale(self.lower_is_better[rows]).logits(self.scores[rows].astype(float))

    def task(self, row: int) -> Task:
        """Return a row's task, without its card."""
        names = {name: self.text(name, row) for name in _TASK_COLUMNS}
        lower_is_better = bool(self.lower_is_better[row])
        return Task(
            names["key"], names["name"], names["family"], lower_is_better=lower_is_better, benchmark=names["benchmark"]
        )

    def precedent(self, row: int, similarity: float) -> Precedent:
        """Return a row as results show it."""
        cells = {name: self.text(name, row) for name in _COLUMNS}
        optional = {name: cells[name] or None for name in ("date", "shots")}
        figures = {"score": round(float(self.scores[row]), 2), "similarity": round(similarity, 3)}
        return Precedent.model_validate(cells | optional | figures)

    @cached_property
    def fame(self) -> Floats:
        """Return how widely each card's benchmark is reported, relative to the mean over the cards.

        It is the number of sources times the root of the number of models. A user's own task counts as fairly famous,
        because that user is likely to ask about it.
        """
        benchmarks = self.codes("benchmark")
        size = len(self.strings)
        sources, models = (
            np.bincount(np.unique(benchmarks * size + self.codes(column)) // size) for column in ("source", "model")
        )
        of_rows = (sources * np.sqrt(models))[benchmarks]
        is_imported = np.array([text.startswith(IMPORTED) for text in self.strings])[self.codes("source")]
        of_cards = np.zeros(self.cards.max() + 1)
        np.maximum.at(of_cards, self.cards[self.cards != NO_CARD], of_rows[self.cards != NO_CARD])
        fame: Floats = np.minimum(of_cards / of_cards.mean(), hp.MOST_FAME)
        imported = self.cards[is_imported & (self.cards != NO_CARD)]
        fame[imported] = np.maximum(fame[imported], hp.IMPORTED_FAME)
        return fame

    @cached_property
    def directory(self) -> BenchmarkDirectory:
        """Return the directory that tells which benchmark a name means."""
        _, firsts, counts = np.unique(self.codes("key"), return_index=True, return_counts=True)
        columns = [self.texts(name, firsts) for name in _TASK_COLUMNS]
        return BenchmarkDirectory([ListedTask(*row) for row in zip(*columns, counts.tolist(), strict=True)])
