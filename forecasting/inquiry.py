"""The former way to put a request to a `ForecastSession`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from precog.forecasting.arguments import Pilot
from precog.forecasting.request import Evidence, ForecastRequest
from precog.forecasting.session import ForecastSession

Inquiry = ForecastSession


def inquire(
    session: ForecastSession,
    asked: ForecastRequest,
    models: Sequence[str] | str | None,
    known: Mapping[str, float],
    pilot: Mapping[str, Pilot] | Pilot,
) -> ForecastSession:
    """Return a session about the request, with these models and this evidence."""
    return session.about(replace(asked, models=models, evidence=Evidence(known, pilot)))
