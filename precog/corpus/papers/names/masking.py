"""Take the names, the results and the verdicts out of a paper's sentences.

What is dropped depends on a sentence's form and never on a score's value, so no score can shape a description.
"""

import itertools
import re
from collections.abc import Collection, Iterable
from functools import cache, partial

from precog.core.parsing.names import name_key
from precog.corpus.leaks import LeakCheck
from precog.corpus.papers.names.lexicon import WORD, is_coined, known_tasks, spelling, vocabulary
from precog.corpus.papers.names.model_mentions import catalogue, models_in
from precog.corpus.papers.paper import CITATION, Paper, sentences_in, tidy

_FIGURES = re.compile(r"\d\.\d|(?<!\w)\.\d|\d ?(?:%|percent|points?\b|pp\b)")
_HOW_MODELS_DID = re.compile(
    r"(?i)\b(?:achiev|(?:out|under)perform|surpass|exceed|beat|excel|improv|boost|rais(?:es|ed|ing)|var(?:y"
    r"|ies) widely|higher|reduces|increases|weakness|hurts?\b|(?:more|less) often|most (?:models|llms|systems)|degrad"
    r"|declin|lag(?:s|ged|ging)?\b|struggl|fail(?!ure rate)|superior|inferior|competitive|comparable|impressive"
    r"|remarkabl|significant|substantial|poor|weak|strong(?:er|est|ly)?\b|better|worse|worst|highest|lowest|gains?\b"
    r"|gaps?\b|drops?\b|reveal|demonstrat(?:e|ing)|suggest|observ(?:e|ed)\b|f(?:inds?|ound) that|our (?:predictions"
    r"|system|method|approach)|show(?:s|n|ed|ing)? (?:that|in)|results?\b|findings|perform(?:s|ed|ing)\b|performance"
    r"|ceiling|saturat|unsolved|remains?\b|still\b|cannot|unable|rarely|seldom|obtains|attain|reach|scored? \d"
    r"|(?:hard|difficult|easy|trivial)\w* for|best[- ](?:model|llm|system|method|score)|(?:frontier|leading"
    r"|top) (?:model|llm))"
)
_A_RESULT = re.compile(
    r"(?i)\b(?:accurac\w+|scores?|f1|rates?|ratings?|elo) (?:of|is|was|at|from|\w+ing) (?:\w+ ){0,2}\d"
    r"|\d (?:accuracy|f1|elo)|\b(?:near|at|above|below|than|to) (?:\w+ )?(?:chance|random)"
    r"|\b(?:solv|resolv|answer|get|got|scor|pass|complet|manag|handl|miss|err)\w* (?:\w+ ){0,2}?"
    r"(?:only|just|fewer|less than|more than|under|over|barely|nearly|almost|about|half|most|few|none|an? \w+ of \d|\d)"
)
_NOT_PROSE = re.compile(
    r"(?i)§|\b(?:table|figure|fig\.|appendix|section|equation|github|available at)\b|[=\\{}|<>]|www\.|@\w+\."
)
_TERM = re.compile(r"[^\W_]+(?:[-+'’][^\W_]+)*\+*")
_OWN, _OTHER = "\1", "\2"
_NAMES_IN_A_ROW = re.compile(rf"[{_OWN}{_OTHER}](?:-\w+|[ ,/]{{0,2}}(?:and |or )?[{_OWN}{_OTHER}])+")
_MOST_MASKS = 2


@cache
def leak_check() -> LeakCheck:
    return LeakCheck({task.name for tasks in known_tasks().values() for task in tasks}, catalogue().models.values())


