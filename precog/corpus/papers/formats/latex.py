"""Read a paper's LaTeX."""

import bisect
import itertools
import re
from collections.abc import Mapping

from precog.corpus.papers.formats.latex_source import whole_source
from precog.corpus.papers.formats.tex import Environment, Tex, plain
from precog.corpus.papers.paper import MOST_TABLES, Paper, Passage, Span, Table, grid_of
from precog.corpus.papers.tables.values import with_deviation

_TABULARS = "tabular|tabularx|tabulary|longtable|xltabular|NiceTabular|tblr|supertabular|tabu"
_FLOATS = "table|wraptable|sidewaystable|figure|wrapfigure|longtable|xltabular"
_NO_PROSE = f"{_FLOATS}|{_TABULARS}|abstract|equation|align|gather|algorithm|thebibliography|tcolorbox|promptbox"
_CHANGE_OF_TYPE = re.compile(
    r"\\(?:tiny|scriptsize|footnotesize|small|smaller|textsmaller|(?:script){1,2}style|fontsize|scalebox|(?:text)?color)"
    r"(?![a-zA-Z])"
)
_MOST_CHANGES_OF_TYPE = 6
_ROW_END = r"\\\\\*?(?:\s*\[[^\]]{0,20}\])?|\\tabularnewline"
_FULL_RULE = re.compile(r"\\(?:hline|midrule|toprule|Xhline|specialrule|hdashline)(?![a-zA-Z])")
_RULE_TRIM = re.compile(
    r"(\\cmidrule|\\(?:top|mid|bottom)rule|\\addlinespace|\\hdashline)(?:\[[^\]]{0,40}\])?(?:\s{0,9}\([^)]{0,20}\))?"
)
_HEADING = re.compile(r"\\((?:sub)*section|(?:sub)?paragraph)(?![a-zA-Z])\*?")
_SPANNING = re.compile(r"\\multi(column|row)(?:cell)?\s*(?:\[\w\])?\s*(?:\{\s*(-?\d{1,3})[^}]{0,9}\}|(\d))")


def read_latex(files: Mapping[str, str], main: str | None, name: str) -> Paper:
    warnings: list[str] = []
    tex = Tex(whole_source(files, main, name, warnings))

    def first(names: str) -> str:
        return next((argument for _, argument in tex.commands(names)), "")

    abstract = next((tex.text[found.body] for found in tex.environments("abstract")), "") or first("abstract")
    body = Tex(tex.text.split("\\begin{document}", 1)[-1].split("\\end{document}")[0])
    bibliography = "".join([tex.text, *(files[path] for path in files if path.endswith((".bbl", ".bib")))])
    return Paper(
        title=plain(first("title|icmltitle")),
        abstract=plain(abstract),
        authors=" ".join(plain(argument) for _, argument in tex.commands("author|icmlauthor")),
        paragraphs=_paragraphs(body),
        tables=_tables(body),
        references=_references(bibliography),
        warnings=warnings,
    )


def _references(text: str) -> dict[str, str]:
    parts = re.split(r"\\bibitem\s*(?:\[[^\]]{0,2000}\])?\s*\{([^{}]{1,200})\}|\n@\w+\s*\{([^,\s]{1,200}),", text)
    return {(a or b).strip(): entry[:1500] for a, b, entry in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)}


def _paragraphs(body: Tex) -> list[Passage]:
    tex = Tex(body.cut_out(_NO_PROSE, lambda _: " "))

    def marked(found: re.Match[str]) -> tuple[str, int]:
        (title,), end = tex.arguments(found.end(), 1)
        level = 2 if "paragraph" in found[1] else min(found[1].count("sub"), 1)
        return f"\n\n\1{level}{' '.join(title.split())}\n\n", end

    paragraphs, headings = [], list[str]()
    for part in re.split(r"\n\s*\n", tex.rewritten(_HEADING, marked)):
        if re.match(r"\x01\d", part := part.strip()):
            headings = [*headings[: int(part[1])], plain(part[2:])]
        elif text := plain(part):
            paragraphs.append(Passage(" / ".join(headings), text))
    return paragraphs


