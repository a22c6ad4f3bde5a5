"""`precog models`."""

from collections import Counter
from typing import Annotated

import typer

from precog.cli import output


def command(
    query: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="Show the model that this name means, and names that contain it."),
    ] = None,
    as_json: output.Json = False,
) -> None:
    """List the model catalogue. With --json, each model is one line."""
    from precog.corpus.importers.store import working_corpus
    from precog.corpus.models.catalogue import Catalogue
    from precog.corpus.models.search import models_called

    corpus = working_corpus()
    models = list(corpus.models.values())
    records = Counter(record.model for record in corpus.records)
    if query:
        catalogue = Catalogue(models)
        models = models_called(catalogue, query)
        if not models:
            close = ", ".join(catalogue.suggestions(query)) or "none"
            output.warn([f"no model is called {query!r}, but it would still get a forecast. Close names: {close}"])
    if as_json:
        for model in models:
            output.print_json(model.model_dump(mode="json") | {"records": records[model.name]})
    elif models:
        rows = []
        for model in models:
            size = model.size_b and f"{model.size_b:g}B"
            rows.append([model.name, model.maker, model.kind, size, model.released, records[model.name]])
        output.table(["model", "maker", "kind", "size", "released", "records"], rows, "<<<><>")
