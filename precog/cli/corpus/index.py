"""`precog index`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from precog.cli import output
from precog.cli.forecasting.llm_options import ExcludedFamilies, ExcludedSources
from precog.cli.planning.stream import Categories, Since, categories_in
from precog.core.errors import InputError, PrecogError

if TYPE_CHECKING:
    from precog.corpus.search import TaskHit
    from precog.retrieval.index import Added

_MOST_SOURCES = 20
app = typer.Typer(help="Keep and search the literature that a reasoning forecaster may read.", rich_markup_mode=None)


@app.command()
def add(
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help="A table with id, title, abstract or text, and published.")
    ] = None,
    from_arxiv: Annotated[
        bool, typer.Option("--arxiv", help="Add arXiv's abstracts, by default those of the last month.")
    ] = False,
    categories: Categories = None,
    since: Since = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Add papers up to this day.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Add at most this many papers from arXiv.")
    ] = None,
    embedder: Annotated[
        str | None, typer.Option(metavar="NAME", help="Embed a new index with onnx or a sentence-transformers model.")
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Add documents to the index. Those that it already holds are skipped, so the same command resumes."""
    from precog.retrieval.documents import read_documents
    from precog.retrieval.index import Index

    if from_arxiv == (file is not None) or (file and (categories or since or until or limit)):
        raise InputError("name a FILE or give --arxiv; --category, --since, --until and --limit go with --arxiv")
    if file is None:
        from precog.corpus.arxiv.harvest import harvest

        added, warnings = harvest(categories_in(categories), since, until, limit, embedder, output.progress)
        _show_added(added, 0, warnings, as_json)
        return
    read = read_documents(file)
    added = Index().add(read.documents, embedder, output.now_and_then())
    warnings = [f"left out {error}" for error in read.errors]
    if read.repeats:
        warnings.append(f"{read.repeats:,} rows repeat an id; the last row of each id was taken")
    if added.undated:
        warnings.append(f"{added.undated:,} documents have no `published` date, so they never pass a date limit")
    _show_added(added, len(read.errors), warnings, as_json)
    if read.errors:
        raise PrecogError(f"{len(read.errors):,} rows could not be read; mend them, and add the file again")


def _show_added(added: "Added", unreadable: int, warnings: list[str], as_json: bool) -> None:
    output.warn(warnings)
    if as_json:
        output.print_json(added.model_dump() | {"unreadable": unreadable, "warnings": warnings})
    else:
        output.say(f"Added {added.added:,}, replaced {added.replaced:,}, already there {added.already_there:,}.")


@app.command()
def search(
    query: Annotated[str, typer.Argument(metavar="QUERY")],
    before: Annotated[str | None, typer.Option(metavar="DATE", help="Find only what is dated before this day.")] = None,
    count: Annotated[int, typer.Option("-k", min=1, max=10**9, metavar="N", help="Show this many hits.")] = 5,
    in_corpus: Annotated[bool, typer.Option("--corpus", help="Search the corpus's measured results instead.")] = False,
    sources: ExcludedSources = None,
    families: ExcludedFamilies = None,
    as_json: output.Json = False,
) -> None:
    """Find the documents that are nearest in meaning to QUERY."""
    from precog.core.io.descriptions import check_description
    from precog.core.parsing.dates import parse_date
    from precog.retrieval.index import EMPTY_WARNING, Index
    from precog.retrieval.limits import Limits

    query = check_description(query, "QUERY")
    limit = None if before is None else parse_date(before, first_day=True)
    limits = Limits(limit, tuple(sources or ()), tuple(families or ()))
    empty = False
    if in_corpus:
        from precog.corpus.importers.store import working_corpus
        from precog.corpus.search import RecordSearch

        hits = [
            _with_results(hit) for hit in RecordSearch(working_corpus(), output.progress).search(query, count, limits)
        ]
    else:
        index = Index()
        hits = [hit.model_dump(mode="json") for hit in index.search(query, count, limits)]
        empty = index.is_empty
    if not hits:
        output.warn([EMPTY_WARNING if empty else "nothing passes these limits"])
    elif as_json:
        for hit in hits:
            output.print_json(hit)
    else:
        rows = [[f"{hit['similarity']:.2f}", hit["published"], hit["id"], _summary(hit)] for hit in hits]
        output.table(["similarity", "published", "id", "title"], rows, "><<<")


def _with_results(hit: "TaskHit") -> dict[str, Any]:
    results = [
        {
            "model": record.model,
            "metric": record.metric,
            "score": record.score,
            "date": record.date and str(record.date),
            "source": record.source,
        }
        for record in hit.records
    ]
    return {
        "id": hit.task.key,
        "title": hit.task.name,
        "published": hit.published and str(hit.published),
        "similarity": hit.similarity,
        "family": hit.task.family,
        "passage": hit.task.card,
        "results": results,
    }


def _summary(hit: dict[str, Any]) -> str:
    scores = [result["score"] for result in hit.get("results", [])]
    return str(hit["title"]) + (f" ({len(scores):,} scores, {min(scores):.0f} to {max(scores):.0f})" if scores else "")


@app.command()
def stats(as_json: output.Json = False) -> None:
    """Count what the index holds."""
    from precog.retrieval.index import EMPTY_WARNING, Index

    found = Index().stats()
    if not found.documents:
        output.warn([EMPTY_WARNING])
    if as_json:
        output.print_json(found.model_dump(mode="json"))
    elif found.documents:
        output.say(f"{found.documents:,} documents in {found.passages:,} passages, embedded by {found.embedder}.")
        span = f"Published from {found.oldest} to {found.newest}. " if found.oldest else ""
        output.say(f"{span}Undated: {found.undated:,}. Stored in {found.path}")
        if found.sources:
            rows = [[name, f"{count:,}"] for name, count in found.sources.items()]
            output.table(["source", "documents"], rows[:_MOST_SOURCES], "<>")
