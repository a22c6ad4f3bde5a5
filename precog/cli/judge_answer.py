"""`precog judge answer`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.llm_options import DryRun, MaxCalls

if TYPE_CHECKING:
    from precog.judging.answer_files import AnswerSummary


def command(
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="A table of questions, or a benchmark's name.")],
    models: Annotated[list[str], typer.Option("--model", metavar="ENGINE", help="The student. Repeatable.")],
    destination: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .jsonl, .csv, .xlsx or .parquet file.")
    ] = Path("answers.jsonl"),
    columns: Annotated[
        list[str] | None, typer.Option("--column", metavar="FIELD=COLUMN", help="Your name for a field. Repeatable.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the first questions.")] = None,
    max_tokens: Annotated[int, typer.Option(min=1, metavar="N", help="For each answer.")] = 1024,
    temperature: Annotated[float, typer.Option(min=0, max=2, metavar="T")] = 0.7,
    seed: Annotated[int, typer.Option(min=0, metavar="N")] = 0,
    api_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The environment variable that holds a server's key.")
    ] = None,
    dry_run: DryRun = False,
    max_calls: MaxCalls = None,
    as_json: output.Json = False,
) -> None:
    """Have a student model answer questions. The oracle labels each answer that has a reference."""
    from precog.cli.progress_bar import progress_bar
    from precog.engines.caller import Caller
    from precog.judging.answer_files import students_named, write_answers
    from precog.judging.answers import Answering

    students, mapping = students_named(models, api_key_env), output.pairs(columns, "--column", "question=prompt")
    with Caller(max_calls=max_calls, offline=dry_run) as caller, progress_bar() as progress:
        answering = Answering(caller, progress, seed, max_tokens, temperature, placeholders=dry_run)
        summary = write_answers(dataset, mapping, limit, students, answering, destination)
    output.print_json(summary.model_dump(mode="json")) if as_json else _show(summary)


def _show(summary: "AnswerSummary") -> None:
    if summary.path is None:
        output.say(
            f"{summary.rows:,} answers: {summary.calls:,} calls, about {summary.prompt_tokens:,} prompt tokens"
            f" and at most {summary.most_completion_tokens:,} reply tokens."
        )
        return
    output.say(f"Wrote {summary.rows:,} answers to {summary.path}; new calls: {summary.calls:,}.")
    if summary.labelled:
        output.say(f"The oracle finds {summary.right:,} of {summary.labelled:,} right.")
    if summary.cut_off or summary.too_long:
        output.say(f"Cut off: {summary.cut_off:,}. Too long to ask: {summary.too_long:,}. They have no label.")
