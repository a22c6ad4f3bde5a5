import pytest
from support.commands import LAW

import precog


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
