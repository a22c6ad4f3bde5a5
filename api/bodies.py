"""Read a request's JSON within limits. FastAPI's own reader has none, and would hold up the event loop."""

import asyncio
import json
import math
from collections import Counter
from typing import Any, TypeVar

from fastapi import Request
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from precog.core.errors import InputError, first_line, shown
from precog.core.io.yaml_files import validated

T = TypeVar("T", bound=BaseModel)
MOST_BYTES = 1 << 20
PATIENCE_SECONDS = 30.0
_MOST_DEPTH, _MOST_VALUES = 32, 100_000
_SMALL_BYTES = 1 << 12  # checked in less time than it takes to hand it to a thread


async def body_of(request: Request, kind: type[T]) -> T:
    content = await _content(request)
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type != "application/json":
        raise InputError("the body must be JSON; send it with the header `Content-Type: application/json`")
    if len(content) <= _SMALL_BYTES:
        return _parsed(content, kind)
    return await asyncio.to_thread(_parsed, content, kind)


async def _content(request: Request) -> bytes:
    too_large = HTTPException(413, f"the body is over {MOST_BYTES:,} bytes; send it in parts")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    content = bytearray()
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            async for chunk in request.stream():  # a chunked body states no length
                content += chunk
                if len(content) > MOST_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        message = f"the body did not arrive within {PATIENCE_SECONDS:g} seconds; send it again"
        raise HTTPException(408, message, {"Connection": "close"}) from None
    return bytes(content)


def _parsed(content: bytes, kind: type[T]) -> T:
    try:
        document = json.loads(content, parse_float=_finite, parse_constant=_finite, object_pairs_hook=_mapping)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        raise InputError(f"body: not valid JSON ({first_line(error)}); mend it") from None
    return validated(kind, _tamed(document), "body")


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{shown(text)} is no finite number")
    return number


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Python would keep the last of two equal keys, and silently drop the first."""
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {shown(Counter(key for key, _ in pairs).most_common(1)[0][0])} is repeated")
    return mapping


def _too_deep() -> InputError:
    return InputError(f"body: nested more than {_MOST_DEPTH} deep; flatten it")


def _tamed(document: Any) -> Any:
    """Half a surrogate pair becomes `?`, as it does in a batch file: it can be neither embedded nor stored."""
    values = 0

    def tame(value: Any, depth: int) -> Any:
        nonlocal values
        values += 1
        if depth > _MOST_DEPTH:
            raise _too_deep()
        if values > _MOST_VALUES:
            raise InputError(f"body: more than {_MOST_VALUES:,} values; send it in parts")
        if isinstance(value, dict):
            return {tame(key, depth): tame(entry, depth + 1) for key, entry in value.items()}
        if isinstance(value, list):
            return [tame(entry, depth + 1) for entry in value]
        return value.encode("utf-8", "replace").decode() if isinstance(value, str) else value

    return tame(document, 0)
