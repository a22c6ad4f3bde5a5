"""The body of a request for a choice. Like the other bodies, it has no place for a file or a date to refit at."""

from pydantic import ConfigDict, Field

from precog.api.routes.requests import MOST_MODELS, Description, Models, RatingsByScale, Setting, Words
from precog.forecasting.arguments import read_like
from precog.forecasting.request import Evidence, ForecastRequest
from precog.planning.choosing.terms import ChoiceTerms
from precog.planning.plans.config import Name, Pilot, Score

_MOST_BENCHMARKS = 40


class ChoiceBody(ChoiceTerms):
    """An evaluation, the score to reach on it, the models to choose from, and any evidence."""

    model_config = ConfigDict(strict=True, coerce_numbers_to_str=False, use_attribute_docstrings=True)

    description: Description | None = None
    """It may be left out if `benchmark` or `like` is given."""
    models: Models | None = None
    """Names, lists or patterns. By default, the catalogue's tuned models that have a score or a price."""
    metric: Words | None = None
    """Such as `accuracy`, `F1` or `pass@1`."""
    shots: int | None = Field(None, ge=0, le=10**6)
    setup: Words | None = None
    """Such as `cot, tools` or `thinking=high`."""
    overrides: dict[str, Setting] | None = None
    """Corrections to what was read, such as `{"options": 5}`."""
    known: dict[Name, Score] | None = Field(None, max_length=MOST_MODELS)
    """Scores already measured on this very task, by model."""
    pilot: dict[Name, Pilot] | None = Field(None, max_length=MOST_MODELS)
    """Trial runs, by model."""
    benchmark: Name | None = None
    """The known benchmark that the task is."""
    like: list[Name] | Name | None = None
    """The known benchmarks that the task is a variant of."""
    scored: dict[Name, Score] | None = Field(None, max_length=_MOST_BENCHMARKS)
    """The scores on known benchmarks of one of `models` that precog doesn't know."""
    ratings: RatingsByScale | None = None
    """What the task demands, such as `{"overall": 14, "strictness": 4}`. A scale that is left out is estimated."""

    def request(self) -> ForecastRequest:
        """Return what this body asks of a forecast."""
        pilots = {model: (pilot.right, pilot.items) for model, pilot in (self.pilot or {}).items()}
        evidence = Evidence(
            self.known or {}, pilots, self.benchmark, read_like(self.like), self.scored or {}, self.ratings or {}
        )
        description = evidence.checked_description(self.description or "")
        overrides = self.overrides or {}
        return ForecastRequest(description, self.models, self.metric, self.shots, self.setup, overrides, evidence)
