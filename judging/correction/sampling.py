"""Say how a data set's labelled rows were chosen, from its file of labels or from the columns that an export keeps.

A correction needs this as much as the labels. A sample that was topped up, or whose hard rows were skipped, has labels
that are no random sample, and nothing in the labels themselves need show it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from precog.judging.datasets.draw_order import DrawOrder, draw_order, sample_seed
from precog.judging.datasets.item_sets import ItemSet
from precog.judging.datasets.label_files import JoinedLabels, keyed
from precog.judging.rows.sources import DatasetSource

EXPORTED_LABEL = "label_in_sample"
"""An export's column for the label that the file of labels gave."""
EXPORTED_PLACE = "place_in_draw"
"""An export's column for a row's place in the random order of the draw, from 0 to 1."""
_UNLABELLED = "unlabelled"


@dataclass(frozen=True)
class DrawnLabels:
    """A sample of `size` rows that precog drew. Its `path` is unknown where it was read from an export."""

    path: Path | None
    size: int
    order: DrawOrder

    @property
    def name(self) -> str:
        """What a message calls the sample."""
        return str(self.path or "the sweep's sample")


@dataclass(frozen=True)
class Sampling:
    """The places of the rows that were `listed` for labelling, and the label cells of those that got any."""

    listed: list[int]
    labels: Mapping[int, Mapping[str, Any]]
    drawn: DrawnLabels | None


def sampling_of(joined: JoinedLabels) -> Sampling:
    """Return how the rows of a file of labels were chosen."""
    labels = joined.source.labels
    matches = [match for match in joined.matches if match]
    if joined.is_drawn:
        keys = keyed(joined.source, joined.rows)
        order = draw_order(keys, sample_seed(joined.rows) or 0, joined.rows, joined.matches)
        listed = [match.place for match in matches if not match.is_stale]
        return Sampling(listed, labels, DrawnLabels(joined.path, len(joined.rows), order))
    listed = [match.place for match in matches]
    if listed == list(range(len(joined.source))):
        # A copy of the whole table singles out no row, but for those whose label no longer holds.
        return Sampling(joined.stale, labels, None)
    # The rows below the last label are still to be labelled, and were not skipped.
    reached = {*labels, *joined.stale}
    while listed and listed[-1] not in reached:
        listed.pop()
    return Sampling(listed, labels, None)


def sampling_columns(items: ItemSet) -> dict[str, list[Any]]:
    """Return the columns that an export needs, so that its correction equals the sweep's. Each has a cell a row."""
    if items.joined is None or items.mode.rubric:  # An export of scores has no verdicts to correct.
        return {}
    sampling = sampling_of(items.joined)
    total = len(items)
    labels = dict.fromkeys(sampling.listed, _UNLABELLED)
    labels |= {place: cells["label"] for place, cells in sampling.labels.items()}
    columns: dict[str, list[Any]] = {EXPORTED_LABEL: [labels.get(place) for place in range(total)]}
    if sampling.drawn:
        ranks = np.argsort(sampling.drawn.order.places)
        columns[EXPORTED_PLACE] = np.round((ranks + 0.5) / total, 9).tolist()
    return columns


def exported_sampling(source: DatasetSource) -> Sampling | None:
    """Return what `sampling_columns` wrote into a table, or `None` if the table is no such export."""
    headers = list(source.row(0).values)
    label_column = last_spelling(EXPORTED_LABEL, headers)
    if label_column is None:
        return None
    place_column = last_spelling(EXPORTED_PLACE, headers)
    listed = []
    labels = {}
    # A row that was added to the export since has no place, and gets one by chance, as a new row does in a sweep.
    tickets = np.random.default_rng(0).random(len(source))
    for place, row in enumerate(source):
        with row.blamed():
            label = row.text(label_column)
            if label:
                listed.append(place)
            if label and label != _UNLABELLED:
                if "label" in source.columns and row.text("label") != label:
                    return None  # The user has named a column of other labels.
                labels[place] = {"label": label}
            if place_column and (ticket := row.number(place_column)) is not None:
                tickets[place] = ticket
    order = DrawOrder(np.argsort(tickets), is_certain=False)
    return Sampling(listed, labels, DrawnLabels(None, len(listed), order) if place_column else None)


def last_spelling(name: str, headers: list[str]) -> str | None:
    """Return an export's own column of this name, ahead of which it puts `judge_` while the name is taken."""
    spellings = [header for header in headers if re.fullmatch(rf"(?:judge_)*{re.escape(name)}", header)]
    return max(spellings, key=len, default=None)
