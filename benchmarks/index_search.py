"""Time searches of 200,000 vectors with and without a date limit.

python benchmarks/index_search.py

The vectors are random, and so are their dates. Embedding the query, which is the same for both, is left out.
"""

import itertools
import statistics
import time
from datetime import date, timedelta

import numpy as np

from precog.retrieval.dated_vectors import DatedVectors, day_number
from precog.retrieval.embedders import WIDTH, unit

COUNT = 200_000
QUERIES = 40
HITS = 10
DAYS = 1000
FIRST_DAY = date(2023, 1, 1)

random = np.random.default_rng(0)
vectors = DatedVectors(WIDTH)
days = day_number(FIRST_DAY) + random.integers(DAYS, size=COUNT)
vectors.add(unit(random.standard_normal((COUNT, WIDTH), dtype=np.float32)), days.tolist())
limits = {None: None} | {share: FIRST_DAY + timedelta(DAYS * share) for share in (1, 0.9, 0.5, 0.001)}
times = {share: [] for share in limits}
for query in unit(random.standard_normal((QUERIES, WIDTH))):
    for share, limit in limits.items():
        started = time.perf_counter()
        hits = list(itertools.islice(vectors.ranked(query, limit, HITS), HITS))
        times[share].append(time.perf_counter() - started)
        if len(hits) != HITS or (limit and any(days[place] >= day_number(limit) for place, _ in hits)):
            raise SystemExit("the search gave wrong hits")
unlimited = statistics.median(times.pop(None))
print(f"no limit: {1000 * unlimited:.1f} ms")
for share, seconds in times.items():
    print(f"{share:.1%} pass the limit: {statistics.median(seconds) / unlimited:.2f} times as long")
