import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from support.commands import LAW, started
from support.server import forecast_lines

import precog
from precog.api.guard import Access

MODELS = ["Qwen3-8B", "GPT-4o"]
QUESTION = {"description": LAW, "models": MODELS}
PLAN = {"experiments": [{"name": "law", "items": 300, "goal": "separate", **QUESTION}]}


@pytest.fixture
def api(serving):
    return serving()


def refused(response, status, *words):
    assert response.status_code == status
    assert list(response.json()) == ["error"]
    error = response.json()["error"]
    assert error["status"] == status, error
    assert all(word in error["message"] for word in words), error


def test_the_command_the_api_and_python_agree(api, cli, law, write):
    served = api.post("/v1/forecasts", json=QUESTION | {"pilot": {"GPT-4o": "31/50"}, "shots": 5}).json()
    flags = [*(f"--model={model}" for model in MODELS), "--pilot", "GPT-4o=31/50", "--shots", 5, "--json"]
    assert served == cli("forecast", law, *flags).json
    assert served == precog.forecast(LAW, MODELS, pilot={"GPT-4o": (31, 50)}, shots=5).model_dump(mode="json")
    planned = api.post("/v1/plans", json=PLAN).json()
    assert planned == cli("plan", write("plan.yaml", PLAN), "--json").json == precog.plan(PLAN).model_dump(mode="json")


def test_a_batch_goes_on_past_a_bad_row(api, cli, write):
    rows = [{"id": "007", "description": LAW, "model": "GPT-4o"}, {"id": 2, "description": LAW}]
    good, bad = api.post("/v1/forecasts/batch", json=rows).json()["forecasts"]
    assert good["score"] == cli("forecast", "--batch", write("rows.jsonl", rows), "--json").lines[0]["score"]
    assert (good["id"], bad["id"]) == ("007", 2)
    assert "model" in bad["error"]


def test_models_and_precedents(api):
    assert api.get("/v1/models", params={"query": "gpt4o", "limit": 2}).json()["models"][0]["name"] == "GPT-4o"
    found = api.post("/v1/precedents", json=QUESTION | {"count": 5}).json()["precedents"]
    assert len(found) == 5
    assert found[:3] == api.post("/v1/forecasts", json=QUESTION).json()["precedents"]


def test_commit_settle_and_read_the_records(api, cli, judged):
    judged()
    api.post("/v1/plans?commit=true", json=PLAN)
    cell, first, _ = api.get("/v1/ledger").json()["entries"]
    assert api.post(f"/v1/ledger/{first['id']}/settle", json={"score": 40, "items": 300}).json()["measured"] == 40
    assert api.get("/v1/ledger").json() == cli("ledger", "--json").json
    assert api.get("/v1/ledger?limit=1&offset=1").json()["entries"][0]["measured"] == 40
    assert api.get("/v1/sweeps").json()["cells"][0]["accuracy"] == 100
    assert api.get("/v1/streams").json()["papers"] == []
    refused(api.post(f"/v1/ledger/{cell['id']}/settle", json={"score": 10}), 422, "the run that made it")
    refused(api.post("/v1/ledger/nothing/settle", json={"score": 10}), 404, "nothing")


def test_every_example_of_the_schema_works(api):
    sent = 0
    for path, methods in api.get("/openapi.json").json()["paths"].items():
        body = methods.get("post", {}).get("requestBody", {"content": {}})["content"].get("application/json", {})
        for example in body.get("examples", {}).values() if "{id}" not in path else ():
            assert api.post(path, json=example["value"]).status_code == 200
            sent += 1
    assert sent >= 6


def test_bad_input_has_one_shape(api):
    def post(content, **headers):
        return api.post("/v1/forecasts", content=content, headers={"Content-Type": "application/json"} | headers)

    refused(post("{}"), 422, "description", "empty")
    refused(post(json.dumps({"description": " "})), 422, "empty")
    refused(post(json.dumps(QUESTION | {"known": {"GPT-4o": 150}})), 422, "known")
    refused(post(json.dumps(QUESTION | {"forecaster": "best"})), 422, "unknown forecaster")
    refused(post('{"description": "a", "shots": NaN}'), 422, "not valid JSON")
    refused(post("[" * 100_000), 422, "nested")
    refused(post(b"\xff\xfe\xfa"), 422, "not valid JSON")
    refused(post(json.dumps(QUESTION), **{"Content-Type": "text/plain"}), 422, "Content-Type")
    refused(post(json.dumps({"description": "x" * 2**20})), 413, "1,048,576")
    refused(post(b"x" * 2**16 for _ in range(17)), 413)
    refused(api.get("/v1/models?limit=0"), 422, "limit")
    refused(api.get("/v1/forecasts"), 405)
    refused(api.get("/v2"), 404, "nothing at")
    refused(api.get("/page/app.py"), 404, "no file")
    refused(api.get("/page/state/%2E%2E/main.js"), 404, "no file")


