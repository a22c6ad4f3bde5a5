"""`precog serve`."""

import sys
from typing import Annotated

import typer

from precog.cli import output
from precog.cli.forecasting import llm_options
from precog.cli.options import DryRun


def command(
    context: typer.Context,
    host: Annotated[
        str, typer.Option("--host", metavar="H", help="Where to listen. Any address but loopback needs PRECOG_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option("--port", min=0, max=65535, metavar="P", help="Port 0 picks a free one.")] = 8000,
    allowed_hosts: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="A name by which others reach it, as a proxy's. Repeatable."),
    ] = None,
    llm: llm_options.Llm = None,
    retrieve: llm_options.Retrieve = False,
    dry_run: DryRun = False,
    as_json: output.Json = False,
) -> None:
    """Serve the HTTP API and the page, until Ctrl-C."""
    from precog.api import server
    from precog.api.language_model import LanguageModel
    from precog.forecasting.service import forecast

    access = server.access_for(host, allowed_hosts or [])
    with llm_options.llm_session_for(context) as llm_session:
        language_model = LanguageModel(llm_session.settings, retrieve) if llm_session else None
        if dry_run:
            output.progress("For one request about one model:")
            forecast(server.WARM_UP, ["GPT-4o"], forecaster="llm", llm=llm_session)
            return
        output.warn(llm_session.warnings if llm_session else [])
    with server.listen(host, port) as listener:
        server.serve(listener, access, language_model, lambda: _announce(server.address_of(listener), as_json))


def _announce(address: str, as_json: bool) -> None:
    if as_json:
        output.print_json({"address": address})
    else:
        output.say(f"Serving on {address}")
    sys.stdout.flush()
    output.progress("Open it in a browser. The API is described at /openapi.json. Ctrl-C stops it.")
