"""The flags that mean the same to `precog forecast` and `precog choose`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.core.errors import InputError

if TYPE_CHECKING:
    from precog.forecasting.description.given_ratings import Ratings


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
RatingsFile = Annotated[
    Path | None, option("--ratings", "FILE", "What the task demands: a JSON or YAML file such as {overall: 14}.")
]


def ratings_in(path: Path | None) -> "Ratings":
    """Return the checked ratings in the file that `--ratings` names, or none if it names no file."""
    if path is None:
        return {}
    from precog.core.io.files import read_text
    from precog.core.io.yaml_files import read_yaml
    from precog.forecasting.description.given_ratings import read_ratings

    # JSON may be indented with tabs, which YAML refuses.
    document = read_text(path) if path.suffix.lower() == ".json" else read_yaml(path)
    try:
        ratings = read_ratings(document)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not ratings:
        raise InputError(f"{path}: it holds no rating; give at least one scale, such as overall")
    return ratings
