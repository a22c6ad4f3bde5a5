"""Turn a paper into records, each with a score from 0 to 100 and a masked description of its task."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from precog.core.errors import shown
from precog.core.parsing.metrics import metric_kind
from precog.core.parsing.names import name_key
from precog.core.parsing.setups import SHOTS, read_setup
from precog.corpus.papers.abstracts import findings_in_abstract
from precog.corpus.papers.descriptions import Describer, Description, Lookup
from precog.corpus.papers.findings import PaperFinding, PaperRecord
from precog.corpus.papers.names.benchmarks import Benchmarks
from precog.corpus.papers.names.lexicon import is_coined
from precog.corpus.papers.names.masking import Masker
from precog.corpus.papers.paper import MOST_TABLES, Paper, Table
from precog.corpus.papers.tables.reader import TableReader
from precog.corpus.papers.tables.scales import scales_of
from precog.corpus.papers.tables.values import number_of, values_in

if TYPE_CHECKING:
    from precog.corpus.papers.assistant import Assistant

_LONGEST_FAMILY = 60
_LOWER_IS_BETTER = re.compile(r"(?i)lower (?:\w+ )?(?:is|are) better")


@dataclass
class Extraction:
    """A paper, the records that were read from it, and warnings about what could not be read."""

    paper: Paper
    records: list[PaperRecord] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def extract(paper: Paper, lookup: Lookup, assistant: "Assistant | None" = None) -> Extraction:
    """Read the scores in a paper's tables and abstract, and describe their tasks.

    `lookup` finds the abstracts of cited data sets. An `assistant` settles unclear tables and words the
    descriptions.
    """
    benchmarks = Benchmarks(paper)
    result = Extraction(paper, warnings=list(paper.warnings))
    tables = [table for table in paper.tables[:MOST_TABLES] if table.grid]
    if len(tables) < len(paper.tables):
        result.warnings.append(f"{paper.id}: some tables were not read: too large, or past the {MOST_TABLES}th")
    readers = [TableReader(paper, table, benchmarks) for table in tables]
    found = [reader.findings() for reader in readers]
    if assistant:
        found = assistant.settled(paper, readers, found, result.warnings)
    for table, own in zip(tables, found, strict=True):
        result.records += _records(own, table)
        if unread := _unread_cells(own, table):
            result.warnings.append(
                f"{paper.id}: {table.name} has cells that look like scores but were not read ({len(unread)}, such as"
                f" {shown(unread[0])}); import those from a table of your own"
            )
    printed = {(name_key(record.dataset), number_of(record.printed)) for record in result.records}
    stated = findings_in_abstract(paper, benchmarks)
    new = [finding for finding in stated if (name_key(finding.dataset), number_of(finding.printed)) not in printed]
    result.records += _records(new, Table("abstract", "", []))
    _describe(result, benchmarks, lookup, assistant)
    return result


def _unread_cells(findings: Sequence[PaperFinding], table: Table) -> list[str]:
    """Return the cells that begin with a decimal, and stand in a column of scores, but hold no value."""
    columns = {finding.place[1] - 1 for finding in findings if finding.place}
    cells = dict.fromkeys(cell for row in table.grid for column, cell in enumerate(row) if column in columns)
    return [cell.text for cell in cells if re.match(r"\d+\.\d+(?![\dA-Za-z])", cell.text) and not values_in(cell.text)]


def _records(findings: Sequence[PaperFinding], table: Table) -> list[PaperRecord]:
    """Give one table's findings their scale, their shots and their direction."""
    stated = {found[0] for found in SHOTS.finditer(table.caption.lower())}
    caption_shots = read_setup(stated.pop()).shots if len(stated) == 1 else None
    caption_says_lower = bool(_LOWER_IS_BETTER.search(table.caption)) and "higher" not in table.caption
    records = []
    for finding, scale in zip(findings, scales_of(findings, table.caption), strict=True):
        setup = ", ".join(finding.setup)
        is_harm_rate = metric_kind(finding.metric) == "harm rate"
        shots = read_setup(setup).shots
        row, column = finding.place or (None, None)
        lower_is_better = finding.lower_is_better
        if lower_is_better is None:
            lower_is_better = caption_says_lower or is_harm_rate
        records.append(
            PaperRecord(
                model=finding.model,
                dataset=finding.dataset,
                subset=finding.subset or None,
                metric=finding.metric,
                printed=finding.printed,
                score=None if scale.factor is None else round(number_of(finding.printed) * scale.factor, 6),
                reason=scale.reason,
                table=table.name,
                label=table.label or None,
                row=row,
                column=column,
                cell=finding.cell,
                shots=caption_shots if shots is None else shots,
                setup=setup,
                lower_is_better=lower_is_better,
                runs_on=finding.runs_on,
                mark=finding.mark,
            )
        )
    return records


def _describe(result: Extraction, benchmarks: Benchmarks, lookup: Lookup, assistant: "Assistant | None") -> None:
    """Give each record its description, family and paper. A description that still leaks is withheld."""
    paper = result.paper
    records = result.records
    datasets = list(dict.fromkeys(record.dataset for record in records if not record.mark))
    systems = [record.model for record in records if is_coined(record.model)]
    masker = Masker(paper, filter(None, [*datasets, *systems, *benchmarks.mentioned, benchmarks.introduced]))
    describer = Describer(paper, benchmarks, masker, lookup)
    written = assistant.descriptions(paper, datasets, describer, masker, result.warnings) if assistant else {}
    printed = {record.printed for record in records}

    @cache
    def described(
        dataset: str, subset: str, metric: str, is_lower_better: bool, shots: int | None
    ) -> Description | None:
        description = written.get(dataset) or describer.describe(dataset, subset)
        if description is None:
            return None
        text = f"{description.text} {describer.circumstances(dataset, subset, metric, is_lower_better, shots)}".strip()
        if leaks := masker.leaks(text, printed):
            result.warnings.append(f"{paper.id}: the description of {dataset} was withheld for {leaks[0]}")
            return None
        return description._replace(text=text)

    for record in records:
        subset = record.subset or ""
        if description := described(record.dataset, subset, record.metric, record.lower_is_better, record.shots):
            record.description, record.described_from = description
        task = describer.task_for(record.dataset, subset)
        record.family = task.family if task else name_key(record.dataset)[:_LONGEST_FAMILY] or paper.id
        record.paper = paper.id
