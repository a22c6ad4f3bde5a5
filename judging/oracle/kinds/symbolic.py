"""Compare two pieces of LaTeX as maths, with math-verify."""

import logging
import re
import threading
from fractions import Fraction
from typing import Any

from precog.core.errors import missing_extra
from precog.judging.oracle.kinds.numbers import Number
from precog.judging.oracle.kinds.protocol import Finding

_LONGEST = 300
_SECONDS = 5
_DIGITS = 40
_RELATIVE_TOLERANCE = Fraction(1, 10**30)
# Towers of powers and huge factorials would take SymPy for ever, and only the main thread can be given a time limit.
_ENORMOUS = re.compile(r"\^[^-+=,]*\^[^-+=,]*\^|\^\{[^{}]*\^\{?\d\d|\^\{?\d{5}|\d{5}!|!\)?!|\^\{?\d+\}?\)*[\^!]")


def compare_symbolically(
    expected: str, given: str, expected_number: Number | None, given_number: Number | None
) -> Finding:
    """Compare two formulas. A side that is a plain number comes with it, so that a rounded one can be noticed."""
    if any(len(latex) > _LONGEST or _ENORMOUS.search(latex) for latex in (expected, given)):
        return Finding.UNSURE
    try:
        from math_verify.errors import TimeoutException
    except ImportError:
        raise missing_extra("comparing symbolic maths", "judge") from None
    logging.getLogger("math_verify").setLevel(logging.ERROR)
    try:
        return _compare(_parsed(expected), _parsed(given), expected_number, given_number)
    except (Exception, TimeoutException):  # SymPy has no one error for what it can't do
        return Finding.UNSURE


def _time_limit() -> int | None:
    """math-verify's time limits use signals, which only the main thread may set."""
    return _SECONDS if threading.current_thread() is threading.main_thread() else None


def _parsed(latex: str) -> Any:
    from math_verify import LatexExtractionConfig, parse

    # As fractions, decimals are compared exactly.
    latex = re.sub(r"(?<![\d.])(\d*)\.(\d+)", _as_fraction, latex)
    config = [LatexExtractionConfig()]
    return parse(f"${latex}$", config, fallback_mode="no_fallback", parsing_timeout=_time_limit())[0]


def _as_fraction(decimal: re.Match[str]) -> str:
    numerator = int(decimal[1] + decimal[2])
    denominator = 10 ** len(decimal[2])
    return f"(\\frac{{{numerator}}}{{{denominator}}})"


def _compare(expected: Any, given: Any, expected_number: Number | None, given_number: Number | None) -> Finding:
    from math_verify import verify

    expected_value = _real_value(expected)
    given_value = _real_value(given)
    if expected_value is not None and given_value is not None:
        # math-verify's tolerance is absolute, so it takes any two tiny numbers to be equal.
        if abs(expected_value - given_value) <= abs(expected_value) * _RELATIVE_TOLERANCE:
            return Finding.RIGHT
        is_rounded = (given_number and given_number.is_rounded_from(expected_value)) or (
            expected_number and expected_number.is_rounded_from(given_value)
        )
        return Finding.UNSURE if is_rounded else Finding.WRONG
    expected_region = _region(expected)
    given_region = _region(given)
    if expected_region is not None and given_region is not None:
        return Finding.of(expected_region == given_region)
    if getattr(expected, "is_Equality", False) and getattr(given, "is_Equality", False):
        if _are_proportional(expected, given):
            return Finding.RIGHT
        if expected.free_symbols != given.free_symbols and expected.lhs.is_Symbol and given.lhs.is_Symbol:
            return Finding.WRONG
    settings = {"allow_set_relation_comp": True, "timeout_seconds": _time_limit(), "raise_on_error": True}
    return Finding.of(verify(expected, given, float_rounding=_DIGITS, numeric_precision=_DIGITS, **settings))


def _real_value(expression: Any) -> Fraction | None:
    if not getattr(expression, "is_number", False):
        return None
    value = expression.doit().evalf(_DIGITS)
    return Fraction(str(value)) if value.is_Float or value.is_Rational else None


def _region(expression: Any) -> Any | None:
    """Return the real numbers that intervals or inequalities in one variable describe, or `None` for other maths."""
    import sympy

    if isinstance(expression, sympy.Interval | sympy.Union):
        return expression.simplify()
    parts = expression.args if isinstance(expression, sympy.FiniteSet | sympy.And) else [expression]
    are_inequalities = all(getattr(part, "is_Relational", False) and not part.is_Equality for part in parts)
    if not parts or not are_inequalities or len(expression.free_symbols) != 1:
        return None
    regions = [part.func(part.lhs.doit(), part.rhs.doit()).as_set() for part in parts]
    # `x > 1, x < 3` must hold together, and `x < 1, x > 3` can't.
    overlap = sympy.Intersection(*regions)
    return sympy.Union(*regions) if overlap.is_empty and not isinstance(expression, sympy.And) else overlap


def _are_proportional(first: Any, second: Any) -> bool:
    """Two equations are the same if moving everything to one side leaves a multiple of the other."""
    ratio = ((first.lhs - first.rhs).doit() / (second.lhs - second.rhs).doit()).cancel()
    return bool(ratio.is_number and ratio.is_finite and ratio != 0)
