"""Forecast a model's score from a description of the evaluation.

The names in `__all__` are the public interface. Every module under `precog` is private, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from precog.core.errors import InputError, PrecogError

if TYPE_CHECKING:
    from precog.forecasting.results import Forecast, ForecastResult, Precedent
    from precog.forecasting.service import forecast

__all__ = ["Forecast", "ForecastResult", "InputError", "Precedent", "PrecogError", "forecast"]


def __getattr__(name: str) -> Any:
    """Load numpy and the rest only when they are wanted."""
    if name not in __all__:
        raise AttributeError(f"module 'precog' has no attribute {name!r}")
    return getattr(import_module(f"precog.forecasting.{'service' if name == 'forecast' else 'results'}"), name)


def __dir__() -> list[str]:
    return __all__
