"""Read dates as sources and users write them."""

import calendar
import re
from contextlib import suppress
from datetime import MINYEAR, date, datetime

from precog.core.errors import InputError, shown

_MONTHS = 12
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})(?:[-/.](?P<month>\d{1,2})(?:[-/.](?P<day>\d{1,2})(?:[T ].*)?)?)?")
_YEAR_LAST = re.compile(r"(?P<first>\d{1,2})(?P<mark>[-/.])(?P<second>\d{1,2})(?P=mark)(?P<year>\d{4})(?:[T ].*)?")
# dateutil guesses at anything, so it is given only a named month with a year, `14-Mar-25` or `20250314`.
_SPELLED = re.compile(
    r"(?i)(?=.*(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))"
    r"(?:.*\b[12]\d{3}\b.*|\d\d?(?:st|nd|rd|th)?\W+[a-z]+\W+\d\d)|\d{8}"
)
_LONGEST_SPELLED = 100


def parse_date(text: str, *, first_day: bool = False) -> date:
    """Read a date, and refuse one that is ambiguous, such as `01/02/2025`.

    A month or a year means its last day, so that nothing counts as older than it is. For the same reason, a limit
    such as `--before` is read with `first_day`.
    """
    text = text.strip()
    try:
        day = _in_figures(text, first_day)
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{shown(text)} is no date in the calendar; write YYYY-MM-DD") from None
    if day is not None:
        return day
    if re.fullmatch(r"\d{5}(?:\.\d+)?", text):
        raise InputError(f"the date {shown(text)} looks like a spreadsheet's count of days; format the column as dates")
    if len(text) <= _LONGEST_SPELLED and _SPELLED.fullmatch(text):
        from dateutil.parser import parse

        # dateutil takes a missing day from the default, and cuts it to the length of the month.
        default = datetime(MINYEAR, 1, 1 if first_day else 31)
        with suppress(ValueError, OverflowError):
            spelled = parse(re.sub(r"[,./-]", " ", text), default=default, ignoretz=True)
            # In `1-3 March 2025`, dateutil would take the 1 for the year.
            if f"{spelled.year:04}" in text or text.endswith(f"{spelled:%y}"):
                return spelled.date()
    raise InputError(f"cannot read the date {shown(text)}; write YYYY-MM-DD")


def _in_figures(text: str, first_day: bool) -> date | None:
    if found := _YEAR_FIRST.fullmatch(text):
        year = int(found["year"])
        month = int(found["month"] or (1 if first_day else _MONTHS))
        return date(year, month, int(found["day"] or (1 if first_day else _days_in(year, month))))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, found.group("first", "second", "year"))
        if first > _MONTHS or first == second or found["mark"] == ".":
            return date(year, second, first)
        if second > _MONTHS:
            return date(year, first, second)
        raise InputError(f"the date {shown(text)} could be day-first or month-first; write YYYY-MM-DD")
    return None


def _days_in(year: int, month: int) -> int:
    return calendar.monthrange(year, month)[1]


def earliest(day: date | None) -> date | None:
    """Return the first day that a stored date may stand for, since a month or a year is stored as its last day."""
    if day is None or day.day != _days_in(day.year, day.month):
        return day
    return day.replace(month=1 if day.month == _MONTHS else day.month, day=1)


def decimal_year(day: date) -> float:
    """Return a date as a number of years, such as 2025.5 for the start of July 2025."""
    return day.year + (day.timetuple().tm_yday - 1) / 365.25
