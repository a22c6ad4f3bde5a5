"""Which known benchmarks a request is about: those that it names, and those that its description looks like."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from precog.core.parsing.setups import Setup
from precog.forecasting.benchmarks.known import KnownBenchmarks, Target
from precog.forecasting.benchmarks.records import NO_CARD
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.anchors import Anchor
from precog.forecasting.evidence.lookalikes import lookalikes
from precog.forecasting.evidence.precedents import Precedents


class Named(NamedTuple):
    """The benchmarks that a request names, and what their names say of the run, as in `MMLU (5-shot)`."""

    anchors: list[Anchor]
    setup: Setup


def named_benchmarks(
    known: KnownBenchmarks, benchmark: str | None, like: Sequence[str], text: str, metric: str | None
) -> Named:
    """Return the `benchmark` that the task is, or else those that it is `like`, or else those that the text names."""
    directory = known.table.directory
    same = [directory.resolve(benchmark)] if benchmark else []
    parents = [directory.resolve(name) for name in like]
    if not same and not parents and text:
        mentions = directory.mentions(text)
        parents = [mention.match for mention in mentions if mention.relation == "like"]
        same = [mention.match for mention in mentions if mention.relation == "is"]
        # A task that is built on one benchmark, or that draws on several, is none of them.
        if parents or len({match.benchmark for match in same}) > 1:
            parents += same
            same = []
    matches = list({match.benchmark: match for match in same or parents}.values())
    targets = [known.target(match.name, match.benchmark, match.tasks, metric) for match in matches]
    relation: Literal["is", "like"] = "is" if same else "like"
    anchors = [Anchor(target, relation, 1 / len(targets), not same, _card_of(target, known)) for target in targets]
    return Named(anchors, same[0].setup if same else Setup())


def _card_of(target: Target, known: KnownBenchmarks) -> int | None:
    """Return the card that most of the target's records have, or `None` if they have none."""
    cards = [card for card in known.table.cards[target.rows].tolist() if card != NO_CARD]
    return max(sorted(set(cards)), key=cards.count) if cards else None


def resembled_benchmarks(
    reading: Reading, metric: str | None, known: KnownBenchmarks, precedents: Precedents
) -> list[Anchor]:
    """Return the benchmarks that the text may describe without naming them."""
    table = known.table
    anchors = []
    for benchmark, card, is_variant, chance in lookalikes(reading, precedents, table):
        target = known.target(table.directory.name_of(benchmark), benchmark, frozenset(), metric)
        if known.is_lower_better(target) == reading.facts.lower_is_better:
            anchors.append(Anchor(target, "looks like", chance, is_variant, card))
    return anchors
