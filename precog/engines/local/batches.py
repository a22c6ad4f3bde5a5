"""Group prompts so that what they share is computed once, and little is padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from precog.engines.local.chat_format import Prompt

_SHORT_REPLY, _USUAL_REPLY, _WORTH_SHARING = 32, 512, 48


@dataclass(frozen=True)
class Limits:
    rows: int
    cached: int
    """Tokens of attention cache, given replies of a usual length."""
    computed: int
    """Prompt tokens in one pass."""


@dataclass(frozen=True)
class Batch:
    places: list[int]
    shared: int
    """How many opening tokens all of its prompts have in common."""


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def batches(prompts: dict[int, Prompt], limits: Limits, share: bool) -> Iterator[Batch]:
    order = sorted(prompts, key=lambda place: prompts[place].tokens)

    def common(group: list[int]) -> int:
        """Of a sorted group. Each prompt keeps a token of its own, at which the reply is read."""
        shortest = min(len(prompts[place].tokens) for place in group)
        return min(shared_length(prompts[group[0]].tokens, prompts[group[-1]].tokens), shortest - 1) if share else 0

    def cut(group: list[int], shared: int) -> Iterator[Batch]:
        batch: list[int] = []
        for place in sorted(group, key=lambda place: len(prompts[place].tokens)):
            prompt = prompts[place]
            size = (len(batch) + 1) * (len(prompt.tokens) + min(prompt.room, _USUAL_REPLY))
            # Padding is computed like any token, which matters where reading the prompt is most of the work.
            own, least = len(prompt.tokens) - shared, len(prompts[(batch or [place])[0]].tokens) - shared
            padded = prompt.room <= _SHORT_REPLY and own > 1.15 * least + 8
            full = len(batch) == limits.rows or size > limits.cached or (len(batch) + 1) * own > limits.computed
            if batch and (full or padded):
                yield Batch(batch, shared)
                batch = []
            batch.append(place)
        if batch:
            yield Batch(batch, shared)

    if not order:
        return
    by_all, groups = common(order), [[order[0]]]
    for place in order[1:]:
        # One article rated on four dimensions is read once. Long replies gain more from full batches.
        prompt = prompts[place]
        more = common([groups[-1][0], place]) - by_all
        if prompt.room <= _SHORT_REPLY and more >= max(_WORTH_SHARING, (len(prompt.tokens) - by_all) / 2):
            groups[-1].append(place)
        else:
            groups.append([place])
    for group in (group for group in groups if len(group) > 1):
        yield from cut(group, common(group))
    yield from cut([group[0] for group in groups if len(group) == 1], by_all)
