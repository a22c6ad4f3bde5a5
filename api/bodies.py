"""Read a request's body within limits. FastAPI's own reader has none, and would hold up the event loop."""

import asyncio
import json
import math
from statistics import mode
from typing import Any, TypeVar

from fastapi import Request
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from precog.core.errors import InputError, first_line, shown
from precog.core.io.yaml_files import validated

T = TypeVar("T", bound=BaseModel)
MOST_BYTES = 2**20
MOST_PDF_BYTES = 20 * 2**20
PDF_MEDIA_TYPES = ("application/pdf", "application/octet-stream")
PATIENCE_SECONDS = 30.0
_MOST_DEPTH = 32
_MOST_VALUES = 100_000
_TOO_DEEP = f"body: nested more than {_MOST_DEPTH} deep; flatten it"
# A body this small is checked in less time than it takes to hand it to a thread.
_SMALL_BYTES = 4096


async def body_of(request: Request, kind: type[T]) -> T:
    """Return the request's JSON body as a checked `kind`, or raise an error that says what is wrong with it."""
    content = await _content(request, MOST_BYTES, "send it in parts")
    if _media_type(request) != "application/json":
        raise InputError("the body must be JSON; send it with the header `Content-Type: application/json`")
    if len(content) <= _SMALL_BYTES:
        return _parsed(content, kind)
    return await asyncio.to_thread(_parsed, content, kind)


async def pdf_of(request: Request) -> bytes:
    """Return the PDF that is the request's body, or raise an error if it is too large or is no PDF."""
    content = await _content(request, MOST_PDF_BYTES, "send the part that describes the task as text")
    if _media_type(request) not in PDF_MEDIA_TYPES:
        raise InputError("the body must be a PDF; send it with the header `Content-Type: application/pdf`")
    if not content.startswith(b"%PDF-"):
        raise InputError("the file is no PDF; choose a PDF, or give its text as the description")
    return content


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _content(request: Request, most_bytes: int, advice: str) -> bytes:
    too_large = HTTPException(413, f"the body is over {most_bytes:,} bytes; {advice}")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    content = bytearray()
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            async for chunk in request.stream():  # a chunked body states no length
                content += chunk
                if len(content) > most_bytes:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        message = f"the body did not arrive within {PATIENCE_SECONDS:g} seconds; send it again"
        raise HTTPException(408, message, {"Connection": "close"}) from None
    return bytes(content)


def _parsed(content: bytes, kind: type[T]) -> T:
    try:
        document = json.loads(content, parse_float=_finite, parse_constant=_finite, object_pairs_hook=_mapping)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except ValueError as error:
        raise InputError(f"body: not valid JSON ({first_line(error)}); mend it") from None
    return validated(kind, _cleaned(document), "body")


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{shown(text)} is no finite number")
    return number


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a repeated key. Python would keep the last of the two values, and silently drop the first."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError(f"the key {shown(mode(key for key, _ in pairs))} is repeated")
    return mapping


def _cleaned(document: Any) -> Any:
    """Check the document's depth and size, and replace each half of a surrogate pair with `?`.

    Such a character can be neither embedded nor stored, and a batch file's is replaced in the same way.
    """
    values = 0

    def clean(value: Any, depth: int) -> Any:
        nonlocal values
        values += 1
        if depth > _MOST_DEPTH:
            raise InputError(_TOO_DEEP)
        if values > _MOST_VALUES:
            raise InputError(f"body: more than {_MOST_VALUES:,} values; send it in parts")
        if isinstance(value, dict):
            return {clean(key, depth): clean(entry, depth + 1) for key, entry in value.items()}
        if isinstance(value, list):
            return [clean(entry, depth + 1) for entry in value]
        return value.encode("utf-8", "replace").decode() if isinstance(value, str) else value

    return clean(document, 0)
