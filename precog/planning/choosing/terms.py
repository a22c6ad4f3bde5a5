"""The terms of a choice: the score to reach, how sure of it one must be, the models that may be used, and prices."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from precog.core.errors import shown
from precog.core.io.yaml_files import Section, as_list, read_yaml, validated
from precog.planning.plans.config import USUAL_ITEMS, Count, Name, Price, Score

USUAL_CHANCE = 0.8
Prices = Annotated[dict[Name, Price], Field(max_length=1000)]


class ChoiceTerms(Section):
    """What a model must do to be picked, and how its cost is worked out."""

    reach: Score
    """The score that a model must reach. Where lower is better, it is the most that a model may score."""
    chance: float = USUAL_CHANCE
    """The least chance of reaching the score that is enough, above 0 and up to 1."""
    open_weights: bool = False
    """Consider only the models whose weights are known to be open."""
    max_size: float | None = Field(default=None, gt=0)
    """Consider only the models that are known to have at most so many billion parameters."""
    makers: Annotated[list[Name] | None, BeforeValidator(as_list)] = Field(default=None, max_length=100)
    """Consider only the models of these makers."""
    items: Count = Field(default=USUAL_ITEMS, ge=1, le=10**9)
    """The number of items that each cost is for."""
    prompt_tokens: int | None = Field(default=None, ge=0, le=10**8)
    """The tokens of one item's prompts. By default, they are guessed from the description."""
    completion_tokens: int | None = Field(default=None, ge=0, le=10**8)
    """The tokens of one item's replies, with any thinking. By default, they are guessed for each model."""
    prices: Prices = Field(default_factory=dict)
    """Prices by model, as in a plan. They overrule the catalogue's."""

    @field_validator("chance")
    @classmethod
    def _is_a_probability(cls, chance: float) -> float:
        if not 0 < chance <= 1:
            raise ValueError(f"found {chance:g}; give a chance above 0 and up to 1, such as 0.9 for 90%")
        return chance

    @field_validator("max_size", mode="before")
    @classmethod
    def _in_billions(cls, size: Any) -> Any:
        if not isinstance(size, str):
            return size
        try:
            return float(size.strip().upper().removesuffix("B"))
        except ValueError:
            raise ValueError(f"{shown(size)} is no size; give billions of parameters, such as 30B or 0.5B") from None


class _PriceFile(Section):
    prices: Prices


def read_prices(path: Path) -> dict[str, Price]:
    """Return the prices in a YAML file, which holds them by model, either bare or under `prices` as a plan does."""
    document = read_yaml(path)
    is_nested = isinstance(document, dict) and ("prices" in document or "experiments" in document)
    prices = document.get("prices") if is_nested else document
    return validated(_PriceFile, {} if prices is None else {"prices": prices}, str(path)).prices
