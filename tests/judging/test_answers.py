"""Students, and the benchmarks that are named rather than given as files."""

import json

import pytest
from support.commands import ROOT
from support.server import asked, completion, number_in, sums, truthful

from precog.judging.rows.hub import HUB_SETS

OPTIONS = {"label": ["1", "2", "3"], "text": ["sand", "ice", "steam"]}
SCORES = {"coherence": [4.0], "consistency": [[5, 4, 4]], "fluency": [3.0], "relevance": [2.0]}
SHAPES = {
    "gsm8k": ({"question": "Q?", "answer": "2+2=4\n#### 4"}, "4"),
    "gsm_plus": ({"question": "Q?", "solution": "Who knows?", "answer": "None"}, "None"),
    "math": ({"problem": "Q?", "solution": "Not \\boxed{1} but \\boxed{\\frac{1}{2}}."}, "\\frac{1}{2}"),
    "arc_easy": ({"question": "Q?", "choices": OPTIONS, "answerKey": "2"}, "B"),
    "arc_challenge": ({"question": "Q?", "choices": OPTIONS, "answerKey": "3"}, "C"),
    "hellaswag": ({"ctx": "Q?", "activity_label": "Baking", "endings": list("wxyz"), "label": "3"}, "D"),
    "winogrande": ({"sentence": "Q? _", "option1": "cup", "option2": "jug", "answer": "2"}, "B"),
    "truthfulqa": ({"question": "Q?", "choices": list("wxyz"), "label": 0}, "A"),
    "summeval": ({"text": "Q?", "machine_summaries": ["Short."], **SCORES}, None),
    "mtbench": ({"question_id": 81, "category": "writing", "turns": ["Q?", "Again."]}, None),
}


@pytest.fixture
def hub(write, tmp_path, monkeypatch):
    """Folders with the hub's names and layouts, which `datasets` reads in its place."""
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "arrow")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)
    configs = {}
    for name, source in HUB_SETS.items():
        write(f"{source.address}/{name}.jsonl", [SHAPES[name][0]])
        files = [{"split": source.split, "path": f"{name}.jsonl"}]
        listed = configs.setdefault(source.address, [])
        listed += [{"config_name": config or "default", "data_files": files} for config in source.configs]
        write(f"{source.address}/README.md", f"---\n{json.dumps({'configs': listed})}\n---\n")


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_a_student_answers_and_the_oracle_labels(cli, server, judged, write, tmp_path):
    questions = write("q.jsonl", sums(6, response=None, label=None))
    answers = tmp_path / "answers.jsonl"
    arguments = ["judge", "answer", questions, "--model", server.engine("pupil"), "-o", answers, "--json"]
    server.script = lambda body: f"<think>hm</think>So \\boxed{{{number_in(body) + 100 + number_in(body) % 2}}}"
    assert cli(*arguments, "--dry-run").json["calls"] == 6
    assert not server.bodies
    cli(*arguments, "--max-calls", 4).failed(1, "2 answers are missing", "--max-calls")
    assert not answers.exists()
    assert cli(*arguments).json["right"] == 3
    assert len(server.bodies) == 6
    assert [(row["label"], row["student"], row["response"]) for row in lines(answers)[:2]] == [
        (True, "pupil", "So \\boxed{100}"),
        (False, "pupil", "So \\boxed{102}"),
    ]
    assert not any(str(number_in(body) + 100) in asked(body).replace("plus 100", "") for body in server.bodies)
    server.script = truthful
    assert judged(dataset={"path": "answers.jsonl"})[0]["accuracy"] == 100


def test_options_mapped_columns_and_cut_off_answers(cli, server, judged, write, tmp_path):
    write(
        "q.csv",
        "prompt,choices,label\n"
        + "".join(f"Q{n},['Rome' 'Paris'],{key}\n" for n, key in enumerate(["Paris", "b", "A", "A"])),
    )
    replies = ["The answer is B.", "- The answer is Paris.", "The answer is B.", completion("The answer is", "length")]
    server.script = lambda body: replies[int(asked(body)[1])]
    columns = ["--column", "question=prompt", "--column", "reference=label"]
    summary = cli(
        "judge", "answer", tmp_path / "q.csv", "--model", server.engine(), *columns, "-o", tmp_path / "a.csv", "--json"
    ).json
    assert (summary["labelled"], summary["right"], summary["cut_off"]) == (4, 2, 1)
    server.script = lambda body: "Correct"
    judged(dataset={"path": "a.csv"})
    assert any("response: - The answer is Paris.\nReference answer: B) Paris" in asked(body) for body in server.bodies)


def test_a_limit_draws_a_sample_that_grows_unless_the_first_rows_are_asked_for(cli, server, write, tmp_path):
    questions = write("q.jsonl", [{"question": row["question"], "reference": row["reference"]} for row in sums(40)])
    server.script = lambda body: f"\\boxed{{{number_in(body) + 100}}}"

    def drawn(name, *flags):
        assert cli("judge", "answer", questions, "--model", server.engine(), "-o", tmp_path / name, *flags).status == 0
        return {int(row["reference"]) - 100 for row in lines(tmp_path / name)}

    five = drawn("five.jsonl", "--limit", 5)
    assert five < drawn("ten.jsonl", "--limit", 10)
    assert len(server.bodies) == 10
    assert five != drawn("other.jsonl", "--limit", 5, "--seed", 1)
    assert five != drawn("first.jsonl", "--limit", 5, "--no-shuffle") == set(range(5))


