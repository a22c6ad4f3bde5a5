"""Forecast every row of a table. A row that can't be read gets an error, and the others go on."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from precog.core.errors import InputError
from precog.core.tables.reading import Row
from precog.forecasting.request import ForecastRequest
from precog.forecasting.session import ForecastSession

ROWS_AT_ONCE = 250


def forecast_rows(rows: Sequence[Row], session: ForecastSession, defaults: ForecastRequest) -> Iterator[dict[str, Any]]:
    """Yield one result for each row, in order, as `--batch --json` prints it. `defaults` fill a row's empty cells."""
    for start in range(0, len(rows), ROWS_AT_ONCE):
        results = []
        readable = []
        requests = []
        for number, row in enumerate(rows[start : start + ROWS_AT_ONCE], start + 1):
            result: dict[str, Any] = {"id": _id_of(row, number)}
            results.append(result)
            try:
                request = defaults.filled_from(row)
                with row.blamed():
                    session.check(request)
            except InputError as error:
                result["error"] = str(error)
            else:
                requests.append(request)
                readable.append(result)
        for result, forecast in zip(readable, _forecasts(requests, session), strict=True):
            result.update(forecast)
        yield from results


def _forecasts(requests: Sequence[ForecastRequest], session: ForecastSession) -> list[dict[str, Any]]:
    answered = session.about_each(requests)
    results = [row.forecasts()[0].model_dump(mode="json") | {"warnings": row.warnings} for row in answered]
    for result, row in zip(results, answered, strict=True):
        if row.reading.given:
            result["ratings"] = row.reading.given.account()
    if session.llm and session.llm.gives_scores and answered:
        names = [row.names[0] for row in answered]
        questions = [row.questions[0] for row in answered]
        for result, own in zip(results, session.llm.own_forecasts(names, questions), strict=True):
            result["llm"] = own.model_dump(mode="json", exclude={"model"})
            if own.fallback:
                result["warnings"].append(f"the language model gave no forecast ({own.fallback})")
    return results


def _id_of(row: Row, number: int) -> object:
    """Return the row's own id, keeping its type, or else the row's number."""
    value = row.values.get("id")
    if value is None or value == "" or (isinstance(value, float) and not math.isfinite(value)):
        return number
    return value if isinstance(value, str | int | float) else str(value)
