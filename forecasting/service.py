"""A forecast from start to finish: the one path that Python and the command line share."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from typing import TYPE_CHECKING

from precog.core.errors import InputError
from precog.core.io.descriptions import check_description
from precog.forecasting import arguments
from precog.forecasting.arguments import Pilot
from precog.forecasting.batch import ForecastRequest
from precog.forecasting.choice import Choice, choose
from precog.forecasting.description.overrides import check_key
from precog.forecasting.description.read_as import read_as
from precog.forecasting.description.texts import Report, quietly
from precog.forecasting.evidence.outlook import outlook
from precog.forecasting.explanation import readability as scope
from precog.forecasting.explanation.explain import explain as explain_one
from precog.forecasting.fitting.fit import BASELINES
from precog.forecasting.inquiry import Inquiry, inquire
from precog.forecasting.model.protocol import Question
from precog.forecasting.results import ForecastResult, LlmResult
from precog.forecasting.variations import variations_of

if TYPE_CHECKING:
    from precog.forecasting.llm.session import LlmSession


def forecast(
    description: str,
    models: Sequence[str] | str | None = None,
    *,
    metric: str | None = None,
    shots: int | None = None,
    setup: str | None = None,
    overrides: Mapping[str, object] | None = None,
    vary: Mapping[str, Sequence[object]] | None = None,
    known: Mapping[str, float | str] | None = None,
    pilot: Mapping[str, Pilot] | Pilot | None = None,
    forecaster: str | None = None,
    llm: "str | Mapping[str, object] | LlmSession | None" = None,
    retrieve: bool = False,
    as_of: date | str | None = None,
    explain: bool = False,
    progress: Report = quietly,
) -> ForecastResult:
    """Forecast each model's score, from 0 to 100, on the evaluation that `description` describes.

    Args:
        models: Names, or facts such as `size=8B,date=2025-06,kind=base`. By default a small, a middle and a
            frontier model.
        metric, shots, setup: How the models are scored and run. These overrule the description.
        overrides: Corrections to what was read, such as `{"options": 5, "language": "Korean"}`.
        vary: Values to compare, such as `{"options": [5, 20]}`.
        known: Scores already measured on this very task, by model. A number above 0 and up to 1 may be a fraction,
            and is refused; write `"0.5%"` for half a point.
        pilot: `(right, items)` of a trial run, by model; the model may be left out if there is only one.
        forecaster: `default`, `mean`, `knn`, `xgboost`, `llm` or `blend`. Left out, it is `default`, or the blend
            where `llm` has a fitted weight.
        llm: An engine, such as `openai:gpt-5`, or a mapping of it and its settings, as in `docs/reasoning.md`.
        retrieve: Let `llm` search the literature index and the precedents.
        as_of: Use only results published before this date. The first use of a date refits.
        explain: Add what raised and lowered each forecast.
        progress: Called with a line of text during a refit, or as replies arrive.

    Raises:
        InputError: An argument is at fault.
        PrecogError: The embedder or the fit could not be loaded, or the engine gave out.
    """
    description, shots = check_description(description), arguments.check_shots(shots)
    scores = arguments.read_known(known or {})
    if forecaster in BASELINES and explain:
        raise InputError(f"only the default forecaster explains itself; leave out --explain or {forecaster}")
    with _consultant(llm, retrieve, progress) as consultant:
        choice = choose(forecaster, as_of, consultant, progress)
        asked = ForecastRequest(description, None, metric, shots, setup, overrides or {})
        return _result(inquire(choice, asked, models, scores, pilot or {}), choice, vary or {}, explain)


def _consultant(
    llm: "str | Mapping[str, object] | LlmSession | None", retrieve: bool, report: Report
) -> "AbstractContextManager[LlmSession | None]":
    if llm is None:
        if retrieve:
            raise InputError("--retrieve is for a language model; name one with --llm ENGINE")
        return nullcontext()
    from precog.forecasting.llm.session import LlmSession, consulting

    return nullcontext(llm) if isinstance(llm, LlmSession) else consulting(llm, retrieve, report)


def _result(inquiry: Inquiry, choice: Choice, vary: Mapping[str, Sequence[object]], explain: bool) -> ForecastResult:
    names, case, reading, belief = inquiry.names, inquiry.case, inquiry.reading, inquiry.belief
    warnings, variations = list(inquiry.warnings), []
    for key, values in vary.items():
        variations += variations_of(inquiry, check_key(key), values, warnings)
    informed = bool(case.observations(reading))
    later = "the description could not be read" if scope.why_unreadable(reading) else "the language model's forecast"
    later, llm = "your own scores on this task" if informed else later, None
    if choice.llm:
        own = choice.llm.own_forecasts(names, [Question(reading, match) for match in case.matches])
        llm = LlmResult(engine=choice.llm.engine, weight=choice.llm.weight, forecasts=own)
        warnings += choice.llm.warnings()
    return ForecastResult(
        forecasts=inquiry.forecasts(),
        precedents=inquiry.precedents(),
        warnings=list(dict.fromkeys(warnings)),
        read_as=read_as(reading),
        outlook=outlook(names, belief, reading, None if informed else case.width_after_pilot(reading, belief)),
        variations=variations,
        explanations=[
            explain_one(name, Question(reading, match), choice.fit.default, prediction.score, later)
            for name, match, prediction in zip(names, case.matches, belief.predictions, strict=True)
            if explain and choice.name != "llm"
        ],
        forecaster=choice.name,
        llm=llm,
    )
