"""Test the forecaster on a paper: describe, commit forecasts from what is older, and only then read the scores."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING

from precog.core.errors import InputError
from precog.core.parsing.setups import read_setup
from precog.core.storage import ledger
from precog.core.storage.ledger import Entry
from precog.core.tables.reading import rows_of
from precog.corpus.arxiv.client import NoSource
from precog.corpus.importers.results import FoundResults, ImportedResult
from precog.corpus.importers.store import list_imports, store_results
from precog.corpus.papers.extraction import Extraction
from precog.corpus.papers.storing import as_result, import_name
from precog.forecasting.batch import ForecastRequest, forecast_rows
from precog.forecasting.choice import Choice, check_choice, choose
from precog.forecasting.description.texts import Report, quietly
from precog.forecasting.fitting import store as fit_store
from precog.planning.stream.record import (
    FEWEST_FAMILIES,
    KIND,
    PaperOutcome,
    Status,
    figures_of,
    keep_outcome,
    result_of,
)
from precog.retrieval.documents import Document
from precog.retrieval.index import Index

if TYPE_CHECKING:
    from precog.forecasting.llm.session import LlmSession

_FEWEST_DESCRIPTION_WORDS = 20
_ID_CHARACTERS = 24


@dataclass(frozen=True)
class Arrival:
    """A paper as it is listed. It is fetched only if it is read."""

    id: str
    date: date | None
    title: str
    read: Callable[[], Extraction] | None
    """The function that fetches and reads the paper, or `None` if its abstract shows no evaluation."""
    abstract: str = ""

    def outcome(self, status: Status, reason: str | None = None) -> PaperOutcome:
        """Return this paper's outcome with a status, and no forecasts yet."""
        return PaperOutcome(id=self.id, title=self.title, date=self.date, status=status, reason=reason)


@dataclass
class Stream:
    """Tests a forecaster on papers, one at a time, with up to `most_rows` forecasts for each.

    With `learn`, a paper's results join the corpus once they have settled its forecasts.
    """

    forecaster: str | None
    consultant: "LlmSession | None"
    most_rows: int
    learn: bool
    report: Report
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_choice(self.forecaster, self.consultant)
        self.is_dry_run = bool(self.consultant and self.consultant.is_dry_run)
        self._choice: Choice | None = None
        self._limit: date | None = None

    def take(self, arrival: Arrival) -> PaperOutcome:
        """Read a paper, test the forecaster on it, index its abstract, and return its outcome.

        Each step can be done twice without harm, and the paper counts as read only after the last.
        """
        outcome = arrival.outcome("no evaluation")
        if arrival.read:
            try:
                extraction = arrival.read()
            except InputError as error:
                outcome = arrival.outcome("not fetched" if isinstance(error, NoSource) else "unreadable", str(error))
            else:
                paper = extraction.paper
                arrival = replace(
                    arrival, title=arrival.title or paper.title, abstract=arrival.abstract or paper.abstract
                )
                outcome = self._test_on(arrival, extraction)
        if self.is_dry_run:
            return outcome
        if arrival.abstract:
            Index().add([Document(arrival.id, arrival.title, arrival.abstract, arrival.date, "arxiv")], None, quietly)
            if self._choice and self._choice.llm:
                self._choice.llm.reload_index()
        keep_outcome(outcome)
        return outcome

    def _test_on(self, arrival: Arrival, extraction: Extraction) -> PaperOutcome:
        if arrival.date is None:
            return arrival.outcome("unreadable", f"{arrival.id}: it has no date; give it one in a meta.json")
        results = _sampled(extraction, self.most_rows)
        if not results:
            return arrival.outcome("no usable score")
        try:
            # Scores often appear on leaderboards some days ahead of their paper. One fit a month is cheaper, too.
            choice = self._choice_before(arrival.date.replace(day=1))
        except fit_store.TooEarly as error:
            return arrival.outcome("too early", str(error).partition(";")[0])
        unscored = {key: result.model_copy(update={"score": 0}) for key, result in results.items()}
        entries = _forecasts(unscored, choice, arrival.id, import_name(extraction.paper))
        if choice.llm:
            self.warnings += choice.llm.warnings()
        outcome = arrival.outcome("settled")
        if self.is_dry_run:
            return outcome
        committed = [ledger.commit(entry) for entry in entries]
        settled = [ledger.settle(entry.id, results[entry.id].score, None) for entry in committed]
        outcome.older_families = len(choice.fit.precedents.families)
        outcome.forecasts = len(settled)
        outcome.mae = figures_of(settled).mae
        if self.learn:
            learn_from(settled)
        return outcome

    def _choice_before(self, limit: date) -> Choice:
        if self._choice is None or self._limit != limit:
            scope = fit_store.current().origin.scope
            if self.learn and scope == "shipped":
                scope = "all"
            self._choice = choose(self.forecaster, limit, self.consultant, self.report, scope)
            self._limit = limit
        return self._choice


def learn_from(settled: Sequence[Entry]) -> None:
    """Add the results of settled entries to the corpus, unless the stream or `precog corpus add` has added them."""
    imported = {entry.name for entry in list_imports()}
    new = defaultdict(list)
    for entry in settled:
        if entry.details["import"] not in imported:
            new[entry.details["import"]].append(result_of(entry))
    for name, results in new.items():
        store_results(FoundResults(results), "the stream", name)


def _sampled(extraction: Extraction, most: int) -> dict[str, ImportedResult]:
    """Return up to `most` of a paper's results, by their ids in the ledger.

    The draw follows a hash, so it doesn't depend on the scores, and one large table can't fill it.
    """
    results: dict[str, ImportedResult] = {}
    for record in extraction.records:
        if record.mark or record.score is None or len((record.description or "").split()) < _FEWEST_DESCRIPTION_WORDS:
            continue
        result = as_result(record, record.score, extraction.paper.date)
        asked = result.model_dump_json(include={"task", "model", "metric", "shots", "setup"})
        digest = hashlib.sha256(f"{extraction.paper.id} {asked}".encode()).hexdigest()
        results.setdefault(digest[:_ID_CHARACTERS], result)
    return dict(sorted(results.items())[:most])


def _forecasts(unscored: dict[str, ImportedResult], choice: Choice, paper_id: str, stored_as: str) -> list[Entry]:
    asked = [
        r.model_dump(include={"description", "model", "metric", "shots"}) | {"setup": _setup(r)}
        for r in unscored.values()
    ]
    families = choice.fit.precedents.families
    entries = []
    made = forecast_rows(list(rows_of(asked, paper_id)), choice, ForecastRequest())
    for (key, result), forecast in zip(unscored.items(), made, strict=True):
        if "error" in forecast:
            continue
        group = "thin" if len(families) < FEWEST_FAMILIES else "known" if result.family in families else "new"
        details = {"paper": paper_id, "group": group, "forecaster": choice.name, "mean": choice.fit.mean_score}
        entries.append(
            Entry(
                id=key,
                kind=KIND,
                name=f"{paper_id}: {result.task}",
                model=result.model,
                description=result.description or "",
                metric=result.metric,
                setup=_setup(result),
                **{name: forecast[name] for name in ("score", "low", "high", "confidence")},
                details=details | {"import": stored_as, "result": result.model_dump(mode="json", exclude={"score"})},
            )
        )
    return entries


def _setup(result: ImportedResult) -> str:
    """Return the setup in standard words. A table's own may name the paper's method, and so the paper."""
    return ", ".join(read_setup(result.setup).words())
