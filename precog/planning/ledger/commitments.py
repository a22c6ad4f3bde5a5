"""Forecasts that a user writes into the ledger, and the results that the user brings later."""

import hashlib
import json
import re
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
from precog.forecasting.request import ForecastRequest
from precog.forecasting.results import Forecast, ScoreEstimate

# These are the kinds of entry that a user commits.
PLAN = "plan"
PILOT = "pilot"
_ID_CHARACTERS = 16
_EXPERIMENTS_LISTED = 20
_NAME_COLUMNS = ("experiment", "name", "task")
_QUESTION_FIELDS = {"kind", "name", "description", "details", "metric", "setup"}
_RIGHT_OF_ITEMS = re.compile(r"(\d{1,9})\s*(?:/|of|out of)\s*(\d{1,9})(?: right| correct)?")


class Measurement(BaseModel):
    """A result that a user brings, for the entry `id` or for one `model` of the experiment called `name`."""

    id: str | None = None
    name: str = ""
    model: str = ""
    score: float = Field(ge=0, le=100)
    items: int | None = Field(default=None, ge=1, le=10**12)
    place: str = ""
    """Where the user wrote it, for messages."""


def subject_of(request: ForecastRequest) -> str:
    """Return what an entry gives as its description: the request's own, or else the benchmarks that it names."""
    evidence = request.evidence
    return request.description or evidence.benchmark or f"A variant of {' and '.join(evidence.like)}"


def named_evidence(request: ForecastRequest) -> dict[str, Any]:
    """Return what a request says of known benchmarks and of ratings, for an entry's details.

    Ids hash the details, so a key that the request doesn't use is left out.
    """
    evidence = request.evidence
    details = {
        "benchmark": evidence.benchmark,
        "like": list(evidence.like),
        "scored": dict(evidence.scored),
        "ratings": dict(evidence.ratings),
        "undescribed": not request.description,
    }
    return {key: value for key, value in details.items() if value}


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
    """Return a ledger entry for each forecast of one task, without storing it.

    An id is a hash of the question and the model, so asking the same question again finds the first forecast.
    `rerun` says that most of the result is already stored, and is no part of the id.
    """
    question: dict[str, Any] = {"kind": kind, "name": name, "description": description, "details": dict(details or {})}
    question |= {"metric": metric or "accuracy", "setup": setup or ""}
    entries = []
    for forecast in forecasts:
        figures = forecast.model_dump(include=set(ScoreEstimate.model_fields))
        entries.append(Entry(id=_id_of(question, forecast.model), rerun=rerun, **question, **figures))
    return entries


def with_details(entry: Entry, details: Mapping[str, Any]) -> Entry:
    """Return an entry that isn't stored yet with more details. They make it another question, so its id changes."""
    question = entry.model_dump(include=_QUESTION_FIELDS)
    question["details"] |= details
    return entry.model_copy(update={"id": _id_of(question, entry.model), "details": question["details"]})


def _id_of(question: Mapping[str, Any], model: str) -> str:
    return hashlib.sha256(json.dumps([question, model], sort_keys=True).encode()).hexdigest()[:_ID_CHARACTERS]


def commit_forecasts(name: str, description: str, forecasts: Sequence[Forecast], **question: Any) -> list[Entry]:
    """Store the entries that `entries_for` makes, and return those that stand, which may be earlier ones."""
    return ledger.commit_all(entries_for(name, description, forecasts, **question))


def settle_results(measurements: Sequence[Measurement]) -> list[Entry]:
    """Store all of the results or none, and return the settled entries.

    A correction that gives no count of items keeps the earlier count.
    """
    planned: dict[str, list[Entry]] = {}
    for entry in ledger.entries_as_committed():
        if entry.kind == PLAN:
            planned.setdefault(entry.name, []).append(entry)
    results: dict[str, tuple[str, float, int | None]] = {}
    for measurement in measurements:
        try:
            named = _by_id(measurement.id) if measurement.id else _by_name(measurement, planned)
            # Forecasts with and without a pilot are of one run, so they can't have different results.
            same_run = [entry for entry in planned[named.name] if run_of(entry) == run_of(named)]
            items = measurement.items or next((entry.items for entry in same_run if entry.items), None)
            for entry in same_run:
                result = entry.id, measurement.score, items
                if results.setdefault(entry.id, result) != result:
                    raise InputError(f"{shown(entry.model)} has a second result on {shown(entry.name)}; give one")
        except InputError as error:
            raise InputError(f"{measurement.place}: {error}" if measurement.place else str(error)) from None
    return ledger.settle_all(list(results.values()))


