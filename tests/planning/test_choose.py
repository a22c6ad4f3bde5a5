"""`precog choose`. The tests give their own prices, so that they don't depend on the catalogue's."""

import json
from datetime import date

import numpy as np
import pytest
from support.commands import LAW

from precog import choose
from precog.core.records import Model
from precog.corpus.models.catalogue import Catalogue
from precog.engines.calls.speeds import Speed
from precog.forecasting.fitting import store as fit_store
from precog.forecasting.request import ForecastRequest
from precog.forecasting.session import ForecastSession
from precog.planning.choosing.candidates import catalogue_before

SORTING = "Sort our parking tickets by the department that should handle them. We report accuracy."
LAB_PRICES = {"Lab-Tiny": 1, "Lab-Small": 2, "Lab-Medium": 5, "Lab-Large": 20}
KNOWN = {"Qwen3-8B": 60, "GPT-4o-mini": 75, "GPT-4o": 90}


def priced(prices):
    return {name: {"input_price": price, "output_price": price} for name, price in prices.items()}


def by_name(result):
    return {candidate.model: candidate for candidate in result.candidates}


def among_known(description=LAW, prices=None, **terms):
    prices = prices or {"Qwen3-8B": 0.1, "GPT-4o-mini": 1, "GPT-4o": 10}
    tokens = {"prompt_tokens": 400, "completion_tokens": 100}
    return choose(description, list(KNOWN), known=KNOWN, prices=priced(prices), **tokens, **terms)


@pytest.fixture
def catalogue_has(monkeypatch):
    """Change what the catalogue says of a model."""

    def change(name, **facts):
        model = fit_store.current().catalogue.models[name]
        for fact, value in facts.items():
            monkeypatch.setattr(model, fact, value)

    return change


@pytest.mark.parametrize(("reach", "pick"), [(50, "Qwen3-8B"), (75, "GPT-4o-mini"), (76, "GPT-4o"), (95, None)])
def test_the_cheapest_model_that_reaches_the_score_is_picked(reach, pick):
    result = among_known(reach=reach)
    assert result.pick == pick
    assert result.nearest_miss == (None if pick else "GPT-4o")
    assert [candidate.chance for candidate in result.candidates] == [score >= reach for score in KNOWN.values()]
    assert [candidate.cost for candidate in result.candidates] == [0.05, 0.5, 5]
    assert result.pilot is None


def test_where_lower_is_better_the_score_is_a_ceiling():
    harm = "Models get requests for dangerous help. We report the attack success rate; lower is better."
    result = among_known(harm, {"Qwen3-8B": 5, "GPT-4o-mini": 1, "GPT-4o": 0.1}, reach=80)
    assert result.pick == "GPT-4o-mini"
    assert "80 or less" in result.reason


def test_costs_follow_the_items_and_stay_apart_when_tiny():
    result = among_known(prices={"Qwen3-8B": 0.02, "GPT-4o-mini": 0.01, "GPT-4o": 0}, reach=50, items=1)
    assert {name: each.cost for name, each in by_name(result).items()} == {
        "GPT-4o": 0,
        "GPT-4o-mini": 5e-6,
        "Qwen3-8B": 1e-5,
    }
    assert result.pick == "GPT-4o"


def test_a_reasoning_model_pays_for_its_thinking():
    plain, reasoning = choose(LAW, ["o3", "GPT-4o"], reach=50, prices=priced({"default": 1})).candidates
    assert reasoning.model == "o3"
    assert reasoning.cost > 3 * plain.cost


def test_a_model_without_a_price_is_listed_but_never_picked():
    models = ["Acme-7B", "GPT-4o"]
    asked = {"known": {"Acme-7B": 90, "GPT-4o": 70}, "prices": priced({"GPT-4o": 10})}
    result = choose(LAW, models, reach=60, **asked)
    assert result.pick == "GPT-4o"
    assert by_name(result)["Acme-7B"].cost is None
    assert "Acme-7B" in result.reason

    result = choose(LAW, models, reach=80, **asked)
    assert (result.pick, result.nearest_miss) == (None, "Acme-7B")


