import json

import pytest
from support.commands import LAW
from support.server import asked, completion, error, forecast_lines

import precog
from precog.engines.protocol import Reply
from precog.forecasting.llm.answers import read_answer

SAID = "It is hard.\n" + forecast_lines(12, 5, 25, 60)


@pytest.fixture
def ask(cli, law, server):
    server.script = lambda body: SAID
    return lambda *arguments: cli("forecast", law, "--model", "gpt-4o", "--llm", server.engine(), *arguments)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SAID, (12, (5, 25), 0.6)),
        ("**Score:** 61.5%\n**80% interval**: [50, 72.5]\n**Confidence**: 0.4", (61.5, (50, 72.5), 0.4)),
        ('```json\n{"score": 42, "low": 30, "high": 55, "confidence": "high"}\n```', (42, (30, 55), 0.75)),
        ('{"score":42,"interval":[30,55],"confidence":7}', (42, (30, 55), 0.07)),
        ("Score: 70\nHmm, no.\nFinal score: 55/100\nConfidence interval: 40%–65%", (55, (40, 65), None)),
        ("<think>Score: 99</think>My forecast is about 33.\nConfidence score: 7/10", (33, None, 0.7)),
        ("Score: 50\nInterval: 80 to 90\nConfidence: 250%", (50, None, None)),
        ("Score: 42,5\nInterval: 55 to 30", (42.5, (30, 55), None)),
        ("Score: 0\nInterval: 0 to 0", (0, (0, 0), None)),
        ("Score: 0.5%", (0.5, None, None)),
        ("47", (47, None, None)),
        ("Hard. Score: 62 ± 12\nConfidence: 4/5\n(Chance score: 25.) My score is 7 points above.", (62, (50, 74), 0.8)),
        ("Baseline score: 25\n### Score\n62\nInterval: 50‑74\nConfidence: 7 out of 10", (62, (50, 74), 0.7)),
        *((text, None) for text in ("Default forecast: 55\nScore: 60-65", "Final forecast:\n\n1. It", "Score: 55 + 7")),
        *((text, None) for text in ("", "Score: 140", "Score: -5", "Score: 7/10", "Score: 0.62", "Score: NaN")),
        *((text, None) for text in ("Score: 0-100", "Score: 1000", "<think>Score: 5", "GPT-4o scored 61 on that.")),
        ("Score: <number from 0 to 100>\nInterval: <low> to <high>", None),
    ],
)
def test_replies_are_read(text, expected):
    assert read_answer(Reply(text), may_be_tiny=False) == expected


def test_a_reply_that_was_cut_off_counts_only_if_it_had_concluded():
    assert read_answer(Reply("Perhaps Score: 40, but then", "length"), False) is None
    assert read_answer(Reply("Score: 4\nInterval: 1 to 9", "length"), False) is None
    assert read_answer(Reply("Score: 40\nInterval: 30 to 50\nConf", "length"), False) == (40, (30, 50), None)


def test_the_model_forecasts_and_is_never_paid_twice(ask, server):
    result = ask("--forecaster", "llm", "--json").json
    (forecast,) = result["forecasts"]
    (own,) = result["llm"]["forecasts"]
    assert (forecast["score"], forecast["low"], forecast["high"]) == pytest.approx((12, 5, 25), abs=0.01)
    assert own["stated_confidence"] == 0.6
    assert own["reasoning"][0]["text"] == SAID
    assert len(own["precedents"]) == 4
    assert ask("--forecaster", "llm", "--json").json == result
    assert len(server.bodies) == 1
    assert result == precog.forecast(LAW, ["gpt-4o"], forecaster="llm", llm=server.engine()).model_dump(mode="json")


def test_before_a_fit_both_stand_side_by_side(ask):
    result = ask("--json").json
    assert result["forecasts"] == precog.forecast(LAW, ["gpt-4o"]).model_dump()["forecasts"]
    assert result["forecaster"] == "default"
    assert result["llm"]["weight"] is None
    assert result["llm"]["forecasts"][0]["score"] == 12
    outcome = ask("--explain")
    assert all(word in outcome.out for word in (" default ", " llm ", "| It is hard.", "It was shown"))
    assert "precog fit --llm" in outcome.err
    ask("--forecaster", "blend").failed(2, "precog fit --llm")


