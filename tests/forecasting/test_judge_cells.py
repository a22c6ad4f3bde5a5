"""The model of judges: its fit on made-up results, and the forecasts of the shipped one."""

import numpy as np
import pytest
from support.server import sums

from precog.forecasting.fitting import store
from precog.forecasting.judges.fitting import JudgeFitter
from precog.forecasting.judges.forecaster import CellForecaster
from precog.forecasting.judges.known_results import JudgeResult, read_results, write_results
from precog.forecasting.judges.model import JudgeLookup, logistic, shipped_model

JUDGES = ["Qwen3-0.6B", "Llama-3.2-3B-Instruct", "Llama-3.1-8B-Instruct", "Qwen3-8B", "gpt-4o", "gpt-5"]


@pytest.fixture
def lookup():
    fit = store.current()
    return JudgeLookup(fit.catalogue, fit.default.standing.abilities, shipped_model().anchors)


@pytest.fixture
def forecasts(cli, sweep, server):
    def call(items, *models):
        path = sweep(items, judges=[server.engine(model) for model in models])
        return cli("judge", "run", path, "--dry-run", "--json").json["cells"]

    return call


def result_of(judge, family, accuracy):
    return JudgeResult(
        origin="published",
        source="made up",
        family=family,
        dataset=family,
        mode="reference",
        judge=judge,
        quick=True,
        accuracy=accuracy,
    )


def made_up(lookup):
    random = np.random.default_rng(0)
    results = []
    for family in map(str, range(25)):
        difficulty = random.normal(0, 0.8)
        for judge in JUDGES:
            ability = lookup.traits(result_of(judge, family, 0).cell().seats[0]).ability
            skill = float(logistic(0.6 * ability - difficulty + random.normal(0, 0.2)))
            results.append(result_of(judge, family, round(50 + 50 * skill, 2)))
    return results


def test_the_fit_forecasts_unseen_families_and_finds_what_errors_share(lookup, tmp_path):
    write_results(tmp_path / "results.csv", made_up(lookup))
    results = read_results(tmp_path / "results.csv")
    assert results == made_up(lookup)
    fitter = JudgeFitter(results, lookup, shipped_model().anchors)
    forecasters = {family: CellForecaster(fitter.model_without(family), lookup) for family in map(str, range(25))}
    predictions = [forecasters[result.family].predict(result.cell(), []).accuracy for result in results]
    measured = np.array([result.accuracy for result in results])
    errors = np.abs(measured - [prediction.score for prediction in predictions])
    assert errors.mean() < 0.75 * np.abs(measured - np.median(measured)).mean()
    held = [own.low <= accuracy <= own.high for own, accuracy in zip(predictions, measured, strict=True)]
    assert 0.72 <= np.mean(held) <= 0.88
    assert fitter.model().shares["dataset"] > 0.6


def test_a_family_that_is_left_out_has_no_say_in_its_forecast(lookup):
    results = made_up(lookup)[:30]
    changed = [result.model_copy(update={"accuracy": 99}) if result.family == "0" else result for result in results]
    anchors = shipped_model().anchors
    first, second = (JudgeFitter(table, lookup, anchors).model_without("0") for table in (results, changed))
    assert first.weights == second.weights
    assert first.offsets == second.offsets


def test_an_unknown_judge_gets_a_middling_forecast_and_a_wider_interval(forecasts):
    pairs = [{"question": f"Say {n}.", "response_a": str(n), "response_b": "No.", "label": "A"} for n in range(100)]
    small, unknown, strong = forecasts(pairs, "Qwen3-0.6B", "my-judge", "gpt-4o")
    assert small["forecast"] < unknown["forecast"] < strong["forecast"]
    assert unknown["forecast_high"] - unknown["forecast_low"] > strong["forecast_high"] - strong["forecast_low"]


def test_the_accuracy_follows_from_the_two_error_rates_and_the_labels(forecasts):
    items = [row for row in sums(100) if row["label"] or int(row["reference"]) < 120]
    (cell,) = forecasts(items, "Qwen3-1.7B")
    errors = 50 * cell["forecast_false_rejects"] + 10 * cell["forecast_false_accepts"]
    assert cell["forecast"] == pytest.approx(100 - errors / 60, abs=0.05)


def test_a_recorded_judge_is_forecast_and_counts_once(cli, sweep, write):
    write("log.jsonl", [{"id": row["id"], "judge": "gpt-4o", "prompt": "cot", "verdict": True} for row in sums(20)])
    first, again = (
        cli("judge", "run", sweep(sums(20), judges=["recorded:log.jsonl#gpt-4o:cot"], limit=limit), "--json").json
        for limit in (20, 19)
    )
    assert first["mae"] == pytest.approx(first["cells"][0]["forecast"] - 50, abs=0.06)
    assert not any("unknown" in warning for warning in first["warnings"])
    assert again["reruns"] == 1
    assert again["mae"] is None
