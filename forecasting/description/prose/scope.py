"""Set aside the parts of a description that are not about its task.

These are links, licences, thanks and promises of a release; what is said of other work and of the authors; the results
that the text reports; and its sample items.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from precog.forecasting.description.prose.samples import split_samples

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\bvs\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bal\.)(?<![:,] [A-Z]\.) ")
_CLAUSE_BREAK = re.compile(r"(?<=;) |,? (?=(?:but|whereas|while|so) (?:we|our|ours|here|this)\b)")

_ASIDE_HEADING = re.compile(
    r"\b(?:install\w*|citations?|cit(?:e|ing)|bibtex|licen[cs](?:e|es|ing information)|acknowledge?ments?|contact"
    r"|contribut(?:ing|ors)|references$|^authors?$|^(?:latest )?(?:news|updates)$|changelog|(?:table of )?contents$"
    r"|quick ?start|getting started|^usage|how to (?:use|run|submit)|^running|^requirements$|^dependencies|^download"
    r"|^(?:environment )?set ?up$|submissions?$|leaderboard|results?$|^(?:main |key )?findings|ablation|^analysis"
    r"|error analysis|^discussion|limitations|related work|(?:prior|previous|future) work|ethic(?:s|al) (?:stat|consid)"
    r"|(?:repo\w*|project|directory) structure|star history|to-?do|faq|troubleshooting)\b",
    re.IGNORECASE,
)
_SECTION = re.compile(r"^#+ +(?P<heading>[^\n]*)\n(?:^```.*?^```|.)*?(?=^#+ |\Z)", re.MULTILINE | re.DOTALL)
_MARKUP = re.compile(
    r"\[?!\[[^\]\n]{0,200}\]\([^)\s]*\)(?:\]\([^)\s]*\))?"  # a picture or a badge
    r"|(?<=\])\([^)\s]*\)"  # the target of a link
    r"|</?(?:a|p|div|img|br|b|h\d|center|details|summary)\b[^<>]{0,500}>"
    r"|^\|[^\n]*\| *\**\d{1,3}\.\d+ ?%?\** *\|[^\n]*",  # a row of results
    re.MULTILINE,
)
# Options are numbered like this in Korea and Japan, and normalising would leave bare digits.
_CIRCLED_OPTIONS = str.maketrans({circled: f" {letter}) " for circled, letter in zip("①②③④⑤", "ABCDE", strict=True)})
_LINK = re.compile(
    r"\b(?:https?://|www\.|github\.com/|huggingface\.co/)\S*[\w/]|(?<!\S)[\w.+{},-]{1,80}@[\w-]+\.[\w.]*\w"
)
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
    r"|(?:an?|the|our) (?:[\w-]+ )?(?:tutorial|demo|walkthrough|docker image|container image|documentation)"
    r" (?:is|are|will be|can be) (?:also )?(?:available|provided|published|hosted|found|(?:on|at) (?-i:[A-Z.]))"
    r"|please cite|(?:project page|homepage|website|code|code and data|contact): *\.?$"
    rf"|(?:{_ARTEFACT},? )+(?:(?:is|are|lives?) )?(?:available )?(?:at|on|here)\b(?: ?[.:]| and | github| hugging|$)"
    r"|(?:(?:it|this|everything|the \w+|code|data|all \w+) (?:is|are) )?(?:licen[cs]ed|released|distributed) under"
    r"|authors?: (?-i:[A-Z])|(?:licen[cs]e|affiliations?|correspondence|maintainers?|funding):|e-?mail: *\.?$"
    r"|(?:contact|correspondence to) (?:us\b|the authors|(?-i:[A-Z]))|copyright (?:\(c\)|©|\d)|©"
    r"|(?:please )?(?:see|visit|check out|watch) (?:our|the) (?:\w+ )?(?:video|demo|website|page|repo|paper|blog"
    r"|leaderb)"
    r"|(?:if you (?:use|find) (?:this|our)|we (?:hope|believe|envision) (?:that )?(?:this|our|it)\b)"
    r"|to (?:facilitate|support|foster|encourage) (?:\w+ ){0,3}(?:research|reproducibility|work),? we",
    re.IGNORECASE,
)
# Such words may also close a sentence that says more.
_BOILERPLATE_ENDING = re.compile(
    rf"(?:[,;]| and|, and) (?:(?:{_ARTEFACT},? )+(?:is|are|will be) (?:made |publicly |freely )*(?:released"
    r"|available|public)"
    rf"|(?:we )?(?:will )?(?:release|open.source) {_ARTEFACT}(?:,? {_ARTEFACT})*)"
    r"(?: (?:at|on|under|upon|soon|online|publicly)\b[^.;]{0,60})?(?=\.?$)",
    re.IGNORECASE,
)

_WORK = r"(?:work|benchmarks?|data ?sets?|tests?|evaluations?|evals?|studies|papers?|suites?|leaderboards?|versions?)"
_OTHER_WORK = re.compile(
    r"(?:(?:however|but|yet|while|whereas|although|though|in),? )?"
    r"(?:(?:(?:most|many|the) )?(?:prior|previous|earlier|existing|past|older)|(?:most )?current(?! \w*[^\Ws] )"
    r"|most(?= (?:\S+ )?(?:benchmarks|datasets|evaluations|studies))|the original(?= benchmark| paper| version))"
    rf" (?:[\w-]+ ){{0,3}}?{_WORK}\b"
    r"(?!['’]| (?:cases?|items?|questions?)\b"
    r"| (?:is|are|was|were) (?:\w+ )?(?:translat|rewrit|adapt|convert|extend|filter))"
    r"|(?:(?:while|whereas|although),? )?(?:\w+ )?(?:benchmarks|data ?sets|suites|evals),? (?:such as"
    r"|like) (?-i:[A-Z])"
    r"|(?:(?:many|most) )?(?:other|traditional|conventional) (?:[\w-]+ )?(?:benchmarks|evaluations|work)\b"
    r"|.{0,60}\b(?:reach|achiev|scor|exceed|get|attain|obtain)\w* (?:\w+ )?\d[\d.]*%? (?:\w+ )?on (?-i:[A-Z])",
    re.IGNORECASE,
)
# A sentence about a named benchmark is about other work if the next one turns to ours.
_NAMED_SUBJECT = re.compile(r"(?:In |The original )?(?P<name>[A-Z][\w-]*[A-Z\d][\w-]*)(?<!s)(?:,| [a-z]+s\b)")
_TURNS_TO_OURS = re.compile(
    r"Ours\b|(?:We|Our \w+|This one) (?:instead|differs?)\b|(?:In|By) contrast\b|However, (?:we|our)"
    r"|(?:but|whereas|while) (?:we|our|ours|here|this)\b"
    r"|(?:Here,? we|We) (?:introduce|present|propose)\b(?!.*\b(?:it|its|them|version|variant|translation|extension)\b)"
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
    r"^(?:whereas|while) (?-i:[A-Z])(?:[^,;]|,\d){1,200},(?= (?:\w+ ){0,2}(?:we|our|ours|this|here)\b)"
    r"|(?:\b(?:unlike|in contrast (?:to|with)|as opposed to)"
    r"|(?:^|(?<=\())(?:whereas|compared (?:to|with)"
    r"|(?:instead of|rather than)(?! (?:a )?multiple.choice)|vs\.?|versus))"
    rf" {_UNTIL_PAUSE}(?:\([^()]*\))?"
    rf"(?:(?:,(?: and| or)? (?-i:[A-Z])[\w-]*(?: (?:and|or) [\w-]+)?)*, (?:which|where|whose|with its) {_UNTIL_PAUSE})?"
    r"|(?:\b(?:instead of|rather than|up from|down from)|, not) (?:the )?(?:usual |original |standard )?"
    r"(?:(?:\d[\d,]*k?|two|three|four|five|few|zero)(?:[- ](?:options?|choices?|shots?|way|tokens))?\b"
    r"|(?:in )?(?-i:[A-Z][a-z]+))",
    re.IGNORECASE,
)


_SCORER = (
    r"(?:models?|llms?|[mv]l?lms?|systems?|agents?|humans?|experts?|baselines?|annotators|people|performance|best"
    r"|strongest"
    r"|(?:gpt|claude|gemini|llama|qwen|deepseek|mistral|grok|gemma|phi|kimi|glm|o\d)[\w.-]*)"
)
_SCORES = (
    r"(?:scor(?:es?|ed|ing)|gets?|got|achiev\w+|reach\w*|attain\w*|obtain\w*|manag\w+|solv\w+|resolv\w+|exceed\w*"
    r"|answers?|completes?|(?:tops?|maxes) out|leads?|drops?|falls?|remains?|(?:accuracy|rate|score) (?:is|was|of))"
)
_RESULT = re.compile(
    rf"\b{_SCORER}\b(?:[^.;]"
    rf"|\.\d){{0,60}}?\b{_SCORES} (?:[\w@-]+ ){{0,5}}?[~<>]?(?P<score>\d{{1,3}}(?:\.\d+)?) ?(?:%|per ?cent)"
    r"|\b(?:even |that )(?:the )?(?:best|strongest|top|leading|frontier|state-of-the-art|most (?:advanced|capable)"
    r"|current)"
    rf"(?:[- ][\w-]+){{0,2}}? {_SCORER} (?:\w+ )?(?:struggle|fail|perform|fall|lag|score|achieve)"
    r"|^(?:(?:our|the|extensive|comprehensive|experimental|empirical) )+(?:results|experiments?|findings"
    r"|evaluations?|analysis)"
    r"(?: (?:on|of|with|across) [^,.]{1,60}?)? (?:show|reveal|indicate|demonstrate|suggest|highlight)"
    r"|^(?:results|experiments|findings) (?:show|reveal|indicate)|^we (?:find|found|observe) that\b",
    re.IGNORECASE,
)
# A figure after these words is a rule or a question, and no result.
_NO_RESULT = re.compile(
    r"\b(?:if|when|whether|unless|must|needs?|should|would|will|can|chance|random|guess\w*)\b", re.I
)
_BEFORE_A_RESULT = re.compile(
    r"(?:,? and (?:we )?(?:find|found|show|observe)\b|,? (?:on which|where|while|yet|but)\b|, and\b|, with\b|:"
    r"| [-–—]|—)",
    re.IGNORECASE,
)
_RESULT_ON_OURS = re.compile(r" (?:on|of) (?=(?:our|these|this|a|an) (?:\S+ ){3})", re.IGNORECASE)
_BEST = re.compile(r"\b(?:best|strongest|top|leading|frontier|state-of-the-art|sota)\b(?![^.%]*\bhumans?\b)", re.I)
# With fewer words than this before a result, the sentence only leads up to it.
_FEWEST_WORDS_BEFORE_RESULT = 6
_LONGEST_HEADING = 200


@dataclass(frozen=True)
class DescriptionParts:
    """A description, taken apart."""

    own: str
    """What the prose says of its own task, on one line."""
    others: str
    """What it says of other work, of the authors and of results."""
    samples: list[str]
    """The sample items."""
    best_score: float | None
    """The score that it reports for the best model on this task."""


@lru_cache(maxsize=8192)  # a forecast asks several times, and a fit for every record of a card
def parts_of(description: str) -> DescriptionParts:
    """Take a description apart. If nothing of it seems to be about its own task, all of it is taken to be."""
    original = unicodedata.normalize("NFKC", description.translate(_CIRCLED_OPTIONS))
    sections = _SECTION.sub(lambda found: "" if is_aside_heading(found["heading"]) else found[0], original)
    prose, samples = split_samples(_MARKUP.sub(" ", sections))
    sentences = _SENTENCE_BREAK.split(" ".join(_LINK.sub("", prose).split()))
    sentences = [_BOILERPLATE_ENDING.sub("", sentence) for sentence in sentences if not _BOILERPLATE.match(sentence)]
    own = []
    others = []
    best_scores: list[float | None] = []
    for sentence, following in zip(sentences, [*sentences[1:], ""], strict=False):
        clauses = _CLAUSE_BREAK.split(sentence)
        own_clauses = list(map(_own_part, clauses, [*clauses[1:], following]))
        best_scores += map(_best_score, own_clauses)
        kept = list(map(_without_result, own_clauses))
        if kept == clauses:
            own.append(sentence)
        else:
            own.append(" ".join(kept).strip(" ,;"))
            others.append(sentence)
    text = " ".join(" ".join(own).split()) or " ".join(sentences) or " ".join(original.split())
    return DescriptionParts(text, " ".join(others), samples, next(filter(None, best_scores), None))


def is_aside_heading(heading: str) -> bool:
    """Say whether a section with this heading is about something else than the task, such as how to install it."""
    return bool(_ASIDE_HEADING.search(re.sub(r"^[\W\d_]+|[\W_]+$", "", heading[:_LONGEST_HEADING])))


def _own_part(clause: str, following: str) -> str:
    named = _NAMED_SUBJECT.match(clause)
    if named and _TURNS_TO_OURS.match(following) and named["name"] not in following:
        return ""
    if _OTHER_WORK.match(clause) or _AUTHORS.match(clause):
        turn = _OWN_TASK.search(clause)
        clause = clause[turn.end() :] if turn else ""
    own = _CONTRAST.sub("", clause)
    return own if own == clause else re.sub(r" ?\(\)|^, ", "", own)


def _result_in(clause: str) -> re.Match[str] | None:
    result = _RESULT.search(clause)
    return None if result is None or _NO_RESULT.search(clause, 0, result.end()) else result


def _without_result(clause: str) -> str:
    result = _result_in(clause)
    if result is None:
        return clause
    breaks = [found.start() for found in _BEFORE_A_RESULT.finditer(clause, 0, result.start())]
    before = clause[: max(breaks, default=0)]
    if len(before.split()) >= _FEWEST_WORDS_BEFORE_RESULT:
        return f"{before}."
    task = _RESULT_ON_OURS.search(clause, result.end()) if result["score"] else None
    return clause[task.end() :] if task else ""


def _best_score(clause: str) -> float | None:
    best = _BEST.search(clause)
    figure = re.search(r"(?<![\d.])(\d{1,2}(?:\.\d+)?) ?(?:%|per ?cent)", clause[best.end() :]) if best else None
    return float(figure[1]) if figure and _result_in(clause) else None
