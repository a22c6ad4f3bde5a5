import sqlite3
from contextlib import closing

import pytest
from support.server import sums, truthful

from precog.core.errors import PrecogError
from precog.core.storage import ledger


def test_the_forecast_is_written_before_the_first_call(cli, server, judged):
    seen = []
    server.script = lambda body: seen.append(ledger.entries()) or truthful(body)
    (cell,) = judged(sums(1))
    ((before,),) = seen
    record = cli("ledger", "--json").json
    assert (before.score, before.measured) == (cell["forecast"], None)
    assert (record["settled"], record["mae"]) == (1, pytest.approx(100 - cell["forecast"]))
    assert "judge" in before.description
    assert "gpt" not in before.description
    assert "MAE" in cli("ledger").out


@pytest.mark.parametrize(
    "change", ["DELETE FROM forecasts", "UPDATE forecasts SET entry = ''", "UPDATE results SET score = 0"]
)
def test_the_ledger_is_append_only(judged, home, change):
    judged(sums(1))
    with (
        closing(sqlite3.connect(home / "store.sqlite")) as database,
        pytest.raises(sqlite3.IntegrityError, match="append"),
    ):
        database.execute(change)


def test_judge_mode_budget_persona_and_strategy_all_inform_the_forecast(cli, server, sweep):
    judges = [server.engine(name) for name in ("Llama-3.2-1B-Instruct", "Qwen2.5-7B-Instruct", "phi-4")]
    datasets = ["items.jsonl", {"path": "items.jsonl", "name": "no reference", "criteria": "It is right."}]
    strategies = ["single", {"persona": ["strict", "logic"]}, "vote", "debate"]
    path = sweep(judges=judges, datasets=datasets, budgets=[10, 8192], strategies=strategies)
    cells = cli("judge", "run", path, "--dry-run", "--json").json["cells"]
    forecast = {(c["judge"], c["mode"], c["budget"], c["persona"] or c["strategy"]): c["forecast"] for c in cells}
    weak, _, strong = (forecast[judge, "reference", 10, "single"] for judge in judges)
    assert weak + 10 < strong
    assert len(set(forecast.values())) > 0.9 * len(forecast)
    assert forecast[judges[2], "reference", 10, "strict"] < strong > forecast[judges[2], "criteria", 10, "single"]


def test_settled_cells_correct_and_narrow_later_forecasts(server, judged):
    server.script = lambda body: "Correct"
    first, *_, last = judged(sums(60), strategies=["single", {"persona": ["logic", "safety"]}])
    assert abs(last["forecast"] - 50) < 6 < abs(first["forecast"] - 50) / 3
    assert last["forecast_low"] < 50 < last["forecast_high"] < last["forecast_low"] + 25


def test_the_same_replies_are_never_forecast_twice(cli, judged):
    assert judged()[0]["forecast"] == judged(seed=1, budgets=[{"tokens": 10, "temperature": 0}])[0]["forecast"]
    assert len(cli("ledger", "--json").json["entries"]) == 1


def test_judging_goes_on_without_a_forecaster(cli, sweep, monkeypatch):
    def broken():
        raise PrecogError("the embedder is out of reach")

    monkeypatch.setattr("precog.forecasting.fitting.store.current", broken)
    result = cli("judge", "run", sweep(), "--json").json
    assert (result["cells"][0]["accuracy"], result["mae"]) == (100, None)
    assert "out of reach" in result["warnings"][0]


def test_settled_results_join_the_corpus_once(cli, judged):
    cli("ledger", "to-corpus").failed(2, "no settled result")
    judged(sums(20), strategies=["single", "debate"])
    report = cli("ledger", "to-corpus", "--json").json
    assert (report["added"], report["left_out"]) == (1, {"a panel's result": 1})
    assert cli("ledger", "to-corpus", "--json").json["added"] == 0
    (record,) = cli("corpus", "export", "--own-only").lines
    assert (record["model"], record["score"], record["source"]) == ("GPT-4o", 100, "import:ledger")


def test_reruns_on_a_few_more_rows_are_shown_apart(cli, sweep, judged, serving):
    first, *_ = [judged(sums(30), limit=limit, shuffle=False)[0] for limit in (20, 25, 30)]
    record = cli("ledger", "--json").json
    assert [entry["rerun"] for entry in record["entries"]] == [False, True, True]
    assert (record["settled"], record["reruns"], record["open"]) == (1, 2, 0)
    assert record["mae"] == pytest.approx(100 - first["forecast"])
    assert record["pearson"] is None
    assert "left out of the figures: 2" in cli("ledger").out

    sweeps = serving().get("/v1/sweeps").json()
    assert (sweeps["mae"], sweeps["reruns"]) == (record["mae"], 2)
    assert cli("ledger", "to-corpus", "--json").json["added"] == 1


@pytest.mark.parametrize(
    ("items", "keys", "is_rerun"),
    [
        ([row | {"label": True} for row in sums(10)], {}, True),
        ([row | {"id": f"new-{row['id']}"} for row in sums(10)], {"dataset": {"name": "renamed"}}, True),
        (sums(19), {}, True),
        (sums(20), {}, False),
        (sums(10), {"budgets": [256]}, False),
    ],
)
def test_a_rerun_is_told_by_the_replies_that_are_stored(judged, items, keys, is_rerun):
    judged(sums(10))
    judged(items, **keys)
    assert [entry.rerun for entry in ledger.entries()] == [False, is_rerun]


def test_a_vote_of_judges_that_have_run_is_a_rerun(server, judged):
    judges = [server.engine(name) for name in ("gpt-4o", "phi-4", "Qwen2.5-7B-Instruct")]
    judged(judges=judges, strategies=["single", "vote"])
    assert [entry.rerun for entry in ledger.entries()] == [False, False, False, True]


def test_a_sweeps_own_figures_leave_out_its_reruns(cli, sweep, judged, tmp_path):
    judged(sums(10))
    path = sweep(sums(11), budgets=[10, 256])
    result = cli("judge", "run", path, "--json").json
    repeated, fresh = result["cells"]
    assert (repeated["rerun"], fresh["rerun"], result["reruns"]) == (True, False, 1)
    assert result["mae"] == pytest.approx(100 - fresh["forecast"])
    assert "already stored: 1." in cli("judge", "run", path).out

    cli("judge", "report", path, "-o", tmp_path / "page.html")
    assert "already stored: 1." in (tmp_path / "page.html").read_text()


def test_a_pilot_that_adds_a_few_items_is_a_rerun(cli, server, law, write):
    server.script = lambda body: "The answer is 100."
    questions = write("questions.jsonl", sums(40))
    for size in (10, 12, 30):
        assert cli("pilot", law, questions, "--model", server.engine(), "-n", size).status == 0
    assert [entry.rerun for entry in ledger.entries()] == [False, True, False]
    cli("pilot", law, questions, "--model", server.engine(), "--known", "phi-4=0.4").failed(2, "fraction")


def test_a_run_that_was_stopped_near_its_end_is_no_rerun(cli, sweep):
    cli("judge", "run", sweep(), "--max-calls", 9)
    cli("judge", "run", sweep())
    assert [(entry.rerun, entry.measured) for entry in ledger.entries()] == [(False, 100)]


def test_edited_labels_correct_the_record_in_the_corpus(cli, judged):
    judged(sums(20))
    cli("ledger", "to-corpus")
    judged([row | {"label": True} for row in sums(20)])
    cli("ledger", "to-corpus")
    assert [record["score"] for record in cli("corpus", "export", "--own-only").lines] == [50]
