"""One thing to be judged, read from a row of the user's table."""

import ast
import json
import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from precog.core.errors import InputError, shown, unknown_choice
from precog.core.tables import Row, column_key, parse_number

TEXTS = (
    "question", "response", "reference", "evidence", "criteria", "response_a", "response_b", "question_2", "response_2",
)  # fmt: skip
AUTHORS = ("student", "student_a", "student_b")
FIELDS = ("id", *TEXTS, "choices", "label", "ratings", "ratings_2", "group", "domain", *AUTHORS)
_DOMAIN_COLUMNS = ("domain", "subset", "category")
_QUOTED = "|".join(rf"{quote}(?:[^{quote}\\]|\\.)*{quote}" for quote in "'\"")
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class Item(NamedTuple):
    id: str
    texts: dict[str, str]
    choices: list[str]
    label: str | None
    """As it was written; the mode says what it means."""
    ratings: list[dict[str, float]]
    """For each turn, by dimension."""
    group: str | None
    domain: str | None

    def text(self, name: str) -> str:
        return self.texts.get(name, "")

    @property
    def question(self) -> str:
        options = "  ".join(f"{letter}) {choice}" for letter, choice in zip(LETTERS, self.choices, strict=False))
        return f"{self.text('question')}\n{options}" if options else self.text("question")

    @property
    def cluster(self) -> str:
        """Items that share it may be right or wrong together. A stock question alone doesn't join them."""
        return self.group or (self.question + self.text("evidence")) or self.id

    @property
    def reference(self) -> str:
        """A letter comes with its option, because a student may give either."""
        reference = self.text("reference")
        place = LETTERS.find(reference) if len(reference) == 1 else -1
        return f"{reference}) {self.choices[place]}" if 0 <= place < len(self.choices) else reference


def check_columns(columns: Mapping[str, str | None], dimensions: Collection[str] = ()) -> None:
    if unknown := next((field for field in columns if field not in FIELDS and field not in dimensions), None):
        raise InputError(f"{unknown_choice('field', unknown, FIELDS)}. Under `columns`, precog's name comes first")


def renamed(row: Row, columns: Mapping[str, str | None]) -> Row:
    """With precog's names for the user's columns. A field that is mapped to nothing is hidden."""
    if not columns:
        return row
    mapped = {column_key(field): row.values.get(column_key(name)) if name else None for field, name in columns.items()}
    return Row(row.place, {**row.values, **mapped}, row.error, row.original)


def read_item(row: Row, number: int, dimensions: Collection[str], extras: Collection[str]) -> Item:
    """`dimensions` may have columns of their own. `extras` are other columns that the prompt shows."""
    with row.blamed():
        # Not `row.text`: `None` and `N/A` are real references and real responses.
        texts = {name: _verbatim(row.values.get(name)) for name in (*TEXTS, *extras)}
        ratings = [_ratings(row, "ratings", dimensions), _ratings(row, "ratings_2", dimensions)]
        for name in dimensions:
            if name not in ratings[0] and column_key(name) not in TEXTS and (rating := row.number(name)) is not None:
                ratings[0][name] = rating
        choices = _choices(row.get("choices"))
        texts["reference"] = _as_letter(texts["reference"], choices)
        return Item(
            own_id(row) or str(number),
            {name: text for name, text in texts.items() if text},
            choices,
            row.text("label"),
            ratings,
            _verbatim(row.get("group")) or None,
            next((_verbatim(domain) for name in _DOMAIN_COLUMNS if (domain := row.get(name)) is not None), None),
        )


def own_id(row: Row) -> str:
    return _verbatim(row.values.get("id"))


def author(row: Row, side: str = "") -> str | None:
    """The model that wrote the response or, with `_a` or `_b`, that side of a pair."""
    columns = (name + side for name in ("student", "model", "system"))
    # A mapping to nothing turns the guessing off, and a long `system` is a prompt.
    name = _verbatim(row.get(next((column for column in columns if column in row.values), "student")))
    return name if 0 < len(name) <= 100 else None


def _as_letter(reference: str, choices: list[str]) -> str:
    """A reference may give an option's letter in either case, or its text."""
    letters, texts = list(LETTERS[: len(choices)]), [choice.casefold() for choice in choices]
    if reference not in letters and reference and reference.casefold() in texts:
        return letters[texts.index(reference.casefold())]
    return letter if (letter := reference.strip("().").upper()) in letters else reference


def _verbatim(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = "\n".join(value)
    text = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)
    return text.strip() if text.isascii() else text.strip().encode("utf-8", "replace").decode()


def _structured(value: Any) -> Any:
    """In a CSV, a list or a mapping is written as JSON, or as pandas prints it."""
    if isinstance(value, str) and re.match(r"[\[{]", value) and len(value) < 100_000:
        if re.fullmatch(rf"\[(?:(?:{_QUOTED})\s+)+(?:{_QUOTED})\]", value):  # numpy leaves out the commas
            value = f"[{', '.join(re.findall(_QUOTED, value))}]"
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(value)
    return value


def _choices(value: Any) -> list[str]:
    choices = _structured(value)
    choices = choices.get("text", list(choices.values())) if isinstance(choices, dict) else choices
    if choices is not None and not (isinstance(choices, list) and len(choices) <= len(LETTERS)):
        raise InputError(f'choices is {shown(value)}; write a list of up to 26, such as ["red", "blue"]')
    return [_verbatim(choice) for choice in choices or []]


def _ratings(row: Row, column: str, dimensions: Collection[str]) -> dict[str, float]:
    ratings = _structured(row.get(column))
    if not isinstance(ratings, dict):
        ratings = {next(iter(dimensions)) if len(dimensions) == 1 else "overall": ratings}
    spelled = {column_key(name): name for name in dimensions}
    given = {spelled.get(column_key(name), str(name)): _verbatim(rating) for name, rating in ratings.items()}
    return {name: parse_number(rating, f"the rating of {name}") for name, rating in given.items() if rating}
