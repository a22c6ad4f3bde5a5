"""Read whether a judge accepted a response."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from precog.judging.replies.marks import BOX, BRACKETS, LAST_LINE, Mark, Scope
from precog.judging.replies.prose import ProseStatement, Weight, last_clause, sentence_before
from precog.judging.replies.reader import ConclusionReader, bare

Verdict = Literal["correct", "incorrect"]


class Vocabulary(NamedTuple):
    """The words with which a judge's prose accepts and rejects, as verbose patterns."""

    accepting: str
    """What the response is, as in `it is correct`."""
    rejecting: str
    accepting_verb: str
    """What the response does, as in `it passes`."""
    rejecting_verb: str


_GIVES_AN = r"""(?: gives? | gave | given | gets? | got | has | chose | reach(?:e[sd])? | arrive[sd]?\ at
    | provide[sd]? | select(?:s|ed)? )\ (?:the|an?)"""
_ANSWER = r"(?:final\ )?(?:answer|option|result)"
_SOLVES_IT = r"(?: answer(?:s|ed)? | solve[sd]? )(?:\ it|\ the\ \w+)?"
CORRECTNESS = Vocabulary(
    accepting=r"correct | accurate | right",
    rejecting=r"incorrect | inaccurate | wrong",
    accepting_verb=rf"""{_GIVES_AN}\ (?:correct|right)\ {_ANSWER} | {_SOLVES_IT}\ correctly | (?:got|gets?)\ it\ right
        | match(?:es)?\ the\ (?:reference|key)(?:\ answer)?(?=\W*$)""",
    rejecting_verb=rf"""{_GIVES_AN}\ (?:incorrect|wrong)\ {_ANSWER} | {_SOLVES_IT}\ (?:incorrectly|wrongly)
        | (?:got|gets?)\ it\ wrong""",
)
CRITERIA = Vocabulary(
    accepting=r"(?:a\ )?pass",
    rejecting=r"(?:a\ )?fail(?:ure)?",
    accepting_verb=r"""pass(?:es|ed)?(?!\ (?!because|since|as\b)\w)
        | (?:meets?|satisfy|satisfies|pass(?:es)?)\ (?:all\ (?:of\ )?(?:the\ )?|the\ )criteria""",
    rejecting_verb=r"fail(?:s|ed)?(?!\ to\b)",
)
SUPPORT = Vocabulary(
    accepting=r"supported",
    rejecting=r"unsupported | contradicted | hallucinated",
    accepting_verb=r"follows?\ from\ the\ evidence",
    rejecting_verb=r"contradicts?\ the\ evidence",
)

_QUESTIONS = "correct|incorrect|pass|passed|passes|supported|equivalent"
"""The names of the markers that a yes or a no answers, as in `correct: yes`."""

# After a marker, the label of any vocabulary is understood.
_LABEL = re.compile(
    r"""\(?(?:(?:clearly|fully|completely|entirely|definitely|totally|factually)\ )?
    (?P<negation>not[ _-](?:(?:entirely|fully|quite|completely)\ )?)?
    (?: (?P<accepts>correct|accurate|right|pass(?:e[sd])?|supported|accept(?:ed)?|valid|(?P<yes>yes|true))
      | (?P<rejects>incorrect|inaccurate|wrong|fail(?:s|ed)?|unsupported|contradicted|hallucinated|reject(?:ed)?
          |invalid|(?P<no>no|false))
    )
    # Nothing but punctuation or a reason may follow, so `the correct answer` and `correct niet` are no labels.
    (?= \ ?(?:$|[^\w\ '/|?-]) | \ [-(] | \ (?:because|since|as|given|due|with|by\ the)\b
      | \ (?-i:The|It|This|I|[A-Z]\w+:)(?!\w) )""",
    re.IGNORECASE | re.VERBOSE,
)
# These follow a label in `Correct (partly)` and `Correct or Incorrect`.
_TAKEN_BACK = re.compile(
    r"""\W{0,4}(?:(?:but|though)\ )?(?:only\ )?
    (?: partial | partly | in\ part | mostly | maybe | possibly | perhaps | if\b | unless | or\b
      | (?:in)?correct\W*(?:$|or\b) )""",
    re.IGNORECASE | re.VERBOSE,
)
_MOST_WORDS_OF_AN_ANSWER = 3
_LETTER_OR_DIGIT = re.compile(r"\(?([CI]|[01](?:\.0)?)\)?(?:\.?$|\. | [-–(])", re.IGNORECASE)
_AHEAD_OF_A_LABEL = re.compile(
    r"""^(?: (?:so|therefore|thus|hence|overall)[,:]?[ ]
      | (?: no, | .*\b(?:so|therefore|hence),? | .*(?:→|->|=>) )\ (?=\w+\W*$) )""",
    re.IGNORECASE | re.VERBOSE,
)

