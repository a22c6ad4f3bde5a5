"""The flags with which a command calls on a language model."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from precog.cli import output
from precog.core.errors import InputError

if TYPE_CHECKING:
    from precog.engines.calls.asker import Asker, CallEstimate
    from precog.forecasting.llm.session import LlmSession

Llm = Annotated[str | None, typer.Option("--llm", metavar="ENGINE", help="hf:MODEL, vllm:MODEL or openai:MODEL[@URL].")]
EngineSettings = Annotated[
    list[str] | None,
    typer.Option("--engine", metavar="KEY=VALUE", help="A setting of it, such as api_key_env=LAB_KEY. Repeatable."),
]
Retrieve = Annotated[bool, typer.Option("--retrieve", help="Let it search the index and the precedents.")]
Show = Annotated[
    str | None, typer.Option("--show", metavar="WHAT", help="precedents, default or none. By default, the first two.")
]
Hits = Annotated[
    int | None, typer.Option("--hits", min=1, max=20, metavar="N", help="Precedents shown, and results a search: 4.")
]
Samples = Annotated[int | None, typer.Option("--samples", min=1, max=64, metavar="N", help="Replies to pool: 1.")]
MaxTokens = Annotated[int | None, typer.Option("--max-tokens", min=16, metavar="N", help="For each reply: 8,192.")]
MaxSteps = Annotated[
    int | None, typer.Option("--max-steps", min=1, max=20, metavar="N", help="Searches for each reply: 4.")
]
ExcludedSources = Annotated[
    list[str] | None, typer.Option("--exclude-source", metavar="NAME", help="A source or a paper's id. Repeatable.")
]
ExcludedFamilies = Annotated[
    list[str] | None,
    typer.Option("--exclude-family", metavar="NAME", help="A benchmark, and whatever names it. Repeatable."),
]
Cutoff = Annotated[
    str | None,
    typer.Option("--cutoff", metavar="DATE", help="Where the model's knowledge ends. By default, its release."),
]
Limit = Annotated[
    int | None, typer.Option("--limit", min=1, metavar="N", help="Records to ask it about: 200, or all of a FILE.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the calls and tokens that it needs, and call nothing.")]
MaxCalls = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="Stop after so many calls, retries included. Run again to go on.")
]
_SETTINGS = ("show", "hits", "samples", "max_tokens", "max_steps", "exclude_sources", "exclude_families", "max_calls")
_NEED_A_MODEL = (*_SETTINGS, "engine_settings", "retrieve", "cutoff", "limit", "probe", "dry_run")


_FLAGS = {
    "llm": Llm,
    "engine_settings": EngineSettings,
    "retrieve": Retrieve,
    "show": Show,
    "hits": Hits,
    "samples": Samples,
    "max_tokens": MaxTokens,
    "max_steps": MaxSteps,
    "exclude_sources": ExcludedSources,
    "exclude_families": ExcludedFamilies,
    "dry_run": DryRun,
    "max_calls": MaxCalls,
    "as_json": output.Json,
}


def with_llm_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags that `consultant_for` reads. The command names only those that it reads itself."""
    own = inspect.signature(command).parameters
    parameters = [parameter for name, parameter in own.items() if name not in _FLAGS] + [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, annotation=flag, default=False if get_args(flag)[0] is bool else None
        )
        for name, flag in _FLAGS.items()
    ]

    @functools.wraps(command)
    def flagged(**given: Any) -> None:
        command(**{name: given[name] for name in own})

    flagged.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flagged.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flagged


def _given(context: typer.Context) -> dict[str, Any]:
    """The flags that were given, with `engine` as a mapping of its settings."""
    given = {name: v for name, v in context.params.items() if v is not None and v is not False and v != ()}
    if "llm" in given:
        settings = output.pairs(given.get("engine_settings"), "--engine", "context=8192")
        return given | {"engine": {**settings, "engine": given["llm"]}}
    if idle := [p.opts[0] for p in context.command.params if p.name in _NEED_A_MODEL and p.name in given]:
        raise InputError(f"{idle[0]} is for a language model; name one with --llm ENGINE")
    return given


@contextmanager
def consultant_for(context: typer.Context) -> Iterator["LlmSession | None"]:
    """From whichever of these flags the command has. After a dry run it prints the estimate."""
    if "engine" not in (given := _given(context)):
        yield None
        return
    from precog.forecasting.llm.session import consulting

    settings = {name: given[name] for name in ("engine", *_SETTINGS) if name in given}
    with consulting(settings, "retrieve" in given, output.now_and_then(), "dry_run" in given) as consultant:
        yield consultant
    if consultant.is_dry_run:
        output.warn(consultant.warnings)
        show_estimate(consultant.asker.estimate, "as_json" in given)


@contextmanager
def asker_for(context: typer.Context) -> Iterator["Asker | None"]:
    """The same, for a model that doesn't forecast."""
    if "engine" not in (given := _given(context)):
        yield None
        return
    from precog.core.io.yaml_files import validated
    from precog.engines.calls.asker import Asker
    from precog.engines.calls.caller import Caller
    from precog.engines.spec import EngineSpec

    spec = validated(EngineSpec, given["engine"], "--llm")
    with Caller(max_calls=given.get("max_calls"), offline="dry_run" in given) as caller:
        asker = Asker(spec, caller, output.now_and_then())
        yield asker
    if asker.is_dry_run:
        show_estimate(asker.estimate, "as_json" in given)


def show_estimate(estimate: "CallEstimate", as_json: bool) -> None:
    if as_json:
        output.print_json(estimate.model_dump())
        return
    may_grow = estimate.most_calls > estimate.calls
    calls = f"{estimate.calls:,} calls{' to begin with' * may_grow}"
    output.say(f"{calls}, of about {estimate.prompt_tokens:,} prompt tokens in all.")
    output.say(
        f"At most {f'{estimate.most_calls:,} calls and ' * may_grow}{estimate.most_completion_tokens:,} reply tokens."
        f" Replies already stored: {estimate.cached:,}."
    )
