"""Which fit and which forecaster answer a request."""

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from precog.core.errors import InputError
from precog.forecasting.arguments import check_limit
from precog.forecasting.description.texts import Report
from precog.forecasting.explanation import readability as scope
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import WITH_LLM, Fit, check_forecaster
from precog.forecasting.model.protocol import Predict

if TYPE_CHECKING:
    from precog.forecasting.llm.forecaster import LlmForecaster
    from precog.forecasting.llm.session import LlmSession


@dataclass(frozen=True)
class Choice:
    fit: Fit
    name: str
    predict: Predict
    llm: "LlmForecaster | None" = None


def check_choice(forecaster: str | None, consultant: "LlmSession | None") -> str:
    name = check_forecaster("default" if forecaster is None else forecaster, with_llm=consultant is not None)
    if consultant and name not in ("default", *WITH_LLM):
        raise InputError(f"the forecaster {name} uses no language model; leave out --llm or {name}")
    return name


def choose(
    forecaster: str | None,
    as_of: date | str | None,
    consultant: "LlmSession | None",
    report: Report,
    records: str | None = None,
) -> Choice:
    """With `as_of`, `records` may name another scope than the current fit's."""
    name, limit = check_choice(forecaster, consultant), None if as_of is None else check_limit(as_of)
    fit = fit_store.as_of(limit, report, records) if limit else fit_store.current()
    if consultant is None:
        return Choice(fit, name, scope.predictor(fit.forecaster(name)))
    from precog.forecasting.llm.forecaster import LlmForecaster

    llm = LlmForecaster(consultant, fit, forecaster, limit)
    return Choice(fit, llm.name, llm.predict, llm)
