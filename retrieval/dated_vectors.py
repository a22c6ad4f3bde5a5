"""Exact nearest neighbours with FAISS, with the date limit applied inside the search."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from precog.retrieval.embedders import Vectors


def day_number(day: date | None) -> int:
    """An undated vector is later than every limit."""
    return day.toordinal() if day else date.max.toordinal() + 1


class DatedVectors:
    def __init__(self, width: int) -> None:
        import faiss

        self._faiss, self._index = faiss, faiss.IndexFlatIP(width)
        self._days = np.zeros(0, dtype=np.int32)

    def add(self, vectors: Vectors, days: Sequence[int]) -> None:
        self._index.add(np.ascontiguousarray(vectors, dtype=np.float32))
        self._days = np.concatenate([self._days, np.array(days, dtype=np.int32)])

    def ranked(self, query: Vectors, before: date | None, expected: int) -> Iterator[tuple[int, float]]:
        """Every place that passes the limit, nearest first, with its cosine. Only `expected` are found at first."""
        count, parameters = len(self._days), None
        if before is not None:
            passing = self._days < day_number(before)
            count, bits = int(np.count_nonzero(passing)), np.packbits(passing, bitorder="little")
            selector = self._faiss.IDSelectorBitmap(len(bits), self._faiss.swig_ptr(bits))
            parameters = self._faiss.SearchParameters()
            parameters.sel = selector
        given: set[int] = set()
        wanted = max(expected, 1)
        while len(given) < count:
            cosines, places = self._index.search(query[None], min(wanted, count), params=parameters)
            for place, cosine in zip(places[0].tolist(), cosines[0].tolist(), strict=True):
                if place >= 0 and place not in given:  # ties may come in another order the next time
                    given.add(place)
                    yield place, cosine
            if wanted >= count:
                return
            wanted *= 8
