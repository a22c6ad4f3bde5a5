"""A PDF page as lines of phrases, in the order in which they were typeset. That keeps columns of text apart."""

import ctypes
import re
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as pdfium

_GAP = 0.5  # of the font's height: wider than a space, and narrower than the gap between a table's columns
_NUMBER = re.compile(r"[-–—−]|[-−]?\d*\.?\d+%?\*?")
_SMALLER = 0.85  # of the font's height: the type in which a deviation follows its score
_MOST_CHARACTERS = 40_000


@dataclass
class Phrase:
    text: str
    left: float
    right: float
    baseline: float
    height: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


Line = list[Phrase]


def text_of(line: Line) -> str:
    return " ".join(phrase.text for phrase in line)


def _is_smaller_number(new: Phrase, last: Phrase) -> bool:
    return new.text[0].isdigit() and bool(_NUMBER.fullmatch(last.text)) and new.height < _SMALLER * last.height


def _words(page: Any) -> list[Phrase]:
    words: list[Phrase] = []
    box, x, y, apart = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double(), True
    for index in range(min(page.count_chars(), _MOST_CHARACTERS)):
        code = pdfium.FPDFText_GetUnicode(page.raw, index)
        letter = "-" if code in (2, 0xFFFE) else chr(code) if code < 0xD800 or 0xE000 <= code < 0x110000 else ""
        if not letter.strip() or not letter.isprintable():
            apart = apart or letter.isspace()
            continue
        pdfium.FPDFText_GetLooseCharBox(page.raw, index, box)
        pdfium.FPDFText_GetCharOrigin(page.raw, index, x, y)
        new = Phrase(letter, box.left, box.right, y.value, max(box.top - box.bottom, 1))
        last = words[-1] if words else new
        touches = bool(words) and -last.height < new.left - last.right < 0.3 * last.height
        rise = (new.baseline - last.baseline) / last.height
        if touches and 0.2 < rise < 0.7:  # a footnote's mark
            last.text, last.right = last.text.rstrip("*") + "*", new.right
        elif _is_smaller_number(new, last):
            words.append(new)
        elif touches and abs(rise) < 0.08 and (not apart or new.left - last.right < 0.05 * last.height):
            last.text, last.right = last.text + letter, max(last.right, new.right)
        else:
            words.append(new)
        apart = False
    return words


def lines_of(page: Any) -> list[Line]:
    lines: list[Line] = []
    previous = ""
    for word in _words(page):
        last = lines[-1][-1] if lines else None
        if (
            last is None
            or word.left < last.right - last.height
            or not -6 < (last.baseline - word.baseline) / last.height < 1.2
        ):
            lines.append([word])
        else:
            gap = (word.left - last.right) / max(last.height, word.height)
            both_numbers = _NUMBER.fullmatch(word.text) and _NUMBER.fullmatch(previous) and previous == last.text
            if both_numbers and gap <= _GAP and _is_smaller_number(word, last):
                last.text += f" ({word.text})"
                last.right = word.right
            elif gap > _GAP or (both_numbers and gap > 0.15):
                lines[-1].append(word)
            else:
                previous, last.text, last.right = word.text, f"{last.text} {word.text}", word.right
                continue
        previous = word.text
    return lines