class Masker:
    def __init__(self, paper: Paper, names: Iterable[str]) -> None:
        """`names` are those of the paper's data sets and systems."""
        head, colon, _ = paper.title.partition(":")
        own = {*names, paper.title, *([head] if colon else [])}
        self._patterns = [spelling(name) for name in sorted(own, key=len, reverse=True) if len(name_key(name)) > 1]
        # `math` gives MATH away no less than the capitals do, and `medqa_hard` MedQA.
        self._words = {name.lower() for name in own if name.isalnum() and is_coined(name) and len(name) > 3}
        self._lower = {word for word in WORD.findall(paper.text) if word.islower()}
        self._authors = {word for word in WORD.findall(paper.authors) if word.istitle() and not self._is_word(word)}

    def _is_word(self, word: str) -> bool:
        return (
            word in vocabulary()
            or word.lower() in vocabulary()
            or word.lower() in self._lower
            or word.endswith(("ally", "ntly", "ing"))
        )

    def _is_name(self, term: str, opens: bool) -> bool:
        parts = WORD.findall(term)
        if term.islower() or not any(map(str.isalpha, term)):
            return any(map(str.isdigit, term)) and name_key(term) in known_tasks()
        if self._authors.intersection(parts) or (is_coined(term) and name_key(term) in known_tasks()):
            return True
        if all(part in vocabulary() or part.islower() or part.isdigit() for part in parts):
            return False
        return not (all(self._is_word(part) and not is_coined(part) for part in parts) and (opens or len(parts) == 1))

    def text(self, text: str, dataset: str, *, vetted: bool = False) -> list[str]:
        """The sentences that can be kept. A `vetted` text, such as a card, may use any word, and loses only names."""
        masked = (self.sentence(sentence, dataset, vetted) for sentence in sentences_in(text))
        return [sentence for sentence in masked if sentence]

    def sentence(self, text: str, dataset: str, vetted: bool = False) -> str | None:
        text = CITATION.sub("", text)
        if not vetted:
            text = re.sub(r"\s*\([^()]*\)", lambda aside: "" if self._is_unsafe(aside[0]) else aside[0], text)
            # Authors often describe first, and only then add how models did.
            clauses = re.split(r"(?=[,;:] (?:and|but|while|which|where|yet|with|such as|\w+ing|\w+ed)\b|; )", text)
            if len(safe := list(itertools.takewhile(lambda clause: not self._is_unsafe(clause), clauses))) < len(
                clauses
            ):
                text = "".join(safe) + "." if len("".join(safe).split()) >= 10 else text
        if models_in(text) or _FIGURES.search(text) or (not vetted and self._is_unsafe(text)):
            return None
        if not vetted:
            # An acronym's long form is a name too, though each of its words is plain.
            text = re.sub(
                r"(?<=. )[A-Z][\w’'-]+(?: (?:for |of |and |in )?[A-Z][\w’'-]+)+", partial(self._run, dataset), text
            )
        text = re.sub(rf"(?i)\b{re.escape(dataset)}(?: [a-z]{{4,}}){{1,2}} (?:task|data ?set|benchmark)\b", _OWN, text)
        for name in (dataset, "".join(word[0] for word in dataset.upper().split()) if dataset.count(" ") > 1 else ""):
            text = spelling(name).sub(_OWN, text)
        for pattern in self._patterns:
            text = pattern.sub(_OTHER, text)
        text = re.sub(r"(?i)\bmath\b", "mathematics", text) if "math" in self._words else text
        text = _TERM.sub(lambda term: self._term(term, vetted), text)
        text = re.sub(rf" ?\((?:e\.g\.|[ ,{_OWN}{_OTHER}]|and)+\)", "", text)
        text = _NAMES_IN_A_ROW.sub(lambda run: _OWN if _OWN in run[0] else _OTHER, text)
        if text.count(_OTHER) > _MOST_MASKS:
            return None
        text = re.sub(rf"(?i)(?:\b(?:the|our) )?{_OWN}(?: (?:benchmark|data ?set))?", "the benchmark", text)
        text = tidy(re.sub(r"\b([Tt]he benchmark) is an? benchmark", r"\1 is one", text).replace(_OTHER, "[name]"))
        return None if leak_check().problems(text) else text[:1].upper() + text[1:]

    def _run(self, dataset: str, run: re.Match[str]) -> str:
        if spelling(dataset).search(run[0]):
            return _OWN
        words = [word for word in WORD.findall(run[0]) if word[0].isupper()]
        return run[0] if len(words) == 2 and all(word in vocabulary() for word in words) else _OTHER

    def _term(self, term: re.Match[str], vetted: bool) -> str:
        is_name = not vetted and self._is_name(term[0], term.start() == 0)
        return _OTHER if is_name or not self._words.isdisjoint(WORD.findall(term[0].lower())) else term[0]

    def _is_unsafe(self, text: str) -> bool:
        patterns = (_HOW_MODELS_DID, _A_RESULT, _NOT_PROSE, _FIGURES)
        return any(pattern.search(text) for pattern in patterns) or bool(models_in(text))

    def leaks(self, description: str, printed: Collection[str]) -> list[str]:
        """The last check before the corpus."""
        names = [f"a name: {found[0]}" for pattern in self._patterns if (found := pattern.search(description))]
        figures = {figure for figure in re.findall(r"\d*\.\d+|\d+%", description) if figure in printed}
        return leak_check().problems(description) + names + [f"a score: {figure}" for figure in figures]
