"""`precog scores`."""

from typing import Annotated

import typer

from precog.cli import output


def command(
    benchmark: Annotated[str, typer.Argument(help='The benchmark\'s name, such as "GPQA Diamond".')],
    models: Annotated[
        list[str] | None,
        typer.Option("--model", "-m", metavar="NAME", help="List only this model's scores. You can repeat it."),
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="List only the scores that were known before this date.")
    ] = None,
    as_json: output.Json = False,
) -> None:
    """List a benchmark's scores, both shipped and imported. With --json, each record is one line."""
    from precog.core.parsing.dates import parse_date
    from precog.corpus.benchmarks.scores import scores_on
    from precog.corpus.importers.store import working_corpus
    from precog.corpus.summary import exported

    limit = None if as_of is None else parse_date(as_of, first_day=True)
    found = scores_on(working_corpus(), benchmark, models or [], limit)
    output.warn(found.warnings)
    records = found.corpus.records
    if as_json:
        for line in exported(found.corpus):
            output.print_json(line)
    elif records:
        output.say(f"{found.name}. Scores: {len(records):,}. Models: {len({record.model for record in records}):,}.")
        output.say()
        rows = [
            [record.model, f"{record.score:.1f}", record.metric, record.shots, record.setup or None, record.date,
             record.source]
            for record in records
        ]  # fmt: skip
        output.table(["model", "score", "metric", "shots", "setup", "date", "source"], rows, "<><><<<")
