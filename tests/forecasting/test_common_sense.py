"""Properties that must hold whatever the corpus says. None of these descriptions is a card."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import LAW

import precog
from precog.corpus.corpus import shipped_corpus

MODELS = ["Llama-3.2-3B-Instruct", "Qwen3-8B", "gpt-4o", "gpt-5", "Nimbus-3-8B-Instruct"]
SUBJECTS = ["biology", "mathematics", "history", "economics", "physics", "computer science"]
QUIZ = "Multiple-choice questions on {subject} {level}, written in {language}, with {options} options each. Accuracy."
OPEN = "The model answers {subject} questions {level} with a short final answer, which is checked against a key."
SCHOOL = "from primary and middle school"
RESEARCH = "at research level, set by professors from their own work"


def scores(description, models=MODELS, **settings):
    return np.array([forecast.score for forecast in precog.forecast(description, models, **settings).forecasts])


def quiz(subject, level="from university exams", language="English", options=4):
    return QUIZ.format(subject=subject, level=level, language=language, options=options)


def falls(rows):
    return all((later < earlier).all() for earlier, later in pairwise(rows))


@pytest.mark.parametrize("subject", SUBJECTS)
def test_more_options_lower_the_forecast(subject):
    assert falls([scores(quiz(subject, options=count)) for count in ("two", "four", 5, "ten", 20)])


@pytest.mark.parametrize("subject", SUBJECTS)
def test_a_rarer_language_lowers_the_forecast(subject):
    assert falls([scores(quiz(subject, language=name)) for name in ("English", "German", "Korean", "Swahili", "Wolof")])


@pytest.mark.parametrize("subject", SUBJECTS)
def test_research_level_lowers_the_forecast(subject):
    assert falls([scores(quiz(subject, level)) for level in (SCHOOL, RESEARCH)])
    assert falls([scores(OPEN.format(subject=subject, level=level)) for level in (SCHOOL, RESEARCH)])
    assert falls([scores(quiz(subject), overrides={"expertise": level}) for level in ("school", "research")])


@pytest.mark.parametrize(
    "text",
    [
        LAW,
        pytest.param(OPEN.format(subject="mathematics", level=RESEARCH), marks=pytest.mark.slow),
        pytest.param(quiz("history", SCHOOL), marks=pytest.mark.slow),
    ],
    ids=["law", "research", "school"],
)
def test_a_smaller_model_of_a_line_is_lower(text):
    lines = defaultdict(dict)
    for model in shipped_corpus().models.values():
        if model.line and model.size_b and not model.active_b:
            lines[model.line, model.kind][model.size_b] = model.name
    ladders = [[sizes[size] for size in sorted(sizes)] for sizes in lines.values() if len(sizes) > 1]
    ladders.append([f"Nimbus-3-{size}B-Instruct" for size in (0.5, 3, 8, 70, 400)])
    names = [name for ladder in ladders for name in ladder]
    forecasts = dict(zip(names, scores(text, names), strict=True))
    assert len(ladders) > 50
    # A known benchmark's scores may show that a larger model is a little worse. A description alone never does.
    slack = 2 if precog.forecast(text).benchmarks else 0
    for ladder in ladders:
        assert all(forecasts[small] <= forecasts[large] + slack for small, large in pairwise(ladder)), ladder
    # Models of unpublished size are ordered by their scores alone, and may swap places near the ceiling.
    tiers = scores(text, ["gpt-5-nano", "gpt-5-mini", "gpt-5"])
    assert all(small <= large or (large > 90 and small - large < 2) for small, large in pairwise(tiers))


PARAPHRASES = [
    (
        LAW,
        "Accuracy, zero-shot, on Korean bar-style exam questions about civil, criminal and administrative law. A "
        "brief case is set out, and the model picks which of five options matches the statutes and case law.",
    ),
    (
        "The model reads a product review in English and labels it positive or negative. We report accuracy.",
        "Binary sentiment classification of English customer reviews of products, scored by accuracy.",
    ),
    (
        "An agent is given a bug report and a large repository, and must write a patch that passes hidden tests.",
        "We hand an agent an issue from a big code base. It succeeds if its fix makes the held-back tests pass.",
    ),
    (
        "Given a news article, the model writes a three-sentence summary, scored by ROUGE-L against an editor's.",
        "Summarise news stories in three sentences. The metric is ROUGE-L with reference summaries by editors.",
    ),
    (
        "Arithmetic word problems for ten-year-olds. The model reasons step by step and the final number is checked.",
        "We check the last number of a step-by-step solution to primary-school word problems in arithmetic.",
    ),
]


def test_a_paraphrase_moves_the_forecast_little():
    moves = np.array([np.abs(scores(one) - scores(other)).mean() for one, other in PARAPHRASES])
    assert moves.mean() < 5
    assert moves.max() < 15


@pytest.mark.parametrize("options", [2, 4, 10])
def test_multiple_choice_stays_near_or_above_chance(options):
    weakest = ["Qwen2.5-0.5B", "Llama-3.2-1B", "size=0.1B,date=2020,kind=base"]
    for forecast in precog.forecast(quiz("physics", RESEARCH, "Wolof", options), weakest).forecasts:
        assert forecast.score >= 0.85 * 100 / options
        assert forecast.low >= 0.65 * 100 / options


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    text=st.text(min_size=1).filter(str.strip) | st.sampled_from([LAW, quiz("biology", SCHOOL, options=999)]),
    model=st.text(min_size=1, max_size=30).filter(str.strip) | st.sampled_from([*MODELS, "x-99999B", "size=0"]),
    metric=st.none() | st.text(max_size=20) | st.just("attack success rate"),
    setup=st.none() | st.text(max_size=20) | st.just("pass@9999, tools"),
    shots=st.none() | st.integers(0, 10**9),
)
def test_any_input_gives_a_forecast_from_0_to_100(text, model, metric, setup, shots):
    forecast = precog.forecast(text, [model], metric=metric, setup=setup, shots=shots, explain=True).forecasts[0]
    assert 0 <= forecast.low <= forecast.score <= forecast.high <= 100
    assert 0 <= forecast.confidence <= 1


def test_where_lower_is_better_the_stronger_model_is_lower():
    text = "The model summarises a document, and we report the hallucination rate: lower is better."
    weak, strong = scores(text, ["Llama-3.2-1B-Instruct", "gpt-5"])
    assert strong < weak


def test_intervals_are_lopsided_near_a_ceiling_and_a_floor():
    _, (sentiment, _), (bug_fixing, _), *_ = PARAPHRASES
    (high,) = precog.forecast(sentiment, "gpt-5").forecasts
    (low,) = precog.forecast(bug_fixing, "Llama-3.2-1B-Instruct").forecasts
    assert high.score - high.low > 1.3 * (high.high - high.score)
    assert low.high - low.score > 1.3 * (low.score - low.low)


def test_intervals_are_narrow_among_close_precedents():
    near = "Label Danish tweets as positive, neutral or negative, with twelve examples in the prompt. Macro F1."
    far = "The model must invent a knitting pattern that folds into a given knot, and a simulator checks the result."
    (close,), (distant,) = (precog.forecast(text, "gpt-4o").forecasts for text in (near, far))
    assert close.high - close.low < 0.75 * (distant.high - distant.low)
