"""Take the names, the results and the verdicts out of a paper's sentences.

What is dropped depends on a sentence's form and never on a score's value, so no score can shape a description.
"""

import itertools
import re
from collections.abc import Collection, Iterable
from functools import cache

from precog.core.parsing.names import name_key
from precog.corpus.leaks import LeakCheck
from precog.corpus.papers.names.lexicon import WORD, initials, is_coined, known_tasks, spelling, vocabulary
from precog.corpus.papers.names.model_mentions import MODEL_NAME, catalogue, models_in
from precog.corpus.papers.paper import CITATION, Paper, sentences_in, tidy

_FIGURES = re.compile(r"\d\.\d|(?<!\w)\.\d|\d ?(?:%|percent|points?\b|pp\b)")
_HOW_MODELS_DID = re.compile(
    r"""\b(?:
    # Comparisons and changes.
    achiev|(?:out|under)perform|surpass|exceed|beat|excel|improv|boost|rais(?:es|ed|ing)|var(?:y|ies)[ ]widely|higher
    |reduces|increases|weakness|hurts?\b|(?:more|less)[ ]often|most[ ](?:models|llms|systems)|degrad|declin
    # Praise and blame.
    |lag(?:s|ged|ging)?\b|struggl|fail(?!ure[ ]rate)|superior|inferior|competitive|comparable|impressive|remarkabl
    |significant|substantial|poor|weak|strong(?:er|est|ly)?\b|better|worse|worst|highest|lowest|gains?\b|gaps?\b|drops?\b
    # The wording of findings.
    |reveal|demonstrat(?:e|ing)|suggest|observ(?:e|ed)\b|f(?:inds?|ound)[ ]that
    |our[ ](?:predictions|system|method|approach)|show(?:s|n|ed|ing)?[ ](?:that|in)|results?\b|findings
    |perform(?:s|ed|ing)\b|performance
    # Remarks on how hard the task proved.
    |ceiling|saturat|unsolved|remains?\b|still\b|cannot|unable|rarely|seldom|obtains|attain|reach|scored?[ ]\d
    |(?:hard|difficult|easy|trivial)\w*[ ]for|best[- ](?:model|llm|system|method|score)
    |(?:frontier|leading|top)[ ](?:model|llm))""",
    re.IGNORECASE | re.VERBOSE,
)
_A_RESULT = re.compile(
    # "An accuracy of 40", "40 accuracy" and "near chance".
    r"(?i)\b(?:accurac\w+|scores?|f1|rates?|ratings?|elo) (?:of|is|was|at|from|\w+ing) (?:\w+ ){0,2}\d"
    r"|\d (?:accuracy|f1|elo)|\b(?:near|at|above|below|than|to) (?:\w+ )?(?:chance|random)"
    # "Solves only", "answers half" and the like.
    r"|\b(?:solv|resolv|answer|get|got|scor|pass|complet|manag|handl|miss|err)\w* (?:\w+ ){0,2}?"
    r"(?:only|just|fewer|less than|more than|under|over|barely|nearly|almost|about|half|most|few|none|an? \w+ of \d|\d)"
)
_NOT_PROSE = re.compile(
    r"(?i)§|\b(?:table|figure|fig\.|appendix|section|equation|github|available at)\b|[=\\{}|<>]|www\.|@\w+\."
)
_TERM = re.compile(r"[^\W_]+(?:[-+'’][^\W_]+)*\+*")
_CLAUSE_START = re.compile(r"(?=[,;:] (?:and|but|while|which|where|yet|with|such as|\w+ing|\w+ed)\b|; )")
_CAPITALISED_PHRASE = re.compile(r"(?<=. )[A-Z][\w’'-]+(?: (?:for |of |and |in )?[A-Z][\w’'-]+)+")
_FEWEST_WORDS_OF_A_CUT_SENTENCE = 10
# While a sentence is masked, these two characters stand for the described data set's name and for any other name.
_OWN = "\1"
_OTHER = "\2"
_NAMES_IN_A_ROW = re.compile(rf"[{_OWN}{_OTHER}](?:-\w+|[ ,/]{{0,2}}(?:and |or )?[{_OWN}{_OTHER}])+")
_MOST_MASKS = 2


@cache
def _leak_check() -> LeakCheck:
    return LeakCheck({task.name for tasks in known_tasks().values() for task in tasks}, catalogue().models.values())


