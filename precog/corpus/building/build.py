"""Rebuild the shipped tasks, records and catalogue from a scores folder and the committed curation."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from precog.core.errors import InputError
from precog.core.parsing.dates import parse_date
from precog.core.parsing.metrics import why_unusable
from precog.core.parsing.setups import read_setup
from precog.core.records import Model, Record, Task
from precog.core.tables.reading import Row
from precog.corpus import shipped
from precog.corpus.building.build_catalogue import build_catalogue, is_panel
from precog.corpus.building.offers import with_line_facts, with_offers
from precog.corpus.building.sources import ScoreSource, read_sources
from precog.corpus.models.catalogue import Catalogue

_FACTOR = {"0-1": 100.0, "0-100": 1.0}
_JUDGE_SETTING = re.compile(r"\b(?:strategy|budget|persona)=[\w+-]+")
_SOURCE_OF_OFFERS = "models-dev"
_SAME_SCORE = 0.051  # one source rounds to a tenth what another gives to a hundredth


class Curation:
    """The decisions in `data/curation`, which no source records."""

    def __init__(self, folder: Path) -> None:
        def read(name: str) -> Any:
            return json.loads((folder / f"{name}.json").read_bytes())

        families = read("families")
        self.merged = {other: family for family, others in families["merge"].items() for other in others}
        self.assigned: dict[str, str] = families["assign"]
        self.first_twin = {key: group[0] for group in read("same_tasks") for key in group}
        self.lower_is_better: dict[str, bool] = read("lower_is_better")
        self.left_out: dict[str, str] = read("left_out")
        self.sources: dict[str, dict[str, Any]] = read("sources")

    def task(self, key: str, row: Row) -> Task:
        """Make a task from a source's row, with the curated family and direction."""
        family = re.sub("[^a-z0-9]", "", row.required("family").lower())
        return Task(
            key=key,
            name=row.required("name"),
            family=self.assigned.get(key) or self.merged.get(family) or family,
            released=_date(row, "released"),
            modality=row.text("modality") or "text",
            lower_is_better=self.lower_is_better.get(key, row.flag("higher_is_better") is False),
        )


def build(scores_folder: Path, data: Path, output: Path, offers_folder: Path | None = None) -> shipped.SourceCounts:
    """Read the scores, the offers and `data/curation`; write tasks, records, catalogue and tally to `output`."""
    sources = read_sources(scores_folder)
    curation = Curation(data / "curation")
    bare_means_tuned = {name for name, source in curation.sources.items() if source.get("bare_names_are_tuned")}
    models, meaning = build_catalogue(sources, data / "curation" / "models.csv", bare_means_tuned)
    if offers_folder:
        priced = parse_date(curation.sources[_SOURCE_OF_OFFERS]["offers_read"])
        models = with_offers(models, offers_folder / "offers.csv", priced)
    models = with_line_facts(models, data / "curation" / "model_lines.csv")
    catalogue = Catalogue(models)
    tasks = {source.key(row): curation.task(source.key(row), row) for source in sources for row in source.tasks}
    left_out: Counter[str] = Counter()
    usable = []
    for source in sources:
        for row in source.scores:
            if reason := _why_left_out(source, row, curation):
                left_out[reason] += 1
                continue
            with row.blamed():
                usable.append((_record(source, row, meaning, catalogue, curation), row.required("model")))
            if source.key(row) not in tasks:
                raise InputError(f"{row.place}: its task is not in tasks.jsonl; add it there")
    records = list(_without_repeats(usable, tasks, catalogue.models, curation))
    left_out["a repeat of another record"] = len(usable) - len(records)
    tally = shipped.SourceCounts(
        rows_read=sum(len(source.scores) for source in sources), left_out=dict(left_out.most_common())
    )
    # A task whose every score repeats another's stays: its release date still dates its family.
    kept = [tasks[key] for key in sorted({record.task for record, _ in usable})]
    shipped.write(output, kept, records, models, tally)
    return tally


def _date(row: Row, column: str) -> date | None:
    return parse_date(text) if (text := row.text(column)) else None


def _why_left_out(source: ScoreSource, row: Row, curation: Curation) -> str | None:
    key = source.key(row)
    model = row.required("model")
    if reason := why_unusable(row.text("metric") or ""):
        return reason
    if row.text("scale") not in _FACTOR:
        return "no 0-100 form"
    if is_panel(model):
        return "a panel of several models"
    return curation.left_out.get(key) or curation.left_out.get(f"{key} {model}")


def _record(
    source: ScoreSource, row: Row, meaning: Mapping[tuple[str, str], str], catalogue: Catalogue, curation: Curation
) -> Record:
    # The source declares the scale, so a true 0.8% is never taken for a fraction.
    score = round((row.number("score") or 0.0) * _FACTOR[row.required("scale")], 4)
    if row.get("score") is None or not 0 <= score <= 100:
        raise InputError(f"the score {row.get('score')} is not on the scale {row.get('scale')}; mend either")
    spelling = row.required("model")
    prompting = row.text("prompting") or ""
    match = catalogue.find_despite_remarks(spelling)
    setup = read_setup(prompting, row.count("shots")).over(read_setup(match.effort if match else None))
    return Record(
        task=source.key(row),
        model=meaning[source.name, spelling],
        metric=row.text("metric") or "score",
        score=score,
        source=source.name,
        shots=setup.shots,
        setup="; ".join(setup.words() + _JUDGE_SETTING.findall(prompting)),
        date=_date(row, "reported"),
        address=row.text("url") or curation.sources.get(source.name, {}).get("address", ""),
    )


def _without_repeats(
    usable: Sequence[tuple[Record, str]],
    tasks: Mapping[str, Task],
    models: Mapping[str, Model],
    curation: Curation,
) -> Iterator[Record]:
    """Keep the earliest report of each result.

    Equal scores of one model are one result if they stand on twin tasks, or in one family in two sources that
    only quote others. Within a source that runs its own tests they are a coincidence, and all stay.
    """

    def quotes(record: Record) -> bool:
        return bool(curation.sources.get(record.source, {}).get("quotes_others"))

    def repeats(new: Record, new_spelling: str, old: Record, old_spelling: str) -> bool:
        if abs(new.score - old.score) > _SAME_SCORE or len({new.shots, old.shots} - {None}) > 1:
            return False
        twins = curation.first_twin.get(new.task, new.task) == curation.first_twin.get(old.task, old.task)
        if new.source != old.source:
            return new.model == old.model and (twins or (quotes(new) and quotes(old)))
        if new.model != old.model:  # one figure given for the base and the tuned build
            copies = bool(curation.sources.get(new.source, {}).get("copies_across_builds"))
            return copies and new.task == old.task and new.setup == old.setup
        same_row = (new, new_spelling) == (old, old_spelling)
        return same_row or (quotes(new) and twins and new.metric == old.metric)

    seen: dict[tuple[object, ...], list[tuple[Record, str]]] = defaultdict(list)
    for record, spelling in sorted(usable, key=lambda pair: (pair[0].date or date.max, not pair[0].setup)):
        model = models[record.model]
        builds_of_model = (model.line, model.size_b) if model.line and model.size_b else model.name
        rivals = seen[tasks[record.task].family, builds_of_model]
        if not any(repeats(record, spelling, *rival) for rival in rivals):
            rivals.append((record, spelling))
            yield record
