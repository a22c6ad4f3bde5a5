import json
import sqlite3
import struct
import zipfile

import pyarrow
import pyarrow.parquet
import pytest

CARD = "Route our support tickets to one of six teams; accuracy."
ROWS = [
    {"task": "tickets", "description": CARD, "model": "gpt-4o", "score": 81.5, "date": "2026-01-05"},
    {"task": "tickets", "description": CARD, "model": "Lab-7B", "score": 1.8, "date": "2026-01-05"},
]


def own(cli):
    return cli("corpus", "export", "--own-only").lines


def scores(cli):
    return sorted((record["name"], record["model"], record["metric"], record["score"]) for record in own(cli))


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet", "dataset"])
def test_each_kind_of_table(cli, write, tmp_path, kind):
    path = tmp_path / f"results.{kind}"
    if kind == "jsonl":
        write(path.name, ROWS)
    elif kind == "csv":
        rows = [f'tickets;"{CARD}";{row["model"]};{str(row["score"]).replace(".", ",")}' for row in ROWS]
        write(path.name, "\r\n".join(["Task;Description;Model Name;Score", *rows]).encode("utf-16"))
    elif kind == "parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), path)
    else:
        pytest.importorskip("datasets").Dataset.from_list(ROWS).save_to_disk(path)
    assert cli("corpus", "import", path, "--json").json["added"] == 2
    assert scores(cli) == [("tickets", "GPT-4o", "score", 81.5), ("tickets", "Lab-7B", "score", 1.8)]


def test_a_data_set_in_precogs_columns(cli, write, tmp_path):
    pytest.importorskip("datasets")
    row = {
        "extracted_description": CARD,
        "metric_value": 64.0,
        "metric": "Accuracy",
        "model_name": "GPT-4",
        "dataset": "Tickets",
        "subset": "xx",
        "prompting_method": "CoT",
        "number_of_shots": "xx",
        "table_source_arxiv_id": 2403.1234,
        "data_source_arxiv_id": "2301.00001",
        "table_latex_source": "SECRET",
    }
    write("hub/train.jsonl", [row])
    write("hub/test.jsonl", [row | {"metric_value": 1.5}])
    assert cli("corpus", "import", f"hf:{tmp_path / 'hub'}", "--split", "train", "--json").json["added"] == 1
    (record,) = own(cli)
    assert (record["date"], record["address"]) == ("2024-03-31", "https://arxiv.org/abs/2403.12340")
    assert (record["description"], record["shots"], "SECRET" in json.dumps(record)) == (CARD, None, False)


def test_columns_can_be_mapped(cli, write):
    path = write("r.csv", "bench,llm,acc\ntickets,gpt-4o,0.5\n")
    cli("corpus", "import", path).failed(2, "r.csv", "model")
    mapping = ["--column", "task=bench", "--column", "model=llm", "--column", "score=acc"]
    assert "read as fractions" in cli("corpus", "import", path, *mapping).err
    assert scores(cli) == [("tickets", "GPT-4o", "acc", 50)]


def test_the_scale_is_decided_for_a_metric_not_for_a_value(cli, write):
    rows = [ROWS[0] | {"metric": "F1", "score": 0.5}, *(row | {"metric": "accuracy"} for row in ROWS)]
    report = cli(
        "corpus",
        "import",
        write("r.jsonl", [*rows, ROWS[0] | {"metric": "Elo"}, ROWS[0] | {"score": None}]),
        "--json",
    ).json
    assert report["left_out"] == {"no 0-100 form": 1, "no score": 1}
    assert sorted(record["score"] for record in own(cli)) == [1.8, 50, 81.5]


def test_importing_twice_adds_nothing_and_an_import_can_be_removed(cli, write):
    first = write("a/results.jsonl", ROWS)
    second = write("b/results.jsonl", ROWS[:1])
    assert [cli("corpus", "import", path, "--json").json["added"] for path in (first, first, second)] == [
        2,
        0,
        0,
    ]
    assert [entry["name"] for entry in cli("corpus", "imports", "--json").lines] == ["results", "results-2"]
    assert len(own(cli)) == 2
    assert cli("corpus", "remove", "results").status == 0
    assert len(own(cli)) == 1
    cli("corpus", "remove", "results").failed(2, "results-2")


def test_descriptions_tell_rows_apart_and_a_stated_family_holds(cli, write):
    row = {"task": "math", "family": "mine", "model": "gpt-4o", "score": 50, "shots": "5-Shot"}
    cli("corpus", "import", write("r.jsonl", [row | {"description": text} for text in (CARD, "Add two numbers.")]))
    assert [(record["family"], record["shots"]) for record in own(cli)] == [("mine", 5)] * 2


def test_a_bad_row_stops_the_import_and_stores_nothing(cli, write):
    cli("corpus", "import", write("r.jsonl", [ROWS[0], ROWS[1] | {"score": 120}])).failed(2, "r.jsonl, line 2", "120")
    assert cli("corpus", "imports", "--json").lines == []


def test_text_stays_text(cli, write):
    hostile = "'); DROP TABLE imports; --"
    cli("corpus", "import", write("r.jsonl", [ROWS[0] | {"task": hostile}]), "--name", hostile)
    assert own(cli)[0]["name"] == hostile
    assert cli("corpus", "remove", hostile).status == 0


