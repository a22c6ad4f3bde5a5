"""The flags that mean the same to `precog forecast` and `precog choose`."""

from typing import Annotated

import typer


def option(flag: str, metavar: str, text: str) -> object:
    """Return an option that takes a value, and shows no default in the help."""
    return typer.Option(flag, metavar=metavar, help=text, show_default=False)


Metric = Annotated[str | None, option("--metric", "NAME", "How answers are scored, such as F1 or pass@1.")]
Shots = Annotated[int | None, option("--shots", "N", "The number of examples in the prompt.")]
Setup = Annotated[str | None, option("--setup", "TEXT", "How models are run, such as 'cot, tools' or 'thinking=high'.")]
Overrides = Annotated[
    list[str] | None, option("--set", "KEY=VALUE", "Correct what was read, as in options=5. Repeatable.")
]
Known = Annotated[
    list[str] | None, option("--known", "MODEL=SCORE", "A score from 0 to 100 on this very task. Repeatable.")
]
Benchmark = Annotated[
    str | None, option("--benchmark", "NAME", "The known benchmark that the task is. FILE may then be left out.")
]
Like = Annotated[
    list[str] | None, option("--like", "NAME", "A known benchmark that the task is a variant of. Repeatable.")
]
