"""The routes that the page is drawn from."""

import httpx
import pytest
from support import paper_samples
from support.commands import LAW

import precog
from precog.core.storage import ledger
from precog.forecasting.description.overrides import KEYS

MODELS = ["Qwen3-8B", "GPT-4o"]
KNOWN = {"known": {"GPT-4o": 61.5}}
PDF = {"Content-Type": "application/pdf"}


@pytest.fixture
def api(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
        yield client


@pytest.fixture
def compared(api):
    def call(*designs, commit=False):
        named = zip("AB", designs, strict=False)
        body = {"designs": [{"name": name, "description": LAW, "models": MODELS} | keys for name, keys in named]}
        response = api.post("/v1/comparisons", params={"commit": commit}, json=body)
        assert response.status_code == 200, response.text
        return response.json()["designs"]

    return call


def test_one_design_is_advised_on_and_committed_as_a_plan_is(compared):
    keys = {"pilot": {"GPT-4o": "31/50"}, "items": 300, "goal": "separate"}
    (design,) = compared(keys, commit=True)
    plan = precog.plan({"experiments": [{"name": "A", "description": LAW, "models": MODELS} | keys]}, commit=True)
    assert plan.experiments[0].model_dump(mode="json").items() <= design.items()
    assert design["before"] == precog.forecast(LAW, MODELS).model_dump(mode="json")["forecasts"]


def test_scores_on_either_design_inform_the_other_as_vary_does(compared):
    changed = {"overrides": {"options": 20}}
    varied = precog.forecast(LAW, MODELS, **KNOWN, vary={"options": [5, 20]}).model_dump(mode="json")
    measured, informed = compared(KNOWN, changed)
    assert informed["forecasts"] == varied["variations"][1]["forecasts"] == compared(changed, KNOWN)[0]["forecasts"]
    assert (measured["informed_by"], informed["informed_by"]) == (None, "A")
    for explanation, forecast in zip(informed["explanations"], informed["forecasts"], strict=True):
        total = explanation["start"] + sum(reason["points"] for reason in explanation["reasons"])
        assert total == pytest.approx(forecast["score"], abs=0.2)


def test_a_score_never_pins_another_wording_and_is_not_committed_as_its_own(compared):
    reworded = {"description": f"{LAW} The questions were checked twice."}
    _, informed = compared(KNOWN, reworded, commit=True)
    forecast = informed["forecasts"][1]
    assert forecast["basis"] == "evidence"
    assert forecast["high"] - forecast["low"] > 5
    entry = ledger.find(informed["entries"][1])
    assert (entry.details["known"], entry.rerun) == ({}, False)
    assert entry.details["informed_by"] == {"description": LAW.strip(), "overrides": {}, "pilot": {}, **KNOWN}
    assert entry.id not in compared({}, reworded, commit=True)[1]["entries"]


@pytest.mark.parametrize(
    "other", [{"description": "Write Python functions from docstrings. We report pass@1."}, {"like": "GSM8K"}]
)
def test_scores_do_not_inform_another_task(compared, other):
    _, design = compared(KNOWN, other)
    assert (design["informed_by"], design["forecasts"]) == (None, compared(other)[0]["forecasts"])
    assert "don't inform" in design["warnings"][0]


def test_a_forecast_that_is_far_from_its_precedents_is_explained(compared):
    quiz = {"description": "A multiple-choice quiz on pharmacology, with four options.", "models": ["GPT-4o"]}
    designs = compared(quiz | {"pilot": {"GPT-4o": "1/200"}}, quiz | {"overrides": {"options": 50}})
    for design in designs:
        assert "below" in design["departure"]
        assert "your own scores" in design["departure"]


def test_every_listed_benchmark_fact_and_choice_can_be_asked_for(api):
    listed = api.get("/v1/benchmarks", params={"query": "gpqa", "limit": 3}).json()["benchmarks"]
    assert len(listed) == 3
    for benchmark in listed:
        assert precog.forecast(benchmark=benchmark["name"]).benchmarks[0].name == benchmark["name"]
    facts = api.get("/v1/capabilities").json()["facts"]
    assert tuple(fact["key"] for fact in facts) == KEYS
    choices = {fact["key"]: fact["choices"] for fact in facts if fact["choices"]}
    assert len(precog.forecast(LAW, "GPT-4o", vary=choices).variations) == sum(map(len, choices.values()))


def test_a_pdf_is_read_as_the_command_reads_it_under_a_limit_of_its_own(api, cli, write, monkeypatch):
    pytest.importorskip("pypdfium2")
    content = paper_samples.pdf() + b"\n%" + b"x" * 2**20
    found = api.post("/v1/descriptions", content=content, headers=PDF).json()
    by_command = cli("forecast", write("paper.pdf", content), "--json").json
    assert api.post("/v1/forecasts", json={"description": found["description"]}).json() == by_command

    damaged = api.post("/v1/descriptions", content=b"%PDF-1.4 and no more", headers=PDF)
    assert damaged.status_code == 422
    assert damaged.json()["error"]["message"].startswith("the PDF")
    monkeypatch.setattr("precog.api.bodies.MOST_PDF_BYTES", 100)
    assert api.post("/v1/descriptions", content=content[:101], headers=PDF).status_code == 413
