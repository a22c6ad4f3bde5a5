"""Fill the literature index with arXiv's abstracts."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import date, timedelta

from precog.core.parsing.dates import parse_date
from precog.corpus.arxiv.client import Arxiv
from precog.retrieval.index import Added, Index

_USUAL_SPAN = timedelta(30)
_PAPERS_A_STEP = 200


def harvest(
    categories: Sequence[str],
    since: str | None,
    until: str | None,
    limit: int | None,
    embedder: str | None,
    report: Callable[[str], None],
) -> tuple[Added, list[str]]:
    """Add the abstracts of these categories and dates to the index. Return the counts and the warnings.

    Each page is stored as it arrives, so a run that stops loses little.
    """
    last = parse_date(until) if until else None
    first = parse_date(since, first_day=True) if since else (last or date.today()) - _USUAL_SPAN
    totals = Counter(dict.fromkeys(Added.model_fields, 0))
    with closing(Arxiv(report)) as arxiv:
        listed = itertools.islice(arxiv.listed(categories, first, last), limit)
        while step := [paper.as_document() for paper in itertools.islice(listed, _PAPERS_A_STEP)]:
            totals.update(Index().add(step, embedder, lambda _: None).model_dump())
            report(f"indexed up to {step[-1].published}: {totals['added']:,} new")
    return Added(**totals), arxiv.warnings
