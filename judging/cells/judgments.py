"""Read what a judge's reply amounts to. Having no verdict is a value too, with its reason."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from precog.engines.protocol import Reply
from precog.engines.thinking import without_thinking
from precog.judging.prompting.modes import Mode

Status = Literal[
    "read", "unreadable", "cut off", "split", "abstained", "too long", "incomplete", "not recorded", "failed", "not run"
]
ANSWERED: tuple[Status, ...] = ("read", "unreadable", "cut off", "split")
"""The judge had its say, so a missing verdict is its own fault, and counts as a miss."""
PENDING: tuple[Status, ...] = ("failed", "not run")
"""The same command tries these again."""
STATUSES: tuple[Status, ...] = (*ANSWERED, "abstained", "too long", "incomplete", "not recorded", *PENDING)
TIE = 0.5
# A label or a number that opens a reply and is closed off: `Correct.`, `**B**,`, `Verdict: Pass`, `4 - it`.
_OPENING = re.compile(
    r"(?i)(?!1[.)] )([\W_]*(?P<marker>(?:final )?(?:verdict|score|rating)\W*:\W*|\[\[)?(?P<word>\w+(?:\.\d+)?)(?:/\d+)?"
    r"[*_\]]*)(?:[.,!](?!\d)|[ \t]*\n|(?<=\]\])|\s+[-–—(](?!\s*\d))"
)
_FIRST_SENTENCE = re.compile(r"(?!1[.)] )[^\n.!]+(?:[.!](?!\d)|\n)")


class Judgment(NamedTuple):
    """What a judge made of one part of an item."""

    status: Status
    value: float | None = None
    """It is a score, or 1 to accept or to prefer A, 0 to reject or to prefer B, and 0.5 for a tie."""
    probability: float | None = None
    """The probability that the value is 1. `None` means that it is unknown, and not that the judge is sure."""
    reason: str = ""
    weighted: float | None = None
    """A score's mean under the judge's own probabilities, which is finer than the score that it stated."""
    trail: tuple[float | None, ...] = ()
    """In a cascade, the confidence of each tier that the item reached."""
    refused: bool = False
    """It failed because the server won't take this item."""
    by_criterion: tuple["Judgment", ...] = ()
    """Where each criterion was asked on its own, the judgment of each."""
    stated: float | None = None
    """The value of the judge's own words, where a fitted cutoff has given the verdict."""

    @property
    def in_words(self) -> float | None:
        """The value that the judge's words have, whatever a cutoff made of its probability."""
        return self.value if self.stated is None else self.stated

    def unswapped(self) -> "Judgment":
        """Return the judgment of a pair with its two responses exchanged."""
        value = None if self.value is None else 1 - self.value
        probability = None if self.probability is None else 1 - self.probability
        stated = None if self.stated is None else 1 - self.stated
        return self._replace(value=value, probability=probability, stated=stated)


def likelier_value(probability: float) -> float:
    """Return the value that this probability of a 1 favours. Even odds are a tie."""
    return TIE if probability == TIE else float(probability > TIE)


def on_all_criteria(names: Sequence[str], judgments: Sequence[Judgment]) -> Judgment:
    """Return the verdict on a response that must meet every criterion, given the judgment of each.

    One failure decides, though another reply may be unreadable. The probability is that of the weakest criterion.
    """
    pending = [judgment for judgment in judgments if judgment.status in PENDING]
    failures = [judgment for judgment in judgments if judgment.value == 0]
    unread = [judgment for judgment in judgments if judgment.value is None]
    deciding = [*pending, *failures, *unread, *judgments][0]
    shares = [judgment.probability for judgment in judgments if judgment.probability is not None]
    reasons = [f"{name}: {own.reason}" for name, own in zip(names, judgments, strict=True) if own.reason]
    return deciding._replace(
        probability=min(shares) if len(shares) == len(judgments) else None,
        reason="\n\n".join(reasons),
        by_criterion=tuple(judgments),
    )


def judgment_of(reply: Reply | None, mode: Mode, quick: bool) -> Judgment:
    """Read a reply's verdict or score, and its probability. `quick` says that no reasons were asked for."""
    if reply is None:
        return Judgment("not run")
    if reply.finish == "failed" or reply.finish == "too long" or reply.finish == "not recorded":
        return Judgment(reply.finish, reason=reply.error or "", refused=reply.refused)
    text = without_thinking(reply.said)
    if reply.value is not None or (reply.probability is not None and not mode.rubric):
        return _as_recorded(reply, text, mode)
    value = mode.read(text) if reply.finish == "stop" else _before_the_cut(text, mode, quick)
    if value is None and quick:
        opening = _OPENING.match(text)
        if opening and opening["word"].lower() in ("yes", "no"):
            value = mode.read(opening["word"])
    if value is None:
        status: Status = "cut off" if reply.finish == "length" else "unreadable"
        return Judgment(status, reason=text or reply.text or reply.reasoning)
    shares = reply.probabilities or {}
    if next(iter(shares), None) != mode.word(value):  # they were read at some other word
        return Judgment("read", value, None, text)
    total = sum(shares.values())
    if mode.name == "score":
        weighted = sum(float(score) * share for score, share in shares.items()) / total
        return Judgment("read", value, None, text, round(weighted, 4))
    # Where only the chosen label is listed, all the rest may belong to the other.
    chosen = shares[mode.word(value)] / (total if len(shares) > 1 else 1)
    return Judgment("read", value, chosen if value else 1 - chosen, text)


def _as_recorded(reply: Reply, text: str, mode: Mode) -> Judgment:
    """A log's own verdict stands. Failing that its text is read, and failing that its probability decides."""
    value = mode.read(text) if reply.value is None else reply.value
    if value is None and reply.probability is not None:
        value = likelier_value(reply.probability)
    if value is None or not mode.allows(value):
        return Judgment("unreadable", reason=text)
    return Judgment("read", value, None if mode.rubric else reply.probability, text)


def _before_the_cut(text: str, mode: Mode, quick: bool) -> float | None:
    """A reply that opens with its verdict has given it. Nothing later in a cut-off reply is trusted."""
    labels = {label.casefold() for label in mode.labels}
    if found := _OPENING.match(text):
        # In reasoning, a bare `A` or `4` may be a heading.
        bare = found["word"].casefold() in labels or (mode.name == "score" and found["word"][0].isdigit())
        if found["marker"] or (bare and (quick or mode.name not in ("pairwise", "score"))):
            return mode.read(found[1])
    if quick and (sentence := _FIRST_SENTENCE.match(text)):
        return mode.read(sentence[0])
    return mode.read(text) if quick and text.strip("*[] ").casefold() in labels else None
