"""Forecasts from other scores: a named benchmark, a description of a known task, a variant, and a model's own."""

import statistics

import pytest
from support import lab
from support.commands import LAW

import precog
from precog.corpus.corpus import shipped_corpus

PYTHON_FUNCTIONS = (
    "Given a Python function's signature and docstring, the model writes its body. The problems are short and written"
    " by hand, and an answer counts if it passes the hidden unit tests. We report pass@1."
)
HARDER_SUMS = (
    "Grade-school word problems whose numbers were replaced by seven-digit ones, with two distracting clauses added."
    " The model reasons step by step, and the final number is scored by exact match."
)
CHARTS = "Each item is an image of a bar chart, with a question about the heights of its bars. Short answers, accuracy."
TICKETS = "Sort support tickets of 2-5 sentences into twelve queues, such as billing and outages. We report accuracy."


def one(description=None, model="GPT-4o", **arguments):
    return precog.forecast(description, [model], **arguments).forecasts[0]


def width(forecast):
    return forecast.high - forecast.low


def card_of(name):
    return next(task.card for task in shipped_corpus().tasks.values() if task.name == name and task.card)


def test_a_measured_score_is_the_median_of_its_reports(cli):
    (forecast,) = cli("forecast", "--benchmark", "gpqa-diamond", "--model", "o3", "--json").json["forecasts"]
    listed = {round(row["score"], 2) for row in cli("scores", "GPQA Diamond", "--model", "o3", "--json").lines}
    reported = [report["score"] for report in forecast["reports"]]
    assert forecast["basis"] == "measured"
    assert set(reported) <= listed
    assert forecast["score"] == pytest.approx(statistics.median(reported), abs=0.06)
    assert forecast["low"] < forecast["score"] < forecast["high"]


def test_a_model_that_was_not_measured_is_forecast_from_the_others():
    small, large = precog.forecast(benchmark="MMLU", models=["size=1B,kind=base", "size=70B,kind=base"]).forecasts
    assert small.basis == large.basis == "benchmark"
    assert 20 < small.score < large.score - 15


def test_a_question_about_a_benchmark_is_a_lookup():
    asked = precog.forecast("How will these models do on SWE-bench Verified?", ["GPT-5"])
    assert asked.forecasts == precog.forecast(benchmark="SWE-bench Verified", models=["GPT-5"]).forecasts
    assert asked.warnings == []


def test_an_unknown_benchmark_gets_suggestions(cli):
    cli("forecast", "--benchmark", "GPQA Diamnod").failed(2, "GPQA Diamond")
    cli("forecast", "--benchmark", "MMLU", "--like", "GSM8K").failed(2, "--benchmark", "--like")


def test_a_setup_that_was_not_measured_is_not_called_measured():
    assert one(benchmark="HumanEval", model="Llama-3.1-8B-Instruct").basis == "measured"
    assert one(benchmark="HumanEval", model="Llama-3.1-8B-Instruct", setup="tools").basis == "benchmark"


def test_a_text_inherits_more_of_a_task_the_closer_it_is(cli, write):
    def share(text):
        related = precog.forecast(text, ["GPT-4o"]).benchmarks
        return sum(benchmark.weight for benchmark in related if "HumanEval" in benchmark.name)

    card = card_of("HumanEval")
    assert share(card) > 0.9
    assert share(card) >= share(PYTHON_FUNCTIONS) > 0.5
    assert share(LAW) == 0
    assert one(card).score == pytest.approx(one(benchmark="HumanEval").score, abs=3)
    assert "looks like HumanEval" in cli("forecast", write("card.txt", card)).out


def test_a_score_on_the_task_can_show_that_it_is_not_the_lookalike():
    before = precog.forecast(PYTHON_FUNCTIONS, ["GPT-4o", "Qwen2.5-7B-Instruct"])
    after = precog.forecast(PYTHON_FUNCTIONS, ["GPT-4o", "Qwen2.5-7B-Instruct"], known={"GPT-4o": 12})
    assert after.benchmarks[0].weight < before.benchmarks[0].weight
    assert after.forecasts[0].score == 12
    assert after.forecasts[1].score < 25


