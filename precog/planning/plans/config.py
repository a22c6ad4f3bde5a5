"""A plan: proposed experiments, what they cost, and what may be spent."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from precog.core.errors import InputError, shown
from precog.core.io.yaml_files import Section, as_list
from precog.core.parsing.numbers import check_plain_count
from precog.core.parsing.score_scales import check_percentages, fractions_among, given_score
from precog.forecasting.arguments import read_like, read_pilot
from precog.forecasting.description.given_ratings import read_ratings
from precog.forecasting.request import Evidence, ForecastRequest

MOST_EXPERIMENTS = 200
MOST_MODELS = 50
USUAL_ITEMS = 1000
DOLLARS = "USD"
MOST_BENCHMARKS = 40
NEW_PREFIX = "new_"
"""An override whose key starts so changes the task after its known scores and pilots were measured."""
GOAL_FIELDS = {"separate": "models", "pass": "score", "unsaturated": "score"}
"""For each kind of goal, the field that its value fills in the short form, as in `{pass: 70}`."""
Name = Annotated[str, Field(min_length=1, max_length=300)]
Amount = Annotated[float, Field(ge=0, le=1e15)]
_GOAL_WORDS = {"unsaturated": r"saturat|headroom", "separate": r"separat|apart|distinguish|discriminat|\brank"}
_GOAL_CHARACTERS = 200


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


def _goal_from_words(text: str) -> dict[str, str | None]:
    numbers = re.findall(r"\d*\.?\d+(?: ?%)?", text[:_GOAL_CHARACTERS])
    kind = next((kind for kind, words in _GOAL_WORDS.items() if re.search(words, text.lower())), "pass")
    if len(numbers) > 1 or (kind == "pass" and not numbers) or (kind == "separate" and numbers):
        raise ValueError(f"{shown(text)} is no goal; write separate, unsaturated or pass 70")
    return {"kind": kind, "score": numbers[0] if numbers else None}


def _first_repeated(names: Sequence[str]) -> str | None:
    return next((name for name in names if names.count(name) > 1), None)


class Goal(Section):
    """What an experiment is meant to show.

    It is written `separate`, `unsaturated` or `pass 70`, or as `{separate: [A, B]}` or `{pass: 70, models: [A]}`.
    """

    kind: Literal["separate", "pass", "unsaturated"]
    score: Score | None = None
    """The score to pass. For `unsaturated`, the one that no model should reach: 90 by default."""
    models: Annotated[list[Name] | None, BeforeValidator(as_list)] = None
    """The models that the goal is about. By default, these are all of the experiment's."""

    @classmethod
    def expanded(cls, value: Any) -> Any:
        if isinstance(value, str):
            return _goal_from_words(value)
        if not isinstance(value, dict) or "kind" in value:
            return value
        for kind, field in GOAL_FIELDS.items():
            if kind in value:
                rest = dict(value)
                given = rest.pop(kind)
                return {"kind": kind, **rest} if given is True else {"kind": kind, field: given, **rest}
        return value

    @model_validator(mode="after")
    def _is_whole(self) -> "Goal":
        if self.kind == "pass" and self.score is None:
            raise ValueError("it names no score to pass; write pass 70")
        if self.kind == "separate" and self.score is not None:
            raise ValueError("separating models takes no score; remove it")
        return self


