"""Read a paper's LaTeX."""

import bisect
import itertools
import re
from collections.abc import Mapping

from precog.core.errors import InputError
from precog.corpus.papers.formats.latex_source import document_body, whole_source
from precog.corpus.papers.formats.tex import Command, Environment, Tex, plain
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
_LONGEST_REFERENCE = 1500
_ROW_END = r"\\\\\*?(?:\s*\[[^\]]{0,20}\])?|\\tabularnewline"
_FULL_RULE = re.compile(r"\\(?:hline|midrule|toprule|Xhline|specialrule|hdashline)(?![a-zA-Z])")
_RULE_TRIM = re.compile(
    r"(\\cmidrule|\\(?:top|mid|bottom)rule|\\addlinespace|\\hdashline)(?:\[[^\]]{0,40}\])?(?:\s{0,9}\([^)]{0,20}\))?"
)
_HEADING = re.compile(r"\\((?:sub)*section|(?:sub)?paragraph)(?![a-zA-Z])\*?")
_SPANNING = re.compile(r"\\multi(column|row)(?:cell)?\s*(?:\[\w\])?\s*(?:\{\s*(-?\d{1,3})[^}]{0,9}\}|(\d))")


def read_latex(files: Mapping[str, str], main: str | None, name: str) -> Paper:
    """Read a paper from its LaTeX files, by path. `main` is the main file if it is known, and `name` is for
    messages.
    """
    warnings: list[str] = []
    tex = Tex(whole_source(files, main, name, warnings))

    def first(names: str) -> str:
        return next((argument for _, argument in tex.commands(names)), "")

    abstract = next((tex.text[found.body] for found in tex.environments("abstract")), "") or first("abstract")
    body = Tex(document_body(tex.text))
    bibliography = tex.text
    for path in files:
        try:
            bibliography += files[path] if path.endswith((".bbl", ".bib")) else ""
        except InputError as error:
            warnings.append(f"a bibliography was left out: {error}")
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
    """Return the entries of a typeset bibliography or a BibTeX file, by key."""
    parts = re.split(r"\\bibitem\s*(?:\[[^\]]{0,2000}\])?\s*\{([^{}]{1,200})\}|\n@\w+\s*\{([^,\s]{1,200}),", text)
    entries = zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    return {(item_key or bibtex_key).strip(): entry[:_LONGEST_REFERENCE] for item_key, bibtex_key, entry in entries}


def _paragraphs(body: Tex) -> list[Passage]:
    tex = Tex(body.cut_out(_NO_PROSE, lambda _: " "))

    def marked(found: re.Match[str]) -> tuple[str, int]:
        """Make a heading a paragraph that begins with a control character and its level."""
        (title,), end = tex.arguments(found.end(), 1)
        level = 2 if "paragraph" in found[1] else min(found[1].count("sub"), 1)
        return f"\n\n\1{level}{' '.join(title.split())}\n\n", end

    paragraphs = []
    headings: list[str] = []
    for part in map(str.strip, re.split(r"\n\s*\n", tex.rewritten(_HEADING, marked))):
        if re.match(r"\x01\d", part):
            headings = [*headings[: int(part[1])], plain(part[2:])]
        elif text := plain(part):
            paragraphs.append(Passage(" / ".join(headings), text))
    return paragraphs


def _tables(body: Tex) -> list[Table]:
    floats = body.outermost(_FLOATS)
    subfloats = body.outermost("subtable|subfigure")
    sections = list(body.commands("(?:sub)*section"))
    captions = list(body.commands(r"caption(?:of\s?\{\w+\})?"))
    labels = list(body.commands("label"))
    # LaTeX numbers the tables by these captions.
    numbered = [
        caption
        for caption in captions
        if _is_table_caption(body, caption.place, _holder(floats, caption.place))
        and not _holder(subfloats, caption.place)
    ]
    tables: list[Table] = []
    for tabular in body.environments(_TABULARS):
        rows, ruled = _rows(Tex(body.text[tabular.body]), tabular.name)
        if len(rows) < 2 or max(map(len, rows)) < 2 or len(tables) > MOST_TABLES:
            continue
        section = next((plain(heading.argument) for heading in sections[::-1] if heading.place <= tabular.start), "")
        table = Table(f"a table in {section or 'the text'}", "", grid_of(rows, has_fillers=True), "", section, ruled)
        tables.append(table)
        holder = _holder(floats, tabular.start) or tabular
        own = [caption for caption in captions if holder.start <= caption.place < holder.end]
        if not own:
            continue
        caption = _nearest_caption(body, own, holder, tabular)
        table.label = next((label.argument for label in labels if caption.place <= label.place < holder.end), "")
        text = caption.argument
        # A subtable takes the number of its whole float, and that caption too.
        of_float = next((other for other in own if other in numbered), None)
        if of_float and _holder(subfloats, caption.place):
            text = f"{text}. {of_float.argument}"
            caption = of_float
        table.caption = plain(text)
        if caption in numbered:
            table.name = f"Table {numbered.index(caption) + 1}"
    return tables


def _nearest_caption(body: Tex, captions: list[Command], holder: Environment, tabular: Environment) -> Command:
    """Choose among a float's captions, which are all above their tables or all below."""
    are_below = re.search(rf"\\begin\{{(?:{_TABULARS})", body.text[holder.start + 1 : captions[0].place])
    before = [caption for caption in reversed(captions) if caption.place < tabular.start]
    after = [caption for caption in captions if caption.place >= tabular.start]
    return (after + before if are_below else before + after)[0]


def _is_table_caption(body: Tex, place: int, holder: Environment | None) -> bool:
    if stated := re.match(r"\\captionof\s*\{(\w+)", body.text[place : place + 30]):
        return stated[1] == "table"
    return holder is not None and "tab" in holder.name


def _holder(floats: list[Environment], place: int) -> Environment | None:
    """Return the environment that holds this place, if any does."""
    index = bisect.bisect(floats, place, key=lambda found: found.start) - 1
    return floats[index] if index >= 0 and place < floats[index].end else None


def _content(tex: Tex, name: str) -> str:
    """Return what follows a tabular's width and column types."""
    has_width = name in ("tabular*", "tabularx", "tabulary", "xltabular", "NiceTabular*")
    _, start = tex.arguments(0, 2 if has_width else 1)
    return tex.text[start:]


def _rows(tex: Tex, name: str) -> tuple[list[list[Span]], set[int]]:
    """Return the rows of a tabular, and the numbers of those that have a line above them."""

    def stacked(inner: Environment) -> str:
        """Keep the text of a one-column tabular, which only stacks a cell's lines. A wider one is read by itself."""
        lines = _content(Tex(tex.text[inner.body]), inner.name)
        return "{" + lines + "}" if len(Tex(lines).split("&")) == 1 else ""

    content = _RULE_TRIM.sub(r"\1", _content(Tex(tex.cut_out(_TABULARS, stacked)), name))
    rows: list[list[Span]] = []
    ruled: set[int] = set()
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
    """Return a cell's text. A change of type is all that parts a score from its deviation in `85.1{\\tiny 0.4}`."""
    for change in itertools.islice(_CHANGE_OF_TYPE.finditer(cell), _MOST_CHANGES_OF_TYPE):
        if text := with_deviation(plain(cell[: change.start()]), plain(cell[change.start() :])):
            return text
    return plain(cell)
