"""The route that forecasts one design or compares two, as the page does."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from precog.api.bodies import body_of
from precog.api.lanes import Lanes
from precog.api.routes.requests import ComparisonBody
from precog.api.routes.schema import takes
from precog.planning.comparing.results import ComparedDesigns
from precog.planning.comparing.service import compare


def comparison_routes(lanes: Lanes) -> APIRouter:
    """Return the route that compares designs. It does the work of a plan, so it shares their lane."""
    router = APIRouter()

    @router.post("/comparisons", response_model=ComparedDesigns, **takes(ComparisonBody))
    async def compare_designs(
        request: Request, commit: Annotated[bool, Query(description="Put the forecasts in the ledger.")] = False
    ) -> Response:
        """Advise on each design, with its grounds. Scores on one inform the other, as with `--vary`."""
        asked = await body_of(request, ComparisonBody)
        return await lanes.plans.answer(request, partial(compare, asked.designs, commit=commit))

    return router
