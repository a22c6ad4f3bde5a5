"""The YAML file that names a sweep's judges, data sets, budgets and strategies."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from precog.core.address_keys import without_keys
from precog.core.errors import InputError, shown, unknown_choice
from precog.core.io.yaml_files import Section, as_list, read_document
from precog.core.tables.reading import SUFFIXES
from precog.engines.spec import EngineSpec
from precog.judging.config.rubrics import Rubric

ModeName = Literal["reference", "criteria", "score", "pairwise", "evidence"]
_Listed = BeforeValidator(as_list)
_MOST_QUICK_TOKENS = 16
_NAMED_BUDGETS = {"quick": 10, "reasoned": 8192}


class TokenBudget(Section):
    tokens: PositiveInt
    reasoned: bool | None = None
    """Whether the prompt asks for reasons. By default it does above 16 tokens."""
    thinking: bool | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)

    @classmethod
    def expanded(cls, value: Any) -> Any:
        if isinstance(value, bool) or (isinstance(value, str) and not (value in _NAMED_BUDGETS or value.isdigit())):
            raise ValueError(f"found {shown(value)}; write a number of tokens, quick or reasoned")
        return {"tokens": _NAMED_BUDGETS.get(str(value), value)} if isinstance(value, int | str) else value

    @property
    def is_quick(self) -> bool:
        return self.tokens <= _MOST_QUICK_TOKENS if self.reasoned is None else not self.reasoned

    @property
    def thinks(self) -> bool:
        return not self.is_quick if self.thinking is None else self.thinking

    @property
    def label(self) -> str:
        stated = self.model_dump(exclude={"tokens"}, exclude_none=True)
        return " ".join([str(self.tokens), *(f"{key}={value}".lower() for key, value in stated.items())])


class DatasetSpec(Section):
    path: str
    """A file, or the name of one of SLMJury's benchmarks."""
    name: str | None = None
    description: str | None = None
    """What the items are, for the forecast."""
    columns: dict[str, str | None] = Field(default_factory=dict)
    mode: ModeName | None = None
    criteria: str | None = None
    rubric: Rubric | None = None
    labels: Literal["given", "oracle"] = "given"
    label_file: str | None = None
    """A table of ids and labels, such as the sample that `precog judge correct` drew."""
    prompt: str | None = None
    shots: str | None = None
    limit: PositiveInt | None = None
    shuffle: bool | None = None

    @classmethod
    def expanded(cls, value: Any) -> Any:
        if isinstance(value, dict) and isinstance(value.get("criteria"), list):
            return value | {"criteria": "".join(f"\n- {criterion}" for criterion in value["criteria"])}
        return {"path": value} if isinstance(value, str) else value

    @property
    def label(self) -> str:
        return self.name or self.path


class Member(Section):
    judge: str
    budget: TokenBudget | None = None

    @classmethod
    def expanded(cls, value: Any) -> Any:
        return {"judge": value} if isinstance(value, str) else value


class StrategySpec(Section):
    """A key ahead of `rounds` names a strategy, whose code is in `strategy_KEY.py`. With none, judges work alone."""

    persona: Annotated[list[str] | None, _Listed] = None
    vote: Annotated[list[Member] | None, _Listed] = None
    debate: Annotated[list[Member] | None, _Listed] = None
    """An empty list stands for all of them."""
    cascade: str | None = None
    rounds: int = Field(default=5, ge=1, le=20)
    judges: Annotated[list[str] | None, _Listed] = None
    datasets: Annotated[list[str] | None, _Listed] = None
    budgets: Annotated[list[TokenBudget] | None, _Listed] = None

    @classmethod
    def expanded(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {
                key: [] if v in (None, "all") and key in ("persona", "vote", "debate") else v
                for key, v in value.items()
            }
        names: dict[str, Any] = {
            "single": {},
            "personas": {"persona": []},
            "vote": {"vote": []},
            "debate": {"debate": []},
        }
        if value == "cascade":
            raise ValueError("a cascade needs its file; write {cascade: FILE}")
        if isinstance(value, str) and value not in names:
            raise unknown_choice("strategy", value, names)
        return names[value] if isinstance(value, str) else value

    @property
    def _kinds(self) -> list[str]:
        keys = list(type(self).model_fields)
        return [key for key in keys[: keys.index("rounds")] if getattr(self, key) is not None]

    @property
    def kind(self) -> str:
        return next(iter(self._kinds), "single")

    @model_validator(mode="after")
    def _is_one(self) -> "StrategySpec":
        if len(self._kinds) > 1:
            raise ValueError(f"{' and '.join(self._kinds)} exclude each other; give each its own entry")
        return self


class Sweep(Section):
    judges: Annotated[list[EngineSpec], _Listed] = Field(min_length=1)
    datasets: Annotated[list[DatasetSpec], _Listed] = Field(min_length=1)
    budgets: Annotated[list[TokenBudget], _Listed] = Field([TokenBudget(tokens=10)], min_length=1)
    strategies: Annotated[list[StrategySpec], _Listed] = Field([StrategySpec()], min_length=1)
    students: Annotated[list[EngineSpec], _Listed] = Field(default_factory=list)
    """They answer the data sets that have no responses."""
    personas: dict[str, str] = Field(default_factory=dict)
    debate_prompt: str | None = None
    limit: PositiveInt | None = None
    shuffle: bool | None = None
    """Unless it is false, `limit` takes a random sample."""
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _has_distinct_names(self) -> "Sweep":
        named: list[Sequence[EngineSpec | DatasetSpec]] = [self.judges, self.datasets, self.students]
        for labels in ([entry.label for entry in entries] for entries in named):
            if twice := next((label for label in labels if labels.count(label) > 1), None):
                raise ValueError(f"{shown(twice)} is listed twice; remove one, or give each a `name`")
        judges = {judge.label: judge for judge in self.judges}
        if clash := next((s.label for s in self.students if judges.get(s.label, s) != s), None):
            raise ValueError(f"{shown(clash)} is both a judge and a student, with other settings; give one a `name`")
        return self

    def judge(self, name: str) -> EngineSpec:
        name = without_keys(name)  # as it is in the judges' own names
        found = [j for j in self.judges if name == j.label] or [j for j in self.judges if name in (j.engine, j.model)]
        if len(found) != 1:
            raise unknown_choice("judge", name, [judge.label for judge in self.judges])
        return found[0]


def read_sweep(path: Path) -> Sweep:
    if path.suffix.lower() in SUFFIXES and path.suffix.lower() != ".json":
        raise InputError(f"{path}: this is a table, not a sweep; run `precog init sweep`, and list it under `datasets`")
    sweep = read_document(Sweep, path)
    return sweep.model_copy(update={"judges": [with_log_located(judge, path.parent) for judge in sweep.judges]})


def with_log_located(judge: EngineSpec, folder: Path) -> EngineSpec:
    """A recording keeps the name that it was given."""
    if not judge.is_recorded:
        return judge
    log, name = judge.recording
    return judge.model_copy(update={"engine": f"{judge.kind}:{located(str(log), folder)}#{name}", "name": judge.label})


def located(name: str, folder: Path) -> Path:
    """A relative path starts at the sweep's file or, if nothing is there, at the working folder."""
    if "\0" in name or len(name) > 1000:
        raise InputError(f"{shown(name)} is no path; name a file")
    path = Path(os.path.expanduser(name))
    return path if path.exists() and not (folder / path).exists() else folder / path
