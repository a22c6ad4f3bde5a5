"""Fit data/judge_model.json on data/judge_results.csv, and print how it forecasts families that it hasn't seen.

python scripts/fit_judges.py
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from precog.core import statistics
from precog.core.io.files import write_whole
from precog.core.settings import shipped_data
from precog.forecasting.fitting import store
from precog.forecasting.judges import known_results, model
from precog.forecasting.judges.fitting import JudgeFitter
from precog.forecasting.judges.forecaster import CellForecaster
from precog.forecasting.judges.known_results import JudgeResult
from precog.forecasting.model.protocol import Prediction

_ANCHORS = 24
_FEWEST_CELLS = 4
Scored = Sequence[tuple[JudgeResult, Prediction]]


def line_about(name: str, scored: Scored) -> str:
    """Return a row of the table. The best constant is the median of these very results, known only afterwards."""
    measured = np.array([result.accuracy for result, _ in scored])
    forecast = np.array([prediction.score for _, prediction in scored])
    error = np.abs(forecast - measured).mean()
    of_constant = np.abs(np.median(measured) - measured).mean()
    held = np.mean([prediction.low <= result.accuracy <= prediction.high for result, prediction in scored])
    pearson = statistics.pearson(forecast, measured) or np.nan
    return (
        f"| {name} | {len(scored)} | {error:.1f} | {of_constant:.1f} | {error / of_constant:.2f} | {pearson:.2f}"
        f" | {np.mean(forecast - measured):+.1f} | {held:.0%} |"
    )


def report(scored: Scored) -> None:
    """Print the errors for each origin of the results, and for each data set that was recorded or run."""
    print("| Cells | n | MAE | Best constant | Ratio | Pearson | Bias | 80% intervals held |")
    print("|---|---|---|---|---|---|---|---|")
    run = [pair for pair in scored if pair[0].origin != "published"]
    print(line_about("recorded and own runs", run))
    for origin in dict.fromkeys(result.origin for result, _ in scored):
        print(line_about(origin, [pair for pair in scored if pair[0].origin == origin]))
    for dataset, count in Counter(result.dataset for result, _ in run).items():
        if count >= _FEWEST_CELLS:
            print(line_about(dataset, [pair for pair in run if pair[0].dataset == dataset]))


def main() -> None:
    """Fit the model, write it, and report."""
    results = known_results.read_results(shipped_data() / known_results.FILE)
    fit = store.current()
    abilities = fit.default.standing.abilities
    judges = Counter(fit.catalogue.resolve(result.judge).model.name for result in results)
    measured = [name for name, _ in judges.most_common() if not abilities.doubt(fit.catalogue.resolve(name).model)]
    anchors = sorted(measured[:_ANCHORS])
    lookup = model.JudgeLookup(fit.catalogue, abilities, anchors)
    fitter = JudgeFitter(results, lookup, anchors)
    write_whole(shipped_data() / model.FILE, f"{fitter.model().model_dump_json(indent=1)}\n".encode())
    without = cache(lambda family: CellForecaster(fitter.model_without(family), lookup))
    report([(result, without(result.family).predict(result.cell(), []).accuracy) for result in results])


if __name__ == "__main__":
    main()
