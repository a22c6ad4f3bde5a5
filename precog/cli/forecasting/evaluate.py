"""`precog evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.forecasting import llm_options
from precog.core.errors import InputError

if TYPE_CHECKING:
    from precog.forecasting.evaluation.metrics import Figures
    from precog.forecasting.evaluation.service import Evaluation


@llm_options.with_llm_flags
def command(
    context: typer.Context,
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="Your own rows, with description, model and score.")
    ] = None,
    forecasters: Annotated[
        list[str] | None, typer.Option("--forecaster", metavar="NAME", help="Repeatable. By default, all.")
    ] = None,
    splits: Annotated[
        list[str] | None,
        typer.Option(
            "--split",
            metavar="NAME",
            help="folds and date by default; source, judge-line, judge-set, or own for your imports. Repeatable.",
        ),
    ] = None,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Also refit the default without each part in turn. Slow.")
    ] = False,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save forecast against measured, as .png, .svg or .pdf."),
    ] = None,
    llm: llm_options.Llm = None,
    cutoff: llm_options.Cutoff = None,
    limit: llm_options.Limit = None,
    probe: Annotated[bool, typer.Option("--probe", help="Also ask it to name each masked benchmark.")] = False,
    dry_run: llm_options.DryRun = False,
    as_json: output.Json = False,
) -> None:
    """Score the forecasters on families that they were not fitted on, or on the rows of FILE."""
    from precog.forecasting.evaluation.plot import check_plot_path, save_plot
    from precog.forecasting.evaluation.service import try_on_corpus, try_on_file

    if plot:
        check_plot_path(plot)
    if file is not None and (splits or ablation):
        raise InputError("--split and --ablation are for the corpus; leave them out, or leave out FILE")
    if llm is not None and ablation:
        raise InputError("--ablation is for the default forecaster alone; leave it out, or leave out --llm")
    with llm_options.consultant_for(context) as consultant:
        if consultant:
            from precog.forecasting.llm.evaluation.scoring import try_llm

            trials = try_llm(consultant, file, forecasters or [], splits or [], cutoff, limit, probe)
        elif file is None:
            trials = try_on_corpus(forecasters or [], splits or [], ablation, output.progress)
        else:
            trials = try_on_file(file, forecasters or [], output.progress)
    if dry_run:
        return
    evaluation = trials.evaluation()
    output.warn(evaluation.warnings)
    if as_json:
        output.print_json(evaluation.model_dump(mode="json"))
    else:
        _show_tables(evaluation, next(iter(trials.by_split), None))
        output.say("Brackets hold 95% bootstrap intervals over families. Ratio is over the MAE of `mean`.")
        output.say("Confident is the MAE of the most confident quarter over that of all.")
        if evaluation.gain:
            output.say(str(evaluation.gain))
        if evaluation.unscored:
            output.say(f"Could not score: {evaluation.unscored:,} rows.")
    if plot:
        save_plot(trials, plot)


def _show_tables(evaluation: "Evaluation", first_split: str | None) -> None:
    if (llm := evaluation.llm) is None:
        _show("forecaster", evaluation.results)
        _show("default", evaluation.conditions)
        _show("ablation", evaluation.ablation)
        _show("kind of task", [figures for figures in evaluation.groups if figures.split == first_split])
        return
    _show("forecaster", evaluation.results + evaluation.conditions)
    for group in dict.fromkeys(figures.group or "" for figures in evaluation.groups):
        _show(group, [f.model_copy(update={"group": None}) for f in evaluation.groups if f.group == group])
    causes = "".join(f"; {cause}: {count:,}" for cause, count in llm.fallbacks.items())
    output.say(f"{llm.engine}: cutoff {llm.cutoff or 'unknown'}, weight in the blend {llm.weight:.2f}.")
    output.say(
        f"Of {llm.rows:,} rows, {llm.searched:,} had a search, {llm.asked_again:,} were asked again,"
        f" and {sum(llm.fallbacks.values()):,} fell back to the default{causes}."
    )
    for age, probed in llm.probe.items():
        output.say(f"It named {probed.named:,} of {probed.asked:,} benchmarks (age: {age}).")


def _show(title: str, results: "list[Figures]") -> None:
    layouts = {
        "mae": ".1f",
        "mae_ratio": ".3f",
        "pearson": ".2f",
        "coverage": ".0%",
        "confident_quarter": ".2f",
    }

    def cell(figures: "Figures", name: str) -> str | None:
        value, ends, layout = getattr(figures, name), figures.intervals[name], layouts[name]
        bracket = f" [{ends[0]:{layout}}, {ends[1]:{layout}}]" if ends else ""
        return None if value is None else f"{value:{layout}}{bracket}"

    if results:
        rows = [[f.group or f.forecaster, f.split, f"{f.n:,}", *(cell(f, name) for name in layouts)] for f in results]
        output.table([title, "split", "n", "MAE", "ratio", "Pearson", "coverage", "confident"], rows, "<<>>>>>>")
        output.say()
