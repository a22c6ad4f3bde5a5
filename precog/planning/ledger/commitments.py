"""Forecasts that a user writes into the ledger, and the results that the user brings later."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from precog.core.errors import InputError, shown, unknown_choice
from precog.core.io.yaml_files import validated
from precog.core.parsing.score_scales import read_percentage
from precog.core.storage import ledger
from precog.core.storage.ledger import Entry
from precog.core.tables.reading import read_table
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
    rerun: bool = False,
) -> list[Entry]:
    """An id is a hash of the question, so asking it again finds the first forecast.

    `rerun` says that most of the result is already stored. It is no part of the id.
    """
    question = {"kind": kind, "name": name, "description": description, "details": dict(details or {})}
    question |= {"metric": metric or "accuracy", "setup": setup or ""}
    return [
        Entry.model_validate(
            question
            | forecast.model_dump(exclude={"resolved"})
            | {"rerun": rerun}
            | {"id": hashlib.sha256(json.dumps([question, forecast.model], sort_keys=True).encode()).hexdigest()[:16]}
        )
        for forecast in forecasts
    ]


def commit_forecasts(name: str, description: str, forecasts: Sequence[Forecast], **question: Any) -> list[Entry]:
    return ledger.commit_all(entries_for(name, description, forecasts, **question))


def settle_results(measurements: Sequence[Measurement]) -> list[Entry]:
    """Store all of the results, or none. A correction that gives no count of items keeps the earlier count."""
    planned: dict[str, list[Entry]] = {}
    for entry in ledger.entries_as_committed():
        if entry.kind == PLAN:
            planned.setdefault(entry.name, []).append(entry)
    results: dict[str, tuple[str, float, int | None]] = {}
    for measurement in measurements:
        try:
            named = _by_id(measurement.id) if measurement.id else _by_name(measurement, planned)
            # Forecasts with and without a pilot are of one run, so they can't have different results.
            same_run = [entry for entry in planned[named.name] if is_same_run(entry, named)]
            items = measurement.items or next((entry.items for entry in same_run if entry.items), None)
            for entry in same_run:
                result = entry.id, measurement.score, items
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


def _by_name(measurement: Measurement, planned: Mapping[str, list[Entry]]) -> Entry:
    """A result is for the experiment as it was last committed. Forecasts of its other designs stay open."""
    if not planned:
        raise InputError("no plan has been committed; run `precog plan PLAN.yaml --commit` before the experiment")
    if measurement.name not in planned:
        raise unknown_choice("experiment", measurement.name or "", list(planned)[-20:])
    entries = planned[measurement.name or ""]
    of_model = [entry for entry in entries if entry.model.casefold() == (measurement.model or "").casefold()]
    if not of_model:
        raise unknown_choice("model", measurement.model or "", dict.fromkeys(entry.model for entry in entries))
    of_last_design = [entry for entry in of_model if _design_of(entry) == _design_of(entries[-1])]
    if not of_last_design:
        raise InputError(
            f"the design of {shown(measurement.name)} that was last committed has no forecast for"
            f" {shown(measurement.model)}; if the result is of an earlier design, commit that plan again first"
        )
    return of_last_design[-1]


def is_same_run(entry: Entry, other: Entry) -> bool:
    """Say whether two entries of a plan forecast one model on one design of one experiment."""
    return entry.name == other.name and run_of(entry) == run_of(other)


def run_of(entry: Entry) -> str:
    """Return a key for the model and the design that a plan's entry forecasts, whatever the experiment is called."""
    return json.dumps([entry.model.casefold(), _design_of(entry)], sort_keys=True)


def _design_of(entry: Entry) -> object:
    return entry.description, entry.metric, entry.setup, entry.details.get("shots"), entry.details.get("overrides")


def read_measurements(path: str | Path) -> list[Measurement]:
    measurements = []
    for row in read_table(path, [(*_NAME_COLUMNS, "id"), "score"]):
        with row.blamed():
            name = next(filter(None, map(row.text, _NAME_COLUMNS)), None)
            values: dict[str, Any] = (
                {"name": name, "model": row.required("model")} if name else {"id": row.required("id")}
            )
            written = row.text("score")
            score = None if written is None else read_percentage(written, "score")
            values |= {"score": score, "items": row.count("items"), "place": row.place}
        if values["score"] is not None:  # not yet measured
            measurements.append(validated(Measurement, values, row.place))
    if not measurements:
        raise InputError(f"{path}: every score is blank; fill in those that have been measured")
    return measurements
