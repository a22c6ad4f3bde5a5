"""The former way to open a `ForecastSession`."""

from datetime import date
from typing import TYPE_CHECKING

from precog.forecasting.description.texts import Report
from precog.forecasting.session import ForecastSession, check_choice

if TYPE_CHECKING:
    from precog.forecasting.llm.session import LlmSession

__all__ = ["Choice", "check_choice", "choose"]


class Choice(ForecastSession):
    """A session whose forecaster is also called `name`."""

    @property
    def name(self) -> str:
        return self.forecaster


def choose(
    forecaster: str | None, as_of: date | str | None, llm: "LlmSession | None", report: Report, scope: str | None = None
) -> Choice:
    """Open a session."""
    session = Choice.open(forecaster, as_of=as_of, llm=llm, report=report, scope=scope)
    assert isinstance(session, Choice)
    return session
