"""The things that the corpus is made of."""

import datetime
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

Kind = Literal["base", "instruct", "reasoning"]
IMPORTED = "import:"
"""How the `source` of a user's own record begins."""


@dataclass(frozen=True, slots=True)
class Task:
    """One subset of one benchmark in one source. Only `card` is ever shown to a forecaster."""

    key: str
    name: str
    family: str
    card: str | None = None
    released: datetime.date | None = None
    modality: str = "text"
    lower_is_better: bool = False
    paraphrases: tuple[str, ...] = ()
    ratings: dict[str, float | str] = field(default_factory=dict)
    benchmark: str = ""
    """The key that it shares with its twins, which are the same task in other sources. By default, its own key."""

    def __post_init__(self) -> None:
        if not self.benchmark:
            object.__setattr__(self, "benchmark", self.key)


@dataclass(frozen=True, slots=True)
class Record:
    """One score from 0 to 100. `date` is when it was reported."""

    task: str
    model: str
    metric: str
    score: float
    source: str
    shots: int | None = None
    setup: str = ""
    date: datetime.date | None = None
    address: str = ""


class Model(BaseModel):
    """A catalogue entry. Sizes are in billions of parameters; `None` means not disclosed or not known."""

    name: str
    maker: str | None = None
    line: str | None = None
    kind: Kind | None = None
    size_b: float | None = None
    active_b: float | None = None
    released: datetime.date | None = None
    vague: bool = False
    """Sources used this name without saying which model they meant."""
    aliases: list[str] = []
    context_tokens: int | None = None
    inputs: list[str] | None = None
    """What it takes in, of `text`, `image`, `audio`, `video` and `pdf`."""
    open_weights: bool | None = None
    input_price: float | None = None
    """US dollars for a million tokens, as is `output_price`."""
    output_price: float | None = None
    priced: datetime.date | None = None
    """The day on which the prices held."""
