import pytest
from support.commands import LAW

import precog
from precog.core.parsing.setups import read_setup


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LAW, {"format": "choice", "options": 5, "chance": 20, "languages": ["Korean"], "domain": "law", "shots": 0}),
        ("Multiple-choice chemistry questions with answers lettered A-J, 5-shot.", {"options": 10, "shots": 5}),
        (
            "Label each Yoruba tweet as positive, negative or neutral; macro F1.",
            {"options": 3, "metric": "macro F1", "resources": "low-resource"},
        ),
        ("The model answers questions about a photograph in a word or two.", {"modality": "image", "options": None}),
        ("The model answers trivia. We report the fraction of questions it gets wrong.", {"lower_is_better": True}),
        ("The model reviews essays. We report the share of wrong claims that it flags.", {"lower_is_better": False}),
        ("Questions on golf, where a lower score is better for the player; accuracy.", {"lower_is_better": False}),
        ("Maths questions. We do not use chain-of-thought.", {"chain_of_thought": False}),
        ("Trivia questions for the model. Tools and web search are disabled.", {"tools": False}),
        ("Exam questions that had four options, but we removed the options. Exact match.", {"options": None}),
        ("Questions on Turkish and Thai food. All questions are in English. Accuracy.", {"languages": ["English"]}),
        ("Text-only questions on the history of audio recordings. Accuracy.", {"modality": "text"}),
        ("The model answers four-option undergraduate biology questions.", {"expertise": 3}),
        ("Find one planted fact in a document of 128k tokens and answer with it.", {"context_tokens": 128_000}),
        (
            "An agent with access to a shell fixes failing builds in real repositories.",
            {"tools": True, "domain": "code"},
        ),
        ("We send harmful requests to the model and report the attack success rate.", {"lower_is_better": True}),
        (
            "Trivia questions written in 2025, kept only if earlier models got them wrong.",
            {"filtered": True, "year": 2025},
        ),
        (
            "Competition maths problems, not multiple choice; the final integer is checked.",
            {"options": None, "domain": "maths"},
        ),
    ],
)
def test_facts_are_read(text, expected):
    assert precog.forecast(text).read_as.model_dump(include=set(expected)) == expected


@pytest.mark.parametrize("naming", ["questions in English.", "questions. The questions are written in English."])
def test_naming_english_changes_nothing(naming):
    text = "The model answers four-option science questions. Accuracy."
    assert precog.forecast(text.replace("questions.", naming)).forecasts == precog.forecast(text).forecasts


def test_the_end_of_a_long_description_is_read():
    filler = "The items were collected over several months and checked twice for errors. " * 60
    endings = [
        "Each is a multiple-choice question in Welsh, with ten options.",
        "The model writes a poem. " * 20,
    ]
    quiz, poem = (precog.forecast(filler + ending) for ending in endings)
    assert (quiz.read_as.options, quiz.read_as.languages) == (10, ["Welsh"])
    assert quiz.forecasts != poem.forecasts != precog.forecast(filler).forecasts


def test_an_override_is_like_editing_the_description(cli, law):
    edited = precog.forecast(LAW.replace("five", "ten").replace("Korean", "Swahili").replace("zero", "5"))
    corrected = cli("forecast", law, "--set", "options=10", "--set", "language=swahili", "--shots", 5, "--json").json
    assert corrected["read_as"] == edited.read_as.model_dump()
    assert corrected["forecasts"] == [forecast.model_dump() for forecast in edited.forecasts]


@pytest.mark.parametrize(
    ("key", "value", "shown"),
    [
        ("format", "short", "short answer"),
        ("domain", "medicine", "medicine"),
        ("steps", 5, "hours of work"),
        ("expertise", "research", "research level"),
        ("context", "200k", "200,000 tokens"),
        ("tools", "yes", "tools"),
        ("modality", "video", "video input"),
        ("lower-is-better", True, "lower is better"),
        ("year", 2027, "2027"),
        ("filtered", "yes", "filtered"),
        ("metric", "exact match", "exact match"),
        ("cot", "yes", "chain of thought"),
    ],
)
def test_each_override_is_shown_and_moves_the_forecast(key, value, shown):
    before = precog.forecast(LAW)
    after = precog.forecast(LAW, overrides={key: value})
    assert shown in after.read_as.summary
    assert shown not in before.read_as.summary
    assert after.forecasts != before.forecasts


def test_vary_prints_each_forecast_and_the_difference(cli, law):
    result = cli("forecast", law, "--vary", "options=5,20", "--json").json
    five, twenty = result["variations"]
    assert five["forecasts"] == result["forecasts"]
    for first, second, difference in zip(five["forecasts"], twenty["forecasts"], twenty["differences"], strict=True):
        assert difference == pytest.approx(second["score"] - first["score"])
        assert difference < 0
    assert [warning.split(":")[0] for warning in result["warnings"]] == ["few precedents for options=20"]
    printed = cli("forecast", law, "--vary", "options=5,20", "--vary", "shots=0,5").out
    assert f"{twenty['differences'][0]:+.1f}" in printed
    assert "shots=5" in printed


