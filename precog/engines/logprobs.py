"""Turn the log-probabilities of a reply's tokens into probabilities of its labels."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

ALTERNATIVES = 20  # the most that servers give
_ORNAMENT = " \t\n\r*_`\"'[({▁Ġ"
_SCALE_TOP = re.compile(r"(?:/|\bof|\bto|\d\s*-|\d\.)\s*$")


class Token(NamedTuple):
    text: str
    alternatives: Iterable[tuple[str, float]]
    """The likeliest tokens at this place, with their log-probabilities."""


def label_begun_by(token: str, labels: Sequence[str]) -> str | None:
    """`In` begins `Incorrect`. One letter must be a whole label, in its case, or `I` and `a` would count."""
    bare = token.strip(_ORNAMENT + ".,])}")
    start = bare.casefold()
    whole = [label for label in labels if label == bare or (len(label) > 1 and label.casefold() == start)]
    begun = whole or [label for label in labels if len(start) > 1 and label.casefold().startswith(start)]
    return begun[0] if len(begun) == 1 else None


def label_probabilities(tokens: Sequence[Token], labels: Sequence[str]) -> dict[str, float] | None:
    """Read where the reply opens with a label or, if it doesn't, at its last label. Spellings are added up.

    The label that the reply has at that place comes first.
    """
    texts = [token.text for token in tokens]
    a_label = re.compile(rf"(?i)(?:{'|'.join(map(re.escape, labels))})(?![^\W_]|\.\d)")
    places = [
        place
        for place, text in enumerate(texts)
        if label_begun_by(text, labels)
        and a_label.match("".join(texts[place:]).lstrip(_ORNAMENT))
        and not (text[:1].isalnum() and "".join(texts[:place])[-1:].isalnum())
        and not _SCALE_TOP.search("".join(texts[:place]))
    ]
    if not places:
        return None
    opens = not "".join(texts[: places[0]]).strip(_ORNAMENT)
    token = tokens[places[0 if opens else -1]]
    spoken = label_begun_by(token.text, labels) or ""
    found = {spoken: 0.0}
    for text, logarithm in token.alternatives:
        if (label := label_begun_by(text, labels)) and -50 < logarithm < 1e-3:  # -9999 is a placeholder
            found[label] = found.get(label, 0) + math.exp(logarithm)
    return {label: float(f"{min(share, 1):.6g}") for label, share in found.items()} if found[spoken] else None
