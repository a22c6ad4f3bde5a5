"""A paper's records as an import, named after the paper."""

import re
from datetime import date

from precog.core.parsing.arxiv_ids import arxiv_id
from precog.corpus.importers.results import FoundResults, ImportedResult
from precog.corpus.importers.store import ImportReport, store_results
from precog.corpus.papers.extraction import Extraction
from precog.corpus.papers.findings import PaperRecord
from precog.corpus.papers.paper import Paper


def as_result(record: PaperRecord, score: float, day: date | None) -> ImportedResult:
    method = record.model if record.runs_on else ""
    return ImportedResult(
        task=f"{record.dataset} ({record.subset})" if record.subset else record.dataset,
        model=record.runs_on or record.model,
        metric=record.metric,
        score=score,
        description=record.description,
        family=record.family,
        shots=record.shots,
        setup=", ".join(filter(None, [method, record.setup])),
        date=day,
        lower_is_better=record.lower_is_better,
        address=f"https://arxiv.org/abs/{record.paper}" if arxiv_id(record.paper or "") else "",
    )


def store_paper(extraction: Extraction, with_marked: bool) -> ImportReport:
    """Adding a paper again replaces what it brought before, so a new version counts nothing twice."""
    found, paper = FoundResults(notes=list(extraction.warnings)), extraction.paper
    for record in extraction.records:
        if record.mark and not with_marked:
            found.left_out[record.mark] += 1
        elif record.score is None:
            found.left_out["no 0-100 form"] += 1
        else:
            found.results.append(as_result(record, record.score, paper.date))
    if paper.date is None:
        found.notes.append(f"{paper.id} has no date, so its records never pass a date limit; --date gives it one")
    return store_results(found, f"the paper {paper.title or paper.id}", import_name(paper), replacing=True)


def import_name(paper: Paper) -> str:
    """Two files called main.tex are told apart by their titles."""
    return arxiv_id(paper.id or "") or "-".join([*re.findall(r"\w+", paper.title.lower())[:8], paper.id or ""])
