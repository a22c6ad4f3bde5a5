"""`precog ledger`."""

from typing import Annotated

import typer

from precog.cli import output

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    last: Annotated[int, typer.Option(min=0, metavar="N", help="How many entries to list. --json has all.")] = 20,
    as_json: output.Json = False,
) -> None:
    """Show the forecasts that were written down before their results, and how they fared."""
    if context.invoked_subcommand:
        return
    from precog.planning.track_record import track_record

    record = track_record()
    if as_json:
        output.print_json(record.model_dump(mode="json"))
        return
    rows = [
        [
            f"{entry.made:%Y-%m-%d}",
            entry.name,
            entry.model,
            entry.setup.replace("; persona=none", "").replace("; strategy=single", ""),
            f"{entry.score:.1f} [{entry.low:.0f}, {entry.high:.0f}]",
            "open" if entry.measured is None else f"{entry.measured:.1f}",
        ]
        for entry in record.entries[max(0, len(record.entries) - last) :]
    ]
    if rows:
        output.table(["made", "task", "model", "setup", "forecast", "measured"], rows, "<<<<>>")
        output.say()
    output.say(
        f"{record.settled:,} settled, {record.open:,} open." + " `precog judge run` adds some." * (not record.entries)
    )
    if record.mae is not None:
        pearson = "undefined" if record.pearson is None else f"{record.pearson:.2f}"
        output.say(f"MAE {record.mae:.1f}, Pearson {pearson}, coverage of the 80% intervals {record.coverage:.0%}.")


@app.command("to-corpus")
def to_corpus(as_json: output.Json = False) -> None:
    """Add the settled results to the corpus, as an import that can be removed."""
    from precog.planning.track_record import join_corpus

    report = join_corpus()
    if as_json:
        output.print_json(report.model_dump())
        return
    output.say(f"Imported as {report.name}: {report.added:,} new records, {report.already_there:,} already there.")
    for reason, count in report.left_out.items():
        output.say(f"Left out: {count:,} ({reason})")
    output.say("Run `precog fit` to use them in forecasts.")