def test_undecided_labels_stay_empty_unless_a_judge_gives_them(cli, server, write, tmp_path):
    replies = ["\\boxed{100}", "It is a large sum, I believe.", completion("Let me", "length")]
    server.script = lambda body: "Correct" if body["model"] == "grader" else replies[number_in(body)]
    arguments = ["judge", "answer", write("q.jsonl", sums(3)), "--model", server.engine(), "--json", "-o"]
    summary = cli(*arguments, tmp_path / "alone.jsonl").json
    assert (summary["labelled"], summary["undecided"], summary["cut_off"]) == (2, 1, 1)
    assert [row["label"] for row in lines(tmp_path / "alone.jsonl")] == [True, None, False]

    summary = cli(*arguments, tmp_path / "judged.jsonl", "--judge", server.engine("grader")).json
    assert (summary["calls"], summary["undecided"], summary["judged"]) == (1, 0, 1)
    first, second, third = lines(tmp_path / "judged.jsonl")
    assert (first["labelled_by"], third["labelled_by"]) == ("oracle", "token limit")
    assert second["label"] is True
    assert "grader" in second["labelled_by"]


def test_a_passage_is_shown_and_a_dry_run_prints_the_prompt(cli, server, write, tmp_path):
    rows = [{"context": "The pond has 12 carp.", "question": "How many carp?", "answer": "12", "batch": "spring"}]
    arguments = ["judge", "answer", write("q.jsonl", rows), "--model", server.engine(), "-o", tmp_path / "a.jsonl"]
    estimate = cli(*arguments, "--dry-run", "--json").json
    assert estimate["unshown_columns"] == ["answer", "batch"]
    assert "    The pond has 12 carp." in cli(*arguments, "--dry-run").out
    server.script = lambda body: "\\boxed{12}" if "12 carp" in asked(body) else "\\boxed{0}"
    assert cli(*arguments, "--json").json["right"] == 1
    assert server.bodies[0]["messages"] == estimate["prompt"]


def test_a_sweeps_students_answer_first(server, judged):
    server.script = lambda body: {"a": f"{number_in(body) + 100}", "b": "It is 7."}.get(body["model"], "Correct")
    (cell,) = judged(sums(3, response=None, label=None), students=[server.engine("a"), server.engine("b")])
    assert (cell["n"], cell["accuracy"], cell["false_accepts"]) == (6, 50, 100)


@pytest.mark.parametrize("name", [name for name in SHAPES if name != "summeval"])
def test_each_benchmark_is_read_by_name(cli, server, hub, tmp_path, name):
    reference = SHAPES[name][1]
    server.script = lambda body: f"The answer is \\boxed{{{reference}}}"
    assert cli("judge", "answer", name, "--model", server.engine()).status == 0
    rows = lines(tmp_path / "answers.jsonl")
    assert (rows[0]["id"], rows[0].get("reference"), rows[0]["label"]) == (f"{name}-0", reference, reference and True)
    assert len(rows) == (7 if name == "math" else 1)
    assert "Q?" in asked(server.bodies[0])
    assert ("response_2" in rows[0]) == (name == "mtbench")


def test_summeval_by_name(server, judged, hub):
    server.script = lambda body: "4"
    (cell,) = judged(datasets=["summeval"])
    assert cell["dimensions"]["consistency"]["mse"] == pytest.approx(0.33**2)
    assert cell["accuracy"] == 50


@pytest.mark.slow
def test_the_papers_sweep_is_ready(cli, hub):
    estimate = cli("judge", "run", ROOT / "examples" / "judging" / "slmjury.yaml", "--dry-run", "--json").json
    singles = [cell for cell in estimate["cells"] if (cell["dataset"], cell["strategy"]) == ("gsm8k", "single")]
    assert len(singles) == 29
    assert len({cell["judge"] for cell in singles}) == 16
    assert estimate["student_calls"] > 0
    assert not any("unknown" in warning for warning in estimate["warnings"])


def test_an_option_may_be_named_in_a_sentence(judged):
    responses = {'That process is called "casting."': True, "It is milling.": False, "Surely milling.": False}
    asked_of = {"question": "What is 1 plus 100?", "choices": ["casting", "milling"], "reference": "A"}
    rows = [asked_of | {"response": text} for text in responses]
    (cell,) = judged(rows, {"labels": "oracle"})
    assert (cell["pass_rate"], cell["accuracy"]) == (0, pytest.approx(200 / 3, abs=0.01))


def test_answering_keeps_the_users_own_columns(cli, server, write, tmp_path):
    server.script = lambda body: "\\boxed{100}"
    mine = {"response": "It is 7.", "label": False, "student": "Ada", "reason": "She guessed.", "passed": "no"}
    questions = write("questions.jsonl", sums(1, **mine))
    outcome = cli("judge", "answer", questions, "--model", server.engine(), "-o", tmp_path / "answers.jsonl")
    row = json.loads((tmp_path / "answers.jsonl").read_text())
    assert (row["response"], row["label"], row["student"]) == ("\\boxed{100}", True, "gpt-4o")
    assert (row["original_response"], row["original_label"], row["original_student"]) == ("It is 7.", False, "Ada")
    assert (row["reason"], row["passed"]) == ("She guessed.", "no")
    assert "kept as original_response, original_label, original_student" in outcome.err
