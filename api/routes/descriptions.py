"""The route that finds the description of a task in a PDF."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter, Request, Response

from precog.api.bodies import MOST_PDF_BYTES, PDF_MEDIA_TYPES, pdf_of
from precog.api.errors import documented
from precog.api.lanes import Lanes
from precog.api.routes.responses import DescriptionFound
from precog.core.errors import InputError
from precog.core.io import files
from precog.forecasting.documents.opening import read_description

_BODY = {
    "required": True,
    "description": f"A PDF of at most {MOST_PDF_BYTES:,} bytes.",
    "content": {media_type: {"schema": {"type": "string", "format": "binary"}} for media_type in PDF_MEDIA_TYPES},
}


def description_routes(lanes: Lanes) -> APIRouter:
    """Return the route that reads a PDF."""
    router = APIRouter(responses=documented(408, 413))

    @router.post("/descriptions", response_model=DescriptionFound, openapi_extra={"requestBody": _BODY})
    async def read_a_pdf(request: Request) -> Response:
        """Give the part of a PDF that describes its task, as `precog forecast FILE.pdf` reads it. Nothing is kept."""
        return await lanes.documents.answer(request, partial(_description_in, await pdf_of(request)))

    return router


def _description_in(content: bytes) -> DescriptionFound:
    notes: list[str] = []
    with TemporaryDirectory() as folder:
        path = Path(folder, "upload.pdf")
        path.write_bytes(content)

        def without_path(message: str) -> str:
            return message.replace(files.label(path), "the PDF")

        try:
            description = read_description(path, lambda note: notes.append(without_path(note)))
        except InputError as error:
            raise InputError(without_path(str(error))) from None
    return DescriptionFound(description=description, notes=notes)
