"""Expand a paper's own macros and environments, in the order in which they are defined."""

import re
from collections.abc import Callable
from typing import NamedTuple

from precog.core.errors import InputError
from precog.corpus.papers.formats.tex import Tex

MOST_CHARACTERS = 8_000_000
_DEEPEST, _MOST_EXPANSIONS = 40, 200_000
_COMMAND = re.compile(r"\\([a-zA-Z]+)\*?|\\.", re.DOTALL)
_PARAMETERS = re.compile(r"[^{}\n]{0,80}(?=\{)")
_COMMAND_MAKERS = {"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "NewDocumentCommand"}
_INPUTS = {"input", "include", "subfile", "expandableinput", "import", "subimport"}
_BARE_FILE = re.compile(r" {1,4}([\w./-]{1,300})")
# The reader knows these, and a paper that restyles them means the same by them.
_STANDARD = re.compile(
    r"(?:sub)*(?:section|paragraph)|cite\w*|caption|label|title|author|and|url|item|ref|\w*rule|hline|begin|end"
    r"|(?:end)?(?:abstract|table\*?|figure\*?|tabular|thebibliography)"
)
_PROGRAM = re.compile(r"\\if|\\[a-zA-Z]*@[a-zA-Z]|\\futurelet|\\pgfmath")


class _Macro(NamedTuple):
    body: str
    delimiters: tuple[str, ...] = ()
    """For each argument, the text that ends it, if any does."""
    default: str | None = None
    opening: str = ""


class Expander:
    """`read` gives the text of a file that is put in."""

    def __init__(self, name: str, read: Callable[[str], str]) -> None:
        self._name, self._read = name, read
        self._macros: dict[str, _Macro] = {}
        self._expansions = self._size = 0

    def expand(self, text: str, within: str = "input", depth: int = 0) -> str:
        self._expansions, self._size = self._expansions + 1, self._size + len(text)
        if depth > _DEEPEST or self._expansions > _MOST_EXPANSIONS or (depth and self._size > 2 * MOST_CHARACTERS):
            raise self._endless(within)
        tex = Tex(text)
        return tex.rewritten(_COMMAND, lambda found: self._command(tex, found, depth + 1))

    def _endless(self, macro: str) -> InputError:
        return InputError(f"{self._name}: the macro \\{macro} never ends; mend it, or read the PDF")

    def _command(self, tex: Tex, found: re.Match[str], depth: int) -> tuple[str, int]:
        name, end = found[1] or "", found.end()
        if name in _COMMAND_MAKERS or name in ("newenvironment", "renewenvironment"):
            return "", self._new_command(tex, name, end)
        if name in ("def", "gdef", "edef", "xdef", "let"):
            return "", self._primitive(tex, name, end, depth)
        if name in _INPUTS:
            bare = _BARE_FILE.match(tex.text, end)
            parts, end = ([bare[1]], bare.end()) if bare else tex.arguments(end, 1 + name.endswith("import"))
            return self.expand(self._read(self.expand("/".join(parts), name, depth).strip()), name, depth), end
        if name in ("begin", "end"):
            environment, after = tex.argument(end)
            name, end = (key, after) if (key := f"{name} {environment}") in self._macros else (name, end)
        # A macro that is only another's name takes that one's arguments.
        for _ in range(_DEEPEST):
            macro = self._macros.get(name)
            if macro is None or macro.delimiters or macro.body[1:] not in self._macros:
                break
            name = macro.body[1:]
        if macro is None:
            return found[0], found.end()
        given, end = self._arguments(tex, macro, end)
        if len(macro.body) + macro.body.count("#") * max(map(len, given), default=0) > MOST_CHARACTERS:
            raise self._endless(name)  # before a text of that size is built
        body = re.sub(r"##|#([1-9])", lambda p: "".join(given[int(p[1]) - 1 : int(p[1])]) if p[1] else "#", macro.body)
        text = self.expand(body, name, depth)
        return text + " " * bool(re.search(r"\\[a-zA-Z]+$", text[-40:]) and tex.text[end : end + 1].isalpha()), end

    def _arguments(self, tex: Tex, macro: _Macro, end: int) -> tuple[list[str], int]:
        given = []
        if macro.default is not None:
            option, end = tex.option(end)
            given.append(macro.default if option is None else option)
        end += len(macro.opening) * tex.text.startswith(macro.opening, end)
        for delimiter in macro.delimiters[len(given) :]:
            if delimiter and (stop := tex.text.find(delimiter, end, end + 500)) >= 0:
                argument, end = tex.text[end:stop], stop + len(delimiter)
            else:
                argument, end = tex.argument(end)
            given.append(argument)
        return given, end

    def _define(self, name: str, macro: _Macro) -> None:
        if _STANDARD.fullmatch(name.removeprefix("begin ").replace("end ", "end")):
            return
        # A body that computes can't be followed without running it, but it nearly always prints its arguments.
        if _PROGRAM.search(macro.body):
            macro = macro._replace(body=" ".join(f"#{n + 1}" for n in range(len(macro.delimiters))))
        self._macros[name] = macro

    def _new_command(self, tex: Tex, maker: str, end: int) -> int:
        name, end = tex.argument(end)
        if maker == "NewDocumentCommand":
            kinds, end = tex.argument(end)
            kinds = re.sub(r"\{[^{}]*\}|[\s+!]", "", kinds[:200])
            count, default = len(kinds), "" if kinds[:1] in ("o", "O") else None
        else:
            stated, end = tex.option(end)
            default, end = tex.option(end)
            count = int(stated) if re.fullmatch("[0-9]", stated or "") and stated else 0
        body, end = tex.argument(end)
        macro, name = _Macro(body, ("",) * min(count, 9), default), name.strip().removeprefix("\\")
        if maker.endswith("environment"):
            closing, end = tex.argument(end)
            self._define(f"begin {name}", macro)
            self._define(f"end {name}", _Macro(closing))
        elif maker != "providecommand" or name not in self._macros:
            self._define(name, macro)
        return end

    def _primitive(self, tex: Tex, maker: str, end: int, depth: int) -> int:
        name, end = tex.argument(end)
        if maker == "let":
            other, end = tex.argument(end + tex.text.startswith("=", end))
            if name[1:] and other[1:] in self._macros:
                self._define(name[1:], self._macros[other[1:]])
        elif parameters := _PARAMETERS.match(tex.text, end):
            opening, *delimiters = (part.strip() for part in re.split(r"#\d", parameters[0]))
            body, end = tex.argument(parameters.end())
            body = self.expand(body, name[1:], depth) if maker in ("edef", "xdef") else body
            self._define(name[1:], _Macro(body, tuple(delimiters[:9]), None, opening))
        return end
