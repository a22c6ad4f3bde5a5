"""What a table leaves to its caption and the prose: its data set, its metric, and what its abbreviations stand for."""

import re
from functools import cached_property

from precog.corpus.papers.names import labels
from precog.corpus.papers.names.benchmarks import Benchmarks
from precog.corpus.papers.names.lexicon import spelling
from precog.corpus.papers.paper import CITATION, Paper, Table, sentences_in

_OF_A_METRIC = re.compile(r"(?i)\b(?:metric|we (?:report|measure|use)|(?:measured|evaluated) (?:by|with|using))")


class TableProse:
    def __init__(self, paper: Paper, table: Table, benchmarks: Benchmarks, corner: str) -> None:
        """`corner` holds the titles of the table's labels."""
        self._paper, self._table, self._benchmarks, self._corner = paper, table, benchmarks, corner
        self.caption = CITATION.sub("", table.caption)
        self._long_forms: dict[str, str] = {}
        self._stated_metrics: dict[str, str] = {}

    @cached_property
    def context(self) -> str:
        """The sentences that point to the table."""
        table = self._table
        pointer = re.compile(rf"§{re.escape(table.label)}§|\b{re.escape(table.name)}(?![\d.]?\d)")
        return " ".join(sentence.text for sentence in self._paper.sentences if pointer.search(sentence.text))

    @cached_property
    def opening(self) -> str:
        """The rest of a caption holds asides, which may name other data sets and metrics."""
        return " ".join(sentences_in(self.caption)[:2])

    @cached_property
    def dataset(self) -> tuple[str | None, bool]:
        """For a table whose labels name none, and whether that is a guess. `None` if it could be any of several."""
        benchmarks = self._benchmarks
        if named := benchmarks.first_in(f"{self.opening} {self._corner}"):
            return named.dataset, False
        nearby = next(filter(None, map(benchmarks.all_in, (self.context, self.caption, self._table.section))), [])
        own = benchmarks.own_about(self.caption)
        if len(nearby) == 1 or own:
            return nearby[0] if len(nearby) == 1 else own, True
        in_abstract = benchmarks.all_in(self._paper.abstract)
        only = in_abstract[0] if len(in_abstract) == 1 else benchmarks.unnamed
        return None if benchmarks.are_in_tables else only, True

    def spelled_out(self, short: str) -> str:
        """As in `Executability (Exec.)`, `average number of attempts (ANA)` or `VCER is the ... rate`."""
        if short not in self._long_forms:
            name, self._long_forms[short] = re.escape(short), short
            defined = re.search(rf"\b{name} (?:is|denotes|means) the ((?:[\w-]+ ){{1,3}}rate)", self.caption)
            if re.fullmatch(r"[A-Za-z]{2,6}\.?", short) and (end := self._paper.text.find(f" ({short})")) > 0:
                words = re.findall(r"[\w-]+", self._paper.text[max(0, end - 100) : end])[-len(short) - 2 :]
                starts = [n for n, word in enumerate(words) if word[0].lower() == short[0].lower()]
                spelled = re.compile(".*".join(short.rstrip(".")), re.IGNORECASE)
                fitting = [n for n in starts if spelled.match(" ".join(words[n:]))]
                self._long_forms[short] = " ".join(words[fitting[-1] :]) if fitting else short
            if defined:
                self._long_forms[short] = defined[1]
        return self._long_forms[short]

    def metric_for(self, dataset: str) -> str:
        """From the caption or, if they agree, from the sentences about the table or about the data set."""
        if dataset not in self._stated_metrics:
            pattern = spelling(dataset)
            clauses = [clause for clause in re.split(r"[;,.] | and ", self.caption) if pattern.search(clause)]
            said = [s.text for s in self._paper.sentences if pattern.search(s.text)]
            about = " ".join(
                text for text in said if _OF_A_METRIC.search(text) and len(self._benchmarks.all_in(text)) <= 1
            )
            agreed = [metrics for text in (self.context, about) if len(metrics := labels.metrics_in(text)) == 1]
            stated = [*map(labels.metrics_in, (*clauses, self.opening)), *agreed]
            self._stated_metrics[dataset] = next((metrics[0] for metrics in stated if metrics), "score")
        return self._stated_metrics[dataset]
