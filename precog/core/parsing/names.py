"""Match benchmarks' names, whatever their case, spacing and punctuation."""

import re
from collections.abc import Collection

_MOST_WORDS = 12


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold().replace("+", "plus"))


def name_key(name: str) -> str:
    """Return the form in which a name is matched: `MMLU-Pro` and `mmlu pro` both give `mmlupro`."""
    return "".join(_words(name))


def mentions(text: str, keys: Collection[str]) -> bool:
    """Say whether some whole words of `text` spell one of these name keys."""
    words = _words(text) if keys else []
    joined = "".join(words)
    present = {key for key in keys if key in joined}
    return bool(present) and any(
        "".join(words[start : start + count]) in present
        for start in range(len(words))
        for count in range(1, _MOST_WORDS + 1)
    )
