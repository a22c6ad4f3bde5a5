"""Test the forecaster on a paper: describe, commit forecasts from what is older, and only then read the scores."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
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
from precog.forecasting.description.texts import Report
from precog.forecasting.fitting import store as fit_store
from precog.planning.stream import record as stream_record
from precog.planning.stream.record import FEWEST_FAMILIES, KIND, PaperOutcome
from precog.retrieval.documents import Document
from precog.retrieval.index import Index

if TYPE_CHECKING:
    from precog.forecasting.llm.session import LlmSession

_FEWEST_WORDS = 20


@dataclass(frozen=True)
class Arrival:
    """A paper as it is listed. It is fetched only if it is read."""

    id: str
    date: date | None
    title: str
    read: Callable[[], Extraction] | None
    """`None` if its abstract shows no evaluation."""
    abstract: str = ""


@dataclass
class Stream:
    forecaster: str | None
    consultant: "LlmSession | None"
    most_rows: int
    learn: bool
    report: Report
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_choice(self.forecaster, self.consultant)
        self.is_dry_run = bool(self.consultant and self.consultant.is_dry_run)
        self._choice: tuple[date, Choice] | None = None

    def take(self, arrival: Arrival) -> PaperOutcome:
        """Each step can be done twice without harm, and the paper counts as read only after the last."""
        outcome = PaperOutcome(id=arrival.id, title=arrival.title, date=arrival.date, status="no evaluation")
        abstract = arrival.abstract
        if arrival.read:
            try:
                extraction = arrival.read()
            except InputError as error:
                outcome.status = "not fetched" if isinstance(error, NoSource) else "unreadable"
                outcome.reason = str(error)
            else:
                outcome.title, abstract = outcome.title or extraction.paper.title, abstract or extraction.paper.abstract
                self._test_on(extraction, outcome)
        if not self.is_dry_run:
            if abstract:
                Index().add(
                    [Document(arrival.id, outcome.title, abstract, arrival.date, "arxiv")], None, lambda _: None
                )
                if self.consultant:
                    self.consultant.index.reload()
            stream_record.finish(outcome)
        return outcome

    def _test_on(self, extraction: Extraction, outcome: PaperOutcome) -> None:
        if (day := outcome.date) is None:
            outcome.status, outcome.reason = "unreadable", f"{outcome.id}: it has no date; give it one in a meta.json"
            return
        if not (results := _sampled(extraction, self.most_rows)):
            outcome.status = "no usable score"
            return
        # Scores often appear on leaderboards some days ahead of their paper. One fit a month is cheaper, too.
        limit = day.replace(day=1)
        try:
            choice = self._choice_before(limit)
        except fit_store.TooEarly as error:
            outcome.status, outcome.reason = "too early", str(error).partition(";")[0]
            return
        unscored = {key: result.model_copy(update={"score": 0}) for key, result in results.items()}
        entries = _forecasts(unscored, choice, outcome.id, import_name(extraction.paper))
        self.warnings += choice.llm.warnings() if choice.llm else []
        if self.is_dry_run:
            return
        committed = [*map(ledger.commit, entries)]
        settled = [ledger.settle(entry.id, results[entry.id].score, None) for entry in committed]
        outcome.status, outcome.older_families = "settled", len(choice.fit.precedents.families)
        outcome.forecasts, outcome.mae = len(settled), stream_record.figures_of(settled).mae
        if self.learn:
            learn_from(settled)

    def _choice_before(self, limit: date) -> Choice:
        if self._choice is None or self._choice[0] != limit:
            scope = fit_store.current().origin.scope
            scope = "all" if self.learn and scope == "shipped" else scope
            self._choice = limit, choose(self.forecaster, limit, self.consultant, self.report, scope)
        return self._choice[1]


def learn_from(settled: Sequence[Entry]) -> None:
    """Each paper has one import, whether the stream or `precog corpus add` made it."""
    there, new = {entry.name for entry in list_imports()}, defaultdict(list)
    for entry in (entry for entry in settled if entry.details["import"] not in there):
        new[entry.details["import"]].append(stream_record.result_of(entry))
    for name, results in new.items():
        store_results(FoundResults(results), "the stream", name)


def _sampled(extraction: Extraction, most: int) -> dict[str, ImportedResult]:
    """By their ids in the ledger. The draw doesn't depend on the scores, and keeps one large table from deciding."""
    results: dict[str, ImportedResult] = {}
    for record in extraction.records:
        if not record.mark and record.score is not None and len((record.description or "").split()) >= _FEWEST_WORDS:
            result = as_result(record, record.score, extraction.paper.date)
            asked = result.model_dump_json(include={"task", "model", "metric", "shots", "setup"})
            results.setdefault(hashlib.sha256(f"{extraction.paper.id} {asked}".encode()).hexdigest()[:24], result)
    return dict(sorted(results.items())[:most])


def _forecasts(unscored: dict[str, ImportedResult], choice: Choice, paper_id: str, stored_as: str) -> list[Entry]:
    asked = [
        r.model_dump(include={"description", "model", "metric", "shots"}) | {"setup": _setup(r)}
        for r in unscored.values()
    ]
    families, entries = choice.fit.precedents.families, []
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
    """In standard words: a table's own may name the paper's method, and so the paper."""
    return ", ".join(read_setup(result.setup).words())
