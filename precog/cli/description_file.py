"""Read the description that a command is given, which may be a PDF."""

from pathlib import Path

from precog.core.errors import InputError, missing_extra
from precog.core.io import descriptions, files


def read_description(path: str | Path) -> str:
    """Return the description in a text file, in a PDF, or in standard input for `-`."""
    if Path(path).suffix.lower() != ".pdf":
        return descriptions.read_description(path)
    name = files.label(path)
    text = _text_of_pdf(files.read_bytes(path), name)
    if len(text) > descriptions.MAX_CHARACTERS:
        raise InputError(
            f"{name}: its text has {len(text):,} characters, and the most is {descriptions.MAX_CHARACTERS:,}; "
            "copy the abstract and the part that describes the task into a text file"
        )
    return descriptions.check_description(text, name)


def _text_of_pdf(content: bytes, name: str) -> str:
    """Return the prose, without the authors, the tables, the references and the sections about other work."""
    from precog.corpus.papers.paper import CITATION

    try:
        from precog.corpus.papers.formats.pdf import read_pdf
    except ImportError:
        raise missing_extra("reading a PDF", "papers") from None

    paper = read_pdf(content, name)
    # Without an abstract, what stands before the first heading is the opening of the text, and not a list of authors.
    opening = paper.abstract or paper.authors
    body = [passage.text for passage in paper.paragraphs if not _is_about_others(passage.section)]
    parts = [paper.title, opening, *body] if opening else body
    return CITATION.sub("", "\n\n".join(parts))


def _is_about_others(heading: str) -> bool:
    return heading.lower().startswith(("related work", "prior work", "previous work", "acknowledg"))
