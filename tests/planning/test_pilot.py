import json
import re

import pytest
import yaml
from support.server import asked, completion, error, number_in, sums

import precog
from precog.core.storage import ledger
from precog.planning.plans.config import Experiment

SUMS = "Each item asks for the sum of two whole numbers. Models answer zero-shot, and we report accuracy."


def student(body):
    """Right on one question in four."""
    return f"\\boxed{{{number_in(body) + 100 + (number_in(body) % 4 > 0)}}}"


def questions(count, *fields):
    return [{name: row[name] for name in ("question", *fields)} for row in sums(count)]


@pytest.fixture
def pilot(cli, server, write):
    server.script = student

    def call(*flags, items=None, description=SUMS, model="gpt-4o"):
        files = write("task.txt", description), write("sums.jsonl", items or questions(60, "reference"))
        return cli("pilot", *files, "--model", server.engine(model), *flags)

    return call


def test_it_gives_the_numbers_of_a_forecast_with_the_same_pilot(pilot, cli, server, tmp_path):
    flags = ["--setup", "cot", "--metric", "exact match", "--set", "language=German", "--known", "GPT-5.5=70"]
    result = pilot("-n", 20, "--json", *flags).json
    right = sum(number_in(body) % 4 == 0 for body in server.bodies)
    assert (result["count"], result["scored"], result["new_calls"]) == (right, 20, 20)
    models = ["gpt-4o", "Gemma-3-4B-it", "GPT-5.5"]
    forecast = ["forecast", tmp_path / "task.txt", "--json", *flags, *(f"--model={model}" for model in models)]
    assert result["before"] == cli(*forecast).json["forecasts"]
    assert result["forecasts"] == cli(*forecast, "--pilot", f"gpt-4o={right}/20").json["forecasts"] != result["before"]


def test_the_forecast_is_committed_first_and_a_rerun_adds_nothing(pilot, server):
    at_first_call = []

    def script(body):
        at_first_call.append([entry.measured for entry in ledger.entries()])
        return student(body)

    server.script = script
    first = pilot("-n", 8, "--json").json
    assert at_first_call == [[None]] * 8
    assert pilot("-n", 8, "--json").json == first | {"new_calls": 0}
    assert pilot("-n", 8, "--also", "Qwen3-8B", "--json").json["entry"] == first["entry"]
    (entry,) = ledger.entries()
    assert (entry.kind, entry.score, entry.measured) == ("pilot", first["before"][0]["score"], first["score"])
    assert len(server.bodies) == 8


def test_samples_are_seeded_nested_and_hold_no_question_twice(pilot, server):
    items = questions(30, "reference") * 3
    assert pilot("-n", 10, "--json", items=items).json["new_calls"] == 10
    first = sorted(map(number_in, server.bodies))
    assert first != list(range(10))
    assert pilot("-n", 15, "--json", items=items).json["new_calls"] == 5
    assert pilot("-n", 10, "--seed", 1, "--json", items=items).json["new_calls"] > 0
    everything = pilot("--json", items=items).json
    assert (everything["count"], everything["drawn"], len(server.bodies)) == (8, 30, 30)
    assert "only 30 distinct" in everything["warnings"][0]


def test_the_line_for_a_plan_survives_an_awkward_name(pilot):
    out = pilot("-n", 60, "--forecast-as", "lab, v2: #1", "--also", "size=8B,date=2025-06", model="local").out
    experiment = {"name": "sums", "description": SUMS, "models": "x"} | yaml.safe_load(out.splitlines()[-1])
    counts = Experiment.model_validate(experiment).pilot["lab, v2: #1"]
    assert (counts.right, counts.items) == (15, 60)
    assert "size=8B" in out
    assert "GPT-5.5" not in out


def test_where_lower_is_better_the_wrong_answers_are_counted(pilot):
    result = pilot("-n", 60, "--metric", "error rate", "--json").json
    assert (result["right"], result["count"], result["entry"]["measured"]) == (15, 45, 75)
    assert result["plan_line"] == "pilot: {gpt-4o: 45/60}"
    assert abs(result["forecasts"][0]["score"] - 75) < 15


