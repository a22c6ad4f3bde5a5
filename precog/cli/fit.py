"""`precog fit`."""

from pathlib import Path
from typing import Annotated

import typer

from precog.cli import output
from precog.core.errors import InputError


def command(
    destination: Annotated[
        Path | None, typer.Option("--output", metavar="FILE", help="Write here instead of under PRECOG_HOME.")
    ] = None,
    embedder: Annotated[str, typer.Option(metavar="NAME", help="onnx, or any sentence-transformers model.")] = "onnx",
    own_only: Annotated[bool, typer.Option("--own-only", help="Fit on your imports alone.")] = False,
    shipped_only: Annotated[bool, typer.Option("--shipped-only", help="Leave your imports out.")] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Delete your fit, and use the shipped one again.")] = False,
    as_json: output.Json = False,
) -> None:
    """Refit the forecasters on the shipped corpus and your imports. Later forecasts use the new fit."""
    from precog.forecasting import fit_store

    if own_only + shipped_only + reset > 1 or (reset and destination):
        raise InputError("--own-only, --shipped-only and --reset exclude each other, and --reset writes no file")
    if reset:
        fit_store.own_path().unlink(missing_ok=True)
        summary: dict[str, object] = {"path": str(fit_store.shipped_path())}
        line = "Forecasts now use the shipped fit. Your imports are kept."
    else:
        path = destination or fit_store.own_path()
        path = path / fit_store.own_path().name if path.is_dir() else path
        scope = "own" if own_only else "shipped" if shipped_only else "all"
        corpus = fit_store.refit(scope, embedder, path, output.progress)
        summary = {"path": str(path), "records": len(corpus.records), "scope": scope, "embedder": embedder}
        line = f"Fitted on {len(corpus.records):,} records; written to {path}"
    if as_json:
        output.print_json(summary)
    else:
        output.say(line)
