"""The YAML file that says, before any call, how an audit is run and what a judge must reach."""

import hashlib
import json
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, model_validator

from precog.core.io.yaml_files import Section, as_list
from precog.core.tables.reading import parse_number

Level = Literal["L0", "L1", "L2"]
Parameter = Literal["seed", "temperature", "token_cap"]


def _as_share(value: object) -> object:
    if isinstance(value, str):
        return parse_number(value, "it") / (100 if value.strip().endswith("%") else 1)
    return value


_Share = Annotated[Annotated[float, Field(gt=0, le=1)] | None, BeforeValidator(_as_share)]


class Gates(Section):
    """What a judge must reach. Each share is the least that is allowed, under every condition that was measured."""

    verdict_agreement: _Share = None
    score_agreement: _Share = None
    rank_correlation: _Share = None
    pair_agreement: _Share = None
    winner_agreement: _Share = None
    identical_ranking: _Share = None
    readable: _Share = None
    resolves: float | None = Field(None, gt=0, le=100)
    """A gap of so many points, between two scores on the whole data set, must stand clear of the judge's noise."""
    identity: Level | None = None
    honours: Annotated[list[Parameter], BeforeValidator(as_list)] = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_one(self) -> "Gates":
        if not self.model_dump(exclude_defaults=True):
            raise ValueError("there is none; set one, such as `verdict_agreement: 0.95`")
        return self


class AuditPlan(Section):
    """A file of gates, with the size of the audit that tests them."""

    gates: Gates
    items: int = Field(50, ge=2, le=5000)
    repeats: int = Field(3, ge=2, le=50)
    """Idle, and as many again under load."""
    band: float = Field(0, ge=0)
    """Two scores agree if they are this close, on the rubric's scale."""
    max_calls: int | None = Field(None, ge=1)
    """For each attempt and day, retries included. By default a quarter more than are planned."""

    @property
    def stated(self) -> dict[str, object]:
        """The plan as the ledger keeps it."""
        return self.model_dump(mode="json", exclude_none=True)

    @property
    def digest(self) -> str:
        """A hash of what the file means, so that its comments and its layout may change."""
        return hashlib.sha256(json.dumps(self.stated, sort_keys=True).encode()).hexdigest()