def test_what_cannot_be_scored_is_counted_and_written(pilot, server, tmp_path):
    items = [{"prompt": row["question"], "gold": row["reference"]} for row in sums(12)]
    items[1]["gold"] = None
    troubles = {2: completion("Let me", "length"), 3: error(400, "blocked")}
    server.script = lambda body: troubles.get(number_in(body)) or student(body)
    flags = ["--column", "question=prompt", "--column", "reference=gold", "--json", "-o", tmp_path / "graded.jsonl"]
    outcome = pilot(*flags, items=items)
    result = json.loads(outcome.out)
    assert outcome.status == 1
    assert "tries them again" in outcome.err
    assert result["unscored"] == {"no reference": 1, "failed": 1}
    assert (result["count"], result["scored"], result["cut_off"], result["bounds"]) == (3, 10, 1, [25, 50])
    assert result["plan_line"] == "pilot: {gpt-4o: 3-6/12}"
    assert result["entry"]["measured"] is None
    rows = [json.loads(line) for line in (tmp_path / "graded.jsonl").read_text().splitlines()]
    assert [(row["id"], row["passed"], row["graded_by"], row["unscored"]) for row in rows[:3]] == [
        ("1", True, "oracle", None),
        ("2", None, None, "no reference"),
        ("3", False, "token limit", None),
    ]
    del troubles[3]
    again = pilot(*flags, items=items).json
    assert (again["new_calls"], again["scored"], len(ledger.entries())) == (1, 11, 1)


def right_or_cut_off(body):
    """Of 50 questions, it gets 26 right and never finishes the others."""
    return f"\\boxed{{{number_in(body) + 100}}}" if number_in(body) < 26 else completion("Let me", "length")


def test_cut_off_answers_are_misses_and_the_forecast_allows_for_a_higher_limit(pilot, server, cli, write, tmp_path):
    server.script = right_or_cut_off
    result = pilot("--json", "--also", "Qwen3-8B", items=questions(50, "reference")).json
    assert (result["score"], result["cut_off"], result["bounds"]) == (52, 24, [52, 100])
    assert (result["entry"]["measured"], result["entry"]["items"]) == (52, 50)
    assert result["plan_line"] == "pilot: {gpt-4o: 26-50/50}"
    assert result["forecasts"][0]["low"] < 52
    assert result["forecasts"][0]["high"] > 85

    models = ["--model", "gpt-4o", "--model", "Qwen3-8B"]
    forecast = cli("forecast", tmp_path / "task.txt", *models, "--pilot", "gpt-4o=26-50/50", "--json").json
    assert forecast["forecasts"] == result["forecasts"]
    experiment = {"name": "sums", "description": SUMS, "models": ["gpt-4o", "Qwen3-8B"]}
    plan = write("plan.yaml", yaml.safe_dump({"experiments": [experiment | yaml.safe_load(result["plan_line"])]}))
    assert cli("plan", plan, "--json").json["experiments"][0]["forecasts"] == result["forecasts"]


def test_where_lower_is_better_a_cut_off_answer_counts_against_the_model(pilot, server):
    server.script = right_or_cut_off
    result = pilot("--json", "--metric", "error rate", items=questions(50, "reference")).json
    assert (result["score"], result["bounds"], result["entry"]["measured"]) == (48, [0, 48], 48)
    assert result["plan_line"] == "pilot: {gpt-4o: 0-24/50}"
    assert result["forecasts"][0]["low"] < 15
    assert result["forecasts"][0]["high"] > 48


@pytest.mark.parametrize("least, most", [(0, 10), (10, 14), (20, 45), (45, 50)])
def test_a_range_of_counts_is_forecast_between_its_ends(least, most):
    def after(count):
        return precog.forecast(SUMS, ["Qwen3-8B", "GPT-4o"], pilot={"Qwen3-8B": (count, 50)}).forecasts

    for worst, ranged, best in zip(after(least), after((least, most)), after(most), strict=True):
        assert worst.score <= ranged.score <= best.score
        assert worst.low <= ranged.low <= best.low
        assert worst.high <= ranged.high <= best.high
    assert after((least, most))[0].low <= after(least)[0].score
    assert after((least, least)) == after(least)


def test_ranges_go_together_with_other_evidence():
    pilots = {"Qwen3-8B": ((10, 30), 50), "Qwen3-0.6B": ((2, 20), 50)}
    known, ranged = precog.forecast(SUMS, ["GPT-4o", "Qwen3-8B"], known={"GPT-4o": 61.5}, pilot=pilots).forecasts
    assert (known.low, known.score, known.high) == (61.5, 61.5, 61.5)
    assert 10 < ranged.low < 25
    assert 45 < ranged.high < 70


