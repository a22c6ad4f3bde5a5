"""The bodies of requests. None has a place for a file, an address, an engine or a date to refit at."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from precog.core.io.descriptions import MAX_CHARACTERS
from precog.core.io.yaml_files import Section
from precog.forecasting.fitting.fit import FORECASTERS, WITH_LLM
from precog.planning.plans.config import Name, Pilot, Score

MOST_MODELS, MOST_ROWS = 100, 1000
Description = Annotated[str, Field(json_schema_extra={"minLength": 1, "maxLength": MAX_CHARACTERS})]
Models = Annotated[list[Name], Field(max_length=MOST_MODELS)]
Words = Annotated[str, Field(max_length=1000)]
Setting = Words | int | float | bool
Values = Annotated[list[Setting], Field(min_length=2, max_length=10)]


class _Body(Section):
    """JSON has types, so a number is not taken for a text."""

    model_config = ConfigDict(strict=True, coerce_numbers_to_str=False, use_attribute_docstrings=True)


class _Run(_Body):
    metric: Words | None = None
    """Such as `accuracy`, `F1` or `pass@1`."""
    shots: int | None = Field(None, ge=0, le=10**6)
    setup: Words | None = None
    """Such as `cot, tools` or `thinking=high`."""
    overrides: dict[str, Setting] | None = None
    """Corrections to what was read, such as `{"options": 5}`."""


class _Forecasting(_Run):
    forecaster: Annotated[str, Field(json_schema_extra={"enum": [*FORECASTERS, *WITH_LLM]})] | None = None
    """`llm` and `blend` need a server that was started with `--llm`."""


class ForecastBody(_Forecasting):
    description: Description
    models: Models | None = None
    """Names, or facts such as `size=8B,date=2025-06,kind=base`. By default a small, a middle and a frontier model."""
    vary: dict[str, Values] | None = Field(None, max_length=5)
    """Values to compare, such as `{"options": [5, 20]}`."""
    known: dict[Name, Score] | None = Field(None, max_length=MOST_MODELS)
    """Scores already measured on this very task, by model."""
    pilot: dict[Name, Pilot] | None = Field(None, max_length=MOST_MODELS)
    """Trial runs, by model."""
    explain: bool = False
    """Add what raised and lowered each forecast."""


class BatchBody(_Forecasting):
    """The other keys fill what a row leaves empty. A bare list is `rows`."""

    rows: list[Any] = Field(min_length=1, max_length=MOST_ROWS)
    """Each has `description` and `model`, and optionally `id`, `metric`, `shots` and `setup`."""
    model: Name | None = None

    @classmethod
    def expanded(cls, value: Any) -> Any:
        return {"rows": value} if isinstance(value, list) else value


class PrecedentsBody(_Run):
    description: Description
    models: Models | None = None
    """Each precedent is a score of one of these, or of the model most like one."""
    count: int = Field(3, ge=1, le=20)


class Settlement(_Body):
    score: Score
    items: int | None = Field(None, ge=1, le=10**9)
    """How many items it was measured on."""
