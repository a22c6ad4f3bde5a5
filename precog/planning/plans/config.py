"""A plan: proposed experiments, what they cost, and what may be spent."""

import re
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from precog.core.errors import shown
from precog.core.io.yaml_files import Section, as_list
from precog.core.parsing.score_scales import check_percentages, fractions_among, given_score
from precog.core.tables.rows import check_plain_count
from precog.forecasting.arguments import read_pilot

MOST_EXPERIMENTS, MOST_MODELS = 200, 50
Name = Annotated[str, Field(min_length=1, max_length=300)]
Amount = Annotated[float, Field(ge=0, le=1e15)]
_GOAL_WORDS = {"unsaturated": r"saturat|headroom", "separate": r"separat|apart|distinguish|discriminat|\brank"}


def _as_percentage(value: Any) -> Any:
    if not isinstance(value, str | int | float):
        return value
    score = given_score(value, "the score")
    check_percentages(fractions_among([score]))
    return score.value


def _as_count(value: Any) -> Any:
    if isinstance(value, str):
        check_plain_count(value, "the count")
    return value


_Points = Annotated[float, Field(ge=0, le=100)]
Score = Annotated[_Points, BeforeValidator(_as_percentage, json_schema_input_type=_Points | str)]
"""From 0 to 100. A score above 0 and up to 1 is written as a text with a percent sign, as in `"0.5%"`."""
Count = Annotated[int, BeforeValidator(_as_count)]


class Goal(Section):
    """Written `separate`, `unsaturated` or `pass 70`, or as `{separate: [A, B]}` or `{pass: 70, models: [A]}`."""

    kind: Literal["separate", "pass", "unsaturated"]
    score: Score | None = None
    """The score to pass. For `unsaturated`, the one that no model should reach: 90 by default."""
    models: Annotated[list[Name] | None, BeforeValidator(as_list)] = None
    """Some of the experiment's models. By default, all."""

    @classmethod
    def expanded(cls, value: Any) -> Any:
        if isinstance(value, str):
            numbers = re.findall(r"\d*\.?\d+(?: ?%)?", value[:200])
            kind = next((kind for kind, words in _GOAL_WORDS.items() if re.search(words, value.lower())), "pass")
            if len(numbers) > 1 or (kind == "pass" and not numbers) or (kind == "separate" and numbers):
                raise ValueError(f"{shown(value)} is no goal; write separate, unsaturated or pass 70")
            return {"kind": kind, "score": numbers[0] if numbers else None}
        if isinstance(value, dict) and "kind" not in value:
            for kind, field in (("separate", "models"), ("pass", "score"), ("unsaturated", "score")):
                if kind in value:
                    rest = {key: entry for key, entry in value.items() if key != kind}
                    return {"kind": kind, **({} if value[kind] is True else {field: value[kind]}), **rest}
        return value

    @model_validator(mode="after")
    def _is_whole(self) -> "Goal":
        if self.kind == "pass" and self.score is None:
            raise ValueError("it names no score to pass; write pass 70")
        if self.kind == "separate" and self.score is not None:
            raise ValueError("separating models takes no score; remove it")
        return self


