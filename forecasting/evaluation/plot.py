"""Draw forecast against measured."""

import io
from pathlib import Path

import numpy as np

from precog.core.errors import InputError
from precog.core.io.outputs import check_output, write_output
from precog.forecasting.evaluation.service import Trials
from precog.forecasting.fitting.fit import FORECASTERS, WITH_LLM

_KINDS = ("png", "svg", "pdf")


def check_plot_path(path: Path) -> str:
    """Return the kind of picture, or raise `InputError`. Call it before an evaluation, which takes minutes."""
    kind = path.suffix.lower().lstrip(".")
    if kind not in _KINDS:
        raise InputError(f"{path}: cannot draw that kind of file; end the name in .png, .svg or .pdf")
    check_output(path)
    return kind


def save_plot(trials: Trials, path: Path) -> None:
    """Save one panel for each split. It shows the language model, or else the first forecaster that was scored."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.6 * max(len(trials.by_split), 1), 4.8), layout="constrained")
    for place, (split, made) in enumerate(trials.by_split.items(), 1):
        name = next(name for name in WITH_LLM + FORECASTERS if any(trial.variant == name for trial in made))
        chosen = [trial for trial in made if trial.variant == name]
        forecast, low, high, measured = np.array(
            [(trial.prediction.score, trial.prediction.low, trial.prediction.high, trial.measured) for trial in chosen]
        ).T
        inside = (low <= measured) & (measured <= high)
        axes = figure.add_subplot(1, len(trials.by_split), place)
        for dots, where, colour in ((inside, "inside", "#1f77b4"), (~inside, "outside", "#e07b00")):
            label = f"{where} the 80% interval ({dots.mean():.0%})"
            axes.scatter(forecast[dots], measured[dots], s=9, alpha=0.5, linewidths=0, color=colour, label=label)
        axes.plot([0, 100], [0, 100], color="0.3", linewidth=0.8)
        axes.set(xlabel="forecast", ylabel="measured", xlim=(-2, 102), ylim=(-2, 102), aspect="equal")
        axes.set_title(f"{name}, {split}: {len(chosen):,} records")
        axes.legend(loc="upper left", fontsize="small")
    content = io.BytesIO()
    figure.savefig(content, format=check_plot_path(path), dpi=110)
    write_output(path, content.getvalue())
