"""The user's own results: kept in the store, and joined to the shipped corpus."""

import hashlib
import itertools
from collections.abc import Mapping
from datetime import date
from pathlib import Path

from pydantic import BaseModel

from precog.core.errors import InputError, unknown_choice
from precog.core.records import IMPORTED, Record, Task
from precog.core.storage.store import store_path, transaction
from precog.corpus.corpus import Corpus, shipped_corpus
from precog.corpus.importers.cards import TaskMatcher, card_in, read_cards_file
from precog.corpus.importers.detect import read_source
from precog.corpus.importers.rereading import READER_VERSION, StoredResult, earlier_readings
from precog.corpus.importers.results import FoundResults, ImportedResult
from precog.corpus.importers.tabular import TableOptions
from precog.corpus.importers.twins import ShippedBenchmarks
from precog.corpus.models.catalogue import Catalogue


class ImportReport(BaseModel):
    """What one import stored, what it left out, and which of its tasks have no card."""

    name: str
    added: int
    already_there: int
    corrected: int = 0
    """How many records took the place of an earlier reading of the same figure."""
    without_card: int
    tasks_without_card: list[str]
    matched: dict[str, str]
    """The shipped task whose card each of these tasks took."""
    left_out: dict[str, int]
    warnings: list[str]


class Import(BaseModel):
    """A stored import: its name, where it came from, its date and its number of records."""

    name: str
    origin: str
    imported: date
    records: int


def import_results(
    source: str,
    *,
    name: str | None = None,
    cards: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    scale: str = "auto",
    split: str | None = None,
) -> ImportReport:
    """Store the results in a table, a log, a folder of logs or a data set, and say what was left out."""
    own_cards = read_cards_file(cards) if cards else {}
    found = read_source(source, TableOptions(columns or {}, scale, split, own_cards))
    if not found.results:
        reasons = "; ".join(f"{count} with {reason}" for reason, count in found.left_out.items())
        advice = f". {found.notes[0]}" if found.notes else ""
        raise InputError(f"{source}: no usable score ({reasons or 'it is empty'}); nothing was imported{advice}")
    origin = source if source.startswith("hf:") or source == "-" else str(Path(source).resolve())
    return store_results(found, origin, name, cards=own_cards)


def store_results(
    found: FoundResults,
    origin: str,
    name: str | None = None,
    *,
    cards: Mapping[str, str] | None = None,
    replacing: bool = False,
) -> ImportReport:
    """Store results as one import. With `replacing`, they take the place of all that the import held."""
    cards = cards or {}
    matcher = TaskMatcher(shipped_corpus().tasks.values())
    incoming = {result.fingerprint(): result for result in found.results}
    with transaction() as database:
        name = name or _free_name(origin, dict(database.execute("SELECT name, origin FROM imports")))
        rows = database.execute("SELECT import, fingerprint, result FROM imported_records ORDER BY rowid")
        stored = [StoredResult(owner, key, ImportedResult.model_validate_json(result)) for owner, key, result in rows]
        database.execute("INSERT OR IGNORE INTO imports VALUES (?, ?, ?)", (name, origin, str(date.today())))
        if replacing:
            database.execute("DELETE FROM imported_records WHERE import = ?", (name,))
        misread = [] if replacing else earlier_readings(stored, incoming, name)
        earlier = {key: old.result for old, key in misread} | {old.fingerprint: old.result for old in stored}
        results = {key: _completed(result, earlier.get(key), matcher, cards) for key, result in incoming.items()}
        database.executemany(
            "UPDATE OR REPLACE imported_records SET fingerprint = ?, result = ? WHERE import = ? AND fingerprint = ?",
            [(key, results[key].model_dump_json(), old.import_name, old.fingerprint) for old, key in misread],
        )
        database.executemany(
            "INSERT OR REPLACE INTO imported_records VALUES (?, ?, ?)",
            [(name, key, result.model_dump_json()) for key, result in results.items()],
        )
    left_out = dict(found.left_out)
    if repeats := len(found.results) - len(results):
        left_out["a repeat within this import"] = repeats
    bare = [result.task for result in results.values() if not result.description]
    added = len(results.keys() - earlier.keys())
    already_there = len(results.keys() & {old.fingerprint for old in stored})
    return ImportReport(
        name=name,
        added=added,
        already_there=already_there,
        corrected=len(results) - added - already_there,
        without_card=len(bare),
        tasks_without_card=sorted(set(bare)),
        matched={new.task: twin for new in results.values() if (twin := matcher.name_of_card(new.description))},
        left_out=left_out,
        warnings=list(dict.fromkeys(found.notes)),
    )


