"""A user's rows with their measured scores, and a fit that has seen none of their families."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from precog.core.errors import InputError
from precog.core.parsing.dates import parse_date
from precog.core.parsing.names import name_key
from precog.core.parsing.score_scales import GivenScore, check_percentages, given_score
from precog.core.tables.reading import Row, read_table
from precog.corpus.corpus import Corpus
from precog.corpus.importers.cards import TaskMatcher
from precog.forecasting.description.texts import Report
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.request import ForecastRequest
from precog.retrieval.embedders import get_embedder

# Where all the other scores of a task are this high, one below 1 is taken to be a fraction.
_FAR_ABOVE_ONE = 25


@dataclass(frozen=True)
class OwnRow:
    """One row of the user's file: what to forecast, and the score that was measured."""

    request: ForecastRequest
    score: GivenScore
    family: str
    names: tuple[str, ...]
    """The names of the benchmark that the row gives."""
    papers: tuple[str, ...]
    date: datetime.date | None
    """The earliest date that its family has, in the file or in the corpus."""

    @property
    def measured(self) -> float:
        """Return the measured score, from 0 to 100."""
        return self.score.value

    @property
    def column(self) -> tuple[str, str]:
        """Return the task and the metric, which rows share if their scores can be compared."""
        return self.request.description, self.request.metric or ""


@dataclass(frozen=True)
class OwnRows:
    """The readable rows of a file, with a fit that has seen none of their families."""

    rows: list[OwnRow]
    fit: Fit
    fitted_on: Corpus
    seen: set[str]
    """The corpus's families that are among the rows."""
    unscored: int
    warnings: list[str]


def read_own_rows(path: str | Path, report: Report, dated: bool = False) -> OwnRows:
    """Read a file of descriptions, models and scores, and refit if the current fit has seen any of its families.

    A row that can't be read is counted and named in a warning. Dates are read only if `dated` is set.
    """
    rows = []
    errors = []
    for row in read_table(path, ["description", "model", "score"]):
        try:
            rows.append(_own_row(row, dated))
        except InputError as error:
            errors.append(str(error))
    if not rows:
        raise InputError(f"{errors[0]}; no row could be scored")
    rows, refusals = _without_fractions(rows)
    errors += refusals
    warnings = [f"could not score {error}" for error in errors]
    fit = fit_store.current()
    corpus = fit_store.corpus_for(fit.origin.scope)
    families = _families_in(corpus, rows)
    rows = _with_first_dates(rows, families, corpus)
    seen = set[str]().union(*families)
    if seen:
        warnings.append(
            f"{len(seen)} of these families are in the corpus, so the forecasters were refitted without them"
        )
    elif corpus.digest() != fit.origin.corpus_hash:
        warnings.append("the imports have changed since `precog fit`, so the forecasters were refitted")
    else:
        return OwnRows(rows, fit, corpus, seen, len(errors), warnings)
    rest = corpus.without_families(seen)
    if not rest.can_be_fitted:
        raise InputError("these rows are the corpus that was fitted on; leave out FILE to score it in folds")
    fit = Fit.on(rest, get_embedder(fit.origin.embedder), fit.origin.scope, report)
    return OwnRows(rows, fit, rest, seen, len(errors), warnings)


def _own_row(row: Row, dated: bool) -> OwnRow:
    request = ForecastRequest().filled_from(row)
    with row.blamed():
        score = row.number("score")
        day = row.text("date") if dated else None
        if score is None or not 0 <= score <= 100:
            raise InputError(f"the score is {'missing' if score is None else score}; give a number from 0 to 100")
        given = given_score(row.required("score"), row.place)
        names = _given(row, "family", "task", "name")
        family = name_key(str(row.get("family") or "")) or request.description
        papers = _given(row, "address", "paper")
        return OwnRow(request, given, family, names, papers, parse_date(day) if day else None)


def _given(row: Row, *columns: str) -> tuple[str, ...]:
    return tuple(str(value) for value in map(row.get, columns) if value)


def _with_first_dates(rows: list[OwnRow], families: list[set[str]], corpus: Corpus) -> list[OwnRow]:
    """Give each row the earliest date of its family in the file, or of its `families` in the corpus."""
    releases = corpus.first_releases()
    newest_first = sorted(rows, key=lambda row: row.date or datetime.date.max, reverse=True)
    firsts = {row.family: row.date for row in newest_first}
    return [
        replace(row, date=min(filter(None, [firsts[row.family], *map(releases.get, known)]), default=None))
        for row, known in zip(rows, families, strict=True)
    ]


def _without_fractions(rows: list[OwnRow]) -> tuple[list[OwnRow], list[str]]:
    """Refuse a file of fractions. Where a task mixes them with percentages, leave them out and say why.

    Real tables have scores under one point, so these are believed where the task's other scores are low too.
    """
    if all(row.score.looks_like_fraction or not row.measured for row in rows):
        check_percentages(row.score for row in rows)
    lowest: dict[tuple[str, str], float] = {}
    for row in rows:
        if row.measured and not row.score.looks_like_fraction:
            lowest[row.column] = min(row.measured, lowest.get(row.column, row.measured))
    kept = []
    refusals = []
    for row in rows:
        try:
            if lowest.get(row.column, 0) >= _FAR_ABOVE_ONE:
                check_percentages([row.score])
            kept.append(row)
        except InputError as error:
            refusals.append(str(error))
    return kept, refusals


def _families_in(corpus: Corpus, rows: Sequence[OwnRow]) -> list[set[str]]:
    """Return, for each row, the families of the corpus that it names, or whose card it is."""
    matcher = TaskMatcher(corpus.tasks.values())
    known = {task.family for task in corpus.tasks.values()}
    by_text: dict[str | None, set[str]] = {}
    for task in corpus.tasks.values():
        for text in (task.card, *task.paraphrases):
            by_text.setdefault(text, set()).add(task.family)
    return [
        (known & {*map(name_key, row.names), *map(matcher.family_named, row.names)})
        | by_text.get(row.request.description, set())
        for row in rows
    ]
