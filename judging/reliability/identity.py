"""Find how well a judge is pinned down, and whether it does as its parameters say."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from precog.engines.protocol import Message, Reply, Request
from precog.engines.spec import EngineSpec
from precog.judging.config.gates import Level

Compliance = Literal["honoured", "refused", "ignored", "unmeasured"]
Steadiness = Literal["absent", "steady", "changing"]
_SNAPSHOT = re.compile(r"(?<!\d)(?:20\d\d-?[01]\d-?[0-3]\d|(?<=-)[01]\d[0-3]\d)(?!\d)")
_STORY = (Message("user", "Invent a strange first sentence for a novel, and go on for a page."),)
_CAP = 16
_MOST_CHARACTERS_A_TOKEN = 12
_SEEDED = [Request(_STORY, _CAP, 1.0, seed=1)] * 3
_SAMPLED = [Request(_STORY, _CAP, 1.0, seed=seed) for seed in (2, 3, 4)]
_GREEDY = [replace(request, temperature=0.0) for request in _SAMPLED]
PROBES = [*_SEEDED, *_SAMPLED, *_GREEDY]
"""The requests that show whether a server honours a seed, a temperature and a cap on tokens."""


class Identity(BaseModel):
    """Which model answered, how firmly it is pinned, and which parameters it honours."""

    level: Level
    pinned: str
    requested: str
    returned: list[str]
    fingerprints: list[str]
    fingerprint: Steadiness
    parameters: dict[str, Compliance]


def identity_of(judge: EngineSpec, exchanges: Sequence[tuple[Request, Reply]], probed: Sequence[Reply]) -> Identity:
    """Return what an audit's calls show of a judge's identity. `probed` has a reply to each of `PROBES`, or none."""
    replies = [reply for _, reply in exchanges]
    returned = sorted({reply.model for reply in replies if reply.model})
    fingerprints = sorted({reply.fingerprint for reply in replies if reply.fingerprint})
    level: Level = "L0"
    pinned = "only a name, so only aggregates may be claimed"
    if judge.is_local:
        level = "L2"
        pinned = "the weights' version, the framework, the device and the precision"
    elif _SNAPSHOT.search(judge.model) and len(returned) <= 1:
        level = "L1"
        pinned = "a dated snapshot: the same weights, but not the same replies"
    fingerprint: Steadiness = "steady" if fingerprints else "absent"
    return Identity(
        level=level,
        pinned=pinned,
        requested=judge.model,
        returned=returned,
        fingerprints=fingerprints,
        fingerprint="changing" if len(fingerprints) > 1 else fingerprint,
        parameters=_compliance(exchanges, probed),
    )


def _compliance(exchanges: Sequence[tuple[Request, Reply]], probed: Sequence[Reply]) -> dict[str, Compliance]:
    found: dict[str, Compliance] = dict.fromkeys(("seed", "temperature", "token_cap"), "unmeasured")
    if not probed:
        return found
    texts = [reply.reasoning + reply.text for reply in probed]
    if all(texts):
        each = len(_SEEDED)
        # These count the distinct replies to each kind of probe.
        seeded, sampled, greedy = (len(set(texts[start : start + each])) for start in range(0, len(PROBES), each))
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
