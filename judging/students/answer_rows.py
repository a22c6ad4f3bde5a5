"""Put a student's answer into its question's row, without losing anything that the user wrote there."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from precog.core.tables.reading import Row, column_key
from precog.engines.protocol import Finish, Message, Reply
from precog.engines.thinking import without_thinking
from precog.judging.datasets.item_sets import oracle_label
from precog.judging.rows.items import Item, read_item
from precog.judging.rows.options import INDEX_FIELDS
from precog.judging.rows.sources import DatasetSource

_USUAL_ANSWER_TOKENS = 250
PLACEHOLDER = " ".join(["..."] * _USUAL_ANSWER_TOKENS)
"""In a dry run, it stands for an answer that is still to be asked for."""
_ABOUT_A_RESPONSE = (
    "response", "response_2", "student", "finish", "final_answer",
    "label", "labelled_by", "derived_label", "ratings", "ratings_2", "label_in_sample", "place_in_draw",
)  # fmt: skip
"""Columns that would be taken to describe the new answer, though they are about the one that the row had."""
_SET_ASIDE = "original_"


def set_aside(cells: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    """Return a row in which the columns with these keys have unused names, such as `original_label`."""
    taken = {column_key(name) for name in cells}
    kept = {}
    for name, cell in cells.items():
        if column_key(name) not in keys:
            kept[name] = cell
        elif cell not in (None, ""):
            spare = f"{_SET_ASIDE}{name}"
            while column_key(spare) in taken:
                spare = f"{_SET_ASIDE}{spare}"
            kept[spare] = cell
    return kept


def about_set_aside(names: Iterable[str], questions: DatasetSource) -> list[str]:
    """Return a note on the user's columns that have new names among these, the `names` of an output's columns."""
    own = {name for row in questions for name in row.original}
    renamed = [name for name in names if str(name).startswith(_SET_ASIDE) and name not in own]
    if not renamed:
        return []
    return [f"the output needs some of your columns' names, so yours are kept as {', '.join(renamed)}"]


def question_columns(row: Row, item: Item, source: DatasetSource) -> dict[str, Any]:
    """Return a question's row as it can stand beside a new answer, and be read without the source's mapping."""
    mapped = {name: row.values[column_key(name)] for name in source.columns}
    replaced = set(_ABOUT_A_RESPONSE)
    kept = {}
    for name, cell in row.original.items():
        key = column_key(name)
        if key != "id" and key not in mapped:
            kept[name] = cell
        elif source.columns.get(key) and cell != mapped[key]:  # the mapping gives this name to another column
            kept[name] = cell
            replaced.add(key)
    # A pilot's sample may have gathered references from other rows. An index would overrule them.
    has_gathered = item.references != read_item(row, 0, (), ()).references
    if has_gathered:
        replaced.update(INDEX_FIELDS)
    columns = {"id": item.id} | set_aside(kept, replaced)
    columns |= {name: cell for name, cell in mapped.items() if name not in ("id", *_ABOUT_A_RESPONSE)}
    # A few rows of indices may not tell where the counting starts, so the letters are written out.
    if has_gathered or (source.first_option is not None and item.choices and item.references):
        columns["reference"] = item.references if item.other_references else item.text("reference")
    if row.values.get("question") is None:  # it was part of the response that is about to be replaced
        columns["question"] = [turn._asdict() for turn in (*item.turns, Message("user", item.text("question")))]
    return columns


def answer_columns(item: Item, replies: Sequence[Reply], student: str) -> dict[str, Any]:
    """Return the columns that hold a student's replies to an item's turns, with the oracle's label."""
    texts = {
        name: without_thinking(reply.said) for name, reply in zip(("response", "response_2"), replies, strict=False)
    }
    finish: Finish = next((reply.finish for reply in replies if reply.finish != "stop"), "stop")
    label = _label(item._replace(texts=item.texts | texts), finish)
    return {**texts, "student": student, "finish": finish, "label": label}


def _label(answered: Item, finish: Finish) -> bool | None:
    """An answer that is cut off or empty is a miss. One that the oracle can't decide, or never came, has no label."""
    if not answered.text("reference") or finish not in ("stop", "length"):
        return None
    if finish == "length" or answered.text("response").strip() in ("", PLACEHOLDER):
        return False
    return oracle_label(answered)