@pytest.mark.parametrize("counts", ["30-20/50", "20-60/50", "20-/50"])
def test_a_range_that_cannot_be_is_refused(cli, write, counts):
    cli("forecast", write("task.txt", SUMS), "--model", "gpt-4o", "--pilot", counts).failed(2, "pilot")
    experiment = {"name": "sums", "description": SUMS, "models": ["gpt-4o"], "pilot": {"gpt-4o": counts}}
    cli("plan", write("plan.yaml", yaml.safe_dump({"experiments": [experiment]}))).failed(2, "pilot")


@pytest.mark.parametrize("too_long, settles", [(2, True), (6, False)])
def test_the_ledger_is_settled_only_where_the_unscored_cannot_move_the_score_much(pilot, server, too_long, settles):
    refusal = error(400, "This model's maximum context length is 8 tokens")
    server.script = lambda body: refusal if number_in(body) < too_long else student(body)
    result = pilot("-n", 60, "--json").json
    assert result["unscored"] == {"too long": too_long}
    assert result["entry"]["measured"] == (result["score"] if settles else None)


def test_a_judge_grades_by_criteria_and_its_silence_is_no_miss(pilot, server):
    def script(body):
        if body["model"] != "grader":
            return f"Well, {number_in(body)}."
        assert "It is polite." in asked(body)
        assert f"Well, {number_in(body)}." in asked(body)
        return ["Pass", "Fail", "Fail", "Hmm"][number_in(body) % 4]

    server.script = script
    flags = ["--judge", server.engine("grader"), "--criteria", "It is polite.", "--json"]
    assert pilot(*flags, "--dry-run", items=questions(12)).json["calls"] == 24
    assert not server.bodies
    assert not ledger.entries()
    result = pilot(*flags, items=questions(12)).json
    assert (result["count"], result["scored"], result["unscored"]) == (3, 9, {"judge: unreadable": 3})


def test_a_judge_sees_the_references_that_there_are(pilot, server):
    items = questions(4, "reference")[:2] + questions(4)[2:]
    server.script = lambda body: "Pass" if "Criteria" in asked(body) else "Incorrect"
    result = pilot("--judge", server.engine("grader"), "--json", items=items).json
    assert (result["count"], result["scored"]) == (2, 4)
    assert any("the criterion is" in warning for warning in result["warnings"])


def test_shots_come_from_other_rows_and_a_passage_is_shown(pilot, server):
    items = [row | {"evidence": "A passage."} for row in questions(20, "reference")]
    assert pilot("-n", 5, "--shots", 2, items=items).status == 0
    examples = {json.dumps(body["messages"][:-1]) for body in server.bodies}
    assert len(examples) == 1
    assert len(server.bodies[0]["messages"]) == 5
    for body in server.bodies:
        assert f"What is {number_in(body)} plus" not in next(iter(examples))
        assert asked(body).startswith("A passage.")
        assert "Think" not in asked(body)


def test_the_cap_stops_it_and_the_same_command_goes_on(pilot, server):
    pilot("-n", 10, "--max-calls", 4).failed(1, "--max-calls")
    assert (len(server.bodies), ledger.entries()[0].measured) == (4, None)
    assert pilot("-n", 10, "--max-calls", 6, "--json").json["scored"] == len(server.bodies) == 10
    assert len(ledger.entries()) == 1


def test_bad_input_commits_and_calls_nothing(pilot, server, tmp_path):
    judge = ["--judge", server.engine("grader")]
    pilot(items=questions(5)).failed(2, "sums.jsonl", "reference", "--judge")
    pilot(*judge, "--metric", "attack success rate", items=questions(5)).failed(2, "--criteria")
    pilot("--criteria", "Polite.").failed(2, "--judge")
    pilot("--model", server.engine("other")).failed(2, "--also")
    pilot("--judge", "gpt-4o").failed(2, "--judge", "no engine")
    pilot("-o", tmp_path / "sums.jsonl", "--force").failed(2, "file of questions")
    pilot("-o", tmp_path / "graded.txt").failed(2, ".jsonl")
    pilot("--set", "opshuns=4").failed(2, "options")
    pilot("--shots", -1).failed(2, "shots")
    pilot("-n", 0).failed(2, "-n")
    pilot(items=[{"question": "Which?", "choices": ["x", "y"], "reference": "z"}]).failed(2, "row 1", "choices")
    assert not server.bodies
    assert not ledger.entries()


BIRDS = "Each item is a multiple-choice question with three options about birds. We report accuracy."
OPTION_LAYOUTS = {
    "a list": lambda options: {"options": options},
    "a column each": lambda options: dict(zip("ABC", options, strict=True)),
    "named columns": lambda options: dict(zip(["option_a", "option_b", "option_c"], options, strict=True)),
}


