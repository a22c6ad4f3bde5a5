"""A LaTeX project as one text: its files put together, its comments dropped and its macros expanded."""

import posixpath
import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from precog.core.errors import InputError
from precog.corpus.papers.formats.macros import MOST_CHARACTERS, Expander
from precog.corpus.papers.formats.tex import Tex

_MOST_CANDIDATES = 6
_COMMENT = re.compile(r"(\\(?:url|href)\{[^{}\s]{0,500}\}|\\.)|%[^\n]*(?:\n[ \t]*(?!\n))?")
_UNREAD = "comment|verbatim|Verbatim|lstlisting|minted|tikzpicture|filecontents"
_TEMPLATE = re.compile(
    r"(?i)\\(?:icml)?title\{[^{}]{0,80}(?:formatting|instructions for|template|author guidelines|rebuttal"
    r"|supplementary)"
)


class _Candidate(NamedTuple):
    text: str
    missing: list[str]

    @property
    def merit(self) -> tuple[bool, int]:
        return not _TEMPLATE.search(self.text), len(self.text)


def _uncommented(text: str) -> str:
    text = _COMMENT.sub(lambda found: found[1] or "", text)
    text = Tex(text).cut_out(_UNREAD, lambda _: "").split("\\endinput")[0]
    first, *rest = re.split(r"\\iffalse(?![a-zA-Z])", re.sub(r"\\let ?\\[a-zA-Z@]{1,40}[ =]{0,3}\\iffalse", "", text))
    return first + "".join(re.split(r"\\(?:fi|else)(?![a-zA-Z])", part, maxsplit=1)[-1] for part in rest)


def whole_source(files: Mapping[str, str], main: str | None, name: str, warnings: list[str]) -> str:
    """Without a `main`, it is the longest document that isn't a conference's template."""

    @cache
    def text_of(path: str) -> str:
        if len(text := files[path]) > MOST_CHARACTERS:
            raise InputError(f"{name}: {path} has more than {MOST_CHARACTERS:,} characters; name a single paper")
        return _uncommented(text)

    def candidate(path: str) -> _Candidate:
        folders, missing = [posixpath.dirname(path)], list[str]()

        def read(wanted: str) -> str:
            tried = (posixpath.normpath(posixpath.join(f, wanted[:300] + end)) for f in folders for end in (".tex", ""))
            if (target := next((target for target in tried if target in files), None)) is None:
                missing.append(wanted[:80])
                return ""
            if (folder := posixpath.dirname(target)) not in folders:
                folders.append(folder)
            # A file that can be typeset by itself brings only its body.
            return text_of(target).split("\\begin{document}", 1)[-1].split("\\end{document}")[0]

        return _Candidate(Expander(name, read).expand(text_of(path)), missing)

    sources = [path for path in files if path.lower().endswith(".tex")] if main is None else [main]
    begun = [path for path in sources if "\\begin{document}" in text_of(path)] or sources
    if not begun:
        raise InputError(f"{name}: it holds no .tex, .html or .pdf file; name a paper")
    # A main file may be little more than a list of others.
    begun.sort(
        key=lambda path: -len(text_of(path)) - 5000 * len(re.findall(r"\\(?:input|include|subfile)\b", text_of(path)))
    )
    candidates, errors = [], []
    for path in begun[:_MOST_CANDIDATES]:
        try:
            candidates.append(candidate(path))
        except InputError as error:
            if path == begun[0]:
                raise
            errors.append(str(error))
    chosen = max(candidates, key=lambda found: found.merit)
    if chosen.missing:
        errors.append(f"{name}: {len(chosen.missing)} \\input files are not among its own, such as {chosen.missing[0]}")
    warnings += errors
    return chosen.text
