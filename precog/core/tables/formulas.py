"""Keep a spreadsheet from running a CSV's text as a formula, in a way that can be undone."""

import re

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")


def looks_like_formula(text: str) -> bool:
    """Say whether a spreadsheet might run this text. A signed number is harmless."""
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def guarded(text: str) -> str:
    """Put an apostrophe in front of a text that looks like a formula."""
    return _guard(text) + text if looks_like_formula(text) else text


def unguarded(text: str) -> str:
    """Return a text as it was before it was `guarded`."""
    return text.removeprefix(_guard(text)) if text.startswith("'") and _FORMULA.match(text) else text


def _guard(text: str) -> str:
    """A text that ends in an apostrophe gets two, or it would read as a quotation such as `'+'`."""
    return "''" if text.endswith("'") else "'"