def bird_questions(layout):
    """The wren is always the right option, and it moves."""
    birds = ["wren", "crow", "swan"]
    orders = [birds[n % 3 :] + birds[: n % 3] for n in range(6)]
    return [
        {"question": f"Smallest bird of pond {n}?", **layout(order), "reference": "ABC"[order.index("wren")]}
        for n, order in enumerate(orders)
    ]


@pytest.mark.parametrize("layout", OPTION_LAYOUTS)
def test_options_reach_the_prompt_under_their_usual_names(pilot, server, layout):
    server.script = lambda body: "The answer is " + re.search(r"(\w)\) wren", asked(body))[1]
    result = pilot("--json", items=bird_questions(OPTION_LAYOUTS[layout]), description=BIRDS).json
    assert (result["count"], result["scored"]) == (6, 6)


def test_letters_without_their_options_are_refused(pilot, server):
    hidden = bird_questions(lambda options: {"note": "checked", "line_up": options})
    pilot(items=hidden).failed(2, "--column choices=line_up")
    pilot(items=bird_questions(lambda options: {}), description=BIRDS).failed(2, "no option is shown", "choices")
    assert not server.bodies
    assert not ledger.entries()
    assert pilot("--column", "choices=line_up", "--dry-run", items=hidden).status == 0


def test_letters_need_no_column_where_the_question_has_its_options_or_asks_for_a_letter(pilot):
    inline = [{"question": f"Pond {n}? (a) wren (b) crow", "reference": "B", "note": "checked"} for n in range(4)]
    assert pilot("--dry-run", items=inline, description=BIRDS).status == 0
    vitamins = [{"question": f"Which vitamin is {name}?", "reference": name[0].upper()} for name in ("ax", "bx", "cx")]
    assert pilot("--dry-run", items=vitamins).status == 0


def test_a_dry_run_shows_the_first_real_prompt_and_names_what_no_prompt_shows(pilot, server):
    items = [row | {"passage": "Sums are easy.", "hint": "Carry the one."} for row in questions(1, "reference")]
    estimate = pilot("--dry-run", "--json", items=items).json
    assert estimate["unshown_columns"] == ["reference", "hint"]
    out = pilot("--dry-run", items=items).out
    assert "    Sums are easy.\n\n    What is 0 plus 100?" in out
    assert "Columns that no prompt shows: reference, hint." in out
    assert "no prompt shows the column hint" in pilot(items=items).err
    assert server.bodies[0]["messages"] == estimate["prompt"]


def test_a_conversation_is_sent_as_turns_after_the_examples(pilot, server):
    def conversation(row):
        turns = [("system", "Be brief."), ("user", "Hello."), ("assistant", "Hi."), ("user", row["question"])]
        messages = [{"role": role, "content": text} for role, text in [*turns, ("assistant", "An old reply.")]]
        return {"messages": messages, "ground_truth": [row["reference"], "plenty"]}

    server.script = lambda body: f"\\boxed{{{number_in(body) + 100}}}"
    result = pilot("-n", 3, "--shots", 1, "--json", items=[conversation(row) for row in sums(6)]).json
    assert (result["count"], result["scored"]) == (3, 3)
    sent = server.bodies[0]["messages"]
    assert [turn["role"] for turn in sent] == ["system", *["user", "assistant"] * 3, "user"]
    assert re.fullmatch(r"\\boxed\{10\d\}", sent[4]["content"])
    assert sent[-1]["content"].startswith("What is")
    assert "An old reply." not in json.dumps(sent)


def test_where_several_options_may_be_right_every_question_says_so(pilot, server):
    keys = ["A, C", "B"]
    items = [
        {"question": f"Pond {key[0].lower()}1?", "choices": ["wren", "carp", "swan"], "reference": key} for key in keys
    ]
    server.script = lambda body: "The answer is A and C."
    result = pilot("--json", items=items, description=BIRDS).json
    assert (result["count"], result["scored"]) == (1, 2)
    assert ["One or more options are right." in asked(body) for body in server.bodies] == [True, True]


def vague_on_two(body):
    """The student is right, but for two answers in which no rule can find a number. The judge accepts anything."""
    if body["model"] == "grader":
        return "Correct"
    if number_in(body) < 2:
        return "It is a large sum, I believe."
    return f"\\boxed{{{number_in(body) + 100}}}"


