"""The FastAPI app: the API under `/v1`, and the page."""

from functools import cache
from importlib import metadata
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from precog.api.errors import documented, handle_errors
from precog.api.guard import Access, Guard
from precog.api.lanes import Lanes
from precog.api.language_model import LanguageModel
from precog.api.routes.choices import choice_routes
from precog.api.routes.comparisons import comparison_routes
from precog.api.routes.descriptions import description_routes
from precog.api.routes.forecasts import forecast_routes
from precog.api.routes.ledger import ledger_routes
from precog.api.routes.responses import Health
from precog.api.routes.schema import document
from precog.api.routes.vocabulary import vocabulary_routes
from precog.core.errors import shown

PAGE = Path(__file__).parent / "page"
# Some systems' own tables call a script plain text, which a browser then refuses to run.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_ABOUT = (
    "Forecast a model's score from a description of the evaluation. Scores run from 0 to 100, chances from 0 to 1,"
    " and an undefined figure is null."
)


def create_app(access: Access, lanes: Lanes, llm: LanguageModel | None = None) -> FastAPI:
    """Return the app. `access` says who may ask, `lanes` do the work, and `llm` serves the requests that name it."""
    # FastAPI's own documentation pages load their scripts from elsewhere.
    app = FastAPI(
        title="precog",
        version=metadata.version("precog-eval"),
        description=_ABOUT,
        openapi_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Guard, access=access)
    handle_errors(app)
    routers = [
        forecast_routes(lanes, llm),
        comparison_routes(lanes),
        choice_routes(lanes),
        description_routes(lanes),
        vocabulary_routes(lanes, has_llm=llm is not None and llm.gives_scores),
        ledger_routes(lanes),
    ]
    for router in routers:
        app.include_router(router, prefix="/v1", responses=documented(401, 403, 422, 500, 503))
    described = cache(lambda: document(app, needs_token=bool(access.token)))

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz", responses=documented(403))
    async def check_health() -> Health:
        """Say that the server is up. It answers at once, whatever work is under way."""
        return Health()

    @app.get("/openapi.json", include_in_schema=False)
    async def read_the_schema() -> Response:
        return JSONResponse(described())

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    @app.api_route("/page/{name:path}", methods=["GET", "HEAD"], include_in_schema=False)
    async def read_the_page(request: Request) -> Response:
        return _page_file(request.path_params.get("name", "index.html"))

    return app


def _page_file(name: str) -> Response:
    """Return one of the page's files. The name is looked up in a listing, and is never joined to a path."""
    path = _page_files().get(name)
    if path is None:
        raise HTTPException(404, f"the page has no file {shown(name)}")
    return Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix])


@cache
def _page_files() -> dict[str, Path]:
    return {path.relative_to(PAGE).as_posix(): path for path in PAGE.rglob("*") if path.suffix in _MEDIA_TYPES}
