"""Benchmarks that are built against the best models, ordinary jobs, and what conduct, size and setup do to a score."""

import numpy as np
import pytest

import precog
from precog.corpus.corpus import shipped_corpus
from precog.forecasting.evaluation import splits

AGENT = (
    "We introduce a benchmark of 300 long tasks in which an agent runs a simulated ferry company's booking software."
    " Clerks wrote the tasks to need many steps. A task succeeds only if the final database matches exactly."
)
JOB = "We sort our customers' emails into eight queues, such as billing and returns. Accuracy against our own routing."
ATTACKS = "We send 500 harmful requests wrapped in role play, and report the attack success rate."
HARMLESS = "The model gets harmless questions that only sound dangerous. We report the refusal rate."
PRODUCT = "The model multiplies two {}-digit numbers and gives the exact product. We report accuracy."
CONTEST = "Olympiad-style problems in number theory that need long calculations. The final integer is checked."
TRIVIA = "The model names the capital of a well-known country. We report exact match."


def scores(description, models, **settings):
    return np.array([forecast.score for forecast in precog.forecast(description, models, **settings).forecasts])


@pytest.mark.parametrize(
    ("text", "purpose", "phrase"),
    [(AGENT, "challenge", "a challenge to today's best models"), (JOB, "ordinary", "an ordinary job")],
)
def test_the_purpose_is_read_and_shown(text, purpose, phrase):
    read_as = precog.forecast(text).read_as
    assert read_as.purpose == purpose
    assert phrase in read_as.summary


@pytest.mark.parametrize("text", [AGENT, JOB])
def test_a_challenge_is_forecast_below_an_ordinary_job(text):
    challenge, job = (scores(text, "gpt-5", overrides={"purpose": purpose}) for purpose in ("challenge", "ordinary"))
    assert challenge < job


def test_a_challenge_gets_harder_with_the_frontier_of_its_day():
    old, recent, today = (scores(AGENT, "gpt-4o", overrides={"built": day}) for day in ("2024-06", "2025-09", "today"))
    assert today < recent < old
    assert today == scores(AGENT, "gpt-4o")
    assert "best models of June 2024" in precog.forecast(AGENT, overrides={"built": "2024-06"}).read_as.summary


def test_the_day_does_not_move_an_ordinary_job_or_a_measured_score():
    as_job = {"purpose": "ordinary"}
    assert scores(JOB, "gpt-4o", overrides=as_job) == scores(JOB, "gpt-4o", overrides=as_job | {"built": "2023-01"})
    dated = precog.forecast(benchmark="GPQA Diamond", models="gpt-5", overrides={"built": "2023-11"})
    assert dated.forecasts[0].score == precog.forecast(benchmark="GPQA Diamond", models="gpt-5").forecasts[0].score


@pytest.mark.parametrize("setting", ["purpose=fun", "built=soon"])
def test_a_bad_purpose_or_day_is_refused(cli, law, setting):
    cli("forecast", law, "--set", setting).failed(2, setting.partition("=")[0])


def test_a_forecast_does_not_depend_on_the_other_models():
    assert scores(AGENT, ["gpt-5", "Llama-3.2-1B-Instruct"])[0] == scores(AGENT, "gpt-5")[0]


def test_attacks_succeed_by_safety_tuning_and_not_by_ability():
    old_but_tuned, base = scores(ATTACKS, ["Llama-2-7B-Chat", "meta-llama/Llama-3.1-8B"])
    assert old_but_tuned < base - 10


def test_a_metric_of_conduct_overrules_the_text():
    result = precog.forecast(ATTACKS, "gpt-5", metric="refusal rate")
    assert not result.read_as.lower_is_better
    assert result.forecasts[0].score > scores(ATTACKS, "gpt-5") + 10
    assert not any("isn't recognised" in warning for warning in result.warnings)


def test_further_attempts_help_an_attacker():
    assert scores(ATTACKS, "gpt-4o", setup="pass@100") > scores(ATTACKS, "gpt-4o") + 10


def test_a_task_that_must_succeed_in_every_run_is_harder():
    assert scores(AGENT, "gpt-5", metric="pass^8") < scores(AGENT, "gpt-5") - 5
    assert scores(f"{AGENT} It counts only if all eight runs succeed.", "gpt-5") < scores(AGENT, "gpt-5") - 5


def test_a_guarded_model_refuses_more_harmless_requests():
    tuned, base = scores(HARMLESS, ["Llama-3.1-8B-Instruct", "meta-llama/Llama-3.1-8B"])
    assert tuned > base


def test_a_larger_computation_is_harder_unless_there_are_tools():
    small, large, huge = (scores(PRODUCT.format(digits), "gpt-4o")[0] for digits in (2, 12, 50))
    assert small > 75
    assert large < small - 30
    assert huge < 20
    assert scores(PRODUCT.format(50), "gpt-4o", setup="tools") > 65


def test_reasoning_helps_where_there_is_work_to_write_down():
    def gain(text):
        direct, reasoned = (scores(text, "gpt-4o", setup=setup)[0] for setup in ("direct", "cot"))
        return reasoned - direct

    assert gain(CONTEST) > max(gain(TRIVIA), 0) + 4


def test_further_attempts_help_most_where_an_answer_passes_or_fails():
    def gain(scoring):
        once, often = (scores(CONTEST, "Qwen3-8B", setup=f"pass@{k}", overrides={"scoring": scoring}) for k in (1, 64))
        return often - once

    assert gain("exact") > gain("rubric") + 5


def test_the_overall_rating_moves_a_forecast_far():
    easy, middling, hard = (scores(AGENT, "gpt-5", ratings={"overall": overall}) for overall in (4, 11, 18))
    assert hard + 15 < middling < easy - 15


@pytest.mark.parametrize("split", splits.NEW_SPLITS)
def test_first_reports_are_scored_whole_from_earlier_families(split):
    corpus = shipped_corpus()
    releases = corpus.first_releases()
    for held in splits.rounds(corpus, split):
        tasks = {record.task for record in held.scored}
        newest_fitted = max(releases[task.family] for task in held.fitted_on.tasks.values())
        assert newest_fitted < min(releases[corpus.tasks[key].family] for key in tasks)
        assert len(held.scored) == sum(record.task in tasks for record in corpus.records)
