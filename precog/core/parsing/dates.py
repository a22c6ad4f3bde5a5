"""Dates as sources and users write them."""

import calendar
import re
from contextlib import suppress
from datetime import date, datetime

from precog.core.errors import InputError, shown

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d{1,2})(?:[-/.](\d{1,2})(?:[T ].*)?)?)?")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4})(?:[T ].*)?")
_SPELLED = ("%d %b %Y", "%b %d %Y", "%d %b %y", "%Y %b %d", "%Y%m%d")
_MONTH = re.compile(r"(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ch|il|e|y|ust|t|ber))?\b")


def parse_date(text: str, *, first_day: bool = False) -> date:
    """A month or a year means its last day, so that nothing counts as older than it is.

    A limit takes `first_day`, for the same reason.
    """
    text = text.strip()
    try:
        if found := _YEAR_FIRST.fullmatch(text):
            year, month = int(found[1]), int(found[2] or (1 if first_day else 12))
            return date(year, month, int(found[3] or (1 if first_day else calendar.monthrange(year, month)[1])))
        if found := _YEAR_LAST.fullmatch(text):
            first, second, year = int(found[1]), int(found[3]), int(found[4])
            if first > 12 or first == second or found[2] == ".":
                return date(year, second, first)
            if second > 12:
                return date(year, first, second)
    except ValueError:
        raise InputError(f"{shown(text)} is no date in the calendar; write YYYY-MM-DD") from None
    if found:
        raise InputError(f"the date {shown(text)} could be day-first or month-first; write YYYY-MM-DD")
    if re.fullmatch(r"\d{5}(?:\.\d+)?", text):
        raise InputError(f"the date {shown(text)} looks like a spreadsheet's count of days; format the column as dates")
    plain = re.sub(r"[\s,./-]+", " ", _MONTH.sub(r"\1", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text)))
    with suppress(ValueError):
        return parse_date(f"{datetime.strptime(plain, '%b %Y'):%Y-%m}", first_day=first_day)
    for layout in _SPELLED:
        with suppress(ValueError):
            return datetime.strptime(plain, layout).date()
    raise InputError(f"cannot read the date {shown(text)}; write YYYY-MM-DD")


def earliest(day: date | None) -> date | None:
    """A month or a year is stored as its last day, though the paper may be from its first."""
    if day is None or day.day != calendar.monthrange(day.year, day.month)[1]:
        return day
    return day.replace(month=1 if day.month == 12 else day.month, day=1)


def decimal_year(day: date) -> float:
    return day.year + (day.timetuple().tm_yday - 1) / 365.25
