"""A paper goes in; records with masked descriptions and normalised scores come out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from precog.core.errors import shown
from precog.core.parsing.metrics import metric_kind
from precog.core.parsing.names import name_key
from precog.core.parsing.setups import SHOTS, read_setup
from precog.corpus.papers.abstracts import findings_in_abstract
from precog.corpus.papers.descriptions import Account, Describer, Lookup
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


@dataclass
class Extraction:
    paper: Paper
    records: list[PaperRecord] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def extract(paper: Paper, lookup: Lookup, assistant: "Assistant | None" = None) -> Extraction:
    benchmarks, result = Benchmarks(paper), Extraction(paper, warnings=list(paper.warnings))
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
    stated = [
        f for f in findings_in_abstract(paper, benchmarks) if (name_key(f.dataset), number_of(f.printed)) not in printed
    ]
    result.records += _records(stated, Table("abstract", "", []))
    _describe(result, benchmarks, lookup, assistant)
    return result


def _unread_cells(findings: Sequence[PaperFinding], table: Table) -> list[str]:
    """Return the cells that begin with a decimal, and stand in a column of scores, but hold no value."""
    columns = {finding.place[1] - 1 for finding in findings if finding.place}
    cells = dict.fromkeys(cell for row in table.grid for column, cell in enumerate(row) if column in columns)
    return [cell.text for cell in cells if re.match(r"\d+\.\d+(?![\dA-Za-z])", cell.text) and not values_in(cell.text)]


def _records(findings: Sequence[PaperFinding], table: Table) -> list[PaperRecord]:
    stated = {found[0] for found in SHOTS.finditer(table.caption.lower())}
    caption_shots = read_setup(stated.pop()).shots if len(stated) == 1 else None
    lower = bool(re.search(r"(?i)lower (?:\w+ )?(?:is|are) better", table.caption)) and "higher" not in table.caption
    records = []
    for finding, scale in zip(findings, scales_of(findings, table.caption), strict=True):
        setup, harm = ", ".join(finding.setup), metric_kind(finding.metric) == "harm rate"
        shots, (row, column) = read_setup(setup).shots, finding.place or (None, None)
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
                lower_is_better=(lower or harm) if finding.lower_is_better is None else finding.lower_is_better,
                runs_on=finding.runs_on,
                mark=finding.mark,
            )
        )
    return records


def _describe(result: Extraction, benchmarks: Benchmarks, lookup: Lookup, assistant: "Assistant | None") -> None:
    paper, records = result.paper, result.records
    names = {record.dataset for record in records if not record.mark} | {r.model for r in records if is_coined(r.model)}
    masker = Masker(paper, {*names, *benchmarks.mentioned, *filter(None, [benchmarks.introduced])})
    describer, printed = Describer(paper, benchmarks, masker, lookup), {record.printed for record in records}
    accounts = {key: describer.account(*key) for key in dict.fromkeys((r.dataset, r.subset or "") for r in records)}
    if assistant:
        datasets = list(dict.fromkeys(record.dataset for record in records if not record.mark))
        written = assistant.accounts(paper, datasets, describer, masker, result.warnings)
        accounts = {key: written.get(key[0], account) for key, account in accounts.items()}
    described: dict[object, Account | None] = {}
    for record in records:
        key = (record.dataset, record.subset or "", record.metric, record.lower_is_better, record.shots)
        if key not in described and (account := accounts[key[:2]]):
            text = f"{account.text} {describer.circumstances(*key)}".strip()
            if leaks := masker.leaks(text, printed):
                result.warnings.append(f"{paper.id}: the description of {record.dataset} was withheld for {leaks[0]}")
            described[key] = None if leaks else account._replace(text=text)
        record.description, record.described_from = described.get(key) or (None, None)
        task = describer.task_for(*key[:2])
        record.family, record.paper = task.family if task else name_key(record.dataset)[:60] or paper.id, paper.id
