"""Read whole numbers that are written in figures or in words. The text is in lower case."""

_UNITS = "one two three four five six seven eight nine".split()
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_VALUES = {word: value for value, word in enumerate(_UNITS + _TEENS, 1)}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS, 2)}
_VALUES |= {"dozen": 12, "hundred": 100, "thousand": 1000}
_UNIT = "|".join(_UNITS)

WORDS = (
    rf"(?:(?:a|{_UNIT})[- ](?:dozen|hundred|thousand)|(?:{'|'.join(_TENS)})(?:-(?:{_UNIT}))?"
    rf"|{'|'.join(_TEENS)}|{_UNIT})"
)
"""A pattern for a number in words, without groups."""


def value_of(number: str) -> int:
    """Return the value of a number in figures, or of one that `WORDS` matches."""
    if number[0].isdigit():
        return int(number.replace(",", ""))
    words = number.replace("-", " ").split()
    values = [_VALUES.get(word, 1) for word in words]
    if words[-1] in ("dozen", "hundred", "thousand"):
        return values[0] * values[-1]
    return sum(values)
