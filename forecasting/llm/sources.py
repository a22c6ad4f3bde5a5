"""What a forecasting model may read. The limits are fixed before it starts, and a search takes only a query."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mode

from precog.core.records import Model
from precog.corpus.corpus import Corpus
from precog.corpus.search import RecordSearch, TaskHit
from precog.engines.protocol import Tool, defused
from precog.forecasting.description.texts import Report
from precog.forecasting.model.abilities import GENERAL, Abilities
from precog.forecasting.results import Search, Source
from precog.retrieval.index import Index
from precog.retrieval.limits import Limits

LITERATURE = Tool("search_literature", "Search earlier papers. Their abstracts often report scores.")
PRECEDENTS = Tool("search_precedents", "Search the measured scores of models on other benchmarks.")
TOOLS = (LITERATURE, PRECEDENTS)
_CARD_CHARACTERS = 300
_NAME_CHARACTERS = 100
_SCORES_PER_TASK = 3


def quoted(value: object) -> str:
    """Return a value as one line of JSON, in which a text can't pass for a part of the prompt."""
    return defused(json.dumps(value, ensure_ascii=False))


@dataclass(frozen=True)
class SearchResults:
    """What a search found: `search` is shown to the user, and `text` to the model."""

    search: Search
    text: str


class Library:
    """The papers and the measured scores that can be searched.

    The corpus is the one that the default forecaster was fitted on, so what is held out there is hidden here too.
    """

    def __init__(self, corpus: Corpus, abilities: Abilities, papers: Index, report: Report) -> None:
        self.papers = papers
        self.records = RecordSearch(corpus, report)
        self.models = corpus.models
        self.abilities = abilities


@dataclass(frozen=True)
class SearchScope:
    """The part of a library that is open to one forecast about `model`. A search gives at most `hits` results."""

    library: Library
    limits: Limits
    model: Model
    hits: int

    def search(self, tool: str, query: str) -> SearchResults:
        """Return what the tool of this name finds for the query."""
        return self._literature(query) if tool == LITERATURE.name else self._precedents(query)

    def _literature(self, query: str) -> SearchResults:
        hits = self.library.papers.search(query, self.hits, self.limits)
        sources = [Source(id=hit.id, title=hit.title, published=hit.published) for hit in hits]
        lines = [{"title": hit.title, "date": str(hit.published or "unknown"), "text": hit.passage} for hit in hits]
        return SearchResults(Search(tool=LITERATURE.name, query=query, sources=sources), "\n".join(map(quoted, lines)))

    def _precedents(self, query: str) -> SearchResults:
        hits = list(self._one_per_family(self.library.records.hits(query, self.limits)))
        sources = [Source(id=hit.task.key, title=hit.task.name, published=hit.published) for hit in hits]
        text = "\n".join(map(self._describe, hits))
        return SearchResults(Search(tool=PRECEDENTS.name, query=query, sources=sources), text)

    def _one_per_family(self, hits: Iterator[TaskHit]) -> Iterator[TaskHit]:
        families = set()
        for hit in hits:
            if hit.task.card and hit.task.family not in families:
                families.add(hit.task.family)
                yield hit
            if len(families) == self.hits:
                return

    def _describe(self, hit: TaskHit) -> str:
        """Return a line about a task, with the scores of the models that are nearest to this one in ability."""
        ability = self._ability(self.model)
        nearest = sorted(
            hit.records, key=lambda record: abs(self._ability(self.library.models[record.model]) - ability)
        )
        metric = mode(record.metric for record in nearest)
        scores: dict[str, float] = {}
        for record in nearest:
            if record.metric == metric and len(scores) < _SCORES_PER_TASK:
                scores.setdefault(record.model, round(record.score, 1))
        about = hit.task.card or ""
        if len(about) > _CARD_CHARACTERS:
            about = about[:_CARD_CHARACTERS].rpartition(" ")[0] + "..."
        return quoted({"task": hit.task.name[:_NAME_CHARACTERS], "about": about, "metric": metric, "scores": scores})

    def _ability(self, model: Model) -> float:
        return float(self.library.abilities.of(model)[GENERAL])