@pytest.mark.parametrize("show", ["none", "default", "precedents", "precedents,default"])
def test_it_sees_only_what_it_is_shown(ask, server, show):
    assert ask("--show", show, "--shots", 5, "--metric", "quux rate", "--set", "options=9").status == 0
    prompt = asked(server.bodies[-1])
    assert ('"scores"' in prompt, "statistical forecaster" in prompt) == ("precedents" in show, "default" in show)
    assert all(fact in prompt for fact in ("Korean", "GPT-4o", '"shots": 5', "quux rate", '"options": "9"'))


def test_samples_are_pooled_and_their_disagreement_widens_the_interval(ask, server):
    replies = iter([forecast_lines(score, score - 3, score + 3) for score in (20, 80, 30)])
    server.script = lambda body: next(replies)
    (forecast,) = ask("--forecaster", "llm", "--samples", 3, "--json").json["forecasts"]
    assert forecast["score"] == 30
    assert forecast["low"] < 21
    assert forecast["high"] > 79
    assert len({body["seed"] for body in server.bodies}) == 3


def test_an_unreadable_reply_is_asked_for_once_more(ask, server):
    server.script = lambda body: SAID if len(body["messages"]) > 2 else "Hard to say."
    assert ask("--forecaster", "llm", "--json").json["forecasts"][0]["score"] == 12
    assert len(server.bodies) == 2


@pytest.mark.parametrize(
    ("reply", "cause", "calls"),
    [
        ("Hard to say.", "unreadable", 2),
        (completion("<think>Score: 5", "length"), "cut off", 2),
        (error(400, "the prompt exceeds the context length"), "too long", 2),
    ],
)
def test_then_it_falls_back_to_the_default(ask, server, reply, cause, calls):
    server.script = lambda body: reply
    result = ask("--forecaster", "llm", "--json").json
    assert result["forecasts"] == precog.forecast(LAW, ["gpt-4o"]).model_dump()["forecasts"]
    assert result["llm"]["forecasts"][0]["fallback"] == cause
    assert len(server.bodies) == calls
    assert any("the default's was used" in warning for warning in result["warnings"])


def test_a_broken_engine_is_an_error(ask, server):
    server.script = lambda body: error(500)
    ask().failed(1, "it broke")
    server.stop()
    ask().failed(1, "cannot reach")


def test_a_dry_run_and_a_cap(ask, server):
    more = ("--ask", "scores", "--model", "gpt-5", "--model", "Qwen3-8B", "--json")
    assert ask(*more, "--dry-run").json["calls"] == 3
    assert not server.bodies
    ask(*more, "--max-calls", 2).failed(1, "--max-calls")
    estimate = ask(*more, "--dry-run").json
    assert (estimate["calls"], estimate["cached"]) == (1, 2)
    assert len(ask(*more).json["forecasts"]) == len(server.bodies) == 3


def test_known_scores_and_variations_work_with_it(ask, server):
    server.script = lambda body: forecast_lines(20 if '"options": "20"' in asked(body) else 40, 10, 60)
    assert ask("--forecaster", "llm", "--vary", "options=5,20", "--json").json["variations"][1]["differences"] == [-20]
    assert ask("--forecaster", "llm", "--known", "gpt-4o-mini=75", "--json").json["forecasts"][0]["score"] > 60


def test_a_batch(cli, write, server):
    server.script = lambda body: "No idea." if "Qwen" in body["messages"][1]["content"].split("\n")[1] else SAID
    rows = [{"description": LAW, "model": "gpt-4o"}, {"model": "x"}, {"description": LAW, "model": "Qwen3-8B"}]
    command = ("forecast", "--batch", write("rows.jsonl", rows), "--llm", server.engine(), "--forecaster", "llm")
    assert json.loads(cli(*command, "--dry-run", "--json").out)["calls"] == 2
    first, second, third = cli(*command, "--json").lines
    assert first["score"] == 12
    assert "error" in second
    assert third["llm"]["fallback"] == "unreadable"
    assert third["warnings"]


def test_wrong_flags(cli, law, ask):
    cli("forecast", law, "--forecaster", "llm").failed(2, "--llm")
    cli("forecast", law, "--retrieve").failed(2, "--retrieve", "--llm")
    cli("forecast", law, "--llm", "gpt-4o").failed(2, "hf:MODEL")
    ask("--forecaster", "knn").failed(2, "knn")
    ask("--show", "everything").failed(2, "precedents")
    ask("--engine", "timeuot=5").failed(2, "did you mean 'timeout'")
    ask("--max-steps", 2).failed(2, "--retrieve")
