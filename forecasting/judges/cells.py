"""A cell of a sweep, as far as it can be known before any judge is called."""

from pydantic import BaseModel


class Seat(BaseModel, frozen=True):
    """One judge of a cell, with its budget of tokens. A quick judge gives its verdict without reasoning."""

    model: str
    tokens: int
    quick: bool
    thinking: bool = False
    classifier: bool = False


class ItemFacts(BaseModel, frozen=True):
    """What a data set's items show of how hard they are to judge. Shares run from 0 to 1, and `None` is unknown."""

    words: float | None = None
    """The mean length of an item."""
    accepted: float | None = None
    """The share of the labels that accept a response, or rate it as good. Pairs have none."""
    decidable: float | None = None
    """The share of the answers that the oracle can compare with their reference."""
    longer_wins: float | None = None
    """The share of the pairs in which the longer response is the better one."""


class JudgeCell(BaseModel, frozen=True):
    """A cell of a sweep as it is forecast. The ledger keeps it, so fields may be added but never renamed."""

    card: str
    mode: str
    dataset: str
    """A hash of the items and the prompt."""
    seats: tuple[Seat, ...]
    strategy: str
    persona: str | None = None
    shots: int = 0
    items: int
    facts: ItemFacts = ItemFacts()
