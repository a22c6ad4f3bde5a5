"""Write docs/commands.md from the program itself: python scripts/reference.py"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from precog.cli.main import app

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
_OPENING = """# Commands

`python scripts/reference.py` writes this page. With `--json`, standard output holds only JSON; progress and warnings go
to standard error. The exit status is 0 when done, 1 on a failure, 2 on bad input, and 130 after Ctrl-C.
"""


def commands(command: Any = None, name: str = "precog") -> Iterator[tuple[str, Any]]:
    """Each that does something itself."""
    command = command or typer.main.get_command(app)
    if command.params or not hasattr(command, "commands"):
        yield name, command
    for own_name, own in getattr(command, "commands", {}).items():
        yield from commands(own, f"{name} {own_name}")


def _row(parameter: Any) -> str:
    takes_value = parameter.param_type_name == "option" and not parameter.is_flag
    names = ", ".join(parameter.opts) if parameter.param_type_name == "option" else ""
    written = f"{names} {parameter.metavar if takes_value or not names else ''}".strip()
    default = "" if parameter.default is None or parameter.default is False else f" By default, `{parameter.default}`."
    cells = (
        f"`{written}`",
        f"{parameter.help or ''}{default}{' Required.' * (parameter.required and bool(names))}".strip(),
    )
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def page() -> str:
    sections = [_OPENING]
    for name, command in commands():
        rows = [_row(parameter) for parameter in command.params if "--json" not in parameter.opts]
        table = "\n".join(["", "| | |", "|---|---|", *rows, ""]) if rows else ""
        sections.append(f"## {name}\n\n{' '.join(command.help.split())}\n{table}")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page())
