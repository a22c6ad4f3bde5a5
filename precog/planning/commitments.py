"""Forecasts that a user writes into the ledger, and the results that the user brings later."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from precog.core import ledger
from precog.core.documents import validated
from precog.core.errors import InputError, shown, unknown_choice
from precog.core.ledger import Entry
from precog.core.tables import read_table
from precog.forecasting.results import Forecast

PLAN, PILOT = "plan", "pilot"
_NAME_COLUMNS = ("experiment", "name", "task")


class Measurement(BaseModel):
    """Of the entry `id`, or of an experiment's `name` and a `model`."""

    id: str | None = None
    name: str | None = None
    model: str | None = None
    score: float = Field(ge=0, le=100)
    items: int | None = Field(default=None, ge=1, le=10**12)
    place: str = ""
    """Where the user wrote it, for messages."""


def entries_for(
    name: str,
    description: str,
    forecasts: Sequence[Forecast],
    *,
    kind: str = PLAN,
    metric: str | None = None,
    setup: str | None = None,
    details: Mapping[str, Any] | None = None,
) -> list[Entry]:
    """An id is a hash of the question, so asking it again finds the first forecast."""
    question = {"kind": kind, "name": name, "description": description, "details": dict(details or {})}
    question |= {"metric": metric or "accuracy", "setup": setup or ""}
    return [
        Entry.model_validate(
            question
            | forecast.model_dump(exclude={"resolved"})
            | {"id": hashlib.sha256(json.dumps([question, forecast.model], sort_keys=True).encode()).hexdigest()[:16]}
        )
        for forecast in forecasts
    ]


def commit_forecasts(name: str, description: str, forecasts: Sequence[Forecast], **question: Any) -> list[Entry]:
    return ledger.commit_all(entries_for(name, description, forecasts, **question))


def settle_results(measurements: Sequence[Measurement]) -> list[Entry]:
    """All of them are stored, or none is."""
    planned: dict[str, list[Entry]] = {}
    for entry in ledger.entries() if any(not measurement.id for measurement in measurements) else ():
        if entry.kind == PLAN:
            planned.setdefault(entry.name, []).append(entry)
    results: dict[str, tuple[str, float, int | None]] = {}
    for measurement in measurements:
        try:
            for entry in [_by_id(measurement.id)] if measurement.id else _by_name(measurement, planned):
                result = entry.id, measurement.score, measurement.items
                if results.setdefault(entry.id, result) != result:
                    raise InputError(f"{shown(entry.model)} has a second result on {shown(entry.name)}; give one")
        except InputError as error:
            raise InputError(f"{measurement.place}: {error}" if measurement.place else str(error)) from None
    return ledger.settle_all(list(results.values()))


def _by_id(entry_id: str) -> Entry:
    if (entry := ledger.find(entry_id)) is None:
        raise InputError(f"no forecast has the id {shown(entry_id)}; `precog ledger --json` lists them")
    if entry.kind != PLAN:
        raise InputError(f"{shown(entry_id)} is settled by the run that made it ({entry.kind}); run that again")
    return entry


def _by_name(measurement: Measurement, planned: Mapping[str, list[Entry]]) -> list[Entry]:
    """A result is for the experiment as it was last committed. Forecasts from before a redesign stay open."""
    if not planned:
        raise InputError("no plan has been committed; run `precog plan PLAN.yaml --commit` before the experiment")
    if measurement.name not in planned:
        raise unknown_choice("experiment", measurement.name or "", list(planned)[-20:])
    entries = planned[measurement.name or ""]
    ours = [entry for entry in entries if entry.model.casefold() == (measurement.model or "").casefold()]
    if not ours:
        raise unknown_choice("model", measurement.model or "", dict.fromkeys(entry.model for entry in entries))
    return [entry for entry in ours if _task_of(entry) == _task_of(ours[-1])]


def _task_of(entry: Entry) -> object:
    return entry.description, entry.metric, entry.setup, entry.details.get("shots"), entry.details.get("overrides")


def read_measurements(path: str | Path) -> list[Measurement]:
    measurements = []
    for row in read_table(path, [(*_NAME_COLUMNS, "id"), "score"]):
        with row.blamed():
            name = next(filter(None, map(row.text, _NAME_COLUMNS)), None)
            values: dict[str, Any] = (
                {"name": name, "model": row.required("model")} if name else {"id": row.required("id")}
            )
            values |= {"score": row.number("score"), "items": row.count("items"), "place": row.place}
        if values["score"] is not None:  # not yet measured
            measurements.append(validated(Measurement, values, row.place))
    if not measurements:
        raise InputError(f"{path}: every score is blank; fill in those that have been measured")
    return measurements
