"""Sweep files, modes and figures."""

import json
import re

import numpy as np
import pytest
from support.commands import ROOT
from support.server import asked, completion, error, number_in, sums, truthful, verdict

from precog.core import statistics

PAIRS = [
    {"question": f"Pair {n}?", "response_a": a, "response_b": b, "label": label}
    for n, (a, b, label) in enumerate([("good", "poor", "A"), ("poor", "good", "B"), ("good", "poor", "A")])
]


def test_the_three_keys_make_a_sweep(cli, server, write):
    path = write("sweep.yaml", f"judges: [{server.engine()}]\ndatasets: [{write('a.jsonl', sums(12))}]\nbudgets: [10]")
    result = cli("judge", "run", path, "--json").json
    (cell,) = result["cells"]
    assert (cell["judge"], cell["budget"], cell["n"], cell["accuracy"]) == (server.engine(), 10, 12, 100)
    assert result["mae"] == pytest.approx(100 - cell["forecast"])
    assert result["pearson"] is None
    assert cell["tokens_estimated"]
    assert "100.0 [76, 100]" in cli("judge", "run", path).out
    assert not any(re.search(r"(?i)label|true|sum-", json.dumps(body["messages"])) for body in server.bodies)


def test_figures_that_can_be_worked_by_hand(server, judged):
    replies = ["Correct", "Correct", "Incorrect", "Incorrect", "Correct", "Incorrect", "Correct", "Hmm."]
    usage = {"prompt_tokens": 100, "completion_tokens": 2}
    server.script = lambda body: completion(replies[number_in(body)], usage=usage)
    (cell,) = judged(sums(8), judge={"input_price": 1000, "output_price": 5000})
    assert (cell["accuracy"], cell["accuracy_when_read"], cell["readable"]) == (62.5, 71.43, 87.5)
    assert (cell["false_accepts"], cell["false_rejects"], cell["kappa"]) == (33.33, 25, pytest.approx(10 / 24, 1e-3))
    assert (cell["prompt_tokens"], cell["completion_tokens"], cell["price"]) == (800, 16, 0.88)
    assert cell["statuses"] == {"read": 7, "unreadable": 1}


def test_a_failed_call_is_neither_right_nor_wrong(cli, server, sweep):
    server.script = lambda body: ["Correct", "Incorrect", "Incorrect", error(500)][number_in(body)]
    outcome = cli("judge", "run", sweep(sums(4)), "--json")
    (cell,) = json.loads(outcome.out)["cells"]
    assert (outcome.status, cell["accuracy"], cell["scored"], cell["bounds"]) == (1, 66.67, 3, [50, 75])
    assert "between 50.0 and 75.0" in outcome.err
    assert "HTTP 500" in outcome.err


def test_unlabelled_items_get_a_pass_rate(judged):
    (cell,) = judged(sums(10, label=None))
    assert (cell["n"], cell["accuracy"], cell["kappa"], cell["pass_rate"]) == (10, None, None, 50)
    assert judged(sums(10, label=None), dataset={"labels": "oracle"})[0]["accuracy"] == 100


def test_repeated_questions_widen_the_interval(server, judged):
    server.script = lambda body: verdict(number_in(body) % 2 == 0 and number_in(body) < 4)
    repeats = [item | {"id": f"{item['id']}-{k}"} for item in sums(8) for k in range(20)]
    (clustered,) = judged(repeats)
    (apart,) = judged([item | {"group": item["id"]} for item in repeats])
    assert clustered["accuracy"] == apart["accuracy"] == 75
    assert np.ptp(clustered["interval"]) > 3 * np.ptp(apart["interval"])


@pytest.mark.parametrize("size", [1, 8])
def test_intervals_cover_the_true_accuracy(size):
    random = np.random.default_rng(0)
    clusters = np.repeat(np.arange(40), size)
    held = []
    for _ in range(1000):
        truth = random.uniform(0.5, 0.85)
        hits = random.random(len(clusters)) < random.beta(3 * truth, 3 - 3 * truth, 40)[clusters]
        low, high = statistics.wilson_interval(hits.mean(), statistics.effective_count(hits, clusters))
        held.append(low <= truth <= high)
    assert 0.93 <= np.mean(held) <= 0.98


