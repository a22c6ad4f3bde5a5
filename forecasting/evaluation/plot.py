"""Draw forecast against measured."""

import io
from pathlib import Path

from precog.core.errors import InputError
from precog.core.io.outputs import check_output, write_output
from precog.forecasting.evaluation.service import Trials
from precog.forecasting.fitting.fit import FORECASTERS, WITH_LLM

_KINDS = ("png", "svg", "pdf")


def check_plot_path(path: Path) -> str:
    """The kind of picture. Checked before an evaluation, which takes minutes."""
    if (kind := path.suffix.lower().lstrip(".")) not in _KINDS:
        raise InputError(f"{path}: cannot draw that kind of file; end the name in .png, .svg or .pdf")
    check_output(path)
    return kind


def save_plot(trials: Trials, path: Path) -> None:
    """One panel a split, for the language model or else the default forecaster, if it was scored."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.6 * max(len(trials.by_split), 1), 4.8), layout="constrained")
    for place, (split, made) in enumerate(trials.by_split.items(), 1):
        name = next(name for name in WITH_LLM + FORECASTERS if any(trial.variant == name for trial in made))
        chosen, axes = (
            [t for t in made if t.variant == name],
            figure.add_subplot(1, len(trials.by_split), place),
        )
        for inside, colour in ((True, "#1f77b4"), (False, "#e07b00")):
            dots = [t for t in chosen if (t.prediction.low <= t.measured <= t.prediction.high) == inside]
            label = f"{'inside' if inside else 'outside'} the 80% interval ({len(dots) / len(chosen):.0%})"
            forecast, measured = [t.prediction.score for t in dots], [t.measured for t in dots]
            axes.scatter(forecast, measured, s=9, alpha=0.5, linewidths=0, color=colour, label=label)
        axes.plot([0, 100], [0, 100], color="0.3", linewidth=0.8)
        axes.set(xlabel="forecast", ylabel="measured", xlim=(-2, 102), ylim=(-2, 102), aspect="equal")
        axes.set_title(f"{name}, {split}: {len(chosen):,} records")
        axes.legend(loc="upper left", fontsize="small")
    content = io.BytesIO()
    figure.savefig(content, format=check_plot_path(path), dpi=110)
    write_output(path, content.getvalue())