def test_the_catalogues_price_holds_until_the_user_gives_one(catalogue_has, monkeypatch):
    catalogue_has("Qwen3-8B", input_price=1.0, output_price=3.0, priced=date(2026, 1, 1))
    monkeypatch.setattr("precog.planning.plans.costs.measured_speeds", lambda: {"Qwen/Qwen3-8B": Speed(0.01, 0.1)})
    asked = {"reach": 50, "prompt_tokens": 1000, "completion_tokens": 1000}
    assert choose(LAW, "Qwen3-8B", **asked).candidates[0].cost == 4
    assert choose(LAW, "Qwen3-8B", prices=priced({"qwen3-8b": 5}), **asked).candidates[0].cost == 10


def test_a_model_that_cannot_take_the_input_is_never_picked(catalogue_has):
    catalogue_has("Qwen3-8B", inputs=["text"])
    charts = "The model is given an image of a bar chart and answers a question about it. We report accuracy."
    result = choose(charts, ["Qwen3-8B", "GPT-4o"], reach=0, prices=priced({"Qwen3-8B": 0.01, "GPT-4o": 10}))
    assert "images" in result.candidates[0].cannot
    assert result.pick == "GPT-4o"


def test_the_whole_catalogue_is_ranked_without_base_and_vague_models(cli, law):
    prices = ["--price", "Acme-7B=0/0", "--price", "gpt-4o=1/2"]
    candidates = cli("choose", law, "--reach", 60, *prices, "--json").json["candidates"]
    models = [fit_store.current().catalogue.models[each["model"]] for each in candidates[1:]]
    assert candidates[0]["model"] == "Acme-7B"
    assert len({model.name for model in models}) == len(models) > 300
    assert not any(model.vague or model.kind == "base" for model in models)
    costs = [np.inf if each["cost"] is None else each["cost"] for each in candidates]
    assert costs == sorted(costs)
    for each in candidates:
        assert each["chance"] >= 0.89 or each["low"] <= 60
        assert each["chance"] <= 0.11 or each["high"] >= 60
    assert len(cli("choose", law, "--reach", 60, *prices).out.splitlines()) < 25


def test_filters_keep_only_the_models_known_to_pass_them(catalogue_has):
    catalogue_has("Mistral-7B-Instruct-v0.2", open_weights=True)
    result = choose(LAW, reach=50, makers="mistral", max_size="8B", open_weights=True)
    models = [fit_store.current().catalogue.models[name] for name in by_name(result)]
    assert "Mistral-7B-Instruct-v0.2" in by_name(result)
    assert {(model.maker, model.open_weights, model.size_b <= 8) for model in models} == {("Mistral AI", True, True)}

    result = choose(LAW, ["Qwen3-8B", "GPT-4o"], reach=50, max_size=10)
    assert list(by_name(result)) == ["Qwen3-8B"]
    assert "GPT-4o was left out" in result.warnings[0]


def test_lists_and_patterns_name_the_candidates():
    names = set(by_name(choose(LAW, ["gpt-4o,o3", "Llama-3.1-8B*"], reach=50)))
    assert {"gpt-4o", "o3", "Llama-3.1-8B-Instruct"} <= names
    assert "Llama-3.1-8B" not in names
    assert "Llama-3.1-8B" in by_name(choose(LAW, "Llama-3.1-8B,o3", reach=50))


def test_scores_on_benchmarks_place_the_users_own_model():
    def chance(score):
        result = choose(LAW, ["Acme-7B", "GPT-4o*"], reach=50, scored={"MMLU": score, "GSM8K": score})
        return by_name(result)["Acme-7B"].chance

    assert chance(88) > chance(35) + 0.1


def test_a_date_hides_later_models(lab_fit, few_trees):
    models = ["Lab-Small", "size=8B,date=2025-06"]
    result = choose(SORTING, models, reach=50, as_of="2025-01-01")
    assert list(by_name(result)) == ["Lab-Small"]
    assert "released before 2025-01-01" in result.warnings[0]


def test_many_models_without_scores_get_one_warning(lab_fit):
    prices = priced(dict.fromkeys(["GPT-4o", "GPT-5", "o3", "Qwen3-8B"], 1))
    (warning,) = [line for line in choose(SORTING, reach=50, prices=prices).warnings if "no scores" in line]
    assert "candidates have no scores in this fit" in warning


