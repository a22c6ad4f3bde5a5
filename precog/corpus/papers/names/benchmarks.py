"""Tell the names of benchmarks: those that the corpus knows, and those that a paper calls so."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from precog.core.parsing.names import name_key
from precog.corpus.papers.names.labels import metrics_in
from precog.corpus.papers.names.lexicon import NOT_NAMES, WORD, is_coined, known_tasks, spelling, vocabulary
from precog.corpus.papers.names.model_mentions import NO_LLM, models_in
from precog.corpus.papers.paper import CITATION, Paper

_KIND = r"(?i:benchmark|data ?set|corpus|test ?(?:set|bed|suite)|suite)"
_NAME = r"(?:[a-z]{1,5})?[A-Z][\w+'’]*(?:[-.][\w+]+)*"
_NAMES = rf"{_NAME}(?: {_NAME}){{0,3}}"
_INTRODUCED = re.compile(
    rf"(?:introduc|present|propos|releas|construct|creat|buil[dt]|develop|curat|collect)\w* (?:the )?({_NAMES})"
    rf"(?: \([^()]{{1,90}}\))?(?:(?:,|:| ?[—–]) ?(?:an?|the) [^.]{{0,90}}?| ){_KIND}"
    rf"|{_KIND}[^.]{{0,60}}?\b(?:called|named|dubbed|termed|call) ({_NAMES})|\b(?:an?|our"
    rf"|new) (?:[\w-]+ ){{0,3}}{_KIND},? ({_NAMES})"
)
_CALLED_ONE = re.compile(
    rf"(?<![\w-])({_NAME})(?: ⟦[^⟧]*⟧)?(?: \([^()]{{1,40}}\))?(?:,? (?:is )?an? [^.,]{{0,60}}?| ){_KIND}"
)
_RUN_ON = re.compile(rf"\b(?:on|of) (?:the )?({_NAME})(?= (?:{_KIND}|(?:sub-?)?tasks?))")


class Named(NamedTuple):
    dataset: str
    subset: str
    sureness: float


def _openings(label: str) -> list[tuple[str, str]]:
    """Each way to cut a label into a name and the rest, longest name first."""
    cuts = [found.start() for found in re.finditer(r"\s*[ (:,_]", label)] + [len(label)]
    return [
        (label[:cut], " ".join(re.sub(r"[()]", " ", label[cut:]).split()).strip(",:_ "))
        for cut in reversed(cuts[:6])
        if cut
    ]


class Benchmarks:
    def __init__(self, paper: Paper) -> None:
        self._paper = paper
        self._named: dict[str, Named | None] = {}

    @cached_property
    def introduced(self) -> str | None:
        """The benchmark that the paper is about, if it has one of its own."""
        paper = self._paper
        opening = " ".join(sentence.text for sentence in paper.sentences[:80])
        stated = [next(filter(None, found)) for found in _INTRODUCED.findall(opening)]
        stated += re.findall(r"(?:introduce|present|propose) ([A-Z][\w-]*(?:Bench|Eval|QA))\b", paper.abstract)
        stated = [name for name in stated if not models_in(name) and (is_coined(name) or " " in name)]
        head, colon, _ = paper.title.partition(":")
        about = [sentence.text for sentence in paper.sentences[:80] if spelling(head).search(sentence.text)]
        is_data = "evaluat" in paper.title.lower() and any(
            re.search(rf"{_KIND},? \w+|{_KIND} of", t) for t in about[:2]
        )
        says_so = is_data or re.search(r"(?i)bench|data ?set", paper.title) or head in _CALLED_ONE.findall(opening)
        titled = [head.strip()] if colon and 0 < len(head.split()) <= 3 and says_so else []
        own = [found[0] for name in stated if (found := spelling(name).search(paper.title))] + titled
        return next(iter(own + [name for name in stated if spelling(name).search(paper.abstract)]), None)

    @cached_property
    def unnamed(self) -> str:
        """What to call data that has no name: `forecasting questions`, from a word of the title and its items."""
        topics = set(WORD.findall(self._paper.title.lower()))
        pairs = re.findall(r"([a-z]{5,}) (questions|problems|puzzles|tasks|items|examples)\b", self._paper.text.lower())
        common = Counter(" ".join(pair) for pair in pairs if pair[0] in topics).most_common(1)
        head = self._paper.title.partition(":")[0]
        if found := re.search(rf"(?:^|\b(?:at|on) )({_NAME})$", head):
            head = found[1]
        return head if is_coined(head) and " " not in head else common[0][0] if common else head or "unnamed"

    @cached_property
    def _coined(self) -> Counter[str]:
        words = Counter(re.findall(rf"(?<![\w-]){_NAME}", self._paper.text))
        for word, count in list(words.items()):  # `TriviaQA-unfiltered`
            if (bare := re.sub(r"(?:-[a-z]{4,}|['’]s)$", "", word)) != word and name_key(word) not in known_tasks():
                words[bare] += count
        names = (word for word in words if len(word) > 2 and (is_coined(word) or self._is_rare(word)))
        return Counter({n: words[n] for n in names if not (models_in(n) or metrics_in(n) or NO_LLM.search(n))})

    @cached_property
    def mentioned(self) -> list[str]:
        """The names in the prose that are benchmarks', most frequent first."""
        called = {*_CALLED_ONE.findall(self._paper.text), self.introduced}
        called |= {name for table in self._paper.tables for name in _RUN_ON.findall(table.caption)}
        known = (name for name in self._coined if name_key(name) in known_tasks() or re.search(r"(?i).bench\b", name))
        sure = called.union(known)
        return [name for name, _ in self._coined.most_common() if name in sure]

    @cached_property
    def are_in_tables(self) -> bool:
        """If no table names any, those in the prose are other people's."""
        tables = self._paper.tables
        return any(self.all_in(" ".join([t.caption, *(cell.text for row in t.grid for cell in row)])) for t in tables)

    def _is_rare(self, name: str) -> bool:
        """`Winogrande` is a name, though it has one capital: no card has that word, and this paper never lowers it."""
        is_word = {name, name.lower()} & vocabulary() or f" {name.lower()}" in self._paper.text
        return name[:1].isupper() and len(name) > 4 and name.isalpha() and not is_word

    def in_full(self, name: str) -> str:
        """The paper's own benchmark, for its initials. `LiveCode Bench`, from two lines, is `LiveCodeBench`."""
        own, joined, text = self.introduced or "", name.replace(" ", ""), self._paper.text
        if " " in own and name == "".join(word[0] for word in own.upper().split()):
            return own
        return joined if joined != name and name not in text and joined in text else name

    def first_in(self, text: str) -> Named | None:
        names = [*filter(None, [self.introduced]), *self.mentioned]
        places = [(found.start(), -len(name), name) for name in names if (found := spelling(name).search(text))]
        if not places:
            return None
        start, _, name = min(places)
        longer = self.named_by(" ".join(text[start:].split()[:2]).rstrip(".,;:"))  # `MMLU Pro`
        return Named(longer.dataset if longer and longer.sureness == 1 and not longer.subset else name, "", 1)

    def all_in(self, text: str) -> list[str]:
        key = name_key(text)
        return [name for name in self.mentioned if name_key(name) in key and spelling(name).search(text)]

    def own_about(self, caption: str) -> str | None:
        """Of the benchmarks that the abstract names, the one that the prose describes most like this caption."""
        if not self.introduced:
            return None
        topics = {word[:6] for word in WORD.findall(caption.partition(". ")[0].lower()) if len(word) > 4}

        def likeness(name: str) -> int:
            said = (s.text.lower() for s in self._paper.sentences if self.all_in(s.text) == [name])
            return max((sum(topic in text for topic in topics) for text in said), default=0)

        others = [name for name in self.all_in(self._paper.abstract) if name_key(name) not in known_tasks()]
        best = max(others, key=likeness, default=None)
        return best if best and likeness(best) > likeness(self.introduced) + 1 else self.introduced

    def named_by(self, label: str) -> Named | None:
        if label not in self._named:
            found = [Named(name, rest, self._sureness(name)) for name, rest in _openings(label)]
            best = max(found, key=lambda named: named.sureness, default=None)
            longer = None if best and best.sureness >= 0.9 else self._abbreviated(label)
            self._named[label] = longer or (best if best and best.sureness else None)
        return self._named[label]

    def _sureness(self, name: str) -> float:
        key, text = name_key(name), self._paper.text
        if len(key) < 2 or key in NOT_NAMES or models_in(name) or NO_LLM.search(name):
            return 0
        cited = any(CITATION.match(text, found.end()) for found in spelling(name).finditer(text))
        own = key in {name_key(known) for known in (*self.mentioned, self.introduced or "")}
        if key in known_tasks() and (len(key) > 2 or cited) and (is_coined(name) or cited or self._is_rare(name)):
            return 1
        if own and (is_coined(name) or self._is_rare(name) or key == name_key(self.introduced or "")):
            return 0.9
        if re.search(r"(?i:\w-?bench(?:mark)?|\w-?eval|\w ?arena)\b|\wQA\b", name) and name[0].isupper():
            return 0.8
        if not is_coined(name.split()[0]):
            called = re.search(
                rf"\b{re.escape(name)}(?: \([^()]{{1,40}}\))? {_KIND}", text
            ) and not vocabulary().issuperset(WORD.findall(name.lower()))
            return 0.7 if called and name[0].isupper() else 0.3 * (key in known_tasks() and len(key) > 7)
        if name_key(re.split(r"[-\s]", name)[0]) in known_tasks():
            return 0.8
        among = any(re.search(_KIND, sentence.text) and name in sentence.text for sentence in self._paper.sentences)
        return 0.3 * cited + 0.3 * among

    def _abbreviated(self, label: str) -> Named | None:
        """`TQA` for `TriviaQA`, or `Pub` for `PubHealth`, where the prose never uses the short form."""
        short, _, rest = label.partition(" ")
        short = short.rstrip(".")
        defined = re.search(rf"({_NAME}) \({re.escape(short)}\)", self._paper.text) if short.isupper() else None
        if defined and is_coined(defined[1]) and self._sureness(defined[1]):
            return Named(defined[1], rest.strip("()"), 0.8)
        if len(short) < 3 or not short[0].isupper() or spelling(short.lower()).search(self._paper.text.lower()):
            return None
        long = [n for n in self._coined if n.startswith(short) or re.sub("[^A-Z]", "", n) == short]
        long = [name for name in sorted(long, key=len) if self._sureness(name)]
        return Named(long[0], rest.strip("()"), 0.7) if long else None
