"""The scores in one cell, without their deviations, gains and footnote marks."""

import re
from functools import lru_cache

from precog.corpus.papers.paper import CITATION

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,9}(?:,\d\d?(?!\d))?)(?:\.\d{1,9})?|\.\d{1,9}"
_VALUE = re.compile(rf"[-+]?(?:{_NUMBER})%?")
_ASIDES = re.compile(
    rf"\([^()]*\)|\[[^\[\]]*\]|(?:±|\+/?-) ?(?:{_NUMBER})%?|(?<=[\d%*] )[-+] ?(?:{_NUMBER})%?"
    rf"|(?<=[\d%])[-+](?:{_NUMBER})%?$|(?<=[\d% ])[↑↓▲▼△▽] ?[-+]?(?:{_NUMBER})?%?|[*∗⋆★†‡§¶◇♢♣♠✓✗↑↓≈~∼]"
)
_MISSING = re.compile(r"(?i)[-–—−_/×x✗*]*|n/?a\.?|oom|n\.a\.")


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text.replace(" ", "")))


@lru_cache(maxsize=65536)
def values_in(text: str) -> tuple[str, ...]:
    """Each as it is printed. Of two values in a cell, a missing one is empty."""
    if len(text) > 120:
        return ()
    text = re.sub(r"(?<=\d) %", "%", re.sub(r"[−–](?= ?[\d.])", "-", CITATION.sub("", text)))
    parts = [part.strip() for part in re.split(r"[/|]", _ASIDES.sub(" ", text))]
    if not all(_VALUE.fullmatch(part) or is_missing(part) for part in parts):
        return ()
    values = tuple(part if _VALUE.fullmatch(part) else "" for part in parts)
    return values if any(values) else ()


def with_deviation(score: str, smaller: str) -> str | None:
    """Bracket a number that follows a score in smaller or paler type. Return `None` if the two are no such pair."""
    score = score.strip()
    smaller = smaller.strip()
    # Some authors set only a number's decimals in small type.
    if score.isdigit() and re.fullmatch(r"\.\d+", smaller):
        return score + smaller
    if values_in(score) and _VALUE.fullmatch(smaller):
        return f"{score} ({smaller})"
    return None


def number_of(printed: str) -> float:
    return float(re.sub(r",(?=\d{3})", "", printed).replace(",", ".").rstrip("%"))


def decimals_of(printed: str) -> int:
    return len(printed.rstrip("%").partition(".")[2])
