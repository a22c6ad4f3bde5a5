"""Pick the part of a paper that describes its task: the abstract, and the sentences on the items and the scoring.

A whole paper would bury the task under its background and its experiments, and each stray mention of an image or a
tool there would be read as a fact.
"""

import re
from itertools import accumulate, takewhile
from typing import NamedTuple

from precog.corpus.papers.paper import CITATION, Paper, Passage, sentences_in
from precog.forecasting.description.prose import scope

_LAST_HEADING = re.compile(r"conclu|^(?:appendi|references|acknowledg)", re.IGNORECASE)
_EXAMPLE_HEADING = re.compile(r"example|sample|instance", re.IGNORECASE)
_ITEM = r"(?:question|task|item|problem|instance|example|sample|prompt|puzzle|quer|scenario|episode|dialogue|case)"
# What a description has to say. For each, the sentences with the most of its cues are taken.
_TOPICS = {
    "benchmark": (
        r"\bwe (?:introduce|present|propose|release|construct|build|curate|create)\b[^.]*\b(?:benchmark|data ?set"
        r"|suite)",
        r"\b(?:consists? of|contains?|comprises?|compris\w+|includes?"
        rf"|total of) (?:\w+ )?[\d,]{{2,}} (?:\S+ ){{0,3}}{_ITEM}",
    ),
    "item": (
        rf"\b(?:each|every) (?:\w+ )?{_ITEM}\w* (?:\w+ )?(?:consists|contains|includes|has|is|shows|presents|asks"
        r"|requires"
        r"|provides|gives)",
        r"\b(?:model|agent|llm|system)s? (?:is given|are given|receives?|must|is asked|are asked|is tasked|has to"
        r"|needs? to)",
        r"^(?:given|the (?:task|goal|input) is)\b",
        r"multiple[- ]?choice|\b(?:\d+|two|three|four|five|six|eight|ten) (?:\w+ )?(?:options|choices)\b|open[- ]?ended"
        r"|short[- ]answer|free[- ]form",
    ),
    "scoring": (
        r"\bwe (?:report|measure|score|compute|use|adopt)\b[^.]*\b(?:accuracy|f1|pass@|exact[- ]?match|rate|score"
        r"|metric)",
        r"\b(?:primary|main|evaluation) metrics?\b|\bas (?:the|our) (?:\w+ )?metric",
        r"\b(?:is|are) (?:considered|counted|deemed|marked|scored|graded|judged|resolved)\b|\b(?:as a|llm|model) judge",
        r"\brubric|\bunit tests|\bpartial credit",
    ),
    "prompting": (r"\b(?:we (?:evaluate|prompt|use|run)|models are)\b[^.]*\b(?:\w+-shot|chain[- ]of[- ]thought)",),
}
_NO_DESCRIPTION = re.compile(
    r"\b(?:table|fig(?:ure|\.)|appendix|section|equation) ?(?:[A-Z]\.?)?\d|https?:|•|\d ?%|\boutperform"
    r"|\bannotators?\b|\breviewers?\b"
    r"|\bfuture work|\bfine-?tun|\bvalidators?\b|\$",
    re.IGNORECASE,
)
_CROSS_REFERENCE = re.compile(r" ?\([^()§]{0,40}§[^()]{0,200}\)| ?§[^§\s]{1,80}§")
_SENTENCES_A_TOPIC = 2
_LONGEST_SENTENCE = 400
# With no more characters than this, a paper's body is used whole. Without an abstract, more is needed to tell the task.
_SHORT_BODY = 2500
_SHORT_DOCUMENT = 8000
_LEAD_CHARACTERS = 1200
_MOST_NAMED_HEADINGS = 5
_LONGEST_HEADING = 40


class Excerpt(NamedTuple):
    """The part of a document that describes its task."""

    text: str
    origin: str
    """Which parts of the document it is, in words."""
    is_whole: bool
    """Whether no section or sentence was left out."""


def excerpt_of(paper: Paper) -> Excerpt:
    """Return what a paper says of its task, without citations, related work, results and instructions for use."""
    passages = [passage for passage in paper.paragraphs if passage.text.strip()]
    body = list(takewhile(lambda passage: not paper.abstract or not _LAST_HEADING.search(passage.section), passages))
    body = [passage for passage in body if not any(map(scope.is_aside_heading, passage.section.split(" / ")))]
    # Without an abstract, what a PDF has before its first heading is the opening of the text, and not its authors.
    opening = paper.abstract or paper.authors
    if sum(len(passage.text) for passage in body) <= (_SHORT_BODY if paper.abstract else _SHORT_DOCUMENT):
        chosen = body
        amount = "the text"
    else:
        lead = [] if opening else _lead(body)
        rest = body[len(lead) :]
        chosen = [*lead, *_telling_sentences(rest, opening), *_first_sample(rest)]
        amount = "sentences"
    parts = [opening, *(passage.text for passage in chosen)]
    if paper.title and not "".join(parts).startswith(paper.title):
        parts.insert(0, paper.title if paper.title.endswith((".", "?", "!")) else f"{paper.title}.")
    text = _CROSS_REFERENCE.sub("", CITATION.sub("", "\n\n".join(filter(None, parts))))
    return Excerpt(text, _origin(paper, chosen, amount), chosen == passages)


def _lead(body: list[Passage]) -> list[Passage]:
    """Return the first paragraphs, which stand in for an abstract."""
    starts = accumulate((len(passage.text) for passage in body), initial=0)
    lead = [passage for passage, start in zip(body, starts, strict=False) if start < _LEAD_CHARACTERS]
    return [passage._replace(text=passage.text[:_SHORT_BODY]) for passage in lead]


def _telling_sentences(body: list[Passage], opening: str) -> list[Passage]:
    sentences = [
        Passage(section, sentence)
        for section, text in body
        if not text.startswith("```")
        for sentence in sentences_in(text)
        if len(sentence) <= _LONGEST_SENTENCE and not _NO_DESCRIPTION.search(sentence) and sentence not in opening
    ]
    # In an introduction, a sentence that cites is about other work.
    sentences = [
        each for each in sentences if not (CITATION.search(each.text) and "introduction" in each.section.lower())
    ]
    chosen = set()
    for cues in _TOPICS.values():
        counts = {each: sum(bool(re.search(cue, each.text, re.IGNORECASE)) for cue in cues) for each in sentences}
        ranked = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__, reverse=True)
        chosen.update(ranked[:_SENTENCES_A_TOPIC])
    return [sentence for sentence in dict.fromkeys(sentences) if sentence in chosen]


def _first_sample(body: list[Passage]) -> list[Passage]:
    fenced = [passage for passage in body if passage.text.startswith("```") and len(passage.text) <= _SHORT_BODY]
    return [passage for passage in fenced if _EXAMPLE_HEADING.search(passage.section)][:1]


def _origin(paper: Paper, chosen: list[Passage], amount: str) -> str:
    sections = dict.fromkeys(passage.section.split(" / ")[-1][:_LONGEST_HEADING] for passage in chosen)
    headings = [f'"{section}"' for section in sections if section]
    if len(headings) > _MOST_NAMED_HEADINGS:
        headings[_MOST_NAMED_HEADINGS:] = ["and more"]
    parts = []
    if paper.abstract:
        parts.append("its abstract")
    elif "" in sections or paper.authors:
        parts.append("its opening" if headings or amount == "sentences" else "its text")
    if headings:
        parts.append(f"{amount} under {', '.join(headings)}")
    return " and ".join(parts) or "its title"
