"""Tests on the whole shipped corpus and on a real install. `make test-slow` runs them."""

import json
import os
import subprocess
import sys

import httpx
import pytest
from support import lab
from support.commands import LAW, ROOT

import precog
from precog.forecasting.fitting import store as fit_store

pytestmark = pytest.mark.slow


def test_the_figures_on_held_out_families(cli):
    """These bounds guard the figures that the manual reports."""
    report = cli("evaluate", "--json").json
    rows = {(row["forecaster"], row["split"]): row for row in report["results"] + report["conditions"]}
    print(
        *((*key, row["mae"], row["mae_ratio"], row["pearson"], row["coverage"]) for key, row in rows.items()), sep="\n"
    )
    folds = rows["default", "folds"]
    by_date = rows["default", "date"]
    new = rows["default", "new"]
    assert new["constant_ratio"] <= 0.86
    assert rows["with labelled ratings", "new"]["constant_ratio"] <= 0.8
    assert new["intervals"]["coverage"][0] <= 0.8 <= new["intervals"]["coverage"][1]
    assert folds["mae"] < rows["xgboost", "folds"]["mae"] < rows["mean", "folds"]["mae"]
    older = next(row for row in report["groups"] if (row["split"], row["group"]) == ("folds", "first report: no"))
    assert older["mae_ratio"] <= 0.73
    assert older["pearson"] >= 0.59
    assert folds["mae"] <= rows["from the description alone", "folds"]["mae"] + 0.3
    assert by_date["mae_ratio"] <= 0.87
    assert 0.76 <= folds["coverage"] <= 0.84
    assert 0.72 <= by_date["coverage"] <= 0.88
    assert folds["confident_quarter"] <= 0.79
    assert rows["from the description alone", "folds"]["confident_quarter"] <= 0.73
    assert abs(folds["confidence"] - folds["within_ten"]) < 0.03
    assert rows["given one other model", "folds"]["mae"] <= 10


@pytest.mark.parametrize(("split", "most"), [("benchmark", 5.5), ("model", 7.3), ("retold", 8.8), ("variant", 17.6)])
def test_the_figures_from_other_scores(cli, split, most):
    (figures,) = cli("evaluate", "--split", split, "--json").json["results"]
    assert figures["mae"] <= most
    assert 0.76 <= figures["coverage"] <= (0.91 if split == "retold" else 0.84)


def test_the_shipped_fit_is_what_the_code_gives(cli):
    shipped = precog.forecast(LAW)
    assert cli("fit").status == 0
    assert fit_store.own_path().exists()
    for old, new in zip(shipped.forecasts, precog.forecast(LAW).forecasts, strict=True):
        assert new.score == pytest.approx(old.score, abs=2)  # the trees differ a little between machines


def test_imports_shape_forecasts_beside_the_shipped_corpus(cli, write):
    cli("corpus", "import", write("lab.jsonl", lab.results()))
    cli("fit")
    result = precog.forecast(LAW, ["Lab-Tiny", "Lab-Large"])
    assert result.warnings == []
    assert result.forecasts[0].score + 10 < result.forecasts[1].score


def test_as_of_on_the_shipped_corpus():
    result = precog.forecast(LAW, ["gpt-4o", "gpt-5"], as_of="2025-01-01")
    assert all(str(precedent.date) < "2025-01-01" for precedent in result.precedents)
    assert "'gpt-5' has no scores" in result.warnings[-1]


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_works_outside_the_checkout_and_makes_the_journeys(way, tmp_path):
    def run(*command, variables=None, **settings):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | (variables or {})
        done = subprocess.run(
            [*map(str, command)], cwd=tmp_path, env=environment, capture_output=True, text=True, **settings
        )
        assert done.returncode == 0, done.stdout[-5000:] + done.stderr
        return done.stdout

    target = f"git+file://localhost{ROOT.as_posix()}"  # older pips want a host in `name @ URL`
    if way == "wheel":
        run("git", "clone", ROOT, "clone")
        run(sys.executable, "-m", "build", "--outdir", "dist", "clone")  # by way of an sdist
        (target,) = (tmp_path / "dist").glob("*.whl")
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", target)
    (tmp_path / "retrieval.py").write_text("raise SystemExit('a module of the user was imported')")
    result = json.loads(run("venv/bin/python", "-m", "precog", "forecast", "-", "--json", input=LAW))
    assert result["forecasts"][0]["score"] == pytest.approx(precog.forecast(LAW).forecasts[0].score, abs=0.2)
    assert "Read as" in run("venv/bin/precog", "forecast", "-", "--forecaster", "xgboost", input=LAW)

    run("venv/bin/pip", "install", f"{target}[papers]" if way == "wheel" else f"precog-eval[papers] @ {target}")
    variables = {
        "PRECOG_COMMAND": str(tmp_path / "venv/bin/precog"),
        "PRECOG_JOURNEY_ROWS": "50000" if way == "wheel" else "1500",
    }
    assert "5 passed" in run(sys.executable, "-m", "pytest", ROOT / "tests" / "journeys", "-m", "", variables=variables)
    with subprocess.Popen(
        [variables["PRECOG_COMMAND"], "serve", "--port", "0", "--json"], stdout=subprocess.PIPE
    ) as process:
        try:
            address = json.loads(process.stdout.readline())["address"]
            assert httpx.get(f"{address}/page/main.js", trust_env=False).status_code == 200
        finally:
            process.kill()


def test_the_advice_beats_its_base_rates():
    """It guards the figures that the manual reports."""
    done = subprocess.run([sys.executable, ROOT / "benchmarks" / "advice_backtest.py"], capture_output=True, text=True)
    print(done.stdout, done.stderr)
    events = json.loads(done.stdout)["events"]
    assert len(events) == 4
    assert all(figures["skill"] > 0 for figures in events.values())
