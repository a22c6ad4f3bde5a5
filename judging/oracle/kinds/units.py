"""Recognise and convert units, with Pint. It takes most of a second to load, so it loads only when it is needed."""

import re
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

CURRENCY_SIGNS = {"$": "dollar", "€": "euro", "£": "GBP", "¥": "yen", "₹": "rupee"}
_DEFINITIONS = (
    "dollar = [dollars] = USD",
    "cent = dollar / 100",
    "euro = [euros] = EUR",
    "GBP = [sterling]",
    "yen = [yens] = JPY",
    "rupee = [rupees] = INR",
    "@alias microgram = mcg",
)
_SPELLINGS = {
    r"(?i)(?:degrees? |° ?)(?:celsius|centigrade|C\b)|\bcelsius": "degC",
    r"(?i)(?:degrees? |° ?)(?:fahrenheit|F\b)|\bfahrenheit": "degF",
    r"°": "degree",
    r"(?i)\bper ?cent\b|%": "percent",
    r" (?:per|an?) ": "/",
    r"\\cdot ?|[·⋅]": "*",
    r"\\Omega": "ohm",
    r"\^\{(-?\d)\}": r"^\1",
    r"\bsq\.? ": "square ",
    "千米|公里": "km",
    "厘米": "cm",
    "毫米": "mm",
    "千克|公斤": "kg",
    "毫克": "mg",
    "毫升": "ml",
    "小时|時間": "hour",
    "分钟": "minute",
    "^米": "m",
    "^克": "g",
    "^秒": "s",
}
_UNIT_SHAPE = re.compile(r"[^\W\d_](?:[^\W\d_]|[ /*()]|\^-?\d(?![\d^]))*")
# Pint knows these as units, but after a number they are nearly always plain words.
_PLAIN_WORDS = frozenset("a am are as at cat cats do from per pm point points the to unit units us".split())
_MOST_WORDS = 4
_DIGITS_KEPT = 12  # Pint converts in floating point


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(on_redefinition="ignore")
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry


@lru_cache(maxsize=4096)
def unit_named(text: str) -> Any | None:
    """Return the unit that the whole of `text` names, or `None`."""
    for spelling, standard in _SPELLINGS.items():
        text = re.sub(spelling, standard, text)
    text = CURRENCY_SIGNS.get(text.strip(), text.strip())
    if not _UNIT_SHAPE.fullmatch(text) or _PLAIN_WORDS & set(text.split()):
        return None
    # Case tells symbols apart, as in `mW` and `MW`, but not words.
    for spelling in (text, re.sub(r"[^\W\d_]{4,}", lambda word: word[0].lower(), text)):
        try:
            return _registry().parse_units(spelling)
        except Exception:  # Pint's parser raises many kinds of error for what is no unit
            continue
    return None


def leading_unit(text: str) -> Any | None:
    """Return the longest unit with which `text` begins, or `None`."""
    parts = re.split(r"[,;:!?。]|\.(?:\s|$)| in | \(", text.strip().replace("sq. ", "sq "))[0].split()
    if parts[:1] == ["in"] and len(parts) > 1:
        return None  # as in `5 in total`
    for count in range(min(len(parts), _MOST_WORDS), 0, -1):
        if (unit := unit_named(" ".join(parts[:count]))) is not None:
            return unit
    symbol = re.match(r"[A-Za-z/]+(?=[^\x00-\x7f])", text.strip())  # as in `5kgです`
    return unit_named(symbol[0]) if symbol else None


def converted(value: Fraction, unit: Any, wanted: Any) -> Fraction | None:
    """Return `value`, which is in `unit`, in the `wanted` unit; or `None` if the two measure different things."""
    if unit == wanted:
        return value
    try:
        magnitude = _registry().Quantity(float(value), unit).to(wanted).magnitude
        return Fraction(f"{magnitude:.{_DIGITS_KEPT}g}")
    except (TypeError, ValueError, OverflowError):  # Pint's errors of dimension are TypeErrors
        return None
