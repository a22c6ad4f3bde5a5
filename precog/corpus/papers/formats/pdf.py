"""Read a PDF that has a text layer."""

import re
from contextlib import closing

import pypdfium2

from precog.core.errors import InputError
from precog.corpus.papers.formats.pdf_lines import Line, lines_of, text_of
from precog.corpus.papers.formats.pdf_tables import tables_in
from precog.corpus.papers.paper import Paper, Passage, tidy

_MOST_PAGES = 300
_FEWEST_CHARACTERS_A_PAGE = 50
_LONGEST_ABSTRACT = 2500
# Type that is at least this share of another's height counts as the same.
_SAME_TYPE = 0.93
_HEADING = re.compile(
    r"""(?:\d{1,2}|[A-H])(?P<subsection>(?:\.\d{1,2})*)\.?[ ](?P<title>[A-Z][^.]{2,70})
    | (?P<unnumbered>Abstract|ABSTRACT|References|REFERENCES)""",
    re.VERBOSE,
)
_CITED = re.compile(
    r"""\s*[(\[](?:[^()\[\]]{0,200}?(?:et[ ]al\.|[a-zI]),?[ ](?:19|20)\d\d[a-z]?(?:,[ ]?\w{1,5})?)[)\]]  # by author
    | \s*\[\d[\d, –-]*\]                                                                                 # by number""",
    re.VERBOSE,
)


def read_pdf(content: bytes, name: str) -> Paper:
    """Read a paper from the bytes of its PDF. `name` names it in messages."""
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            if len(document) > _MOST_PAGES:
                raise InputError(f"{name}: {len(document):,} pages, and the most is {_MOST_PAGES}; name a single paper")
            pages = [lines_of(page.get_textpage()) for page in document]
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise InputError(f"{name}: the PDF is encrypted; save a copy without a password") from None
        raise InputError(f"{name}: the PDF is damaged; download it again") from None
    if sum(len(text_of(line)) for lines in pages for line in lines) < _FEWEST_CHARACTERS_A_PAGE * max(len(pages), 1):
        raise InputError(f"{name}: the PDF has no text, so it is probably a scan; run OCR on it, or name its LaTeX")
    paper = Paper(title=_title(pages[0]))
    prose = []
    for lines in pages:
        tables, taken = tables_in(lines)
        paper.tables += tables
        prose += [text_of(line) for number, line in enumerate(lines) if number not in taken]
    for table in paper.tables:
        table.caption = _flowed([table.caption])
    sections = _sections(prose)
    for headings, texts in sections:
        if not headings and len(sections) > 1:
            paper.authors = " ".join(texts)[:50_000].replace(paper.title, "")
        elif headings == ["Abstract"]:
            paper.abstract = paper.abstract or _flowed(texts)[:_LONGEST_ABSTRACT]
        elif headings != ["References"]:
            paper.paragraphs.append(Passage(" / ".join(headings), _flowed(texts)))
    return paper


def _sections(lines: list[str]) -> list[tuple[list[str], list[str]]]:
    """Return the headings and the lines of each section. The first, which has no heading, is the front matter."""
    sections: list[tuple[list[str], list[str]]] = [([], [])]
    for line in lines:
        headings, texts = sections[-1]
        if found := _HEADING.fullmatch(line):
            outer = headings[:1] if found["subsection"] else []
            sections.append(([*outer, found["title"] or found["unnumbered"].title()], []))
        else:
            texts.append(line)
    return sections


def _title(lines: list[Line]) -> str:
    """Return the lines in the largest type near the top, other than arXiv's stamp in the margin."""
    top = [line for line in lines[:8] if len(text_of(line)) > 3 and not text_of(line).startswith("arXiv")]
    largest = max((line[0].height for line in top), default=0)
    return " ".join(text_of(line) for line in top if line[0].height > _SAME_TYPE * largest)[:300]


def _flowed(lines: list[str]) -> str:
    """Join lines into running text, undoing hyphenation and marking the citations."""
    text = re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(lines)).replace("-\n", "-")
    return _CITED.sub(" ⟦⟧", tidy(text))
