"""Exact nearest neighbours with FAISS, with the date limit applied inside the search."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from precog.retrieval.embedders import Vectors

_GROWTH = 8  # Each further search asks for this many times as many neighbours.


def day_number(day: date | None) -> int:
    """Return a date as a number that sorts. No date gives a number that is later than every limit."""
    return day.toordinal() if day else date.max.toordinal() + 1


class DatedVectors:
    """Unit vectors of one `width`, each with a date. A vector is known by its place in the order of adding."""

    def __init__(self, width: int) -> None:
        import faiss

        self._index = faiss.IndexFlatIP(width)
        self._days = np.zeros(0, dtype=np.int32)

    def add(self, vectors: Vectors, days: Sequence[int]) -> None:
        """Append vectors, with the `day_number` of each."""
        self._index.add(np.ascontiguousarray(vectors, dtype=np.float32))
        self._days = np.concatenate([self._days, np.array(days, dtype=np.int32)])

    def ranked(self, query: Vectors, before: date | None, expected: int) -> Iterator[tuple[int, float]]:
        """Yield the place and the cosine of every vector dated before the limit, the nearest first.

        Only `expected` are searched for at first, and more as the caller takes them.
        """
        import faiss

        count = len(self._days)
        parameters = faiss.SearchParameters()
        if before is not None:
            passing = self._days < day_number(before)
            count = int(np.count_nonzero(passing))
            bits = np.packbits(passing, bitorder="little")
            selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
            parameters.sel = selector
        given: set[int] = set()
        wanted = max(expected, 1)
        while len(given) < count:
            cosines, places = self._index.search(query[None], min(wanted, count), params=parameters)
            for place, cosine in zip(places[0].tolist(), cosines[0].tolist(), strict=True):
                if place >= 0 and place not in given:  # Ties may come in another order the next time.
                    given.add(place)
                    yield place, cosine
            if wanted >= count:
                return
            wanted *= _GROWTH
