import itertools
import json

import numpy as np
import pytest
from scipy.stats import binomtest
from support.commands import LAW

import precog
from precog.planning.plans.power import items_to_separate
from precog.planning.plans.wording import details

EASY = "Grade-school science questions in English, multiple choice with four options. We report zero-shot accuracy."
HARD = "Research-level mathematics problems written by professors, with exact numeric answers. We report accuracy."
SMALL = ["Llama-3.2-1B-Instruct", "Qwen2.5-1.5B-Instruct"]
LARGE = ["GPT-4o", "GPT-5.5"]


def law(**keys):
    return {"name": "law", "description": LAW, "models": ["Llama-3.2-1B-Instruct", "GPT-5.5"]} | keys


@pytest.fixture
def planned(cli, write):
    def call(*experiments, flags=(), **keys):
        return cli("plan", write("plan.yaml", {"experiments": experiments, **keys}), "--json", *flags)

    return call


def test_the_command_and_python_agree_with_a_forecast(planned):
    result = planned(law(known={"GPT-4o": 61.5}, pilot={"GPT-5.5": "41/50"})).json
    content = {"experiments": [law(known={"GPT-4o": "61,5%"}, pilot={"GPT-5.5": {"right": 41, "items": 50}})]}
    assert precog.plan(content).model_dump(mode="json") == result
    forecast = precog.forecast(LAW, law()["models"], known={"GPT-4o": 61.5}, pilot={"GPT-5.5": (41, 50)})
    (experiment,) = result["experiments"]
    assert experiment["forecasts"] == [f.model_dump() for f in forecast.forecasts]
    assert (experiment["saturated"], experiment["at_floor"]) == (
        forecast.outlook.saturated,
        forecast.outlook.near_chance,
    )


def test_advice_follows_the_chances_and_the_best_comes_first(planned):
    experiments = planned(
        {"name": "hopeless", "description": HARD, "models": SMALL, "goal": "pass 80"},
        {"name": "easy", "description": EASY, "models": LARGE, "goal": "stay unsaturated"},
        law(name="open", models=["GPT-4o"], goal={"pass": 60}),
        law(goal="separate these models", items=1000),
    ).json["experiments"]
    assert [(e["name"], e["advice"]) for e in experiments] == [
        ("law", "run"),
        ("open", "pilot"),
        ("easy", "redesign"),
        ("hopeless", "skip"),
    ]
    assert [e["chosen"] for e in experiments] == [True, True, False, False]
    assert "saturated" in experiments[2]["reason"]
    assert "floor" in experiments[3]["reason"]
    assert 0 < experiments[1]["pilot"]["half_width_after"] < experiments[1]["pilot"]["half_width"] / 2


@pytest.mark.parametrize("evidence", [{}, {"known": {"gpt-5": 85}}])
def test_the_pilot_speaks_of_the_models_that_are_still_in_doubt(evidence):
    own = {"name": "own", "benchmark": "GPQA Diamond", "models": ["gpt-5", "Acme-7B"], "scored": {"MMLU": 74}}
    result = precog.plan({"experiments": [own | evidence]})
    (plan,) = result.experiments
    in_doubt = plan.forecasts[1]
    assert plan.pilot.in_doubt == ["Acme-7B"]
    assert plan.pilot.half_width == pytest.approx((in_doubt.high - in_doubt.low) / 2, abs=0.2)
    assert "narrow the interval of Acme-7B from" in dict(details(plan))["Pilot"]


def test_a_redesign_gives_what_it_promised_when_it_is_applied(planned):
    easy = {"name": "easy", "description": EASY, "models": LARGE, "goal": "unsaturated"}
    (before,) = planned(easy).json["experiments"]
    assert any(r["overrides"].get("options") == "none" for r in before["redesigns"])
    for redesign in before["redesigns"]:
        (after,) = planned(easy | {"overrides": redesign["overrides"]}).json["experiments"]
        assert after["forecasts"] == redesign["forecasts"]
        assert after["meets_goal"] == pytest.approx(redesign["meets_goal"], abs=0.03)
        assert after["meets_goal"] > before["meets_goal"]


def test_too_few_items_are_noticed(planned):
    close = law(models=LARGE, goal="separate", known={"GPT-4o": 60, "GPT-5.5": 65})
    few, many = (planned(close | {"items": items}).json["experiments"][0] for items in (200, 2000))
    assert (few["items"]["enough"], few["advice"], many["items"]["enough"], many["advice"]) == (0, "redesign", 1, "run")
    assert 800 < few["items"]["needed"] <= few["redesigns"][0]["items"] < 900
    assert few["pilot"] is None


