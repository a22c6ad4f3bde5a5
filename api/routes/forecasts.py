"""The routes for forecasts and plans, and for the models and precedents that they draw on."""

from collections import Counter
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
from precog.core.tables.reading import rows_of
from precog.corpus.models.search import models_called
from precog.forecasting import batch, grounds
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.results import ForecastResult
from precog.forecasting.service import result_of
from precog.forecasting.session import ForecastSession
from precog.planning.plans.config import Plan
from precog.planning.plans.results import PlanResult
from precog.planning.plans.service import advise

if TYPE_CHECKING:
    from precog.forecasting.llm.session import LlmSession


def forecast_routes(lanes: Lanes, llm: LanguageModel | None) -> APIRouter:
    """Return the routes that forecast. `llm` is the language model that the server was started with, if any."""
    router = APIRouter()

    async def answer(
        request: Request, lane: Lane, needs_llm: bool, work: Callable[["LlmSession | None"], BaseModel]
    ) -> Response:
        """Run `work` in `lane`, unless it needs the language model. Only then does it spend calls or wait for it."""
        if not needs_llm:
            return await lane.answer(request, partial(work, None))
        if llm is None:
            raise InputError("this request needs a language model; serve with --llm ENGINE")

        def consult() -> BaseModel:
            with llm.consulted() as llm_session:
                return work(llm_session)

        return await lanes.llm.answer(request, consult)

    @router.post("/forecasts", response_model=ForecastResult, **takes(ForecastBody, documented(502)))
    async def forecast_scores(request: Request) -> Response:
        """Forecast each model's score on the evaluation described, as `precog forecast` does."""
        asked = await body_of(request, ForecastBody)
        return await answer(request, lanes.forecasts, asked.needs_llm, partial(_forecast, asked))

    @router.post("/forecasts/batch", response_model=BatchResult, **takes(BatchBody, documented(502)))
    async def forecast_rows(request: Request) -> Response:
        """Forecast each row, as `--batch` does. A row that can't be read gets an error, and the others go on."""
        asked = await body_of(request, BatchBody)
        return await answer(request, lanes.batches, asked.needs_llm, partial(_batch, asked))

    @router.post("/plans", response_model=PlanResult, **takes(Plan))
    async def advise_on_a_plan(
        request: Request, commit: Annotated[bool, Query(description="Put the forecasts in the ledger.")] = False
    ) -> Response:
        """Advise on each experiment, best first, as `precog plan` does. The body is a plan file's content."""
        return await lanes.plans.answer(request, partial(advise, await body_of(request, Plan), commit=commit))

    @router.post("/precedents", response_model=PrecedentList, **takes(PrecedentsBody))
    async def find_precedents(request: Request) -> Response:
        """List a measured score from each of the benchmark families that most resemble the description."""
        return await lanes.forecasts.answer(request, partial(_precedents, await body_of(request, PrecedentsBody)))

    @router.get("/models", response_model=Models)
    async def list_models(
        request: Request,
        query: Annotated[
            str, Query(max_length=300, description="A name, or parts of one.", examples=["llama 8b"])
        ] = "",
        limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    ) -> Response:
        """List the model that a name means, then those whose names begin alike, then others, by number of scores."""
        return await lanes.store.answer(request, partial(_models, query.strip(), limit))

    return router


def _forecast(asked: ForecastBody, llm: "LlmSession | None") -> ForecastResult:
    session = ForecastSession.open(asked.forecaster, llm=llm).about(asked.request())
    return result_of(session, asked.vary or {}, asked.explain)


def _batch(asked: BatchBody, llm: "LlmSession | None") -> BatchResult:
    session = ForecastSession.open(asked.forecaster, llm=llm)
    rows = list(batch.forecast_rows(list(rows_of(asked.rows, "body")), session, asked.defaults()))
    for row in rows:
        if "llm" in row:
            row["llm"]["model"] = row["model"]
    return BatchResult.model_validate({"forecasts": rows, "warnings": session.llm_warnings()})


def _precedents(asked: PrecedentsBody) -> PrecedentList:
    session = ForecastSession.open().about(asked.request())
    return PrecedentList(precedents=grounds.precedents(session, asked.count))


def _models(query: str, limit: int) -> Models:
    fit = fit_store.current()
    records = Counter(fit.known.table.texts("model"))
    found = models_called(fit.catalogue, query, records)
    listed = [ListedModel(**model.model_dump(), records=records[model.name]) for model in found[:limit]]
    return Models(models=listed, total=len(found))
