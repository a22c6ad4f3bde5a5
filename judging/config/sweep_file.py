"""The sections of a sweep's YAML file. `precog.judging.sweep.file` adds the strategies, and reads the file."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from precog.core.address_keys import without_keys
from precog.core.errors import InputError, shown, unknown_choice
from precog.core.io.yaml_files import Section, as_list
from precog.engines.spec import EngineSpec
from precog.judging.config.rubrics import Rubric

ModeName = Literal["reference", "criteria", "score", "pairwise", "evidence"]
LISTED = BeforeValidator(as_list)
"""It lets a field that holds a list be written as one value, without its brackets."""
DEFAULT_PROMPT = "default"
"""Under `prompts`, it stands for the data set's own prompt, or else the built-in one."""
_LONGEST_PATH = 1000
_MOST_QUICK_TOKENS = 16
_NAMED_BUDGETS = {"quick": 10, "reasoned": 8192}


def as_one_criterion(criteria: Iterable[str]) -> str:
    """Return several criteria as the list that one prompt shows."""
    return "".join(f"\n- {criterion}" for criterion in criteria)


class TokenBudget(Section):
    """How many tokens a judge may write, and how it is asked to write them."""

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
        """Whether the judge is asked for a verdict without reasons."""
        return self.tokens <= _MOST_QUICK_TOKENS if self.reasoned is None else not self.reasoned

    @property
    def thinks(self) -> bool:
        """Whether a model that can think is asked to. By default it is, unless the budget is quick."""
        return not self.is_quick if self.thinking is None else self.thinking

    @property
    def label(self) -> str:
        """The number of tokens, followed by any other settings that were stated."""
        stated = self.model_dump(exclude={"tokens"}, exclude_none=True)
        return " ".join([str(self.tokens), *(f"{key}={value}".lower() for key, value in stated.items())])

    def at_temperature(self, temperature: float | None) -> "TokenBudget":
        """Return this budget with another sampling temperature."""
        return self.model_copy(update={"temperature": temperature})


class DatasetSpec(Section):
    """One entry of a sweep's `datasets`."""

    is_table: ClassVar[bool] = False
    """Whether it was given without a sweep's file."""

    path: str
    """It is a file, or the name of one of SLMJury's benchmarks."""
    name: str | None = None
    description: str | None = None
    """It says what the items are, for the card in the ledger."""
    columns: dict[str, str | None] = Field(default_factory=dict)
    mode: ModeName | None = None
    criteria: str | dict[str, str] | None = None
    """Criteria that have names each get a verdict of their own."""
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
            return value | {"criteria": as_one_criterion(value["criteria"])}
        return {"path": value} if isinstance(value, str) else value

    @property
    def label(self) -> str:
        """The name under which results show the data set."""
        return self.name or self.path

    def how_to_map(self, field: str, column: str) -> str:
        """Return what the user would write to read a field from a column."""
        return f"`columns: {{{field}: {column}}}`"

    def with_prompt(self, prompt: str) -> "DatasetSpec":
        """Return the data set under one of a sweep's `prompts`."""
        return self if prompt == DEFAULT_PROMPT else self.model_copy(update={"prompt": prompt})


class TableSpec(DatasetSpec):
    """A table that is judged without a sweep's file. More is inferred of it, and an empty response isn't judged."""

    is_table: ClassVar[bool] = True

    def how_to_map(self, field: str, column: str) -> str:
        return f"--column {field}={column}"


class SweepSettings(Section):
    """The keys of a sweep's file, apart from `strategies`."""

    judges: Annotated[list[EngineSpec], LISTED] = Field(min_length=1)
    datasets: Annotated[list[DatasetSpec], LISTED] = Field(min_length=1)
    budgets: Annotated[list[TokenBudget], LISTED] = Field([TokenBudget(tokens=10)], min_length=1)
    prompts: Annotated[list[str], LISTED] = Field(default_factory=list)
    """Each data set is judged under each of these files."""
    students: Annotated[list[EngineSpec], LISTED] = Field(default_factory=list)
    """They answer the data sets that have no responses."""
    personas: dict[str, str] = Field(default_factory=dict)
    debate_prompt: str | None = None
    limit: PositiveInt | None = None
    shuffle: bool | None = None
    """Unless it is false, `limit` takes a random sample."""
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _has_distinct_names(self) -> "SweepSettings":
        named: list[Sequence[EngineSpec | DatasetSpec]] = [self.judges, self.datasets, self.students]
        for entries in named:
            for label, count in Counter(entry.label for entry in entries).items():
                if count > 1:
                    raise ValueError(f"{shown(label)} is listed twice; remove one, or give each a `name`")
        if len(set(self.prompts)) < len(self.prompts):
            raise ValueError("a prompt is listed twice; remove one")
        judges = {judge.label: judge for judge in self.judges}
        for student in self.students:
            if judges.get(student.label, student) != student:
                name = shown(student.label)
                raise ValueError(f"{name} is both a judge and a student, with other settings; give one a `name`")
        return self

    def judge(self, name: str) -> EngineSpec:
        """Return the judge that has this name or, failing that, the only one with this engine or model."""
        name = without_keys(name)  # as it is in the judges' own names
        found = [judge for judge in self.judges if name == judge.label]
        found = found or [judge for judge in self.judges if name in (judge.engine, judge.model)]
        if len(found) != 1:
            raise unknown_choice("judge", name, [judge.label for judge in self.judges])
        return found[0]


def located(name: str, folder: Path) -> Path:
    """Return the file that a sweep names. A relative path starts at `folder`, or else at the working folder."""
    if "\0" in name or len(name) > _LONGEST_PATH:
        raise InputError(f"{shown(name)} is no path; name a file")
    path = Path(os.path.expanduser(name))
    return path if path.exists() and not (folder / path).exists() else folder / path
