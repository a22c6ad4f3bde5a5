"""Choose each reply's next token from a batch's logits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from precog.engines.local.chat_format import Prompt
from precog.engines.logprobs import ALTERNATIVES
from precog.engines.protocol import Request

_MOST_CANDIDATES = 2000


@dataclass
class Draft:
    """A reply that is being generated."""

    place: int
    request: Request
    prompt: Prompt
    tokens: list[int] = field(default_factory=list)
    alternatives: list[list[tuple[int, float]]] = field(default_factory=list)
    """The likeliest tokens at each step, with their log-probabilities. They are kept only if there are labels."""
    stopped: bool = False
    sampler: Any = None


def extend(drafts: Sequence[Draft], logits: Any) -> None:
    """Add a token to each draft. The logits are searched on their device, and only the likeliest leave a GPU."""
    if any(draft.request.labels for draft in drafts):
        values, tokens = logits.log_softmax(-1).topk(min(ALTERNATIVES, logits.shape[1]))
        for draft, likeliest, logarithms in zip(drafts, tokens.tolist(), values.tolist(), strict=True):
            if draft.request.labels:
                draft.alternatives.append(list(zip(likeliest, logarithms, strict=True)))
    chosen = logits.argmax(-1).tolist()
    if rows := [row for row, draft in enumerate(drafts) if draft.request.temperature]:
        temperatures = logits.new_tensor([[drafts[row].request.temperature] for row in rows])
        counts = [min(drafts[row].request.top_k or _MOST_CANDIDATES, logits.shape[1]) for row in rows]
        shares, tokens = (logits[rows] / temperatures).softmax(-1).topk(max(counts))
        for row, count, its_shares, its_tokens in zip(rows, counts, shares.cpu(), tokens.cpu(), strict=True):
            chosen[row] = int(its_tokens[_drawn(drafts[row], its_shares[:count])])
    for draft, token in zip(drafts, chosen, strict=True):
        draft.tokens.append(token)


def _drawn(draft: Draft, shares: Any) -> int:
    """Return the rank of a token drawn by nucleus sampling from these probabilities, which are in falling order."""
    # Each reply has its own generator, on the CPU, so it depends neither on the batch nor on the device.
    draft.sampler = draft.sampler or torch.Generator().manual_seed(draft.request.seed or 0)
    nucleus = shares[shares.cumsum(0) - shares < draft.request.top_p * shares.sum()]
    totals = nucleus.cumsum(0)
    drawn = torch.rand(1, generator=draft.sampler) * totals[-1]
    return min(int(torch.searchsorted(totals, drawn)), len(totals) - 1)
