"""`precog forecast --batch`."""

from typing import TYPE_CHECKING

from precog.cli import output
from precog.core.tables.reading import read_table
from precog.forecasting.batch import ForecastRequest, forecast_rows
from precog.forecasting.choice import choose

if TYPE_CHECKING:
    from precog.forecasting.llm.session import LlmSession


def run(
    path: str,
    defaults: ForecastRequest,
    forecaster: str | None,
    as_of: str | None,
    llm: "LlmSession | None",
    as_json: bool,
) -> int:
    """The exit status."""
    rows = read_table(path, ["description"] if defaults.model else ["description", "model"])
    choice = choose(forecaster, as_of, llm, output.progress)
    results = forecast_rows(rows, choice, defaults)
    if llm and llm.is_dry_run:
        return int(sum("error" in result for result in results) > 0)
    lines, warnings, errors = [], [], []
    for result in results:
        warnings += result.get("warnings", [])
        errors += [result["error"]] if "error" in result else []
        if as_json:
            output.print_json(result)
        elif "error" in result:
            lines.append([result["id"], None, None, None, None, result["error"]])
        else:
            figures = [f"{result['score']:.0f}", f"{result['low']:.0f} - {result['high']:.0f}"]
            note = "see the warnings" if result["warnings"] else ""
            if (own := result.get("llm")) and choice.name != "llm" and not own["fallback"]:
                note = f"the language model: {own['score']:.0f} ({own['low']:.0f} - {own['high']:.0f})   {note}"
            lines.append([result["id"], result["model"], *figures, f"{result['confidence']:.2f}", note])
    if not as_json:
        output.table(["id", "model", "forecast", "80% interval", "confidence", ""], lines, "<<>>><")
    output.warn((choice.llm.warnings() if choice.llm else []) + warnings)
    if errors:
        output.progress(f"error: {len(errors):,} of {len(rows):,} rows could not be read; the first: {errors[0]}")
    return 1 if errors else 0
