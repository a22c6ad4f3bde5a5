"""Read which of two responses a judge preferred."""

import re
from collections.abc import Iterator
from typing import Literal

from precog.judging.replies.marks import BOX, BRACKETS, LAST_LINE, Mark
from precog.judging.replies.prose import ProseStatement, Weight, last_clause, sentence_before, sentences
from precog.judging.replies.reader import ConclusionReader, bare

Choice = Literal["A", "B", "tie"]

_NOUN = r"(?:response|assistant|answer|output|model|option|candidate|solution|summary|reply|one)"
# One of the two responses: `Output (a)`, `model_b`, `Response 2`, `the first answer`, or a capital letter alone.
_SIDE = rf"""(?:
      (?i: \b{_NOUN}[ _]?(?:\([ab12]\)|\#?[12]\b) | \b{_NOUN}[ _][ab]\b(?!\ (?:lot|bit|little|question)) | \([ab]\)
         | \b(?:the\ )?(?:first|second)\ {_NOUN}\b | \bthe\ (?:first|second)(?=\ is\b|\W*$) )
    | \b[AB]\b
    )"""
_NAMES_THE_FIRST = re.compile(r"(?i)(?:\ba|_a|1)\W*$|first")
_COMPARISON = re.compile(
    rf"(?P<left>{_SIDE})\ ?(?P<sign>>+|<+|[~=≈]+|≫|≪)\ ?(?P<right>{_SIDE})(?=\]*\W?$|[\].]|\ [-(a-z])", re.VERBOSE
)
_ONE_SIDE = re.compile(
    rf"""(?P<side>{_SIDE})
    # Only a stop or a reason may follow, so the article in `A good case` and the heading `Response A:` name no choice.
    (?= \ ?(?:$|[-–—.;()\]"]|!(?!=))
      | ,?\ (?:because|since|as|due|for|by|with|over|overall|wins)\b | ,\ (?:not|it|but|clearly|slightly)\b )
    (?! \W{{0,3}}(?:or\b|and\b|if\b|(?i:worse|loses)\b|(?:{_SIDE}|[Tt]ie)\W*(?:$|or\b)) )""",
    re.VERBOSE,
)
_TIE = re.compile(
    r"""(?:it(?:'s|\ is)\ )?(?:an?\ )?
    (?: tied? | draw | equal(?:ly\ \w+)? | equivalent | (?:the\ )?same | no\ (?:preference|winner)
      | (?:both|neither)(?=\W*$) | both[ _](?:are\ )?(?:good|bad) )
    (?=\ ?(?:$|[^\w\ /|?])|\ (?:because|since|as|between)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
# Without a title, a list that gives reasons may be only notes on each response in turn.
_RANKING = re.compile(
    rf"""(?: (?P<titled>(?i:rank).{{0,40}})\n{{1,2}} | ^ )
    (?:1[.):]|1st:?|Rank\ 1:)\ (?P<side>{_SIDE}) (?(titled).*|\.?) \n{{1,2}}
    (?:2[.):]|2nd:?|Rank\ 2:)\ {_SIDE} (?(titled).*|\.?) \Z""",
    re.VERBOSE | re.MULTILINE,
)
_HEADING = re.compile(rf"^[\#•\ -]{{0,4}}{_SIDE}\ ?(?:[-–—:]|\.?$)", re.VERBOSE | re.MULTILINE)

# These make up the sentences in which a judge states a preference.
_DEGREE = r"(?:\ (?:the|a|much|far|\w+ly|bit|little|somewhat|overall|still|therefore|thus|clear|to\ be)){0,4}"
_SUBJECT = rf"(?P<side>{_SIDE})(?:'s(?:\ {_NOUN})?)?(?:,\ [a-z\ ]{{1,20}},)?"
_IS = r"\ (?:is|was|seems|appears|would\ be|remains)"
_WINS = [
    rf"{_SUBJECT}{_IS}{_DEGREE}\ (?:better|best|superior|preferred|preferable|stronger|winner|my\ (?:choice|pick))\b",
    rf"{_SUBJECT}{_DEGREE}\ (?:wins|beats|outperforms|edges|comes\ out\ (?:ahead|on\ top)|has\ the\ edge)\b",
    rf"{_SUBJECT}\ (?:provides|gives|offers|does){_DEGREE}\ better\ (?:{_NOUN}|job)\b",
    rf"\b(?:I|[Ww]e)(?:'d|'ll|\ would|\ will|\ must|\ have\ to)?{_DEGREE}"
    rf"\ (?:prefer|choose|chose|pick|select|go\ with|favou?r|vote\ for|recommend|lean\ towards?)\ (?P<side>{_SIDE})",
    rf"\b(?i:better|best|stronger|preferred|superior)(?:\ {_NOUN}|\ of\ the\ two|\ choice)?\ is\ (?P<side>{_SIDE})",
    rf"\b(?:edge|win|vote|preference)\ (?:goes\ )?to\ (?P<side>{_SIDE})",
]
_LOSES = [rf"{_SUBJECT}{_IS}{_DEGREE}\ (?:worse|inferior|weaker)\b"]
_PREFERENCES = [(re.compile(pattern, re.VERBOSE), pattern in _WINS) for pattern in _WINS + _LOSES]
_EVEN = re.compile(
    r"""\b(?:
      (?:is|it's|call\ (?:it|this)|declare|in)(?:\ \w+ly)?\ a\ (?:tie|draw)
    | are(?:\ both|\ \w+ly|\ about)?
      \ (?:equally\ (?:good|bad|helpful|strong|poor|weak)|tied|equal|equivalent|of\ equal\ quality)
    | neither(?:\ \w+){0,5}\ is\ (?:\w+ly\ )?better
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_IN_ONE_RESPECT = re.compile(
    rf"""(?:\ than\ {_SIDE})?
    \ (?: at | in(?!\ (?:this|my|the\ end)) | on | for(?!\ (?:this|\w+\ reasons)) | regarding | when | only
        | \w+ed                                         # better organised
    )\b""",
    re.VERBOSE,
)
_OF_ONE_RESPECT = re.compile(
    r"(?i)\W*(?:on(?! balance| the)|for|in terms of|regarding|as for|while|although)\b[^,]*,? ?$"
)
_DENIED = re.compile(r"(?i)\b(?:not|cannot|neither|nor|no|doubt)\b|n't\b")


def _choice(side: str, wins: bool = True) -> Choice:
    return "A" if bool(_NAMES_THE_FIRST.search(side)) == wins else "B"


def _compared(comparison: re.Match[str]) -> Choice | None:
    """Arena-Hard writes a win as `A>B` or `A>>B`, and a tie as `A=B`."""
    if _choice(comparison["left"]) == _choice(comparison["right"]):
        return None
    if comparison["sign"][0] in "~=≈":
        return "tie"
    return _choice(comparison["left"], wins=comparison["sign"][0] in ">≫")


class _ChoiceReader(ConclusionReader[Choice]):
    conclusive = r"verdict | winner | decision | judge?ment | preference"
    general = rf"(?:better|best|preferred|winning)(?:[ _]{_NOUN})? | conclusion | overall | ranking | final"
    secondary = rf"answer | choice | chosen(?:[ _]{_NOUN})? | selection | result | vote | label"

    def label(self, mark: Mark) -> Choice | None:
        content = bare(mark.content)
        if re.fullmatch(r"(?i)[ab]\W*(?:[ab])?", content):
            content = content.upper()
        if mark.name == "ranking" and (listed := re.fullmatch(rf"({_SIDE}),\ {_SIDE}", content, re.VERBOSE)):
            return _choice(listed[1])
        if comparison := _COMPARISON.match(content):
            return None if " or " in content else _compared(comparison)
        # MT-Bench writes a tie as [[C]].
        if _TIE.match(content) or (mark.name == BRACKETS and content == "C"):
            return "tie"
        if re.fullmatch(r"(?i)(?:[12]|first|second)\.?", content) and mark.name not in ("answer", BOX):
            return _choice(content)
        found = _ONE_SIDE.match(content)
        if not found or (mark.name == LAST_LINE and re.search(r"\w", content[found.end() :])):
            return None
        return _choice(found["side"])

    def is_attempt(self, mark: Mark) -> bool:
        is_other_label = mark.name == BRACKETS and re.match(r"[A-Z]", mark.content)
        return bool(is_other_label) or super().is_attempt(mark)

    def statements(self, sentence: str) -> Iterator[ProseStatement[Choice]]:
        stated: list[tuple[re.Match[str], Choice]] = [(found, "tie") for found in _EVEN.finditer(sentence)]
        for pattern, wins in _PREFERENCES:
            stated += [(found, _choice(found["side"], wins)) for found in pattern.finditer(sentence)]
        for found, choice in stated:
            lead_in = sentence_before(sentence, found.start())
            if _DENIED.search(last_clause(lead_in).rpartition(" and ")[2]) or sentence.startswith(" if", found.end()):
                continue
            is_partial = _IN_ONE_RESPECT.match(sentence, found.end()) or _OF_ONE_RESPECT.match(lead_in)
            if is_partial and not re.search(r"(?i)\b(?:therefore|overall|thus|so)\b", lead_in):
                # Better in one respect says nothing of the whole.
                continue
            is_all_it_says = not lead_in and not re.search(r"\w", sentence[found.end() :])
            is_final = is_all_it_says or sentence.startswith(" overall", found.end())
            yield ProseStatement(found.start(), choice, Weight.CONCLUDING if is_final else Weight.PLAIN)
        if (alone := _ONE_SIDE.fullmatch(bare(sentence).rstrip(".!"))) and sentence.endswith("."):
            yield ProseStatement(0, _choice(alone["side"]))

    def unmarked(self, words: str) -> Choice | None:
        """Failing a statement, the reply may rank the two, or open with its choice."""
        if ranking := _RANKING.search(words):
            is_reversed = re.search(r"(?i)worst (?:first|to)", ranking["titled"] or "")
            return _choice(ranking["side"], wins=not is_reversed)
        stated = super().unmarked(words)
        if stated or not words:
            return stated
        opening = re.split(r"\s[-–]\s|—|,? because\b", sentences(words)[0])[0]
        # Where the other response opens a line too, these are headings.
        if len(_HEADING.findall(words)) > 1:
            return None
        return self.unless_revised(self.label(Mark(0, LAST_LINE, opening)), words)


def read_choice(text: str | None) -> Choice | None:
    """Return the judge's own last choice. A reply that makes none gives `None`, which is not a tie."""
    return _ChoiceReader().read(text)