class Masker:
    """Masks sentences for one paper. `names` are those of the paper's data sets and systems."""

    def __init__(self, paper: Paper, names: Iterable[str]) -> None:
        head, colon, _ = paper.title.partition(":")
        own = {*names, paper.title}
        if colon:
            own.add(head)
        self._patterns = [spelling(name) for name in sorted(own, key=len, reverse=True) if len(name_key(name)) > 1]
        # `math` gives MATH away no less than the capitals do, and `medqa_hard` MedQA.
        self._lower_case_names = {name.lower() for name in own if name.isalnum() and is_coined(name) and len(name) > 3}
        self._lower_case_words = {word for word in WORD.findall(paper.text) if word.islower()}
        self._authors = {word for word in WORD.findall(paper.authors) if word.istitle() and not self._is_word(word)}

    def _is_word(self, word: str) -> bool:
        """Say whether this is an ordinary word, by the shipped cards, by the paper's own prose or by its ending."""
        is_known = word in vocabulary() or word.lower() in vocabulary() or word.lower() in self._lower_case_words
        return is_known or word.endswith(("ally", "ntly", "ing"))

    def _is_name(self, term: str, opens_sentence: bool) -> bool:
        """Say whether a term may be a name. A capitalised term is one unless it is known to be ordinary."""
        parts = WORD.findall(term)
        if term.islower() or not any(map(str.isalpha, term)):
            return any(map(str.isdigit, term)) and name_key(term) in known_tasks()
        if self._authors.intersection(parts) or (is_coined(term) and name_key(term) in known_tasks()):
            return True
        if all(part in vocabulary() or part.islower() or part.isdigit() for part in parts):
            return False
        return not (
            all(self._is_word(part) and not is_coined(part) for part in parts) and (opens_sentence or len(parts) == 1)
        )

    def text(self, text: str, dataset: str, *, vetted: bool = False) -> list[str]:
        """Return the sentences of `text` that can be kept, each masked as by `sentence`."""
        masked = (self.sentence(sentence, dataset, vetted) for sentence in sentences_in(text))
        return [sentence for sentence in masked if sentence]

    def sentence(self, text: str, dataset: str, vetted: bool = False) -> str | None:
        """Mask a sentence, or return `None` if it can't be made safe.

        The name of `dataset` becomes "the benchmark", and any other becomes "[name]". A `vetted` sentence, such as a
        card's, may use any word, and loses only the names that are known.
        """
        text = CITATION.sub("", text)
        if not vetted:
            text = _without_unsafe_parts(text)
            if _is_unsafe(text):
                return None
            # An acronym's long form is a name too, though each of its words is plain.
            text = _CAPITALISED_PHRASE.sub(lambda phrase: _masked_phrase(phrase[0], dataset), text)
        elif models_in(text) or _FIGURES.search(text):
            return None
        text = self._with_placeholders(text, dataset, vetted)
        if text.count(_OTHER) > _MOST_MASKS:
            return None
        text = re.sub(rf"(?i)(?:\b(?:the|our) )?{_OWN}(?: (?:benchmark|data ?set))?", "the benchmark", text)
        text = re.sub(r"\b([Tt]he benchmark) is an? benchmark", r"\1 is one", text)
        text = tidy(text.replace(_OTHER, "[name]"))
        return None if _leak_check().problems(text) else text[:1].upper() + text[1:]

    def _with_placeholders(self, text: str, dataset: str, vetted: bool) -> str:
        """Replace each name, or each list of names, with `_OWN` or `_OTHER`."""
        text = re.sub(rf"(?i)\b{re.escape(dataset)}(?: [a-z]{{4,}}){{1,2}} (?:task|data ?set|benchmark)\b", _OWN, text)
        text = spelling(dataset).sub(_OWN, text)
        if dataset.count(" ") > 1:
            text = spelling(initials(dataset)).sub(_OWN, text)
        for pattern in self._patterns:
            text = pattern.sub(_OTHER, text)
        if "math" in self._lower_case_names:
            text = re.sub(r"(?i)\bmath\b", "mathematics", text)
        text = _TERM.sub(lambda term: self._masked_term(term, vetted), text)
        # Brackets that held only names now say nothing.
        text = re.sub(rf" ?\((?:e\.g\.|[ ,{_OWN}{_OTHER}]|and)+\)", "", text)
        return _NAMES_IN_A_ROW.sub(lambda run: _OWN if _OWN in run[0] else _OTHER, text)

    def _masked_term(self, term: re.Match[str], vetted: bool) -> str:
        is_name = not vetted and self._is_name(term[0], opens_sentence=term.start() == 0)
        return _OTHER if is_name or self._lower_case_names.intersection(WORD.findall(term[0].lower())) else term[0]

    def leaks(self, description: str, printed: Collection[str]) -> list[str]:
        """Return what a finished description still gives away. `printed` holds the paper's scores as printed."""
        names = [f"a name: {found[0]}" for pattern in self._patterns if (found := pattern.search(description))]
        figures = {figure for figure in re.findall(r"\d*\.\d+|\d+%", description) if figure in printed}
        return _leak_check().problems(description) + names + [f"a score: {figure}" for figure in figures]


def _is_unsafe(text: str) -> bool:
    return any(pattern.search(text) for pattern in (_HOW_MODELS_DID, _A_RESULT, _NOT_PROSE, _FIGURES, MODEL_NAME))


def _without_unsafe_parts(sentence: str) -> str:
    """Drop unsafe asides, and end the sentence before its first unsafe clause if enough of it is left."""
    sentence = re.sub(r"\s*\([^()]*\)", lambda aside: "" if _is_unsafe(aside[0]) else aside[0], sentence)
    # Authors often describe first, and only then add how models did.
    safe = "".join(itertools.takewhile(lambda clause: not _is_unsafe(clause), _CLAUSE_START.split(sentence)))
    return f"{safe}." if safe != sentence and len(safe.split()) >= _FEWEST_WORDS_OF_A_CUT_SENTENCE else sentence


def _masked_phrase(phrase: str, dataset: str) -> str:
    """Mask a run of capitalised words, unless it is a pair that the shipped cards use too, such as `United States`."""
    if spelling(dataset).search(phrase):
        return _OWN
    words = [word for word in WORD.findall(phrase) if word[0].isupper()]
    return phrase if len(words) == 2 and vocabulary().issuperset(words) else _OTHER
