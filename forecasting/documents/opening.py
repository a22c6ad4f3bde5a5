"""Read the description in a file or a folder, whatever its format. A plain text loads no reader of papers."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from precog.core.errors import InputError, PrecogError, first_line
from precog.core.io import descriptions, files

if TYPE_CHECKING:
    from precog.corpus.papers.paper import Paper

_PAPER_SUFFIXES = (".tex", ".gz", ".tgz", ".tar", ".html", ".htm", ".pdf")
# A paper on standard input, or one that was saved without a suffix, is told by its first bytes.
_PAPER_START = re.compile(rb"%PDF-|\x1f\x8b|\s*(?:%[^\n]*\n\s*)*\\documentclass|\s*<(?i:!doctype html|html)")
_HEADING = re.compile(r"^(?:#{1,6} |={3,}\s*$)", re.MULTILINE)
_FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
_MOST_BYTES = 100 << 20
_MOST_TEXT_BYTES = 1 << 20


def read_description(path: str | Path, report: Callable[[str], None]) -> str:
    """Return the description in a text file, a README, a paper or its folder, or in standard input for `-`.

    Of a README or a paper, only the part that describes the task is returned, and `report` is told which part that is.
    """
    source = _readme_in(Path(path)) or path
    name = files.label(source)
    if Path(source).is_dir() or Path(source).suffix.lower() in _PAPER_SUFFIXES:
        return _excerpt(_paper(Path(source), None, name), name, report)
    content = files.read_bytes(source, _MOST_BYTES, descriptions.SHORTEN)
    if _PAPER_START.match(content):
        return _excerpt(_paper(Path(source), content, name), name, report)
    if len(content) > _MOST_TEXT_BYTES:
        raise InputError(f"{name}: larger than {_MOST_TEXT_BYTES:,} bytes; {descriptions.SHORTEN}")
    text = files.unfenced(files.decode(content, name))
    if not _HEADING.search(_FENCED.sub("", text)):
        return descriptions.check_description(text, name)
    from precog.forecasting.documents.markdown import read_markdown

    return _excerpt(read_markdown(text), name, report, whole=text)


def _readme_in(folder: Path) -> Path | None:
    """Return the README of a folder that has no paper at its top, as a benchmark's repository has not."""
    if not folder.is_dir() or any(path.suffix.lower() in (".tex", ".pdf") for path in folder.iterdir()):
        return None
    return next((path for path in folder.iterdir() if path.name.lower() == "readme.md"), None)


def _paper(path: Path, content: bytes | None, name: str) -> "Paper":
    from precog.corpus.papers.formats.opening import open_paper, paper_in

    try:
        return open_paper(path) if content is None else paper_in(content, name)
    except (PrecogError, OSError):
        raise
    except Exception as error:  # papers are written in endless ways
        raise InputError(f"{name}: it could not be read ({first_line(error)}); try another of its formats") from None


def _excerpt(paper: "Paper", name: str, report: Callable[[str], None], whole: str | None = None) -> str:
    """Return the part of a paper that describes its task. `whole` is returned as written if no part is left out."""
    from precog.forecasting.documents.excerpt import excerpt_of

    excerpt = excerpt_of(paper)
    if whole is not None and excerpt.is_whole and len(whole) <= descriptions.MAX_CHARACTERS:
        return descriptions.check_description(whole, name)
    if excerpt.text.rstrip(".") == paper.title.rstrip("."):
        raise InputError(f"{name}: no part of it describes a task; write a few sentences on the task in a text file")
    report(f"{name} was read from {excerpt.origin} ({len(excerpt.text.split()):,} words)")
    return descriptions.check_description(excerpt.text, name)
