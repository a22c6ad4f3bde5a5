"""`precog ledger`."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.core.errors import InputError, shown

if TYPE_CHECKING:
    from precog.core.storage.ledger import Entry
    from precog.planning.ledger.kinds import KindName, KindRecord

app = typer.Typer(rich_markup_mode=None)
_HASH_CHARACTERS = 16


@app.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    last: Annotated[int, typer.Option(min=0, metavar="N", help="List this many entries; --json lists all.")] = 20,
    kind: Annotated[
        str | None, typer.Option("--kind", metavar="KIND", help="Show only plans, pilots, judges or papers.")
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Show the forecasts that were written down before their results, and how they fared."""
    if context.invoked_subcommand:
        return
    from precog.planning.ledger.track_record import track_record

    record = track_record(kind)
    if as_json:
        output.print_json(record.model_dump(mode="json"))
        return
    listed = record.entries[max(0, len(record.entries) - last) :]
    if forecasts := [entry for entry in listed if not entry.rerun]:
        _show_entries(forecasts)
        output.say()
    if reruns := [entry for entry in listed if entry.rerun]:
        output.say("Reruns, forecast when most of the result was already stored:")
        _show_entries(reruns)
        output.say()
    if frozen := record.audits[max(0, len(record.audits) - last) :]:
        rows = [
            [
                f"{audit.frozen:%Y-%m-%d %H:%M}",
                audit.id,
                audit.judge,
                audit.dataset,
                audit.gates_hash[:_HASH_CHARACTERS],
            ]
            for audit in frozen
        ]
        output.table(["frozen (UTC)", "audit", "judge", "data set", "gates"], rows, "<<<<<")
        output.say()
    if record.settled:
        _show_kinds(record.kinds)
        output.say()
    hint = "" if record.entries else " `precog plan --commit` and `precog judge run` add some."
    output.say(f"{record.settled:,} settled, {record.open:,} open.{hint}")
    if record.reruns:
        output.say(f"Reruns, which are left out of the figures: {record.reruns:,}.")
    if record.mae is not None:
        pearson = "undefined" if record.pearson is None else f"{record.pearson:.2f}"
        output.say(f"MAE {record.mae:.1f}, Pearson {pearson}, coverage of the 80% intervals {record.coverage:.0%}.")
    if record.constant_mae is not None:
        output.say(f"The best constant, the median of these results, has an MAE of {record.constant_mae:.1f}.")


def _show_kinds(kinds: "Mapping[KindName, KindRecord]") -> None:
    def figure(value: float | None, form: str) -> str | None:
        return None if value is None else format(value, form)

    rows = [
        [
            name,
            f"{record.settled:,}",
            figure(record.mae, ".1f"),
            figure(record.constant_mae, ".1f"),
            figure(record.noise_mae, ".1f"),
            figure(record.pearson, ".2f"),
            figure(record.coverage, ".0%"),
            figure(record.coverage_with_noise, ".0%"),
        ]
        for name, record in kinds.items()
    ]
    header = ["kind", "settled", "MAE", "constant's MAE", "noise alone", "Pearson", "held", "held, given noise"]
    output.table(header, rows, "<>>>>>>>")


def _show_entries(entries: "Sequence[Entry]") -> None:
    rows = [
        [
            f"{entry.made:%Y-%m-%d}",
            entry.kind,
            entry.name,
            entry.model,
            entry.setup.replace("; persona=none", "").replace("; strategy=single", ""),
            f"{entry.score:.1f} [{entry.low:.0f}, {entry.high:.0f}]",
            "open" if entry.measured is None else f"{entry.measured:.1f}",
            entry.items,
            None if entry.measured is None else f"{entry.score - entry.measured:+.1f}",
        ]
        for entry in entries
    ]
    output.table(
        ["made", "kind", "task", "model", "setup", "forecast", "measured", "items", "error"], rows, "<<<<<>>>>"
    )


@app.command()
def settle(
    subject: Annotated[
        str,
        typer.Argument(
            metavar="EXPERIMENT|FILE", help="Its name in the plan, or a table with experiment, model, score and items."
        ),
    ],
    scores: Annotated[
        list[str] | None,
        typer.Argument(metavar="[MODEL=SCORE]...", help="What was measured: from 0 to 100, or K/N right."),
    ] = None,
    items: Annotated[int | None, typer.Option(min=1, metavar="N", help="How many items the scores rest on.")] = None,
    as_json: output.Json = False,
) -> None:
    """Give the results of experiments whose forecasts were committed. A later result corrects an earlier one."""
    from precog.core.io.yaml_files import validated
    from precog.planning.ledger.commitments import Measurement, read_measurements, read_result, settle_results

    if not scores and subject != "-" and not os.path.exists(subject):
        raise InputError(f"{shown(subject)} is no file, and no score follows it; write EXPERIMENT GPT-4o=61.5")
    measurements = [] if scores else read_measurements(subject)
    for model, score in output.pairs(scores, "the result", "GPT-4o=61.5", last=True).items():
        values = {"name": subject, "model": model, **read_result(score, items, model)}
        measurements.append(validated(Measurement, values, model))
    for measurement in measurements:
        measurement.items = measurement.items or items
    entries = settle_results(measurements)
    if as_json:
        output.print_json({"entries": [entry.model_dump(mode="json") for entry in entries]})
    else:
        _show_entries(entries)


@app.command("to-corpus")
def to_corpus(as_json: output.Json = False) -> None:
    """Add the settled results to the corpus, as an import that can be removed."""
    from precog.planning.ledger.track_record import join_corpus

    report = join_corpus()
    if as_json:
        output.print_json(report.model_dump())
        return
    output.say(f"Imported as {report.name}: {report.added:,} new records, {report.already_there:,} already there.")
    for reason, count in report.left_out.items():
        output.say(f"Left out: {count:,} ({reason})")
    output.say("Run `precog fit` to use them in forecasts.")
