"""Forecast every row of a table. A row that can't be read gets an error, and the others go on."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from precog.core.errors import InputError
from precog.core.io.descriptions import check_description
from precog.core.tables.reading import Row
from precog.forecasting.arguments import check_name
from precog.forecasting.case import Case, as_forecast, recalls
from precog.forecasting.choice import Choice
from precog.forecasting.description.overrides import as_asked
from precog.forecasting.description.reading import Reading
from precog.forecasting.explanation import cautions
from precog.forecasting.fitting.fit import Fit
from precog.forecasting.model.protocol import Question

ROWS_AT_ONCE = 250


@dataclass(frozen=True)
class ForecastRequest:
    """What one row asks. As a batch's defaults, it fills what a row leaves empty."""

    description: str = ""
    model: str | None = None
    metric: str | None = None
    shots: int | None = None
    setup: str | None = None
    overrides: Mapping[str, object] = field(default_factory=dict)

    def filled_from(self, row: Row) -> "ForecastRequest":
        with row.blamed():
            shots = row.shots()
            return ForecastRequest(
                check_description(row.get("description") or "", "description"),
                check_name(row.text("model") or self.model or row.required("model")),
                row.text("metric") or self.metric,
                self.shots if shots is None else shots,
                row.text("setup") or self.setup,
                self.overrides,
            )

    def applied_to(self, reading: Reading) -> Reading:
        return as_asked(reading, self.metric, self.setup, self.shots, self.overrides)


def questions_for(requests: Sequence[ForecastRequest], fit: Fit) -> list[Question]:
    readings = fit.read([request.description for request in requests]) if requests else []
    return [
        Question(request.applied_to(reading), fit.catalogue.resolve(request.model or ""))
        for reading, request in zip(readings, requests, strict=True)
    ]


def forecast_rows(rows: Sequence[Row], choice: Choice, defaults: ForecastRequest) -> Iterator[dict[str, Any]]:
    """One result a row, in order."""
    fit = choice.fit
    about_model = lru_cache(maxsize=None)(lambda name: cautions.about_model(name, fit.catalogue.resolve(name), fit))
    for start in range(0, len(rows), ROWS_AT_ONCE):
        chunk = dict(enumerate(rows[start : start + ROWS_AT_ONCE], start + 1))
        requests: dict[int, ForecastRequest] = {}
        results: dict[int, dict[str, Any]] = {}
        for number, row in chunk.items():
            try:
                requests[number] = defaults.filled_from(row)
            except InputError as error:
                results[number] = {"error": str(error)}
        questions = questions_for(list(requests.values()), fit)
        predictions = choice.predict(questions) if questions else []
        for (number, request), question, prediction in zip(requests.items(), questions, predictions, strict=True):
            case = Case(fit, choice.predict, [question.match], [], recalls(choice.name, request.overrides))
            if case.observations(question.reading):
                (prediction,) = case.belief(question.reading, [prediction]).predictions
            warnings = cautions.about_text(question.reading, choice.name)
            warnings += cautions.about_run(request.metric, request.setup)
            results[number] = as_forecast(request.model or "", question.match, prediction).model_dump()
            results[number] |= {"warnings": warnings + about_model(request.model)}
        if choice.llm and questions:
            names = [request.model or "" for request in requests.values()]
            for number, own in zip(requests, choice.llm.own_forecasts(names, questions), strict=True):
                results[number]["llm"] = own.model_dump(mode="json", exclude={"model"})
                if own.fallback:
                    results[number]["warnings"].append(f"the language model gave no forecast ({own.fallback})")
        yield from ({"id": _id(row, number), **results[number]} for number, row in chunk.items())


def _id(row: Row, number: int) -> object:
    """The row's own id, with its type, or else its number."""
    value = row.values.get("id")
    if value is None or value == "" or (isinstance(value, float) and not math.isfinite(value)):
        return number
    return value if isinstance(value, str | int | float) else str(value)