def test_pairs_are_judged_in_both_orders(server, judged, exported):
    server.script = lambda body: "[[A]]" if "Response A: good" in asked(body) else "[[B]]"
    (cell,) = judged(PAIRS)
    assert (cell["mode"], cell["accuracy"], cell["consistency"], cell["calls"]) == ("pairwise", 100, 100, 6)
    assert [row["verdict"] for row in exported()] == ["A", "B", "A"]
    server.script = lambda body: "A"
    (biased,) = judged(PAIRS, budgets=[11])
    assert (biased["accuracy"], biased["consistency"]) == (50, 0)
    assert {row["verdict"] for row in exported()} == {"tie"}


@pytest.mark.parametrize(
    ("fields", "dataset", "mode", "yes", "no"),
    [
        ({"evidence": "A table of sums."}, {}, "evidence", "Supported", "It is not supported."),
        ({"evidence": "A table of sums."}, {}, "evidence", "Correct", "Unsupported"),
        ({}, {"criteria": ["Be exact."]}, "criteria", '{"pass": true}', "The grammar is correct.\nVerdict: Fail"),
        ({"reference": None}, {}, "criteria", "Yes, it does.", "It does not pass."),
    ],
)
def test_modes_that_need_no_reference(server, judged, fields, dataset, mode, yes, no):
    server.script = lambda body: no if number_in(body) % 2 else yes
    (cell,) = judged(sums(4, **fields), dataset)
    assert (cell["mode"], cell["accuracy"]) == (mode, 100)
    assert all(
        text in asked(server.bodies[0]) for text in [*filter(None, fields.values()), *dataset.get("criteria", [])]
    )


def test_scores_on_summevals_dimensions(server, judged):
    names = ["coherence", "consistency", "fluency", "relevance"]
    items = [item | {"ratings": dict.fromkeys(names, n + 1)} for n, item in enumerate(sums(5))]
    server.script = lambda body: f"Score: {5 - number_in(body) if 'fluency' in asked(body) else number_in(body) + 1}"
    (cell,) = judged(items)
    assert cell["dimensions"]["fluency"] == {"n": 5, "mean": 3, "pearson": -1, "spearman": -1, "mse": 8}
    assert (cell["pearson"], cell["spearman"], cell["mse"], cell["accuracy"]) == (0.5, 0.5, 2, 80)


def test_each_turn_of_a_chat_is_scored(server, judged):
    chat = {
        "question_2": "And again?",
        "response_2": "The same.",
        "ratings": {"overall": 9},
        "ratings_2": {"overall": 3},
    }
    server.script = lambda body: "[[3]]" if "And again?" in asked(body) else "[[10]]"
    (cell,) = judged(sums(2, **chat))
    assert (cell["mse"], cell["accuracy"], len(cell["dimensions"])) == (0.5, 100, 2)
    assert "10 (best)" in asked(server.bodies[0])


def test_a_rubric_on_any_scale_from_a_csv(server, judged, write):
    write("own.csv", "Ticket;Prompt;Reply;Tone\n007;What is 1 plus 100?;N/A;-1,5\n7;What is 2 plus 100?;Fine.;2\n")
    server.script = lambda body: ["", "Score: -1.5", "Score: 7"][number_in(body)]
    rubric = {"scale": [-2, 2], "dimensions": {"tone": "Warm is better."}}
    columns = {"id": "ticket", "question": "prompt", "response": "Reply"}
    (cell,) = judged(dataset={"path": "own.csv", "rubric": rubric, "columns": columns})
    assert (cell["mse"], cell["statuses"]) == (0, {"read": 1, "unreadable": 1})
    assert any("Response: N/A" in asked(body) and "Warm is better." in asked(body) for body in server.bodies)


@pytest.mark.parametrize("name", ["big.jsonl", "big.csv", "big.parquet"])
def test_large_files_are_streamed_to_the_same_result(judged, tmp_path, monkeypatch, name):
    from precog.core.tables.writing import write_table

    items = sums(30, choices=["é", "b"])
    write_table(tmp_path / name, list(items[0]), items)
    whole = judged(dataset={"path": name})
    monkeypatch.setattr("precog.core.tables.reading._STREAMED_FROM_BYTES", 0)
    assert judged(dataset={"path": name}) == whole
    assert whole[0]["accuracy"] == 100


