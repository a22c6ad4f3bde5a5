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

Lookup = Callable[[str, str | None, date | None], str | None]
"""The abstract of a data set's own paper, from its name, the arXiv id that is cited for it and a date limit."""
_TELLING = re.compile(
    r"(?i)\b(?:questions?|answers?|tasks?|problems?|given|ask\w*|consist\w*|contain\w*|compris\w*|cover\w*|requir\w*|collect\w*"
    r"|sourced|drawn|annotat\w*|written|multiple.choice|options|each|items?|instances|examples|domains?|levels?|languages?"
    r"|documents?|generat\w+|classif\w+|predict\w*|judg\w+|scored|measur\w+|benchmark|data ?set|exams?|spanning)\b"
)
_ABOUT_DATA = re.compile(r"(?i)data|bench|task|abstract|evaluation (?:setup|protocol|metric)|construction|collection")
_ELSEWHERE = re.compile(
    r"(?i)related|prior|background|conclusion|limitation|acknowledg|ethic|future|discussion|checklist"
)
_ENOUGH_WORDS, _FEWEST_WORDS = 30, 12
USUAL_WORDS = 130


class Account(NamedTuple):
    text: str
    source: str


def word_count(text: str) -> int:
    return len(text.split())


def known_task(dataset: str, subset: str) -> Task | None:
    """The shipped task of this very name or, failing that, the plainest one of its benchmark."""
    keys = [name_key(f"{dataset} {subset}"), name_key(dataset), name_key(re.sub(r"[- ]?(?:20)?2\d$", "", dataset))]
    for key in keys if is_coined(dataset) or dataset.lower() not in vocabulary() else ():
        if tasks := known_tasks().get(SHIPPED_AS.get(key, key)):
            exact = [task for task in tasks if name_key(task.name) == SHIPPED_AS.get(key, key) and task.card]
            plainest = min(tasks, key=lambda task: (not task.card, len(task.name), task.key))
            return max(exact, key=lambda task: (len(task.card or ""), task.key), default=plainest)
    return None


class Describer:
    def __init__(self, paper: Paper, benchmarks: Benchmarks, masker: Masker, lookup: Lookup) -> None:
        self._paper, self._benchmarks, self._masker, self._lookup = paper, benchmarks, masker, lookup
        captions = [Passage("", text) for table in paper.tables for text in sentences_in(table.caption)[:2]]
        self._sentences = paper.sentences + captions
        self._named_in = [benchmarks.all_in(sentence.text) for sentence in self._sentences]
        self._accounts: dict[tuple[str, int], Account | None] = {}

    def is_own(self, dataset: str) -> bool:
        return dataset == self._benchmarks.unnamed or name_key(dataset) == name_key(self._benchmarks.introduced or "")

    def task_for(self, dataset: str, subset: str) -> Task | None:
        """Two benchmarks may share a name."""
        task, day = known_task(dataset, subset), self._paper.date
        age = (day - task.released).days if task and task.released and day else 0
        return None if age < -365 or (abs(age) > 90 and self.is_own(dataset)) else task

    def account(self, dataset: str, subset: str) -> Account | None:
        task = None if self.is_own(dataset) else self.task_for(dataset, subset)
        card = " ".join(self._masker.text(task.card, dataset, vetted=True)) if task and task.card else ""
        if word_count(card) >= _ENOUGH_WORDS:
            return Account(card, "the corpus's card")
        own = self.from_papers(dataset, USUAL_WORDS)
        if word_count(card) < _FEWEST_WORDS:
            return own
        return (
            Account(f"{card} {own.text}", f"the corpus's card and {own.source}")
            if own
            else Account(card, "the corpus's card")
        )

    def from_papers(self, dataset: str, most_words: int) -> Account | None:
        if (dataset, most_words) not in self._accounts:
            text, source = self._chosen(self._relevant(dataset), dataset, most_words), "the paper"
            if word_count(text) < most_words / 2 and (abstract := self._cited_abstract(dataset)):
                cited = Paper(abstract=abstract).sentences
                if more := self._chosen(((2, sentence) for sentence in cited), dataset, most_words - word_count(text)):
                    text, source = f"{more} {text}".strip(), "the paper and the one that it cites"
            self._accounts[dataset, most_words] = Account(text, source) if word_count(text) >= _FEWEST_WORDS else None
        return self._accounts[dataset, most_words]

    def circumstances(self, dataset: str, subset: str, metric: str, lower_is_better: bool, shots: int | None) -> str:
        """A subset that the paper writes as part of the name, as in `GPQA Diamond`, would give the name away."""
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

    def _relevant(self, dataset: str) -> Iterable[tuple[float, Passage]]:
        """Sentences about the data set, each with how surely it is."""
        pattern, own, after_mention = spelling(dataset), self.is_own(dataset), False
        for place, sentence in enumerate(self._sentences):
            section = sentence.section
            named = bool(pattern.search(sentence.text)) or dataset in map(
                self._benchmarks.in_full, self._named_in[place]
            )
            others = sum(
                not pattern.match(name) and self._benchmarks.in_full(name) != dataset for name in self._named_in[place]
            )
            headed = bool(pattern.search(section.rpartition(" / ")[2]))
            merit = 3 * named + 2 * headed + 1.5 * (own and bool(_ABOUT_DATA.search(section)))
            merit += after_mention and bool(
                re.match(r"(?:It|Its|Each|This|The (?:task|data|bench|quest))", sentence.text)
            )
            if merit and (named or not others or (own and section == "Abstract")):
                yield (
                    merit - min(1.5 * others, 2.5) - 3 * bool(_ELSEWHERE.search(section)) + (section == "Abstract"),
                    sentence,
                )
            after_mention = named and not others

    def _chosen(self, relevant: Iterable[tuple[float, Passage]], dataset: str, most_words: int) -> str:
        candidates = []
        for place, (merit, sentence) in enumerate(relevant):
            masked = self._masker.sentence(sentence.text, dataset) if merit > 0 else None
            if (
                masked
                and masked[0].isalpha()
                and 6 <= word_count(masked) <= 70
                and (cues := len({*map(str.lower, _TELLING.findall(masked))}))
            ):
                candidates.append((merit + min(cues, 5) - 1.5 * masked.count("[name]") - 0.01 * place, place, masked))
        chosen: dict[str, int] = {}
        for _, place, masked in sorted(candidates, reverse=True):
            if sum(map(word_count, [*chosen, masked])) <= most_words:
                chosen.setdefault(masked, place)
        return " ".join(sorted(chosen, key=chosen.__getitem__))

    def _cited_abstract(self, dataset: str) -> str | None:
        text = self._paper.text
        cited = (CITATION.match(text, found.end()) for found in spelling(dataset).finditer(text))
        keys = [key.strip() for citation in cited if citation for key in citation[1].split(",")[:1]]
        ids = filter(None, (cited_id(self._paper.references.get(key, "")) for key in keys))
        return None if self.is_own(dataset) else self._lookup(dataset, next(ids, None), self._paper.date)