@pytest.mark.parametrize(("first", "second", "correlation"), [(60, 70, 0.45), (85, 90, 0.2), (30, 70, 0.3)])
def test_the_items_needed_give_about_80_percent_power(first, second, correlation):
    items = int(np.ceil(items_to_separate(np.array(first), np.array(second), correlation)))
    a = first / 100
    b = second / 100
    both = a * b + correlation * (a * (1 - a) * b * (1 - b)) ** 0.5
    counts = np.random.default_rng(0).multinomial(items, [a - both, b - both, 1 - a - b + 2 * both], 300)
    found = [binomtest(only_a, max(only_a + only_b, 1)).pvalue < 0.05 for only_a, only_b, _ in counts]
    assert (0.7 if second - first < 20 else 0.5) <= np.mean(found) <= 0.9  # the exact test is the stricter one


def test_millers_example_needs_969_items():
    correlation = 1 - (1 / 9) / (2 * 0.485 * 0.515)
    assert int(np.ceil(items_to_separate(np.array(48.5), np.array(51.5), correlation))) == 969


def test_where_lower_is_better_a_pass_is_a_low_score(planned):
    rate = law(models=["GPT-4o"], goal="pass 20", overrides={"lower_is_better": True})
    low, high = (planned(rate | {"known": {"GPT-4o": score}}).json["experiments"][0] for score in (15, 25))
    assert (low["meets_goal"], high["meets_goal"]) == (1, 0)
    assert "20 or less" in low["goal"]


def test_a_text_that_says_nothing_gets_a_pilot(planned):
    result = planned(law(description="Mix the flour and butter, then bake the loaf for an hour.")).json
    assert result["experiments"][0]["advice"] == "pilot"
    assert "law: the text" in result["warnings"][0]


def test_costs_come_from_prices_and_speeds(planned):
    prices = {
        "gpt-5.5": {"input_price": 2, "output_price": 10},
        "default": {"tokens_per_second": 100, "hourly_price": 3},
    }
    experiment = law(items=3600, costs={"prompt_tokens": 1000, "completion_tokens": 100})
    cost = planned(experiment, prices=prices).json["experiments"][0]["cost"]
    assert (cost["tokens"], cost["gpu_hours"], cost["money"]) == (2 * 3600 * 1100, 2, 7.2 + 3.6 + 6)
    partly = planned(experiment, prices={"GPT-5.5": prices["gpt-5.5"]}, currency="EUR")
    partly = partly.json["experiments"][0]["cost"]
    assert partly["money"] is None
    assert "Llama-3.2-1B-Instruct" in partly["basis"]


def test_a_budget_buys_the_set_worth_most(planned):
    offers = {"a": (60, 7), "b": (50, 5), "c": (50, 5), "d": (101, 50), "e": (0, 1)}  # the best ratio first is wrong
    experiments = [law(name=name, costs=cost, value=value, goal="separate") for name, (cost, value) in offers.items()]
    result = planned(*experiments, budget=100).json
    subsets = (s for n in range(6) for s in itertools.combinations(offers, n) if sum(offers[x][0] for x in s) <= 100)
    assert {e["name"] for e in result["experiments"] if e["chosen"]} == {
        *max(subsets, key=lambda s: sum(offers[x][1] for x in s))
    }
    assert result["budget"] == [{"unit": "money", "limit": 100, "spent": 100}]
    left = {e["name"]: e["reason"] for e in result["experiments"] if e["advice"] == "skip"}
    assert "elsewhere" in left["a"]
    assert "whole budget" in left["d"]


def test_a_sweep_is_planned_without_a_call(cli, sweep, server):
    path = sweep(judges=[{"engine": server.engine(), "name": m, "forecast_as": m} for m in ("Llama-3.2-1B", "GPT-5.5")])
    best, worst = cli("plan", path, "--accuracy", 75, "--json").json["experiments"]
    assert "GPT-5.5" in best["name"]
    assert best["meets_goal"] > worst["meets_goal"] + 0.2
    assert "accuracy of 75" in cli("plan", path, "--accuracy", 75).out
    assert not server.bodies
    cli("judge", "run", path)
    assert {e["meets_goal"] for e in cli("plan", path, "--json").json["experiments"]} <= {0, 1}


def test_reports_keep_a_users_text_as_text(planned, tmp_path):
    name = "<script>x</script> | [a](http://b)"
    paths = [tmp_path / f"out.{kind}" for kind in ("md", "html", "json")]
    result = planned(law(name=name), flags=[f"--output={path}" for path in paths]).json
    markdown, page, document = (path.read_text() for path in paths)
    assert "\\<script\\>x\\</script\\> \\| \\[a\\](http\\://b)" in markdown
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert json.loads(document) == result


