"""Open a paper, whatever its format. The first bytes tell that more surely than a name does."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from precog.core.errors import InputError, first_line, missing_extra
from precog.core.io import files
from precog.core.parsing.arxiv_ids import arxiv_id, month_of
from precog.core.parsing.dates import parse_date
from precog.corpus.papers.formats import archives
from precog.corpus.papers.formats.latex import read_latex
from precog.corpus.papers.paper import Paper

SUFFIXES = (".tex", ".gz", ".tgz", ".tar", ".html", ".htm", ".pdf")
_HTML = re.compile(r"(?i)<(?:!doctype html|html|head|body|table|article)\b")


class _Texts(Mapping[str, str]):
    def __init__(self, contents: Mapping[str, bytes], only: str | None = None) -> None:
        self._contents, self._only = contents, only

    def __contains__(self, key: object) -> bool:
        return key in self._contents

    def __getitem__(self, key: str) -> str:
        return _decoded(self._contents[key])

    def __iter__(self) -> Iterator[str]:
        """Beside a single file, only its own bibliography is looked for."""
        own = [self._only, str(Path(self._only).with_suffix(".bbl"))] if self._only else self._contents
        return (key for key in own if key in self._contents)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _decoded(content: bytes) -> str:
    """One stray byte in a comment shouldn't cost a paper."""
    try:
        return files.decode(content, "")
    except InputError:
        return content.decode("utf-8", "replace").replace("\0", "").replace("\r\n", "\n")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        import pylatexenc  # noqa: F401 (every format but PDF needs it, and only later)

        yield
    except ModuleNotFoundError:
        raise missing_extra("reading a paper", "papers") from None
    except RecursionError:
        raise InputError(f"{name}: it is nested too deeply to read; try another of its formats") from None


def paper_in(content: bytes, name: str) -> Paper:
    with _reading(name):
        content = archives.gunzipped(content, name) if content.startswith(b"\x1f\x8b") else content
        if archives.is_tar(content):
            return _paper_among(archives.files_in_tar(content, name), name)
        if b"%PDF-" in content[:1024]:
            from precog.corpus.papers.formats.pdf import read_pdf

            return read_pdf(content, name)
        text = "" if content.startswith((b"PK\x03\x04", b"%!PS")) else _decoded(content)
        if _HTML.search(text[:2000]):
            from precog.corpus.papers.formats.html import read_html

            return read_html(text, name)
        if not re.search(r"\\(?:begin|input|section|documentclass)\b", text):
            raise InputError(f"{name}: this is not LaTeX, HTML or a PDF; name one of those, a .tar.gz or a folder")
        return read_latex({"paper.tex": text}, "paper.tex", name)


def _paper_among(contents: Mapping[str, bytes], name: str) -> Paper:
    """LaTeX says most, and a PDF least. Beside LaTeX, a PDF is usually a figure."""
    for suffixes in ((".html", ".htm"), (".pdf",)) if not any(p.lower().endswith(".tex") for p in contents) else ():
        if found := [path for path in contents if path.lower().endswith(suffixes)]:
            return paper_in(contents[min(found, key=lambda path: (path.count("/"), -len(contents[path])))], name)
    return read_latex(_Texts(contents), None, name)


def open_paper(path: Path) -> Paper:
    name = str(path)
    with _reading(name):
        if path.is_dir():
            paper = _paper_among(archives.Folder(path), name)
        elif path.suffix.lower() == ".tex" and path.is_file():
            real = path.resolve()
            paper = read_latex(_Texts(archives.Folder(real.parent), real.name), real.name, name)
        else:
            paper = paper_in(files.read_bytes(path, archives.MOST_BYTES, "name a single paper"), name)
    known = known_about(path)
    paper.id, paper.date, paper.title = known.id, known.date, known.title or paper.title
    return paper


def known_about(path: Path) -> Paper:
    """The id, date and title in a folder's `meta.json`. Failing that, an arXiv id in the name gives the month."""
    meta, facts = path / "meta.json", {}
    try:
        facts = dict(json.loads(files.read_text(meta))) if meta.is_file() else {}
        day = facts.get("date") or facts.get("published")
        dated = parse_date(str(day), first_day=len(str(day)) == 4) if day else None
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{meta}: cannot be read ({first_line(error)}); mend it, or remove it") from None
    stem = re.sub(r"(?i)^arxiv[-_]|(\.(?:tex|tar|gz|tgz|html?|pdf))+$", "", path.resolve().name)
    stated = str(facts.get("id") or "")
    found = arxiv_id(stated or stem.replace("_", "/"))
    return Paper(title=str(facts.get("title") or ""), id=found or stated or stem, date=dated or month_of(found))
