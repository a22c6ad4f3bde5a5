"""`precog corpus`."""

from pathlib import Path
from typing import Annotated

import typer

from precog.cli import output
from precog.cli.corpus import papers

app = typer.Typer(help="Show the corpus, and add your own results to it.", rich_markup_mode=None)
app.command("extract")(papers.extract)
app.command("add")(papers.add)
_MOST_MATCHES = 15
_MOST_TASKS = 5
OwnOnly = Annotated[bool, typer.Option("--own-only", help="Print only the records that you imported.")]


@app.command()
def export(own_only: OwnOnly = False, as_json: output.Json = False) -> None:
    """Print every record as a line of JSON, with or without --json."""
    from precog.corpus.importers.store import working_corpus
    from precog.corpus.summary import exported

    for record in exported(working_corpus(own_only=own_only)):
        output.print_json(record)


@app.command()
def stats(as_json: output.Json = False) -> None:
    """Count records, cards, families and models, and the published rows that were left out."""
    from precog.corpus import summary
    from precog.corpus.importers.store import working_corpus

    counted = summary.stats(working_corpus())
    if as_json:
        output.print_json(counted.model_dump())
        return
    names = list(summary.CorpusCounts.model_fields)
    sources = {**counted.sources, "all": counted}
    rows = [[source, *(f"{getattr(counts, name):,}" for name in names)] for source, counts in sources.items()]
    header = ["source", "records", "with card", "undated", "tasks", "cards", "families", "with card", "models"]
    output.table(header, rows, "<" + ">" * len(names))
    output.say()
    output.say("Tasks: " + ", ".join(f"{count:,} {kind}" for kind, count in counted.tasks_by_modality.items()))
    output.say(f"Left out, of {counted.rows_read:,} published rows:")
    for reason, count in counted.left_out.items():
        output.say(f"  {count:>6,}  {reason}")


@app.command("import")
def import_(
    source: Annotated[
        str, typer.Argument(help="A long or wide table, an lm-eval or Inspect log, a folder of logs, or hf:OWNER/NAME.")
    ],
    cards: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Describe the tasks with this table of task and description."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option("--column", metavar="FIELD=COLUMN", help="Read a field from this column. You can repeat it."),
    ] = None,
    scale: Annotated[
        str, typer.Option(metavar="KIND", help="Read a table's scores as auto, percent or fraction.")
    ] = "auto",
    split: Annotated[str | None, typer.Option(metavar="NAME", help="Read only this split of a data set.")] = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Give the import this name.")] = None,
    as_json: output.Json = False,
) -> None:
    """Store your own results. `precog fit` then makes forecasts use them."""
    from precog.corpus.importers.store import import_results

    mapping = output.pairs(columns, "--column", "score=acc")
    report = import_results(source, name=name, cards=cards, columns=mapping, scale=scale, split=split)
    output.warn(report.warnings)
    if as_json:
        output.print_json(report.model_dump())
        return
    output.say(f"Imported as {report.name}: {report.added:,} new records, {report.already_there:,} already there.")
    if report.corrected:
        output.say(f"Corrected: {report.corrected:,} records that an earlier import read differently.")
    for reason, count in report.left_out.items():
        output.say(f"Left out: {count:,} ({reason})")
    for task, twin in list(report.matched.items())[:_MOST_MATCHES]:
        output.say(f"{task} has the card of {twin}; --cards FILE overrules that")
    if len(report.matched) > _MOST_MATCHES:
        output.say(f"{len(report.matched) - _MOST_MATCHES:,} more tasks have shipped cards, which --json lists")
    if tasks := report.tasks_without_card:
        listed = ", ".join(tasks[:_MOST_TASKS]) + (", ..." if len(tasks) > _MOST_TASKS else "")
        output.say(f"Without a card: {report.without_card:,} records of {len(tasks):,} tasks ({listed}).")
        output.say("They inform only the models' abilities until you describe their tasks with --cards FILE.")
    output.say("Run `precog fit` to use them in forecasts.")


@app.command()
def imports(as_json: output.Json = False) -> None:
    """List your imports. With --json, each import is one line."""
    from precog.corpus.importers.store import list_imports

    entries = list_imports()
    if as_json:
        for entry in entries:
            output.print_json(entry.model_dump(mode="json"))
    else:
        rows = [[entry.name, f"{entry.records:,}", entry.imported, entry.origin] for entry in entries]
        output.table(["name", "records", "imported", "from"], rows, "<><<")


@app.command()
def remove(
    name: Annotated[str, typer.Argument(help="The import's name, as `precog corpus imports` lists it.")],
    as_json: output.Json = False,
) -> None:
    """Remove an import. Records that another import also brought stay."""
    from precog.corpus.importers.store import remove_import

    removed = remove_import(name)
    if as_json:
        output.print_json(removed.model_dump(mode="json"))
    else:
        output.say(
            f"Removed {removed.name}: {removed.records:,} records. Run `precog fit` to drop them from forecasts."
        )
