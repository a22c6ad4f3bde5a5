"""Papers by name: files, folders and arXiv ids."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from precog.core.errors import InputError, PrecogError, first_line
from precog.core.parsing.arxiv_ids import arxiv_id
from precog.corpus.arxiv.client import Arxiv, Refused
from precog.corpus.arxiv.feeds import Listed
from precog.corpus.papers.extraction import Extraction, extract
from precog.corpus.papers.formats.opening import SUFFIXES, open_paper, paper_in
from precog.retrieval.index import Index

if TYPE_CHECKING:
    from precog.corpus.papers.assistant import Assistant


_PART = re.compile(r"(?i)(?:src|source|tex|latex|fig\w*|tab\w*|sec\w*|template|style|append\w*)s?$")


def papers_under(folder: Path) -> list[Path]:
    """Each file or folder in it that holds a paper."""

    def is_paper(path: Path) -> bool:
        return path.is_file() and path.suffix.lower() in SUFFIXES

    children = sorted(child for child in folder.iterdir() if not child.name.startswith("."))
    return [child for child in children if is_paper(child) or (child.is_dir() and any(map(is_paper, child.rglob("*"))))]


def each_paper(names: Sequence[str]) -> list[str]:
    """A folder without LaTeX or a `meta.json` of its own may hold several papers."""
    found: list[str] = []
    for name in names:
        folder = Path(name)
        is_shelf = folder.is_dir() and not (folder / "meta.json").exists() and not any(folder.glob("*.tex"))
        papers = papers_under(folder) if is_shelf else []
        whole = [
            p
            for p in papers
            if p.is_file()
            or arxiv_id(p.name)
            or any(p.glob("meta.json"))
            or (any(p.glob("*.tex")) and not _PART.match(p.name))
        ]
        found += (
            map(str, papers) if len({p.name.rpartition(".")[0] if p.is_file() else p for p in whole}) > 1 else [name]
        )
    return found


@contextmanager
def _blamed(name: str) -> Iterator[None]:
    """Papers are written in endless ways, and one that trips the reader mustn't end a batch."""
    try:
        yield
    except (PrecogError, OSError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {first_line(error)}"
        raise InputError(f"{name}: it could not be read ({cause}); try another of its formats") from None


class PaperLoader:
    """arXiv is asked only about papers that were named by their id, and about those that they cite. Close it."""

    def __init__(self, report: Callable[[str], None], assistant: "Assistant | None" = None) -> None:
        self._report, self._assistant, self._index = report, assistant, Index()
        self._cited: dict[str, str | None] = {}

    @cached_property
    def arxiv(self) -> Arxiv:
        return Arxiv(self._report)

    def close(self) -> None:
        if "arxiv" in vars(self):
            self.arxiv.close()

    def named(self, name: str) -> Extraction:
        if Path(name).exists() or (paper_id := arxiv_id(name, versioned=True)) is None:
            return self.local(Path(name))
        if (listed := self.arxiv.find(paper_id)) is None:
            raise InputError(f"{name}: arXiv has no such paper, and there is no such file; check the id")
        return self.listed(listed, paper_id)

    def local(self, path: Path) -> Extraction:
        with _blamed(str(path)):
            return extract(open_paper(path), self._index.abstract_of, self._assistant)

    def listed(self, listed: Listed, version: str | None = None) -> Extraction:
        """By default the first version, which its date belongs to."""
        content = self.arxiv.source([version] if version else [f"{listed.id}v1"] * listed.revised + [listed.id])
        with _blamed(listed.id):
            paper = paper_in(content, listed.id)
            paper.id, paper.date, paper.title = listed.id, listed.published, listed.title
            paper.abstract, paper.authors = paper.abstract or listed.abstract, f"{paper.authors} {listed.authors}"
            return extract(paper, self._indexed_or_on_arxiv, self._assistant)

    def _indexed_or_on_arxiv(self, name: str, paper_id: str | None, before: date | None) -> str | None:
        if (abstract := self._index.abstract_of(name, paper_id, before)) or paper_id is None:
            return abstract
        if paper_id not in self._cited:
            self._cited[paper_id] = None
            with suppress(Refused):  # a bibliography may hold an id that is none
                listed = self.arxiv.find(paper_id)
                self._cited[paper_id] = listed.abstract if listed else None
        return self._cited[paper_id]
