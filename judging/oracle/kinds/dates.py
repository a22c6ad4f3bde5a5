"""References that are a date, a time of day, or a pair of numbers such as a range, a result or a ratio."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction

from precog.judging.oracle import vocabulary as words
from precog.judging.oracle.kinds.protocol import Context, Finding, before_explanation, is_denied
from precog.judging.oracle.statements import Form, Statement

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
    r"|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?(?!\d)"
_DATE = re.compile(
    rf"""(?x) (?<![\d/-]) (?:
        \d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}
      | (?P<year_last>\d{{1,2}}[-/.]\d{{1,2}}[-/.]\d{{4}})
      | \d{{4}}\ ?[年년]\ ?\d{{1,2}}\ ?[月월]\ ?\d{{1,2}}
      | {_DAY}\.?[ -](?:of\ )?{_MONTH} (?:,?[ -]\d{{4}})?
      | \b{_MONTH} (?: \ (?:the\ )?{_DAY} (?:,?\ \d{{4}})? | ,?\ (?:of\ )?\d{{4}} )
    ) (?!\d)"""
)
_TIME = re.compile(r"(?i)(?<![\d:])(\d{1,2})(?::(\d\d)(?::00)?(?![\d:])|(?= ?[ap]\.?m\b)) ?(?:([ap])\.?m\b\.?)?")
_PART = r"\d{1,15}(?:\.\d{1,15})?"
_PAIR = re.compile(rf"(?<![\d.:-])(?:({_PART}) ?(?:[-:~]|\bto\b) ?|(?i:between) ({_PART}) and )({_PART})(?![-:]?\d)")
# Two defaults that differ in every part show which parts a date leaves out.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))

Parts = tuple[int | None, ...]


def with_years_only(text: str) -> str:
    """Return the text with each full date reduced to its year, so that a day is not taken for a second number."""

    def year(found: re.Match[str]) -> str:
        digits = re.search(r"\d{4}", found[0])
        return digits[0] if digits else found[0]

    return _DATE.sub(year, text)


@dataclass(frozen=True)
class Date:
    """A date as written, with each year, month and day that it could mean. A part that it lacks is `None`."""

    written: str
    readings: frozenset[Parts]

    @classmethod
    def read(cls, reference: str) -> "Date | None":
        """Return the reference as a date, or `None` if it is something else."""
        found = _DATE.fullmatch(re.sub(r"[日일]$|[T ]00:00(?::00(?:\.0+)?)?(?:Z|\+00:?00)?$", "", reference))
        return cls._of(found) if found else None

    @classmethod
    def _of(cls, found: re.Match[str]) -> "Date | None":
        from dateutil.parser import parse

        text = re.sub(r" ?[年년月월] ?", "-", found[0]).replace("the ", "")
        # 01/02/2024 is in January to some and in February to others. With dots, the day comes first.
        orders = [False] if not found["year_last"] else [True] if "." in text else [True, False]
        readings = set()
        for day_first in orders:
            with suppress(ValueError, OverflowError):
                one, other = (parse(text, dayfirst=day_first, default=default).timetuple()[:3] for default in _DEFAULTS)
                readings.add(tuple(a if a == b else None for a, b in zip(one, other, strict=True)))
        return cls(found[0], frozenset(readings)) if readings else None

    def compare(self, statement: Statement, context: Context) -> Finding:
        text = before_explanation(statement.text, _DATE)
        dates = [self._of(found) for found in _asserted(_DATE, text)]
        if not dates and re.search(r"\d", text) and statement.form is not Form.PROSE:
            return Finding.UNSURE
        return _agreed([self._compare_date(date) if date else Finding.UNSURE for date in dates], text)

    def _compare_date(self, given: "Date") -> Finding:
        if given.written == self.written:
            return Finding.RIGHT
        if len(self.readings) > 1 and len(given.readings) > 1:
            # Both are in figures, and presumably in the same order.
            return Finding.of(
                [*map(int, re.findall(r"\d+", self.written))] == [*map(int, re.findall(r"\d+", given.written))]
            )
        findings = {_compare_parts(one, other) for one in self.readings for other in given.readings}
        return findings.pop() if len(findings) == 1 else Finding.UNSURE


@dataclass(frozen=True)
class TimeOfDay:
    """A time on a twelve-hour clock. `half` is 0 before noon, 1 after it, and `None` where that isn't said."""

    hour: int
    minute: int
    half: int | None

    @classmethod
    def read(cls, reference: str) -> "TimeOfDay | None":
        """Return the reference as a time of day, or `None` if it is something else."""
        found = _TIME.fullmatch(reference)
        return cls._of(found) if found and int(found[1]) < 24 and int(found[2] or 0) < 60 else None

    @classmethod
    def _of(cls, found: re.Match[str]) -> "TimeOfDay":
        hour = int(found[1])
        half = None
        if found[3]:
            half = int(found[3].lower() == "p")
        elif hour > 12 or found[1].startswith("0"):
            half = hour // 12
        return cls(hour % 12, int(found[2] or 0), half)

    def compare(self, statement: Statement, context: Context) -> Finding:
        text = before_explanation(statement.text.rpartition("=")[2], _TIME)
        times = [self._of(found) for found in _asserted(_TIME, text)]
        findings = [_compare_parts((self.hour, self.minute, self.half), (t.hour, t.minute, t.half)) for t in times]
        return _agreed(findings, text)


@dataclass(frozen=True)
class NumberPair:
    """Two numbers in order, as in `5-10`, `2-1` or `3:4`. They are no sum to be worked out."""

    first: Fraction
    second: Fraction
    is_ratio: bool

    @classmethod
    def read(cls, reference: str) -> "NumberPair | None":
        """Return the reference as a pair, or `None` if it is something else."""
        found = _PAIR.fullmatch(reference)
        return cls._of(found) if found else None

    @classmethod
    def _of(cls, found: re.Match[str]) -> "NumberPair":
        return cls(Fraction(found[1] or found[2]), Fraction(found[3]), ":" in found[0])

    def compare(self, statement: Statement, context: Context) -> Finding:
        text = before_explanation(statement.text.rpartition("=")[2], _PAIR)
        findings = [self._compare_pair(self._of(found)) for found in _asserted(_PAIR, text)]
        return _agreed(findings, text)

    def _compare_pair(self, given: "NumberPair") -> Finding:
        if (given.first, given.second) == (self.first, self.second):
            return Finding.RIGHT
        is_same_ratio = self.is_ratio and given.first * self.second == given.second * self.first
        return Finding.UNSURE if is_same_ratio else Finding.WRONG


def _asserted(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return [found for found in pattern.finditer(text) if not is_denied(text[: found.start()], text[found.end() :])]


def _compare_parts(expected: Parts, given: Parts) -> Finding:
    """An answer may say more than the reference does, but not less."""
    pairs = [(one, other) for one, other in zip(expected, given, strict=True) if one is not None]
    return Finding.worst(Finding.UNSURE if other is None else Finding.of(one == other) for one, other in pairs)


def _agreed(findings: list[Finding], text: str) -> Finding:
    """A sentence with several dates decides only if they all agree, or if it offers a choice of them."""
    if len(set(findings)) <= 1:
        return findings[0] if findings else Finding.ABSENT
    return Finding.WRONG if re.search(words.OR, text) else Finding.UNSURE
