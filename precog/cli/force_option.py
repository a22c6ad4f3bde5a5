"""The `--force` flag, which every command that writes a file has."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from precog.core.io.outputs import forcing

Force = Annotated[bool, typer.Option("--force", help="Replace a file that precog didn't write, or that was edited.")]
# A command names its parameter for a file to write as one of these.
_OUTPUT_PARAMETERS = {"destination", "destinations", "export", "log", "plot", "report"}


def add_force_option(group: typer.Typer) -> None:
    """Give `--force` to each command of the group, and of the groups within it, that takes a file to write."""
    for command in group.registered_commands:
        if command.callback and _OUTPUT_PARAMETERS & inspect.signature(command.callback).parameters.keys():
            command.callback = _with_force(command.callback)
    for inner in group.registered_groups:
        if inner.typer_instance:
            add_force_option(inner.typer_instance)


def _with_force(command: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(command)
    def forceable(*, force: bool, **given: Any) -> Any:
        with forcing(force):
            return command(**given)

    flag = inspect.Parameter("force", inspect.Parameter.KEYWORD_ONLY, annotation=Force, default=False)
    parameters = [*inspect.signature(command).parameters.values(), flag]
    forceable.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    forceable.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return forceable
