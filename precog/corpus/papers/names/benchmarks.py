"""Recognise the names of benchmarks: those that the corpus knows, and those that a paper calls so."""

import re
import statistics
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from precog.core.parsing.names import name_key
from precog.corpus.papers.names.labels import metrics_in
from precog.corpus.papers.names.lexicon import NOT_NAMES, WORD, initials, is_coined, known_tasks, spelling, vocabulary
from precog.corpus.papers.names.model_mentions import NO_LLM, models_in
from precog.corpus.papers.paper import CITATION, Paper

_KIND = r"(?i:benchmark|data ?set|corpus|test ?(?:set|bed|suite)|suite)"
_NAME = r"(?:[a-z]{1,5})?[A-Z][\w+'’]*(?:[-.][\w+]+)*"
_NAMES = rf"{_NAME}(?: {_NAME}){{0,3}}"
_INTRODUCED = re.compile(
    # "We introduce X, a new benchmark", or "we build the X dataset".
    rf"(?:introduc|present|propos|releas|construct|creat|buil[dt]|develop|curat|collect)\w* (?:the )?({_NAMES})"
    rf"(?: \([^()]{{1,90}}\))?(?:(?:,|:| ?[—–]) ?(?:an?|the) [^.]{{0,90}}?| ){_KIND}"
    # "A benchmark that we call X".
    rf"|{_KIND}[^.]{{0,60}}?\b(?:called|named|dubbed|termed|call) ({_NAMES})"
    # "Our new benchmark, X".
    rf"|\b(?:an?|our|new) (?:[\w-]+ ){{0,3}}{_KIND},? ({_NAMES})"
)
_INTRODUCED_BY_NAME_ALONE = re.compile(r"(?:introduce|present|propose) ([A-Z][\w-]*(?:Bench|Eval|QA))\b")
# "The X benchmark", or "X is a large data set".
_CALLED_A_BENCHMARK = re.compile(
    rf"(?<![\w-])({_NAME})(?: ⟦[^⟧]*⟧)?(?: \([^()]{{1,40}}\))?(?:,? (?:is )?an? [^.,]{{0,60}}?| ){_KIND}"
)
# "Results on the X tasks".
_EVALUATED_ON = re.compile(rf"\b(?:on|of) (?:the )?({_NAME})(?= (?:{_KIND}|(?:sub-?)?tasks?))")
_SOUNDS_LIKE_A_BENCHMARK = re.compile(r"(?i:\w-?bench(?:mark)?|\w-?eval|\w ?arena)\b|\wQA\b")
_OPENING_SENTENCES = 80
_MOST_WORDS_OF_A_NAME = 6

# How certain it is that a label names a benchmark, by the evidence for it.
_IN_THE_CORPUS = 1
_IN_THE_PROSE = 0.9
_BY_ITS_FORM = 0.8
SURE = 0.7
HINT = 0.3


class DatasetName(NamedTuple):
    """A label read as a benchmark and a subset, with how certain that reading is, from 0 to 1."""

    dataset: str
    subset: str
    certainty: float


def _splits(label: str) -> list[tuple[str, str]]:
    """Return each way to cut a label into a name and the rest, longest name first."""
    cuts = [found.start() for found in re.finditer(r"\s*[ (:,_]", label)] + [len(label)]
    splits = []
    for cut in reversed(cuts[:_MOST_WORDS_OF_A_NAME]):
        rest = " ".join(re.sub(r"[()]", " ", label[cut:]).split()).strip(",:_ ")
        if cut:
            splits.append((label[:cut], rest))
    return splits