def test_a_request_names_no_file_and_no_address(api, server, write):
    refused(api.post("/v1/forecasts", json=QUESTION | {"llm": server.engine()}), 422, "unknown key")
    refused(api.post("/v1/forecasts", json=QUESTION | {"forecaster": "llm"}), 422, "--llm")
    refused(api.post("/v1/plans", json={"judges": [server.engine()], "datasets": ["items.jsonl"]}), 422, "unknown key")
    refused(api.post("/v1/plans", json=str(write("plan.yaml", PLAN))), 422)
    named = api.post("/v1/forecasts", json={"description": str(write("law.txt", LAW))}).json()
    assert "Korean" not in named["read_as"]["summary"]
    assert not server.bodies


def test_foreign_hosts_and_origins_are_refused(api):
    own = str(api.base_url).rstrip("/")
    refused(api.get("/healthz", headers={"Host": "elsewhere.example"}), 403, "--allow-host")
    for origin in ("http://elsewhere.example", "null", "http://127.0.0.1:1"):
        refused(api.post("/v1/forecasts", json=QUESTION, headers={"Origin": origin}), 403, "origin")
    assert api.get("/v1/ledger", headers={"Origin": own}).status_code == 200
    assert "default-src 'self'" in api.get("/").headers["Content-Security-Policy"]


def test_any_address_but_loopback_needs_a_token(cli, serving, monkeypatch):
    monkeypatch.delenv("PRECOG_TOKEN", raising=False)
    monkeypatch.setattr("precog.api.server.listen", lambda *arguments: pytest.fail("it must refuse first"))
    cli("serve", "--host", "0.0.0.0").failed(2, "PRECOG_TOKEN")
    cli("serve", "--allow-host", "precog.example").failed(2, "PRECOG_TOKEN")


def test_a_token_guards_the_api_but_not_the_page(serving):
    api = serving(Access("sesame"))
    refused(api.get("/v1/ledger"), 401)
    refused(api.get("/v1/ledger", headers={"Authorization": "Bearer barley"}), 401)
    assert api.get("/v1/ledger", headers={"Authorization": "Bearer sesame"}).status_code == 200
    assert api.get("/healthz").status_code == api.get("/").status_code == 200


def test_slow_work_blocks_nothing_else_and_overload_is_503(api, monkeypatch):
    entered = threading.Event()
    released = threading.Event()

    def slow(plan, commit):
        entered.set()
        released.wait(60)
        return precog.plan(PLAN)

    monkeypatch.setattr("precog.api.routes.forecasts.advise", slow)
    monkeypatch.setattr("precog.api.lanes.MOST_WAITING", 1)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.post, "/v1/plans", json=PLAN)
        try:
            assert entered.wait(60)
            assert api.get("/healthz").json() == {"status": "ok"}
            assert api.post("/v1/forecasts", json=QUESTION).status_code == 200
            refused(crowded := api.post("/v1/plans", json=PLAN), 503)
            assert int(crowded.headers["Retry-After"]) > 0
        finally:
            released.set()
        assert waiting.result().status_code == 200


def test_a_damaged_store_is_named(api, write):
    write("home/store.sqlite", "no database" * 100)
    refused(api.get("/v1/ledger"), 500, "damaged")


def test_the_command_serves_with_an_engine_and_stops_on_ctrl_c(server, cli):
    server.script = lambda body: forecast_lines(33, 20, 45)
    with started("serve", "--port", 0, "--llm", server.engine(), "--json") as process:
        try:
            address = json.loads(process.stdout.readline())["address"]
            answer = httpx.post(
                f"{address}/v1/forecasts", json=QUESTION | {"forecaster": "llm"}, trust_env=False, timeout=120
            )
            assert address.startswith("http://127.0.0.1:")
            assert answer.json()["forecasts"][0]["score"] == 33
            cli("serve", "--port", address.rpartition(":")[2]).failed(1, "--port")
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=30)[1]
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("phases", "examples"), [("fuzzing", 2), pytest.param("examples,fuzzing,coverage", 60, marks=pytest.mark.slow)]
)
def test_schemathesis_finds_no_server_error(api, tmp_path, phases, examples):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        str(api.base_url.join("/openapi.json")),
        "--checks",
        checks,
    ]
    options = ["--max-examples", str(examples), "--seed", "0", "--phases", phases, "--suppress-health-check", "all"]
    done = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:]
