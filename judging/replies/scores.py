"""Read the score that a judge gave."""

import re
from collections.abc import Iterator

from precog.judging.replies.marks import LAST_LINE, Mark
from precog.judging.replies.prose import ProseStatement, Weight, last_clause, sentence_before
from precog.judging.replies.reader import ConclusionReader, bare

_WORDS = "zero one two three four five six seven eight nine ten".split()
_NUMBER = rf"(?:-?(?:\d{{1,6}}(?:\.\d+|,\d\d?(?!\d))?|\.\d+)|(?:{'|'.join(_WORDS)})(?!-))(?!\w|[.,]\d)"
_SCORE = re.compile(
    rf"""(?<![\w.])(?P<number>{_NUMBER}) (?P<half>\ and\ a\ half)? (?:\ (?:points?|stars?|marks?)\b)?
    (?: \]{{0,2}} \ ?\(?(?:/|out\ of(?:\ a\ possible)?|of(?=\ \d)|max:?)\ ?(?P<top>{_NUMBER})\)?
      | (?P<percent>\ ?%) )?
    (?:\ (?:points?|stars?)\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
# A range, a sum, a question or a line of the rubric is not one score.
_UNSETTLED = re.compile(
    rf"""[-–⁄]\d | \ ?[?=+]
    | \ ?(?:[-–~x×*/]|->|→|to|,(?=\ \d)|,?\ ?(?:or|maybe|perhaps|possibly)(?:\ \w+)?)
      \ ?(?:an?\ )?{_NUMBER}(?!\ (?:[a-z]+\ )?[a-z]+s\b)             # but a count may follow: `4 - two small slips`
    | \ (?:if|when|unless|means|would|requires|indicates|is|or\ (?:higher|lower|more|less))\b""",
    re.IGNORECASE | re.VERBOSE,
)
# Any other word after a number makes it a count, as in `2 errors`.
_ENDS_A_SCORE = re.compile(
    r"""\ ?(?:$|[^\w\ ]) | \ [A-Z]
    | \ (?: for | on | in | because | since | as | due | given | with | and | but | from | based | to
          | overall | here | instead | seems | rating | score )\b""",
    re.VERBOSE,
)
_AHEAD_OF_A_SCORE = re.compile(
    r"""(?i) \(?(?:(?:an?|about)\ )?(?:(?:solid|strong|perfect)\ )?
    (?: [a-z]+(?:\ [a-z]+)?\ (?:\(|[-–—]\ )      # Good (4)
      | [\d.+*/×()\ ]{3,60}=\ ?                  # (4 + 5) / 2 = 4.5
    )?""",
    re.VERBOSE,
)
# A statement of the scale, as in `Score (1-5)`, `on a scale of 1 to 5` or `a 5-point scale`.
_SCALE = re.compile(
    r"""
      (?: (?<=score\ )|(?<=rating\ )|(?<=\d\ ) )
      \((?:scale:?\ )?(?:out\ of\ |\d{1,3}\ ?(?:[-–]|to)\ ?)(?P<noted>\d{1,3})\)
    | (?:(?:on|using)\ )?(?:(?:an?|the)\ )?
      (?: scale\ (?:of\ |from\ )?-?\d{1,3}(?:\ \(\w+\))?\ ?(?:[-–]|to)\ ?(?P<named>\d{1,3})
        | (?<!\d)(?:\d{1,3}\ ?(?:[-–]|-?to-?)\ ?)?(?P<ahead>\d{1,3})(?:-point)?\ scale )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# These are matched against the words that lead up to a number in a sentence.
_GIVES = re.compile(
    r"""\b(?:
      (?:score|rating|grade|mark)(?:\ (?:for|on|in)\ \w+)?(?:\ of|\ to|\ at)?
    | (?: rat(?:e[sd]?|ing) | scor(?:e[sd]?|ing) | grade[sd]? | giv(?:e[sn]?|ing)
        | award(?:s|ed|ing)? | assign(?:s|ed|ing)?
        | deserv(?:es|ing) | earn(?:s|ing)? | gets | receiv(?:es|ing) | merits | warrants | go\ with | settle\ on
        | (?:lower|rais)(?:e|ing)?\ (?:it|this|that)\ to | make\ (?:it|that) | I'd\ say )
      (?:\ (?:it|this|that|(?:the|this|its)\ [\w']+(?:\ [a-z]+)?|(?:the|this|its)(?:\ [\w']+){1,8}(?=\ (?:as?|at)\ )))?
      (?:\ (?:as|at|with))?
    | (?:it|this|that)(?:\ is|'s)(?=\ an?\ ) | making\ it(?=\ an?\ )
    )(?:\ (?:only\ )?an?)?(?:\ (?:solid|strong|perfect|low|full))?\ $""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_GIVEN = re.compile(
    r"""\b(?:
      not | cannot | never | than | instead\ of | prevent\w* | short\ of | (?:keep|stop)\w*\ it | from\ \w+ing | without
    | to\ (?:get|earn|reach|receive|achieve|merit|deserve) | need\w* | requires? | maximum | minimum | highest | lowest
    )\b | n't\b
    | ^\W*(?:the|an?)\ (?:reference|ideal|perfect|gold|other|previous|complete|rubric)\b(?!\ (?:\w+\ )?score)""",
    re.IGNORECASE | re.VERBOSE,
)
_WORDS_OF_A_DENIAL = 10
_ANSWERS = re.compile(r"(?i)\b(?:gives|given|giving|gets) $")
"""`It gives 3` tells what the student answered, where `it gets a 3` rates it."""
_FIRST_PERSON = re.compile(r"\bI\b|\b[Mm]y\b")
_RATES_THE_WHOLE = re.compile(r"(?i)(?:^|[,:(—–-]|\b(?:an?|solid|strong|is|overall|so|of|at|say))\W*$")
_UNDER_A_DIMENSION = re.compile(
    r"(?i)(?:coherence|consistency|fluency|relevance|helpfulness|accuracy|correctness|quality): (?P<score>.{1,12})"
)


def _number(text: str) -> float:
    if text.lower() in _WORDS:
        return float(_WORDS.index(text.lower()))
    return float(text.replace(",", "."))


class _ScoreReader(ConclusionReader[float]):
    conclusive = r"score | rating | grade"
    general = r"overall | final"
    secondary = r"answer | result | evaluation | assessment | total | verdict | mark | stars | judge?ment"

    def __init__(self, low: float, high: float) -> None:
        super().__init__()
        self._low = low
        self._high = high

    def read_words(self, words: str) -> float | None:
        """A judge that says it used another scale has given no score on this one."""
        for scale in _SCALE.finditer(words):
            if float(scale["noted"] or scale["named"] or scale["ahead"]) != self._high:
                return None
        words = re.sub(r"\\d?frac\{([\d.]+)\}\{(\d+)\}", r"\1/\2", _SCALE.sub("", words))
        return super().read_words(re.sub(r"(?<=\S) +(?=[ :])", "", words))

    def label(self, mark: Mark) -> float | None:
        content = bare(mark.content)
        if mark.name == LAST_LINE:
            found = _SCORE.fullmatch(content.strip("()."))
        else:
            ahead = _AHEAD_OF_A_SCORE.match(content)
            found = _SCORE.match(content, ahead.end() if ahead else 0) or _SCORE.match(content)
        return self._on_scale(found) if found and _is_one_score(found) else None

    def is_attempt(self, mark: Mark) -> bool:
        return bool(re.fullmatch(r"(?i)n/a|none|-?\d[\d./% -]*", bare(mark.content)))

    def _on_scale(self, found: re.Match[str]) -> float | None:
        if found["top"] and _number(found["top"]) != self._high:
            return None
        if found["percent"] and self._high != 100:
            return None
        score = _number(found["number"]) + (0.5 if found["half"] else 0)
        return score if self._low <= score <= self._high else None

    def statements(self, sentence: str) -> Iterator[ProseStatement[float]]:
        for found in _SCORE.finditer(sentence):
            if not _is_one_score(found):
                continue
            lead_in = last_clause(sentence_before(sentence, found.start()))
            nearby = " ".join(lead_in.rpartition(" and ")[2].split()[-_WORDS_OF_A_DENIAL:])
            is_an_answer = _ANSWERS.search(lead_in) and not found["top"]
            if is_an_answer or _NOT_GIVEN.search(nearby):
                continue
            if _GIVES.search(lead_in):
                weight = Weight.CONCLUDING if _FIRST_PERSON.search(lead_in) else Weight.PLAIN
                yield ProseStatement(found.start(), self._on_scale(found), weight)
            elif found["top"] and _RATES_THE_WHOLE.search(lead_in):
                yield ProseStatement(found.start(), self._on_scale(found), Weight.PASSING)
            elif not found.start() and found.end() >= len(sentence.rstrip(".!")):
                yield ProseStatement(0, self._on_scale(found), Weight.PASSING)

    def unmarked(self, words: str) -> float | None:
        """A number that opens the reply is its score, unless it numbers a list."""
        opening = _SCORE.match(bare(words))
        is_list = re.match(r"1[.)] ", words) and re.search(r"\s2[.)] ", words)
        if opening and not is_list and re.match(r" ?(?:\n|[-–—.,:(\]])", opening.string[opening.end() :]):
            return self.unless_revised(self._on_scale(opening), words) if _is_one_score(opening) else None
        if named := _UNDER_A_DIMENSION.fullmatch(words):
            return self.label(Mark(0, "score", named["score"]))
        return super().unmarked(words)


def _is_one_score(found: re.Match[str]) -> bool:
    rest = found.string[found.end() :]
    return bool(_ENDS_A_SCORE.match(rest)) and not _UNSETTLED.match(rest)


def read_score(text: str | None, low: float, high: float) -> float | None:
    """Return the judge's own last score. One that is outside `low` to `high`, or on another scale, gives `None`."""
    return _ScoreReader(low, high).read(text)