class Benchmarks:
    """The benchmarks that one paper names."""

    def __init__(self, paper: Paper) -> None:
        self._paper = paper
        self._named: dict[str, DatasetName | None] = {}

    @cached_property
    def introduced(self) -> str | None:
        """Return the benchmark that the paper introduces, if it has one of its own."""
        paper = self._paper
        opening = [sentence.text for sentence in paper.sentences[:_OPENING_SENTENCES]]
        stated = [next(filter(None, groups)) for groups in _INTRODUCED.findall(" ".join(opening))]
        stated += _INTRODUCED_BY_NAME_ALONE.findall(paper.abstract)
        stated = [name for name in stated if not models_in(name) and (is_coined(name) or " " in name)]
        for name in stated:
            if found := spelling(name).search(paper.title):
                return found[0]
        in_abstract = (name for name in stated if spelling(name).search(paper.abstract))
        return self._name_in_title(opening) or next(in_abstract, None)

    def _name_in_title(self, opening: list[str]) -> str | None:
        """Return the few words before the title's colon, if the title or the opening says that they are a benchmark."""
        title = self._paper.title
        head, colon, _ = title.partition(":")
        if not colon or not 0 < len(head.split()) <= 3:
            return None
        about_it = [sentence for sentence in opening if spelling(head).search(sentence)][:2]
        is_data = "evaluat" in title.lower() and any(re.search(rf"{_KIND},? \w+", sentence) for sentence in about_it)
        is_called_one = head in _CALLED_A_BENCHMARK.findall(" ".join(opening))
        return head.strip() if is_data or is_called_one or re.search(r"(?i)bench|data ?set", title) else None

    @cached_property
    def unnamed(self) -> str:
        """Return what to call data that has no name, such as `forecasting questions`, from the title's words."""
        head = self._paper.title.partition(":")[0]
        if found := re.search(rf"(?:^|\b(?:at|on) )({_NAME})$", head):
            head = found[1]
        if is_coined(head) and " " not in head:
            return head
        topics = set(WORD.findall(self._paper.title.lower()))
        pairs = re.findall(r"([a-z]{5,}) (questions|problems|puzzles|tasks|items|examples)\b", self._paper.text.lower())
        phrases = [f"{topic} {items}" for topic, items in pairs if topic in topics]
        return statistics.mode(phrases) if phrases else head or "unnamed"

    @cached_property
    def _name_counts(self) -> Counter[str]:
        """Count the words of the prose that look like names, other than those of models and metrics."""
        words = Counter(re.findall(rf"(?<![\w-]){_NAME}", self._paper.text))
        # `TriviaQA-unfiltered` and `TriviaQA's` count for `TriviaQA` too.
        for word, count in list(words.items()):
            bare = re.sub(r"(?:-[a-z]{4,}|['’]s)$", "", word)
            if bare != word and name_key(word) not in known_tasks():
                words[bare] += count
        names = (word for word in words if len(word) > 2 and self._looks_like_name(word))
        kept = (name for name in names if not (models_in(name) or metrics_in(name) or NO_LLM.search(name)))
        return Counter({name: words[name] for name in kept})

    @cached_property
    def mentioned(self) -> list[str]:
        """Return the benchmarks that the prose names, most frequent first."""
        called = {*_CALLED_A_BENCHMARK.findall(self._paper.text), self.introduced}
        called |= {name for table in self._paper.tables for name in _EVALUATED_ON.findall(table.caption)}
        known = (
            name for name in self._name_counts if name_key(name) in known_tasks() or re.search(r"(?i).bench\b", name)
        )
        sure = called.union(known)
        return [name for name, _ in self._name_counts.most_common() if name in sure]

    @cached_property
    def are_in_tables(self) -> bool:
        """Say whether any table names a benchmark. If none does, those in the prose are other people's."""
        texts = ([table.caption, *(cell.text for row in table.grid for cell in row)] for table in self._paper.tables)
        return any(self.all_in(" ".join(of_table)) for of_table in texts)

    def _looks_like_name(self, word: str) -> bool:
        """Accept a coined word, or one like `Winogrande`, which no card has and this paper never puts in lower case."""
        if is_coined(word):
            return True
        is_ordinary = {word, word.lower()} & vocabulary() or f" {word.lower()}" in self._paper.text
        return word[:1].isupper() and len(word) > 4 and word.isalpha() and not is_ordinary

    def in_full(self, name: str) -> str:
        """Expand the initials of the paper's own benchmark, and join a name that a header broke into two lines."""
        own = self.introduced or ""
        if " " in own and name == initials(own):
            return own
        joined = name.replace(" ", "")
        return joined if name not in self._paper.text and joined in self._paper.text else name

    def first_in(self, text: str) -> str | None:
        """Return the first benchmark that a text names, and the longer name where two begin at one place."""
        names = filter(None, [self.introduced, *self.mentioned])
        places = [(found.start(), -len(name), name) for name in names if (found := spelling(name).search(text))]
        if not places:
            return None
        start, _, name = min(places)
        # With its next word, the name may be that of another benchmark, as in `MMLU Pro`.
        longer = self.named_by(" ".join(text[start:].split()[:2]).rstrip(".,;:"))
        return longer.dataset if longer and longer.certainty == _IN_THE_CORPUS and not longer.subset else name

    def all_in(self, text: str) -> list[str]:
        """Return the paper's benchmarks that a text names."""
        key = name_key(text)
        return [name for name in self.mentioned if name_key(name) in key and spelling(name).search(text)]

    def own_about(self, caption: str) -> str | None:
        """Return which of the paper's own benchmarks a caption is about, if it has any.

        That is the one that it introduces, unless the prose describes another of the abstract's much more like the
        caption.
        """
        if not self.introduced:
            return None
        topics = {word[:6] for word in WORD.findall(caption.partition(". ")[0].lower()) if len(word) > 4}

        def likeness(name: str) -> int:
            said = (sentence.text.lower() for sentence in self._paper.sentences if self.all_in(sentence.text) == [name])
            return max((sum(topic in text for topic in topics) for text in said), default=0)

        others = [name for name in self.all_in(self._paper.abstract) if name_key(name) not in known_tasks()]
        best = max(others, key=likeness, default=None)
        return best if best and likeness(best) > likeness(self.introduced) + 1 else self.introduced

    def named_by(self, label: str) -> DatasetName | None:
        """Read a table's label as a benchmark and a subset, or return `None` if nothing suggests that it is one."""
        if label not in self._named:
            readings = [DatasetName(name, rest, self._certainty(name)) for name, rest in _splits(label)]
            best = max((read for read in readings if read.certainty), key=lambda read: read.certainty, default=None)
            is_settled = best and best.certainty >= _IN_THE_PROSE
            self._named[label] = best if is_settled else self._abbreviated(label) or best
        return self._named[label]

    def _certainty(self, name: str) -> float:
        """Return how certain it is that `name` is a benchmark's, from 0 to 1."""
        key = name_key(name)
        text = self._paper.text
        if len(key) < 2 or key in NOT_NAMES or models_in(name) or NO_LLM.search(name):
            return 0
        is_cited = any(CITATION.match(text, found.end()) for found in spelling(name).finditer(text))
        if key in known_tasks() and (is_cited or (len(key) > 2 and self._looks_like_name(name))):
            return _IN_THE_CORPUS
        if key == name_key(self.introduced or "") or (
            key in map(name_key, self.mentioned) and self._looks_like_name(name)
        ):
            return _IN_THE_PROSE
        if _SOUNDS_LIKE_A_BENCHMARK.search(name) and name[0].isupper():
            return _BY_ITS_FORM
        if not is_coined(name.split()[0]):
            is_called_one = re.search(rf"\b{re.escape(name)}(?: \([^()]{{1,40}}\))? {_KIND}", text)
            if is_called_one and name[0].isupper() and not vocabulary().issuperset(WORD.findall(name.lower())):
                return SURE
            return HINT if key in known_tasks() and len(key) > 7 else 0
        if name_key(re.split(r"[-\s]", name)[0]) in known_tasks():
            return _BY_ITS_FORM
        is_near_data = any(name in said.text and re.search(_KIND, said.text) for said in self._paper.sentences)
        return HINT * (is_cited + is_near_data)

    def _abbreviated(self, label: str) -> DatasetName | None:
        """Expand `TQA` to `TriviaQA` or `Pub` to `PubHealth`, where the prose defines the short form or lacks it."""
        short, _, subset = label.partition(" ")
        short = short.rstrip(".")
        subset = subset.strip("()")
        defined = re.search(rf"({_NAME}) \({re.escape(short)}\)", self._paper.text) if short.isupper() else None
        if defined and is_coined(defined[1]) and self._certainty(defined[1]):
            return DatasetName(defined[1], subset, _BY_ITS_FORM)
        if len(short) < 3 or not short[0].isupper() or spelling(short.lower()).search(self._paper.text.lower()):
            return None
        fitting = [name for name in self._name_counts if name.startswith(short) or re.sub("[^A-Z]", "", name) == short]
        shortest = min(filter(self._certainty, fitting), key=len, default=None)
        return DatasetName(shortest, subset, SURE) if shortest else None
