"""`precog forecast --batch`."""

from precog.cli import output
from precog.core.tables import read_table
from precog.forecasting import fit_store
from precog.forecasting.arguments import check_limit
from precog.forecasting.batch import Request, forecast_rows
from precog.forecasting.fit import check_forecaster


def run(path: str, defaults: Request, forecaster: str, as_of: str | None, as_json: bool) -> int:
    """The exit status."""
    check_forecaster(forecaster)
    rows = read_table(path, ["description"] if defaults.model else ["description", "model"])
    fit = fit_store.current() if as_of is None else fit_store.as_of(check_limit(as_of), output.progress)
    lines, warnings, errors = [], [], []
    for result in forecast_rows(rows, fit, forecaster, defaults):
        warnings += result.get("warnings", [])
        errors += [result["error"]] if "error" in result else []
        if as_json:
            output.print_json(result)
        elif "error" in result:
            lines.append([result["id"], None, None, None, None, result["error"]])
        else:
            figures = [f"{result['score']:.0f}", f"{result['low']:.0f} - {result['high']:.0f}"]
            note = "see the warnings" if result["warnings"] else ""
            lines.append([result["id"], result["model"], *figures, f"{result['confidence']:.2f}", note])
    if not as_json:
        output.table(["id", "model", "forecast", "80% interval", "confidence", ""], lines, "<<>>><")
    output.warn(warnings)
    if errors:
        output.progress(f"error: {len(errors):,} of {len(rows):,} rows could not be read; the first: {errors[0]}")
    return 1 if errors else 0
