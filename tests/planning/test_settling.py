"""The results that a user brings for a committed plan."""

import shutil

import pytest
from support.commands import ROOT

import precog
from precog.core.storage import ledger

EASY = (
    "Each item asks which of four fruits is pictured in a nursery rhyme. Models answer in English; we report accuracy."
)
HARD = "Each item asks for the year of an orchard's planting, from a surveyor's notes. We report exact-match accuracy."


def plan_of(description, **keys):
    return {"experiments": [{"name": "fruit", "description": description, "models": ["GPT-4o"]} | keys]}


def commit(description, **keys):
    precog.plan(plan_of(description, **keys), commit=True)


def results():
    return [(entry.description, entry.measured) for entry in ledger.entries()]


def own_scores(cli):
    assert cli("ledger", "to-corpus").status == 0
    return [record["score"] for record in cli("corpus", "export", "--own-only").lines]


@pytest.mark.parametrize("door", ["command", "api"])
def test_a_result_settles_the_design_last_committed(cli, write, serving, door):
    for description in (EASY, HARD, EASY):
        if door == "api":
            assert serving().post("/v1/plans?commit=true", json=plan_of(description)).status_code == 200
        else:
            assert cli("plan", write("plan.yaml", plan_of(description)), "--commit").status == 0
    assert cli("ledger", "settle", "fruit", "GPT-4o=93").status == 0
    assert results() == [(EASY, 93), (HARD, None)]


def test_a_model_that_the_last_design_lacks_settles_no_earlier_one(cli):
    commit(EASY, models=["GPT-4o", "phi-4"])
    commit(HARD)
    cli("ledger", "settle", "fruit", "phi-4=20").failed(2, "last committed", "phi-4")


def test_a_correction_replaces_the_record_and_keeps_its_items(cli, serving):
    commit(EASY)
    commit(EASY, pilot={"GPT-4o": "18/20"})
    cli("ledger", "settle", "fruit", "GPT-4o=93", "--items", 400)
    assert own_scores(cli) == [93]
    cli("ledger", "settle", "fruit", "GPT-4o=39")
    assert own_scores(cli) == [39]
    corrected = serving().post(f"/v1/ledger/{ledger.entries()[0].id}/settle", json={"score": 41}).json()
    assert (corrected["measured"], corrected["items"]) == (41, 400)
    assert own_scores(cli) == [41]
    assert [(entry.measured, entry.items) for entry in ledger.entries()] == [(41, 400), (41, 400)]


def test_a_correction_to_too_few_items_takes_the_record_out(cli):
    commit(EASY)
    cli("ledger", "settle", "fruit", "GPT-4o=93", "--items", 400)
    assert own_scores(cli) == [93]
    cli("ledger", "settle", "fruit", "GPT-4o=75", "--items", 4)
    assert own_scores(cli) == []


@pytest.mark.parametrize("items", ["3.000", "3,000", "12.500"])
def test_a_count_that_may_have_thousands_is_refused(cli, write, items):
    commit(EASY)
    table = write("results.csv", f"experiment;model;score;items\nfruit;GPT-4o;72,5;{items}\n")
    cli("ledger", "settle", table).failed(2, "line 2", items, "thousands")
    assert results() == [(EASY, None)]


def test_a_plans_count_that_may_have_thousands_is_refused(cli, write):
    experiment = f"- name: fruit\n  description: {EASY}\n  models: [GPT-4o]\n  items: 3.000\n"
    cli("plan", write("plan.yaml", experiment)).failed(2, "items", "thousands")


def test_a_forecast_of_a_result_that_is_in_hand_is_a_rerun(cli):
    commit(EASY)
    cli("ledger", "settle", "fruit", "GPT-4o=93")
    commit(EASY, name="fruit again")
    commit(HARD, name="orchards", items=60, pilot={"GPT-4o": "20/50"})
    commit(HARD, name="more orchards", items=600, pilot={"GPT-4o": "20/50"})
    assert [entry.rerun for entry in ledger.entries()] == [False, True, True, False]


def test_the_error_of_a_constant_is_beside_the_forecasts(cli):
    commit(EASY, models=["GPT-4o", "phi-4", "Qwen3-8B"])
    cli("ledger", "settle", "fruit", "GPT-4o=90")
    assert cli("ledger", "--json").json["constant_mae"] is None
    cli("ledger", "settle", "fruit", "phi-4=60", "Qwen3-8B=84")
    assert cli("ledger", "--json").json["constant_mae"] == 10
    assert "has an MAE of 10.0" in cli("ledger").out