def _by_id(entry_id: str) -> Entry:
    entry = ledger.find(entry_id)
    if entry is None:
        raise InputError(f"no forecast has the id {shown(entry_id)}; `precog ledger --json` lists them")
    if entry.kind != PLAN:
        raise InputError(f"{shown(entry_id)} is settled by the run that made it ({entry.kind}); run that again")
    return entry


def _by_name(measurement: Measurement, planned: Mapping[str, list[Entry]]) -> Entry:
    """Return the model's entry in the design that was last committed. Forecasts of other designs stay open."""
    if not planned:
        raise InputError("no plan has been committed; run `precog plan PLAN.yaml --commit` before the experiment")
    if measurement.name not in planned:
        raise unknown_choice("experiment", measurement.name, list(planned)[-_EXPERIMENTS_LISTED:])
    entries = planned[measurement.name]
    of_model = [entry for entry in entries if entry.model.casefold() == measurement.model.casefold()]
    if not of_model:
        raise unknown_choice("model", measurement.model, dict.fromkeys(entry.model for entry in entries))
    of_last_design = [entry for entry in of_model if _design_of(entry) == _design_of(entries[-1])]
    if not of_last_design:
        raise InputError(
            f"the design of {shown(measurement.name)} that was last committed has no forecast for"
            f" {shown(measurement.model)}; if the result is of an earlier design, commit that plan again first"
        )
    return of_last_design[-1]


def run_of(entry: Entry) -> str:
    """Return a key for the model and the design that a plan's entry forecasts, whatever the experiment is called."""
    return json.dumps([entry.model.casefold(), _design_of(entry)], sort_keys=True)


def _design_of(entry: Entry) -> object:
    details = entry.details
    # Variants of one benchmark that have no description are told apart by their names alone.
    name = entry.name if details.get("undescribed") and details.get("like") else None
    return entry.description, name, entry.metric, entry.setup, details.get("shots"), details.get("overrides")


def read_result(written: str, items: int | None, place: str) -> dict[str, Any]:
    """Return the `score` and the `items` of a result that is written as a score, or as K right of N items.

    `items` is the count that was given beside it, if any. A refusal calls the result `place`.
    """
    counts = _RIGHT_OF_ITEMS.fullmatch(written.strip().lower())
    if not counts:
        return {"score": read_percentage(written, place), "items": items}
    right, total = map(int, counts.groups())
    if not total or right > total:
        raise InputError(f"{place} is {shown(written)}; give K right of N items, with K from 0 to N")
    if items not in (None, total):
        raise InputError(f"{place} is {shown(written)}, but the items are given as {items:,}; mend one of the two")
    return {"score": 100 * right / total, "items": total}


def read_measurements(path: str | Path) -> list[Measurement]:
    """Return the results in a table. A row with a blank score is not measured yet, and is passed over."""
    measurements = []
    for row in read_table(path, [(*_NAME_COLUMNS, "id"), "score"]):
        with row.blamed():
            name = next(filter(None, map(row.text, _NAME_COLUMNS)), None)
            subject = {"name": name, "model": row.required("model")} if name else {"id": row.required("id")}
            written = row.text("score")
            items = row.count("items")
            if written is None:
                continue
            values = {**subject, **read_result(written, items, "score"), "place": row.place}
        measurements.append(validated(Measurement, values, row.place))
    if not measurements:
        raise InputError(f"{path}: every score is blank; fill in those that have been measured")
    return measurements
