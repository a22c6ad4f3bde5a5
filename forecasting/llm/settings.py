"""Which language model forecasts, what it is shown, and how long it may work."""

from typing import Any, Literal

from pydantic import Field, NonNegativeInt, field_validator

from precog.core.io.yaml_files import Section
from precog.engines.spec import EngineSpec

METHOD_SETTINGS = {"ask", "show", "hits", "samples", "max_tokens", "max_steps"}
"""The settings that make it another forecaster. A weight that was fitted with some doesn't hold for others."""


class LlmSettings(Section):
    """The engine that forecasts, and how it is asked. Each field has a flag on the command line."""

    engine: EngineSpec
    ask: Literal["ratings", "scores", "both"] = "both"
    """Whether the model rates the description, forecasts each model's score itself, or does both."""
    show: tuple[Literal["default", "precedents"], ...] = ("default", "precedents")
    hits: int = Field(4, ge=1, le=20)
    """The number of precedents in the prompt, and of results from each search."""
    samples: int = Field(1, ge=1, le=64)
    max_tokens: int = Field(8192, ge=16, le=1_000_000)
    max_steps: int = Field(4, ge=1, le=20)
    exclude_sources: tuple[str, ...] = ()
    exclude_families: tuple[str, ...] = ()
    max_calls: NonNegativeInt | None = None

    @property
    def asks_for_ratings(self) -> bool:
        """Return whether the model is to rate the description."""
        return self.ask != "scores"

    @property
    def asks_for_scores(self) -> bool:
        """Return whether the model is to forecast each score itself."""
        return self.ask != "ratings"

    @classmethod
    def expanded(cls, value: Any) -> Any:
        """Return the settings that an engine's name alone stands for."""
        return {"engine": value} if isinstance(value, str) else value

    @field_validator("show", mode="before")
    @classmethod
    def _in_one_order(cls, value: Any) -> Any:
        names = value.split(",") if isinstance(value, str) else value
        if not isinstance(names, list | tuple):
            return value
        shown = {str(name).strip().lower() for name in names} - {"none"}
        if shown - {"default", "precedents"}:
            raise ValueError(f"found {value!r}; choose precedents, default, both with a comma between, or none")
        return sorted(shown)
