import numpy as np
import pytest
from support import lab
from support.commands import LAW

import precog
from precog.corpus.corpus import shipped_corpus
from precog.forecasting.evaluation import splits


@pytest.mark.slow
def test_intervals_hold_and_the_default_wins_where_the_law_is_known(cli, lab_fit, few_trees):
    report = cli("evaluate", "--json").json
    results = {(row["forecaster"], row["split"]): row for row in report["results"]}
    assert len(results) == 8
    default = results["default", "folds"]
    mean = results["mean", "folds"]
    assert default["n"] == 240
    assert default["mae"] < 0.5 * mean["mae"]
    assert results["xgboost", "folds"]["mae"] < mean["mae"]
    assert all(0.7 <= row["coverage"] <= 0.95 for (_, split), row in results.items() if split == "folds")
    assert default["intervals"]["mae"][0] < default["mae"] < default["intervals"]["mae"][1]
    assert mean["pearson"] is None
    informed = next(row for row in report["conditions"] if row["forecaster"] == "given one other model")
    assert informed["mae"] < default["mae"]


def test_the_default_beats_the_mean_on_the_newest_families_and_is_plotted(cli, lab_fit, few_trees, tmp_path):
    chosen = ["--split", "date", "--forecaster", "default", "--forecaster", "mean"]
    report = cli("evaluate", *chosen, "--plot", tmp_path / "plot.png", "--json").json
    results = {row["forecaster"]: row for row in report["results"] + report["conditions"]}
    assert results["default"]["n"] == 48
    assert results["default"]["mae"] < 0.6 * results["mean"]["mae"]
    assert results["given one other model"]["mae"] < results["default"]["mae"]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_nothing_is_learned_from_noise(cli, write):
    """Each task's models share one random score, so any leak of a held-out task would show as skill."""
    rows = lab.results()
    random = np.random.default_rng(1)
    noise = {row["task"]: random.uniform(5, 95) for row in rows}
    cli("corpus", "import", write("lab.jsonl", [row | {"score": noise[row["task"]]} for row in rows]))
    cli("fit", "--own-only")
    report = cli("evaluate", "--split", "folds", "--json").json
    assert all(row["mae_ratio"] > 0.9 for row in report["results"])


@pytest.mark.parametrize("split", ["folds", "date", "source"])
def test_no_split_cuts_a_family(split):
    corpus = shipped_corpus()
    rounds = splits.rounds(corpus, split)
    releases = corpus.first_releases()
    for held in rounds:
        scored = [corpus.family_of(record) for record in held.scored]
        fitted = {task.family for task in held.fitted_on.tasks.values()}
        assert fitted.isdisjoint(scored)
        assert max(map(scored.count, set(scored))) == 4
        if split == "date":
            assert max(releases[family] for family in fitted) < min(releases[family] for family in scored)
    assert len(rounds) == (1 if split == "date" else 5)


@pytest.mark.parametrize("split", ["judge-line", "judge-set"])
def test_a_held_out_judge_or_data_set_is_not_fitted_on(split):
    corpus = shipped_corpus()
    rounds = splits.rounds(corpus, split)
    for held in rounds:
        if split == "judge-set":
            assert {*map(corpus.family_of, held.scored)}.isdisjoint(map(corpus.family_of, held.fitted_on.records))
        else:
            judges = {record.model for record in held.fitted_on.records if record.source == "slmjury"}
            lines = {corpus.models[judge].line for judge in judges}
            assert lines.isdisjoint(corpus.models[record.model].line for record in held.scored)
    assert sum(len(held.scored) for held in rounds) == sum(record.source == "slmjury" for record in corpus.described)


def test_a_users_rows_are_scored_as_they_would_be_forecast(cli, write):
    measured = {"gpt-4o": 70, "gpt-5": 60, "Qwen3-8B": 5}
    rows = [{"description": LAW, "model": model, "score": score} for model, score in measured.items()]
    path = write("mine.jsonl", [*rows, rows[0] | {"score": "lots"}])
    report = cli("evaluate", path, "--forecaster", "default", "--json").json
    forecasts = precog.forecast(LAW, list(measured)).forecasts
    (result,) = report["results"]
    assert (result["split"], result["n"], report["unscored"]) == ("file", 3, 1)
    assert result["mae"] == pytest.approx(np.mean([abs(f.score - measured[f.model]) for f in forecasts]), abs=0.01)
    assert result["coverage"] == pytest.approx(
        np.mean([f.low <= measured[f.model] <= f.high for f in forecasts]), abs=0.01
    )
    assert "Could not score: 1" in cli("evaluate", path).out


def test_one_row_gives_nulls_not_nans(cli, write):
    report = cli("evaluate", write("one.jsonl", [{"description": LAW, "model": "gpt-4o", "score": 50}]), "--json").json
    assert [row["pearson"] for row in report["results"]] == [None] * 4


def test_rows_that_were_fitted_on_are_left_out_first(cli, write, lab_fit, few_trees):
    report = cli("evaluate", write("seen.jsonl", lab.results()[:8]), "--forecaster", "default", "--json").json
    assert "refitted without them" in report["warnings"][0]


def test_bad_arguments(cli):
    cli("evaluate", "--forecaster", "best").failed(2, "best", "xgboost")
    cli("evaluate", "--split", "random").failed(2, "random", "folds")
    cli("evaluate", "--plot", "plot.doc").failed(2, ".png")
