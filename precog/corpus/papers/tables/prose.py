"""Find in the caption and the prose what a table leaves out: its data set, its metric and its abbreviations."""

import re
from functools import cache, cached_property

from precog.corpus.papers.names import labels
from precog.corpus.papers.names.benchmarks import Benchmarks
from precog.corpus.papers.names.lexicon import spelling
from precog.corpus.papers.paper import CITATION, Paper, Table, sentences_in

_OF_A_METRIC = re.compile(r"(?i)\b(?:metric|we (?:report|measure|use)|(?:measured|evaluated) (?:by|with|using))")


class TableProse:
    """What a paper says about one of its tables. `corner` holds the headers of the table's columns of labels."""

    def __init__(self, paper: Paper, table: Table, benchmarks: Benchmarks, corner: str) -> None:
        self._paper = paper
        self._table = table
        self._benchmarks = benchmarks
        self._corner = corner
        self.caption = CITATION.sub("", table.caption)
        # Every cell asks these, and each answer takes a pass over the paper.
        self.spelled_out = cache(self._spelled_out)
        self.metric_for = cache(self._metric_for)

    @cached_property
    def context(self) -> str:
        """Return the sentences that refer to the table."""
        table = self._table
        pointer = re.compile(rf"§{re.escape(table.label)}§|\b{re.escape(table.name)}(?![\d.]?\d)")
        return " ".join(sentence.text for sentence in self._paper.sentences if pointer.search(sentence.text))

    @cached_property
    def opening(self) -> str:
        """Return the caption's first two sentences. The rest holds asides, which may name other data sets."""
        return " ".join(sentences_in(self.caption)[:2])

    @cached_property
    def dataset(self) -> tuple[str | None, bool]:
        """Return the data set of a table whose labels name none, and whether that is a guess.

        The data set is `None` if it could be any of several.
        """
        benchmarks = self._benchmarks
        if named := benchmarks.first_in(f"{self.opening} {self._corner}"):
            return named, False
        nearby = next(filter(None, map(benchmarks.all_in, (self.context, self.caption, self._table.section))), [])
        if len(nearby) == 1:
            return nearby[0], True
        if own := benchmarks.own_about(self.caption):
            return own, True
        if benchmarks.are_in_tables:
            return None, True
        in_abstract = benchmarks.all_in(self._paper.abstract)
        return in_abstract[0] if len(in_abstract) == 1 else benchmarks.unnamed, True

    def _spelled_out(self, short: str) -> str:
        """Expand a label that the paper defines, as in `VCER is the ... rate` or `number of attempts (NoA)`."""
        if defined := re.search(
            rf"\b{re.escape(short)} (?:is|denotes|means) the ((?:[\w-]+ ){{1,3}}rate)", self.caption
        ):
            return defined[1]
        end = self._paper.text.find(f" ({short})")
        if end > 0 and re.fullmatch(r"[A-Za-z]{2,6}\.?", short):
            # The long form is the shortest run of words before the brackets that has the letters in order.
            words = re.findall(r"[\w-]+", self._paper.text[max(0, end - 100) : end])
            letters = re.compile(".*".join(short.rstrip(".")), re.IGNORECASE)
            runs = (" ".join(words[-count:]) for count in range(1, len(short) + 3))
            return next(filter(letters.match, runs), short)
        return short

    def _metric_for(self, dataset: str) -> str:
        """Return the metric in the caption, or else the only one in the sentences on the table or the data set."""
        pattern = spelling(dataset)
        clauses = [clause for clause in re.split(r"[;,.] | and ", self.caption) if pattern.search(clause)]
        for text in (*clauses, self.opening):
            if metrics := labels.metrics_in(text):
                return metrics[0]
        said = [sentence.text for sentence in self._paper.sentences if pattern.search(sentence.text)]
        on_metric = [text for text in said if _OF_A_METRIC.search(text) and len(self._benchmarks.all_in(text)) <= 1]
        for text in (self.context, " ".join(on_metric)):
            metrics = labels.metrics_in(text)
            if len(metrics) == 1:
                return metrics[0]
        return "score"
