"""Read a PDF page as lines of phrases, in the order in which they were typeset, which keeps columns apart."""

import ctypes
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as pdfium

# These distances are in heights of the font.
_COLUMN_GAP = 0.5  # wider than a space, and narrower than the gap between a table's columns
_GAP_BETWEEN_NUMBERS = 0.15
_WIDEST_GAP_IN_WORD = 0.3
_NO_GAP = 0.05
_SAME_BASELINE = 0.08
_SUPERSCRIPT_RISE = (0.2, 0.7)
_DROP_WITHIN_LINE = (-6, 1.2)
_SMALLER = 0.85  # the type in which a deviation follows its score

_NUMBER = re.compile(r"[-–—−]|[-−]?\d*\.?\d+%?\*?")
_MOST_CHARACTERS = 40_000
_LINE_END_HYPHENS = (2, 0xFFFE)


@dataclass
class Phrase:
    """A run of text on one baseline, with its place on the page in points."""

    text: str
    left: float
    right: float
    baseline: float
    height: float

    @property
    def middle(self) -> float:
        """Return the horizontal centre."""
        return (self.left + self.right) / 2


Line = list[Phrase]


def text_of(line: Line) -> str:
    """Return the text of a line."""
    return " ".join(phrase.text for phrase in line)


def _is_smaller_number(new: Phrase, last: Phrase) -> bool:
    return new.text[0].isdigit() and bool(_NUMBER.fullmatch(last.text)) and new.height < _SMALLER * last.height


def _is_within(value: float, bounds: tuple[float, float]) -> bool:
    return bounds[0] < value < bounds[1]


def _letters(page: Any) -> Iterator[tuple[Phrase, bool]]:
    """Yield each visible character, and whether white space comes before it."""
    box = pdfium.FS_RECTF()
    x = ctypes.c_double()
    y = ctypes.c_double()
    follows_space = True
    for index in range(min(page.count_chars(), _MOST_CHARACTERS)):
        code = pdfium.FPDFText_GetUnicode(page.raw, index)
        if code > sys.maxunicode:
            continue
        letter = "-" if code in _LINE_END_HYPHENS else chr(code)
        if letter.isspace():
            follows_space = True
        elif letter.isprintable():
            pdfium.FPDFText_GetLooseCharBox(page.raw, index, box)
            pdfium.FPDFText_GetCharOrigin(page.raw, index, x, y)
            yield Phrase(letter, box.left, box.right, y.value, max(box.top - box.bottom, 1)), follows_space
            follows_space = False


def _words(page: Any) -> list[Phrase]:
    """Join the letters that touch into words. A superscript becomes `*`, the mark of a footnote."""
    words: list[Phrase] = []
    for letter, follows_space in _letters(page):
        last = words[-1] if words else letter
        gap = letter.left - last.right
        rise = (letter.baseline - last.baseline) / last.height
        touches = bool(words) and -last.height < gap < _WIDEST_GAP_IN_WORD * last.height
        is_apart = abs(rise) >= _SAME_BASELINE or (follows_space and gap >= _NO_GAP * last.height)
        if touches and _is_within(rise, _SUPERSCRIPT_RISE):
            last.text = last.text.rstrip("*") + "*"
            last.right = letter.right
        elif touches and not is_apart and not _is_smaller_number(letter, last):
            last.text += letter.text
            last.right = max(last.right, letter.right)
        else:
            words.append(letter)
    return words


def lines_of(page: Any) -> list[Line]:
    """Group the words of a pypdfium2 text page into lines, and those of a line into phrases at the wide gaps."""
    lines: list[Line] = []
    for word in _words(page):
        last = lines[-1][-1] if lines else word
        drop = (last.baseline - word.baseline) / last.height
        gap = (word.left - last.right) / max(last.height, word.height)
        both_numbers = _NUMBER.fullmatch(word.text) and _NUMBER.fullmatch(last.text)
        if not lines or word.left < last.right - last.height or not _is_within(drop, _DROP_WITHIN_LINE):
            lines.append([word])
        elif both_numbers and gap <= _COLUMN_GAP and _is_smaller_number(word, last):
            last.text += f" ({word.text})"
            last.right = word.right
        elif gap > (_GAP_BETWEEN_NUMBERS if both_numbers else _COLUMN_GAP):
            lines[-1].append(word)
        else:
            last.text += f" {word.text}"
            last.right = word.right
    return lines