class Pilot(Section):
    """Written `17/50`, or as `{right: 17, items: 50}`. A range of counts is `17-20/50`, or `right: [17, 20]`."""

    right: Count | tuple[int, int]
    items: Count = Field(ge=1, le=10**9)

    @classmethod
    def expanded(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if (counts := read_pilot(value)) is None:
            raise ValueError(f"{shown(value)} is no count; write K right of N items as 17/50, or as 17-20/50")
        return {"right": counts[0], "items": counts[1]}

    @field_validator("right", mode="wrap")
    @classmethod
    def _is_a_count_or_a_range(cls, value: Any, check: ValidatorFunctionWrapHandler) -> Any:
        """Pydantic would complain once for each of the two forms, and name its own internals."""
        try:
            return check(value)
        except ValidationError:
            raise ValueError(f"{shown(value)} is no count; give a whole number, or a range as [17, 20]") from None

    @model_validator(mode="after")
    def _is_a_share(self) -> "Pilot":
        least, most = self.right if isinstance(self.right, tuple) else (self.right, self.right)
        if most > self.items:
            raise ValueError(f"{most} right of {self.items} is too many; give K right of N items")
        if least < 0:
            raise ValueError(f"{least} right is too few; give K right of N items, with K from 0 to N")
        if least > most:
            raise ValueError(f"the range {least}-{most} runs backwards; write the smaller count first")
        return self


class Price(Section):
    input_price: Amount | None = None
    output_price: Amount | None = None
    """For a million tokens."""
    hourly_price: Amount | None = None
    tokens_per_second: float | None = Field(default=None, ge=1e-3, le=1e9)
    """Written by the model, over all of the calls in flight. It overrules a speed measured on this machine."""


class Costs(Section):
    """A bare number is `money`."""

    prompt_tokens: int | None = Field(default=None, ge=0, le=10**8)
    completion_tokens: int | None = Field(default=None, ge=0, le=10**8)
    """For one item. By default, they are guessed from the description."""
    money: Amount | None = None
    gpu_hours: Amount | None = None
    """What the whole experiment costs, where that is known. They overrule prices and speeds."""

    @classmethod
    def expanded(cls, value: Any) -> Any:
        return {"money": value} if isinstance(value, int | float | str) else value


class Budget(Section):
    """Any of the three limits. A bare number is `money`."""

    money: Amount | None = None
    gpu_hours: Amount | None = None
    tokens: Amount | None = None

    @classmethod
    def expanded(cls, value: Any) -> Any:
        return {"money": value} if isinstance(value, int | float | str) else value


class Experiment(Section):
    name: Name
    description: str
    models: Annotated[list[Name], BeforeValidator(as_list)] = Field(min_length=1, max_length=MOST_MODELS)
    items: Count | None = Field(default=None, ge=1, le=10**9)
    metric: Name | None = None
    shots: int | None = Field(default=None, ge=0, le=10**6)
    setup: Name | None = None
    overrides: dict[str, str | int | float | bool] = Field(default_factory=dict)
    """Corrections to what was read, such as `{options: 5}`."""
    known: dict[Name, Score] = Field(default_factory=dict, max_length=MOST_MODELS)
    pilot: dict[Name, Pilot] = Field(default_factory=dict, max_length=MOST_MODELS)
    goal: Goal | None = None
    """By default, to be informative: neither saturated nor at the floor."""
    correlation: float = Field(0.45, ge=0, le=1)
    """Between two models' results on the same items. The default is the mean of six pairs on TruthfulQA."""
    value: Amount = 1
    """What meeting its goal is worth, beside the other experiments."""
    costs: Costs = Costs()

    @model_validator(mode="after")
    def _has_the_models_it_names(self) -> "Experiment":
        if twice := next((model for model in self.models if self.models.count(model) > 1), None):
            raise ValueError(f"the model {shown(twice)} is listed twice; remove one")
        named = (self.goal.models if self.goal else None) or self.models
        if stranger := next((model for model in named if model not in self.models), None):
            raise ValueError(f"its goal names {shown(stranger)}, which is not among its models; add it there")
        if self.goal and self.goal.kind == "separate" and len(set(named)) < 2:
            raise ValueError("its goal is to separate models, which takes two; add one")
        return self


class Plan(Section):
    experiments: Annotated[list[Experiment], BeforeValidator(as_list)] = Field(
        min_length=1, max_length=MOST_EXPERIMENTS
    )
    budget: Budget | None = None
    prices: dict[Name, Price] = Field(default_factory=dict, max_length=1000)
    """By model. `default` is for those that aren't listed."""

    @classmethod
    def expanded(cls, value: Any) -> Any:
        return {"experiments": value} if isinstance(value, list) else value

    @model_validator(mode="after")
    def _has_distinct_names(self) -> "Plan":
        names = [experiment.name for experiment in self.experiments]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two experiments are named {shown(twice)}; rename one")
        return self
