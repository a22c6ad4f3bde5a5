"""What a response is scored on, and on which scale."""

from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from precog.core.io.yaml_files import Section, read_yaml

TEMPLATES = Path(__file__).parent / "templates"


class Rubric(Section):
    scale: tuple[float, float] = (1, 5)
    dimensions: dict[str, str] = Field(min_length=1)
    """Each name with its definition."""
    good: float | None = None
    """The lowest score that counts as good. By default three quarters up the scale, as 4 is on 1 to 5."""

    @classmethod
    def expanded(cls, value: Any) -> Any:
        if isinstance(value, str):
            if value.lower().replace("-", "") not in _built_in():
                raise ValueError(
                    f"no rubric is called {value!r}; choose {' or '.join(_built_in())}, or give dimensions"
                )
            return _built_in()[value.lower().replace("-", "")]
        if isinstance(value, dict) and isinstance(value.get("dimensions"), list):
            return value | {"dimensions": dict.fromkeys(map(str, value["dimensions"]), "")}
        return value

    @model_validator(mode="after")
    def _is_in_order(self) -> "Rubric":
        if not self.scale[0] < self.good_from <= self.scale[1]:
            raise ValueError("the scale must run from low to high, with `good` above its low end and within it")
        return self

    @property
    def good_from(self) -> float:
        low, high = self.scale
        return low + 0.75 * (high - low) if self.good is None else self.good


@cache
def _built_in() -> dict[str, Any]:
    return dict(read_yaml(TEMPLATES / "rubrics.yaml"))


def rubric_for(dimensions: list[str], lowest: float, highest: float, two_turns: bool) -> tuple[Rubric, bool]:
    """The rubric that some ratings were given on, and whether it is a guess."""
    if set(dimensions) == set(_built_in()["summeval"]["dimensions"]) and 1 <= lowest <= highest <= 5:
        return Rubric.model_validate("summeval"), False
    if set(dimensions) <= {"overall"} and two_turns and 1 <= lowest <= highest <= 10:
        return Rubric.model_validate("mtbench"), False
    top = next((top for top in (1, 5, 10, 100) if highest <= top and lowest < top), highest + (lowest == highest))
    return Rubric(scale=(min(lowest // 1, 1 if top > 1 else 0), top), dimensions=dict.fromkeys(dimensions, "")), True
