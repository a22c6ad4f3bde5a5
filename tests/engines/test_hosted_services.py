"""Scripted servers that behave as hosted services do: they think unasked, filter inputs and refuse parameters."""

import json

import pytest
from support.server import completion, error, number_in, sums, truthful

from precog.engines.calls.cache import ReplyCache, key_of
from precog.engines.calls.caller import Caller
from precog.engines.protocol import Message, Reply, Request
from precog.engines.spec import EngineSpec

THOUGHT_TOKENS = 2000
QUESTION = (Message("user", "What is 2 plus 100?"),)
BLANKS = [
    completion("", "length"),
    completion(None, "length", reasoning="First I add"),
    completion("<think>First I add", "length"),
    {"choices": [{"finish_reason": "length"}]},
    error(400, "Could not finish the message because max_tokens or model output limit was reached."),
]


def thinker(switch=None, blank=BLANKS[0], refusal=None):
    """A model that thinks unless its effort is `switch`. Given a `refusal`, it takes no effort of `none`."""

    def script(body):
        if refusal and body.get("reasoning_effort") == "none":
            return refusal
        is_off = switch is not None and body.get("reasoning_effort") == switch
        return truthful(body) if is_off or body["max_tokens"] > THOUGHT_TOKENS else blank

    return script


def ask(server, *requests):
    with Caller() as caller:
        replies = caller.ask(EngineSpec(engine=server.engine(), concurrency=1), requests)
        return replies, caller.warnings


@pytest.mark.parametrize("blank", BLANKS)
def test_thinking_is_found_in_the_reply_and_switched_off(cli, server, sweep, blank):
    server.script = thinker("none", blank)
    for new_calls in (11, 0):
        result = cli("judge", "run", sweep(judge={"concurrency": 1}), "--json").json
        assert result["cells"][0]["accuracy"] == 100
        assert result["new_calls"] == new_calls
        assert any("thinking was turned off" in warning for warning in result["warnings"])
    assert {body["max_tokens"] for body in server.bodies} == {10}


@pytest.mark.parametrize(
    "refusal",
    [
        None,
        error(400, "reasoning_effort must be one of low, medium, high"),
        error(400, "Reasoning is mandatory here."),
        error(400, "Bad request"),
    ],
)
def test_a_model_that_cannot_stop_thinking_is_given_room(cli, server, sweep, refusal):
    server.script = thinker(refusal=refusal)
    result = cli("judge", "run", sweep(judge={"concurrency": 1}), "--json").json
    assert result["cells"][0]["accuracy"] == 100
    assert any("8,192 tokens" in warning for warning in result["warnings"])
    assert result["new_calls"] == len(server.bodies) <= 13


def test_remedies_count_against_the_cap_and_store_no_miss(cli, server, sweep, judged):
    server.script = thinker()
    assert cli("judge", "run", sweep(), "--max-calls", 2).status == 1
    assert len(server.bodies) == 2
    assert judged()[0]["accuracy"] == 100


def test_a_model_that_no_remedy_helps_is_not_asked_again(server, judged):
    server.script = lambda body: BLANKS[0]
    for _ in range(2):
        assert judged(judge={"concurrency": 1})[0]["statuses"] == {"cut off": 10}
    assert len(server.bodies) == 12


def test_a_stored_blank_is_asked_again_once(server):
    request = Request(QUESTION, 10)
    with Caller() as caller:
        key = key_of(caller.identity(EngineSpec(engine=server.engine())), request)
    cache = ReplyCache()
    cache.keep(key, Reply(finish="length"))
    cache.close()
    for _ in range(2):
        (reply,), _ = ask(server, request)
        assert reply.text == "Correct"
    assert len(server.bodies) == 1


def test_a_long_answer_gets_room_so_that_all_answers_are_thought_through(server):
    server.script = thinker("none")
    (reply,), (warning,) = ask(server, Request(QUESTION, 1024))
    assert reply.text == "Correct"
    assert "given room" in warning
    assert not any("reasoning_effort" in body for body in server.bodies)


@pytest.mark.parametrize(("text", "thinking"), [("First I add", False), ("<think>Hm.</think>It is", False), ("", True)])
def test_a_cut_off_answer_and_thinking_that_was_asked_for_are_not_retried(server, text, thinking):
    server.script = lambda body: completion(text, "length")
    (reply,), warnings = ask(server, Request(QUESTION, 100, thinking=thinking))
    assert reply.finish == "length"
    assert warnings == []
    assert len(server.bodies) == 1


def test_probabilities_are_read_after_the_thinking(server):
    tokens = [("Correct", {"Correct": 1}), ("? Let me see.", {}), ("Correct", {"Correct": 0.6, "Incorrect": 0.4})]
    server.script = lambda body: completion("Correct", tokens=tokens, reasoning="Correct? Let me see.")
    (reply,), _ = ask(server, Request(QUESTION, 10, labels=("Correct", "Incorrect")))
    assert reply.probabilities == {"Correct": 0.6, "Incorrect": 0.4}


def test_an_effort_is_requested_or_else_the_nearest_one(server):
    refusal = error(400, "reasoning_effort takes low, medium or high")
    server.script = lambda body: refusal if body["reasoning_effort"] == "xhigh" else "102"
    _, warnings = ask(server, *(Request(QUESTION, 99, thinking=True, effort=effort) for effort in ("low", "xhigh")))
    assert [body["reasoning_effort"] for body in server.bodies] == ["low", "xhigh", "high"]
    assert ["xhigh" in warning for warning in warnings] == [True]


@pytest.mark.parametrize("words", ["chat_template is not supported for this tokenizer", "Extra inputs are forbidden"])
def test_a_server_that_takes_no_template_settings(server, judged, words):
    server.script = lambda body: error(400, words) if "chat_template_kwargs" in body else truthful(body)
    (cell,) = judged()
    assert cell["accuracy"] == 100
    assert cell["dropped"] == ["chat_template_kwargs"]


