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
    """Drop a line of progress. This is the `Report` of a caller who wants none."""


@dataclass(frozen=True, eq=False)
class Text:
    """A description with its stated facts and its two embeddings."""

    description: str
    facts: Facts
    masked: str
    """The description without its asides and the facts that become numbers. This is what is embedded."""
    meaning: Vectors
    """Its embedding by the fit's embedder."""
    demands: Vectors
    """Its embedding by the encoder that was tuned to predict ratings."""


@lru_cache(maxsize=8192)
def _read_by_rule(description: str) -> tuple[Facts, str]:
    return read_facts(description), without_facts(description)


def encode(descriptions: Sequence[str], embedder: Embedder) -> list[Text]:
    """Read and embed each description. Equal descriptions get the same object."""
    return _encode(descriptions, embedder, lambda model, masked: model.embed(masked))


def encode_cards(cards: Sequence[str], embedder: Embedder, report: Report) -> list[Text]:
    """Do as `encode` does, but cache the embeddings on disk, because cards are needed again."""
    from precog.retrieval.vector_cache import embed_cached

    return _encode(cards, embedder, lambda model, masked: embed_cached(model, masked, report))


def _encode(
    descriptions: Sequence[str], embedder: Embedder, embed: Callable[[Embedder, list[str]], Vectors]
) -> list[Text]:
    if not descriptions:
        return []
    read = {description: _read_by_rule(description) for description in descriptions}
    masked = [text for _, text in read.values()]
    embedded = zip(read, embed(embedder, masked), embed(tuned_encoder(), masked), strict=True)
    texts = {text: Text(text, *read[text], meaning, demands) for text, meaning, demands in embedded}
    return [texts[description] for description in descriptions]