def test_one_changed_word_keeps_an_imported_task(cli, write, few_trees):
    rows = [{"task": "tickets", "description": TICKETS, "model": "Lab-Large", "score": 33}]
    cli("corpus", "import", write("lab.jsonl", lab.results() + rows))
    cli("fit", "--own-only")
    assert one(TICKETS.replace("2-5", "two to five"), "Lab-Large").score == pytest.approx(33, abs=2)


def test_a_variant_starts_from_its_parent():
    flagged = one(HARDER_SUMS, "Qwen3-8B", like="GSM8K")
    said = precog.forecast(f"It is built from GSM8K. {HARDER_SUMS}", ["Qwen3-8B"])
    parent = one(benchmark="GSM8K", model="Qwen3-8B")
    assert flagged.basis == said.forecasts[0].basis == "like"
    assert said.precedents[0].name.startswith("GSM8K")
    assert width(parent) < width(flagged)
    assert flagged.score == pytest.approx(parent.score, abs=15)
    assert one(HARDER_SUMS, "Qwen3-8B").basis != "benchmark"


def test_a_short_variant_keeps_its_parents_task_and_moves_with_what_it_states():
    results = [
        precog.forecast(f"Like MMLU, but with {count} options.", ["Qwen2.5-7B-Instruct"]) for count in (2, 4, 10)
    ]
    two, four, ten = (result.forecasts[0].score for result in results)
    assert two > four > ten
    assert results[0].warnings == []
    assert precog.forecast("HumanEval, but in COBOL.").read_as.format == "code"


def test_a_benchmark_in_another_language_is_not_called_measured():
    result = precog.forecast("Translated into Yoruba.", ["GPT-4o"], benchmark="GSM8K")
    assert result.forecasts[0].basis == "benchmark"
    assert result.forecasts[0].score < one(benchmark="GSM8K").score
    assert "--like" in result.warnings[0]


def test_an_error_rate_is_what_an_accuracy_leaves():
    assert one(benchmark="GSM8K", metric="error rate").score == pytest.approx(100 - one(benchmark="GSM8K").score)


@pytest.mark.parametrize(
    "text",
    [
        "The model writes a Verilog module from a specification and we run unit tests. We report pass@1.",
        "Graduate-level multiple-choice questions on archaeology, written by PhD holders, with four options. Accuracy.",
        "Research-level mathematics problems written by professors, with exact numeric answers.",
    ],
)
def test_a_new_task_in_the_form_of_a_famous_one_stays_in_doubt(text):
    forecast = one(text)
    assert forecast.basis in ("description", "like")
    assert width(forecast) > 35


@pytest.mark.slow
def test_imported_scores_place_a_model_as_given_ones_do(cli, write, few_trees):
    scores = {"MMLU": 45, "GSM8K": 14, "HumanEval": 12, "IFEval": 38}
    given = one(benchmark="MATH", model="Heron-7B", scored=scores)
    cli(
        "corpus",
        "import",
        write("lab.jsonl", [{"model": "Heron-7B", "task": t, "score": s} for t, s in scores.items()]),
    )
    cli("fit")
    assert one(benchmark="MATH", model="Heron-7B").score == pytest.approx(given.score, abs=8)


def test_unlike_a_benchmark_is_not_that_benchmark():
    result = precog.forecast(f"Unlike GSM8K, this is about law. {LAW}", ["GPT-4o"])
    assert all("GSM8K" not in benchmark.name for benchmark in result.benchmarks)


@pytest.mark.parametrize("asked", [{"benchmark": "GPQA Diamond"}, {"description": LAW}])
def test_a_models_other_scores_place_it(asked):
    def placed(mmlu, gsm8k):
        return precog.forecast(models=["Acme-7B"], scored={"MMLU": mmlu, "GSM8K": gsm8k}, **asked)

    weak, strong = placed(35, 12), placed(84, 95)
    assert strong.forecasts[0].score > weak.forecasts[0].score + 10
    assert len(strong.worth_running) == 3
    assert not {"MMLU", "GSM8K"} & set(strong.worth_running)


