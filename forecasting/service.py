"""A forecast from start to finish: the one path that Python and the command line share."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from precog.core.errors import InputError
from precog.forecasting import grounds
from precog.forecasting.arguments import Pilot, check_shots, read_known, read_like, read_scored
from precog.forecasting.description.given_ratings import read_ratings
from precog.forecasting.description.overrides import check_key
from precog.forecasting.description.read_as import read_as
from precog.forecasting.description.reading import Reading
from precog.forecasting.description.texts import Report, quietly
from precog.forecasting.documents.opening import read_description
from precog.forecasting.evidence.outlook import outlook
from precog.forecasting.fitting.fit import BASELINES
from precog.forecasting.request import Evidence, ForecastRequest
from precog.forecasting.results import ForecastResult, LlmResult, ReadAs, UsedRatings
from precog.forecasting.session import ForecastSession, half_width
from precog.forecasting.variations import variations_of

if TYPE_CHECKING:
    from precog.forecasting.llm.session import LlmSession

_PILOT_ITEMS = 50


def forecast(
    description: str | Path | None = None,
    models: Sequence[str] | str | None = None,
    *,
    metric: str | None = None,
    shots: int | None = None,
    setup: str | None = None,
    overrides: Mapping[str, object] | None = None,
    vary: Mapping[str, Sequence[object]] | None = None,
    known: Mapping[str, float | str] | None = None,
    pilot: Mapping[str, Pilot] | Pilot | None = None,
    benchmark: str | None = None,
    like: Sequence[str] | str | None = None,
    scored: Mapping[str, float | str] | None = None,
    ratings: Mapping[str, object] | None = None,
    forecaster: str | None = None,
    llm: "str | Mapping[str, object] | LlmSession | None" = None,
    retrieve: bool = False,
    as_of: date | str | None = None,
    explain: bool = False,
    progress: Report = quietly,
) -> ForecastResult:
    """Forecast each model's score, from 0 to 100, on the evaluation that `description` describes.

    This is what `precog forecast` does. It runs no model, and it calls a language model only if `llm` names one.

    Example:
        result = precog.forecast(
            "Multiple-choice questions with five options on Korean law. We report zero-shot accuracy.",
            models=["Qwen3-8B", "GPT-4o"],
            pilot={"GPT-4o": (31, 50)},
        )
        for forecast in result.forecasts:
            print(forecast.model, forecast.score, forecast.low, forecast.high)

    Args:
        description: The evaluation in English: what a model is given, what it is asked, and how it is scored.
            A `pathlib.Path` names a text file, a README or a paper, and `warnings` says which part was used.
            It may be left out if `benchmark` or `like` is given.
        models: The models' names, or facts such as `size=8B,date=2025-06,kind=base` for a model that has no name yet.
            By default, a small, a middle and a frontier model are forecast.
        metric: How answers are scored, such as `accuracy`, `F1` or `pass@1`. It overrules the description.
        shots: The number of examples in the prompt. It overrules the description.
        setup: How the models are run, such as `cot, tools` or `thinking=high`. It overrules the description.
        overrides: Corrections to how the description was read, such as `{"options": 5, "language": "Korean"}`.
        vary: Values to compare, such as `{"options": [5, 20]}`. The keys are those of `overrides`.
        known: Scores already measured on this very task, by model. They inform every model's forecast. A number
            above 0 and up to 1 may be a fraction, and is refused; write `"0.5%"` for half a point.
        pilot: The counts `(right, items)` of a trial run, by model. The model may be left out if there is only one.
            Where some answers could not be scored, `right` may be a range, as in `((17, 20), 50)`.
        benchmark: The name of a known benchmark, such as `GPQA Diamond`, if the task is that benchmark.
        like: The names of the known benchmarks that the task is a variant of.
        scored: Scores on known benchmarks, such as `{"MMLU": 74}`, which place a model that precog doesn't know.
        ratings: What the task demands, on any of the scales of `docs/ratings.md`, such as `{"overall": 14}`. They
            outrank the ratings of `llm`. A scale that nobody rates is estimated.
        forecaster: One of `default`, `mean`, `knn`, `xgboost`, `llm` and `blend`. If it is left out, it is `default`,
            or `blend` where `llm` has a fitted weight.
        llm: An engine such as `openai:gpt-5`, or a mapping that holds one under `engine` beside its settings. It
            rates the description, and forecasts each score; `"ask": "ratings"` leaves out the second.
        retrieve: Whether `llm` may search the literature index and the precedents.
        as_of: Use only the results that were published before this date. The first use of a date refits.
        explain: Whether to add what raised and lowered each forecast.
        progress: A function that is called with a line of text during a refit, and as replies arrive.

    Returns:
        A `ForecastResult`, whose `forecasts` are in the order of `models`. A model, metric or setup that isn't
        recognised still gets a forecast, and a line in `warnings`.

    Raises:
        InputError: An argument is at fault. The message says how to mend it.
        PrecogError: The embedder or the fit could not be loaded, or the engine stopped answering.
    """
    evidence = Evidence(
        known=read_known({} if known is None else known),
        pilots=pilot or {},
        benchmark=benchmark,
        like=read_like(like),
        scored=read_scored(scored),
        ratings=read_ratings(ratings),
    )
    notes: list[str] = []
    if isinstance(description, Path):
        description = read_description(description, notes.append)
    description = evidence.checked_description(description)
    request = ForecastRequest(description, models, metric, check_shots(shots), setup, overrides or {}, evidence)
    with _llm_session(llm, retrieve, progress) as llm_session:
        session = ForecastSession.open(forecaster, as_of=as_of, llm=llm_session, report=progress)
        result = result_of(session.about(request), vary or {}, explain)
    return result.model_copy(update={"warnings": notes + result.warnings})


def _llm_session(
    llm: "str | Mapping[str, object] | LlmSession | None", retrieve: bool, report: Report
) -> "AbstractContextManager[LlmSession | None]":
    if llm is None:
        if retrieve:
            raise InputError("--retrieve is for a language model; name one with --llm ENGINE")
        return nullcontext()
    from precog.forecasting.llm.session import LlmSession, open_llm_session

    return nullcontext(llm) if isinstance(llm, LlmSession) else open_llm_session(llm, retrieve, report)


def result_of(session: ForecastSession, vary: Mapping[str, Sequence[object]], explain: bool) -> ForecastResult:
    """Return all that the session has to say about its request. `vary` and `explain` are as for `forecast`."""
    if explain and session.forecaster in BASELINES:
        raise InputError(f"only the default forecaster explains itself; leave out --explain or {session.forecaster}")
    warnings = session.warnings
    variations = []
    for key, values in vary.items():
        variations_of_key, warnings_of_key = variations_of(session, check_key(key), values)
        variations += variations_of_key
        warnings += warnings_of_key
    llm = None
    if session.llm and session.llm.gives_scores:
        own_forecasts = session.llm.own_forecasts(session.names, session.questions)
        llm = LlmResult(engine=session.llm.engine, weight=session.llm.weight, forecasts=own_forecasts)
    given = session.reading.given
    precedents = grounds.precedents(session)
    return ForecastResult(
        forecasts=session.forecasts(),
        precedents=precedents,
        benchmarks=grounds.related_benchmarks(session),
        departure=grounds.departure(session, precedents[0]) if session.forecaster not in BASELINES else None,
        worth_running=session.worth_running(),
        warnings=list(dict.fromkeys(warnings + session.llm_warnings())),
        read_as=_read_as(session.reading),
        outlook=outlook(session.forecasts(), session.belief, session.reading, _half_width_after_pilot(session)),
        variations=variations,
        explanations=grounds.explanations(session) if explain and session.forecaster != "llm" else [],
        forecaster=session.forecaster,
        llm=llm,
        ratings=UsedRatings.model_validate(given.account()) if given else None,
    )


def _read_as(reading: Reading) -> ReadAs:
    """Return what the user is shown of a reading, whose summary ends with where any given ratings came from."""
    shown = read_as(reading)
    if reading.given:
        shown.summary += f"; {reading.given.phrase()}"
    return shown


def _half_width_after_pilot(session: ForecastSession) -> float | None:
    """Return how wide the intervals would be if a first pilot on the middle model scored just what is forecast."""
    if session.observations or any(each.basis in ("measured", "benchmark") for each in session.forecasts()):
        return None
    scores = [prediction.score for prediction in session.predictions]
    middle = int(np.argsort(scores)[len(scores) // 2])
    return round(half_width(session.belief_after_pilot(middle, scores[middle], _PILOT_ITEMS)), 1)
