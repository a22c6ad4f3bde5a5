"""Write out in digits the numbers that English or Chinese spells in words."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ENGLISH = {word: value for value, word in enumerate(_SMALL)}
_ENGLISH |= {word: 10 * tens for tens, word in enumerate(_TENS, start=2)}
_PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_CHINESE = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"两": 2}
_MULTIPLIERS = {"hundred": 100, "thousand": 1000, "million": 10**6, "十": 10, "百": 100, "千": 1000, "万": 10**4}
_GROUPS = ("thousand", "million", "万")

_WORD = "|".join(sorted(_ENGLISH, key=len, reverse=True))
_BELOW_A_HUNDRED = rf"(?:(?:{'|'.join(_TENS)})[- ](?:{'|'.join(_SMALL[1:10])})|{_WORD})\b"
_ENGLISH_NUMBER = re.compile(
    rf"(?i)(?<!the )(?<!no )(?<!this )(?<!that )(?<!each )\b{_BELOW_A_HUNDRED}"
    rf"(?: (?:hundred|thousand|million)\b(?:(?: and|,)? {_BELOW_A_HUNDRED})?){{0,6}}"
    rf"(?:[- ](?P<part>{'|'.join(_PARTS)})s?\b)?(?!(?<=one) (?:of|another)\b)"
)
# `一` also begins words such as "altogether" and "the same".
_CHINESE_NUMBER = re.compile("(?!一[共起样些定般直下])[零一二两三四五六七八九十][零一二两三四五六七八九十百千万]{0,14}")


def with_digits(text: str) -> str:
    """Return the text with `twenty-one`, `two thirds` and `十二` as `21`, `2/3` and `12`."""
    text = _ENGLISH_NUMBER.sub(_english, text)
    text = re.sub("(\\w+?)分之(\\w)", r"\2/\1", text) if len(text) < 20 else text
    return _CHINESE_NUMBER.sub(lambda found: str(_value(list(found[0]))), text)


def _english(found: re.Match[str]) -> str:
    value = _value(re.findall(r"[a-z]+", found[0].lower()))
    return f"{value}/{_PARTS[found['part'].lower()]}" if found["part"] else str(value)


def _value(words: list[str]) -> int:
    total = 0  # of the finished thousands and millions
    group = 0  # of the finished tens and hundreds
    pending = 0
    for word in words:
        if word in _GROUPS:
            total += (group + pending) * _MULTIPLIERS[word]
            group = pending = 0
        elif word in _MULTIPLIERS:
            group += (pending or 1) * _MULTIPLIERS[word]
            pending = 0
        elif word in _CHINESE:
            pending = 10 * pending + _CHINESE[word]  # a year is spelled digit by digit
        else:
            pending += _ENGLISH.get(word, 0)
    return total + group + pending
