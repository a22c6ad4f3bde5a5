"""What a dry run shows of the prompts that would be sent."""

from collections.abc import Mapping, Sequence

from precog.cli.output import say


def show_prompt(title: str, prompt: Sequence[Mapping[str, str]]) -> None:
    """Print a prompt turn by turn, if there is one."""
    if prompt:
        say(title)
    for turn in prompt:
        say(f"  [{turn['role']}]")
        for line in turn["content"].splitlines():
            say(f"    {line}".rstrip())


def show_preview(prompt: Sequence[Mapping[str, str]], unshown_columns: Sequence[str]) -> None:
    """Print the first prompt, and name the columns that no prompt shows."""
    show_prompt("The first prompt:", prompt)
    if unshown_columns:
        say(f"Columns that no prompt shows: {', '.join(unshown_columns)}.")
    say()