def _completed(
    result: ImportedResult, earlier: ImportedResult | None, matcher: TaskMatcher, cards: Mapping[str, str]
) -> ImportedResult:
    result = result.model_copy(update={"reader_version": READER_VERSION})
    if earlier and not result.description and not card_in(cards, result):
        # A card given earlier outlives an import without one.
        result.description = earlier.description
    return matcher.complete(result, cards)


def _free_name(origin: str, taken: Mapping[str, str]) -> str:
    """Name an import after its file, with a number if another file's import has that name."""
    stem = "stdin" if origin == "-" else Path(origin.removeprefix("hf:")).stem
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if taken.get(name, origin) == origin)


def list_imports() -> list[Import]:
    """Return the user's imports, oldest first."""
    if not store_path().exists():
        return []
    with transaction() as database:
        rows = database.execute(
            "SELECT name, origin, imported, (SELECT count(*) FROM imported_records WHERE import = name)"
            " FROM imports ORDER BY rowid"
        ).fetchall()
    return [Import(name=name, origin=origin, imported=day, records=count) for name, origin, day, count in rows]


def remove_import(name: str) -> Import:
    """Delete an import with its records, and return what it was."""
    imports = {entry.name: entry for entry in list_imports()}
    if name not in imports:
        raise unknown_choice("import", name, imports) if imports else InputError("nothing has been imported")
    with transaction() as database:
        database.execute("DELETE FROM imports WHERE name = ?", (name,))
    return imports[name]


def working_corpus(*, own_only: bool = False) -> Corpus:
    """Return the shipped corpus with the user's imports, or the imports alone. Either has the whole catalogue."""
    shipped = shipped_corpus()
    own = _as_corpus(_stored_results(), shipped)
    if own_only:
        if not own.records:
            raise InputError("nothing has been imported; run `precog corpus import FILE` first")
        return own
    if not own.records:
        return shipped

    def identity(record: Record, corpus: Corpus) -> object:
        return corpus.tasks[record.task].card, record.model, record.metric, record.score

    published = {identity(record, shipped) for record in shipped.described}
    return shipped.joined(own.where(lambda record: identity(record, own) not in published))


def _stored_results() -> list[tuple[str, ImportedResult]]:
    """Return each stored result once, after the name of the latest import that brought it."""
    if not store_path().exists():
        return []
    with transaction() as database:
        rows = database.execute("SELECT fingerprint, import, result FROM imported_records ORDER BY rowid")
        latest = {key: (name, result) for key, name, result in rows}
    return [(name, ImportedResult.model_validate_json(result)) for _, (name, result) in sorted(latest.items())]


def _as_corpus(results: list[tuple[str, ImportedResult]], shipped: Corpus) -> Corpus:
    catalogue = Catalogue(shipped.models.values())
    models = dict(shipped.models)
    # A family of the user's own dates from its first result; a published one keeps its own date, or none.
    published = {task.family for task in shipped.tasks.values()}
    dated = [(result.date, result.family) for _, result in results if result.date and result.family not in published]
    releases = {family: day for day, family in sorted(dated, reverse=True)}
    names = {result.model for _, result in results}
    matches = {name: catalogue.resolve(name) for name in names if catalogue.find(name)}
    tasks = {}
    records = []
    for source, result in results:
        match = matches.get(result.model)
        model = match.model.name if match else result.model
        if not match:
            stated = {"size_b": result.model_size_b, "kind": result.model_kind, "released": result.model_released}
            entry = models.get(model) or catalogue.describe(model)
            models[model] = entry.model_copy(update={fact: value for fact, value in stated.items() if value})
        # One name may stand for several subsets, told apart only by their descriptions.
        variant = hashlib.sha256(f"{result.description}{result.is_lower_better()}".encode()).hexdigest()[:6]
        key = f"own:{result.task}:{variant}"
        tasks[key] = Task(
            key,
            result.task,
            result.family or result.task,
            result.description,
            releases.get(result.family),
            lower_is_better=result.is_lower_better(),
        )
        setup = "; ".join(filter(None, [result.setup, f"thinking={match.effort}" if match and match.effort else ""]))
        records.append(
            Record(
                key, model, result.metric, result.score, IMPORTED + source, result.shots, setup, result.date,
                result.address,
            )
        )  # fmt: skip
    if tasks:
        benchmarks = ShippedBenchmarks(shipped.tasks.values())
        tasks = {key: benchmarks.with_its_benchmark(task) for key, task in tasks.items()}
    return Corpus(tasks, records, models)
