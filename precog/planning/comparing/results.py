"""What a comparison returns. Scores run from 0 to 100, and chances from 0 to 1."""

from pydantic import BaseModel

from precog.forecasting.results import Explanation, Forecast
from precog.planning.plans.results import ExperimentPlan


class ComparedDesign(ExperimentPlan):
    """The advice on one design, with the grounds of its forecasts."""

    informed_by: str | None
    """The name of the other design, if the scores that were measured on it inform this one."""
    before: list[Forecast] | None
    """The forecasts without any known score or pilot, or `None` if none bears on this design."""
    departure: str | None
    """Why the forecasts differ from the precedents, where they do."""
    explanations: list[Explanation]
    """What raised and lowered each model's forecast."""
    worth_running: list[str]
    """For a model that was placed from its scores, the benchmarks that would say the most about it next."""
    warnings: list[str]
    """Whatever had to be guessed, or makes this design's forecasts less reliable."""


class ComparedDesigns(BaseModel):
    """The designs, in the order in which they were given."""

    designs: list[ComparedDesign]
    warnings: list[str]
    """After a commit, the designs of which an earlier forecast stands in the ledger."""