@pytest.mark.parametrize(
    ("experiments", "keys", "words"),
    [
        ([law(modles=["a"])], {}, ["entry 1", "did you mean 'models'"]),
        ([law(), law()], {}, ["two experiments"]),
        ([law(description=" ")], {}, ["'law'", "empty"]),
        ([law(goal="be good")], {}, ["goal", "pass 70"]),
        ([law(goal="separate", models=["a"])], {}, ["takes two"]),
        ([law(goal={"separate": ["GPT-5.5", "x"]})], {}, ["'x'"]),
        ([law(known={"GPT-4o": 140})], {}, ["known", "140"]),
        ([law(pilot={"GPT-4o": "60/50"})], {}, ["60 right of 50"]),
        ([law(overrides={"optoins": 3})], {}, ["'law'", "options"]),
        ([law(models=["Acme-7B"])], {"budget": 10}, ["'law'", "prices"]),
        ([], {}, ["experiments"]),
    ],
)
def test_a_bad_plan_gets_one_line_and_commits_nothing(planned, cli, experiments, keys, words):
    planned(*experiments, flags=["--commit"], **keys).failed(2, "plan.yaml", *words)
    assert cli("ledger", "--json").json["entries"] == []


def test_commit_then_settle(planned, cli, write):
    for _ in range(2):
        (experiment,) = planned(law(known={"GPT-4o": 60}, models=LARGE), flags=["--commit"]).json["experiments"]
    (entry,) = cli("ledger", "--json").json["entries"]  # once, and not the score that was known
    assert (entry["id"], entry["score"]) == (*experiment["entries"], experiment["forecasts"][1]["score"])
    cli("ledger", "settle", "law", "GPT-5.5=80", "GPT-3=10").failed(2, "GPT-3", "GPT-5.5")
    cli("ledger", "settle", "lwa", "GPT-5.5=80").failed(2, "did you mean 'law'")
    cli("ledger", "settle", "law", "GPT-5.5=180").failed(2, "180")
    assert cli("ledger", "--json").json["settled"] == 0
    assert cli("ledger", "settle", "law", "gpt-5.5=80", "--items", 300).status == 0
    assert cli("ledger", "--json").json["mae"] == pytest.approx(abs(entry["score"] - 80))
    table = write("results.csv", "Experiment;Model;Score\nlaw;GPT-5.5;81,5\nlaw;GPT-4o;\n")
    assert cli("ledger", "settle", table, "--json").json["entries"][0]["measured"] == 81.5
    assert cli("ledger", "to-corpus", "--json").json["added"] == 1


def test_a_result_settles_only_the_design_that_was_last_committed(planned, cli):
    for keys in ({}, {"overrides": {"options": 10}}, {"overrides": {"options": 10}, "pilot": {"GPT-4o": "20/50"}}):
        planned(law(models=["GPT-4o"], **keys), flags=["--commit"])
    cli("ledger", "settle", "law", "GPT-4o=44")
    assert [entry["measured"] for entry in cli("ledger", "--json").json["entries"]] == [None, 44, 44]


def test_what_init_writes_runs(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [cli("init", kind).status for kind in ("description", "plan", "sweep")] == [0, 0, 0]
    cli("init", "plan").failed(2, "plan.yaml", "exists")
    words = (tmp_path / "description.txt").read_text().partition("-->")[2]
    assert cli("forecast", "description.txt", "--json").json == precog.forecast(words).model_dump(mode="json")
    assert {e["advice"] for e in cli("plan", "plan.yaml", "--json").json["experiments"]} == {"run", "pilot", "redesign"}
    (tmp_path / "items.csv").write_text("id,question,reference,response\n1,What is 2+2?,4,It is 4.\n")
    assert cli("judge", "run", "sweep.yaml", "--dry-run", "--json").json["calls"] == 1


def test_hours_come_from_this_machines_cached_replies(planned):
    from precog.engines.calls.cache import ReplyCache
    from precog.engines.protocol import Reply

    cache = ReplyCache()
    model = "meta-llama/Llama-3.2-1B-Instruct"
    for n in range(10):
        reply = Reply(prompt_tokens=1000, completion_tokens=100, seconds=2, model=model, fingerprint="transformers-5")
        cache.keep(bytes([n]), reply)
    cache.close()
    experiment = law(items=3600, models=[model], costs={"prompt_tokens": 1000, "completion_tokens": 100})
    cost = planned(experiment).json["experiments"][0]["cost"]
    assert cost["gpu_hours"] == pytest.approx(2)
    assert "measured speed" in cost["basis"]
