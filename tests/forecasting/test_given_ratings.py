"""Ratings that the user gives: in a file, in a row, in Python and over HTTP."""

import csv
import io
import json

import pytest
from support.commands import LAW

import precog
from precog.core.errors import InputError

GIVEN = {"format": "choice", "domain": "medicine", "expertise": 5, "steps": 4, "overall": 15}


def forecast(ratings=None, **arguments):
    return precog.forecast(LAW, ["gpt-4o"], ratings=ratings, **arguments)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(GIVEN),
        json.dumps({"ratings": GIVEN}, indent="\t"),
        "Ratings:\n  Format: Multiple choice\n  DOMAIN: Medicine\n  expertise: '5'\n  steps: 4.0\n  overall: ' 15'\n",
        json.dumps(GIVEN | {"novelty": None, "context": ""}),
    ],
)
def test_a_file_of_ratings_is_read_as_people_write_it(cli, law, write, content):
    file = write("ratings.json" if content.startswith("{") else "ratings.yaml", content)
    result = cli("forecast", law, "--model", "gpt-4o", "--ratings", file, "--json").json
    read = result["read_as"]
    assert (read["domain"], read["expertise"], read["steps"]) == ("medicine", 5, 4)
    assert read["summary"].endswith("rated by you")
    assert result["ratings"] == {"sources": ["user"], "weight": 1, "values": GIVEN}
    assert result == forecast(GIVEN).model_dump(mode="json")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("overall: 21", ["overall", "from 0 to 20"]),
        ("steps: 6", ["steps", "from 0 to 5"]),
        ("steps: -1", ["steps", "from 0 to 5"]),
        ("steps: yes", ["steps", "from 0 to 5"]),
        ("steps: many", ["'many'", "from 0 to 5"]),
        ("steps: .inf", ["steps", "from 0 to 5"]),
        ("overal: 3", ["did you mean 'overall'"]),
        ("domain: medecine", ["did you mean 'medicine'"]),
        ("steps: 1\nSteps: 2", ["twice"]),
        ("- 3\n- 4", ["give a mapping"]),
        ("", ["no rating"]),
    ],
)
def test_a_bad_file_gets_one_line(cli, law, write, content, words):
    cli("forecast", law, "--ratings", write("ratings.yaml", content)).failed(2, "ratings.yaml", *words)


def test_a_harder_rating_lowers_a_forecast_but_no_measured_score():
    easy, hard = (forecast({"overall": overall}).forecasts[0] for overall in (2, 18))
    assert easy.score > hard.score + 15
    measured = precog.forecast(benchmark="MMLU", models=["gpt-4o"]).forecasts[0]
    rated = precog.forecast(benchmark="MMLU", models=["gpt-4o"], ratings={"overall": 20}).forecasts[0]
    assert rated.score == pytest.approx(measured.score, abs=1)


def test_the_rows_of_an_evaluation_may_have_ratings(cli, write):
    def error(ratings):
        rows = write("rows.jsonl", [{"description": LAW, "model": "gpt-4o", "score": 1.5, "ratings": ratings}])
        return cli("evaluate", rows, "--forecaster", "default", "--json").json["results"][0]["mae"]

    assert error(GIVEN) == pytest.approx(forecast(GIVEN).forecasts[0].score - 1.5, abs=0.1)
    assert error({"overall": 19}) < error(None)


def test_a_scale_that_is_not_given_is_estimated():
    estimated = forecast().read_as
    read = forecast({"steps": 5}).read_as
    assert (read.format, read.domain, read.expertise) == (estimated.format, estimated.domain, estimated.expertise)
    assert "rated by" not in estimated.summary
    assert forecast({}) == forecast()
    with pytest.raises(InputError, match="from 0 to 20"):
        forecast({"overall": 75})


def test_the_labels_of_a_card_act_as_overrides():
    for labels in ({"scoring": "all", "purpose": "challenge"}, {"scoring": "partial", "purpose": "ordinary"}):
        assert forecast(labels).read_as == forecast(overrides=labels).read_as
    assert "conduct and not skill" in forecast({"scoring": "conduct", "purpose": "challenge"}).read_as.summary
    assert "partial credit" in forecast({"scoring": "all"}, overrides={"scoring": "partial"}).read_as.summary


def test_overrides_outrank_ratings():
    read = forecast(GIVEN, overrides={"domain": "law", "expertise": "school", "format": "text"}).read_as
    assert (read.domain, read.expertise, read.format, read.steps) == ("law", 2, "text", 4)


def test_a_rating_alone_rules_no_model_out():
    assert precog.forecast(LAW, ["Llama-3.1-8B"], ratings={"perception": 5}).forecasts[0].cannot is None


def test_choices_and_plans_take_ratings(cli, law, write):
    expected = forecast(GIVEN).forecasts[0].score
    choice = cli("choose", law, "--reach", 50, "--model", "gpt-4o", "--ratings", write("r.json", GIVEN), "--json").json
    assert choice["candidates"][0]["score"] == pytest.approx(expected, abs=0.1)
    plan = {"experiments": [{"name": "law", "description": LAW, "models": ["gpt-4o"], "ratings": GIVEN}]}
    (experiment,) = cli("plan", write("plan.yaml", plan), "--json").json["experiments"]
    assert experiment["forecasts"][0]["score"] == expected


def test_a_baseline_says_that_it_does_not_follow_ratings():
    assert any("doesn't follow ratings" in warning for warning in forecast(GIVEN, forecaster="knn").warnings)


def test_each_row_of_a_batch_has_its_own_ratings(cli, write):
    table = io.StringIO()
    cells = [json.dumps(GIVEN), "", "{'overall': 30}", "hard"]
    csv.writer(table).writerows([["description", "model", "ratings"], *([LAW, "gpt-4o", cell] for cell in cells)])
    fallback = write("ratings.json", {"overall": 2})
    outcome = cli("forecast", "--batch", write("rows.csv", table.getvalue()), "--ratings", fallback, "--json")
    own, filled, too_high, no_mapping = outcome.lines
    assert own["ratings"] == {"sources": ["user"], "weight": 1, "values": GIVEN}
    assert own["score"] == forecast(GIVEN).forecasts[0].score
    assert filled["ratings"]["values"] == {"overall": 2}
    assert "from 0 to 20" in too_high["error"]
    assert "give a mapping" in no_mapping["error"]
    assert outcome.status == 1


def test_the_http_api_takes_ratings(serving):
    client = serving()
    body = {"description": LAW, "models": ["gpt-4o"], "ratings": GIVEN}
    assert client.post("/v1/forecasts", json=body).json() == forecast(GIVEN).model_dump(mode="json")
    refusal = client.post("/v1/forecasts", json=body | {"ratings": {"stepz": 1}})
    assert refusal.status_code == 422
    assert "did you mean 'steps'" in refusal.text
