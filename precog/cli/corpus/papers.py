"""`precog corpus extract` and `precog corpus add`."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.forecasting import llm_options
from precog.cli.options import DryRun, EngineSettings, MaxCalls
from precog.core.errors import InputError, PrecogError

if TYPE_CHECKING:
    from precog.corpus.papers.extraction import Extraction
    from precog.corpus.papers.findings import PaperRecord

Papers = Annotated[
    list[str],
    typer.Argument(
        metavar="PAPER...", help="LaTeX (a file, a folder or a .tar.gz), HTML, Markdown, a PDF or an arXiv id."
    ),
]
Marked = Annotated[bool, typer.Option("--all", help="Keep ablations, human rows and fine-tuned systems too.")]
_DEFAULT_MAX_TOKENS = 8192


def _read_each(context: typer.Context, use: Callable[["Extraction"], None]) -> None:
    """Pass each paper that the command names to `use`. One that can't be read doesn't stop the others."""
    from precog.corpus.arxiv.client import Denied, Unavailable
    from precog.corpus.papers.loader import PaperLoader, each_paper

    names = each_paper(context.params["papers"])
    failures = 0
    max_tokens = context.params["max_tokens"] or _DEFAULT_MAX_TOKENS
    with (
        llm_options.assistant_for(context, max_tokens) as assistant,
        closing(PaperLoader(output.progress, assistant)) as loader,
    ):
        for name in names:
            try:
                extraction = loader.named(name)
            except (InputError, Unavailable) as error:
                if len(names) == 1 or isinstance(error, Denied):
                    raise
                output.progress(f"error: {error}")
                failures += 1
                continue
            if not (assistant and assistant.caller.is_dry_run):
                use(extraction)
    if failures:
        raise PrecogError(f"{failures:,} of {len(names):,} papers could not be read; the others were")


def extract(
    context: typer.Context,
    papers: Papers,
    with_marked: Marked = False,
    llm: llm_options.Llm = None,
    engine_settings: EngineSettings = None,
    max_tokens: llm_options.MaxTokens = None,
    dry_run: DryRun = False,
    max_calls: MaxCalls = None,
    as_json: output.Json = False,
) -> None:
    """Print a paper's scores, each with a masked description of its task. Nothing is stored."""

    def show(extraction: "Extraction") -> None:
        name = extraction.paper.id
        records = [record for record in extraction.records if with_marked or not record.mark]
        marks = Counter(record.mark for record in extraction.records if record.mark and not with_marked)
        left_out = ", ".join(f"{mark}: {count:,}" for mark, count in marks.items())
        output.warn(extraction.warnings)
        if not records:
            output.warn([f"{name}: no language model's score was found"])
        if as_json:
            for record in records:
                output.print_json(record.model_dump())
        elif records:
            _show_records(records)
        if marks:
            output.progress(f"{name}: left out, unless you pass --all: {left_out}")

    _read_each(context, show)


def _show_records(records: "list[PaperRecord]") -> None:
    rows = [
        [
            record.table[:24] + (" (headline)" if record.headline else ""),
            record.model,
            record.dataset[:30] + (f" ({record.subset[:40]})" if record.subset else ""),
            record.metric,
            record.printed,
            None if record.score is None else f"{record.score:g}",
            "; ".join(filter(None, [record.setup[:50], record.mark, *record.doubts, record.reason])),
        ]
        for record in records
    ]
    output.table(["table", "model", "data set", "metric", "printed", "score", ""], rows, "<<<<>><")
    headline_first = sorted(records, key=lambda record: not record.headline)
    for dataset, description in {record.dataset: record.description for record in reversed(headline_first)}.items():
        output.say()
        output.say(f"{dataset}: {description or 'the paper says too little for a description.'}")


def add(
    context: typer.Context,
    papers: Papers,
    with_marked: Marked = False,
    with_doubtful: Annotated[bool, typer.Option("--doubtful", help="Keep records that are not sure too.")] = False,
    day: Annotated[
        str | None, typer.Option("--date", metavar="DATE", help="Use this date for a paper that has none.")
    ] = None,
    llm: llm_options.Llm = None,
    engine_settings: EngineSettings = None,
    max_tokens: llm_options.MaxTokens = None,
    dry_run: DryRun = False,
    max_calls: MaxCalls = None,
    as_json: output.Json = False,
) -> None:
    """Store a paper's scores as an import. `precog fit` then makes forecasts use them."""
    from precog.core.parsing.dates import parse_date
    from precog.corpus.papers.storing import store_paper

    stated = None if day is None else parse_date(day)

    def store(extraction: "Extraction") -> None:
        extraction.paper.date = extraction.paper.date or stated
        report = store_paper(extraction, with_marked, with_doubtful)
        output.warn(report.warnings)
        if as_json:
            output.print_json(report.model_dump())
            return
        left_out = "".join(f"; {count:,} left out ({reason})" for reason, count in report.left_out.items())
        output.say(
            f"{report.name}: {report.added:,} new records, {report.already_there:,} already there,"
            f" {report.without_card:,} without a description{left_out}."
        )
        if not (with_doubtful or with_marked) and any(
            not record.mark and record.doubts for record in extraction.records
        ):
            output.say("Look over the doubtful records with `precog corpus extract`; --doubtful adds them.")

    _read_each(context, store)
    if not (as_json or dry_run):
        output.say("Run `precog fit` to use them in forecasts.")