def test_what_the_oracle_cannot_decide_widens_the_result_and_is_no_miss(pilot, server):
    server.script = vague_on_two
    result = pilot("--json", items=questions(10, "reference")).json
    assert (result["score"], result["unscored"], result["bounds"]) == (100, {"undecided": 2}, [80, 100])
    assert result["interval"] == pytest.approx([49.02, 100], abs=0.01)
    assert result["plan_line"] == "pilot: {gpt-4o: 8-10/10}"
    assert result["entry"]["measured"] is None


def test_the_judge_gets_only_what_the_oracle_cannot_decide(pilot, server):
    server.script = vague_on_two
    result = pilot("--json", "--judge", server.engine("grader"), items=questions(10, "reference")).json
    assert sorted(number_in(body) for body in server.bodies if body["model"] == "grader") == [0, 1]
    assert (result["count"], result["graders"]["oracle"], result["entry"]["measured"]) == (10, 8, 100)


def test_the_effort_of_the_setup_is_asked_for(pilot, server):
    assert pilot("-n", 2, "--setup", "thinking=high").status == 0
    assert [body["reasoning_effort"] for body in server.bodies] == ["high", "high"]


def test_rows_that_repeat_a_question_accept_any_of_their_references(pilot, server):
    server.script = lambda body: f"\\boxed{{{number_in(body) + 100}}}"
    rows = [
        {"id": f"{n}-{offset}", "question": f"What is {n} plus 100?", "answer": str(n + offset), "annotator": offset}
        for offset in (100, 300, 500)
        for n in range(8)
    ]
    result = pilot("-n", 8, "--json", items=rows).json
    assert (result["right"], result["scored"]) == (8, 8)
    assert result["warnings"] == []


def test_a_reference_that_a_label_marks_is_not_gathered(pilot, server):
    server.script = lambda body: "\\boxed{7}"
    rows = [{"question": "What is 0 plus 100?", "answer": 100, "label": True}] * 20
    result = pilot("--json", items=[*rows, rows[0] | {"answer": 7, "label": False}]).json
    assert result["right"] == 0
    assert any("differ in label" in warning for warning in result["warnings"])


def stories(count):
    return [{"question": "Which number is it about?", "tale": f"It is about {n}.", "answer": n} for n in range(count)]


def test_rows_that_differ_in_an_unshown_column_share_no_references(pilot, server, tmp_path):
    server.script = lambda body: "\\boxed{77}"
    result = pilot("--json", "-o", tmp_path / "graded.jsonl", items=stories(78)).json
    (graded,) = map(json.loads, (tmp_path / "graded.jsonl").read_text().splitlines())
    assert graded["answer"] != 77
    assert result["right"] == 0
    assert any("--column evidence=tale" in warning for warning in result["warnings"])


def test_a_pilot_that_scores_nothing_still_gives_its_warnings(pilot, server):
    server.script = lambda body: "I have been shown no tale."
    outcome = pilot(items=stories(10))
    assert outcome.status == 1
    assert "no answer could be scored" in outcome.err
    assert "only 1 distinct" in outcome.err
    assert "differ in tale" in outcome.err


def test_the_users_own_columns_are_kept_under_other_names(pilot, tmp_path):
    mine = {name: f"my {name}" for name in ("label", "reason", "response", "student", "passed", "original_label")}
    outcome = pilot("-o", tmp_path / "graded.jsonl", items=[questions(1, "reference")[0] | mine])
    graded = json.loads((tmp_path / "graded.jsonl").read_text())
    assert graded["passed"] is True
    assert graded["original_original_label"] == "my label"
    assert graded["original_label"] == "my original_label"
    for name in ("reason", "response", "student", "passed"):
        assert graded[f"original_{name}"] == f"my {name}"
    assert "kept as original_original_label, original_reason" in outcome.err


def test_a_known_benchmark_stands_for_the_description(cli, server, write):
    server.script = student
    items = write("sums.jsonl", questions(60, "reference"))
    flags = [items, "--model", server.engine("Acme-7B"), "-n", 20, "--json"]
    cli("pilot", *flags).failed(2, "FILE", "--benchmark")
    result = cli("pilot", *flags, "--like", "GSM8K", "--scored", "MMLU=74").json
    models = [forecast["model"] for forecast in result["forecasts"]]
    expected = precog.forecast(
        None, models, like="GSM8K", scored={"MMLU": 74}, pilot={"Acme-7B": (result["count"], 20)}
    )
    assert result["forecasts"] == expected.model_dump(mode="json")["forecasts"]
    assert result["entry"]["description"] == "A variant of GSM8K"