class Pilot(Section):
    """The counts of a trial run.

    They are written `17/50` or `{right: 17, items: 50}`. A range of counts is `17-20/50`, or `right: [17, 20]`.
    """

    right: Count | tuple[int, int]
    items: Count = Field(ge=1, le=10**9)

    @classmethod
    def expanded(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        counts = read_pilot(value)
        if counts is None:
            raise ValueError(f"{shown(value)} is no count; write K right of N items as 17/50, or as 17-20/50")
        right, items = counts
        return {"right": right, "items": items}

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


def counts_of(pilots: Mapping[str, Pilot]) -> dict[str, tuple[int | tuple[int, int], int]]:
    """Return the pilots of an experiment or of an HTTP request, as `Evidence` takes them."""
    return {model: (pilot.right, pilot.items) for model, pilot in pilots.items()}


class Price(Section):
    """What one model costs, by the token or by the hour."""

    input_price: Amount | None = None
    output_price: Amount | None = None
    """Both are prices for a million tokens."""
    hourly_price: Amount | None = None
    tokens_per_second: float | None = Field(default=None, ge=1e-3, le=1e9)
    """How fast the model writes, over all of the calls in flight. It overrules a speed measured on this machine."""

    @property
    def is_by_token(self) -> bool:
        """Return whether the model is paid for by the token."""
        return self.input_price is not None or self.output_price is not None


class Costs(Section):
    """What is known of an experiment's cost. A bare number is taken as `money`."""

    prompt_tokens: int | None = Field(default=None, ge=0, le=10**8)
    completion_tokens: int | None = Field(default=None, ge=0, le=10**8)
    """Both are counts for one item. By default, they are guessed from the description."""
    money: Amount | None = None
    gpu_hours: Amount | None = None
    """What the whole experiment costs, where that is known. They overrule prices and speeds."""

    @classmethod
    def expanded(cls, value: Any) -> Any:
        return {"money": value} if isinstance(value, int | float | str) else value


class Budget(Section):
    """What may be spent on all of the experiments. Any limit may be left out, and a bare number is `money`."""

    money: Amount | None = None
    gpu_hours: Amount | None = None
    tokens: Amount | None = None

    @classmethod
    def expanded(cls, value: Any) -> Any:
        return {"money": value} if isinstance(value, int | float | str) else value


class Experiment(Section):
    """One proposed evaluation: its description, its models, the evidence in hand, and its goal."""

    name: Name
    description: str | None = None
    """It may be left out if `benchmark` or `like` is given."""
    models: Annotated[list[Name], BeforeValidator(as_list)] = Field(min_length=1, max_length=MOST_MODELS)
    items: Count | None = Field(default=None, ge=1, le=10**9)
    metric: Name | None = None
    shots: int | None = Field(default=None, ge=0, le=10**6)
    setup: Name | None = None
    overrides: dict[str, str | int | float | bool] = Field(default_factory=dict)
    """Corrections to what was read, such as `{options: 5}`. A key such as `new_options` changes the task itself."""
    benchmark: Name | None = None
    """The known benchmark that the task is."""
    like: Annotated[list[Name], BeforeValidator(as_list)] = Field(default_factory=list, max_length=MOST_BENCHMARKS)
    """The known benchmarks that the task is a variant of."""
    scored: dict[Name, Score] = Field(default_factory=dict, max_length=MOST_BENCHMARKS)
    """Scores on known benchmarks, which place the one model that precog doesn't know."""
    ratings: Annotated[dict[str, Any], BeforeValidator(read_ratings)] = Field(default_factory=dict)
    """What the task demands, such as `{overall: 14}`. A scale that is left out is estimated."""
    known: dict[Name, Score] = Field(default_factory=dict, max_length=MOST_MODELS)
    pilot: dict[Name, Pilot] = Field(default_factory=dict, max_length=MOST_MODELS)
    goal: Goal | None = None
    """By default, the goal is to be informative, which means neither saturated nor at the floor."""
    correlation: float = Field(0.45, ge=0, le=1)
    """How two models' results on the same items correlate. The default is the mean of six pairs on TruthfulQA."""
    value: Amount = 1
    """What meeting its goal is worth, beside the other experiments."""
    costs: Costs = Costs()

    @property
    def planned_items(self) -> int:
        """Return the number of items, or the usual number where the plan gives none."""
        return self.items or USUAL_ITEMS

    @property
    def goal_models(self) -> list[str]:
        """Return the models that the goal is about, each once."""
        if self.goal and self.goal.models:
            return list(dict.fromkeys(self.goal.models))
        return self.models

    @property
    def changes(self) -> dict[str, object]:
        """Return the overrides that change the task after its scores were measured, under their plain keys."""
        changes = {key: value for key, value in self.overrides.items() if key.startswith(NEW_PREFIX)}
        return {key.removeprefix(NEW_PREFIX): value for key, value in changes.items()}

    def request(self) -> ForecastRequest:
        """Return what this experiment asks of a forecast, before its `changes`."""
        like = read_like(self.like)
        evidence = Evidence(self.known, counts_of(self.pilot), self.benchmark, like, self.scored, self.ratings)
        description = evidence.checked_description(self.description)
        corrections = {key: value for key, value in self.overrides.items() if not key.startswith(NEW_PREFIX)}
        return ForecastRequest(description, self.models, self.metric, self.shots, self.setup, corrections, evidence)

    def with_models(self, names: Sequence[str]) -> "Experiment":
        """Return the experiment with the names that its `models` stand for, after checking its goal against them."""
        if len(names) > MOST_MODELS:
            raise InputError(f"its models come to {len(names):,}; keep them to {MOST_MODELS}")
        goal = self.goal
        if goal and goal.models:
            # A pattern gives the catalogue's spelling, which the goal may not have used.
            spellings = {name.casefold(): name for name in names}
            wanted = [model if model in names else spellings.get(model.casefold(), model) for model in goal.models]
            goal = goal.model_copy(update={"models": wanted})
        experiment = self.model_copy(update={"models": list(names), "goal": goal})
        if stranger := next((model for model in experiment.goal_models if model not in names), None):
            raise InputError(f"its goal names {shown(stranger)}, which is not among its models; add it there")
        if self.goal and self.goal.kind == "separate" and len(experiment.goal_models) < 2:
            raise InputError("its goal is to separate models, which takes two; add one")
        return experiment

    @model_validator(mode="after")
    def _has_distinct_models(self) -> "Experiment":
        if twice := _first_repeated(self.models):
            raise ValueError(f"the model {shown(twice)} is listed twice; remove one")
        return self


class Plan(Section):
    """Proposed experiments, with a budget and prices. A bare list is taken as `experiments`."""

    experiments: Annotated[list[Experiment], BeforeValidator(as_list)] = Field(
        min_length=1, max_length=MOST_EXPERIMENTS
    )
    budget: Budget | None = None
    prices: dict[Name, Price] = Field(default_factory=dict, max_length=1000)
    """Prices and speeds by model. The key `default` is for the models that aren't listed."""
    currency: str | None = Field(default=None, pattern=r"^[A-Za-z]{3}$")
    """The code of the currency of every amount, such as `EUR`. The catalogue's prices are used only with `USD`."""

    @classmethod
    def expanded(cls, value: Any) -> Any:
        return {"experiments": value} if isinstance(value, list) else value

    @model_validator(mode="after")
    def _has_distinct_names(self) -> "Plan":
        if twice := _first_repeated([experiment.name for experiment in self.experiments]):
            raise ValueError(f"two experiments are named {shown(twice)}; rename one")
        return self
