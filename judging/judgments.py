"""What a reply amounts to. Having no verdict is a value too, with its reason."""

import re
from typing import Literal, NamedTuple

from precog.engines.protocol import Reply
from precog.engines.thinking import without_thinking
from precog.judging.modes import Mode

Status = Literal["read", "unreadable", "cut off", "split", "too long", "incomplete", "failed", "not run"]
ANSWERED: tuple[Status, ...] = ("read", "unreadable", "cut off", "split")
"""The judge had its say, so a missing verdict is its own fault, and counts as a miss."""
PENDING: tuple[Status, ...] = ("failed", "not run")
"""The same command tries these again."""
STATUSES: tuple[Status, ...] = (*ANSWERED, "too long", "incomplete", *PENDING)
# A few words that are closed off: `Correct.`, `Verdict: B`, `4 -`. `1. The` opens a list.
_OPENING = re.compile(r"(?!1[.)] )((?:[^\s.,!]+ ){0,2}[^\s.,!]+(?:\.\d+)?)(?:[.,!](?!\d)|\s*\n|\s+[-–—(](?!\s*\d))")


class Judgment(NamedTuple):
    status: Status
    value: float | None = None
    probability: float | None = None
    """That the value is 1. `None` is unknown, not sure."""
    reason: str = ""

    def unswapped(self) -> "Judgment":
        value, probability = (None if figure is None else 1 - figure for figure in (self.value, self.probability))
        return self._replace(value=value, probability=probability)


def judgment_of(reply: Reply | None, mode: Mode) -> Judgment:
    if reply is None:
        return Judgment("not run")
    if reply.finish == "failed" or reply.finish == "too long":
        return Judgment(reply.finish, reason=reply.error or "")
    # With a mismatched parser the whole reply lands in the reasoning field. Cut off, that is only scratch work.
    whole = reply.text if reply.text.strip() or reply.finish == "length" else reply.reasoning
    text = without_thinking(whole)
    value = mode.read(text) if reply.finish == "stop" else None
    if value is None:
        value = _opening_verdict(text, mode, reply.finish == "length")
    if value is None:
        return Judgment(
            "cut off" if reply.finish == "length" else "unreadable", reason=text or whole or reply.reasoning
        )
    shares = reply.probabilities or {}
    if not shares.get(mode.word(value)):
        return Judgment("read", value, None, text)
    total = sum(shares.values())
    if mode.name == "score":
        return Judgment("read", round(sum(float(label) * p for label, p in shares.items()) / total, 4), None, text)
    # Where only the chosen label is listed, all the rest may belong to the other.
    chosen = shares[mode.word(value)] / (total if len(shares) > 1 else 1)
    return Judgment("read", value, chosen if value else 1 - chosen, text)


def _opening_verdict(text: str, mode: Mode, cut_off: bool) -> float | None:
    """A reply that gives its verdict first and is then cut off has given it. Nothing later in one is trusted."""
    if found := _OPENING.match(text):
        opening = found[1]
        # A finished reply that the reader left undecided gets only this much: a bare yes or no, then prose.
        return mode.read(opening) if cut_off or opening.lower() in ("yes", "no") else None
    whole_label = text.strip("*[] ").casefold() in map(str.casefold, mode.labels)
    return mode.read(text) if cut_off and whole_label else None
