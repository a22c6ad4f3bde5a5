"""`precog forecast --batch`."""

from typing import TYPE_CHECKING, Any

from precog.cli import output
from precog.core.tables.reading import read_table
from precog.forecasting.batch import forecast_rows
from precog.forecasting.request import ForecastRequest
from precog.forecasting.session import ForecastSession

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
    """Print a forecast for each row of the table at `path`. Return the exit status, which is 1 if any row failed."""
    task = [] if defaults.evidence.benchmark or defaults.evidence.like else [("description", "benchmark", "like")]
    rows = read_table(path, task if task and defaults.models else [*task, "model"])
    session = ForecastSession.open(forecaster, as_of=as_of, llm=llm, report=output.progress)
    results = forecast_rows(rows, session, defaults)
    if llm and llm.is_dry_run:
        # Every row has to be gone through, so that the estimate counts all of the calls.
        failed = [result for result in results if "error" in result]
        return 1 if failed else 0
    lines = []
    warnings = []
    errors = []
    for result in results:
        warnings += result.get("warnings", [])
        if "error" in result:
            errors.append(result["error"])
        if as_json:
            output.print_json(result)
        else:
            lines.append(_line(result, session.forecaster))
    if not as_json:
        output.table(["id", "model", "basis", "forecast", "80% interval", "confidence", ""], lines, "<<<>>><")
    output.warn(session.llm_warnings() + warnings)
    if errors:
        output.progress(f"error: {len(errors):,} of {len(rows):,} rows could not be read; the first: {errors[0]}")
    return 1 if errors else 0


def _line(result: dict[str, Any], forecaster: str) -> list[object]:
    if "error" in result:
        return [result["id"], None, None, None, None, None, result["error"]]
    note = result["cannot"] or ("see the warnings" if result["warnings"] else "")
    own = result.get("llm")
    if own and forecaster != "llm" and not own["fallback"]:
        note = f"the language model: {own['score']:.0f} ({own['low']:.0f} - {own['high']:.0f})   {note}"
    interval = f"{result['low']:.0f} - {result['high']:.0f}"
    figures = [f"{result['score']:.0f}", interval, f"{result['confidence']:.2f}"]
    return [result["id"], result["model"], result["basis"], *figures, note]