# These are matched against the subject of a statement.
_ABOUT_THE_WHOLE = re.compile(
    r"(?i)\b(?:student|answer|response|solution|submission|reply|output|prediction|candidate|summary|model|final)s?\b"
)
_ABOUT_SOMETHING_ELSE = re.compile(
    r"""\b(?:
      steps? | approach | method | reasoning | setup | formula | explanation | working | logic | calculations?
    | arithmetic | format(?:ting)? | spelling | grammar | units? | parts? | half | portion | some | most | rest
    | first | second | intermediate | other | previous | only | neither | no | none | nothing
    | (?<!the\ )(?:reference|key) | ^\W*the\ (?:reference|key|gold|expected|official|correct|true|right)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_PRONOUN = re.compile(
    r"(?i)\W*(?:(?:and|then|therefore|thus|hence|no|yes) )?(?:it|this|that|which|they|[\d.]+|I\b.*)?\W*"
)
_DOUBTED = re.compile(r"(?i)(?:n't|\bnot) (?:think|believe|consider|mark|call|say|true that|the case that)\b")
_UNREAL = re.compile(r"(?i)\b(?:(?<!I )would|almost|nearly|hardly|barely|without|unable|tr(?:ies|ied)|needs?|to)\W*$")

# These are matched against what follows a statement.
_CONDITION = re.compile(r"(?i),? ?(?:(?:only|if|when|unless|or|nor)\b|/)")
# To be correct in one respect is not to be correct, but to be wrong in one is to be wrong.
_IN_ONE_RESPECT = re.compile(r"(?i),? (?:in(?! the end| this case)|for|about|except|up to|until|as far|to|that)\b")
_CONTRAST = re.compile(r"(?i)\b(?:but|however|yet|then|although)\b")
_CLOUDS_A_YES = re.compile(r"(?i)^:|\b(?:but|however|yet|although|errors?|mistakes?|wrong|flaw\w*|problems?|wait)\b")

_APPOSITION = re.compile(r", [^,]{1,40},(?= (?:is|was) )| \([^()]{1,40}\)")
_ADVERBS = r"""(?:\ (?:therefore|thus|also|still|indeed|clearly|fully|entirely|completely|totally|quite|actually|simply
    |definitely|factually|mathematically|ultimately|perfectly|exactly|obviously|plainly|absolutely|well|in\ fact|be
    |to\ be|considered|marked|graded|judged|deemed|as|at\ all))*"""


def _statement_pattern(vocabulary: Vocabulary) -> re.Pattern[str]:
    """Only English grammar matches, so that a negation in another language can't be stepped over."""
    return re.compile(
        rf"""(?:
          (?: \b(?:is|are|was|seems?|looks?|appears?|must|should|can|does|do) | 's
            | \b(?:mark|grade|judge|consider|find|rate|deem|call)\ (?:it|this|the\ (?:\w+'s\ )?\w+) )
          {_ADVERBS} (?P<negation>(?:n't|'t|\ ?not)(?:\ (?:seem|look|appear))?)? {_ADVERBS}
          \ (?:(?:the|an?)\ (?=\w+\ answer\W*$))?
          (?:(?P<accepts>{vocabulary.accepting})|{vocabulary.rejecting})
        | \b(?P<verb_negation>(?:\w+n't|not|never|cannot|fail(?:s|ed)\ to)\ )?
          (?:(?P<verb_accepts>{vocabulary.accepting_verb})|{vocabulary.rejecting_verb})
        )(?![\w-])""",
        re.IGNORECASE | re.VERBOSE,
    )


def _accepts(label: re.Match[str]) -> bool:
    return bool(label["accepts"]) != bool(label["negation"])


def _verdict(accepts: bool) -> Verdict:
    return "correct" if accepts else "incorrect"


class _VerdictReader(ConclusionReader[Verdict]):
    conclusive = r"verdict | judge?ment | decision | grade | ruling | is[ _]correct(?=\ ?[:=])"
    general = r"conclusion | result | evaluation | assessment | outcome | overall | final"
    secondary = rf"answer | score | rating | label | status | classification | correctness | {_QUESTIONS}"
    deciding = (
        "final verdict", "overall verdict", "verdict", "final judgment", "final decision", "final grade",
        "judgment", "judgement", "decision", "ruling", "grade", "is correct",
    )  # fmt: skip

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self._statement = _statement_pattern(vocabulary)

    def label(self, mark: Mark) -> Verdict | None:
        if mark.scope is Scope.PART and re.fullmatch(_QUESTIONS, mark.name):
            # `Format correct: yes` and `partly correct: yes` answer other questions.
            return None
        content = bare(mark.content)
        found = _LABEL.match(content)
        if not found:
            accepts = self._letter_or_digit(mark.name, content)
        elif _TAKEN_BACK.match(content, found.end()) or not self._may_follow(mark, found):
            return None
        else:
            accepts = _accepts(found)
        # `Incorrect: yes` rejects.
        return None if accepts is None else _verdict(accepts != (mark.name == "incorrect"))

    def _may_follow(self, mark: Mark, label: re.Match[str]) -> bool:
        is_yes_or_no = bool(label["yes"] or label["no"])
        if label.string.startswith((":", "=", " ="), label.end()):
            # In `Evaluation: Correct: no`, the word is a marker of its own.
            return False
        if mark.name == "incorrect":
            return is_yes_or_no
        if is_yes_or_no and self._statement.search(label.string):
            # In `Verdict: No, it is correct`, the statement decides.
            return False
        if mark.name == LAST_LINE:
            is_alone = not re.search(r"\w", label.string[label.end() :])
            return is_alone and not (is_yes_or_no and mark.start)
        # `Answer: yes` and a boxed `true` may be the answer to the student's question.
        return not (is_yes_or_no and mark.name in ("answer", BOX))

    def _letter_or_digit(self, name: str, content: str) -> bool | None:
        """Inspect grades with C and I. A 1 or a 0 is a verdict only under a name that asks for one."""
        found = _LETTER_OR_DIGIT.match(content)
        if not found:
            return None
        if found[1].isalpha():
            return found[1].upper() == "C" if name in ("grade", "verdict") else None
        is_asked = re.search(r"verdict|judg|correct|pass|label|supported", name) or name == BRACKETS
        return float(found[1]) == 1 if is_asked else None

    def is_attempt(self, mark: Mark) -> bool:
        # `Correct: Paris` gives the reference, and `Correct: partly` a verdict that is neither label.
        if re.fullmatch(_QUESTIONS, mark.name):
            return bool(_TAKEN_BACK.match(mark.content))
        return super().is_attempt(mark)

    def statements(self, sentence: str) -> Iterator[ProseStatement[Verdict]]:
        yield from self._opening_label(sentence)
        sentence = _APPOSITION.sub(lambda aside: " " * len(aside[0]), sentence)
        for found in self._statement.finditer(sentence):
            subject = last_clause(sentence_before(sentence, found.start())).rpartition(" and ")[2]
            rest = sentence[found.end() :]
            accepts = bool(found["accepts"] or found["verb_accepts"])
            for reversal in (found["negation"], found["verb_negation"], _DOUBTED.search(subject)):
                accepts ^= bool(reversal)
            is_limited = _CONDITION.match(rest) or (accepts and _IN_ONE_RESPECT.match(rest))
            if is_limited or _UNREAL.search(subject) or _ABOUT_SOMETHING_ELSE.search(subject):
                continue
            if _ABOUT_THE_WHOLE.search(subject + found[0]):
                yield ProseStatement(found.start(), _verdict(accepts))
            elif _PRONOUN.fullmatch(subject):
                # `It is right, but ...` leaves the matter open.
                is_open = accepts and _CONTRAST.search(rest)
                yield ProseStatement(found.start(), None if is_open else _verdict(accepts), Weight.PASSING)

    def _opening_label(self, sentence: str) -> Iterator[ProseStatement[Verdict]]:
        """A label that stands alone is a conclusion. `Yes` and `No` may answer something else, and weigh little."""
        sentence = _AHEAD_OF_A_LABEL.sub("", bare(sentence))
        found = _LABEL.match(sentence)
        if not found or _TAKEN_BACK.match(sentence, found.end()):
            return
        verdict = _verdict(_accepts(found))
        rest = sentence[found.end() :]
        if found[0].lower() == "right":
            # It is as often a filler, as in `Right, let me see`.
            return
        if found["yes"] or found["no"]:
            if not _CLOUDS_A_YES.search(rest):
                yield ProseStatement(0, verdict, Weight.PASSING)
        elif not rest.startswith(":"):
            yield ProseStatement(0, verdict, Weight.CONCLUDING)
        elif len(rest.split()) > _MOST_WORDS_OF_AN_ANSWER:
            # `Incorrect: the key has 5` gives a reason, where `Correct: 14` gives the reference.
            yield ProseStatement(0, verdict)


_reader = cache(_VerdictReader)


def read_verdict(text: str | None) -> Verdict | None:
    """Return the judge's own last verdict on an answer, or `None` if it gave none that can be read."""
    return read_verdict_in(CORRECTNESS, text)


def read_verdict_in(vocabulary: Vocabulary, text: str | None) -> Verdict | None:
    """Read a reply whose prose accepts and rejects in these words. An acceptance is returned as `correct`."""
    return _reader(vocabulary).read(text)
