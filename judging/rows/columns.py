"""Find precog's fields among a row's columns: by the user's mapping, by their own names, or by their usual ones."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from precog.core.errors import InputError, unknown_choice
from precog.core.tables.nested_cells import mapped_cell, structured
from precog.core.tables.reading import Row, column_key
from precog.judging.rows.chats import messages_in, read_chat
from precog.judging.rows.literals import verbatim
from precog.judging.rows.options import INDEX_FIELDS, may_be_options, options_in, read_aliases
from precog.judging.rows.usual_names import (
    ALIAS_COLUMNS,
    ALIAS_OR_OPTION_COLUMNS,
    CHAT_COLUMNS,
    HISTORY_COLUMNS,
    option_columns,
    usual_columns,
)

TEXTS = (
    "question", "response", "reference", "evidence", "criteria", "response_a", "response_b", "question_2", "response_2",
)  # fmt: skip
AUTHORS = ("student", "student_a", "student_b")
LABELS = ("label", "ratings", "ratings_2")
FIELDS = ("id", *TEXTS, "other_references", "choices", *INDEX_FIELDS, *LABELS, "group", "domain", *AUTHORS)
_ALIAS_NAMES = {*ALIAS_COLUMNS, *ALIAS_OR_OPTION_COLUMNS}
UNSPLIT_OPTIONS = "unsplit options"
"""No column can have this key, because it has a space."""
COMPANIONS = {"question": ("choices", UNSPLIT_OPTIONS), "reference": (*INDEX_FIELDS, "other_references")}
"""A prompt that shows a field also shows its companions."""


def check_columns(columns: Mapping[str, str | None], dimensions: Collection[str] = ()) -> None:
    """Refuse a mapping that names an unknown field, or that would show a judge the label."""
    for name in columns:
        if name not in FIELDS and name not in dimensions:
            raise InputError(f"{unknown_choice('field', name, FIELDS)}. Under `columns`, precog's name comes first")
    for label in _label_columns(columns):
        for name, column in columns.items():
            if name in TEXTS and column and label.startswith(f"{column_key(column)}."):
                raise InputError(f"{column} holds the label, which a judge must not see; name a field of it for {name}")


def _label_columns(columns: Mapping[str, str | None]) -> list[str]:
    """Return the columns that hold labels. A name that is no field of precog's is a dimension, which holds ratings."""
    return [column_key(column) for name, column in columns.items() if column and (name in LABELS or name not in FIELDS)]


@dataclass
class FoundColumns:
    """The fields that a row holds under other names than precog's."""

    values: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The columns that each field was read from."""

    def take(self, name: str, value: Any, *columns: str) -> None:
        """Record a field's value, and the columns that it was read from."""
        self.values[name] = value
        self.origins[name] = columns


def renamed(row: Row, columns: Mapping[str, str | None]) -> Row:
    """Return the row with precog's names for its columns. A field that is mapped to nothing is hidden."""
    found = find_fields(row, columns)
    return Row(row.place, {**row.values, **found.values}, row.error, row.original) if found.values else row


def find_fields(row: Row, columns: Mapping[str, str | None]) -> FoundColumns:
    """Read the fields that `columns` maps, and then those that are missing from the columns that usually hold them."""
    found = FoundColumns()
    for label in _label_columns(columns):
        if label in TEXTS:  # a column of labels is never shown, whatever it is called
            found.take(label, None)
    for name, column in columns.items():
        origins = [column_key(column)] if column else []
        found.take(column_key(name), mapped_cell(row.values, column), *origins)
    mapped = {column_key(column) for column in columns.values() if column}
    free = tuple(name for name in row.values if name not in mapped)
    settled = frozenset(name for name in (*TEXTS, "choices") if name in row.values or name in found.values)
    for name, candidates in usual_columns(free, settled).items():
        column = next((column for column in candidates if verbatim(row.values[column])), candidates[0])
        found.take(name, row.values[column], column)
    if found.origins.get("question") == ("instruction",) and "input" in free and "question" not in settled:
        whole = f"{verbatim(row.values['instruction'])}\n\n{verbatim(row.values['input'])}"  # Alpaca's layout
        found.take("question", whole, "instruction", "input")
    if columns.get("question", "question"):
        _find_chat(row, free, found, "response" in settled or "response_a" in settled)
    if "choices" not in settled:
        _find_options(row, free, found)
    if "other_references" not in columns and "other_references" not in row.values:
        _find_aliases(row, free, found)
    return found


def _find_aliases(row: Row, free: tuple[str, ...], found: FoundColumns) -> None:
    """Take the further right answers beside a reference. Options must never pass for them, or all would be right."""
    reference = found.values.get("reference", row.values.get("reference"))
    by_column = {}
    for column in _ALIAS_NAMES.intersection(free):
        aliases = read_aliases(row.get(column))
        is_like_options = isinstance(structured(row.get(column)), dict) or may_be_options(aliases, reference)
        if aliases and verbatim(reference) and not (column in ALIAS_OR_OPTION_COLUMNS and is_like_options):
            by_column[column] = aliases
    if by_column:
        columns = sorted(by_column)
        found.take("other_references", [alias for column in columns for alias in by_column[column]], *columns)


def _find_chat(row: Row, free: tuple[str, ...], found: FoundColumns, has_response: bool) -> None:
    """Take the question, and perhaps the response, from a column of messages or of earlier turns."""
    question = found.values.get("question", row.values.get("question"))
    origins = found.origins.get("question", ("question",) if "question" in row.values else ())
    column = next((name for name in CHAT_COLUMNS if name in free and messages_in(row.values[name])), None)
    history = next((name for name in HISTORY_COLUMNS if name in free and messages_in(row.values[name])), None)
    with row.blamed():
        chat = read_chat(question)
        whole = read_chat(row.values[column]) if column and not chat else None
    if column and whole and verbatim(question) in whole.question:
        chat = whole
        found.take("question", row.values[column], column, *origins)
    elif history and not chat and verbatim(question):
        asking = {"role": "user", "content": question}
        found.take("question", [*(messages_in(row.values[history]) or []), asking], history, *origins)
    if chat and chat.reply is not None and not has_response and "response" not in found.values:
        found.take("response", chat.reply, *found.origins.get("question", origins))


def _find_options(row: Row, free: tuple[str, ...], found: FoundColumns) -> None:
    """Take the options from one cell that holds them all, or from a column for each."""
    cell = found.values.pop("choices", None)
    origins = found.origins.pop("choices", ())
    if verbatim(cell) and (options := options_in(cell)) is not None:
        found.take("choices", options, *origins)
    elif columns := option_columns(free):
        by_name = {name: row.values[column] for name, column in columns.items()}
        found.take("choices", options_in(by_name), *columns.values())
    elif isinstance(structured(cell), str) and verbatim(cell):
        # Nothing tells where one option ends, so they follow the question as they were written.
        found.take(UNSPLIT_OPTIONS, cell, *origins)
