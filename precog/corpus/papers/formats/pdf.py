"""Read a PDF that has a text layer."""

import re
from contextlib import closing

import pypdfium2

from precog.core.errors import InputError
from precog.corpus.papers.formats.pdf_lines import Line, lines_of, text_of
from precog.corpus.papers.formats.pdf_tables import tables_in
from precog.corpus.papers.paper import Paper, Passage, tidy

MOST_PAGES = 300
_FEWEST_CHARACTERS_A_PAGE = 50
_HEADING = re.compile(
    r"(?:\d{1,2}|[A-H])((?:\.\d{1,2})*)\.? ([A-Z][^.]{2,70})|(Abstract|ABSTRACT|References|REFERENCES)"
)
_CITED = re.compile(
    r"\s*[(\[](?:[^()\[\]]{0,200}?(?:et al\.|[a-zI]),? (?:19|20)\d\d[a-z]?(?:, ?\w{1,5})?)[)\]]|\s*\[\d[\d, –-]*\]"
)


def read_pdf(content: bytes, name: str) -> Paper:
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            if len(document) > MOST_PAGES:
                raise InputError(f"{name}: {len(document):,} pages, and the most is {MOST_PAGES}; name a single paper")
            pages = [lines_of(page.get_textpage()) for page in document]
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise InputError(f"{name}: the PDF is encrypted; save a copy without a password") from None
        raise InputError(f"{name}: the PDF is damaged; download it again") from None
    if sum(len(text_of(line)) for lines in pages for line in lines) < _FEWEST_CHARACTERS_A_PAGE * max(len(pages), 1):
        raise InputError(f"{name}: the PDF has no text, so it is probably a scan; run OCR on it, or name its LaTeX")
    paper, prose = Paper(title=_title(pages[0])), []
    for lines in pages:
        tables, taken = tables_in(lines)
        paper.tables += tables
        prose += [text_of(line) for number, line in enumerate(lines) if number not in taken]
    for table in paper.tables:
        table.caption = _flowed([table.caption])
    sections: list[tuple[list[str], list[str]]] = [([], [])]
    for line in prose:
        if found := _HEADING.fullmatch(line):
            sections.append(([*sections[-1][0][: bool(found[1])], found[2] or found[3].title()], []))
        else:
            sections[-1][1].append(line)
    for headings, texts in sections:
        if not headings and len(sections) > 1:
            paper.authors = " ".join(texts)[:50_000].replace(paper.title, "")
        elif headings == ["Abstract"]:
            paper.abstract = paper.abstract or _flowed(texts)[:2500]
        elif headings != ["References"]:
            paper.paragraphs.append(Passage(" / ".join(headings), _flowed(texts)))
    return paper


def _title(lines: list[Line]) -> str:
    """The largest type near the top. arXiv's stamp in the margin is larger still."""
    top = [line for line in lines[:8] if len(text_of(line)) > 3 and not text_of(line).startswith("arXiv")]
    largest = max((line[0].height for line in top), default=0)
    return " ".join(text_of(line) for line in top if line[0].height > 0.93 * largest)[:300]


def _flowed(lines: list[str]) -> str:
    text = re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(lines)).replace("-\n", "-")
    return _CITED.sub(" ⟦⟧", tidy(text))