@pytest.mark.parametrize(
    ("filtered", "place"),
    [
        (error(403, "This input was flagged by moderation"), 0),
        (error(403, "Blocked"), 2),
        ((200, {"error": {"code": 403, "message": "This input was flagged"}}, {}), 0),
        (completion(None, "content_filter"), 0),
        (completion("Incorrect. It", "content_filter"), 0),
    ],
)
def test_a_filtered_item_is_no_miss_stops_nothing_and_is_asked_again(cli, server, sweep, judged, filtered, place):
    server.script = lambda body: filtered if number_in(body) == place else truthful(body)
    (cell,) = json.loads(cli("judge", "run", sweep(judge={"concurrency": 1}), "--json").out)["cells"]
    assert cell["statuses"] == {"read": 9, "failed": 1}
    assert cell["accuracy"] == 100
    server.script = truthful
    assert judged()[0]["statuses"] == {"read": 10}
    assert len(server.bodies) == 11


def test_a_key_that_runs_out_stops_the_engine(cli, server, sweep):
    server.script = lambda body: error(403, "Key limit exceeded") if len(server.bodies) > 2 else truthful(body)
    assert "check the account" in cli("judge", "run", sweep(judge={"concurrency": 1})).err
    assert len(server.bodies) == 3


@pytest.mark.parametrize("status", [200, 400])
def test_a_providers_words_are_read_through_a_router(server, judged, status):
    raw = json.dumps({"error": {"message": "max_output_tokens is below the minimum; give a value >= 16, not 10"}})
    refusal = {"error": {"code": 400, "message": "The provider failed", "metadata": {"raw": raw}}}
    server.script = lambda body: (status, refusal, {}) if body["max_tokens"] < 16 else truthful(body)
    (cell,) = judged()
    assert cell["accuracy"] == 100
    assert cell["dropped"] == ["max_tokens=10"]
    assert server.bodies[-1]["max_tokens"] == 16


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_azure_deployment(server, judged, monkeypatch, ending):
    monkeypatch.setenv("LAB_KEY", "opensesame")
    engine = server.engine().replace("/v1", f"/openai/deployments/lab{ending}?api-version=2025-03-01")
    judged(sums(1), judge={"engine": engine, "api_key_env": "LAB_KEY"})
    assert server.targets == {("/openai/deployments/lab/chat/completions?api-version=2025-03-01", "opensesame")}


@pytest.mark.parametrize("query", ["key=opensesame", "team=a&api_key=opensesame", "access-token=opensesame&team=a"])
@pytest.mark.parametrize("from_environment", [False, True])
def test_a_key_in_an_address_reaches_only_the_server(
    cli, server, sweep, tmp_path, monkeypatch, query, from_environment
):
    engine = f"{server.engine()}?{query}"
    if from_environment:
        engine, address = engine.split("@")
        monkeypatch.setenv("OPENAI_BASE_URL", address)
    server.script = lambda body: error(400, "no luck with opensesame") if number_in(body) == 1 else truthful(body)
    path = sweep(judge={"engine": engine, "retries": 0})
    outcomes = [
        cli("judge", "run", path, "--dry-run"),
        cli("judge", "run", path, "--json"),
        cli("judge", "report", path, "-o", tmp_path / "page.html", "--export", tmp_path / "rows.csv"),
        cli("ledger", "--json"),
    ]
    assert server.targets == {(f"/v1/chat/completions?{query}", None)}
    assert "opensesame" not in str(outcomes)
    written = [file for file in tmp_path.rglob("*") if file.is_file() and file != path]
    assert [file for file in written if b"opensesame" in file.read_bytes()] == []


@pytest.mark.parametrize(
    "engine",
    [
        "openai:m@http://me:sesame@127.0.0.1/v1",
        "openai:m@http://sesame@127.0.0.1/v1",
        "openai:m@http://me:sesame/x@127.0.0.1/v1",
        "openai:m@me:sesame@127.0.0.1",
        "openai:m@127.0.0.1:1/v1?p=sesame",
        "opnai:m@http://127.0.0.1/v1?key=sesame",
        "hf:m@http://me:sesame@127.0.0.1/v1",
        "http://127.0.0.1/v1?key=sesame",
    ],
)
def test_a_wrong_address_is_refused_without_its_key(cli, sweep, engine):
    outcome = cli("judge", "run", sweep(judge={"engine": engine}), "--dry-run")
    outcome.failed(2, "judges entry 1")
    assert "sesame" not in outcome.err


def test_an_address_without_a_key_keeps_its_identity():
    address = "http://127.0.0.1:1/models/@lab/v1?api-version=1&tokenizer=fast&max_tokens=5"
    spec = EngineSpec(engine=f"openai:m@{address}")
    assert spec.identity() == {"kind": "openai", "model": "m", "address": address}
    assert spec.label == f"openai:m@{address}"


def test_an_address_with_a_key_names_a_judge_and_stays_hidden_in_the_wrong_place(cli, server, sweep):
    engine = f"{server.engine()}?key=opensesame"
    named = cli("judge", "run", sweep(judges=[engine], strategies=[{"judges": [engine]}]), "--json")
    assert named.json["cells"][0]["accuracy"] == 100
    misplaced = [
        cli("judge", "run", sweep(strategies=[{"judges": [engine]}])),
        cli("judge", "run", sweep(judge={"engine": [engine]})),
        cli("judge", "run", engine),
        cli("doctor", engine),
    ]
    assert [outcome.status for outcome in misplaced] == [2, 2, 2, 2]
    assert "opense" not in str([named, *misplaced])
