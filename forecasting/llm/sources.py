"""What a forecasting model may read. The limits are fixed here, and a search takes nothing but its query."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import mode

from precog.core.records import Model
from precog.corpus.corpus import Corpus
from precog.corpus.search import RecordSearch, TaskHit
from precog.engines.protocol import Tool, defused
from precog.forecasting.model.abilities import Abilities
from precog.forecasting.results import Search, Source
from precog.retrieval.index import Index
from precog.retrieval.limits import Limits

LITERATURE = Tool("search_literature", "Search earlier papers. Their abstracts often report scores.")
PRECEDENTS = Tool("search_precedents", "Search the measured scores of models on other benchmarks.")
TOOLS = (LITERATURE, PRECEDENTS)
_CARD_CHARACTERS, _SCORES_A_TASK = 300, 3


def quoted(value: object) -> str:
    """As one line of JSON, a text can't pass for a part of the prompt."""
    return defused(json.dumps(value, ensure_ascii=False))


@dataclass(frozen=True)
class SearchResults:
    search: Search
    text: str


@dataclass(frozen=True)
class Library:
    """The corpus is the one that the default forecaster was fitted on, so what is held out is hidden here too."""

    corpus: Corpus
    records: RecordSearch
    abilities: Abilities
    index: Index


@dataclass(eq=False)
class SearchScope:
    """The part of a library that is open to one forecast."""

    library: Library
    limits: Limits
    model: Model
    hits: int
    _found: dict[tuple[str, str], SearchResults] = field(default_factory=dict)

    def nearest_precedents(self, description: str, dated: bool) -> SearchResults:
        """For the prompt. Unless `dated`, these are the default forecaster's own records, whatever their dates."""
        return self._precedents(description, self.limits if dated else replace(self.limits, before=None))

    def search(self, tool: str, query: str) -> SearchResults:
        if (tool, query) not in self._found:
            finder = self._literature if tool == LITERATURE.name else self._precedents
            self._found[tool, query] = finder(query, self.limits)
        return self._found[tool, query]

    def _literature(self, query: str, limits: Limits) -> SearchResults:
        hits = self.library.index.search(query, self.hits, limits)
        sources = [Source(id=hit.id, title=hit.title, published=hit.published) for hit in hits]
        lines = [quoted({"title": h.title, "date": str(h.published or "unknown"), "text": h.passage}) for h in hits]
        return SearchResults(Search(tool=LITERATURE.name, query=query, sources=sources), "\n".join(lines))

    def _precedents(self, query: str, limits: Limits) -> SearchResults:
        hits = list(self._one_a_family(self.library.records.hits(query, limits)))
        sources = [Source(id=hit.task.key, title=hit.task.name, published=hit.published) for hit in hits]
        return SearchResults(
            Search(tool=PRECEDENTS.name, query=query, sources=sources), "\n".join(map(self._line, hits))
        )

    def _one_a_family(self, hits: Iterator[TaskHit]) -> Iterator[TaskHit]:
        families = set()
        for hit in hits:
            if hit.task.card and hit.task.family not in families:
                families.add(hit.task.family)
                yield hit
            if len(families) == self.hits:
                return

    def _line(self, hit: TaskHit) -> str:
        """With the scores of the model itself, and of those that are nearest to it in ability."""
        abilities, models = self.library.abilities, self.library.corpus.models
        ability = abilities.of(self.model)[0]
        nearest = sorted(hit.records, key=lambda record: abs(abilities.of(models[record.model])[0] - ability))
        metric, scores = mode(record.metric for record in nearest), dict[str, float]()
        for record in (record for record in nearest if record.metric == metric and len(scores) < _SCORES_A_TASK):
            scores.setdefault(record.model, round(record.score, 1))
        card = hit.task.card or ""
        about = card if len(card) <= _CARD_CHARACTERS else card[:_CARD_CHARACTERS].rpartition(" ")[0] + "..."
        return quoted({"task": hit.task.name[:100], "about": about, "metric": metric, "scores": scores})
