"""The flags with which a command calls on a language model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from precog.cli import output
from precog.cli.options import DryRun, EngineSettings, MaxCalls, flags_of, show_estimate
from precog.core.errors import InputError

if TYPE_CHECKING:
    from precog.corpus.papers.assistant import Assistant
    from precog.forecasting.llm.session import LlmSession

Llm = Annotated[
    str | None,
    typer.Option("--llm", metavar="ENGINE", help="Ask this model: hf:MODEL, vllm:MODEL or openai:MODEL[@URL]."),
]
Asked = Annotated[
    str | None,
    typer.Option(metavar="WHAT", help="Ask for ratings of the description, for scores, or by default for both."),
]
Retrieve = Annotated[bool, typer.Option("--retrieve", help="Let the model search the index and the precedents.")]
Show = Annotated[
    str | None, typer.Option(metavar="WHAT", help="Show precedents, default or none. By default, the first two.")
]
Hits = Annotated[
    int | None,
    typer.Option(min=1, max=20, metavar="N", help="Give N precedents, and N results a search. By default, 4."),
]
Samples = Annotated[int | None, typer.Option(min=1, max=64, metavar="N", help="Pool N replies. By default, 1.")]
MaxTokens = Annotated[int | None, typer.Option(min=16, metavar="N", help="Allow N tokens a reply. By default, 8,192.")]
MaxSteps = Annotated[
    int | None, typer.Option(min=1, max=20, metavar="N", help="Allow N searches before a forecast. By default, 4.")
]
ExcludedSources = Annotated[
    list[str] | None,
    typer.Option("--exclude-source", metavar="NAME", help="Leave out a source, or a paper by its id. Repeatable."),
]
ExcludedFamilies = Annotated[
    list[str] | None,
    typer.Option("--exclude-family", metavar="NAME", help="Leave out a benchmark, and whatever names it. Repeatable."),
]
Cutoff = Annotated[
    str | None, typer.Option(metavar="DATE", help="Say where the model's knowledge ends. By default, at its release.")
]
Limit = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Ask the model about N records. By default, 200, or all of a FILE."),
]
_SETTINGS = (
    "ask",
    "show",
    "hits",
    "samples",
    "max_tokens",
    "max_steps",
    "exclude_sources",
    "exclude_families",
    "max_calls",
)
_NEED_A_MODEL = (*_SETTINGS, "engine_settings", "retrieve", "cutoff", "limit", "probe", "dry_run")


def _llm_flags(
    llm: Llm = None,
    engine_settings: EngineSettings = None,
    ask: Asked = None,
    retrieve: Retrieve = False,
    show: Show = None,
    hits: Hits = None,
    samples: Samples = None,
    max_tokens: MaxTokens = None,
    max_steps: MaxSteps = None,
    exclude_sources: ExcludedSources = None,
    exclude_families: ExcludedFamilies = None,
    dry_run: DryRun = False,
    max_calls: MaxCalls = None,
    as_json: output.Json = False,
) -> None:
    """Declare the flags that `llm_session_for` reads."""


def add_llm_options(command: Any) -> None:
    """Give the language model's flags to a command that Typer has built.

    The command's function names only those that it reads itself. `llm_session_for` reads them all from the context.
    """
    run = command.callback
    own_names = [parameter.name for parameter in command.params]
    flags = {flag.name: flag for flag in flags_of(_llm_flags)}
    command.params = [parameter for parameter in command.params if parameter.name not in flags] + list(flags.values())
    command.callback = lambda **arguments: run(**{name: arguments[name] for name in own_names})


def _given_flags(context: typer.Context) -> dict[str, Any]:
    """Return the flags that were given. With `--llm`, the key `engine` holds the engine and its options."""
    # A zero, as in `--max-calls 0`, counts as given.
    given = {name: value for name, value in context.params.items() if value not in (None, ()) and value is not False}
    if "llm" in given:
        options = output.pairs(given.get("engine_settings"), "--engine", "context=8192")
        return given | {"engine": {**options, "engine": given["llm"]}}
    for flag in context.command.params:
        if flag.name in _NEED_A_MODEL and flag.name in given:
            raise InputError(f"{flag.opts[0]} is for a language model; name one with --llm ENGINE")
    return given


@contextmanager
def llm_session_for(context: typer.Context) -> Iterator["LlmSession | None"]:
    """Open the session that the command's flags ask for, or give `None` without `--llm`.

    After a dry run, the estimate is printed when the block ends.
    """
    given = _given_flags(context)
    if "engine" not in given:
        yield None
        return
    from precog.forecasting.llm.session import open_llm_session

    settings = {name: given[name] for name in ("engine", *_SETTINGS) if name in given}
    with open_llm_session(settings, "retrieve" in given, output.now_and_then(), "dry_run" in given) as session:
        yield session
    if session.is_dry_run:
        output.warn(session.warnings)
        show_estimate(session.caller.estimate, "as_json" in given)


@contextmanager
def assistant_for(context: typer.Context, max_tokens: int) -> Iterator["Assistant | None"]:
    """Open the engine that `--llm` names as `llm_session_for` does, to help with reading papers."""
    given = _given_flags(context)
    if "engine" not in given:
        yield None
        return
    from precog.core.io.yaml_files import validated
    from precog.corpus.papers.assistant import Assistant
    from precog.engines.calls.caller import Caller
    from precog.engines.calls.progress import ProgressLines
    from precog.engines.spec import EngineSpec

    spec = validated(EngineSpec, given["engine"], "--llm")
    progress = ProgressLines(output.now_and_then())
    with Caller(max_calls=given.get("max_calls"), is_dry_run="dry_run" in given, progress=progress) as caller:
        yield Assistant(caller, spec, max_tokens)
    if caller.is_dry_run:
        show_estimate(caller.estimate, "as_json" in given)
