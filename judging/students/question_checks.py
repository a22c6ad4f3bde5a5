"""Check, before any call, that a student will see all that it needs to answer a data set's questions."""

import re
import unicodedata
from collections.abc import Sequence

from precog.core.errors import InputError
from precog.core.tables.nested_cells import structured
from precog.core.tables.reading import column_key
from precog.judging.rows.columns import FIELDS
from precog.judging.rows.items import Item
from precog.judging.rows.literals import verbatim
from precog.judging.rows.sources import DatasetSource
from precog.judging.rows.unshown import unshown_columns, unshown_warning

SHOWN_TO_STUDENTS = ("question", "evidence")
"""The fields that a student's first prompt shows. Options and earlier turns go with the question."""
_ABOUT_AN_ANSWER = ("reference", "criteria", "response", "response_2", "response_a", "response_b")
_LETTERS_ALONE = re.compile(r"\(?[A-Za-z][.)]?(?:(?:\s*[,;&]\s*|\s+and\s+|\s+)[A-Za-z])*")
_LONE_LETTER = re.compile(r"(?<![A-Za-z0-9'])(?:[A-Z](?![A-Za-z0-9'])|[a-z](?=[).:]))")
_ASKS_TO_CHOOSE = re.compile(r"(?i)\bof (?:the following|these)\b|\b(?:options?|choices?)\b")
_NEVER_OPTIONS = re.compile(r"(?:^|_)(?:id|idx|index|subject|topic|category|split|source)$")
_FIRST_LETTERS = set("ABCD")  # references such as Y and N, or T and F, are answers in themselves
_MOST_ROWS = 0.8


def about_unshown(source: DatasetSource, shown: Sequence[str]) -> list[str]:
    """Warn of the columns that look as if a question needed them, though only the fields in `shown` are sent."""
    warning = unshown_warning(source, shown, _ABOUT_AN_ANSWER)
    fix = "if the questions need that, name it with --column evidence=NAME or --column choices=NAME"
    return [f"{source.path}: {warning}; {fix}"] if warning else []


def check_options_are_shown(source: DatasetSource, items: Sequence[Item], is_multiple_choice: bool = False) -> None:
    """Refuse questions whose references are the letters of options that no prompt would show.

    A letter can be an answer in itself, as a vitamin's is. So something else must point to options too: the
    description, the wording of the questions, rows that do have options, or a column that could hold them.
    """
    without_options = [item for item in items if item.references and not item.choices]
    bare = [item for item in without_options if _names_unseen_options(item)]
    if not bare or len(bare) < _MOST_ROWS * len(without_options):
        return
    if not any(_FIRST_LETTERS & _letters(item) for item in bare):
        return

    columns = _could_hold_options(source)
    asks_to_choose = any(_ASKS_TO_CHOOSE.search(item.text("question")) for item in bare)
    if any(item.choices for item in items):
        fix = f"fill in the options of row {bare[0].id}, and of any others that lack them"
    elif columns:
        others = f" (no prompt shows {', '.join(columns[1:])} either)" if columns[1:] else ""
        fix = (
            f"they may be in the column {columns[0]}{others}; name a list of them with --column choices={columns[0]},"
            " or call their columns A, B, C and so on"
        )
    elif is_multiple_choice or asks_to_choose:
        fix = "add a column `choices` with a list of them, or columns A, B, C and so on"
    else:
        return
    example = bare[0].text("reference")
    raise InputError(f"{source.path}: references such as {example} are options' letters, but no option is shown; {fix}")


def _letters(item: Item) -> set[str]:
    return set(re.findall(r"\b[A-Z]\b", item.text("reference").upper()))


def _names_unseen_options(item: Item) -> bool:
    """Say whether the reference is made of letters that the question doesn't itself list with its options."""
    if not _LETTERS_ALONE.fullmatch(item.text("reference")):
        return False
    asked = unicodedata.normalize("NFKC", f"{item.text('evidence')}\n{item.question}")
    seen = {letter.upper() for letter in _LONE_LETTER.findall(asked)}
    is_unsplit = "\nOptions: " in item.text("question")
    return not is_unsplit and not (_letters(item) <= seen and len(seen) > 1)


def _could_hold_options(source: DatasetSource) -> list[str]:
    """Return the unshown columns, the likeliest first: lists, and then those whose texts vary most."""
    names = unshown_columns(source, [name for name in FIELDS if name != "choices"])
    rows = [source.row(place).original for place in source.spread()]
    likelihoods = {}
    for name in names:
        cells = [row.get(name) for row in rows]
        distinct = set(map(verbatim, cells))
        is_list = any(isinstance(structured(cell), list | dict) for cell in cells)
        if is_list or not _NEVER_OPTIONS.search(column_key(name)):
            likelihoods[name] = (is_list, sum(map(len, distinct)))
    return sorted(likelihoods, key=likelihoods.__getitem__, reverse=True)
