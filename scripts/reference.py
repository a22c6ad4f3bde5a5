"""Write docs/commands.md from the program itself: python scripts/reference.py"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from precog.cli.main import commands_under, root_command

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
_OPENING = """# Commands

`python scripts/reference.py` writes this page. With `--json`, standard output holds only JSON; progress and warnings go
to standard error. The exit status is 0 when done, 1 on a failure, 2 on bad input, and 130 after Ctrl-C.
"""


def commands() -> Iterator[tuple[str, Any]]:
    """Yield each command with its full name, but not the groups that only hold other commands."""
    for name, command in commands_under(root_command()):
        if command.params or not hasattr(command, "commands"):
            yield name, command


def _row(parameter: Any) -> str:
    is_option = parameter.param_type_name == "option"
    usage = ", ".join(parameter.opts) if is_option else parameter.metavar
    if is_option and not parameter.is_flag:
        usage += f" {parameter.metavar}"
    meaning = parameter.help or ""
    if parameter.default is not None and parameter.default is not False:
        meaning += f" By default, `{parameter.default}`."
    if is_option and parameter.required:
        meaning += " Required."
    cells = [cell.replace("|", "\\|") for cell in (f"`{usage}`", meaning.strip())]
    return f"| {' | '.join(cells)} |"


def page() -> str:
    """Return the text of the command reference."""
    sections = [_OPENING]
    for name, command in commands():
        rows = [_row(parameter) for parameter in command.params if "--json" not in parameter.opts]
        table = "\n".join(["", "| | |", "|---|---|", *rows, ""]) if rows else ""
        sections.append(f"## {name}\n\n{' '.join(command.help.split())}\n{table}")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page())
