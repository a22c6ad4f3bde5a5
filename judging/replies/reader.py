"""Decide which of the things that a judge wrote is its conclusion. Verdicts, scores and choices share these rules."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Generic

from precog.judging.replies.marks import BOX, FOREIGN, LAST_LINE, RESULT, Mark, Scope, marker_pattern, marks_in
from precog.judging.replies.prose import SECOND_THOUGHT, TURN, ProseStatement, Value, conclusion_of
from precog.judging.replies.voice import own_words

_DECORATION = " \t\"'[]<>{}$#|•✅❌✓✔✗✘☑👉\ufe0f"
_FEW_WORDS = re.compile(r"(?i)(?:n/a|[a-z]{4,}(?:[ _-][a-z]+){0,2})\W*")


def bare(content: str) -> str:
    """Return a mark's content without the brackets, bullets and ticks round it."""
    return content.removeprefix("- ").strip(_DECORATION)


class ConclusionReader(ABC, Generic[Value]):
    """Reads one kind of conclusion. The names of its markers are verbose patterns."""

    conclusive: ClassVar[str]
    """Markers of a conclusion and nothing else. If the last can't be read, neither can the reply."""
    general: ClassVar[str]
    """Markers that may also head an explanation."""
    secondary: ClassVar[str]
    """Markers that may also mean something else, such as the student's answer. They count where there is no other."""
    deciding: ClassVar[tuple[str, ...]] = ()
    """The fields that speak for a whole JSON object, in the order in which they outrank each other."""

    def __init__(self) -> None:
        names = f"{self.conclusive}|{self.general}|{self.secondary}"
        self._marker = marker_pattern(names)
        self._field_name = re.compile(rf"\b(?:{names})$", re.VERBOSE)

    @abstractmethod
    def label(self, mark: Mark) -> Value | None:
        """Return the value that a mark's content opens with."""

    @abstractmethod
    def statements(self, sentence: str) -> Iterable[ProseStatement[Value]]:
        """Return the values that a sentence states."""

    def unmarked(self, words: str) -> Value | None:
        """Read words among which no conclusion is marked."""
        return conclusion_of(words, self.statements)

    def is_attempt(self, mark: Mark) -> bool:
        """Tell whether content that can't be read was meant as a label, like `unclear`."""
        return bool(_FEW_WORDS.fullmatch(bare(mark.content)))

    def read(self, text: str | None) -> Value | None:
        """Return the judge's last conclusion, or `None` if it gave none that can be read."""
        return self.read_words(own_words(text, self._field_name, self.deciding))

    def read_words(self, words: str) -> Value | None:
        """Read a reply that is already reduced to the judge's own words."""
        marks = [mark for mark in marks_in(words, self._marker) if self._counts(mark)]
        whole = [mark for mark in marks if mark.scope is Scope.WHOLE]
        if whole:
            last = self._last(whole, words)
            return self.unless_revised(self._value(last), words[last.start :])
        if marks:
            return self._from_parts(marks, words)
        return self.unmarked(words)

    def unless_revised(self, value: Value | None, rest: str) -> Value | None:
        """Return a conclusion, unless the rest of the reply takes it back.

        After `Wait` or `On reflection` it no longer stands, and only what follows can be read. After `However`, a
        statement to the contrary leaves the reply undecided.
        """
        if second_thoughts := list(SECOND_THOUGHT.finditer(rest, 1)):
            revised = self.read_words(rest[second_thoughts[-1].end() :].lstrip(" ,.:!-–—"))
            is_mild = all(thought["mild"] for thought in second_thoughts)
            return value if revised is None and is_mild else revised
        if turn := TURN.search(rest):
            contrary = conclusion_of(rest[turn.end() :], self.statements)
            return value if contrary in (None, value) else None
        return value

    def _is_conclusive(self, mark: Mark) -> bool:
        return mark.name in (RESULT, FOREIGN) or bool(re.fullmatch(self.conclusive, mark.name, re.VERBOSE))

    def _is_secondary(self, mark: Mark) -> bool:
        if _may_be_an_answer(mark):
            return True
        return bool(re.fullmatch(self.secondary, mark.name, re.VERBOSE)) and not mark.is_final

    def _counts(self, mark: Mark) -> bool:
        """Tell a conclusion, whether or not it can be read, from other uses of a marker's word."""
        is_readable = self.label(mark) is not None
        if mark.is_sentence and self._is_conclusive(mark):
            return is_readable or self.is_attempt(mark)
        if mark.is_sentence:
            return is_readable and mark.is_final and not _may_be_an_answer(mark)
        if self._is_conclusive(mark) or is_readable:
            return True
        return mark.name != LAST_LINE and not _may_be_an_answer(mark) and self.is_attempt(mark)

    def _value(self, mark: Mark) -> Value | None:
        if mark.name == FOREIGN:
            return None
        value = self.label(mark)
        if value is None and self._is_conclusive(mark):
            return conclusion_of(mark.content, self.statements)
        return value

    def _last(self, marks: list[Mark], words: str) -> Mark:
        """An overall conclusion outranks plain ones after it, which are of aspects unless the judge thinks again."""
        marks = [mark for mark in marks if not self._is_secondary(mark)] or marks
        last = marks[-1]
        overall = [mark for mark in marks if mark.is_overall and self._value(mark) is not None]
        if not overall or last.is_final or not last.name.isalpha():
            return last
        return last if SECOND_THOUGHT.search(words, overall[-1].start, last.start) else overall[-1]

    def _from_parts(self, marks: list[Mark], words: str) -> Value | None:
        """Where conclusions about parts differ, only prose that follows them can sum them up."""
        likeliest = [mark for mark in marks if mark.scope is Scope.UNSURE] or marks
        values = {self._value(mark) for mark in likeliest}
        rest = words[marks[-1].start + len(marks[-1].content) :]
        summed_up = conclusion_of(rest, self.statements)
        if len(values) > 1:
            return summed_up
        value = values.pop()
        if SECOND_THOUGHT.search(rest):
            return self.unless_revised(value, rest)
        return value if summed_up in (None, value) else None


def _may_be_an_answer(mark: Mark) -> bool:
    """Tell whether a mark may give the answer to the student's question."""
    return mark.name == "answer" or (mark.name == BOX and not _FEW_WORDS.fullmatch(mark.content))
