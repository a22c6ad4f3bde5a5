"""Read a question's options, and the references that point at them or stand alone."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from precog.core.errors import InputError, shown
from precog.core.tables.nested_cells import structured
from precog.judging.rows.literals import verbatim

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
INDEX_FIELDS = ("index_from_0", "index_from_1")
"""The fields of a reference that is an option's index. A field's place here is the number of the first option."""
UNANSWERABLE = "None"
"""The reference of a question that has no answer, as the oracle knows it."""
_MARKED = re.compile(r"\(?([A-Za-z])\s?[.):]\s*(.*)", re.DOTALL)
_MARK = re.compile(r"(?:^|(?<=[\s,;|]))\(?([A-Za-z])\s?[.):]\s*")
_BETWEEN_LETTERS = re.compile(r"(?:[\s,;&+]|\band\b)+")
_WHOLE_NUMBER = re.compile(r"([0-9]{1,2})(?:\.0)?")
_ALIAS_SEPARATOR = re.compile(r"\n|;|(?<=[^|])\|(?=[^|])")
_ANSWER_KEYS = ("text", "value", "answer", "aliases")


class ItemOptions(NamedTuple):
    """The options' texts, with the names that the row gives them, if it gives any."""

    texts: list[str]
    names: list[str]


def read_options(value: Any) -> ItemOptions:
    """Read a list of texts, a mapping from names to texts, or either way of pairing `label` with `text`."""
    options = _options(structured(value))
    if options is None or len(options.texts) > len(LETTERS):
        raise InputError(f'choices is {shown(value)}; write a list of up to 26, such as ["red", "blue"]')
    return options


def options_in(value: Any) -> dict[str, list[str]] | list[str] | None:
    """Return what a column with a name like `options` holds, without letters of its own. `None` means no options."""
    parsed = structured(value)
    if isinstance(parsed, str):
        return _split(parsed)
    if isinstance(parsed, dict) and "text" not in parsed and not all(map(_is_option_name, parsed)):
        return None  # a request's settings go by this name too
    options = _options(parsed)
    if options is None:
        return None
    return {"text": _unmarked(options.texts), "label": options.names}


def _options(value: Any) -> ItemOptions | None:
    if value is None:
        return ItemOptions([], [])
    if isinstance(value, dict) and "text" in value:
        if not isinstance(value["text"], list):
            return None
        names = value["label"] if isinstance(value.get("label"), list) else []
        return ItemOptions([*map(verbatim, value["text"])], [*map(verbatim, names)])
    if isinstance(value, dict):
        names = sorted(value) if all(name in list(LETTERS) for name in value) else list(value)
        while names and not verbatim(value[names[-1]]):  # a table has as many columns as its longest row needs
            names.pop()
        return ItemOptions([verbatim(value[name]) for name in names], [*map(verbatim, names)])
    if not isinstance(value, list):
        return None
    if value and all(isinstance(option, dict) and "text" in option for option in value):
        names = [verbatim(option.get("label")) for option in value]
        return ItemOptions([verbatim(option["text"]) for option in value], names)
    return ItemOptions([*map(verbatim, value)], [])


def _is_option_name(name: object) -> bool:
    return bool(re.fullmatch(r"(?i)(?:option|choice)?[ _]?(?:[a-z]|\d+)", str(name)))


def _unmarked(texts: list[str]) -> list[str]:
    """Return the options without their own letters, if they are lettered in order."""
    marked = [found for text in texts if (found := _MARKED.fullmatch(text))]
    is_lettered = len(texts) > 1 and "".join(found[1].upper() for found in marked) == LETTERS[: len(texts)]
    return [found[2] for found in marked] if is_lettered else texts


def _split(text: str) -> list[str] | None:
    """Options in one text are told apart by their letters, or else by line breaks, bars or semicolons."""
    marks: list[re.Match[str]] = []
    for mark in _MARK.finditer(text):
        if LETTERS.find(mark[1].upper()) == len(marks):
            marks.append(mark)
    if len(marks) > 1 and not text[: marks[0].start()].strip():
        ends = [*(mark.start() for mark in marks[1:]), len(text)]
        return [text[mark.end() : end].strip().rstrip(",;| ") for mark, end in zip(marks, ends, strict=True)]
    separator = next((separator for separator in "\n|;" if separator in text.strip()), None)
    return [part.strip() for part in text.split(separator) if part.strip()] if separator else None


def read_references(value: Any, options: ItemOptions) -> list[str]:
    """Return each answer that counts as right. An option is given by its letter, and a set of them as `B, C`."""
    references = (_as_letters(text, options) for text in _alternatives(value))
    return list(dict.fromkeys(filter(None, references)))


def read_aliases(value: Any) -> list[str]:
    """Return the answers in a cell that holds a list, or a text with line breaks, bars or semicolons between them."""
    parsed = structured(value)
    aliases = _ALIAS_SEPARATOR.split(parsed) if isinstance(parsed, str) else _alternatives(parsed)
    return [alias.strip() for alias in aliases if alias.strip()]


def may_be_options(texts: list[str], reference: Any) -> bool:
    """Say whether the reference picks one of several texts, by its wording, its letter or its index."""
    numbers = map(str, range(len(texts) + 1))
    picks = {pick.casefold() for pick in (*texts, *_unmarked(texts), *LETTERS[: len(texts)], *numbers)}
    return len(texts) > 1 and any(
        text.strip("().").casefold() in picks or text in texts for text in _alternatives(reference)
    )


