"""The bodies of requests. None has a place for a file, an address, an engine or a date to refit at."""

import re
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from precog.core.errors import shown
from precog.core.io.descriptions import MAX_CHARACTERS
from precog.core.io.yaml_files import Section, as_list
from precog.core.parsing.numbers import check_plain_count
from precog.forecasting.arguments import read_like
from precog.forecasting.description.given_ratings import read_ratings
from precog.forecasting.fitting.fit import FORECASTERS, WITH_LLM
from precog.forecasting.request import Evidence, ForecastRequest
from precog.planning.ledger.commitments import read_result
from precog.planning.plans.config import MOST_BENCHMARKS, Experiment, Name, Pilot, Score, counts_of

MOST_MODELS = 100
MOST_ROWS = 1000
Description = Annotated[str, Field(json_schema_extra={"minLength": 1, "maxLength": MAX_CHARACTERS})]
Models = Annotated[list[Name], Field(max_length=MOST_MODELS)]
Benchmarks = Annotated[list[Name], Field(max_length=MOST_BENCHMARKS)]
Words = Annotated[str, Field(max_length=1000)]
Setting = Words | int | float | bool
RatingsByScale = Annotated[dict[str, Any], BeforeValidator(read_ratings)]
Values = Annotated[list[Setting], Field(min_length=2, max_length=10)]


class _Body(Section):
    """JSON has types, so a number is not taken for a text."""

    model_config = ConfigDict(strict=True, coerce_numbers_to_str=False, use_attribute_docstrings=True)


class _RunSettings(_Body):
    metric: Words | None = None
    """Such as `accuracy`, `F1` or `pass@1`."""
    shots: int | None = Field(None, ge=0, le=10**6)
    setup: Words | None = None
    """Such as `cot, tools` or `thinking=high`."""
    overrides: dict[str, Setting] | None = None
    """Corrections to what was read, such as `{"options": 5}`."""
    benchmark: Name | None = None
    """The known benchmark that the task is, such as `GPQA Diamond`."""
    like: Annotated[Benchmarks | None, BeforeValidator(as_list)] = None
    """The known benchmarks that the task is a variant of."""
    scored: dict[Name, Score] | None = Field(None, max_length=MOST_BENCHMARKS)
    """Scores on known benchmarks, such as `{"MMLU": 74}`, which place the one model that precog doesn't know."""
    ratings: RatingsByScale | None = None
    """What the task demands, such as `{"overall": 14, "strictness": 4}`. A scale that is left out is estimated."""

    def _evidence(self) -> Evidence:
        like = read_like(self.like)
        return Evidence(benchmark=self.benchmark, like=like, scored=self.scored or {}, ratings=self.ratings or {})

    def _request(self, description: str, models: list[str] | str | None) -> ForecastRequest:
        overrides = self.overrides or {}
        return ForecastRequest(description, models, self.metric, self.shots, self.setup, overrides, self._evidence())


class _Forecasting(_RunSettings):
    forecaster: Annotated[str, Field(json_schema_extra={"enum": [*FORECASTERS, *WITH_LLM]})] | None = None
    """`llm` and `blend` need a server that was started with `--llm`."""
    ask_llm: bool = False
    """Use the server's language model as `--llm` does, so that it also rates the description for `default`."""

    @property
    def needs_llm(self) -> bool:
        """Return whether the request is to spend calls of the server's language model."""
        return self.ask_llm or self.forecaster in WITH_LLM


class ForecastBody(_Forecasting):
    """An evaluation to forecast, with the models and any evidence."""

    description: Description | None = None
    """It may be left out if `benchmark` or `like` is given."""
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

    def request(self) -> ForecastRequest:
        """Return what this body asks of a forecast."""
        return self._request(self._evidence().checked_description(self.description or ""), self.models)

    def _evidence(self) -> Evidence:
        return replace(super()._evidence(), known=self.known or {}, pilots=counts_of(self.pilot or {}))


class BatchBody(_Forecasting):
    """Rows to forecast. The other keys fill what a row leaves empty, and a bare list is taken as `rows`."""

    rows: list[Any] = Field(min_length=1, max_length=MOST_ROWS)
    """Each has `description` and `model`, and may have `id`, `metric`, `shots`, `setup`, `benchmark` and so on."""
    model: Name | None = None

    @classmethod
    def expanded(cls, value: Any) -> Any:
        return {"rows": value} if isinstance(value, list) else value

    def defaults(self) -> ForecastRequest:
        """Return the request that fills whatever a row leaves empty."""
        return self._request("", self.model)


class PrecedentsBody(_RunSettings):
    """An evaluation for which to find similar measured results."""

    description: Description | None = None
    """It may be left out if `benchmark` or `like` is given."""
    models: Models | None = None
    """Each precedent is a score of one of these, or of the model most like one."""
    count: int = Field(3, ge=1, le=20)

    def request(self) -> ForecastRequest:
        """Return the forecast whose precedents are wanted."""
        return self._request(self._evidence().checked_description(self.description or ""), self.models)


class ComparisonBody(Section):
    """One or two designs, each written as a plan's experiment is."""

    designs: list[Experiment] = Field(min_length=1, max_length=2)

    @model_validator(mode="after")
    def _has_distinct_names(self) -> "ComparisonBody":
        if len({design.name for design in self.designs}) < len(self.designs):
            raise ValueError("the two designs have the same name; rename one")
        return self


def _count_in(text: str) -> int:
    check_plain_count(text, "the number of items")
    if not re.fullmatch(r"\s*\d{1,12}\s*", text):
        raise ValueError(f"the number of items is {shown(text)}; give a whole number")
    return int(text)


class Settlement(_Body):
    """The measured result of a forecast in the ledger."""

    score: Score
    """From 0 to 100, or K right of N items as `"7/9"`."""
    items: int | None = Field(None, ge=1, le=10**9)
    """How many items it was measured on."""
    replaces: float | Literal["nothing"] | None = None
    """The result that you last saw. If the entry has been given another since, nothing is stored."""

    @classmethod
    def expanded(cls, value: Any) -> Any:
        """Read a score and a count that are given as texts, in the way that the command reads them."""
        if not isinstance(value, dict):
            return value
        if isinstance(value.get("items"), str):
            value = value | {"items": _count_in(value["items"])}
        if not isinstance(value.get("score"), str) or not isinstance(value.get("items"), int | None):
            return value
        result = read_result(value["score"], value.get("items"), "the score")
        # The percent sign says that a very low score has been checked, and is no fraction.
        return value | result | {"score": f"{result['score']}%"}
