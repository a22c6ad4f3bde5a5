"""Describe a paper's task without naming it: from the corpus's card, the paper's own account, or the paper it cites."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from typing import NamedTuple

from precog.core.parsing.arxiv_ids import cited_id
from precog.core.parsing.names import name_key
from precog.core.records import Task
from precog.corpus.importers.cards import SHIPPED_AS
from precog.corpus.papers.names.benchmarks import Benchmarks
from precog.corpus.papers.names.lexicon import is_coined, known_tasks, spelling, vocabulary
from precog.corpus.papers.names.masking import Masker
from precog.corpus.papers.paper import CITATION, Paper, Passage, sentences_in

# This finds the abstract of a data set's own paper, from its name, the arXiv id that is cited for it and a date limit.
Lookup = Callable[[str, str | None, date | None], str | None]

# A sentence with several of these words says something about a task.
_TASK_WORD = re.compile(
    r"(?i)\b(?:questions?|answers?|tasks?|problems?|given|ask\w*|consist\w*|contain\w*|compris\w*|cover\w*|requir\w*"
    r"|collect\w*|sourced|drawn|annotat\w*|written|multiple.choice|options|each|items?|instances|examples|domains?"
    r"|levels?|languages?|documents?|generat\w+|classif\w+|predict\w*|judg\w+|scored|measur\w+|benchmark|data ?set"
    r"|exams?|spanning)\b"
)
_HEADING_ON_DATA = re.compile(
    r"(?i)data|bench|task|abstract|evaluation (?:setup|protocol|metric)|construction|collection"
)
_HEADING_ON_OTHER_THINGS = re.compile(
    r"(?i)related|prior|background|conclusion|limitation|acknowledg|ethic|future|discussion|checklist"
)
_REFERS_BACK = re.compile(r"(?:It|Its|Each|This|The (?:task|data|bench|quest))")
_FEWEST_WORDS = 12
_ENOUGH_WORDS = 30
_USUAL_WORDS = 130
_WORDS_OF_A_SENTENCE = range(6, 71)
_MOST_TASK_WORDS_COUNTED = 5
_RELEVANCE_OF_CITED_ABSTRACT = 2


class Description(NamedTuple):
    """A masked description of a task, and a phrase that says where it came from."""

    text: str
    source: str


def word_count(text: str) -> int:
    """Count the words of a text."""
    return len(text.split())


def _known_task(dataset: str, subset: str) -> Task | None:
    """Return the shipped task of this very name or, failing that, the plainest task of its benchmark."""
    if not is_coined(dataset) and dataset.lower() in vocabulary():
        return None
    without_year = re.sub(r"[- ]?(?:20)?2\d$", "", dataset)
    for name in (f"{dataset} {subset}", dataset, without_year):
        key = SHIPPED_AS.get(name_key(name), name_key(name))
        if tasks := known_tasks().get(key):
            exact = [task for task in tasks if name_key(task.name) == key and task.card]
            plainest = min(tasks, key=lambda task: (not task.card, len(task.name), task.key))
            return max(exact, key=lambda task: (len(task.card or ""), task.key), default=plainest)
    return None


class Describer:
    """Describes the data sets of one paper, by choosing sentences and masking them."""

    def __init__(self, paper: Paper, benchmarks: Benchmarks, masker: Masker, lookup: Lookup) -> None:
        self._paper = paper
        self._benchmarks = benchmarks
        self._masker = masker
        self._lookup = lookup
        captions = [Passage("", text) for table in paper.tables for text in sentences_in(table.caption)[:2]]
        self._sentences = paper.sentences + captions
        self._named_in = [benchmarks.all_in(sentence.text) for sentence in self._sentences]
        self._from_papers: dict[tuple[str, int], Description | None] = {}

    def task_for(self, dataset: str, subset: str) -> Task | None:
        """Return the shipped task that this data set is, unless the dates show that the two only share a name."""
        task = _known_task(dataset, subset)
        if task and task.released and self._paper.date:
            days_older = (self._paper.date - task.released).days
            # A paper can't use a benchmark from a year later, and its own comes out within a quarter of it.
            if days_older < -365 or (abs(days_older) > 90 and self._is_own(dataset)):
                return None
        return task

    def describe(self, dataset: str, subset: str) -> Description | None:
        """Describe a data set from its shipped card or, where that is short or missing, from the papers."""
        task = None if self._is_own(dataset) else self.task_for(dataset, subset)
        card = " ".join(self._masker.text(task.card, dataset, vetted=True)) if task and task.card else ""
        own = self.from_papers(dataset, _USUAL_WORDS) if word_count(card) < _ENOUGH_WORDS else None
        if word_count(card) < _FEWEST_WORDS:
            return own
        if own:
            return Description(f"{card} {own.text}", f"the corpus's card and {own.source}")
        return Description(card, "the corpus's card")

    def from_papers(self, dataset: str, most_words: int) -> Description | None:
        """Describe a data set in this paper's sentences and, if they are few, in those of the paper that it cites."""
        key = (dataset, most_words)
        if key not in self._from_papers:
            text = self._chosen(self._relevant(dataset), dataset, most_words)
            source = "the paper"
            if word_count(text) < most_words / 2 and (abstract := self._cited_abstract(dataset)):
                cited = [(_RELEVANCE_OF_CITED_ABSTRACT, sentence) for sentence in Paper(abstract=abstract).sentences]
                if more := self._chosen(cited, dataset, most_words - word_count(text)):
                    text = f"{more} {text}".strip()
                    source = "the paper and the one that it cites"
            self._from_papers[key] = Description(text, source) if word_count(text) >= _FEWEST_WORDS else None
        return self._from_papers[key]

    def circumstances(self, dataset: str, subset: str, metric: str, lower_is_better: bool, shots: int | None) -> str:
        """Return masked sentences on a record's subset, metric, shots and direction.

        A subset that the paper writes as part of the name, as in `GPQA Diamond`, is left out, for it gives the name
        away.
        """
        is_name = any(spelling(f"{dataset} {word}").search(self._paper.text) for word in re.findall(r"\w+", subset))
        sentences = [
            f"This part covers {subset}." if subset and not is_name else "",
            f"The metric is {metric}." if metric != "score" else "",
            "" if shots is None else f"The prompt is {shots}-shot.",
            "Lower is better." if lower_is_better else "",
        ]
        masked = (
            self._masker.sentence(sentence, dataset) if "better" not in sentence else sentence for sentence in sentences
        )
        return " ".join(sentence for sentence in masked if sentence and "[name]" not in sentence)

    def _is_own(self, dataset: str) -> bool:
        return dataset == self._benchmarks.unnamed or name_key(dataset) == name_key(self._benchmarks.introduced or "")

    def _relevant(self, dataset: str) -> Iterable[tuple[float, Passage]]:
        """Yield the sentences that may be about the data set, each after its relevance, which counts the signs."""
        pattern = spelling(dataset)
        in_full = self._benchmarks.in_full
        is_own = self._is_own(dataset)
        follows_mention = False
        for sentence, names in zip(self._sentences, self._named_in, strict=True):
            names_it = bool(pattern.search(sentence.text)) or dataset in map(in_full, names)
            other_names = sum(not pattern.match(name) and in_full(name) != dataset for name in names)
            under_its_heading = bool(pattern.search(sentence.section.rpartition(" / ")[2]))
            in_data_section = is_own and bool(_HEADING_ON_DATA.search(sentence.section))
            refers_back = follows_mention and bool(_REFERS_BACK.match(sentence.text))
            in_abstract = sentence.section == "Abstract"
            signs = 3 * names_it + 2 * under_its_heading + 1.5 * in_data_section + refers_back
            if signs and (names_it or not other_names or (is_own and in_abstract)):
                is_off_topic = bool(_HEADING_ON_OTHER_THINGS.search(sentence.section))
                doubts = min(1.5 * other_names, 2.5) + 3 * is_off_topic
                yield signs - doubts + in_abstract, sentence
            follows_mention = names_it and not other_names

    def _chosen(self, relevant: Iterable[tuple[float, Passage]], dataset: str, most_words: int) -> str:
        """Mask the sentences, and join the most telling ones that fit in `most_words`, in their original order."""
        candidates = []
        for place, (relevance, sentence) in enumerate(relevant):
            masked = self._masker.sentence(sentence.text, dataset) if relevance > 0 else None
            if not masked or not masked[0].isalpha() or word_count(masked) not in _WORDS_OF_A_SENTENCE:
                continue
            if task_words := {word.lower() for word in _TASK_WORD.findall(masked)}:
                merit = relevance + min(len(task_words), _MOST_TASK_WORDS_COUNTED)
                # A masked name makes a sentence less clear, and of two equal sentences the earlier is better.
                candidates.append((merit - 1.5 * masked.count("[name]") - 0.01 * place, place, masked))
        chosen: dict[str, int] = {}
        for _, place, masked in sorted(candidates, reverse=True):
            if sum(map(word_count, [*chosen, masked])) <= most_words:
                chosen.setdefault(masked, place)
        return " ".join(sorted(chosen, key=chosen.__getitem__))

    def _cited_abstract(self, dataset: str) -> str | None:
        """Look up the abstract of the paper that is cited right after the data set's name."""
        if self._is_own(dataset):
            return None
        text = self._paper.text
        citations = filter(None, (CITATION.match(text, found.end()) for found in spelling(dataset).finditer(text)))
        first_keys = (citation[1].partition(",")[0].strip() for citation in citations)
        ids = filter(None, (cited_id(self._paper.references.get(key, "")) for key in first_keys))
        return self._lookup(dataset, next(ids, None), self._paper.date)
