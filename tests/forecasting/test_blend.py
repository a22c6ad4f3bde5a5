"""The blend: as seeded properties, and then through the commands on a lab's results."""

import json
import re

import numpy as np
import pytest
from support import lab
from support.server import asked, forecast_lines

from precog.forecasting.llm.blend import Blend, BlendExample, View
from precog.forecasting.model.calibration import NORMAL
from precog.forecasting.model.protocol import Prediction
from precog.forecasting.regression.logits import to_logit, to_score

MODELS = {
    "informed": lambda truth, default, noise: truth + 0.5 * noise,
    "biased": lambda truth, default, noise: 1 + 0.6 * (truth + 0.5 * noise),
    "random": lambda truth, default, noise: to_logit(50 + 50 * np.tanh(noise)),
    "constant": lambda truth, default, noise: 0 * noise - 2,
    "echo": lambda truth, default, noise: default + 0.01 * noise,
    "contrary": lambda truth, default, noise: -truth,
}


def examples(model, count, seed, a_family=1, lower=False):
    """The default is as good as on the corpus, and runs a little high. The model is far too sure of itself."""
    random = np.random.default_rng(seed)
    sign = -1 if lower else 1
    default, miss, noise = np.repeat(random.normal(size=(3, count // a_family)), a_family, axis=1)
    truth = 0.8 * default + miss - 0.2 + 0.1 * random.normal(size=count)
    stated = MODELS[model](truth, 0.8 * default, noise)

    def spread(centre, deviation):
        return Prediction(float(to_score(sign * centre)), to_score(sign * centre + deviation * NORMAL))

    return [
        BlendExample(
            View(spread(s, 0.1), 0.95, spread(0.8 * d, 1), lower), float(to_score(sign * t)), str(n // a_family)
        )
        for n, (s, d, t) in enumerate(zip(stated, default, truth, strict=True))
    ]


def mae(forecast, rows):
    return np.mean([abs(forecast(row.view).score - row.measured) for row in rows])


def loss(blend, rows):
    return mae(blend.blend, rows) - mae(lambda view: view.default, rows)


@pytest.mark.parametrize(("model", "lower"), [("informed", False), ("biased", False), ("biased", True)])
def test_the_blend_gains_from_an_informed_model(model, lower):
    unseen = examples(model, 400, 999, lower=lower)
    assert all(loss(Blend.fit(examples(model, 60, seed, lower=lower)), unseen) < -6 for seed in range(10))


@pytest.mark.parametrize(("count", "a_family"), [(12, 1), (60, 1), (60, 4), (200, 1)])
def test_it_loses_next_to_nothing_to_a_random_one(count, a_family):
    unseen = examples("random", 400, 999)
    blends = [Blend.fit(examples("random", count, seed, a_family)) for seed in range(100)]
    losses = [loss(blend, unseen) for blend in blends if blend.weight]
    assert len(losses) <= 4
    assert sum(losses) / len(blends) < 0.3
    assert sum(value > 0.3 for value in losses) <= 2


@pytest.mark.parametrize("model", ["constant", "echo", "contrary"])
def test_a_model_that_adds_nothing_gets_no_weight(model):
    for seed in range(5):
        rows = examples(model, 200, seed)
        blend = Blend.fit(rows)
        assert blend.weight == 0
        assert blend.blend(rows[0].view) is rows[0].view.default


@pytest.mark.parametrize(
    ("model", "use", "most"),
    [
        ("informed", "blend", 0.85),
        ("informed", "calibrated", 0.85),
        ("biased", "calibrated", 0.92),
        ("random", "calibrated", 0.92),
    ],
)
def test_intervals_and_confidence_hold_after_a_fit(model, use, most):
    """An interval is stretched to hold its forecast, so that of a model that is far off holds more than it need."""
    figures = []
    for seed in range(20):
        forecast = getattr(Blend.fit(examples(model, 100, seed)), use)
        for view, measured, _ in examples(model, 100, 500 + seed):
            p = forecast(view)
            figures.append((p.low <= measured <= p.high, abs(p.score - measured) <= 10, p.confidence))
    covered, within_ten, confidence = np.mean(figures, axis=0)
    assert 0.76 <= covered <= most
    assert abs(within_ten - confidence) < 0.05


def test_stated_confidence_is_used_where_it_tells():
    random = np.random.default_rng(0)
    rows = []
    default = Prediction(50, to_score(NORMAL))
    for n in range(200):
        view = View(Prediction(50, to_score(0.3 * NORMAL)), 0.9 if n % 2 else 0.6, default)
        rows.append(BlendExample(view, float(to_score(random.normal(0, 0.2 if n % 2 else 1.5))), str(n)))
    unsure, sure = (Blend.fit(rows).calibrated(row.view).confidence for row in rows[:2])
    assert unsure < 0.4 < 0.55 < sure


RESULTS = lab.results()
CUTOFF = ("--cutoff", "2024-03-31")


def row_in(body):
    prompt = body["messages"][1]["content"]
    description, model = (
        json.loads(re.search(rf'{start}: ("[^"]*")', prompt)[1]) for start in ("evaluation", "forecast")
    )
    return next(row for row in RESULTS if (row["description"], row["model"]) == (description, model))


def knowing(body):
    score = round(row_in(body)["score"])
    return forecast_lines(score, max(score - 1, 0), min(score + 1, 100))


@pytest.fixture
def with_llm(cli, lab_fit, few_trees, server):
    server.script = knowing
    return lambda *arguments: cli(*arguments, "--llm", server.engine("lab-model"), "--ask", "scores")


def test_after_a_fit_the_forecast_is_the_blend(cli, write, with_llm, server):
    fitting = ("fit", *CUTOFF, "--limit", 48, "--show", "none", "--json")
    assert with_llm(*fitting, "--dry-run").json["calls"] == 48
    assert not server.bodies
    fitted = with_llm(*fitting).json
    assert fitted["weight"] > 0.8
    assert fitted["mae"]["blend"] < 0.3 * fitted["mae"]["default"]
    assert fitted["families"] == 48
    assert "few families" in fitted["warnings"][0]
    assert all(row_in(body)["date"] > "2024-04" for body in server.bodies)

    server.script = lambda body: forecast_lines(15, 14, 16)
    asking = (
        "forecast",
        write("new.txt", "Count the late payments in an account; we use exact match."),
        "--json",
    )
    result = with_llm(*asking).json
    assert result["forecaster"] == "blend"
    assert all(f["score"] < 25 for f in result["forecasts"])
    assert "statistical" not in asked(server.bodies[-1]), "the settings of the fit are kept"
    for other in (("--samples", 2), ("--as-of", "2025-01-01")):
        result = with_llm(*asking, *other).json
        assert result["forecaster"] == "default"
        assert any(other[0] in warning for warning in result["warnings"])
    cli("fit", "--reset")
    assert with_llm(*asking).json["forecaster"] == "default"


def test_a_model_that_only_remembers_gets_no_weight(with_llm, server):
    def script(body):
        if "Which benchmark" in asked(body):
            row = next(row for row in RESULTS if row["description"] in asked(body))
            return row["task"] if row["date"] < "2024-08" else "unknown"
        if "leases" in body["messages"][1]["content"].split("\n")[0]:
            return "No idea."
        return knowing(body) if row_in(body)["date"] < "2024-08" else forecast_lines(50, 40, 60)

    server.script = script
    report = with_llm("evaluate", "--cutoff", "2024-07", "--limit", 60, "--probe", "--json").json
    results, groups = ({(r["forecaster"], r["group"]): r for r in report[part]} for part in ("results", "groups"))
    assert (
        groups["llm", "age: older than the cutoff"]["mae"] < 1 < 10 < groups["llm", "age: newer than the cutoff"]["mae"]
    )
    assert results["blend", None]["mae"] == results["default", None]["mae"]
    assert report["llm"]["weight"] == 0
    assert report["llm"]["fallbacks"] == {"unreadable": 4}
    assert results["llm", None]["fallbacks"] == 4
    assert report["llm"]["probe"] == {
        "newer than the cutoff": {"asked": 32, "named": 0},
        "older than the cutoff": {"asked": 28, "named": 28},
    }


def test_a_held_out_row_is_shown_nothing_of_its_family_or_its_future(cli, write, with_llm, server):
    papers = [{"id": n, "title": f"Paper of {row['date']}", "published": row["date"]} for n, row in enumerate(RESULTS)]
    papers += [{"id": row["task"], "title": f"LEAK on {row['task']}", "published": "2020"} for row in RESULTS]
    cli("index", "add", write("papers.jsonl", papers))

    def script(body):
        tool = {2: "search_literature", 4: "search_precedents"}.get(len(body["messages"]))
        return f"Action: {tool}\nAction Input: Paper" if tool else knowing(body)

    server.script = script
    command = ("evaluate", *CUTOFF, "--limit", 20, "--retrieve", "--hits", 20)
    assert with_llm(*command, "--max-calls", 30).status == 1
    assert "20 had a search" in with_llm(*command).out
    assert len(server.bodies) == 60
    dates = {row["task"]: row["date"] for row in RESULTS}
    for body in server.bodies:
        row = row_in(body)
        results = " ".join(message["content"] for message in body["messages"][2:])
        assert not any(f'{row["task"]}"' in message["content"] for message in body["messages"])
        seen = re.findall(r'"date": "(.*?)"', results) + [dates[t] for t in re.findall(r'"task": "(.*?)"', results)]
        assert all(day < row["date"] for day in seen)
        assert seen or not results or row["date"] < "2024-02"


def test_a_file_of_rows(with_llm, write, server):
    server.script = lambda body: forecast_lines(30, 20, 40)
    rows = [
        {"description": f"Sort {n} kinds of mail; we report accuracy.", "model": "Lab-Tiny", "score": 31}
        for n in range(9)
    ]
    report = with_llm(
        "evaluate", write("rows.jsonl", rows), "--forecaster", "llm", "--forecaster", "mean", "--json"
    ).json
    assert [(row["forecaster"], row["n"]) for row in report["results"]] == [("llm", 9), ("mean", 9)]
    assert report["results"][0]["mae"] == 1
    assert any("--cutoff" in warning for warning in report["warnings"])


def test_the_cutoff_is_the_release_date_or_must_be_given(cli, with_llm, server):
    with_llm("fit").failed(2, "lab-model", "--cutoff")
    fitted = cli("fit", "--llm", server.engine("gpt-5"), "--json").json
    assert fitted["cutoff"].startswith("2025-08")
    assert fitted["weight"] == 0
    assert not server.bodies
    assert "no weight" in fitted["warnings"][0]
