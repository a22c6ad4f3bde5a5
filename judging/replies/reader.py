"""Decide which of the things that a judge wrote is its conclusion. Verdicts, scores and choices share these rules."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Generic

from precog.judging.replies.marks import BOX, LAST_LINE, RESULT, Mark, Scope, marker_pattern, marks_in
from precog.judging.replies.prose import SECOND_THOUGHT, Statement, Value, conclusion_of
from precog.judging.replies.voice import own_words

_DECORATION = " \t\"'[]<>{}$#|•✅❌✓✔✗✘☑👉\ufe0f"
_FEW_WORDS = re.compile(r"(?i)(?:n/a|[a-z]{4,}(?:[ _-][a-z]+){0,2})\W*")


def bare(content: str) -> str:
    """Return a mark's content without the brackets, bullets and ticks round it."""
    return content.removeprefix("- ").strip(_DECORATION)


class Reader(ABC, Generic[Value]):
    """Reads one kind of conclusion. The names of its markers are verbose patterns."""

    conclusive: ClassVar[str]
    """Markers of a conclusion and nothing else. If the last can't be read, neither can the reply."""
    general: ClassVar[str]
    """Markers that may also head an explanation."""
    ambiguous: ClassVar[str]
    """Markers that may also give the answer to the student's question. They count where there is no other."""

    def __init__(self) -> None:
        names = f"{self.conclusive}|{self.general}|{self.ambiguous}"
        self._marker = marker_pattern(names)
        self._field_name = re.compile(rf"\b(?:{names})$", re.VERBOSE)

    @abstractmethod
    def label(self, mark: Mark) -> Value | None:
        """Return the value that a mark's content opens with."""

    @abstractmethod
    def statements(self, sentence: str) -> Iterable[Statement[Value]]:
        """Return the values that a sentence states."""

    def unmarked(self, words: str) -> Value | None:
        """Read words among which no conclusion is marked."""
        return conclusion_of(words, self.statements)

    def is_attempt(self, mark: Mark) -> bool:
        """Tell whether content that can't be read was meant as a label, like `unclear`."""
        return bool(_FEW_WORDS.fullmatch(bare(mark.content)))

    def read(self, text: str | None) -> Value | None:
        """Return the judge's last conclusion, or `None` if it gave none that can be read."""
        return self.read_words(own_words(text, self._field_name))

    def read_words(self, words: str) -> Value | None:
        """Read a reply that is already reduced to the judge's own words."""
        marks = [mark for mark in marks_in(words, self._marker) if self._counts(mark)]
        if whole := [mark for mark in marks if mark.scope is Scope.WHOLE]:
            last = self._last(whole, words)
            return self._unless_revised(self._value(last), words[last.start :])
        if marks:
            return self._from_parts(marks, words)
        return self.unmarked(words)

    def _is_named(self, mark: Mark, names: str) -> bool:
        return bool(re.fullmatch(names, mark.name, re.VERBOSE))

    def _is_conclusive(self, mark: Mark) -> bool:
        return mark.name == RESULT or self._is_named(mark, self.conclusive)

    def _is_ambiguous(self, mark: Mark) -> bool:
        return self._is_named(mark, self.ambiguous) or (mark.name == BOX and not _FEW_WORDS.fullmatch(mark.content))

    def _counts(self, mark: Mark) -> bool:
        if mark.is_sentence:
            is_readable = self.label(mark) is not None
            return (self._is_conclusive(mark) and (is_readable or self.is_attempt(mark))) or (
                is_readable and mark.is_the_judges
            )
        if self._is_conclusive(mark) or self.label(mark) is not None:
            return True
        return mark.name != LAST_LINE and not self._is_ambiguous(mark) and self.is_attempt(mark)

    def _value(self, mark: Mark) -> Value | None:
        value = self.label(mark)
        if value is None and self._is_conclusive(mark):
            return conclusion_of(mark.content, self.statements)
        return value

    def _last(self, marks: list[Mark], words: str) -> Mark:
        """An overall conclusion outranks the plain ones after it, which are of aspects unless the judge thinks again."""
        marks = [mark for mark in marks if not self._is_ambiguous(mark)] or marks
        overall = [mark for mark in marks if mark.is_overall]
        if overall and self._value(overall[-1]) is not None:
            between = words[overall[-1].start : marks[-1].start]
            if not SECOND_THOUGHT.search(between) and not re.search(r"(?i)\b(?:final|revised|updated)\b|\[", between):
                return overall[-1]
        return marks[-1]

    def _unless_revised(self, value: Value | None, rest: str) -> Value | None:
        """After `Wait` or `On reflection` a conclusion no longer stands, and only what follows can be read."""
        second_thoughts = list(SECOND_THOUGHT.finditer(rest, 1))
        if not second_thoughts:
            return value
        revised = self.read_words(rest[second_thoughts[-1].end() :].lstrip(" ,.:!-–—"))
        is_mild = all(thought["mild"] for thought in second_thoughts)
        return value if revised is None and is_mild else revised

    def _from_parts(self, marks: list[Mark], words: str) -> Value | None:
        """Prose that follows the conclusions about parts sums them up. Failing that, they must agree."""
        rest = words[marks[-1].start + len(marks[-1].content) :]
        summed_up = conclusion_of(rest, self.statements)
        nested = [mark for mark in marks if mark.scope is Scope.NESTED]
        values = {self._value(mark) for mark in nested or marks}
        if len(values) > 1:
            return summed_up
        if SECOND_THOUGHT.search(rest):
            return self._unless_revised(values.pop(), rest)
        value = values.pop()
        return value if summed_up in (None, value) else None
