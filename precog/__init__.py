"""Forecast a model's score from a description of the evaluation.

Start with `forecast`, which answers for one evaluation, `choose`, which picks a model for it, or `plan`, which advises
on several experiments. `judge` has a language model judge a table's rows. The functions that begin with `load_` return
what precog knows as DataFrames. The names in `__all__` are the public interface. Every module under `precog` is
private, and may change.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from precog.core.errors import InputError, PrecogError

if TYPE_CHECKING:
    from precog.forecasting.results import Forecast, ForecastResult, Precedent
    from precog.forecasting.service import forecast
    from precog.notebooks import load_catalogue, load_corpus, load_ledger, load_scores
    from precog.planning.choosing.results import ChoiceResult, ModelCandidate
    from precog.planning.choosing.service import choose
    from precog.planning.jobs.frames import judge
    from precog.planning.jobs.results import JudgeResult
    from precog.planning.plans.results import ExperimentPlan, PlanResult
    from precog.planning.plans.service import plan

# Where git can't make links, as is usual on Windows, a checkout has a small file in place of each linked folder.
if Path(__file__).with_name("forecasting").is_file():
    __path__.append(str(Path(__file__).parent.parent))

__all__ = [
    "ChoiceResult",
    "ExperimentPlan",
    "Forecast",
    "ForecastResult",
    "InputError",
    "JudgeResult",
    "ModelCandidate",
    "PlanResult",
    "Precedent",
    "PrecogError",
    "choose",
    "forecast",
    "judge",
    "load_catalogue",
    "load_corpus",
    "load_ledger",
    "load_scores",
    "plan",
]
_HOMES = {
    "forecast": "forecasting.service",
    "choose": "planning.choosing.service",
    "judge": "planning.jobs.frames",
    "JudgeResult": "planning.jobs.results",
    "plan": "planning.plans.service",
    **dict.fromkeys(["Forecast", "ForecastResult", "Precedent"], "forecasting.results"),
    **dict.fromkeys(["ChoiceResult", "ModelCandidate"], "planning.choosing.results"),
    **dict.fromkeys(["ExperimentPlan", "PlanResult"], "planning.plans.results"),
    **dict.fromkeys(["load_catalogue", "load_corpus", "load_ledger", "load_scores"], "notebooks"),
}


def __getattr__(name: str) -> Any:
    """Import a public name when it is first used, so that numpy and the rest load only then."""
    if name not in _HOMES:
        raise AttributeError(f"module 'precog' has no attribute {name!r}")
    return getattr(import_module(f"precog.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
