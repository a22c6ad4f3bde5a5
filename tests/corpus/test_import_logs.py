"""The files in `logs/` were written by the two tools themselves, through `scripts/make_harness_logs.py`.

Each task has 40 items. The scripted model gets the first 30 right, and its checkpoint `step0` the first 10.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

LOGS = Path(__file__).parent / "logs"
INSPECT = LOGS / "inspect"
HARNESS = LOGS / "lm-eval"


def own(cli, *fields):
    return sorted(tuple(record[field] for field in fields) for record in cli("corpus", "export", "--own-only").lines)


@pytest.mark.parametrize(
    ("log", "metric"),
    [
        ("plain.eval", "accuracy"),
        ("epochs.json", "accuracy"),
        ("grouped.json", "accuracy"),
        ("grouped_spread_first.json", "accuracy"),
        ("grouped_label.json", "accuracy"),
        ("mean.json", "mean score"),
    ],
)
def test_inspect_gives_one_score_for_the_task(cli, log, metric):
    assert cli("corpus", "import", INSPECT / log, "--json").json["warnings"] == []
    assert own(cli, "metric", "score", "lower_is_better") == [(metric, 75, False)]


def test_groups_without_parameters_or_without_a_whole(cli, write):
    log = json.loads((INSPECT / "grouped_label.json").read_text())
    (scorer,) = log["results"]["scores"]
    del scorer["metrics"]["everything"]
    cli("corpus", "import", write("parts.json", log))
    scorer["metrics"] = {"low": {"value": 1.0}, "all": {"value": 0.75}}
    cli("corpus", "import", write("bare.json", log))
    task = "doubles_grouped_label"
    assert own(cli, "name", "score") == [(task, 75), (f"{task}_high", 50), (f"{task}_low", 100)]


def test_each_entry_of_a_dictionary_has_its_own_direction(cli):
    report = cli("corpus", "import", INSPECT / "dictionary.json", "--json").json
    assert own(cli, "metric", "score", "lower_is_better") == [("incorrect", 25, True), ("solved", 75, False)]
    assert report["left_out"] == {"no 0-100 form": 1}


def test_a_mean_of_ratings_is_left_out_even_if_it_is_low(cli, write):
    log = json.loads((INSPECT / "rating.json").read_text().replace("stars", "judge"))
    log["results"]["scores"][0]["metrics"]["mean"]["value"] = 0.9
    cli("corpus", "import", write("log.json", log)).failed(2, "no 0-100 form")


@pytest.mark.parametrize(("log", "scored"), [("mostly_failed.json", 3), ("partly_failed.json", 32)])
def test_a_run_with_many_failed_samples_is_left_out(cli, log, scored):
    cli("corpus", "import", INSPECT / log).failed(2, f"only {scored} of 40 samples have a score")


def test_failures_are_seen_in_some_epochs_and_in_logs_that_count_no_scored_samples(cli, write):
    log = json.loads((INSPECT / "epochs.json").read_text())
    log["results"]["completed_samples"] = 60
    cli("corpus", "import", write("log.json", log)).failed(2, "only 60 of 80")
    del log["results"]["scores"][0]["scored_samples"]
    cli("corpus", "import", write("log.json", log)).failed(2, "only 60 of 80")


def test_one_failed_sample_is_reported(cli):
    assert "could not score 1 of 40 samples" in cli("corpus", "import", INSPECT / "one_failed.json").err
    assert own(cli, "score") == [(pytest.approx(100 * 30 / 39),)]


def test_each_of_the_harnesss_metrics_has_its_scale_and_direction(cli):
    cli("corpus", "import", HARNESS / "results_main.json")
    assert own(cli, "name", "metric", "score", "lower_is_better") == [
        ("doubles_choice", "acc", 75, False),
        ("doubles_long", "accuracy at 4096 tokens", 75, False),
        ("doubles_long", "retrieval_score", 50, False),
        ("doubles_own_bleu", "bleu", 31, False),
        # Of the 1- to 4-grams, 120 of 150, 90 of 110, 60 of 70 and all match; the replies are 150 words for 160.
        ("doubles_sacrebleu", "bleu", pytest.approx(80.96, abs=0.01), False),
        ("doubles_sacrebleu", "ter", 25, True),
    ]
    assert set(own(cli, "model", "shots")) == {("Qwen3-1.7B", 2)}


@pytest.mark.parametrize(
    ("task", "figures", "scores"),
    [
        ("meqsum", {"bleu": 0.2, "rouge1": 0.4, "bleurt": 0.3}, [20, 40]),
        ("wmt14-en-fr", {"bleu": 0.2}, [0.2]),
        ("squadv2", {"exact": 0.5, "f1": 0.9, "best_f1_thresh": 0.0}, [0.5, 0.9]),
        ("french_bench_fquadv2", {"exact": 0.5, "f1": 0.6}, [50, 60]),
        ("scrolls_qmsum", {"rouge1": 12.0, "rouge2": 0.7}, [0.7, 12]),
        ("code2text_go", {"smoothed_bleu_4": 0.8}, [0.8]),
        ("longbench_lcc", {"score": 0.3, "code_sim_score": 0.3}, [30]),
    ],
)
def test_tasks_that_use_one_name_for_two_scales(cli, write, task, figures, scores):
    log = {"results": {task: {f"{name},none": value for name, value in figures.items()}}, "model_name": "Lab-7B"}
    cli("corpus", "import", write("results.json", log))
    assert [score for (score,) in own(cli, "score")] == scores


def test_checkpoints_stay_apart(cli):
    cli("corpus", "import", HARNESS)
    accuracies = [(model, score) for metric, model, score in own(cli, "metric", "model", "score") if metric == "acc"]
    assert accuracies == [("Qwen/Qwen3-1.7B@step0", 25), ("Qwen3-1.7B", 75)]
    checkpoint = cli("models", "Qwen/Qwen3-1.7B@step0", "--json").lines[0]
    assert (checkpoint["name"], checkpoint["line"]) == ("Qwen/Qwen3-1.7B@step0", None)


def old_log(revision, shots=5, limit=None):
    """Make a log in the layout of the harness's version 0.3."""
    config = {"model_args": f"pretrained=Qwen/Qwen3-1.7B,revision={revision}", "num_fewshot": shots, "limit": limit}
    return {"results": {"doubles": {"acc": 0.25}}, "config": config}


