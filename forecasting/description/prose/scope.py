"""Set aside the parts of a description that are not about its task.

`without_asides` drops what tells nothing at all, such as links and thanks. `own_statements` also drops what is said of
other benchmarks and of the authors, which shows the subject but whose facts are not the task's.
"""

import re
import unicodedata

from precog.forecasting.description.prose.english import is_foreign

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\bvs\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bal\.) ")
_CLAUSE_BREAK = re.compile(r"(?<=;) |,? (?=(?:but|whereas|while|so) (?:we|our|ours|here|this)\b)")

_MARKUP = re.compile(
    r"^```(?:bibtex|bib|bash|sh|shell|console)\n.*?^```"  # how to cite it or install it
    r"|^#+ *(?:install\w*|citation|cite|licen[cs]e|acknowledge?ments?|contact|contributing|references) *$.*?(?=^#|\Z)"
    r"|!\[[^\]\n]{0,200}\]\([^)\s]*\)"  # a picture or a badge
    r"|(?<=\])\([^)\s]*\)",  # the target of a link
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)
_LINK = re.compile(r"\b(?:https?://|www\.|github\.com/|huggingface\.co/)\S*[\w/]")
_ARTEFACT = (
    r"(?:(?:our|the|all|and|source|full|evaluation) )*(?:code|data|datasets?|benchmark|leaderboard|scripts|prompts)"
)
_BOILERPLATE = re.compile(
    rf"(?:{_ARTEFACT},? )+(?:is|are|will be|can be|has been|have been) (?:made |publicly |freely |openly )*"
    r"(?:released|available|found|open.sourced?|public|hosted)"
    r"(?: ?[.:]|$| (?:at|on|under|upon|after|via|from|here|soon|online|publicly|to the (?:public|community))\b)"
    rf"|we (?:will |publicly |also )*(?:release|open.source) {_ARTEFACT}(?:,? {_ARTEFACT})*"
    r"(?:\.|$| (?:at|on|to|under|upon|publicly)\b)"
    r"|(?:we|the authors) (?:also |would like to |gratefully )*(?:thank|acknowledge|are grateful)|acknowledge?ments?\b"
    r"|(?:(?:this|the|our) (?:work|research|project|study) (?:was|is) (?:\w+ ){0,2})"
    r"(?:funded|supported) (?:in part )?by"
    r"|please cite|(?:project page|homepage|website|code|code and data|contact): *\.?$",
    re.IGNORECASE,
)
_SAMPLE_ITEM = re.compile(
    r"\b(?:(?:here is |here's )?(?:an? |one |for )?(?:example|sample)"
    r"(?: items?| questions?| problems?| inputs?)?s?|Q|Question):"
    r"\s*(?P<item>.+?)(?=\n\s*\n|\Z)",
    re.DOTALL | re.IGNORECASE,
)
# With fewer words than this before it, a sample item is all that there is to read.
_FEWEST_WORDS_BEFORE_ITEM = 5

_WORK = r"(?:work|benchmarks?|data ?sets?|tests?|evaluations?|evals?|studies|papers?|suites?|leaderboards?|versions?)"
_OTHER_WORK = re.compile(
    r"(?:(?:however|but|yet|while|whereas|although|though|in),? )?"
    r"(?:(?:(?:most|many|the) )?(?:prior|previous|earlier|existing|past|older)|(?:most )?current(?! \w*[^\Ws] )"
    r"|most(?= (?:\S+ )?(?:benchmarks|datasets|evaluations|studies))|the original(?= benchmark| paper| version))"
    rf" (?:[\w-]+ ){{0,3}}?{_WORK}\b"
    r"(?!['’]| (?:cases?|items?|questions?)\b"
    r"| (?:is|are|was|were) (?:\w+ )?(?:translat|rewrit|adapt|convert|extend|filter))"
    r"|.{0,60}\b(?:reach|achiev|scor|exceed|get|attain|obtain)\w* (?:\w+ )?\d[\d.]*%? (?:\w+ )?on (?-i:[A-Z])",
    re.IGNORECASE,
)
_AUTHORS = re.compile(
    r"(?:(?:the|our|all|human|expert|two|three) )*(?:annotators|authors|crowd ?workers|raters|validators|non-experts) "
    r"(?:(?:were|are) (?:\w+ )?(?:allowed|given|native|fluent|free)|used|could|had|may|can|spoke|speak)\b"
    r"|we (?:built|made|created|collected|scraped|checked|verified|cleaned) [^,]{0,50}"
    r"\b(?:using|with) (?:[\w-]+ ){0,2}(?:tools?|search|apis?)\b"
    r"|.{0,120}\b(?:to|for|as) future work",
    re.IGNORECASE,
)
# Where the text turns from others to its own task.
_OWN_TASK = re.compile(r"(?:, |: | - | ?[–—] ?)(?=(?:and )?(?:we|our|ours|here|this)\b)", re.IGNORECASE)
_UNTIL_PAUSE = r"(?:(?! (?:we|our|ours|this|here|each|the (?:questions|items|model|task))\b)[^,;:.()]|[.,](?=\d))*"
_CONTRAST = re.compile(
    r"(?:\b(?:unlike|in contrast (?:to|with)|as opposed to)"
    r"|(?:^|(?<=\())(?:whereas|compared (?:to|with)"
    r"|(?:instead of|rather than)(?! (?:a )?multiple.choice)|vs\.?|versus))"
    rf" {_UNTIL_PAUSE}(?:\([^()]*\))?"
    rf"(?:(?:,(?: and| or)? (?-i:[A-Z])[\w-]*(?: (?:and|or) [\w-]+)?)*, (?:which|where|whose|with its) {_UNTIL_PAUSE})?"
    r"|(?:\b(?:instead of|rather than|up from|down from)|, not) (?:the )?(?:usual |original |standard )?"
    r"(?:(?:\d[\d,]*k?|two|three|four|five|few|zero)(?:[- ](?:options?|choices?|shots?|way|tokens))?\b"
    r"|(?:in )?(?-i:[A-Z][a-z]+))",
    re.IGNORECASE,
)


def without_asides(description: str) -> str:
    """Return the text on one line, without links, thanks, promises of a release and sample items in other languages."""
    original = unicodedata.normalize("NFKC", description)
    text = _SAMPLE_ITEM.sub(_unless_foreign, _MARKUP.sub(" ", original))
    sentences = _SENTENCE_BREAK.split(" ".join(_LINK.sub("", text).split()))
    kept = " ".join(sentence for sentence in sentences if not _BOILERPLATE.match(sentence))
    return kept or " ".join(original.split())


def _unless_foreign(sample: re.Match[str]) -> str:
    is_introduced = len(sample.string[: sample.start()].split()) >= _FEWEST_WORDS_BEFORE_ITEM
    return " " if is_introduced and is_foreign(sample["item"].lower()) else sample[0]


def own_statements(description: str) -> str:
    """Return what the text says of its own task, leaving out other work, contrasts and what the authors did."""
    text = without_asides(description)
    clauses = [clause for sentence in _SENTENCE_BREAK.split(text) for clause in _CLAUSE_BREAK.split(sentence)]
    return " ".join(" ".join(map(_own_part, clauses)).split()) or text


def _own_part(clause: str) -> str:
    if _OTHER_WORK.match(clause) or _AUTHORS.match(clause):
        turn = _OWN_TASK.search(clause)
        clause = clause[turn.end() :] if turn else ""
    return _CONTRAST.sub("", clause)
