"""A LaTeX project as one text: its files put together, its comments dropped and its macros expanded."""

import posixpath
import re
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from precog.core.errors import InputError
from precog.corpus.papers.tex import Tex

MOST_CHARACTERS = 8_000_000
_DEEPEST_MACRO, _DEEPEST_INPUT, _MOST_INPUTS, _MOST_EXPANSIONS = 25, 12, 5000, 300_000
_COMMENT = re.compile(r"(\\.)|%[^\n]*(?:\n[ \t]*(?!\n))?")
_INPUT = re.compile(
    r"\\(?:input|include|subfile|expandableinput)(?![a-zA-Z])\s*(?:\{([^{}]{1,300})\}|([\w./-]{1,300}))"
)
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand)\*?\s*\{?\s*\\([a-zA-Z@]+)\s*\}?"
    r"|\\[gex]?def\s*\\([a-zA-Z@]+)((?:\s*#\d){0,9})\s*(?=\{)"
)
_COMMAND = re.compile(r"\\([a-zA-Z@]+)|\\.", re.DOTALL)
_UNREAD = "comment|verbatim|Verbatim|lstlisting|minted|tikzpicture|filecontents"
_STANDARD = re.compile(
    r"(?:sub)*(?:section|paragraph)|cite\w*|caption|label|title|author|and|url|item|ref|\w*rule|hline"
)


class _Macro(NamedTuple):
    arguments: int
    default: str | None
    body: str


def _uncommented(text: str) -> str:
    tex, pieces, place = Tex(_COMMENT.sub(lambda found: found[1] or "", text)), [], 0
    for environment in tex.environments(_UNREAD):
        pieces.append(tex.text[place : environment.start])
        place = environment.end
    text = "".join([*pieces, tex.text[place:]])
    first, *rest = re.split(r"\\iffalse(?![a-zA-Z])", text)
    return first + "".join(re.split(r"\\(?:fi|else)(?![a-zA-Z])", part, maxsplit=1)[-1] for part in rest)


def whole_source(files: Mapping[str, str], main: str | None, name: str, warnings: list[str]) -> str:
    """Without a `main`, it is the file that begins a document and, with its inputs, is longest."""
    texts: dict[str, str] = {}
    inputs = size = 0

    def joined(path: str, root: str, within: tuple[str, ...], missing: list[str]) -> str:
        nonlocal inputs, size
        if path not in texts:
            texts[path] = _uncommented(files[path])
        inputs, size = inputs + 1, size + len(texts[path])
        if path in within or len(within) > _DEEPEST_INPUT or inputs > _MOST_INPUTS or size > 4 * MOST_CHARACTERS:
            raise InputError(f"{name}: \\input never ends, at {path}; remove the loop")

        def inserted(found: re.Match[str]) -> str:
            wanted = (found[1] or found[2]).strip()
            folders = (root, posixpath.dirname(path))
            tried = (posixpath.normpath(posixpath.join(f, wanted + end)) for f in folders for end in (".tex", ""))
            if target := next((target for target in tried if target in files), None):
                return joined(target, root, (*within, path), missing)
            missing.append(wanted)
            return ""

        return _INPUT.sub(inserted, texts[path])

    sources = [path for path in files if path.lower().endswith(".tex")] if main is None else [main]
    begun = [path for path in sources if "\\begin{document}" in _uncommented(files[path])] or sources
    if not begun:
        raise InputError(f"{name}: it holds no .tex, .html or .pdf file; name a paper")
    missing: dict[str, list[str]] = {path: [] for path in begun}
    whole = {path: joined(path, posixpath.dirname(path), (), missing[path]) for path in begun}
    chosen = max(whole, key=lambda path: len(whole[path]))
    if absent := missing[chosen]:
        warnings.append(f"{name}: {len(absent)} \\input files are not among its own, such as {absent[0]}")
    return _expanded(whole[chosen], name)


def _without_definitions(text: str) -> tuple[str, dict[str, _Macro]]:
    tex, macros = Tex(text), {}

    def defined(found: re.Match[str]) -> tuple[str, int]:
        count, end = tex.option(found.end())
        default, end = tex.option(end)
        body, end = tex.argument(end)
        name, arguments = found[1] or found[2], int(count) if count and count in "0123456789" else 0
        # A body with conditions or inner commands can't be followed without running it.
        if not _STANDARD.fullmatch(name):
            body = f"#{arguments}" * bool(arguments) if re.search(r"\\if|\\@|\\futurelet", body) else body
            macros[name] = _Macro(min(arguments, 9) or (found[3] or "").count("#"), default, body)
        return "", end

    return tex.rewritten(_DEFINITION, defined), macros


def _expanded(text: str, name: str) -> str:
    text, macros = _without_definitions(text)
    expansions, size, last = 0, len(text), ""

    def expand(tex: Tex, found: re.Match[str]) -> tuple[str, int]:
        nonlocal expansions, size, last
        if (macro := macros.get(found[1] or "")) is None:
            return found[0], found.end()
        given, end = [], found.end()
        if macro.default is not None:
            option, end = tex.option(end)
            given.append(macro.default if option is None else option)
        while len(given) < macro.arguments:
            argument, end = tex.argument(end)
            given.append(argument)
        expansions, last = expansions + 1, found[1]
        size += len(macro.body) + macro.body.count("#") * max(map(len, given), default=0)
        if expansions > _MOST_EXPANSIONS or size > MOST_CHARACTERS:
            raise _endless(name, last)
        body = re.sub(r"#([1-9])", lambda place: "".join(given[int(place[1]) - 1 : int(place[1])]), macro.body)
        return body + " " * bool(re.search(r"\\[a-zA-Z]+$", body[-40:]) and tex.text[end : end + 1].isalpha()), end

    if size > MOST_CHARACTERS:
        raise InputError(f"{name}: more than {MOST_CHARACTERS:,} characters of LaTeX; name a single paper")
    for _ in range(_DEEPEST_MACRO):
        before, tex = expansions, Tex(text)
        text = tex.rewritten(_COMMAND, partial(expand, tex))
        if expansions == before:
            return text
    raise _endless(name, last)


def _endless(name: str, macro: str) -> InputError:
    return InputError(f"{name}: the macro \\{macro} never ends; mend its definition, or read the PDF")
