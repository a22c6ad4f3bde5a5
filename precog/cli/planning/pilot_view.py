"""A pilot, for a person to read."""

from precog.cli.output import say, table
from precog.cli.prompt_preview import show_preview
from precog.forecasting.results import Forecast
from precog.judging.students.grading import ORACLE, TOKEN_LIMIT
from precog.planning.pilots.results import PilotEstimate, PilotResult
from precog.planning.plans.wording import evidence


def show(result: PilotResult) -> None:
    """Print a pilot's score, and each model's forecast before and after it."""
    say(f"Read as: {result.read_as.summary}")
    for label, text in evidence(result.benchmarks, result.forecasts):
        say(f"{label}: {text}")
    say()
    counted = "wrong or failing" if result.read_as.lower_is_better else "right"
    low, high = result.interval
    say(
        f"{result.model}: {result.count:,} of {result.scored:,} {counted}{_by_whom(result.graders)},"
        f" a score of {result.score:.0f} (95%: {low:.0f} - {high:.0f})."
    )
    if result.cut_off:
        say(f"Cut off at the token limit, and counted as misses: {result.cut_off:,}.")
    if result.unscored:
        causes = ", ".join(f"{count:,} ({cause})" for cause, count in result.unscored.items())
        say(f"Could not be scored, of {result.drawn:,}: {causes}.")
    if result.cut_off or result.unscored:
        say(f"The forecasts allow for any score from {result.bounds[0]:.0f} to {result.bounds[1]:.0f} on this sample.")
    say()
    rows = [
        [_name(after), after.basis, *_figures(before), *_figures(after), f"{after.confidence:.2f}"]
        for before, after in zip(result.before, result.forecasts, strict=True)
    ]
    table(["model", "basis", "before", "80% interval", "after", "80% interval", "confidence"], rows, "<<>>>>>")
    say()
    entry = result.entry
    state = "is open" if entry.measured is None else f"is settled at {entry.measured:.0f}"
    say(f"The ledger's forecast of {entry.score:.0f} ({entry.low:.0f} - {entry.high:.0f}) {state}.")
    if entry.rerun:
        cause = "its score had been reported" if result.before[0].reports else "most of the answers were already stored"
        say(f"It is a rerun, and doesn't count in the ledger's figures: {cause}.")
    say(f"New calls: {result.new_calls:,}." + (f" Wrote the graded answers to {result.path}." if result.path else ""))
    say("For a plan:")
    say(f"    {result.plan_line}")


def show_estimate(estimate: PilotEstimate) -> None:
    """Print a pilot's first prompt, the forecasts before it, and the calls that it would still make."""
    show_preview(estimate.prompt, estimate.unshown_columns)
    table(["model", "forecast", "80% interval"], [[_name(one), *_figures(one)] for one in estimate.before], "<>>")
    say()
    judged = f" (up to {estimate.judge_calls:,} to the judge)" if estimate.judge_calls else ""
    say(
        f"{estimate.drawn:,} questions: {estimate.calls:,} calls{judged}, about {estimate.prompt_tokens:,} prompt"
        f" tokens and at most {estimate.most_completion_tokens:,} reply tokens."
    )


def _by_whom(graders: dict[str, int]) -> str:
    names = {"the oracle" if name == ORACLE else name: count for name, count in graders.items() if name != TOKEN_LIMIT}
    if len(names) > 1:
        return " by " + " and ".join(f"{name} ({count:,} graded)" for name, count in names.items())
    return "".join(f" by {name}" for name in names)


def _name(forecast: Forecast) -> str:
    same = (forecast.resolved or forecast.model).casefold() == forecast.model.casefold()
    return forecast.model if same else f"{forecast.model} ({forecast.resolved})"


def _figures(forecast: Forecast) -> list[str]:
    return [f"{forecast.score:.0f}", f"{forecast.low:.0f} - {forecast.high:.0f}"]
