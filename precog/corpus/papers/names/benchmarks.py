"""Settle what a paper evaluates: the benchmarks that it introduces, and those that it uses."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from precog.core.parsing.names import name_key
from precog.corpus.benchmarks.spellings import aliases
from precog.corpus.benchmarks.written_names import well_known_keys
from precog.corpus.papers.names.labels import metrics_in
from precog.corpus.papers.names.lexicon import (
    NOT_NAMES,
    is_coined,
    is_ordinary,
    known_tasks,
    spelling,
    vocabulary,
)
from precog.corpus.papers.names.model_mentions import NO_LLM, SIZE, models_in
from precog.corpus.papers.paper import CITATION, Paper

_DATA = r"(?i:benchmarks?|data ?sets?|corp(?:us|ora)|test ?(?:sets?|beds?)|suites?|leaderboard)"
_SYSTEM = r"(?i:framework|method|model|approach|agent|system|pipeline|algorithm|metric|strategy|baseline|paradigm)s?"
_WORD = r"(?:[a-z]{1,5}-?|\d+-?|[τπμ∞]\d?-?)?[A-Z][\w+]*(?:['’][sS](?= [A-Z]))?(?:[-.][\w+]+)*"
_NAME = rf"(?<![\w-]){_WORD}(?: {_WORD}){{0,4}}"
_PRESENTED = re.compile(
    r"(?i:\b(?:introduc|present|propos|releas|construct|creat|buil[dt]|develop|curat|contribut|establish|design)\w*"
    rf"|\bcalled|\bnamed|\bdubbed|\btermed|\bcall|\b(?:new|novel|first) {_DATA},?) (?:the )?({_NAME})"
)
# This is the phrase that says what a name is, as in `X, a large benchmark`, `X is a method` or `the X data set`.
_APPOSITION = re.compile(
    r"(?: ?\([^()]{1,120}\))?(?:(?:,|:| ?[—–-]+| is| as) ?(?:an?|the) (?P<phrase>(?:[\w/-]+,? ){0,9}?[\w-]+)"
    r"(?= (?:that|which|for|to|of|with|in|on|\w+ing|\w+ed|built)\b(?! " + _DATA + r")|[.;(]| \(|$)"
    rf"| (?P<noun>{_DATA}|{_SYSTEM})\b)"
)
_HEAD_NOUN = re.compile(
    rf"\b(?:(?P<data>(?i:(?:evaluation|benchmark\w*) (?:framework|protocol)|environment|task|platform|collection"
    rf"|evaluation|challenge)|{_DATA})|{_SYSTEM})\b"
)
_FOR_EVALUATING = re.compile(r"(?i)(?: designed)? (?:for|to|that) (?:\w+ly )?(?:evaluat|assess|benchmark|diagnos)")
_CALLED_DATA_BEFORE = re.compile(
    rf"{_DATA}[^.]{{0,60}}(?:called|named|dubbed|termed|call) $"
    rf"|\b(?:an?|[Oo]ur|new|first) (?:[\w-]+ ){{0,4}}{_DATA},? \(?$"
)
_CUE = re.compile(
    rf"\b(?:(?P<data>{_DATA}|tasks|(?:evaluat|experiment|test)\w* (?:\S+ ){{0,4}}?on)|{_SYSTEM}|compar\w+)\b"
)
_RESULTS_ON = re.compile(r"(?<!based )(?<!built )(?<!build )(?<!rely )(?<!lies )(?<!lding )\b[Oo]n (?:the |both )?$")
_SOUNDS_LIKE_DATA = re.compile(r"\w(?:(?i:-?bench|-eval| ?arena)| Bench|Eval|EVAL)(?![a-z])|^[A-Z][\w-]+QA\b")
_TITLE_OF_A_BENCHMARK = re.compile(r"(?i)\b(?:benchmark|data ?set|evaluating|measuring|assessing|probing|testing)")
_OWN_DATA_WITHOUT_A_NAME = re.compile(
    rf"\b[Ww]e (?:\w+ )?(?:construct|buil[dt]|curate|collect|create|introduce|release)\w* an? [^.]{{0,90}}?{_DATA}"
)
_LISTS_SYSTEMS = re.compile(r"(?i)(?:models?|methods?|systems?|approach|llms?)")
_ON_OTHERS = re.compile(r"(?i)related|prior work|background|literature")
_OPENING_SENTENCES = 70
_MOST_WORDS_OF_A_NAME = 6
_MOST_WORDS_BEFORE_THE_COLON = 3
_NEARBY_CHARACTERS = 200
# A name is a data set's if the signs for it outweigh those against it by this much. A plain statement counts so much.
_ENOUGH_SIGNS = 2
_WEAK_SIGN = 1
_LONGEST_COMMON_ACRONYM = 4


class DatasetName(NamedTuple):
    """A label read as a benchmark and a part of it."""

    dataset: str
    subset: str = ""
    is_listed: bool = True


def _is_said_to_be_data(text: str, end: int) -> bool | None:
    """Say whether the words after a name call it data or a system, or return `None` if they call it neither."""
    said = _APPOSITION.match(CITATION.sub("", text[end : end + _NEARBY_CHARACTERS]))
    nouns = list(_HEAD_NOUN.finditer(said["phrase"] or said["noun"])) if said else []
    if not said or not nouns:
        return None
    is_for_evaluating = nouns[-1][0].lower() == "framework" and _FOR_EVALUATING.match(said.string, said.end())
    return bool(nouns[-1]["data"] or is_for_evaluating)


def _is_famous(name: str) -> bool:
    """Say whether a name is a famous benchmark's. One that is also a word, as `DROP` is, must have its capitals."""
    is_listed = name_key(name) in well_known_keys() or any(name in names for names in aliases().values())
    return is_listed and not is_ordinary(name)


