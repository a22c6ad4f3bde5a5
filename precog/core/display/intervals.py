"""Plot scores with their intervals on an axis from 0 to 100."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from precog.core.display.shown import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ScoreKind = Literal["forecast", "measured", "can't take the input"]

# The shapes differ as well as the colours, so that the plot can be read in grey.
_COLOURS: dict[ScoreKind, str] = {"forecast": "#1f77b4", "measured": "#c25e00", "can't take the input": "#808080"}
_MARKERS: dict[ScoreKind, str] = {"forecast": "o", "measured": "D", "can't take the input": "X"}
_GUIDE_COLOUR = "#555555"
_AXIS_INCHES = 7
_CHARACTER_INCHES = 0.08
_ROW_INCHES = 0.32
_MARGIN_INCHES = 1.3
_HALF_A_ROW = 0.5
_LEGEND_COLUMNS = 5


@dataclass(frozen=True)
class PlottedScore:
    """One row of a plot: a score, its 80% interval, and the score that guessing would get, if that is above 0."""

    label: str
    score: float
    low: float
    high: float
    kind: ScoreKind = "forecast"
    chance: float = 0
    lower_is_better: bool = False


def plot_intervals(scores: Sequence[PlottedScore], ax: "Axes | None" = None, target: float | None = None) -> "Axes":
    """Draw a row for each score, with the first at the top, and return the axes. `target` is a score to reach."""
    if ax is None:
        from matplotlib import pyplot

        width = _AXIS_INCHES + _CHARACTER_INCHES * max((len(score.label) for score in scores), default=0)
        height = _MARGIN_INCHES + _ROW_INCHES * len(scores)
        _, ax = pyplot.subplots(figsize=(width, height), layout="constrained")
    for kind in _COLOURS:
        _draw_scores(ax, scores, kind)
    _draw_chance(ax, scores)
    if target is not None:
        ax.axvline(target, color=_GUIDE_COLOUR, linewidth=1, label=f"target ({target:g})")
    _label_axes(ax, scores)
    if scores:
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=_LEGEND_COLUMNS, frameon=False, fontsize="small")
    return ax


def _draw_scores(ax: "Axes", scores: Sequence[PlottedScore], kind: ScoreKind) -> None:
    rows = [row for row, score in enumerate(scores) if score.kind == kind]
    if not rows:
        return
    colour = _COLOURS[kind]
    ax.hlines(rows, [scores[row].low for row in rows], [scores[row].high for row in rows], color=colour, linewidth=2)
    centres = [scores[row].score for row in rows]
    ax.plot(centres, rows, linestyle="none", marker=_MARKERS[kind], color=colour, label=kind, clip_on=False)


def _draw_chance(ax: "Axes", scores: Sequence[PlottedScore]) -> None:
    """Mark the chance level row by row, since each experiment of a plan has its own."""
    rows = [row for row, score in enumerate(scores) if score.chance > 0]
    if not rows:
        return
    levels = [scores[row].chance for row in rows]
    tops = [row - _HALF_A_ROW for row in rows]
    bottoms = [row + _HALF_A_ROW for row in rows]
    ax.vlines(levels, tops, bottoms, color=_GUIDE_COLOUR, linestyle=":", linewidth=1.2, label="chance level")


def _label_axes(ax: "Axes", scores: Sequence[PlottedScore]) -> None:
    labels = [printable(score.label) for score in scores]
    title = "score, with its 80% interval"
    reversed_rows = [row for row, score in enumerate(scores) if score.lower_is_better]
    if reversed_rows and len(reversed_rows) == len(scores):
        title += " (lower is better)"
    else:
        for row in reversed_rows:
            labels[row] += " (lower is better)"
    # Matplotlib would otherwise read a name with two dollar signs as a formula.
    ax.set_yticks(range(len(scores)), labels, parse_math=False)
    ax.set(xlim=(0, 100), ylim=(max(len(scores), 1) - _HALF_A_ROW, -_HALF_A_ROW), xlabel=title)
    ax.grid(axis="x", alpha=0.25)
    ax.set_axisbelow(True)