def _tables(body: Tex) -> list[Table]:
    floats = body.outermost(_FLOATS)
    sections = [(0, ""), *body.commands("(?:sub)*section")]
    captions, labels = list(body.commands(r"caption(?:of\s?\{\w+\})?")), list(body.commands("label"))
    parts = body.outermost("subtable|subfigure")
    counted = [p for p, _ in captions if _is_table_caption(body, p, _holder(floats, p)) and not _holder(parts, p)]
    tables: list[Table] = []
    for tabular in body.environments(_TABULARS):
        rows, ruled = _rows(Tex(body.text[tabular.body]), tabular.name)
        if len(rows) < 2 or max(map(len, rows)) < 2 or len(tables) > MOST_TABLES:
            continue
        holder = _holder(floats, tabular.start) or tabular
        own = [caption for caption in captions if holder.start <= caption[0] < holder.end]
        # A float's captions are all above their tables, or all below.
        above = bool(own) and not re.search(rf"\\begin\{{(?:{_TABULARS})", body.text[holder.start + 1 : own[0][0]])
        before, after = [c for c in own if c[0] < tabular.start], [c for c in own if c[0] >= tabular.start]
        place, caption = next(iter(before[::-1] + after if above else after + before[::-1]), (-1, ""))
        near = [text for p, text in labels if place <= p < holder.end and place >= 0]
        if (
            place not in counted
            and (whole := next((c for c in own if c[0] in counted), None))
            and _holder(parts, place)
        ):
            place, caption = whole[0], f"{caption}. {whole[1]}"
        section = plain(sections[bisect.bisect(sections, tabular.start, key=lambda pair: pair[0]) - 1][1])
        name = f"Table {counted.index(place) + 1}" if place in counted else f"a table in {section or 'the text'}"
        tables.append(Table(name, plain(caption), grid_of(rows, True), next(iter(near), ""), section, ruled))
    return tables


def _is_table_caption(body: Tex, place: int, holder: Environment | None) -> bool:
    if stated := re.match(r"\\captionof\s*\{(\w+)", body.text[place : place + 30]):
        return stated[1] == "table"
    return holder is not None and "tab" in holder.name


def _holder(floats: list[Environment], place: int) -> Environment | None:
    index = bisect.bisect(floats, place, key=lambda found: found.start) - 1
    return floats[index] if index >= 0 and place < floats[index].end else None


def _content(tex: Tex, name: str) -> str:
    """What follows a tabular's width and column types."""
    with_width = name in ("tabular*", "tabularx", "tabulary", "xltabular", "NiceTabular*")
    return tex.text[tex.arguments(0, 1 + with_width)[1] :]


def _rows(tex: Tex, name: str) -> tuple[list[list[Span]], set[int]]:
    def stacked(inner: Environment) -> str:
        """A tabular of one column only stacks the lines of a cell. A wider one is read by itself."""
        lines = _content(Tex(tex.text[inner.body]), inner.name)
        return "{" + lines + "}" if len(Tex(lines).split("&")) == 1 else ""

    content = _RULE_TRIM.sub(r"\1", _content(Tex(tex.cut_out(_TABULARS, stacked)), name))
    rows, ruled = list[list[Span]](), set[int]()
    for line in Tex(content).split(_ROW_END):
        if _FULL_RULE.search(line):
            ruled.add(len(rows))
        row = [_span(cell) for cell in Tex(line).split("&")]
        if "\\caption" not in line and (len(row) > 1 or row[0].text):
            rows.append(row)
    return rows, ruled


def _span(cell: str) -> Span:
    counts = {kind: int(braced or bare) for kind, braced, bare in _SPANNING.findall(cell)}
    return Span(_cell_text(cell), counts.get("column", 1), counts.get("row", 1))


def _cell_text(cell: str) -> str:
    """A change of type is all that parts a score from its deviation in `85.1{\\tiny 0.4}`."""
    for change in itertools.islice(_CHANGE_OF_TYPE.finditer(cell), _MOST_CHANGES_OF_TYPE):
        if text := with_deviation(plain(cell[: change.start()]), plain(cell[change.start() :])):
            return text
    return plain(cell)
