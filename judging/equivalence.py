"""Whether two pieces of maths are equal. Numbers are compared exactly, so tiny ones never fall inside a tolerance."""

import re
from fractions import Fraction

from precog.core.errors import missing_extra

_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<!\w)\.\d+"
NUMBER = re.compile(
    rf"(?:(?<![\w)])-)?[$€£]?(?<![\w.])(?:\d+:\d\d|\d+ \d+/\d+|(?:{_DIGITS})(?:_\d+|/\d+|[eE][-+]?\d{{1,3}}\b)?)"
    r"(?: (?:thousand|million|billion)\b)?"
)
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_DECORATION = re.compile(r"\\(?:left|right|displaystyle|[,;! ])|\\?[$%]|[€£°]|\^\{?\\circ\}?|\\[()\[\]]|\*\*")
_UNIT = re.compile(r"(?<=[\d}])\s*\\(?:text|mbox|mathrm)\{\s*[a-zA-Z ./]+\}(?:\^\d)?$")
_LONGEST = 300


def _tidy(text: str) -> str:
    text = _UNIT.sub("", _DECORATION.sub("", text).replace("{,}", ",").strip().rstrip("."))
    text = re.sub(r"\\(?:text|mbox|mathrm|mathbf|textbf)\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"\\[dt]frac", r"\\frac", text).replace("π", "\\pi")
    return re.sub(r"\\frac ?(\d)(\d)", r"\\frac{\1}{\2}", re.sub(r"^[a-zA-Z]\s*=\s*", "", text.strip()))


def as_number(text: str) -> Fraction | None:
    text = re.sub(r"\^\{(-?\d+)\}", r"^\1", _tidy(text))
    if len(text) > _LONGEST:
        return None
    if found := re.fullmatch(r"(-?)(\d+)\s*(\\frac\{\d+\}\{\d+\}| \d+/\d+)", text):
        part = as_number(found[3])
        return None if part is None else (int(found[2]) + part) * (-1 if found[1] else 1)
    if found := re.fullmatch(r"(-?)\\frac\{([^{}]+)\}\{([^{}]+)\}|()([-\d.^]+)/([-\d.^]+)", text):
        sign, top, bottom = found.groups()[:3] if found[2] else found.groups()[3:]
        numerator, denominator = as_number(top), as_number(bottom)
        return None if numerator is None or not denominator else numerator / denominator * (-1 if sign else 1)
    if found := re.fullmatch(r"(?:(-?[\d.]+)\s*(?:\\times|\\cdot|×|\*)\s*)?10\^(-?\d{1,3})", text):
        return as_number(f"{found[1] or 1}e{found[2]}")
    found = re.fullmatch(rf"([-+]?(?:{_DIGITS})(?:[eE][-+]?\d{{1,3}})?)(?: ({'|'.join(_SCALES)}))?", text)
    return Fraction(found[1].replace(",", "")) * _SCALES.get(found[2], 1) if found else None


def _parts(text: str) -> tuple[str, list[str]]:
    """The brackets round a tuple, interval or set, and its members."""
    found = re.fullmatch(r"(\\?\{|[(\[])([^()\[\]]*)(\\?\}|[)\]])", text)
    brackets, inner = (found[1][-1] + found[3][-1], found[2]) if found else ("{}", text)
    return brackets, [inner] if "(" in inner else re.split(r",(?![^{]*\})", inner)


def are_equivalent(one: str, other: str) -> bool:
    first, second = as_number(one), as_number(other)
    if first is not None and second is not None:
        return first == second
    one, other = _tidy(one), _tidy(other)
    if one.replace(" ", "") == other.replace(" ", ""):
        return bool(one)
    (brackets, ours), (their_brackets, theirs) = _parts(one), _parts(other)
    if (len(ours) > 1 and first is None) or (len(theirs) > 1 and second is None):
        if (brackets, len(ours)) != (their_brackets, len(theirs)) or len(ours) > 20:
            return False
        if brackets != "{}":
            return all(map(are_equivalent, ours, theirs))
        pairs = [[are_equivalent(a, b) for b in theirs] for a in ours]
        return all(map(any, pairs)) and all(map(any, zip(*pairs, strict=True)))
    # Clock times, other bases and prose are equal only as written.
    if re.search(r"\d:\d|\d_|(?<![\\a-zA-Z])[a-zA-Z]{5}", f"{one} {other}") or not 0 < len(other) < _LONGEST:
        return re.sub(r"[\s{}.]", "", one).lower() == re.sub(r"[\s{}.]", "", other).lower()
    return _symbolically_equal(one, other)


def _symbolically_equal(one: str, other: str) -> bool:
    try:
        from math_verify import LatexExtractionConfig, parse, verify
    except ImportError:
        raise missing_extra("comparing symbolic maths", "judge") from None
    import threading

    # Its time limits use signals, which only the main thread may set.
    limit = 5 if threading.current_thread() is threading.main_thread() else None
    expected, given = (
        parse(f"${text}$", [LatexExtractionConfig()], fallback_mode="no_fallback", parsing_timeout=limit)
        for text in (one, other)
    )
    return bool(verify(expected, given, float_rounding=30, numeric_precision=30, timeout_seconds=limit))
