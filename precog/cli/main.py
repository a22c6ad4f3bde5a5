"""The `precog` command."""

import io
import os
import sys
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any

import typer

from precog.cli import doctor, init, serve
from precog.cli.corpus import index, models, scores
from precog.cli.corpus import records as corpus
from precog.cli.force_option import add_force_option
from precog.cli.forecasting import evaluate, fit, forecast
from precog.cli.forecasting.llm_options import add_llm_options
from precog.cli.judge import answer as judge_answer
from precog.cli.judge import audit as judge_audit
from precog.cli.judge import bias as judge_bias
from precog.cli.judge import cascade as judge_cascade
from precog.cli.judge import correct as judge_correct
from precog.cli.judge import run as judge
from precog.cli.output import progress
from precog.cli.planning import choose, ledger, pilot, plan, stream
from precog.core.address_keys import without_keys
from precog.core.errors import PrecogError

_INTERRUPTED = 130
_COMMANDS_WITH_LLM = {"precog forecast", "precog evaluate", "precog fit", "precog serve", "precog stream"}

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command("forecast")(forecast.command)
app.command("choose")(choose.command)
app.command("plan")(plan.command)
app.command("pilot")(pilot.command)
app.command("init")(init.command)
app.command("serve")(serve.command)
app.command("evaluate")(evaluate.command)
app.command("fit")(fit.command)
app.command("models")(models.command)
app.command("scores")(scores.command)
app.command("stream")(stream.command)
app.command("doctor")(doctor.command)
judge.app.command("answer")(judge_answer.command)
judge.app.command("cascade")(judge_cascade.command)
judge.app.command("audit")(judge_audit.command)
judge.app.command("bias")(judge_bias.command)
judge.app.command("correct")(judge_correct.command)
app.add_typer(corpus.app, name="corpus")
app.add_typer(index.app, name="index")
app.add_typer(judge.app, name="judge")
app.add_typer(ledger.app, name="ledger")


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Forecast a model's score from a description of the evaluation."""
    if version:
        from importlib import metadata

        print(f"precog {metadata.version('precog-eval')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def commands_under(command: Any, name: str = "precog") -> Iterator[tuple[str, Any]]:
    """Yield a command and every command below it, each with its full name, such as `precog judge run`."""
    yield name, command
    for own_name, inner in getattr(command, "commands", {}).items():
        yield from commands_under(inner, f"{name} {own_name}")


@cache
def root_command() -> Any:
    """Return the `precog` command as Typer builds it, with the flags that several commands share added."""
    root = typer.main.get_command(app)
    for name, command in commands_under(root):
        # A list of commands would otherwise cut each summary short.
        command.short_help = command.help.split(". ")[0].rstrip(".") + "."
        if name in _COMMANDS_WITH_LLM:
            add_llm_options(command)
        add_force_option(command)
    return root


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status. A failure is one line, never a traceback."""
    try:
        status = root_command().main(arguments, prog_name="precog", standalone_mode=False)
        sys.stdout.flush()
        return int(status or 0)
    except PrecogError as error:
        progress(f"error: {error}")
        return error.exit_status
    except (typer.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except MemoryError:
        progress("error: out of memory; what was stored is intact, so free some, or split the input")
        return 1
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        progress(f"error: {error}; check the path, its permissions and the free space")
        return 1
    except Exception as error:
        # Typer has moved its usage errors between packages, so they are known by their shape.
        if not hasattr(error, "format_message"):
            raise
        path = getattr(getattr(error, "ctx", None), "command_path", "precog")
        progress(f"error: {without_keys(error.format_message()).rstrip('.')}; see `{path} --help`")
        return 2


def main() -> None:
    """Run the command that the process was started with, and exit with its status."""
    for channel in (sys.stdout, sys.stderr):
        if isinstance(channel, io.TextIOWrapper):
            channel.reconfigure(errors="backslashreplace")  # Not every terminal can show every name.
    status = run(sys.argv[1:])
    if status == _INTERRUPTED and sys.argv[1:2] != ["serve"]:
        progress("stopped; what was stored is kept, and the same command goes on from there")
    sys.exit(status)
