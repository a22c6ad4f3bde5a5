"""Take back a guess about a column where the data set's prompt, or the column's values, speak against it."""

import re
from collections.abc import Collection
from dataclasses import replace

from precog.core.errors import InputError
from precog.judging.config.sweep_file import DatasetSpec
from precog.judging.prompting.modes import TRUTHS, side_named
from precog.judging.prompting.prompts import PromptFile
from precog.judging.rows.chats import is_closing_remark, read_chat
from precog.judging.rows.columns import COMPANIONS, UNSPLIT_OPTIONS
from precog.judging.rows.items import Item, read_item
from precog.judging.rows.sources import DatasetSource

_NAMES_AN_ANSWER = re.compile(r"answer|reference|output|response")


def hiding(source: DatasetSource, fields: Collection[str]) -> DatasetSource:
    """Return the source without these fields."""
    return replace(source, columns=source.columns | dict.fromkeys(fields))


def with_chat_logs(source: DatasetSource) -> DatasetSource:
    """Mark a source whose conversations are logs to be judged. They are questions if most end in a request."""
    chats = [chat for place in source.spread() if (chat := read_chat(source.row(place).values.get("question")))]
    has_replies = any(chat.reply is not None for chat in chats)
    closed = sum(is_closing_remark(chat.question) for chat in chats)
    return replace(source, has_chat_logs=has_replies or closed > len(chats) / 2)


def fitted_to_prompt(source: DatasetSource, own: PromptFile, spec: DatasetSpec) -> DatasetSource:
    """Return the source without the fields that were guessed from columns that the prompt names or leaves out.

    A prompt of the user's decides what is shown.
    """
    named = own.placeholders()
    needed = {"reference", "other_references", "choices"} if spec.labels == "oracle" else set()
    wanted = named.union(*(COMPANIONS.get(field, ()) for field in named))
    unwanted = [
        field
        for field, columns in source.guessed().items()
        if field not in needed and (named.intersection(columns) or (own.user and field not in wanted))
    ]
    return hiding(source, ["choices" if field == UNSPLIT_OPTIONS else field for field in unwanted])


def without_labels_as_references(source: DatasetSource, spec: DatasetSpec) -> DatasetSource:
    """Return the source without its references if they are really labels, or refuse it if that can't be told.

    A column such as `ground_truth` may hold people's verdicts on the responses, which a judge must never see.
    """
    if "reference" in spec.columns or spec.labels == "oracle" or spec.mode == "reference":
        return source
    items = [read_item(source.row(place)) for place in source.spread()]
    with_reference = [item for item in items if item.references]
    verdicts = [_as_verdict(item.text("reference"), item, spec) for item in with_reference]
    if not verdicts or None in verdicts:
        return source
    labelled = [(item, verdict) for item, verdict in zip(with_reference, verdicts, strict=True) if item.label]
    if any(_as_verdict(item.label or "", item, spec) != verdict for item, verdict in labelled):
        return source
    column = next(iter(source.guessed().get("reference", ())), "reference")
    is_pairs = any(item.text("response_a") for item in items)
    has_other_basis = any(item.text("evidence") or item.text("criteria") for item in items)
    has_other_basis = has_other_basis or is_pairs or any((spec.criteria, spec.rubric, spec.prompt, spec.mode))
    if _NAMES_AN_ANSWER.search(column) and not is_pairs and not (labelled and has_other_basis):
        return source
    if has_other_basis:
        return hiding(source, ["reference"])
    raise InputError(
        f"{spec.path}: {column} could hold references, or labels that a judge must not see;"
        f" add {spec.how_to_map('reference', column)} or {spec.how_to_map('label', column)}"
    )


def _as_verdict(text: str, item: Item, spec: DatasetSpec) -> float | None:
    """Give the label that the text would be for this item, if it could be one."""
    word = text.lower()
    if item.text("response_a"):
        return side_named(word)
    if spec.rubric and re.fullmatch(r"\d+(?:\.\d+)?", word):
        low, high = spec.rubric.scale
        return float(word) if low <= float(word) <= high else None
    return TRUTHS.get(word)