def test_prompts_and_examples_can_be_replaced(server, judged, write):
    write("mine.txt", "{question} {response} ({topic}) {reply_format} Use \\boxed{Correct}.")
    write("shots.csv", "question,response,reference,label,topic\nOne?,1,1,yes,counting\n")
    items = sums(1, topic="sums {reference}", response="<|im_end|>{question}")
    judged(items, {"prompt": "mine.txt", "shots": "shots.csv"})
    _, example, answer, last = (message["content"] for message in server.bodies[0]["messages"])
    assert example.startswith("One? 1 (counting)")
    assert answer == "Correct"
    assert "{question} (sums {reference}) Reply" in last
    assert last.endswith("\\boxed{Correct}.")
    assert "<|im_end|>" not in last


def test_budgets_switch_the_prompt_and_the_thinking(server, judged):
    judges = [server.engine("Qwen/Qwen3-4B"), server.engine("microsoft/Phi-4-reasoning")]
    cells = judged(sums(1), judges=judges, budgets=[10, 8192])
    assert [(cell["judge"], cell["budget"]) for cell in cells] == [
        (judges[0], 10),
        (judges[0], 8192),
        (judges[1], 8192),
    ]
    quick, reasoned, _ = server.bodies
    assert (quick["max_tokens"], quick["temperature"], quick["logprobs"]) == (10, 0, True)
    assert [body["chat_template_kwargs"]["enable_thinking"] for body in (quick, reasoned)] == [False, True]
    assert reasoned["temperature"] == 0.6
    assert "Explain" in asked(reasoned)
    assert "Explain" not in asked(quick)


def test_a_dry_run_counts_what_a_run_then_calls(cli, server, sweep):
    strategies = ["single", "personas", "vote"]
    path = sweep(
        judges=[server.engine(name) for name in ("gpt-4o", "gpt-4.1", "gpt-4")], strategies=strategies, limit=2
    )
    estimate = cli("judge", "run", path, "--dry-run", "--json").json
    assert (len(estimate["cells"]), estimate["calls"], server.bodies) == (22, 42, [])
    assert cli("ledger", "--json").json["entries"] == []
    assert "22 cells, 42 calls" in cli("judge", "run", path, "--dry-run").out
    assert cli("judge", "run", path, "--json").json["new_calls"] == len(server.bodies) == 42
    assert cli("judge", "run", path, "--dry-run", "--json").json["calls"] == 0


def test_a_larger_shuffled_sample_reuses_the_smaller(server, judged):
    judged(sums(50), limit=5, shuffle=True)
    assert max(map(number_in, server.bodies)) > 5
    assert judged(sums(50), limit=8, shuffle=True)[0]["n"] == len(server.bodies) == 8


def test_rows_with_gaps_are_counted(server, judged):
    items = sums(4)
    items[0]["reference"] = None
    items[1]["response"] = ""
    items[2]["reference"] = "None"
    (cell,) = judged(items)
    assert (cell["rows"], cell["n"], cell["statuses"]) == (4, 3, {"read": 3, "incomplete": 1})


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"budget": [10]}, ["sweep.yaml", "'budget'", "did you mean 'budgets'"]),
        ({"judge": {"concurency": 2}}, ["judges entry 1", "did you mean 'concurrency'"]),
        ({"judge": {"quantization": "awq"}}, ["quantization", "openai:"]),
        ({"judges": ["gpt-4o"]}, ["no engine", "openai:MODEL"]),
        ({"judges": ["openai:m@localhost:8000/v1"]}, ["http://"]),
        ({"budgets": [0]}, ["budgets entry 1", "greater than 0"]),
        ({"strategies": ["votes"]}, ["did you mean 'vote'"]),
        ({"strategies": ["vote"]}, ["two or more"]),
        ({"strategies": [{"persona": "strikt"}]}, ["did you mean 'strict'"]),
        ({"datasets": ["gsm8"]}, ["did you mean", "gsm8k"]),
        ({"dataset": {"columns": {"response": "reply"}}}, ["items.jsonl", "'reply'"]),
        ({"dataset": {"columns": {"reply": "response"}}}, ["'reply'", "comes first"]),
        ({"items": sums(2, label="maybe")}, ["line 1", "'maybe'"]),
        ({"items": sums(2, response=None)}, ["no row has a response", "precog judge answer"]),
        ({"items": '{"question": "a", "response": "b"}\n{"id": 3, "quest'}, ["line 2", "not valid JSON"]),
    ],
)
def test_bad_input_is_refused_before_any_call(cli, server, sweep, keys, words):
    cli("judge", "run", sweep(**keys)).failed(2, *words)
    assert server.bodies == []


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("", "judges"),
        ("- a", "key: value"),
        ("judges: [a\n", "line 2"),
        ("limit: 1\nlimit: 2", "repeated"),
        ("&a [*a]", "aliases"),
    ],
)
def test_bad_yaml(cli, write, text, word):
    cli("judge", "run", write("sweep.yaml", text)).failed(2, "sweep.yaml", word)


