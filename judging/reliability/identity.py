"""How well a judge is pinned down, and whether it does as its parameters say."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from precog.engines.protocol import Message, Reply, Request
from precog.engines.spec import EngineSpec
from precog.judging.config.gates import Level

Compliance = Literal["honoured", "refused", "ignored", "unmeasured"]
_SNAPSHOT = re.compile(r"(?<!\d)(?:20\d\d-?[01]\d-?[0-3]\d|(?<=-)[01]\d[0-3]\d)(?!\d)")
_STORY = (Message("user", "Invent a strange first sentence for a novel, and go on for a page."),)
_CAP, _MOST_CHARACTERS_A_TOKEN = 16, 12
PROBES = [
    Request(_STORY, _CAP, temperature, seed=seed)
    for temperature, seeds in ((1.0, (1, 1, 1)), (1.0, (2, 3, 4)), (0.0, (2, 3, 4)))
    for seed in seeds
]
"""Sampled with one seed, sampled with several, and greedy with several."""


class Identity(BaseModel):
    level: Level
    pinned: str
    requested: str
    returned: list[str]
    fingerprints: list[str]
    fingerprint: Literal["absent", "steady", "changing"]
    parameters: dict[str, Compliance]


def identity_of(judge: EngineSpec, exchanges: Sequence[tuple[Request, Reply]], probed: Sequence[Reply]) -> Identity:
    """`probed` has a reply to each of `PROBES`, or none at all."""
    replies = [reply for _, reply in exchanges]
    returned = sorted({reply.model for reply in replies if reply.model})
    fingerprints = sorted({reply.fingerprint for reply in replies if reply.fingerprint})
    level: Level = "L0"
    pinned = "only a name, so only aggregates may be claimed"
    if judge.is_local:
        level, pinned = "L2", "the weights' version, the framework, the device and the precision"
    elif _SNAPSHOT.search(judge.model) and len(returned) <= 1:
        level, pinned = "L1", "a dated snapshot: the same weights, but not the same replies"
    return Identity(
        level=level,
        pinned=pinned,
        requested=judge.model,
        returned=returned,
        fingerprints=fingerprints,
        fingerprint="changing" if len(fingerprints) > 1 else "steady" if fingerprints else "absent",
        parameters=_compliance(exchanges, probed),
    )


def _compliance(exchanges: Sequence[tuple[Request, Reply]], probed: Sequence[Reply]) -> dict[str, Compliance]:
    found: dict[str, Compliance] = dict.fromkeys(("seed", "temperature", "token_cap"), "unmeasured")
    if not probed:
        return found
    texts = [reply.reasoning + reply.text for reply in probed]
    if all(texts):
        seeded, sampled, greedy = (len(set(texts[start : start + 3])) for start in (0, 3, 6))
        if seeded > 1 or sampled > 1:
            found["seed"] = "honoured" if seeded == 1 else "ignored"
        # One greedy reply in three may stray on a busy server.
        found["temperature"] = "honoured" if greedy < max(seeded, sampled) else "ignored"
    if any(map(_overran, exchanges)):
        found["token_cap"] = "ignored"
    elif any(reply.finish == "length" for _, reply in exchanges):
        found["token_cap"] = "honoured"
    dropped = {name for _, reply in exchanges for name in reply.dropped}
    names = {"seed": "seed", "temperature": "temperature", "token_cap": "max_completion_tokens"}
    found.update((name, "refused") for name, on_the_wire in names.items() if on_the_wire in dropped)
    return found


def _overran(exchange: tuple[Request, Reply]) -> bool:
    request, reply = exchange
    if reply.remedy not in (None, "off") or f"max_tokens={request.max_tokens}" in reply.dropped:
        return False  # a higher cap was sent
    tokens = reply.completion_tokens or len(reply.reasoning + reply.text) / _MOST_CHARACTERS_A_TOKEN
    return tokens > request.max_tokens + 1  # some servers count the token that ends the reply
