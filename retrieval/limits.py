"""What a search may not return."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from precog.core.parsing.arxiv_ids import arxiv_id
from precog.core.parsing.names import mentions, name_key


def source_key(name: str) -> str:
    """Return the form in which a source is matched. A paper's id, its versions and its address give one key."""
    return arxiv_id(name) or name.strip().casefold()


@dataclass(frozen=True)
class Limits:
    """The dates, sources and benchmark families that a search must leave out."""

    before: date | None = None
    """Only what is dated, and older than this day, passes."""
    sources: tuple[str, ...] = ()
    """Names of sources, or ids of single papers."""
    families: tuple[str, ...] = ()
    """Benchmarks. A document that names one is left out too."""

    @cached_property
    def source_keys(self) -> frozenset[str]:
        """The `source_key` of each source that is left out."""
        return frozenset(map(source_key, self.sources)) - {""}

    @cached_property
    def family_keys(self) -> frozenset[str]:
        """The `name_key` of each family that is left out."""
        return frozenset(map(name_key, self.families)) - {""}

    def admits_day(self, day: date | None) -> bool:
        """Say whether something of this date passes the limit."""
        return self.before is None or (day is not None and day < self.before)

    def admits_sources(self, *names: str | None) -> bool:
        """Say whether none of these sources or ids is left out."""
        return not self.source_keys or self.source_keys.isdisjoint(source_key(name) for name in names if name)

    def admits_text(self, text: str) -> bool:
        """Say whether the text names none of the families that are left out."""
        return not mentions(text, self.family_keys)