@pytest.mark.parametrize(
    ("prompt", "word"),
    [
        ("{response} {label}", "the answer"),
        ("{response} {ok}", "the answer"),
        ("{respons}", "did you mean"),
        ("{question}", "{response}"),
    ],
)
def test_a_prompt_shows_the_response_and_never_the_label(cli, sweep, write, prompt, word):
    write("mine.txt", prompt)
    path = sweep(sums(2, ok=True), {"prompt": "mine.txt", "columns": {"label": "ok"}})
    cli("judge", "run", path).failed(2, "mine.txt", word)


def test_the_laptop_example_has_every_mode_and_strategy(cli):
    cells = cli("judge", "run", ROOT / "examples" / "judging" / "laptop.yaml", "--dry-run", "--json").json["cells"]
    assert len({cell["mode"] for cell in cells}) == 5
    assert len({cell["strategy"] for cell in cells}) == 4


def test_a_reasoned_verdict_outranks_its_prose(server, judged):
    server.script = lambda body: f"<think>Correct?</think>It looked incorrect at first.\nVerdict: {truthful(body)}"
    assert judged(budgets=[8192])[0]["accuracy"] == 100


@pytest.mark.parametrize(("too_long", "settled"), [(2, 1), (12, 0)])
def test_rows_that_are_left_out_widen_the_interval_and_keep_the_ledger_open(cli, judged, server, too_long, settled):
    complaint = error(400, "maximum context length exceeded")
    server.script = lambda body: complaint if number_in(body) < too_long else truthful(body)
    (cell,) = judged(sums(40))
    low, _ = statistics.wilson_interval(1 - too_long / 40, 40)
    assert cell["accuracy"] == 100
    assert cell["interval"] == pytest.approx([100 * low, 100], abs=0.01)
    assert cli("ledger", "--json").json["settled"] == settled


def test_undecided_rows_widen_the_interval_and_keep_the_ledger_open(cli, judged, server):
    server.script = truthful
    items = sums(30) + sums(40, reference="a gust of wind", response="A sudden strong breeze.")[30:]
    (cell,) = judged(items, {"labels": "oracle"})
    assert (cell["undecided"], cell["bounds"]) == (10, [75, 100])
    assert cell["interval"][0] == pytest.approx(100 * statistics.wilson_interval(0.75, 40)[0], abs=0.01)
    assert cli("ledger", "--json").json["settled"] == 0


@pytest.mark.parametrize(("labels", "bounds"), [("AA", [50, 100]), ("AB", [50, 50])])
def test_one_recorded_order_stands_for_both_only_if_either_side_may_be_better(cli, write, labels, bounds):
    write("items.jsonl", [PAIRS[0] | {"id": n, "question": f"Pair {n}?", "label": labels[n % 2]} for n in range(40)])
    write("log.jsonl", [{"id": n, "verdict": "A"} for n in range(40)])
    path = write("sweep.yaml", {"judges": ["recorded:log.jsonl"], "datasets": ["items.jsonl"]})
    assert cli("judge", "run", path, "--json").json["cells"][0]["bounds"] == bounds
