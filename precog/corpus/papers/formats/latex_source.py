"""Make one text of a LaTeX project, with its files put together, its comments dropped and its macros expanded."""

import posixpath
import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from precog.core.errors import InputError
from precog.corpus.papers.formats.macros import MOST_CHARACTERS, Expander
from precog.corpus.papers.formats.tex import Tex

_MOST_CANDIDATES = 6
# A main file may be little more than a list of others, so each that it puts in counts as this many characters.
_CHARACTERS_AN_INPUT = 5000
# The group holds what only looks like a comment: an escaped percent sign, or one in an address.
_COMMENT = re.compile(r"(\\(?:url|href)\{[^{}\s]{0,500}\}|\\.)|%[^\n]*(?:\n[ \t]*(?!\n))?")
_UNREAD = "comment|verbatim|Verbatim|lstlisting|minted|tikzpicture|filecontents"
_TEMPLATE = re.compile(
    r"(?i)\\(?:icml)?title\{[^{}]{0,80}(?:formatting|instructions for|template|author guidelines|rebuttal"
    r"|supplementary)"
)


class _Candidate(NamedTuple):
    """A file that may be the main one, expanded, and the files that it asked for in vain."""

    text: str
    missing: list[str]

    @property
    def merit(self) -> tuple[bool, int]:
        return not _TEMPLATE.search(self.text), len(self.text)


def document_body(text: str) -> str:
    """Return what stands in the `document` environment, or all of a text that has none."""
    return text.split("\\begin{document}", 1)[-1].split("\\end{document}")[0]


def _uncommented(text: str) -> str:
    """Drop comments, listings, drawings, and whatever `\\endinput` or `\\iffalse` turns off."""
    text = _COMMENT.sub(lambda found: found[1] or "", text)
    text = Tex(text).cut_out(_UNREAD, lambda _: "").split("\\endinput")[0]
    # After `\let\ifdraft`, an `\iffalse` opens nothing.
    text = re.sub(r"\\let ?\\[a-zA-Z@]{1,40}[ =]{0,3}\\iffalse", "", text)
    first, *rest = re.split(r"\\iffalse(?![a-zA-Z])", text)
    return first + "".join(re.split(r"\\(?:fi|else)(?![a-zA-Z])", part, maxsplit=1)[-1] for part in rest)


def whole_source(files: Mapping[str, str], main: str | None, name: str, warnings: list[str]) -> str:
    """Return the expanded text of the `main` file, and add to `warnings` what could not be read.

    Without a `main`, it is the longest document that isn't a conference's template.
    """

    @cache
    def text_of(path: str) -> str:
        text = files[path]
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"{name}: {path} has more than {MOST_CHARACTERS:,} characters; name a single paper")
        return _uncommented(text)

    def candidate(path: str) -> _Candidate:
        folders = [posixpath.dirname(path)]
        missing: list[str] = []

        def read(wanted: str) -> str:
            stems = [posixpath.join(folder, wanted[:300]) for folder in folders]
            tried = [posixpath.normpath(stem + suffix) for stem in stems for suffix in (".tex", "")]
            target = next((target for target in tried if target in files), None)
            if target is None:
                missing.append(wanted[:80])
                return ""
            folder = posixpath.dirname(target)
            if folder not in folders:
                folders.append(folder)
            # A file that can be typeset by itself brings only its body.
            return document_body(text_of(target))

        return _Candidate(Expander(name, read).expand(text_of(path)), missing)

    def likely_length(path: str) -> int:
        inputs = re.findall(r"\\(?:input|include|subfile)\b", text_of(path))
        return len(text_of(path)) + _CHARACTERS_AN_INPUT * len(inputs)

    sources = [path for path in files if path.lower().endswith(".tex")] if main is None else [main]
    documents = [path for path in sources if "\\begin{document}" in text_of(path)] or sources
    if not documents:
        raise InputError(f"{name}: it holds no .tex, .html, .pdf or .md file; name a paper")
    documents.sort(key=likely_length, reverse=True)
    candidates = []
    errors = []
    for path in documents[:_MOST_CANDIDATES]:
        try:
            candidates.append(candidate(path))
        except InputError as error:
            if path == documents[0]:
                raise
            errors.append(str(error))
    chosen = max(candidates, key=lambda found: found.merit)
    if chosen.missing:
        errors.append(f"{name}: {len(chosen.missing)} \\input files are not among its own, such as {chosen.missing[0]}")
    warnings += errors
    return chosen.text