def test_commands_refuse_a_fraction_and_take_a_percent_sign(cli, write):
    commit(EASY, models=["GPT-4o", "phi-4"])
    description = write("fruit.txt", EASY)

    def commands(score):
        table = write("results.csv", f"experiment,model,score\nfruit,GPT-4o,78\nfruit,phi-4,{score}\n")
        yield "forecast", description, "--known", "GPT-4o=78", "--known", f"phi-4={score}"
        yield "ledger", "settle", "fruit", "GPT-4o=78", f"phi-4={score}"
        yield "ledger", "settle", table
        for keys in (f"known: {{phi-4: {score}}}", f"goal: pass {score}", f"goal: {{pass: {score}}}"):
            experiment = f"- name: fruit\n  description: {EASY}\n  models: [GPT-4o]\n  {keys}\n"
            yield "plan", write("plan.yaml", experiment)

    for command in commands("0.5"):
        cli(*command).failed(2, "fraction", "write 50, or 0.5%")
    assert [entry.measured for entry in ledger.entries()] == [None, None]
    for command in commands("0.5%"):
        assert cli(*command).status == 0
    assert [entry.measured for entry in ledger.entries()] == [78, 0.5]


def test_the_api_refuses_a_fraction_and_takes_a_percent_sign(serving):
    commit(EASY)
    client = serving()

    def answers(score):
        question = {"description": EASY, "models": ["phi-4"], "known": {"GPT-4o": 78, "phi-4": score}}
        yield client.post("/v1/forecasts", json=question)
        yield client.post("/v1/plans", json={"experiments": [question | {"name": "fruit"}]})
        yield client.post(f"/v1/ledger/{ledger.entries()[0].id}/settle", json={"score": score})

    for answer in answers(0.5):
        assert answer.status_code == 422
        assert "write 50, or 0.5%" in answer.json()["error"]["message"]
    forecast, plan, entry = (answer.json() for answer in answers("0.5%"))
    assert forecast["forecasts"][0]["score"] == plan["experiments"][0]["forecasts"][0]["score"] == 0.5
    assert entry["measured"] == 0.5


def test_python_refuses_a_fraction_and_takes_a_percent_sign():
    with pytest.raises(precog.InputError, match="write 50"):
        precog.forecast(EASY, ["phi-4"], known={"GPT-4o": 78, "phi-4": 0.5})
    with pytest.raises(precog.InputError, match="write 50"):
        precog.plan(plan_of(EASY, known={"phi-4": 0.5}))
    for written, score in (("0.5%", 0.5), (0, 0)):
        assert precog.forecast(EASY, ["phi-4"], known={"phi-4": written}).forecasts[0].score == score


def test_an_evaluation_scores_no_forecast_against_a_fraction(cli, write):
    def evaluate(*scores):
        models = ["GPT-4o", "phi-4", "Qwen3-8B"]
        rows = [{"description": EASY, "model": m, "score": score} for m, score in zip(models, scores, strict=True)]
        return cli("evaluate", write("rows.jsonl", rows), "--forecaster", "mean", "--json")

    evaluate(0.91, 0.78, 0).failed(2, "fraction")
    assert evaluate(0.91, 78, 64).json["results"][0]["n"] == 2
    assert evaluate("0.91%", 78, 64).json["results"][0]["n"] == 3
    assert evaluate(0.9, 3, 12).json["results"][0]["n"] == 3


def test_an_entry_from_before_commitments_were_kept_yields_to_a_new_design(cli, home):
    shutil.copytree(ROOT / "tests" / "stored" / "store-3-open", home)
    commit(EASY, name="sums")
    (entry,) = cli("ledger", "settle", "sums", "GPT-4o=93", "--json").json["entries"]
    assert entry["description"] == EASY


def test_a_result_may_be_so_many_right_of_so_many(cli, write, serving):
    def standing():
        (entry,) = ledger.entries()
        return entry.measured, entry.items

    commit(EASY)
    cli("ledger", "settle", "fruit", "GPT-4o=6/8")
    assert standing() == (75, 8)
    cli("ledger", "settle", write("results.csv", "experiment,model,score\nfruit,GPT-4o,9 of 10\n"))
    assert standing() == (90, 10)
    serving().post(f"/v1/ledger/{ledger.entries()[0].id}/settle", json={"score": "1/200"})
    assert standing() == (0.5, 200)
    cli("ledger", "settle", "fruit", "GPT-4o=9/8").failed(2, "K right of N")
    cli("ledger", "settle", "fruit", "GPT-4o=6/8", "--items", 200).failed(2, "6/8", "200")


def test_a_client_replaces_only_the_result_that_it_has_seen(serving):
    commit(EASY)
    api = serving()
    path = f"/v1/ledger/{ledger.entries()[0].id}"

    def settle(score, replaces):
        return api.post(f"{path}/settle", json={"score": score, "replaces": replaces}).status_code

    assert [settle(5.8, "nothing"), settle(60, "nothing"), settle(60, 7), settle(58, 5.8)] == [200, 409, 409, 200]
    assert [result["measured"] for result in api.get(path).json()["results"]] == [5.8, 58]
