"""Select the records of one benchmark."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date

from precog.core.errors import shown
from precog.core.parsing.setups import Setup, read_setup
from precog.core.records import Record
from precog.corpus.benchmarks.directory import BenchmarkMatch
from precog.corpus.benchmarks.listing import directory_of
from precog.corpus.corpus import Corpus
from precog.corpus.models.catalogue import Catalogue


@dataclass(frozen=True)
class BenchmarkScores:
    """A benchmark's usual name, its records with the best score first, and what was asked for but is not there."""

    name: str
    corpus: Corpus
    warnings: list[str]


def scores_on(corpus: Corpus, benchmark: str, models: Sequence[str] = (), as_of: date | None = None) -> BenchmarkScores:
    """Return the records of the benchmark with this name, for the named models or else for all.

    Where the name states a setup, as `MMLU (5-shot)` does, the records that state another are left out.
    """
    match = directory_of(corpus).resolve(benchmark)
    found = corpus.where(lambda record: _is_meant(record, corpus, match))
    if as_of:
        found = found.before(as_of)
    missing = f"no score on {match.name}" + (f" before {as_of}" if as_of else "")
    warnings = []
    if models:
        catalogue = Catalogue(corpus.models.values())
        scored = {record.model for record in found.records}
        wanted = set()
        for name in models:
            meant = catalogue.resolve(name)
            wanted.add(meant.model.name)
            if meant.near_miss:
                warnings.append(f"{shown(name)} was read as {meant.model.name}")
            if not meant.known:
                warnings.append(f"no model is called {shown(name)}; `precog models` lists them")
            elif meant.model.name not in scored:
                warnings.append(f"{meant.model.name} has {missing}; `precog forecast --benchmark` forecasts one")
        found = found.where(lambda record: record.model in wanted)
    elif not found.records:
        warnings.append(f"there is {missing}")

    def shortfall(record: Record) -> float:
        return record.score if corpus.tasks[record.task].lower_is_better else 100 - record.score

    return BenchmarkScores(match.name, replace(found, records=sorted(found.records, key=shortfall)), warnings)


def _is_meant(record: Record, corpus: Corpus, match: BenchmarkMatch) -> bool:
    if corpus.tasks[record.task].benchmark != match.benchmark or (match.tasks and record.task not in match.tasks):
        return False
    return _agree(match.setup, read_setup(record.setup, record.shots))


def _agree(asked: Setup, stated: Setup) -> bool:
    pairs = zip(asdict(asked).values(), asdict(stated).values(), strict=True)
    return all(None in (one, other) or one == other for one, other in pairs)
