"""The routes that say what a request may name: benchmarks, and the facts that can be corrected."""

from collections import Counter
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from precog.api.bodies import MOST_PDF_BYTES
from precog.api.lanes import Lanes
from precog.api.routes.responses import BenchmarkList, Capabilities, CorrectableFact, ListedBenchmark
from precog.corpus.benchmarks.spellings import spelling_key
from precog.forecasting.description import overrides, scales
from precog.forecasting.description.prose import scoring
from precog.forecasting.fitting import store as fit_store

_YES_OR_NO = ("yes", "no")
_CHOICES = {
    "format": scales.FORMATS,
    "domain": scales.DOMAINS,
    "expertise": overrides.EXPERTISE,
    "modality": ("text", "image", "video", "audio"),
    "scoring": scoring.RULES,
    "purpose": scales.PURPOSES,
    **dict.fromkeys(("tools", "cot", "conduct", "lower_is_better", "filtered"), _YES_OR_NO),
}
_HINTS = {
    "options": "A count, or none for free answers.",
    "metric": "Any name, such as accuracy or F1.",
    "language": "A name, or several joined by +.",
    "steps": "Steps of reasoning, as a level from 0 to 5.",
    "context": "Tokens, such as 128k.",
    "shots": "The number of examples in the prompt.",
    "cot": "Whether the model reasons step by step.",
    "operations": "The exact operations that an item takes, as a count, or none.",
    "scoring": "How an item earns its score.",
    "conduct": "Whether the task tests behaviour, and not skill.",
    "filtered": "Whether the items that models got right were removed.",
    "year": "The year that the items come from.",
    "purpose": "Whether the task was built to challenge the best models.",
    "built": "When the task was built, such as 2026-03, or today.",
}


def vocabulary_routes(lanes: Lanes, has_llm: bool) -> APIRouter:
    """Return the routes that list what may be asked. `has_llm` says whether the server has a language model."""
    router = APIRouter()

    @router.get("/benchmarks", response_model=BenchmarkList)
    async def list_benchmarks(
        request: Request,
        query: Annotated[str, Query(max_length=300, description="A name, or a part of one.", examples=["gpqa"])] = "",
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    ) -> Response:
        """List the benchmark that a name means, then others whose names hold it, by their number of scores."""
        return await lanes.store.answer(request, partial(_benchmarks, query.strip(), limit))

    @router.get("/capabilities")
    async def read_capabilities() -> Capabilities:
        """Give the keys that `overrides` takes, with their choices, and what else this server offers."""
        facts = [
            CorrectableFact(key=key, choices=list(_CHOICES.get(key, ())), hint=_HINTS.get(key, ""))
            for key in overrides.KEYS
        ]
        return Capabilities(facts=facts, llm=has_llm, most_pdf_bytes=MOST_PDF_BYTES)

    return router


def _benchmarks(query: str, limit: int) -> BenchmarkList:
    table = fit_store.current().known.table
    directory = table.directory
    records = Counter(table.texts("benchmark"))
    part = spelling_key(query)
    keys = [key for key, _ in records.most_common() if part in spelling_key(directory.name_of(key))]
    if meant := directory.find(query):
        keys.insert(0, meant.benchmark)
    listed = []
    for key in dict.fromkeys(keys):
        name = directory.name_of(key)
        # A name that means another benchmark, or several, would be of no use in a request.
        if (match := directory.find(name)) and match.benchmark == key:
            listed.append(ListedBenchmark(name=name, records=records[key]))
        if len(listed) == limit:
            break
    return BenchmarkList(benchmarks=listed)
