"""A description in the forms that forecasters use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from precog.forecasting.description.facts import Facts, read_facts, without_facts
from precog.retrieval.embedders import Embedder, Vectors
from precog.retrieval.tuned_encoder import tuned_encoder

Report = Callable[[str], None]
"""Takes a line of progress."""


def quietly(message: str) -> None:
    """The `Report` of a caller who wants none."""


@dataclass(frozen=True, eq=False)
class Text:
    description: str
    facts: Facts
    masked: str
    meaning: Vectors
    demands: Vectors


@lru_cache(maxsize=8192)
def _by_rule(description: str) -> tuple[Facts, str]:
    return read_facts(description), without_facts(description)


def encode(descriptions: Sequence[str], embedder: Embedder) -> list[Text]:
    return _encode(descriptions, embedder, lambda model, masked: model.embed(masked))


def encode_cards(cards: Sequence[str], embedder: Embedder, report: Report) -> list[Text]:
    """As `encode`, for texts that will be needed again."""
    from precog.retrieval.vector_cache import embed_cached

    return _encode(cards, embedder, lambda model, masked: embed_cached(model, masked, report))


def _encode(
    descriptions: Sequence[str], embedder: Embedder, embed: Callable[[Embedder, list[str]], Vectors]
) -> list[Text]:
    distinct = {description: _by_rule(description) for description in descriptions}
    masked = [text for _, text in distinct.values()]
    vectors = zip(embed(embedder, masked), embed(tuned_encoder(), masked), strict=True) if masked else iter(())
    texts = {description: Text(description, *read, *next(vectors)) for description, read in distinct.items()}
    return [texts[description] for description in descriptions]
