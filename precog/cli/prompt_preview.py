"""What a dry run shows of the prompts that students will get."""

from collections.abc import Mapping, Sequence

from precog.cli.output import say


def show_preview(prompt: Sequence[Mapping[str, str]], unshown_columns: Sequence[str]) -> None:
    """Print the first prompt turn by turn, and name the columns that no prompt shows."""
    say("The first prompt:")
    for turn in prompt:
        say(f"  [{turn['role']}]")
        for line in turn["content"].splitlines():
            say(f"    {line}".rstrip())
    if unshown_columns:
        say(f"Columns that no prompt shows: {', '.join(unshown_columns)}.")
    say()
