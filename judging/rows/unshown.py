"""Name the columns of a data set that no prompt shows."""

import re
from collections.abc import Collection

from precog.core.tables.reading import column_key
from precog.judging.rows.columns import COMPANIONS, LABELS, TEXTS
from precog.judging.rows.literals import verbatim
from precog.judging.rows.sources import DatasetSource
from precog.judging.rows.usual_names import USUAL_NAMES

_TELLING_WORDS = re.compile(
    r"(?:^|_)(?:contexts?|passages?|documents?|docs|chunks|articles?|stor(?:y|ies)|evidence|options?|choices?"
    r"|alternatives|distractors?|references?|gold|truths?|expected|messages|history|system_prompt|system_message|instructions?"
    r"|rubric|hints?|images?|audio|table|schema)(?:_?\d+|_[a-z])?$"
)
_CONTENT = {*TEXTS, "choices", *(name for names in USUAL_NAMES.values() for name in names)}
# Labels, and what judges, students and annotators wrote about an answer, are kept from a prompt on purpose.
_ABOUT_ANSWERS = re.compile(
    r"label|rating|verdict|reason|rationale|explanation|solution|comment|note|critique|feedback|correct_answers"
    r"|^original_(?:response|final_answer)"
)
_WORDS_OF_A_PASSAGE = 30


def unshown_columns(source: DatasetSource, shown: Collection[str]) -> list[str]:
    """Return the columns, as the file spells them, that hold something and that no prompt shows.

    `shown` has the fields and the other columns that the prompts show. The options go with `question`.
    """
    return list(_unshown(source, shown))


def unshown_warning(source: DatasetSource, shown: Collection[str], used: Collection[str] = ()) -> str | None:
    """Warn of the unshown columns that look as if they matter. The fields in `used` serve another end, as labels do."""
    unshown = _unshown(source, shown, [*used, "id", "group", "domain", *LABELS])
    names = [name for name, text in unshown.items() if _seems_to_matter(column_key(name), text)]
    if not names:
        return None
    return f"no prompt shows the {'column' if len(names) == 1 else 'columns'} {', '.join(names)}"


def _unshown(source: DatasetSource, shown: Collection[str], used: Collection[str] = ()) -> dict[str, str]:
    """Return each such column with its longest text."""
    fields = [*shown, *used, *(companion for name in (*shown, *used) for companion in COMPANIONS.get(name, ()))]
    longest: dict[str, str] = {}
    for place in source.spread():
        origins = source.found(place).origins
        read = {column for name in fields for column in origins.get(name, (column_key(name),))}
        read |= {column_key(name) for name in used}
        read |= {column.partition(".")[0] for column in read}
        for name, cell in source.row(place).original.items():
            if column_key(name) not in read and len(text := verbatim(cell)) > len(longest.get(str(name), "")):
                longest[str(name)] = text
    return longest


def _seems_to_matter(key: str, text: str) -> bool:
    if _ABOUT_ANSWERS.search(key):
        return False
    return key in _CONTENT or bool(_TELLING_WORDS.search(key)) or len(text.split()) >= _WORDS_OF_A_PASSAGE
