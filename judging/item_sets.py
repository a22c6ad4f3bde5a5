"""A data set that is ready to be judged: its items checked, its mode known and its prompts read."""

import hashlib
import itertools
from array import array
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from precog.core.errors import InputError, shown
from precog.judging.columns import AUTHORS, TEXTS
from precog.judging.items import Item, read_item
from precog.judging.label_files import Joined, join_labels
from precog.judging.literals import structured, verbatim
from precog.judging.modes import USUAL_CRITERIA, Mode, Part, mode_named
from precog.judging.options import letters_of
from precog.judging.oracle import check_answer
from precog.judging.prompts import PromptFile, Prompts, check_placeholders, read_prompt_file
from precog.judging.rubrics import rubric_for
from precog.judging.sources import Source
from precog.judging.spool import Spool
from precog.judging.sweep_file import DatasetSpec, ModeName, located

_ROWS_TO_INFER_FROM = 2000


@dataclass(eq=False)
class ItemSet:
    name: str
    description: str | None
    source: Source
    mode: Mode
    prompts: Prompts
    spool: Spool = field(default_factory=Spool)
    labelled: "array[int]" = field(default_factory=lambda: array("q"))
    """The places of the items that can be judged and have a label or a rating."""
    parts: int = 0
    digest: str = ""
    warnings: list[str] = field(default_factory=list)
    about_labels: list[str] = field(default_factory=list)
    """Warnings that matter only where an accuracy is wanted."""
    joined: Joined | None = None
    """Its `label_file`."""

    def __len__(self) -> int:
        return len(self.spool)

    def item(self, place: int) -> Item:
        return Item.restored(self.spool[place])

    def can_judge(self, item: Item) -> bool:
        return all(item.text(name) for name in self.mode.needs)


def read_item_set(spec: DatasetSpec, source: Source, folder: Path) -> ItemSet:
    own, (mode, warnings) = PromptFile(), _inferred_mode(spec, source)
    if spec.prompt:
        own = read_prompt_file(path := located(spec.prompt, folder))
        columns = {name for row in itertools.islice(source, _ROWS_TO_INFER_FROM) for name in row.values}
        answers = [name for field, name in spec.columns.items() if name and field not in (*TEXTS, *AUTHORS, "domain")]
        check_placeholders(own, columns, [*answers, *(mode.rubric.dimensions if mode.rubric else ())], path)
    prompts = Prompts.of(mode, own, spec, folder)
    if joined := join_labels(source, located(spec.label_file, folder), mode) if spec.label_file else None:
        source, warnings = joined.source, [*warnings, *joined.warnings]
    items = ItemSet(spec.label, spec.description or source.description, source, mode, prompts, joined=joined)
    digest, ids, gaps, extras = hashlib.sha256(repr(prompts).encode()), array("q"), Counter[str](), own.extra_columns()
    examples = {_content(shot.part) for shot in prompts.shots}
    asks, seen = ["question"] * prompts.shows("question"), 0
    for place, row in enumerate(source):
        item = read_item(row, place + 1, mode.rubric.dimensions if mode.rubric else (), extras)
        with row.blamed():
            if spec.labels == "oracle" and item.text("reference") and place not in source.labels:
                label = oracle_label(item)
                item = item._replace(label=None if label is None else str(label))
            parts = mode.parts(item)
        wanted = (*mode.needs, *mode.judged, *asks, *["response_2"] * bool(mode.rubric and item.text("question_2")))
        gaps.update(name for name in wanted if not item.text(name))
        seen += _content(parts[0]) in examples
        if items.can_judge(item) and any(part.target is not None for part in parts):
            items.labelled.append(place)
        items.parts += len(parts)
        ids.append(hash(item.id))
        digest.update(items.spool.append(item.stored()))
    _check_ids(items, np.frombuffer(ids, dtype=np.int64))
    for name, count in gaps.items():
        if count == len(items) and name != "question":
            fix = "name its column under `columns`" + (name == "response") * _TO_GET_RESPONSES
            raise InputError(f"{spec.path}: no row has a {name}; {fix}")
        fate = "they are counted, but not judged" if name in mode.needs else "it is shown as empty; see `columns`"
        warnings.append(f"{count:,} rows have no {name}; {fate}")
    if seen:
        warnings.append(f"{seen:,} rows are also among the examples, so the judge is shown their labels")
    if not items.labelled:
        other = next((name for name in source.row(0).values if name != "label" and "label" in name), None)
        hint = f"; to use its {other}, add `columns: {{label: {other}}}`" if other else ""
        hint = f"; fill in {spec.label_file}" if joined else hint
        items.about_labels.append(f"{items.name}: no row has a label, so there is no accuracy{hint}")
    items.digest, items.warnings = digest.hexdigest(), [f"{items.name}: {warning}" for warning in warnings]
    return items


