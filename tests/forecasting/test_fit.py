import warnings
from functools import partial

import numpy as np
import pytest
from support import lab
from support.commands import LAW

import precog
from precog.core.settings import shipped_data
from precog.corpus.corpus import shipped_corpus
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.fitting.fit import Origin
from precog.forecasting.regression.forest import Forest
from precog.retrieval.embedders import get_embedder

EASY, _, _, HARD = (template.format("parking tickets") for template in lab.KINDS)


@pytest.fixture
def fitted(cli, write, few_trees):
    """Import rows and fit on them alone. The fit has few trees, to be quick."""

    def call(rows, *arguments):
        assert cli("corpus", "import", write("lab.jsonl", rows)).status == 0
        return cli("fit", "--own-only", *arguments, "--json").json

    return call


def test_the_shipped_fit_is_not_stale():
    expected = Origin.of(shipped_corpus(), get_embedder(), "shipped")
    assert fit_store.load(fit_store.shipped_path()).origin == expected, "run `make data`"


def test_the_shipped_weights_are_small_and_hold_no_pickle():
    files = list(shipped_data().glob("*.npz"))
    assert len(files) == 3
    assert sum(file.stat().st_size for file in files) < 15e6
    for file in files:
        with np.load(file, allow_pickle=False) as archive:
            assert all(archive[name].dtype != object for name in archive)


def test_a_labs_own_models_and_tasks_shape_its_forecasts(cli, fitted, home):
    before = precog.forecast(EASY, list(lab.ABILITIES))
    assert fitted(lab.results())["path"] == str(home / "forecaster.npz")
    easy, hard = (precog.forecast(text, list(lab.ABILITIES)) for text in (EASY, HARD))
    assert sum("is unknown" in warning for warning in before.warnings) == 4
    assert easy.warnings == []
    assert {precedent.source for precedent in easy.precedents} == {"import:lab"}
    for result, easiness in ((easy, 1.3), (hard, -1.4)):
        truth = [100 / (1 + np.exp(-easiness - ability)) for ability in lab.ABILITIES.values()]
        assert [forecast.score for forecast in result.forecasts] == pytest.approx(truth, abs=10)
    assert cli("fit", "--reset").status == 0
    assert precog.forecast(EASY, list(lab.ABILITIES)) == before


def test_results_on_the_very_task_count_as_known(cli, fitted, write):
    odd = [{"task": "odd", "description": EASY, "model": "Lab-Small", "score": 12}]
    fitted(lab.results() + odd)
    small, large = precog.forecast(EASY, ["Lab-Small", "Lab-Large"]).forecasts
    assert small.low < 12 < small.high < small.low + 10
    assert small.score < large.score < 60
    (row,) = cli("forecast", "--batch", write("rows.jsonl", odd), "--json").lines
    assert row["score"] == pytest.approx(small.score, abs=0.5)


def test_an_imported_direction_holds_where_the_description_is_silent(fitted):
    fitted([*lab.results(), {"description": HARD, "model": "Lab-Small", "score": 30, "lower_is_better": True}])
    tiny, large = precog.forecast(HARD, ["Lab-Tiny", "Lab-Large"]).forecasts
    assert large.score < 30 < tiny.score


def test_output_leaves_the_current_fit_alone(fitted, lab_fit, home, tmp_path):
    before = (home / "forecaster.npz").read_bytes()
    fitted(lab.results(subjects=["maps"]), "--output", tmp_path / "other.npz")
    assert (tmp_path / "other.npz").exists()
    assert (home / "forecaster.npz").read_bytes() == before


@pytest.mark.parametrize("forecaster", ["default", "mean", "knn", "xgboost"])
def test_a_tiny_corpus_gives_wide_intervals(fitted, forecaster):
    rows = lab.results()
    fitted([rows[0], rows[5]])
    forecasts = precog.forecast(LAW, forecaster=forecaster, known={"Lab-Other": 50} if forecaster == "mean" else None)
    assert all(forecast.high - forecast.low > 25 for forecast in forecasts.forecasts)


def test_trees_grow_in_silence_when_threads_have_emptied_the_warning_filters(recwarn):
    grow = partial(Forest.fit, np.eye(4), np.arange(4.0), np.ones(4), trees=4, leaf=1)
    grow()  # its imports add filters
    warnings.resetwarnings()
    grow()
    assert not recwarn.list


def test_too_little_to_fit_on(cli, write):
    cli("fit", "--own-only").failed(2, "corpus import")
    cli("corpus", "import", write("one.jsonl", lab.results()[:4]))
    outcome = cli("fit", "--own-only")
    assert outcome.status == 2
    assert "two families" in outcome.err


def test_as_of_is_blind_to_later_and_undated_results(cli, fitted, write, home):
    rows = lab.results()
    fitted([row for row in rows if row["date"] < "2024-09-15"])
    then = precog.forecast(EASY, "Lab-Small")
    poison = [row | {"score": 2} for row in rows if row["date"] >= "2024-09-15"]
    fitted(poison + [row | {"score": 3, "date": None} for row in rows])
    assert precog.forecast(EASY, "Lab-Small").forecasts[0].score < then.forecasts[0].score - 15

    arguments = [
        "forecast",
        write("easy.txt", EASY),
        "--model",
        "Lab-Small",
        "--as-of",
        "2024-09-15",
        "--json",
    ]
    first = cli(*arguments)
    second = cli(*arguments)
    assert first.json == second.json == then.model_dump(mode="json")
    assert "refitting" in first.err
    assert "refitting" not in second.err


def test_another_embedder_can_be_named(fitted):
    pytest.importorskip("sentence_transformers")
    name = "sentence-transformers/all-MiniLM-L6-v2"
    assert fitted(lab.results(subjects=["menus", "leases"]), "--embedder", name)["embedder"] == name
    easy, hard = (precog.forecast(text, "Lab-Small").forecasts[0].score for text in (EASY, HARD))
    assert easy > hard + 10


def test_a_damaged_fit_names_the_way_out(cli, write, law):
    write("home/forecaster.npz", fit_store.shipped_path().read_bytes()[:5000])
    cli("forecast", law).failed(1, "forecaster.npz", "precog fit --reset")
    cli("fit", "--reset")
    assert cli("forecast", law).status == 0


def test_the_split_by_imports_needs_imports(cli):
    cli("evaluate", "--split", "own").failed(2, "corpus import")