def lists_no_answer(value: Any) -> bool:
    """Say whether a reference is an empty record of answers, which is how SQuAD 2 marks an unanswerable question."""
    return _recorded_answers(structured(value)) == []


def _recorded_answers(parsed: Any) -> list[str] | None:
    """Return the answers in a record such as SQuAD's or TriviaQA's, or `None` if the value is no such record."""
    if isinstance(parsed, dict) and ("answer_start" in parsed or "aliases" in parsed or list(parsed) == ["text"]):
        return [verbatim(text) for key in _ANSWER_KEYS if key in parsed for text in _listed(parsed[key])]
    return None


def _alternatives(value: Any) -> list[str]:
    parsed = structured(value)
    if (answers := _recorded_answers(parsed)) is not None:
        return answers
    if not isinstance(parsed, list):
        return [verbatim(value)]
    if parsed and all(isinstance(answer, dict) and "text" in answer for answer in parsed):
        return [verbatim(answer["text"]) for answer in parsed]
    is_flat = not any(isinstance(answer, list | dict) for answer in parsed)
    # Written out as text, `[0, 1]` is more likely an interval or a list that was asked for than two answers.
    is_maths = isinstance(value, str) and bool(parsed) and not any(isinstance(answer, str) for answer in parsed)
    return [*map(verbatim, parsed)] if is_flat and not is_maths else [verbatim(value)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _as_letters(reference: str, options: ItemOptions) -> str:
    """Return the letters that a reference names, by an option's letter, text or both, or else the reference itself."""
    letters = list(LETTERS[: len(options.texts)])
    texts = [text.casefold() for text in options.texts]
    if not letters or not reference or (reference in letters and not options.names):
        return reference
    if reference in options.names[: len(letters)] and not reference.isdigit():
        return letters[options.names.index(reference)]
    if reference not in letters and reference.casefold() in texts:
        return letters[texts.index(reference.casefold())]
    marked = _MARKED.fullmatch(reference)
    if marked and (marked[1].upper(), marked[2].casefold()) in zip(letters, texts, strict=True):
        return marked[1].upper()
    words = re.sub(r"(?i)\b(?:option|choice)s?[ _]?|[().]", "", reference).strip()
    named = _BETWEEN_LETTERS.split(words)
    if words.isalpha() and words.isupper() and list(words) == sorted(set(words)):
        named = list(words)
    chosen = sorted({name.upper() for name in named})
    return ", ".join(chosen) if set(chosen) <= set(letters) else reference


def letters_of(reference: str, count: int) -> list[str]:
    """Return the letters in a reference that `read_references` made, or none if it names none of `count` options."""
    named = reference.split(", ")
    return named if set(named) <= set(LETTERS[:count]) else []


def whole_number(value: Any) -> int | None:
    """Return a cell as a number that could be an option's index."""
    found = _WHOLE_NUMBER.fullmatch(verbatim(value))
    return int(found[1]) if found else None


def letter_at(index: Any, first: int, options: ItemOptions) -> str:
    """Return the letter of the option with this index, where the first option has the number `first`."""
    number = whole_number(index)
    if number is None or not 0 <= number - first < len(options.texts):
        raise InputError(f"{shown(index)} is no index from {first} of its {len(options.texts)} options; correct it")
    return LETTERS[number - first]


@dataclass
class Numbering:
    """Works out from all the rows whether references that are numbers give an option's text or its index.

    `typed` says that the file tells a number from a text, as JSON does and CSV doesn't.
    """

    typed: bool
    column: str = "reference"
    """The user's name for the references, which an error repeats."""
    _firsts: set[int] = field(default_factory=lambda: {0, 1})
    _unlike_text: set[int] = field(default_factory=set)
    _named_first: int | None = None
    _may_be_text: bool = True
    _has_words: bool = False
    _has_quoted_numbers: bool = False
    _example: str | None = None

    def add(self, place: str, reference: Any, choices: Any) -> None:
        """Rule out the readings that this row doesn't fit."""
        number = whole_number(reference)
        if number is None:
            self._has_words = self._has_words or bool(verbatim(reference))
            return
        options = read_options(choices)
        text = verbatim(reference)
        self._example = self._example or f"{place}: the reference {text}"
        self._has_quoted_numbers = self._has_quoted_numbers or (self.typed and isinstance(reference, str))
        self._may_be_text = self._may_be_text and text in options.texts
        self._firsts = {first for first in self._firsts if 0 <= number - first < len(options.texts)}
        self._unlike_text |= {first for first in self._firsts if options.texts[number - first] != text}
        if options.names[:1] in (["0"], ["1"]):
            self._named_first = int(options.names[0])

    def first(self) -> int | None:
        """Return the number of the first option, or `None` where the references are no indices."""
        if self._example is None or not self._firsts:
            return None
        looks_like_text = self._has_words or self._has_quoted_numbers
        if self._may_be_text and (looks_like_text or not self._firsts & self._unlike_text):
            return None
        firsts = {first for first in self._firsts if first == self._named_first} or self._firsts
        # Among references in words, a stray number is no sure index, unless its options are numbered.
        is_stray = self._has_words and self._named_first is None
        if len(firsts) == 1 and not self._may_be_text and not is_stray:
            return next(iter(firsts))
        readings = [f"an index from {first}" for first in sorted(self._firsts)]
        if self._may_be_text or is_stray:
            readings.append("an option's text")
        raise InputError(
            f"{self._example} could be {' or '.join(readings)}; give letters, or say which it is with"
            f" `columns: {{{INDEX_FIELDS[min(self._firsts)]}: {self.column}}}` or --column"
        )
