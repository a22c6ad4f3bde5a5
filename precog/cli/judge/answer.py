"""`precog judge answer`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.judge.shared import engine_named, present
from precog.cli.options import DryRun, MaxCalls
from precog.cli.prompt_preview import show_preview

if TYPE_CHECKING:
    from precog.judging.students.answer_files import AnswerSummary


def command(
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="A table of questions, or a benchmark's name.")],
    models: Annotated[
        list[str], typer.Option("--model", metavar="ENGINE", help="Have this model answer. Repeat it for several.")
    ],
    destination: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write the answers to this .jsonl, .csv, .xlsx or .parquet file."
        ),
    ] = Path("answers.jsonl"),
    columns: Annotated[
        list[str] | None,
        typer.Option("--column", metavar="FIELD=COLUMN", help="Read a field from this column. It can be repeated."),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Ask a random sample of N questions. A larger sample keeps these."),
    ] = None,
    shuffle: Annotated[
        bool, typer.Option("--shuffle/--no-shuffle", help="With --no-shuffle, --limit takes the first rows.")
    ] = True,
    judge: Annotated[
        str | None,
        typer.Option(metavar="ENGINE", help="Have this judge label the answers that the oracle can't decide."),
    ] = None,
    max_tokens: Annotated[int, typer.Option(min=1, metavar="N", help="Let each answer have at most N tokens.")] = 1024,
    temperature: Annotated[
        float, typer.Option(min=0, max=2, metavar="T", help="Sample the answers at this temperature.")
    ] = 0.7,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="This seed fixes the sample and the answers.")] = 0,
    api_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read the student's key from this environment variable.")
    ] = None,
    judge_api_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read the judge's key from this environment variable.")
    ] = None,
    dry_run: DryRun = False,
    max_calls: MaxCalls = None,
    as_json: output.Json = False,
) -> None:
    """Have a student model answer questions. The oracle labels each answer that has a reference."""
    from precog.cli.progress_bar import progress_bar
    from precog.engines.calls.caller import Caller
    from precog.judging.config.sweep_file import DatasetSpec
    from precog.judging.rows.sources import open_source
    from precog.judging.students.answer_files import write_answers
    from precog.judging.students.answers import AnswerSettings
    from precog.judging.students.grading import Grader

    students = [engine_named("--model", model, api_key_env=api_key_env) for model in dict.fromkeys(models)]
    judging = None if judge is None else engine_named("--judge", judge, api_key_env=judge_api_key_env)
    spec = DatasetSpec(path=dataset, columns=dict(output.pairs(columns, "--column", "question=prompt")))
    with progress_bar() as progress, Caller(max_calls=max_calls, is_dry_run=dry_run, progress=progress) as caller:
        grader = Grader(caller, AnswerSettings(seed, max_tokens, temperature), judging)
        summary = write_answers(open_source(spec, Path(), limit, shuffle, seed), students, grader, destination)
    present(summary, as_json, _show)


def _show(summary: "AnswerSummary") -> None:
    if summary.path is None:
        show_preview(summary.prompt or [], summary.unshown_columns or [])
        output.say(
            f"{summary.rows:,} answers: {summary.calls:,} calls, about {summary.prompt_tokens:,} prompt tokens"
            f" and at most {summary.most_completion_tokens:,} reply tokens."
        )
        return
    output.say(f"Wrote {summary.rows:,} answers to {summary.path}; new calls: {summary.calls:,}.")
    if summary.labelled:
        by_judge = f" The judge gave {summary.judged:,} of these labels." if summary.judged else ""
        output.say(f"{summary.right:,} of {summary.labelled:,} labelled answers are right.{by_judge}")
    if summary.cut_off:
        output.say(f"Cut off: {summary.cut_off:,}. They count as misses; a higher --max-tokens may let them finish.")
    if summary.too_long:
        output.say(f"Too long to ask: {summary.too_long:,}. They have no label.")
    if summary.undecided:
        output.say(f"Undecided: {summary.undecided:,}. Their labels are empty; fill them in, or name a --judge.")
    unknown = summary.undecided + summary.too_long
    if summary.labelled and unknown:
        output.say(
            f"With those, {summary.right:,} to {summary.right + unknown:,} of {summary.labelled + unknown:,} are right."
        )
