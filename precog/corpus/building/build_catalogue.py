"""Group the sources' spellings into models, and gather each model's facts."""

import csv
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from precog.core.parsing.dates import parse_date
from precog.core.records import Model
from precog.core.tables.reading import Row
from precog.corpus.building.sources import ScoreSource
from precog.corpus.models.catalogue import Catalogue
from precog.corpus.models.names import parse_name

# A model counts as a mixture of experts only if less than this share of its parameters is active.
_LARGEST_ACTIVE_SHARE = 0.8


def is_panel(name: str) -> bool:
    """Say whether the name stands for several models that voted or debated."""
    return name.startswith(("majority_vote:", "debate:"))


def build_catalogue(
    sources: Sequence[ScoreSource], curated_file: Path, bare_means_tuned: Collection[str]
) -> tuple[list[Model], dict[tuple[str, str], str]]:
    """Return the catalogue, and the name of the model that each pair of a source and a spelling means.

    In the sources named in `bare_means_tuned`, `Llama-3-8B` is the tuned build, as it is in most papers.
    """
    models, curated_keys = _read_curated(curated_file)
    curated = Catalogue(models.values())
    meaning: dict[tuple[str, str], str] = {}
    facts: dict[str, list[Row]] = defaultdict(list)
    for source in sources:
        listed = {row.required("model"): row for row in source.models}
        scored = dict.fromkeys(row.required("model") for row in source.scores)
        for spelling in [name for name in listed | scored if not is_panel(name)]:
            key = _key(spelling)
            name = curated_keys.get((source.name, key)) or curated_keys.get(("", key))
            is_printed = source.name in bare_means_tuned
            find = curated.find_despite_remarks if is_printed else curated.find
            if name is None and (match := find(spelling)):
                name = match.model.name
            if name and is_printed and (tuned := curated.tuned_build(spelling, models[name])):
                name = tuned.model.name
            if name is None and spelling in scored:
                name = spelling.rsplit("/", 1)[-1]
                curated_keys["", key] = name
                models[name] = Model(name=name)
            if name is not None:
                meaning[source.name, spelling] = name
                if spelling in listed:
                    facts[name].append(listed[spelling])
    aliases = _aliases(meaning)
    built = [_with_facts(models[name], facts[name], aliases[name]) for name in set(meaning.values())]
    return sorted(built, key=lambda model: (model.name.casefold(), model.name)), meaning


def _key(spelling: str) -> str:
    return parse_name(spelling.split("#")[0]).key


def _read_curated(path: Path) -> tuple[dict[str, Model], dict[tuple[str, str], str]]:
    """Return the curated models, and their names by source and key.

    A spelling that is written `source=spelling` holds for that source alone. The others have an empty source.
    """
    models: dict[str, Model] = {}
    keys: dict[tuple[str, str], str] = {}
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            spellings = [spelling.rpartition("=") for spelling in row.pop("spellings").split(" | ")]
            stated = {column: value for column, value in row.items() if value}
            released = parse_date(stated["released"]) if "released" in stated else None
            aliases = [spelling for source, _, spelling in spellings if not source]
            models[row["name"]] = Model.model_validate(stated | {"released": released, "aliases": aliases})
            keys |= {(source, _key(spelling)): row["name"] for source, _, spelling in spellings}
    return models, keys


def _aliases(meaning: dict[tuple[str, str], str]) -> dict[str, list[str]]:
    """Return each model's other spellings. A contested spelling goes to the model that most sources mean by it."""

    def ballot(spelling: str) -> str:
        return spelling.casefold() if "/" in spelling else _key(spelling)

    votes: dict[str, Counter[str]] = defaultdict(Counter)
    cast = {(source, name, ballot(spelling)) for (source, spelling), name in meaning.items()}
    for _, name, contested in sorted(cast):
        votes[contested][name] += 1
    aliases: dict[str, list[str]] = defaultdict(list)
    for spelling, name in sorted({(spelling, name) for (_, spelling), name in meaning.items()}):
        if spelling != name and votes[ballot(spelling)].most_common(1)[0][0] == name:
            aliases[name].append(spelling)
    return aliases


def _with_facts(model: Model, rows: Sequence[Row], aliases: list[str]) -> Model:
    """Fill in what the curation leaves open. Of the sources' figures the median is kept, since some are typos."""

    def texts(column: str) -> list[str]:
        return sorted(value for row in rows if (value := row.text(column)))

    def commonest(column: str) -> str | None:
        return statistics.mode(texts(column)) if texts(column) else None

    def median(column: str) -> float | None:
        return statistics.median_low(map(float, texts(column))) if texts(column) else None

    parsed = parse_name(model.name)
    openness = [row.flag("open_weights") for row in rows if row.text("open_weights")]
    dates = [parse_date(text) for text in texts("released")]
    size = model.size_b or parsed.size_b or median("params_b")
    active = model.active_b or parsed.active_b or median("active_params_b")
    return Model.model_validate(
        model.model_dump()
        | {
            "maker": model.maker or commonest("org"),
            "kind": model.kind or commonest("kind"),
            "size_b": size,
            "active_b": active if size and active and active < _LARGEST_ACTIVE_SHARE * size else None,
            "released": model.released or (statistics.median_low(dates) if dates else None),
            "aliases": aliases,
            "open_weights": statistics.mode(openness) if openness else None,
        }
    )