@pytest.mark.parametrize("revision", ["2000", "bf16", "high", "20250101", "refs/pr/3"])
def test_no_revision_passes_for_the_released_model(cli, write, revision):
    cli("corpus", "import", write("results.json", old_log(revision)))
    ((model, shots),) = own(cli, "model", "shots")
    assert model.startswith("Qwen/Qwen3-1.7B@")
    assert shots == 5
    assert cli("models", "qwen3 1.7b", "--json").lines[0]["name"] == "Qwen3-1.7B"


def test_an_old_trial_run_is_left_out(cli, write):
    cli("corpus", "import", write("results.json", old_log("main", limit=4))).failed(2, "trial run")


def test_one_bad_log_does_not_stop_a_folder_and_repeats_are_not_called_stored(cli, write):
    write("logs/a.json", old_log("step1"))
    write("logs/b.json", old_log("step1"))
    nameless = write("logs/c.json", old_log("step1") | {"config": {}})
    outcome = cli("corpus", "import", nameless.parent, "--json")
    assert (outcome.json["added"], outcome.json["already_there"]) == (1, 0)
    assert outcome.json["left_out"] == {"a log that can't be read": 1, "a repeat within this import": 1}
    assert "c.json: the log names no model" in outcome.err


def test_a_log_that_the_first_importer_misread_is_corrected_and_not_doubled(cli, home):
    """The store holds `results_step0.json` as that importer read it, with a card for one task."""
    shutil.copytree(LOGS / "first-import", home)
    with closing(sqlite3.connect(home / "store.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (3,)
    assert set(own(cli, "model")) == {("Qwen3-1.7B",)}
    assert len(own(cli, "score")) == 4
    report = cli("corpus", "import", HARNESS / "results_step0.json", "--json").json
    assert (report["corrected"], report["added"], report["without_card"]) == (4, 2, 5)
    assert own(cli, "model") == [("Qwen/Qwen3-1.7B@step0",)] * 6
    assert ("doubles_own_bleu", 31) in own(cli, "name", "score")
    assert cli("corpus", "import", HARNESS / "results_step0.json", "--json").json["already_there"] == 6
