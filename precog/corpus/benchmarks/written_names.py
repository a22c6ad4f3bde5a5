"""Find where a text writes a benchmark's name, as opposed to ordinary words that are spelled like one."""

import re
from collections.abc import Container, Iterator
from functools import cache
from typing import NamedTuple

from precog.corpus.benchmarks.spellings import aliases, spelling_key, with_full_year

_WORD = re.compile(r"[^\W_]+(?:\.\d+)*(?:['’]s(?= [A-Z]| last))?\+*")
_JOINT = re.compile(r"[-‑–_ ]|\s?['’]\s?| ?\(")
_MOST_WORDS = 6
_NEARBY = 30
_COINED = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]|[^\W\d_]['-]?\d|(?i:[^\W_]-?(?:bench|eval|qa)\b)")
_CALLED_A_BENCHMARK = re.compile(r" (?:benchmark|data ?set|test set|suite)\b")
_WORD_IN_CAPITALS = re.compile(r" [A-Z]{2,}\b")
_SHOUTED = re.compile(r"\b[A-Z]{2,} [A-Z]{2,} [A-Z]{2,} [A-Z]{2,}\b")
_ORDINARY_WORDS = {"math", "drop", "arc", "race", "squad", "frames", "include", "naturalquestions", "aider"}
# These are terms of the field before they are anyone's benchmark.
_TERMS = {"if", "qa", "ner", "nli", "sql", "ocr", "vqa", "rag", "api", "usb", "stem", "lsat", "clip", "pubmed"}


class WrittenName(NamedTuple):
    """A name as a text has it, and where."""

    name: str
    start: int
    end: int


def names_in(text: str, keys: Container[str]) -> Iterator[WrittenName]:
    """Yield the longest name that starts at each place, in order. `keys` holds each known name's `spelling_key`."""
    words = list(_WORD.finditer(text))
    key_of = {word: spelling_key(word) for word in {found[0] for found in words}}
    taken_until = 0
    for first, opening in enumerate(words):
        if opening.start() < taken_until:
            continue
        longest = None
        key = ""
        end = opening.start()
        for word in words[first : first + _MOST_WORDS]:
            if key and not _JOINT.fullmatch(text, end, word.start()):
                break
            key += key_of[word[0]]
            end = word.end()
            if key in keys or (key[-1:].isdigit() and with_full_year(key) in keys):
                written = _with_closing_bracket(text, opening.start(), end)
                longest = written if written and _is_a_name(written, key, text) else longest
        if longest:
            taken_until = longest.end
            yield longest


def may_be_a_word(name: str) -> bool:
    """Say whether anyone might give this name to a task of their own, as with `math` but not with `GSM8K`."""
    return spelling_key(name) not in well_known_keys() and not _COINED.search(name)


def _with_closing_bracket(text: str, start: int, end: int) -> WrittenName | None:
    """Return the name with the bracket that it opened, or `None` if the bracket holds more than the name."""
    if "(" not in text[start:end]:
        return WrittenName(text[start:end], start, end)
    return WrittenName(text[start : end + 1], start, end + 1) if text.startswith(")", end) else None


def _is_a_name(written: WrittenName, key: str, text: str) -> bool:
    """Say whether these words can be told from ordinary ones: by their fame, their spelling or the word after them."""
    name = written.name
    if key in _TERMS:
        return False
    if with_full_year(key) in well_known_keys() or _COINED.search(name):
        return True
    if name.islower() or (key in _ORDINARY_WORDS and _WORD_IN_CAPITALS.match(text, written.end)):
        return False
    if _CALLED_A_BENCHMARK.match(text, written.end):
        return True
    is_shouted = _SHOUTED.search(text, max(0, written.start - _NEARBY), written.end + _NEARBY)
    has_abbreviation = re.search(r"[A-Z]{2}", name)
    is_titled = " " in name and name.istitle() and key in _ORDINARY_WORDS
    return bool(is_titled or (has_abbreviation and not is_shouted))


@cache
def well_known_keys() -> frozenset[str]:
    """Return the keys of the famous names that are no ordinary words, and so are names in any case."""
    return frozenset(spelling_key(name) for names in aliases().values() for name in names) - _ORDINARY_WORDS
