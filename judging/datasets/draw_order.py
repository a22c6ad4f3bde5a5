"""The random order in which a data set's rows are drawn for labelling.

Each row holds a ticket from 0 to 1, made from its name and the seed, and the lowest tickets are drawn first. A ticket
doesn't depend on the other rows. So however the data set has changed since a draw, the order says which of today's rows
the sample should hold, and drawing again adds exactly those.
"""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from precog.core.statistics import Flags, Floats, Ints
from precog.core.tables.reading import Row
from precog.judging.datasets.label_files import KEY, KeyedRow, LabelMatch, seed_of
from precog.judging.datasets.randomness import rows_reached

_TICKET_BYTES = 6
_FEWEST_TO_RECOGNISE = 8
_MOST_GAPS = 15
_MOST_ROWS_TO_SHUFFLE = 50_000_000


class DrawOrder(NamedTuple):
    """The places of all the rows, in the order of the draw. Any run of them from the start is a random sample."""

    places: Ints
    is_certain: bool
    """False where part of the order is the sample file's own word, which nothing could check."""


class _Shuffle(NamedTuple):
    """How version 0.1 drew a sample: the places that were `drawn`, and the rows `among` which they were."""

    drawn: list[int]
    among: Flags
    is_certain: bool


def sample_seed(rows: Sequence[Row]) -> int | None:
    """Return the seed that most of a sample's keys name, or `None` if they name none."""
    seeds = Counter(seed for seed in map(seed_of, rows) if seed is not None)
    return seeds.most_common(1)[0][0] if seeds else None


def draw_order(
    keys: Sequence[KeyedRow], seed: int, rows: Sequence[Row], matches: Sequence[LabelMatch | None]
) -> DrawOrder:
    """Return the order of the rows that have these keys, in keeping with the `rows` that a sample holds already."""
    # A row keeps its ticket when its response changes, so that mending a wrong one doesn't take it out of the sample.
    uses = Counter(known.name for known in keys)
    tickets = np.array([_ticket(known.name if uses[known.name] == 1 else known.key, seed) for known in keys])
    shuffled = [
        match.place for row, match in zip(rows, matches, strict=True) if match and row.get(KEY) and seed_of(row) is None
    ]
    if not shuffled:
        return DrawOrder(np.argsort(tickets), is_certain=True)
    shuffle = _shuffle_behind(list(dict.fromkeys(shuffled)), len(keys), seed)
    return DrawOrder(np.argsort(_in_keeping_with(shuffle, tickets)), shuffle.is_certain)


def _ticket(name: str, seed: int) -> float:
    digest = hashlib.sha256(f"{seed} {name}".encode()).digest()
    return float(int.from_bytes(digest[:_TICKET_BYTES], "big") / 256**_TICKET_BYTES)


def _shuffle_behind(places: list[int], total: int, seed: int) -> _Shuffle:
    """Keys without a seed come from a shuffle of all the rows that there were. Find how many that was."""
    is_drawn = np.isin(np.arange(total), places)
    for length in _likely_lengths(places, total):
        order = np.random.default_rng(seed).permutation(length)
        drawn_at = np.flatnonzero(is_drawn[order])
        # The user may have deleted some of the sample's rows, or sorted them.
        is_in_order = np.array_equal(order[drawn_at], places)
        is_whole = drawn_at[-1] == len(places) - 1
        if is_in_order or is_whole:
            return _Shuffle(order[: drawn_at[-1] + 1].tolist(), np.arange(total) < length, is_certain=True)
    return _Shuffle(places, rows_reached(is_drawn, len(places)), is_certain=False)


def _likely_lengths(places: list[int], total: int) -> list[int]:
    """The rows may be as they were. If more have been added, the old ones ended soon after the last that was drawn."""
    if len(places) < _FEWEST_TO_RECOGNISE:
        return []
    fewest = max(places) + 1
    tries = min(_MOST_GAPS * fewest // len(places), _MOST_ROWS_TO_SHUFFLE // fewest)
    return [total, *range(fewest, min(fewest + tries, total))]


def _in_keeping_with(shuffle: _Shuffle, tickets: Floats) -> Floats:
    """The drawn rows take the lowest tickets among those that were shuffled. Rows that came later keep their own."""
    shuffled = int(shuffle.among.sum())
    share = len(shuffle.drawn) / shuffled
    tickets = np.where(shuffle.among, share + (1 - share) * tickets, tickets)
    tickets[shuffle.drawn] = (np.arange(len(shuffle.drawn)) + 0.5) / shuffled
    return tickets
