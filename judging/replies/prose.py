"""Weigh what a reply states in ordinary sentences: whether it is English, asserted, and meant as the conclusion."""

import re
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value")

_LONGEST_LEAD_IN = 300
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_ENGLISH = frozenset(
    """the and of to it this that with for not but be are has have does they its which because than from would
    answer student response output summary better correctly matches wrong right""".split()
)
# Common words of other languages in the Latin alphabet. Several of those spell `correct` as English does.
_FOREIGN = frozenset(
    """le la les est pas non nee nein
    une du ce cette n'est réponse mais très el los las es una que del por pero respuesta muy não
    uma resposta é il che è della risposta der das ist nicht und ein eine aber antwort kein het een niet geen maar
    antwoord zijn dit deze nie jest się odpowiedź inte är och ikke og det este nu și răspunsul değil bir cevap
    tidak yang dan adalah jawaban không là""".split()
)
_CLAUSE_BREAK = re.compile(
    r"[,;:(](?=\s)|\s[-–]\s|—|\b(?:but|because|since|although|though|while|whereas|so|yet)\b", re.IGNORECASE
)
_NOT_ASSERTED = re.compile(
    r"""\b(?:
      whether | (?<!even\ )if | unless | assuming | suppos(?:e|ing) | otherwise                      # supposed
    | unsure | unclear | uncertain | not\ (?:sure|certain|clear) | maybe | perhaps | possibly          # doubted
    | doubt(?:ful)? | (?:false|untrue)\ that | (?:wrong|mistake|unfair)\ to
    | (?:cannot|can't|unable\ to|hard\ to|difficult\ to|impossible\ to)
      \ (?:say|tell|be\ sure|determine|decide|confirm|verify|judge|conclude)
    | (?:might|may|could)(?!\ not) | would\ have | tempt(?:ed|ing)
    | at\ first | initially | originally | on\ the\ surface | first\ (?:thought|impression|instinct)    # a draft
    | (?:to|me|let's|must|will)\ (?:check|verify|determine|decide|confirm|see)                       # a plan
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_OPENS_SUPPOSING = re.compile(
    r"(?i)\W*(?:if(?! anything| I (?:had|have) to| forced)|had|were|unless|assuming|at first|initially|otherwise)\b"
)
TURN = re.compile(r"(?i)\b(?:but|however|yet|on balance)\b")
_CONCLUDES = re.compile(
    r"""\b(?:
      therefore | thus | hence | overall | ultimately | in\ (?:conclusion|summary|short|the\ end) | on\ balance
    | all\ in\ all | all\ things\ considered | as\ a\ result | consequently
    )\b
    | (?:^|,\ )so\b""",
    re.IGNORECASE | re.VERBOSE,
)
SECOND_THOUGHT = re.compile(
    r"""(?:^|(?<=[.!?,]\ )|(?<=\.\.\.)|(?<=[-–—(])\ ?) (?:(?:but|oh|no|hmm+),?\ )?
    (?: wait | hold\ on | correction | oops | sorry | scratch\ that | hmm+ | revised\ to | (?P<mild>actually|no(?=,))
      | (?:on|upon|after)\ (?:reflection|second\ thoughts?|re-?\w+ing|(?:a\ )?(?:closer|further|second)\ \w+)
      | (?:looking|checking|reading)\ (?:it\ )?(?:again|closer|more\ closely)
      | let\ me\ re-?\w+ | I\ (?:was\ wrong|misread|retract|take\ that\ back|(?:must\ )?(?:change|revise)d?)
    )\b""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)


class Weight(IntEnum):
    """How surely a statement is the judge's conclusion."""

    PASSING = 0
    PLAIN = 1
    CONCLUDING = 2


class ProseStatement(NamedTuple, Generic[Value]):
    """A value that a sentence states, and where in the sentence it does so."""

    start: int
    value: Value | None
    weight: Weight = Weight.PLAIN


def sentences(text: str) -> list[str]:
    """Split the text at the ends of its sentences and lines."""
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def sentence_before(text: str, position: int) -> str:
    """Return the words of a sentence that stand ahead of a position."""
    return _SENTENCE_END.split(text[max(0, position - _LONGEST_LEAD_IN) : position])[-1]


def last_clause(lead_in: str) -> str:
    """Return what follows the last comma or conjunction."""
    return _CLAUSE_BREAK.split(lead_in)[-1]


def is_asserted(lead_in: str) -> bool:
    """Tell whether what follows these opening words is asserted, rather than supposed, doubted or a first draft."""
    if _OPENS_SUPPOSING.match(lead_in) and not TURN.search(lead_in):
        return False
    return not _NOT_ASSERTED.search(last_clause(lead_in))


def is_english(text: str) -> bool:
    """Tell whether the text may be English. A few words that show no language pass."""
    words = re.findall(r"[^\W\d_]+(?:'\w+)?", text.lower())
    english = sum(word in _ENGLISH for word in words)
    foreign = sum(word in _FOREIGN or (len(word) > 1 and not word.isascii()) for word in words)
    return foreign <= english


def conclusion_of(text: str, statements_in: Callable[[str], Iterable[ProseStatement[Value]]]) -> Value | None:
    """Return what the weightiest statements say. Where they differ, only one that says it concludes can decide."""
    if not is_english(text):
        return None
    stated: list[ProseStatement[Value]] = []
    previous = ""
    for sentence in sentences(text):
        if thought := SECOND_THOUGHT.search(sentence):
            stated = [found._replace(weight=Weight.PASSING) for found in stated] if thought["mild"] else []
        if not sentence.endswith("?") and is_english(sentence):
            asserted = _asserted(sentence, statements_in(sentence))
            # A `yes` after the judge's own question answers that question.
            stated += [found for found in asserted if found.weight > Weight.PASSING or not previous.endswith("?")]
        previous = sentence
    if not stated:
        return None
    weight = max(statement.weight for statement in stated)
    values = [statement.value for statement in stated if statement.weight == weight]
    return values[-1] if weight == Weight.CONCLUDING or len(set(values)) == 1 else None


def _asserted(sentence: str, statements: Iterable[ProseStatement[Value]]) -> list[ProseStatement[Value]]:
    asserted: list[ProseStatement[Value]] = []
    for statement in sorted(statements, key=lambda statement: statement.start):
        lead_in = sentence_before(sentence, statement.start)
        if not is_asserted(lead_in):
            continue
        # In `they are equally good, but B is better`, the second statement replaces the first.
        if asserted and TURN.search(sentence, asserted[-1].start, statement.start):
            asserted = [earlier for earlier in asserted[-1:] if earlier.weight > statement.weight]
        if _CONCLUDES.search(lead_in):
            statement = statement._replace(weight=Weight(min(statement.weight + 1, Weight.CONCLUDING)))
        asserted.append(statement)
    return asserted
