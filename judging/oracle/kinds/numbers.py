"""Read numbers as they are written around the world. Their values are exact, so no tolerance hides a difference."""

import re
from dataclasses import dataclass
from fractions import Fraction

from precog.judging.oracle.kinds.protocol import Finding
from precog.judging.oracle.notation import SPACED_LETTER
from precog.judging.oracle.vocabulary import any_word

_SCALES = {
    "hundred": 10**2, "dozen": 12, "thousand": 10**3, "mil": 10**3, "mille": 10**3, "tausend": 10**3, "тысяч": 10**3,
    "lakh": 10**5, "crore": 10**7, "million": 10**6, "millionen": 10**6, "millones": 10**6, "milhões": 10**6,
    "milioni": 10**6, "миллионов": 10**6, "миллиона": 10**6, "млн": 10**6, "billion": 10**9, "bn": 10**9,
    "milliard": 10**9, "milliarden": 10**9, "млрд": 10**9, "trillion": 10**12,
    "万": 10**4, "萬": 10**4, "만": 10**4, "亿": 10**8, "億": 10**8, "억": 10**8,
}  # fmt: skip
_SCALE_WORD = "|".join(sorted(_SCALES, key=len, reverse=True))
_DIGITS = r"""
      [1-9]\d{0,2} (?: (?:,\d{3})+ | (?:,\d\d)+,\d{3} ) (?:\.\d+)? (?!\d)      # 1,250.5 and India's 2,50,000
    | [1-9]\d{0,2} (?: (?:\.\d{3})+,\d+ | (?:\.\d{3}){2,} ) (?!\d)             # 1.250,5
    | [1-9]\d{0,2} (?:[ ']\d{3})+ (?:[.,]\d+)? (?![\d/])                       # 1 250,5
    | (?<!\d,) \d+,\d+ (?![.,]?\d)                                             # 3,5
    | \d+ (?:\.\d+)? | \.\d+
"""
NUMBER = re.compile(
    rf"""(?x)
    (?<!{SPACED_LETTER}) (?<![\d_^]) (?<!\d\.)
    (?P<minus> (?<![\d)}}%])- | (?i:minus|negative)\  | 负 )? (?P<currency> [$€£¥₹]\ ?)? (?P<late_minus>-)?
    (?:
        (?:(?P<whole>\d+)\ ?)? \\frac\{{(?P<top>-?\d+)\}}\{{(?P<bottom>\d+)\}}
      | (?:(?P<plain_whole>\d+)\ (?:and\ )?)? (?P<plain_top>\d+)/(?P<plain_bottom>\d+) (?![./]?\d)
      | (?: (?P<mantissa>\d+(?:[.,]\d+)?) \ ?(?:\\times|\\cdot|[×x*·])\ ? )?
        10\^[{{(]?(?P<power>[-+]?\d{{1,3}})(?!\d)[}})]?
      | (?P<digits>{_DIGITS}) (?:[eE](?P<exponent>[-+]?\d{{1,3}})(?!\d))?
    )
    (?: \ ?(?P<scale>(?i:{_SCALE_WORD}))s?(?!{SPACED_LETTER}) | (?P<suffix>[kKMB])(?!\w) )?
    """
)
_SUFFIXES = {"k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9}
_LONGEST_NUMBER = 300
_FEWEST_ROUNDED_DIGITS = 2

# The commonest words of languages that write a decimal comma, where they are no English words.
_DECIMAL_COMMA_LANGUAGE = re.compile(
    any_word("est sont les une donc ist sind und der das es el los las una é são uma è sono het zijn jest antwort")
    + "|[а-я]|(?i:r[eé]ponse|respuesta|resposta|risposta)"
)


@dataclass(frozen=True)
class Number:
    """A number as it was written.

    `other_value` is what `1,250` or `1.250` would mean under the other convention for separators, `scale` is the
    factor of a word such as `million`, and `last_place` is the worth of the last decimal digit, if there is one.
    """

    value: Fraction
    other_value: Fraction | None = None
    scale: int = 1
    last_place: Fraction | None = None

    def times(self, factor: Fraction) -> "Number":
        other_value = None if self.other_value is None else self.other_value * factor
        last_place = None if self.last_place is None else self.last_place * factor
        return Number(self.value * factor, other_value, self.scale, last_place)

    def is_rounded_from(self, exact: Fraction) -> bool:
        """Say whether this could be `exact`, rounded to two or more significant digits."""
        if self.last_place is None or abs(self.value) < self.last_place * 10 ** (_FEWEST_ROUNDED_DIGITS - 1):
            return False
        return abs(self.value - exact) <= self.last_place / 2


def compare_numbers(expected: Number, given: Number) -> Finding:
    """Equal numbers are right. One that is the other rounded, or is equal if its separators are swapped, is unsure."""
    if expected.value == given.value:
        return Finding.RIGHT
    if expected.value == given.other_value or expected.other_value == given.value:
        return Finding.UNSURE
    if given.is_rounded_from(expected.value) or expected.is_rounded_from(given.value):
        return Finding.UNSURE
    return Finding.WRONG


def writes_decimal_commas(text: str) -> bool:
    """Say whether the text seems to be in a language in which `1.250` is a thousand and more."""
    return bool(_DECIMAL_COMMA_LANGUAGE.search(text))


def read_number(text: str) -> Number | None:
    """Return the number that the whole of `text` is, if it is one."""
    found = NUMBER.fullmatch(text.strip().removeprefix("+"))
    return number_of(found) if found else None


def number_of(found: re.Match[str], decimal_comma: bool = False) -> Number | None:
    """Return the value of a match of `NUMBER`, or `None` if it has none, as when it divides by zero."""
    if len(found[0]) > _LONGEST_NUMBER:
        return None
    if found["digits"]:
        number = _decimal(found["digits"], decimal_comma).times(Fraction(10) ** int(found["exponent"] or 0))
    elif found["power"]:
        number = _decimal(found["mantissa"] or "1", decimal_comma).times(Fraction(10) ** int(found["power"]))
    else:
        denominator = int(found["bottom"] or found["plain_bottom"])
        if not denominator:
            return None
        whole = int(found["whole"] or found["plain_whole"] or 0)
        number = Number(whole + Fraction(int(found["top"] or found["plain_top"]), denominator))
    scale = _SCALES.get((found["scale"] or "").lower(), 1)
    # A letter is a scale after money, as in `$2M`. Elsewhere only `k` is, because `5M` and `300K` have units.
    if found["suffix"] and (found["currency"] or found["suffix"] == "k"):
        scale = _SUFFIXES[found["suffix"]]
    sign = -1 if found["minus"] or found["late_minus"] else 1
    scaled = number.times(Fraction(sign * scale))
    # Dozens are as often the thing counted as they are a scale.
    other_value = sign * number.value if scale == _SCALES["dozen"] else scaled.other_value
    return Number(scaled.value, other_value, scale, scaled.last_place)


def _decimal(digits: str, decimal_comma: bool) -> Number:
    digits = re.sub(r"[ ']", "", digits)
    if found := re.fullmatch(r"([1-9]\d{0,2})([.,])(\d{3})", digits):
        grouped = Fraction(found[1] + found[3])
        if (found[2] == ",") == decimal_comma:
            return Number(grouped / 1000, other_value=grouped, last_place=Fraction(1, 1000))
        return Number(grouped, other_value=grouped / 1000)
    separators = re.findall(r"[.,]", digits)
    if not separators or separators.count(separators[-1]) > 1:
        return Number(Fraction(re.sub(r"\D", "", digits)))
    decimals = digits.rpartition(separators[-1])[2]
    last_place = Fraction(1, 10 ** len(decimals))
    value = int(re.sub(r"\D", "", digits)) * last_place
    # `9.00` is a whole number, and no rounding of 9.004.
    return Number(value, last_place=None if value.denominator == 1 else last_place)
