"""`precog judge answer`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.forecasting.llm_options import DryRun, MaxCalls
from precog.cli.prompt_preview import show_preview

if TYPE_CHECKING:
    from precog.judging.students.answer_files import AnswerSummary


def command(
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="A table of questions, or a benchmark's name.")],
    models: Annotated[list[str], typer.Option("--model", metavar="ENGINE", help="The student. Repeatable.")],
    destination: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .jsonl, .csv, .xlsx or .parquet file.")
    ] = Path("answers.jsonl"),
    columns: Annotated[
        list[str] | None, typer.Option("--column", metavar="FIELD=COLUMN", help="Your name for a field. Repeatable.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Ask a random sample, which a larger N keeps.")
    ] = None,
    shuffle: Annotated[
        bool, typer.Option("--shuffle/--no-shuffle", help="With --no-shuffle, --limit takes the first rows.")
    ] = True,
    judge: Annotated[
        str | None, typer.Option(metavar="ENGINE", help="It labels the answers that the oracle can't decide.")
    ] = None,
    max_tokens: Annotated[int, typer.Option(min=1, metavar="N", help="For each answer.")] = 1024,
    temperature: Annotated[float, typer.Option(min=0, max=2, metavar="T")] = 0.7,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="It fixes the sample and the answers.")] = 0,
    api_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The environment variable that holds a server's key.")
    ] = None,
    judge_api_key_env: Annotated[str | None, typer.Option(metavar="NAME", help="The same, for the judge.")] = None,
    dry_run: DryRun = False,
    max_calls: MaxCalls = None,
    as_json: output.Json = False,
) -> None:
    """Have a student model answer questions. The oracle labels each answer that has a reference."""
    from precog.cli.progress_bar import progress_bar
    from precog.engines.calls.caller import Caller
    from precog.judging.students.answer_files import Questions, engines_named, write_answers
    from precog.judging.students.answers import Answering
    from precog.judging.students.grading import Grader, verdict_tokens

    students = engines_named(models, api_key_env, "--model")
    judging = None if judge is None else engines_named([judge], judge_api_key_env, "--judge")[0]
    questions = Questions(dataset, output.pairs(columns, "--column", "question=prompt"), limit, shuffle)
    with Caller(max_calls=max_calls, offline=dry_run) as caller, progress_bar() as progress:
        answering = Answering(caller, progress, seed, max_tokens, temperature, placeholders=dry_run)
        grader = Grader(answering, judging, tokens=verdict_tokens(caller, judging))
        summary = write_answers(questions, students, grader, destination)
    output.warn(summary.warnings)
    output.print_json(summary.model_dump(mode="json")) if as_json else _show(summary)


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
    if summary.labelled and (unknown := summary.undecided + summary.too_long):
        output.say(
            f"With those, {summary.right:,} to {summary.right + unknown:,} of {summary.labelled + unknown:,} are right."
        )
