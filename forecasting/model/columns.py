"""Which records are compared with one another when models are ranked. A *column* is one task under one metric."""

from collections import Counter, defaultdict

from precog.core.parsing.metrics import metric_kind
from precog.core.records import IMPORTED
from precog.corpus.corpus import Corpus

Column = tuple[str, str]
# An imported column needs this many published models to show its own level.
_FEWEST_PUBLISHED_MODELS = 3


def columns_of(corpus: Corpus) -> list[Column]:
    """Return the column of each record.

    A table of a lab's own models says nothing of how they stand against other models, unless its scores are set beside
    the published ones. So such a column joins the largest published column of its benchmark, if the metrics agree.
    """
    columns = [(record.task, record.metric) for record in corpus.records]
    published: Counter[Column] = Counter()
    published_models = set()
    imported_models = defaultdict(set)
    for column, record in zip(columns, corpus.records, strict=True):
        if record.source.startswith(IMPORTED):
            imported_models[column].add(record.model)
        else:
            published[column] += 1
            published_models.add(record.model)
    by_benchmark = defaultdict(list)
    for column, _ in published.most_common():
        by_benchmark[corpus.tasks[column[0]].benchmark].append(column)

    joined = {}
    for column, models in imported_models.items():
        if len(models & published_models) < _FEWEST_PUBLISHED_MODELS:
            others = by_benchmark[corpus.tasks[column[0]].benchmark]
            joined[column] = next((other for other in others if _agree(column, other, corpus)), column)
    return [joined.get(column, column) for column in columns]


def _agree(one: Column, other: Column, corpus: Corpus) -> bool:
    """Say whether two columns may be on one scale. A metric such as `score` may be any."""
    kinds = {metric_kind(metric) for _, metric in (one, other)} - {None}
    return len(kinds) < 2 and corpus.tasks[one[0]].lower_is_better == corpus.tasks[other[0]].lower_is_better
