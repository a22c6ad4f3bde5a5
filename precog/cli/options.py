"""The flags that every command that calls an engine has, and the way to give many commands one set of flags."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from precog.cli import output

if TYPE_CHECKING:
    from precog.engines.calls.usage import CallEstimate

EngineSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--engine", metavar="KEY=VALUE", help="Set an engine's option, as in api_key_env=LAB_KEY. Repeatable."
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Print the calls and tokens that are needed, and call nothing.")
]
MaxCalls = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="Stop after so many calls, retries included. Run again to go on.")
]


def flags_of(declaration: Callable[..., None]) -> list[Any]:
    """Return the flags that Typer makes of a function's parameters, so that they can be added to other commands."""
    holder = typer.Typer(add_completion=False)
    holder.command()(declaration)
    return list(typer.main.get_command(holder).params)


def show_estimate(estimate: "CallEstimate", as_json: bool) -> None:
    """Print what a dry run found still to be asked."""
    if as_json:
        output.print_json(estimate.model_dump())
        return
    calls = f"{estimate.calls:,} calls"
    at_most = f"{estimate.most_completion_tokens:,} reply tokens"
    if estimate.most_calls > estimate.calls:
        calls += " to begin with"
        at_most = f"{estimate.most_calls:,} calls and {at_most}"
    output.say(f"{calls}, of about {estimate.prompt_tokens:,} prompt tokens in all.")
    output.say(f"At most {at_most}. Replies already stored: {estimate.cached:,}.")
