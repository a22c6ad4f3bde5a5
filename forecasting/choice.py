"""Which fit and which forecaster answer a request."""

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from precog.core.errors import InputError
from precog.forecasting import fit_store, scope
from precog.forecasting.arguments import check_limit
from precog.forecasting.fit import WITH_LLM, Fit, check_forecaster
from precog.forecasting.protocol import Predict
from precog.forecasting.texts import Report

if TYPE_CHECKING:
    from precog.forecasting.reasoning.consultant import Consultant
    from precog.forecasting.reasoning.forecaster import LlmForecaster


@dataclass(frozen=True)
class Choice:
    fit: Fit
    name: str
    predict: Predict
    llm: "LlmForecaster | None" = None


def check_choice(forecaster: str | None, consultant: "Consultant | None") -> str:
    name = check_forecaster("default" if forecaster is None else forecaster, with_llm=consultant is not None)
    if consultant and name not in ("default", *WITH_LLM):
        raise InputError(f"the forecaster {name} uses no language model; leave out --llm or {name}")
    return name


def choose(
    forecaster: str | None,
    as_of: date | str | None,
    consultant: "Consultant | None",
    report: Report,
    records: str | None = None,
) -> Choice:
    """With `as_of`, `records` may name another scope than the current fit's."""
    name, limit = check_choice(forecaster, consultant), None if as_of is None else check_limit(as_of)
    fit = fit_store.as_of(limit, report, records) if limit else fit_store.current()
    if consultant is None:
        return Choice(fit, name, scope.predictor(fit.forecaster(name)))
    from precog.forecasting.reasoning.forecaster import LlmForecaster

    llm = LlmForecaster(consultant, fit, forecaster, limit)
    return Choice(fit, llm.name, llm.predict, llm)
