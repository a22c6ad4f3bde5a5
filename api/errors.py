"""The one shape of every error."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from precog.core.errors import InputError, PrecogError, shown

_MEANINGS = {
    401: "The server has a token, and the request lacks it.",
    403: "The `Host` or the `Origin` is foreign.",
    404: "There is no such entry.",
    408: "The body stopped arriving.",
    409: "The entry has another result than the one that was to be replaced.",
    413: "The body is too large.",
    422: "The input is at fault. The message names the place, the cause and the fix.",
    500: "The store or the fit could not be read.",
    502: "The language model stopped answering, or its limit of calls is reached.",
    503: "Too many requests are waiting, or the server is stopping. See `Retry-After`.",
}
_RETRY_SECONDS = 2


class Problem(BaseModel):
    """The HTTP status of a failure, and one line that gives its cause and its fix."""

    status: int
    message: str


class Error(BaseModel):
    """The body of every answer whose status is 400 or more."""

    error: Problem


def unavailable(message: str) -> HTTPException:
    """Return the error that tells a client to try again shortly."""
    return HTTPException(503, message, {"Retry-After": str(_RETRY_SECONDS)})


def error_response(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """Return a response with an `Error` as its body."""
    error = Error(error=Problem(status=status, message=message.encode("utf-8", "replace").decode()))
    return Response(error.model_dump_json(), status, headers, "application/json")


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Return the OpenAPI descriptions of these error statuses, for a route's `responses`."""
    return {status: {"model": Error, "description": _MEANINGS[status]} for status in statuses}


def handle_errors(app: FastAPI) -> None:
    """Make the app answer every exception with an `Error`."""
    for kind in (HTTPException, RequestValidationError, PrecogError, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        message = error.detail
        if error.status_code == 405:
            message = f"{shown(request.scope['path'])} takes no {request.method}; see /openapi.json"
        elif error.status_code == 404 and "endpoint" not in request.scope:
            message = f"there is nothing at {shown(request.scope['path'])}; see /openapi.json"
        return error_response(error.status_code, message, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ", ".join(map(str, first["loc"]))
        cause = first["msg"].replace("Input", "it")
        return error_response(422, f"{place}: found {shown(first['input'])}; {cause}")
    if isinstance(error, PrecogError):
        return error_response(422 if isinstance(error, InputError) else 500, str(error))
    return error_response(500, "precog failed unexpectedly; the server's standard error has the cause")
