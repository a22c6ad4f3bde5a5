"""The route that chooses a model."""

from functools import partial

from fastapi import APIRouter, Request, Response

from precog.api.bodies import body_of
from precog.api.lanes import Lanes
from precog.api.routes.choice_request import ChoiceBody
from precog.api.routes.schema import takes
from precog.planning.choosing.results import ChoiceResult
from precog.planning.choosing.service import choice_for


def choice_routes(lanes: Lanes) -> APIRouter:
    """Return the route that chooses a model. A choice takes about as long as a plan, so it shares their lane."""
    router = APIRouter()

    @router.post("/choices", response_model=ChoiceResult, **takes(ChoiceBody))
    async def choose_a_model(request: Request) -> Response:
        """Pick the cheapest model that is likely enough to reach a score, as `precog choose` does."""
        asked = await body_of(request, ChoiceBody)
        return await lanes.plans.answer(request, partial(choice_for, asked.request(), asked))

    return router
