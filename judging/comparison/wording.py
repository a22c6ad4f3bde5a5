"""Show pass rates and comparisons as sentences and tables, alike in a terminal, a notebook and a page."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from precog.core.display.shown import Block, ShownTable
from precog.judging.comparison.results import PairedDifference, PassRate, VersionComparison

Line = TypeVar("Line")
Columns = Mapping[str, Callable[[Line], str]]
_LONGEST_HEADER = 32
_MOST_LINES = 200
_CANNOT_TELL = "can't tell"
TO_CORRECT = (
    "the labels that were given can't correct the judge, as too few are of these very responses or they are no random"
    " sample. Each build needs labels of its own: draw them with `precog judge correct --draw 200`, and fill them in."
    " To go by the judge alone, give no labels"
)


def _table(lines: Sequence[Line], names: Columns[Line], figures: Columns[Line]) -> list[Block]:
    """Return a table without its empty columns, with the `names` to the left and the `figures` to the right."""
    shown = lines[:_MOST_LINES]
    columns = [(header, "<", list(map(cell, shown))) for header, cell in names.items()]
    columns += [(header, ">", list(map(cell, shown))) for header, cell in figures.items()]
    kept = [column for column in columns if any(column[2])]
    table = ShownTable(
        header=[header for header, _, _ in kept],
        rows=list(zip(*(cells for _, _, cells in kept), strict=True)),
        alignment="".join(side for _, side, _ in kept),
    )
    left_out = len(lines) - len(shown)
    return [table, f"{left_out:,} more lines are in the JSON."] if left_out else [table]


def _headers(criteria: Sequence[str]) -> dict[str, str]:
    """Return a short header for each criterion. Their numbers keep those that begin alike apart."""
    headers = {}
    for number, name in enumerate(dict.fromkeys(criteria), 1):
        opening = name if len(name) <= _LONGEST_HEADER else f"{name[:_LONGEST_HEADER]}..."
        headers[f"{number}. {opening}"] = name
    return headers


def _with_interval(figure: float | None, interval: tuple[float, float] | None) -> str:
    if interval is None:
        return ""
    value = _CANNOT_TELL if figure is None else f"{figure:.1f}"
    return f"{value} [{interval[0]:.1f}, {interval[1]:.1f}]"


def _count(count: int) -> str:
    return f"{count:,}" if count else ""


def _criterion_rate(name: str) -> Callable[[PassRate], str]:
    return lambda rate: "" if rate.criteria.get(name) is None else f"{rate.criteria[name]:.1f}"


def pass_rate_blocks(rates: Sequence[PassRate]) -> list[Block]:
    """Return a table of pass rates, with a column for each criterion, and a line on how to read it."""
    has_datasets = len({rate.dataset for rate in rates}) > 1
    has_judges = len({rate.judge for rate in rates}) > 1
    names: Columns[PassRate] = {
        "data set": lambda rate: rate.dataset if has_datasets else "",
        "judge": lambda rate: rate.judge if has_judges else "",
        "rows of": lambda rate: "all" if rate.column is None else f"{rate.column}: {rate.group or '(empty)'}",
    }
    criteria = _headers([name for rate in rates for name in rate.criteria])
    figures: Columns[PassRate] = {
        "rows": lambda rate: _count(rate.rows),
        "unjudged": lambda rate: _count(rate.unjudged),
        "pass rate": lambda rate: _with_interval(rate.pass_rate, rate.interval) or _CANNOT_TELL,
        "labels": lambda rate: _count(rate.labelled),
        "corrected": lambda rate: _with_interval(rate.corrected, rate.corrected_interval),
        **{header: _criterion_rate(name) for header, name in criteria.items()},
    }
    note = "Pass rates are of 100, with 95% intervals."
    if any(rate.unjudged for rate in rates):
        note += " They leave out the unjudged rows, which widen the intervals."
    if any(rate.labelled and rate.corrected is None for rate in rates):
        note += " Labels that are no random sample can't tell the score; `precog judge correct` says why."
    return [*_table(rates, names, figures), note]


def _signed(found: PairedDifference | None) -> str:
    if found is None:
        return ""
    value = _CANNOT_TELL if found.difference is None else f"{found.difference:+.1f}"
    return f"{value} [{found.low:+.1f}, {found.high:+.1f}]"


def _criterion_difference(name: str) -> Callable[[VersionComparison], str]:
    return lambda comparison: _signed(comparison.criteria.get(name))


def _finding(comparison: VersionComparison) -> str:
    if comparison.lacks_correction and not comparison.corrected:
        return "uncorrected"
    if comparison.low > 0:
        return "better"
    if comparison.high < 0:
        return "worse"
    return _CANNOT_TELL if comparison.difference is None else "no clear difference"


def comparison_blocks(comparisons: Sequence[VersionComparison]) -> list[Block]:
    """Return a table of each version's difference from the baseline, and a line on how to read it."""
    has_judges = len({comparison.judge for comparison in comparisons}) > 1
    names: Columns[VersionComparison] = {
        "version": lambda comparison: comparison.version,
        "judge": lambda comparison: comparison.judge if has_judges else "",
        "finding": _finding,
    }
    criteria = _headers([name for comparison in comparisons for name in comparison.criteria])
    figures: Columns[VersionComparison] = {
        "difference": _signed,
        "pairs": lambda comparison: f"{comparison.pairs:,}",
        "unjudged": lambda comparison: _count(comparison.unjudged),
        "labels": lambda comparison: _count(comparison.labelled),
        "by the judge alone": lambda comparison: _signed(comparison.judged if comparison.corrected else None),
        **{header: _criterion_difference(name) for header, name in criteria.items()},
    }
    keys = " or ".join(dict.fromkeys(comparison.paired_by for comparison in comparisons))
    note = f"A difference is the version less {comparisons[0].baseline}, in points, with its 95% interval."
    correction = "No labels correct the judge's errors."
    if any(comparison.corrected for comparison in comparisons):
        correction = "Where there are labels, they correct the judge's errors."
    return [*_table(comparisons, names, figures), note, f"Items are paired by {keys}. {correction}"]
