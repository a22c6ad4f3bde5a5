"""`precog init`."""

from pathlib import Path
from typing import Annotated

import typer

from precog.cli import output
from precog.core.errors import InputError, unknown_choice
from precog.core.io.files import write_whole
from precog.core.io.outputs import check_output, is_forced

# Each kind has a file in `starters/`, and a command to run on it next.
_STARTERS = {
    "description": ("description.txt", "precog forecast"),
    "plan": ("plan.yaml", "precog plan"),
    "sweep": ("sweep.yaml", "precog judge run --dry-run"),
    "gates": ("gates.yaml", "precog judge audit sweep.yaml --gates"),
}


def command(
    kind: Annotated[str, typer.Argument(metavar="KIND", help="Choose description, plan, sweep or gates.")] = "plan",
    destination: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to FILE, or to standard output with -.")
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Write a commented description, plan, sweep or audit's gates to start from."""
    if kind not in _STARTERS:
        raise unknown_choice("kind", kind, _STARTERS)
    name, next_step = _STARTERS[kind]
    path = destination or Path(name)
    text = (Path(__file__).parent / "starters" / name).read_text("utf-8")
    if str(path) == "-":
        if as_json:
            output.print_json({"text": text})
        else:
            print(text, end="")
        return
    if path.exists() and not is_forced():
        raise InputError(f"{path}: it exists, and was left as it is; give --output another name, or --force")
    check_output(path)
    write_whole(path, text.encode())
    if as_json:
        output.print_json({"path": str(path)})
    else:
        output.say(f"Wrote {path}. Edit it, then run: {next_step} {path}")
