from itertools import pairwise

import pytest
from support.commands import LAW

import precog

MODELS = ["Qwen3-8B", "gpt-4o", "gpt-5"]


def forecasts(**evidence):
    return precog.forecast(LAW, MODELS, **evidence).forecasts


def width(forecast):
    return forecast.high - forecast.low


def test_a_known_score_moves_and_narrows_the_others():
    for before, lower, higher in zip(
        forecasts(),
        forecasts(known={"Llama-3.3-70B": 30}),
        forecasts(known={"Llama-3.3-70B": 85}),
        strict=True,
    ):
        assert lower.score < before.score < higher.score
        assert width(higher) < width(before)
        assert width(lower) < width(before)


def test_the_known_model_gets_its_own_score_under_any_spelling(cli, law):
    result = cli("forecast", law, "--model", "openai/gpt-4o", "--known", "GPT-4o=61.5", "--json").json
    (forecast,) = result["forecasts"]
    assert [forecast[key] for key in ("score", "low", "high", "confidence")] == [61.5, 61.5, 61.5, 1]


def test_a_larger_pilot_says_more():
    widths = [width(forecasts(pilot={"gpt-4o": (6 * n, 10 * n)})[0]) for n in (1, 5, 100)]
    assert width(forecasts()[0]) > widths[0] > widths[1] > widths[2]
    assert forecasts(pilot={"gpt-4o": (60_000, 100_000)})[0].score == pytest.approx(
        forecasts(known={"gpt-4o": 60})[0].score, abs=0.2
    )


def test_a_pilot_keeps_its_sampling_error(cli, law):
    (forecast,) = cli("forecast", law, "--model", "gpt-4o", "--pilot", "25/50", "--json").json["forecasts"]
    binomial = 2 * 1.2816 * 100 * (0.25 / 50) ** 0.5
    assert width(forecast := precog.Forecast(**forecast)) == pytest.approx(binomial, rel=0.15)
    assert 48 < forecast.score < 55


def test_a_better_pilot_never_lowers_a_forecast():
    rows = [forecasts(pilot={"gpt-4o": (right, 50)}) for right in (0, 5, 10, 17, 30, 45, 50)]
    for worse, better in pairwise(rows):
        assert all(one.score <= other.score for one, other in zip(worse, better, strict=True))
    assert width(rows[0][1]) > 0
    assert width(rows[-1][1]) > 0


def test_a_known_score_below_chance_is_believed():
    assert forecasts(known={"gpt-4o": 3})[1].score == 3
    assert forecasts(pilot={"gpt-4o": (30, 1000)})[1].score == pytest.approx(3, abs=1.5)


@pytest.mark.parametrize("known", [{"gpt-5": 25}, {"gpt-5": 5}, {"Llama-3.2-1B-Instruct": 97}])
def test_a_surprise_does_not_reorder_the_models(known):
    small, middle, frontier = precog.forecast(LAW, ["Llama-3.2-1B-Instruct", "gpt-4o", "gpt-5"], known=known).forecasts
    assert small.score <= middle.score <= frontier.score
    assert width(middle) > 1


def test_two_scores_for_one_model_are_refused():
    with pytest.raises(precog.InputError, match="two known scores"):
        precog.forecast(LAW, known={"gpt-4o": 60, "GPT-4o": 80})


def test_where_lower_is_better_evidence_keeps_its_direction():
    def others(score):
        return precog.forecast(LAW, "gpt-5", overrides={"lower_is_better": True}, known={"gpt-4o": score}).forecasts

    assert others(10)[0].score < 10
    assert others(10)[0].score < others(60)[0].score


def test_the_outlook_follows_the_evidence():
    easy = precog.forecast(LAW, MODELS, known={"Qwen3-8B": 96}).outlook
    hard = precog.forecast(LAW, MODELS, known={"gpt-5": 21}).outlook
    assert easy.saturated > 0.95 > 0.05 > hard.saturated
    assert hard.near_chance > 0.3
    assert easy.near_chance == 0


def test_distant_models_are_likelier_to_be_separated():
    near, far, _ = precog.forecast(LAW, ["Qwen3-32B", "Qwen3-14B", "Qwen3-0.6B"]).outlook.pairs
    assert far.separated > near.separated + 0.2
    assert far.first_better > 0.85
