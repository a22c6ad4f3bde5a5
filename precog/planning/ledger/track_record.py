"""How the ledger's forecasts have fared, and its results as records for the corpus."""

from precog.core.errors import InputError, unknown_choice
from precog.core.storage import ledger
from precog.core.storage.audit_ledger import FrozenAudit, audits
from precog.core.storage.ledger import Entry
from precog.corpus.importers.results import FoundResults, ImportedResult
from precog.corpus.importers.store import ImportReport, list_imports, store_results
from precog.planning.ledger.commitments import PILOT, PLAN
from precog.planning.ledger.kinds import STORED_KINDS, KindName, KindRecord, records_by_kind
from precog.planning.ledger.standing_results import standing_results
from precog.planning.scoring import LedgerScoring, score_entries
from precog.planning.stream import record as stream_record

_FEWEST_ITEMS = 20
_ORIGIN = "ledger"


class TrackRecord(LedgerScoring):
    """The whole ledger: its figures, its forecasts from oldest to newest, and the audits that were frozen."""

    kinds: dict[KindName, KindRecord]
    """The figures of the plans, the pilots, the judges and the papers apart. A kind without entries is left out."""
    entries: list[Entry]
    audits: list[FrozenAudit]


def track_record(kind: str | None = None) -> TrackRecord:
    """Return every entry of the ledger, or those of one `kind`, with the errors of those that are settled."""
    if kind is not None and kind not in STORED_KINDS:
        raise unknown_choice("kind", kind, STORED_KINDS)
    entries = ledger.entries()
    if kind is not None:
        entries = [entry for entry in entries if entry.kind == STORED_KINDS[kind]]
    return TrackRecord(
        **score_entries(entries).model_dump(),
        kinds=records_by_kind(entries),
        entries=entries,
        audits=audits() if kind in (None, "judges") else [],
    )


def join_corpus() -> ImportReport:
    """Add the settled results to the corpus, and return what was added and what was left out.

    The import called `ledger` is written anew, so that a corrected result takes the place of the old one.
    """
    found = FoundResults()
    settled = [entry for entry in ledger.entries() if entry.measured is not None]
    standing = standing_results(settled)
    if repeated := len(settled) - len(standing):
        found.left_out["another entry has the same run's result"] = repeated
    for entry in standing:
        if entry.measured is None or entry.settled is None:
            continue
        if entry.kind == stream_record.KIND:
            found.results.append(stream_record.result_of(entry))
        elif reason := _why_left_out(entry):
            found.left_out[reason] += 1
        else:
            found.results.append(
                ImportedResult(
                    task=_task_of(entry),
                    model=entry.model,
                    metric=entry.metric,
                    score=entry.measured,
                    description=None if entry.details.get("undescribed") else entry.description,
                    shots=entry.details.get("shots") if entry.kind == PLAN else None,
                    setup=entry.setup,
                    date=entry.settled.date(),
                    lower_is_better=entry.details.get("lower_is_better", False),
                )
            )
    has_joined_before = any(earlier.origin == _ORIGIN for earlier in list_imports())
    if not found.results and not has_joined_before:
        causes = f" (left out: {'; '.join(found.left_out)})" if found.left_out else ""
        raise InputError(
            f"the ledger has no settled result on {_FEWEST_ITEMS} items or more{causes};"
            " settle a plan, or run a sweep or a stream"
        )
    return store_results(found, _ORIGIN, replacing=True)


def _task_of(entry: Entry) -> str:
    if entry.kind != PLAN:
        return f"judging {entry.name}"
    return str(entry.details.get("benchmark", entry.name))


def _why_left_out(entry: Entry) -> str | None:
    if entry.kind == PILOT:
        return "a pilot"
    if entry.details.get("overrides"):
        return "its overrides are not in its description"
    if entry.details.get("strategy") not in (None, "single", "persona"):
        return "a panel's result"
    if entry.items is not None and entry.items < _FEWEST_ITEMS:
        return f"fewer than {_FEWEST_ITEMS} items"
    return None
