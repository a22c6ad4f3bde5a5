"""The routes for what the store holds: the ledger, and the results of sweeps and of the stream."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, TypeVar

from fastapi import APIRouter, Path, Query, Request, Response
from starlette.exceptions import HTTPException

from precog.api.bodies import body_of
from precog.api.errors import documented
from precog.api.lanes import Lanes
from precog.api.routes.requests import Settlement
from precog.api.routes.responses import EntryWithResults, SweepCell, SweepRecord
from precog.api.routes.schema import takes
from precog.core.errors import shown
from precog.core.storage import ledger
from precog.core.storage.ledger import Entry
from precog.forecasting.judges.cells import JudgeCell
from precog.planning.ledger.commitments import Measurement, settle_results
from precog.planning.ledger.kinds import KindName
from precog.planning.ledger.track_record import TrackRecord, track_record
from precog.planning.scoring import score_entries
from precog.planning.stream.record import StreamRecord, settled_entries, stream_record
from precog.planning.sweeps import cell_ledger

T = TypeVar("T")
Limit = Annotated[int, Query(ge=0, le=10_000, description="How many of the newest to list, oldest first.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many of the newest to pass over first.")]
_USUAL_LIMIT = 1000


def ledger_routes(lanes: Lanes) -> APIRouter:
    """Return the routes that read the ledger and settle its entries."""
    router = APIRouter()

    @router.get("/ledger", response_model=TrackRecord)
    async def read_the_ledger(
        request: Request,
        limit: Limit = _USUAL_LIMIT,
        offset: Offset = 0,
        kind: Annotated[KindName | None, Query(description="Only the entries of this kind.")] = None,
    ) -> Response:
        """List the forecasts that were made before their results. The figures cover all pages, but no rerun."""
        return await lanes.store.answer(request, partial(_ledger, kind, limit, offset))

    @router.get("/ledger/{id}", response_model=EntryWithResults, responses=documented(404))
    async def read_an_entry(request: Request, entry_id: Annotated[str, Path(alias="id")]) -> Response:
        """Give one forecast as it was committed, with every result that it has been given."""
        return await lanes.store.answer(request, partial(_with_results, entry_id))

    @router.post("/ledger/{id}/settle", response_model=Entry, **takes(Settlement, documented(404, 409)))
    async def settle_an_entry(request: Request, entry_id: Annotated[str, Path(alias="id")]) -> Response:
        """Record what was measured. A later result is added after an earlier one, and the last one counts."""
        return await lanes.store.answer(request, partial(_settle, entry_id, await body_of(request, Settlement)))

    @router.get("/sweeps", response_model=SweepRecord)
    async def read_sweeps(request: Request, limit: Limit = _USUAL_LIMIT, offset: Offset = 0) -> Response:
        """List the cells of every `precog judge run`, each with its forecast and its accuracy."""
        return await lanes.store.answer(request, partial(_sweeps, limit, offset))

    @router.get("/streams", response_model=StreamRecord)
    async def read_the_stream(request: Request, limit: Limit = _USUAL_LIMIT, offset: Offset = 0) -> Response:
        """List the papers that `precog stream` has read, and how its forecasts have fared."""
        return await lanes.store.answer(request, partial(_stream, limit, offset))

    return router


def _newest(rows: Sequence[T], limit: int, offset: int) -> list[T]:
    end = max(len(rows) - offset, 0)
    return list(rows[max(end - limit, 0) : end])


def _ledger(kind: KindName | None, limit: int, offset: int) -> TrackRecord:
    record = track_record(kind)
    record.entries = _newest(record.entries, limit, offset)
    return record


def _found(entry_id: str) -> Entry:
    entry = ledger.find(entry_id)
    if entry is None:
        raise HTTPException(404, f"the ledger has no entry {shown(entry_id)}; GET /v1/ledger lists them")
    return entry


def _with_results(entry_id: str) -> EntryWithResults:
    return EntryWithResults(**dict(_found(entry_id)), results=ledger.results_of(entry_id))


def _settle(entry_id: str, result: Settlement) -> Entry:
    standing = _found(entry_id).measured
    if result.replaces is not None and standing not in (None, result.replaces):
        raise HTTPException(409, f"it has since been given the result {standing:g}; look at that before you replace it")
    settled = settle_results([Measurement(id=entry_id, score=result.score, items=result.items)])
    return next(entry for entry in settled if entry.id == entry_id)


def _sweeps(limit: int, offset: int) -> SweepRecord:
    entries = [entry for entry in ledger.entries() if entry.kind == cell_ledger.KIND]
    figures = score_entries(entries)
    return SweepRecord(**figures.model_dump(), total=len(entries), cells=[*map(_cell, _newest(entries, limit, offset))])


def _cell(entry: Entry) -> SweepCell:
    cell = JudgeCell.model_validate(entry.details)
    return SweepCell(
        id=entry.id,
        judge=entry.model,
        dataset=entry.name,
        budget=max(seat.tokens for seat in cell.seats),
        mode=cell.mode,
        strategy=cell.strategy,
        setup=entry.setup,
        forecast=entry.score,
        forecast_low=entry.low,
        forecast_high=entry.high,
        accuracy=entry.measured,
        scored=entry.items,
        rerun=entry.rerun,
    )


def _stream(limit: int, offset: int) -> StreamRecord:
    record = stream_record(settled_entries())
    record.papers = _newest(record.papers, limit, offset)
    return record
