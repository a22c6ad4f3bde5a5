"""The `--force` flag, which every command that writes a file has."""

from typing import Annotated, Any

import typer

from precog.cli.options import flags_of
from precog.core.io.outputs import forcing

Force = Annotated[bool, typer.Option("--force", help="Replace a file that precog didn't write, or that was edited.")]
# A command names its parameter for a file to write as one of these.
_OUTPUT_PARAMETERS = {"destination", "destinations", "export", "log", "plot", "report"}


def _force_flag(force: Force = False) -> None:
    """Declare the flag."""


def add_force_option(command: Any) -> None:
    """Give `--force` to a command that Typer has built, if the command takes a file to write."""
    if not any(parameter.name in _OUTPUT_PARAMETERS for parameter in command.params):
        return
    run = command.callback

    def run_with_force(force: bool, **arguments: Any) -> Any:
        with forcing(force):
            return run(**arguments)

    command.params += flags_of(_force_flag)
    command.callback = run_with_force