def test_a_store_from_a_newer_release_is_left_alone(cli, write, home):
    cli("corpus", "import", write("r.jsonl", ROWS))
    sqlite3.connect(home / "store.sqlite").execute("PRAGMA user_version = 99").connection.close()
    before = (home / "store.sqlite").read_bytes()
    cli("corpus", "imports").failed(1, "newer precog")
    assert (home / "store.sqlite").read_bytes() == before


HARNESS = {
    "results": {
        "gsm8k": {
            "alias": "gsm8k",
            "exact_match,strict-match": 0.25,
            "exact_match_stderr,strict-match": "N/A",
            "exact_match,flexible-extract": 0.5,
        },
        "suite": {"acc,none": 0.4},
        "suite_private": {"acc,none": 0.004, "acc_stderr,none": 0.001},
        "wmt-mine": {"bleu,none": 0.9},
        "wikitext": {"word_perplexity,none": 12.0},
    },
    "group_subtasks": {"suite": ["suite_private"], "gsm8k": []},
    "n-shot": {"gsm8k": 5},
    "config": {"model": "hf", "model_args": "pretrained=Qwen/Qwen3-1.7B,dtype=bfloat16"},
    "date": 1767225600.5,
}


def test_an_lm_eval_log(cli, write):
    folder = write("out/Qwen/results_2026.json", HARNESS).parent.parent
    report = cli("corpus", "import", folder, "--json").json
    assert report["left_out"] == {"a group whose members are imported": 1, "no 0-100 form": 1}
    assert (report["without_card"], report["tasks_without_card"]) == (2, ["suite_private", "wmt-mine"])
    assert [(name, score) for name, _, _, score in scores(cli)] == [
        ("gsm8k", 25),
        ("gsm8k", 50),
        ("suite_private", 0.4),
        ("wmt-mine", 0.9),
    ]
    matched = next(record for record in own(cli) if record["name"] == "gsm8k")
    assert (matched["model"], matched["shots"], matched["date"]) == ("Qwen3-1.7B", 5, "2026-01-01")
    assert matched["description"]
    assert matched["family"] == "gsm8k"


def test_harness_names_trial_runs_and_adapters(cli, write):
    log = {
        "results": {name: {"acc,none": 0.5} for name in ("arc_challenge", "mmlu_pro_law", "truthfulqa_mc2", "tiny")},
        "n-samples": {"tiny": {"original": 1000, "effective": 2}},
        "config": {"model_args": {"pretrained": "Qwen/Qwen3-1.7B", "peft": "runs/mine"}},
    }
    report = cli("corpus", "import", write("results.json", log), "--json").json
    assert set(report["matched"]) == {"arc_challenge", "truthfulqa_mc2"}
    assert report["left_out"] == {"a trial run of fewer than 10 items": 1}
    assert {record["model"] for record in own(cli)} == {"Qwen/Qwen3-1.7B+mine"}
    assert next(record["family"] for record in own(cli) if record["name"] == "mmlu_pro_law").startswith("mmlu")


def test_cards_can_be_added_later_and_are_kept(cli, write):
    log = write("results.json", HARNESS)
    cards = write("cards.csv", f'task,description\nsuite_private,"{CARD}"\n')
    reports = [cli("corpus", "import", log, *extra, "--json").json for extra in ([], ["--cards", cards], [])]
    assert [(report["added"], report["without_card"]) for report in reports] == [(4, 2), (0, 1), (0, 1)]


INSPECT = {
    "version": 2,
    "status": "success",
    "eval": {
        "task": "inspect_evals/tickets",
        "model": "openai/gpt-4o",
        "created": "2026-02-03T10:00:00+00:00",
        "task_args": {"fewshot": 3},
    },
    "results": {
        "scores": [
            {
                "name": "match",
                "unscored_samples": 2,
                "metrics": {"accuracy": {"value": 0.625}, "stderr": {"value": 0.1}},
            }
        ]
    },
}


def zstd_archive(path, content):
    """`zipfile` can't write zstd, so the member is stored packed and its headers are then corrected."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header.json", pyarrow.compress(content, "zstd", asbytes=True))
    raw = bytearray(path.read_bytes())
    for method in (8, raw.rindex(b"PK\x01\x02") + 10):
        struct.pack_into("<H", raw, method, 93)
        struct.pack_into("<I", raw, method + 14, len(content))
    path.write_bytes(raw)


@pytest.mark.parametrize("kind", ["json", "deflate", "zstd"])
def test_an_inspect_log(cli, write, tmp_path, kind):
    path = write("log.json", INSPECT) if kind == "json" else tmp_path / "log.eval"
    if kind == "deflate":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("header.json", json.dumps(INSPECT))
    elif kind == "zstd":
        zstd_archive(path, json.dumps(INSPECT).encode())
    assert "could not score 2 samples" in cli("corpus", "import", path).err
    assert scores(cli) == [("tickets", "GPT-4o", "accuracy", 62.5)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("log.json", INSPECT | {"status": "cancelled"}, "unfinished"),
        ("log.json", INSPECT | {"eval": {}}, "no 'task'"),
        ("log.json", json.dumps(HARNESS)[:200], "not valid JSON"),
        ("log.eval", b"not a zip", "inspect log convert"),
    ],
    ids=["unfinished", "fieldless", "cut", "no zip"],
)
def test_a_broken_log_gets_one_line(cli, write, name, content, cause):
    cli("corpus", "import", write(name, content)).failed(2, name, cause)
