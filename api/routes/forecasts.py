"""Forecasts, plans and what they draw on."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from precog.api.bodies import body_of
from precog.api.errors import documented
from precog.api.lanes import Lane, Lanes
from precog.api.language_model import LanguageModel
from precog.api.routes.requests import BatchBody, ForecastBody, PrecedentsBody
from precog.api.routes.responses import BatchResult, ListedModel, Models, PrecedentList
from precog.api.routes.schema import takes
from precog.core.errors import InputError
from precog.core.io.descriptions import check_description
from precog.core.tables.reading import rows_of
from precog.corpus.models.search import models_called
from precog.forecasting import batch
from precog.forecasting.choice import choose
from precog.forecasting.description.texts import quietly
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import WITH_LLM
from precog.forecasting.inquiry import inquire
from precog.forecasting.results import ForecastResult
from precog.forecasting.service import forecast
from precog.planning.plans.config import Plan
from precog.planning.plans.results import PlanResult
from precog.planning.plans.service import advise

if TYPE_CHECKING:
    from precog.forecasting.llm.session import LlmSession


def forecast_routes(lanes: Lanes, llm: LanguageModel | None) -> APIRouter:
    router = APIRouter()

    async def answer(
        request: Request, lane: Lane, forecaster: str | None, work: Callable[["LlmSession | None"], BaseModel]
    ) -> Response:
        """Only a request that asks for the language model spends its calls, or waits for it."""
        if forecaster not in WITH_LLM:
            return await lane.answer(request, partial(work, None))
        if llm is None:
            raise InputError(f"the forecaster {forecaster} needs a language model; serve with --llm ENGINE")

        def consult() -> BaseModel:
            with llm.consulted() as consultant:
                return work(consultant)

        return await lanes.llm.answer(request, consult)

    @router.post("/forecasts", response_model=ForecastResult, **takes(ForecastBody, documented(502)))
    async def forecast_scores(request: Request) -> Response:
        """Each model's score on the evaluation described, as `precog forecast` gives it."""
        asked = await body_of(request, ForecastBody)
        return await answer(request, lanes.forecasts, asked.forecaster, partial(_forecast, asked))

    @router.post("/forecasts/batch", response_model=BatchResult, **takes(BatchBody, documented(502)))
    async def forecast_rows(request: Request) -> Response:
        """One forecast a row, as with `--batch`. A row that can't be read gets an error, and the others go on."""
        asked = await body_of(request, BatchBody)
        return await answer(request, lanes.batches, asked.forecaster, partial(_batch, asked))

    @router.post("/plans", response_model=PlanResult, **takes(Plan))
    async def advise_on_a_plan(
        request: Request, commit: Annotated[bool, Query(description="Put the forecasts in the ledger.")] = False
    ) -> Response:
        """Advice on each experiment, best first, as `precog plan` gives it. The body is a plan file's content."""
        return await lanes.plans.answer(request, partial(advise, await body_of(request, Plan), commit=commit))

    @router.post("/precedents", response_model=PrecedentList, **takes(PrecedentsBody))
    async def find_precedents(request: Request) -> Response:
        """A measured score from each of the benchmark families that most resemble the description."""
        return await lanes.forecasts.answer(request, partial(_precedents, await body_of(request, PrecedentsBody)))

    @router.get("/models", response_model=Models)
    async def list_models(
        request: Request,
        query: Annotated[
            str, Query(max_length=300, description="A name, or parts of one.", examples=["llama 8b"])
        ] = "",
        limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    ) -> Response:
        """The model that a name means, then those whose names begin alike, then others. The best measured lead."""
        return await lanes.store.answer(request, partial(_models, query.strip(), limit))

    return router


def _forecast(asked: ForecastBody, consultant: "LlmSession | None") -> ForecastResult:
    return forecast(
        **asked.model_dump(exclude={"known", "pilot"}),
        # These have been checked as percentages already, and the sign says so.
        known={model: f"{score}%" for model, score in (asked.known or {}).items()},
        pilot={model: (pilot.right, pilot.items) for model, pilot in (asked.pilot or {}).items()},
        llm=consultant,
    )


def _batch(asked: BatchBody, consultant: "LlmSession | None") -> BatchResult:
    choice = choose(asked.forecaster, None, consultant, quietly)
    defaults = batch.ForecastRequest("", asked.model, asked.metric, asked.shots, asked.setup, asked.overrides or {})
    rows = list(batch.forecast_rows(list(rows_of(asked.rows, "body")), choice, defaults))
    for row in rows:
        if "llm" in row:
            row["llm"]["model"] = row["model"]
    return BatchResult.model_validate({"forecasts": rows, "warnings": choice.llm.warnings() if choice.llm else []})


def _precedents(asked: PrecedentsBody) -> PrecedentList:
    description, choice = check_description(asked.description), choose(None, None, None, quietly)
    run = batch.ForecastRequest(description, None, asked.metric, asked.shots, asked.setup, asked.overrides or {})
    inquiry, fit = inquire(choice, run, asked.models, {}, {}), choice.fit
    models, abilities = [match.model for match in inquiry.case.matches], fit.default.standing.abilities
    return PrecedentList(precedents=fit.precedents.closest(inquiry.reading, models, abilities, asked.count))


def _models(query: str, limit: int) -> Models:
    fit = fit_store.current()
    records = fit.precedents.records_by_model
    found = models_called(fit.catalogue, query, records)
    listed = [ListedModel(**model.model_dump(), records=records[model.name]) for model in found[:limit]]
    return Models(models=listed, total=len(found))