_TO_GET_RESPONSES = ", list `students` in the sweep, or run `precog judge answer`"


def _content(part: Part) -> tuple[str | None, ...]:
    return tuple(map(part.fields.get, ("question", "response", "response_a", "evidence")))


def oracle_label(item: Item) -> bool | None:
    """Say whether the item's response gives one of its references. `None` means that the oracle can't tell."""
    references = item.references
    if item.choices and (stray := next((r for r in references if not letters_of(r, len(item.choices))), None)):
        raise InputError(f"the reference {shown(stray)} is none of the choices; give its letter or its text")

    def gives(wanted: str | list[str]) -> bool | None:
        return check_answer(wanted, item.text("response"), options=item.choices, question=item.text("question"))

    label = gives(references)
    if label is False and (other := _read_otherwise(item)) and gives(other):
        return None
    return label


def _read_otherwise(item: Item) -> str | list[str]:
    """A list may have been meant as one answer, and a text such as `[1, 2]` as several."""
    if item.other_references:
        return ", ".join(item.references) if item.choices else f"[{', '.join(item.references)}]"
    members = structured(item.text("reference"))
    return [*map(verbatim, members)] if isinstance(members, list) else []


def _check_ids(items: ItemSet, hashes: np.ndarray) -> None:
    order = np.argsort(hashes, kind="stable")
    for step in np.flatnonzero(np.diff(hashes[order]) == 0):
        first, second = (int(place) for place in order[step : step + 2])
        if (name := items.item(first).id) == items.item(second).id:
            raise InputError(
                f"{items.source.row(second).place}: the id {shown(name)} is used twice;"
                " make the ids distinct, or number the rows with `columns: {id: null}`"
            )


def _inferred_mode(spec: DatasetSpec, source: Source) -> tuple[Mode, list[str]]:
    places = range(0, len(source), 1 + len(source) // _ROWS_TO_INFER_FROM)
    sample = [read_item(source.row(place), 0, (), ()) for place in places]
    present = {name for item in sample for name in item.texts}
    ratings = [pair for item in sample for turn in item.ratings for pair in turn.items()]
    signs: dict[ModeName, object] = {
        "pairwise": "response_a" in present,
        "score": spec.rubric or (not spec.criteria and (ratings or "question_2" in present)),
        "criteria": spec.criteria or "criteria" in present,
        "evidence": "evidence" in present,
        "reference": "reference" in present,
    }
    name: ModeName = spec.mode or next((name for name, sign in signs.items() if sign), "criteria")
    rubric, warnings = spec.rubric if name == "score" else None, []
    if name == "score" and rubric is None:
        dimensions, values = list(dict(ratings)) or ["overall"], [value for _, value in ratings] or [1, 5]
        rubric, guessed = rubric_for(dimensions, min(values), max(values), "question_2" in present)
        if guessed:
            warnings.append(f"the scale was taken to be {rubric.scale[0]:g} to {rubric.scale[1]:g}; `rubric` sets it")
    if name == "criteria" and not signs["criteria"] and not spec.prompt:
        warnings.append(f"it has no reference, evidence or `criteria`, so the criterion is: {USUAL_CRITERIA}")
    if spec.labels == "oracle" and name != "reference":
        raise InputError(f"{spec.path}: the oracle labels only answers that have a reference; remove `labels`")
    return mode_named(name, spec.criteria, rubric), warnings
