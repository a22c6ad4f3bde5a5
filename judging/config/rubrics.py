"""What a response is scored on, and on which scale."""

from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from precog.core.io.yaml_files import Section, read_yaml

TEMPLATES = Path(__file__).parent / "templates"
USUAL_SCALE = (1, 5)
_GOOD_FROM = 0.75
_USUAL_TOPS = (1, 5, 10, 100)


class Rubric(Section):
    """The dimensions on which a response is scored, and their scale."""

    scale: tuple[float, float] = USUAL_SCALE
    dimensions: dict[str, str] = Field(min_length=1)
    """Each name with its definition."""
    good: float | None = None
    """The lowest score that counts as good. By default three quarters up the scale, as 4 is on 1 to 5."""

    @classmethod
    def expanded(cls, value: Any) -> Any:
        """Return the mapping that a built-in rubric's name, or a plain list of dimensions, stands for."""
        if isinstance(value, str):
            name = value.lower().replace("-", "")
            if name not in _built_in():
                choices = " or ".join(_built_in())
                raise ValueError(f"no rubric is called {value!r}; choose {choices}, or give dimensions")
            return _built_in()[name]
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
        """The lowest score that counts as good."""
        low, high = self.scale
        return low + _GOOD_FROM * (high - low) if self.good is None else self.good


@cache
def _built_in() -> dict[str, Any]:
    return dict(read_yaml(TEMPLATES / "rubrics.yaml"))


def rubric_for(dimensions: list[str], lowest: float, highest: float, two_turns: bool) -> tuple[Rubric, bool]:
    """Return the rubric on which ratings from `lowest` to `highest` were given, and whether it is a guess."""
    summeval = Rubric.model_validate("summeval")
    mtbench = Rubric.model_validate("mtbench")
    if set(dimensions) == set(summeval.dimensions) and summeval.scale[0] <= lowest and highest <= summeval.scale[1]:
        return summeval, False
    if set(dimensions) <= {"overall"} and two_turns and mtbench.scale[0] <= lowest and highest <= mtbench.scale[1]:
        return mtbench, False
    tops = (top for top in _USUAL_TOPS if highest <= top and lowest < top)
    top = next(tops, highest + 1 if lowest == highest else highest)
    bottom = min(lowest // 1, 1 if top > 1 else 0)
    return Rubric(scale=(bottom, top), dimensions=dict.fromkeys(dimensions, "")), True