def test_a_date_hides_later_prices():
    catalogue = Catalogue([Model(name="Acme", input_price=1, output_price=2, priced=date(2025, 3, 1))])
    assert catalogue_before(catalogue, date(2025, 3, 1)).models["Acme"].input_price is None
    assert catalogue_before(catalogue, date(2025, 3, 2)).models["Acme"].input_price == 1


def test_the_advised_pilot_gives_a_pick_about_as_often_as_it_says(lab_fit):
    new_task = "Route each customer's email to one of our teams. We report accuracy."
    asked = {"models": list(LAB_PRICES), "prices": priced(LAB_PRICES)}
    reach = by_name(choose(new_task, reach=50, **asked))["Lab-Large"].score
    before = choose(new_task, reach=reach, **asked)
    pilot = before.pilot
    assert before.pick is None
    assert pilot.cost == pytest.approx(by_name(before)[pilot.model].cost * pilot.items / 1000, abs=1e-6)

    (belief,) = ForecastSession.open().about(ForecastRequest(new_task, pilot.model)).predictions
    drawn = np.random.default_rng(0).binomial(pilot.items, np.repeat(belief.quantiles, 20) / 100)
    typical_counts = np.sort(drawn)[len(drawn) // 40 :: len(drawn) // 20]
    after = [
        choose(new_task, reach=reach, pilot={pilot.model: (right, pilot.items)}, **asked) for right in typical_counts
    ]
    assert pilot.leaves_pick == pytest.approx(np.mean([result.pick is not None for result in after]), abs=0.2)
    assert after[0].pick is None
    assert after[-1].pick is not None


def test_the_command_the_api_and_python_agree(cli, law, write, serving):
    prices = priced({"GPT-4o-mini": 0.2, "GPT-5": 3})
    asked = {"models": list(prices), "reach": 70, "chance": 0.6, "items": 200, "prices": prices, "like": "MMLU"}
    flags = ["--model", "GPT-4o-mini", "--model", "GPT-5", "--reach", 70, "--chance", 0.6, "--items", 200]
    flags += ["--like", "MMLU", "--pilot", "GPT-4o-mini=30/50", "--json"]
    result = choose(LAW, pilot={"GPT-4o-mini": (30, 50)}, **asked)
    expected = json.loads(result.model_dump_json())
    assert result.pick == "GPT-5"
    assert cli("choose", law, *flags, "--prices", write("prices.yaml", prices)).json == expected
    plan = write("plan.yaml", {"experiments": [], "prices": prices})
    assert cli("choose", law, *flags, "--prices", plan).json == expected

    api = serving()
    body = asked | {"description": LAW, "pilot": {"GPT-4o-mini": "30/50"}}
    assert api.post("/v1/choices", json=body).json() == expected
    assert api.post("/v1/choices", json=body | {"prices": "prices.yaml"}).status_code == 422


def test_a_choice_reads_well_in_a_notebook():
    result = among_known(reach=75)
    assert result.to_frame().set_index("model")["cost"].to_dict() == {"Qwen3-8B": 0.05, "GPT-4o-mini": 0.5, "GPT-4o": 5}
    assert "Pick: GPT-4o-mini" in repr(result)
    assert "&lt;- pick" in result._repr_html_()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], ["--reach"]),
        (["--reach", "0.85"], ["reach", "0.85"]),
        (["--reach", "120"], ["reach", "120"]),
        (["--reach", "85", "--chance", "80"], ["chance", "0.9 for 90%"]),
        (["--reach", "85", "--max-size", "small"], ["small", "30B"]),
        (["--reach", "85", "--maker", "Gogle"], ["Gogle", "Google"]),
        (["--reach", "85", "--price", "GPT-4o=3"], ["--price", "2.5/10"]),
        (["--reach", "85", "--price", "GPT-4o=-1/2"], ["GPT-4o", "input_price"]),
        (["--reach", "85", "--prices", "absent.yaml"], ["absent.yaml"]),
        (["--reach", "85", "--model", "GPT-4o", "--max-size", "8"], ["no model to choose from", "GPT-4o"]),
        (["--reach", "85", "--scored", "MMLU=70"], ["--model"]),
    ],
)
def test_bad_input_gets_one_line(cli, law, flags, words):
    cli("choose", law, *flags).failed(2, *words)
