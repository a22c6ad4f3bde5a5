"""Keep a spreadsheet from running a CSV's text as a formula, in a way that can be undone."""

import re

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")


def looks_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def guarded(text: str) -> str:
    """An apostrophe goes in front. A text that ends in one gets two, or it would read as a quotation such as `'+'`."""
    return "'" * (1 + text.endswith("'")) + text if looks_like_formula(text) else text


def unguarded(text: str) -> str:
    if not text.startswith("'") or not _FORMULA.match(text):
        return text
    return text.removeprefix("''" if text.endswith("'") else "'")
