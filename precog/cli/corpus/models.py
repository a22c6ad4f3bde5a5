"""`precog models`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output

if TYPE_CHECKING:
    from precog.core.records import Model

_COLUMNS = ("model", "maker", "kind", "size", "released", "window", "inputs", "weights", "price")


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
        rows = [[*_facts(model), records[model.name]] for model in models]
        output.table([*_COLUMNS, "records"], rows, "<<<><><<>>")
        if days := sorted({str(model.priced) for model in models if model.priced}):
            print(f"Prices are US dollars for a million tokens in and out, from models.dev on {', '.join(days)}.")


def _facts(model: "Model") -> list[object]:
    """Return a cell for each of `_COLUMNS`."""
    size = model.size_b and f"{model.size_b:g}B"
    window = model.context_tokens and f"{model.context_tokens:,}"
    inputs = model.inputs and "+".join(model.inputs)
    weights = {True: "open", False: "closed", None: None}[model.open_weights]
    price = model.priced and f"{model.input_price:g} / {model.output_price:g}"
    return [model.name, model.maker, model.kind, size, model.released, window, inputs, weights, price]