def _may_be_a_name(name: str) -> bool:
    is_other = models_in(name) or NO_LLM.search(name) or SIZE.fullmatch(name) or name_key(name) in NOT_NAMES
    is_metric = [name_key(metric) for metric in metrics_in(name)] == [name_key(name)]
    return len(name) > 2 and not is_metric and (not is_other or bool(_SOUNDS_LIKE_DATA.search(name)))


class Benchmarks:
    """The data sets of one paper. A table's label is read as a data set only if it names one of these."""

    def __init__(self, paper: Paper) -> None:
        self._paper = paper
        self._own_sentences = [text for section, text in paper.sentences if not _ON_OTHERS.search(section)]
        self._captions = [table.caption for table in paper.tables]
        self._own_sentences += self._captions
        self._long_forms: dict[str, str] = {}
        self.named_by = cache(self._named_by)
        self.holder_of = cache(self._holder_of)

    @cached_property
    def _presented(self) -> dict[str, bool | None]:
        """Return the names that the paper presents as its own, each with whether it is said to be data."""
        paper = self._paper
        head, colon, rest = (part.strip() for part in paper.title.partition(":"))
        opening = [sentence.text for sentence in paper.sentences[:_OPENING_SENTENCES]]
        is_name = (
            colon and len(head.split()) <= _MOST_WORDS_BEFORE_THE_COLON and spelling(head).search(" ".join(opening))
        )
        names = [head] if is_name else []
        names += [name for text in opening for name in self._presented_in(text)]
        # A benchmark that the paper's front names, and for which it cites nobody, is its own.
        for found in re.finditer(rf"(?<![Oo]n )(?<![\w-]){_WORD}(?: Bench\b)?", f"{paper.title}. {paper.abstract}"):
            mentions = spelling(found[0]).finditer(paper.text)
            if re.search(r"\w[- ]?Bench\b", found[0]) and name_key(found[0]) not in well_known_keys():
                names += [] if any(CITATION.match(paper.text, at.end()) for at in mentions) else [found[0]]
        kinds: dict[str, bool | None] = {}
        for name in filter(_may_be_a_name, names):
            is_new = name_key(name) not in map(name_key, [*kinds, *self._long_forms])
            if is_new and (" " in name or name == head or not is_ordinary(name)):
                kinds[name] = self._kind_of(name, opening)
        if kinds.get(head, False) is None and _TITLE_OF_A_BENCHMARK.search(rest):
            kinds[head] = True
        return kinds

    @cached_property
    def _systems_in_tables(self) -> set[str]:
        """Return the keys of the names that a table lists as methods or models."""
        columns = (column for table in self._paper.tables for column in zip(*table.grid, strict=True))
        listing = (column for column in columns if any(_LISTS_SYSTEMS.fullmatch(cell.text) for cell in column[:3]))
        labels = (CITATION.sub("", cell.text) for column in listing for cell in dict.fromkeys(column))
        return {name_key(name) for label in labels for name in [label, *re.split(r"[(+]|[ -]\d", label)]}

    def _presented_in(self, sentence: str) -> Iterator[str]:
        """Yield each name that a sentence presents as the authors', if the title or the abstract has it too."""
        for found in _PRESENTED.finditer(sentence):
            name = re.sub(rf" {_DATA}$", "", found[1]) if is_coined(found[1]) else found[1]
            short = re.match(rf" \(({_WORD})\)", sentence[found.end() :])
            is_theirs = re.search(r"\b(?:[Ww]e|[Oo]ur|[Tt]his)\b", sentence[: found.start(1)])
            if is_theirs and spelling(name).search(f"{self._paper.title} {self._paper.abstract}"):
                if short and name_key(name) != name_key(self._paper.title.partition(":")[0]):
                    name = short[1]
                elif short:
                    self._long_forms[short[1]] = name
                yield name

    def _kind_of(self, name: str, opening: list[str]) -> bool | None:
        if re.search(r"(?i)bench(?:mark)?(?![a-z])", name):
            return True
        said: list[bool | None] = [False] if name_key(name) in self._systems_in_tables else []
        if any(re.search(rf"\bon (?:the |our )?{spelling(name).pattern}", caption) for caption in self._captions):
            said.append(True)
        for text in [self._paper.title.replace(": A", ": a").replace(": T", ": t"), *opening]:
            for found in spelling(name).finditer(text):
                # The name may be given after its long form, in brackets, or after the word for what it is.
                said.append(_is_said_to_be_data(text, found.end() + text.startswith(")", found.end())))
                if _CALLED_DATA_BEFORE.search(text[: found.start()]):
                    said.append(True)
                if re.search(rf"{_SYSTEM},? (?:called|named|dubbed|termed) [^.,]{{0,80}}$", text[: found.start()]):
                    said.append(False)
        stated = [is_data for is_data in said if is_data is not None]
        if stated:
            return stated[0] or sum(stated) > len(stated) / 2
        return True if _SOUNDS_LIKE_DATA.search(name) else None

    @cached_property
    def own(self) -> list[str]:
        """Return the benchmarks that the paper introduces, the main one first."""
        names = [name for name, is_data in self._presented.items() if is_data]
        # The `X` of a title is only the project's name if there is an `X-Bench` too.
        return [name for name in names if f"{name_key(name)}bench" not in map(name_key, names)]

    @cached_property
    def own_systems(self) -> list[str]:
        """Return the methods and models that the paper introduces."""
        names = [name for name, is_data in self._presented.items() if not is_data]
        return names + [short for short, name in self._long_forms.items() if name in names]

    @cached_property
    def unnamed(self) -> str:
        """Return what to call the paper's own data where they have no name: the title, up to its colon."""
        return self._paper.title.partition(":")[0].strip() or "unnamed"

    @cached_property
    def has_unnamed_data(self) -> bool:
        """Say whether the abstract tells of building a data set to which the paper gives no name."""
        return not self.own and bool(_OWN_DATA_WITHOUT_A_NAME.search(self._paper.abstract))

    @cached_property
    def used(self) -> list[str]:
        """Return the other data sets that the paper speaks of outside its related work, the most discussed first."""
        signs: dict[str, list[float]] = defaultdict(list)
        cited: set[str] = set()
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for text in self._own_sentences:
            for found in re.finditer(_NAME, text):
                for name, end in self._names_in(found):
                    spellings[name_key(name)][name] += 1
                    cited.update([name_key(name)] if CITATION.match(text, end) else [])
                    signs[name_key(name)].append(self._sign(text, end - len(name), end))
        ours = {name_key(name) for name in [*self._presented, *self._long_forms]}
        kept = []
        for key, written in spellings.items():
            name = written.most_common(1)[0][0]
            # However often it is met, a weak sign is not enough by itself.
            weight = sum(sign for sign in signs[key] if sign != _WEAK_SIGN) + _WEAK_SIGN * (_WEAK_SIGN in signs[key])
            # In a paper with a benchmark of its own, a plain name for which nobody is cited is a part of that.
            is_part = self.own and not is_coined(name) and key not in known_tasks() and key not in cited
            if key not in ours and not is_part and weight + self._signs_in_name(name) >= _ENOUGH_SIGNS:
                kept.append((sum(signs[key]), name))
        return [name for _, name in sorted(kept, reverse=True)]

    def _names_in(self, run: re.Match[str]) -> list[tuple[str, int]]:
        """Return the names in a run of capitalised words, each with its end: the whole run, or its telling words."""
        whole = re.sub(r"^(?:The|On|For|In|Our|We) ", "", run[0])
        is_cited = CITATION.match(run.string, run.end()) or _is_said_to_be_data(run.string, run.end())
        begins_with_known = name_key(whole.split()[0]) in well_known_keys()
        is_one_name = name_key(whole) in known_tasks() or (
            is_cited and not is_ordinary(whole) and not begins_with_known
        )
        if is_one_name and _may_be_a_name(whole):
            return [(whole, run.end())]
        words = [(word[0], run.start() + word.end()) for word in re.finditer(r"\S+", run[0]) if not models_in(whole)]
        return [(word, end) for word, end in words if not is_ordinary(word) and _may_be_a_name(word)]

    def _sign(self, text: str, start: int, end: int) -> float:
        """Weigh what one mention says for and against a name's being a data set's."""
        stated = _is_said_to_be_data(text, end)
        if stated is not None:
            return _ENOUGH_SIGNS if stated else -_ENOUGH_SIGNS
        before = text[max(0, start - _NEARBY_CHARACTERS) : start]
        is_cited = CITATION.match(text, end)
        if _RESULTS_ON.search(before):
            return _ENOUGH_SIGNS if is_cited or (text in self._captions and not self.own) else _WEAK_SIGN
        if is_cited and re.search(r"\bfrom (?:the )?$", before):
            return _ENOUGH_SIGNS
        cues = list(_CUE.finditer(before))
        if cues and is_cited:
            return _ENOUGH_SIGNS if cues[-1]["data"] else -_WEAK_SIGN
        return 0

    def _signs_in_name(self, name: str) -> float:
        """Weigh a name's fame and form. Many of the corpus's short or plain names are also other things' names."""
        key = name_key(name)
        if _SOUNDS_LIKE_DATA.search(name) or _is_famous(name):
            return 2 * _ENOUGH_SIGNS
        is_word = is_ordinary(name) or name in vocabulary() or (len(name) <= _LONGEST_COMMON_ACRONYM and name.istitle())
        if key not in known_tasks():
            return -math.inf if is_word or key in self._systems_in_tables else 0
        if is_word:
            return -_ENOUGH_SIGNS
        return _ENOUGH_SIGNS if is_coined(name) and len(key) > _LONGEST_COMMON_ACRONYM else _WEAK_SIGN

    @cached_property
    def names(self) -> dict[str, str]:
        """Return the name of each of the paper's data sets, under each way in which the paper writes it."""
        names = {name: name for name in [*self.used, *self.own]}
        return names | {short: name for short, name in self._long_forms.items() if name in self.own}

    def all_in(self, text: str) -> list[str]:
        """Return the paper's data sets that a text names, in its order, and the longer where two overlap."""
        key = name_key(text)
        found = [(at, name) for name in self.names if name_key(name) in key and (at := spelling(name).search(text))]
        kept = []
        end = 0
        for at, name in sorted(found, key=lambda pair: (pair[0].start(), -pair[0].end())):
            if at.start() >= end:
                kept.append(self.names[name])
                end = at.end()
        return list(dict.fromkeys(kept))

    def _named_by(self, label: str) -> DatasetName | None:
        """Read a table's label as a data set and a part of it, or return `None` if it names none."""
        by_key = {name_key(written): name for written, name in self.names.items()}
        cuts = [*(found.start() for found in re.finditer(r"\s*[ (:,_/]", label)), len(label)][:_MOST_WORDS_OF_A_NAME]
        readings = [DatasetName(label[:cut], " ".join(re.sub(r"[(),:_/]", " ", label[cut:]).split())) for cut in cuts]
        for name, subset, _ in reversed(readings):
            if name_key(name) in by_key:
                return DatasetName(by_key[name_key(name)], subset)
            if _is_famous(name):
                return DatasetName(name, subset)
        if abbreviated := self._abbreviated(label):
            return abbreviated
        # A table may name a benchmark, or a version of one, that the prose never does.
        for name, subset, _ in readings:
            is_known = name_key(name) in known_tasks() and is_coined(name) and len(name) > _LONGEST_COMMON_ACRONYM
            is_version = "-" in name and name_key(name.rpartition("-")[0]) in by_key
            if (is_known or is_version or _SOUNDS_LIKE_DATA.search(name)) and _may_be_a_name(name):
                return None if name in self.own_systems else DatasetName(name, subset)
        return None

    def _abbreviated(self, label: str) -> DatasetName | None:
        """Expand `TQA` to `TriviaQA` or `Pub` to `PubHealth`, unless the short form is a word."""
        short, _, subset = label.partition(" ")
        short = short.rstrip(".")
        if (
            len(short) < 3
            or not short[0].isupper()
            or (is_ordinary(short) and f" {short.lower()} " in self._paper.text)
        ):
            return None
        for name in sorted(self.names.values(), key=len):
            is_defined = re.search(rf"{re.escape(name)}(?: ⟦[^⟧]*⟧)? \({re.escape(short)}\b", self._paper.text)
            if is_defined or name.startswith(short) or re.sub("[^A-Z]", "", name) == short:
                return DatasetName(name, subset.strip("()"))
        return None

    def _holder_of(self, part: str) -> str | None:
        """Return the data set that the prose most often names last before this part, or first after it."""
        votes: Counter[str] = Counter()
        pattern = re.compile(rf"(?i)(?<!\w){re.escape(part)}(?!\w)")
        for text in self._own_sentences if re.search(r"[A-Za-z]{2}", part) else []:
            if found := pattern.search(text):
                votes.update(self.all_in(text[: found.start()])[-1:] or self.all_in(text)[:1])
        return max(votes, key=votes.__getitem__, default=None)