def test_placing_a_model_leaves_later_forecasts_alone():
    before = one(benchmark="MMLU", model="Acme-7B")
    assert one(benchmark="MMLU", model="Acme-7B", scored={"MMLU": 31}).score == 31
    assert one(benchmark="MMLU", model="Acme-7B") == before


def test_scores_must_be_of_one_model_and_under_the_right_flag(cli, law):
    cli("forecast", law, "--model", "Acme-7B", "--known", "MMLU=74").failed(2, "--scored MMLU")
    cli("forecast", law, "--model", "Acme-7B,Acme-1B", "--scored", "MMLU=74").failed(2, "one model")
    cli("forecast", law, "--model", "Acme-7B", "--scored", "MMLU=0.74").failed(2, "74")


def test_scores_in_the_text_are_pointed_out_until_they_are_given():
    text = f"{LAW} In a first run, GPT-5 scored 12% and GPT-4o scored 3%."
    assert "--known GPT-5=12 --known GPT-4o=3" in " ".join(precog.forecast(text).warnings)
    assert "--known" not in " ".join(precog.forecast(text, known={"gpt-5": 12, "gpt-4o": 3}).warnings)


def test_a_model_that_cannot_see_is_flagged_and_falls_behind(cli, write):
    blind, seeing = precog.forecast(CHARTS, "DeepSeek-R1,GPT-4o").forecasts
    assert "images" in blind.cannot
    assert seeing.cannot is None
    assert blind.score < seeing.score - 20
    assert "can't take" in cli("forecast", write("charts.txt", CHARTS), "--model", "DeepSeek-R1").out
    assert one(CHARTS, "DeepSeek-R1", known={"DeepSeek-R1": 60}).cannot is None


def test_a_batch_gives_what_single_forecasts_give(cli, write):
    rows = [
        {"model": "GPT-4o", "benchmark": "MMLU"},
        {"model": "Qwen3-8B", "description": HARDER_SUMS, "like": "GSM8K"},
        {"model": "Acme-7B", "description": LAW, "scored": {"MMLU": 74}},
        {"model": "Acme-7B", "description": LAW},
    ]
    faulty = [{"model": "GPT-4o", "benchmark": "no such benchmark"}, {"model": "frontier", "description": LAW}]
    lines = cli("forecast", "--batch", write("rows.jsonl", rows + faulty), "--json").lines
    for row, line in zip(rows, lines, strict=False):
        alone = one(**row)
        assert (line["basis"], line["score"]) == (alone.basis, pytest.approx(alone.score, abs=0.1))
    assert ["error" in line for line in lines] == [False] * 4 + [True] * 2


def test_a_date_hides_later_benchmarks(lab_fit, few_trees):
    assert one(benchmark="patents 0", model="Lab-Large").basis == "measured"
    assert one(benchmark="tax letters 0", model="Lab-Large", as_of="2024-09").basis == "measured"
    with pytest.raises(precog.InputError, match="patents 0"):
        one(benchmark="patents 0", model="Lab-Large", as_of="2024-09")


def test_held_out_scores_on_known_benchmarks_beat_the_mean(cli, write, few_trees):
    abilities = {f"Lab-{number}": number / 5 - 1.2 for number in range(12)}
    cli("corpus", "import", write("lab.jsonl", lab.results(subjects=lab.SUBJECTS[:6], abilities=abilities)))
    cli("fit", "--own-only")
    report = cli("evaluate", "--split", "benchmark", "--split", "model", "--split", "variant", "--json").json
    assert [row["split"] for row in report["results"]] == ["benchmark", "model"]
    assert all(row["mae_ratio"] < 0.35 and row["coverage"] > 0.6 for row in report["results"])
    assert "'variant'" in report["warnings"][0]