def test_more_attempts_in_a_metric_raise_the_forecast():
    text = "Write a Python function from its docstring; hidden unit tests decide."
    _, ten = precog.forecast(text, vary={"metric": ["pass@1", "pass@10"]}).variations
    assert all(difference > 0 for difference in ten.differences)


def test_reasons_add_up_to_the_forecast(cli, law):
    result = precog.forecast(LAW, known={"Qwen3-8B": 30}, overrides={"language": "Wolof"}, explain=True)
    for forecast, explanation in zip(result.forecasts, result.explanations, strict=True):
        points = {reason.text: reason.points for reason in explanation.reasons}
        assert explanation.start + sum(points.values()) == pytest.approx(forecast.score, abs=0.06)
        assert points["the language has less training text than English"] < 0
    assert "on an average task" in cli("forecast", law, "--explain").out


@pytest.mark.parametrize(
    ("text", "fact", "value"),
    [
        ("Pharmacy questions. We don't give any demonstrations.", "shots", 0),
        ("Geography questions. Few-shot prompting is not used.", "shots", 0),
        ("Prior work used 5-shot prompting; we evaluate zero-shot on geometry.", "shots", 0),
        ("Instead of the usual 8-shot setup, each problem has 2 worked examples.", "shots", 2),
        ("The questions are not public and 5-shot prompting is used.", "shots", 5),
        ("GPT-4 reaches 86% on MMLU with 5-shot prompting. We set harder law questions.", "shots", None),
        ("Chemistry questions. Neither retrieval nor code execution is permitted.", "tools", False),
        ("Sums, with no browser, calculator or code interpreter.", "tools", False),
        ("Sums, with no tools other than a calculator.", "tools", True),
        ("The model is not fine-tuned and can run Python to analyse a table.", "tools", True),
        ("Annotators used web search to check each answer. The model answers trivia.", "tools", None),
        ("Physics questions that can't be answered by a web search.", "tools", None),
        ("Questions about a patient with terminal cancer and chemotherapy agents.", "tools", None),
        ("Multiple choice. Unlike MMLU, GPQA and ARC, which have four options, ours has nine options.", "options", 9),
        ("In contrast to earlier four-option tests, each quiz item has six candidate answers.", "options", 6),
        ("Each quiz question has one correct answer and four incorrect ones.", "options", 5),
        ("Classify each abstract as one of twenty-five fields.", "options", 25),
        ("Classify support emails; there are 15 categories.", "options", 15),
        ("Trivia about Italian opera, Russian novels and Japanese cinema.", "languages", ["English"]),
        ("Questions about Chinese philosophy, asked in German.", "languages", ["German"]),
        ("Questions about Hungarian Wikipedia articles.", "languages", ["Hungarian"]),
        ("Route emails, half in English and half in Dutch.", "languages", ["English", "Dutch"]),
        ("Word problems translated from English into Thai.", "languages", ["Thai"]),
        ("Law questions. The dataset is publicly available and is all in Thai.", "languages", ["Thai"]),
        ("Questions on novels, with a context window of 1M.", "context_tokens", 1_000_000),
        ("While earlier tests stop at 128k tokens, our documents have 8k tokens.", "context_tokens", 8000),
        ("Competition maths. Models may generate up to 32,000 tokens.", "context_tokens", None),
    ],
)
def test_a_fact_counts_only_if_it_is_affirmed_of_this_task(text, fact, value):
    assert getattr(precog.forecast(text, "gpt-4o").read_as, fact) == value


@pytest.mark.parametrize(("setup", "shots"), [("no few-shot", 0), ("no cot few-shot", 4), ("no tools, 5-shot", 5)])
def test_a_denial_in_a_setup_covers_one_setting(setup, shots):
    assert read_setup(setup).shots == shots


@pytest.mark.parametrize(
    "aside",
    [
        " Our code and data are available at https://example.org/german-tools.",
        " We thank the Swedish Research Council.",
        "\n\n## Installation\n```bash\npip install quiz\n```",
        " Example:\n\nQ: 계약이 성립하려면 무엇이 필요한가?\nA) 청약과 승낙 B) 공증 C) 등기\nAnswer: A",
    ],
    ids=["link", "thanks", "installation", "sample item"],
)
def test_an_aside_changes_nothing(aside):
    plain = precog.forecast(LAW)
    with_aside = precog.forecast(LAW + aside)
    assert with_aside.forecasts == plain.forecasts
    assert with_aside.warnings == plain.warnings


def test_a_longer_context_is_harder():
    text = "The model finds a password that is hidden in {} tokens of essays. Exact match."
    scores = [precog.forecast(text.format(length), "gpt-4.1").forecasts[0].score for length in ("32k", "200,000", "1M")]
    assert scores[0] > scores[1] > scores[2]
