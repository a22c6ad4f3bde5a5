import json
import random
import sqlite3
import time
from contextlib import closing

import pytest
from support.server import asked, completion, error, number_in, sums, truthful, verdict
from support.simulated import at_least, study_of

from precog.judging.config.gates import AuditPlan
from precog.judging.reliability.audit import audit_judges

PROBES = 9


def obedient(judge=truthful):
    """It also answers the probes of its parameters as a server should."""

    def script(body):
        if "novel" not in asked(body):
            return judge(body)
        return completion(f"Story {body.get('seed') if body.get('temperature') else 0}", "length")

    return script


@pytest.fixture
def audit(cli, sweep, server, write):
    server.script = obedient()

    def call(*flags, gates=None, plan=None, **keys):
        path = write(
            "gates.yaml", {"items": 10, "repeats": 2, "gates": gates or {"verdict_agreement": 0.95}} | (plan or {})
        )
        outcome = cli("judge", "audit", sweep(**keys), "--gates", path, "--json", *flags)
        outcome.judge = json.loads(outcome.out).get("judges", [None])[0] if outcome.out else None
        return outcome

    return call


def agreement(judge, measure="verdict_agreement"):
    return {row["condition"]: row["value"] for row in judge["agreements"] if row["measure"] == measure}


@pytest.mark.parametrize("runs", [2, pytest.param(20, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("idle", "loaded", "passes"), [(0.005, 0.005, True), (0.08, 0.08, False), (0, 0.08, False)])
def test_noise_is_found_and_a_steady_judge_passes(write, monkeypatch, idle, loaded, passes, runs):
    # The simulated pass rates take most of an audit's time, and play no part in whether it passes.
    monkeypatch.setattr("precog.judging.reliability.agreement._SIMULATIONS", 1)
    plan = AuditPlan(items=30, gates={"verdict_agreement": 0.95})
    right = 0
    for seed in range(runs):
        chance = random.Random(seed).random

        def script(request, batch, chance=chance):
            errs = chance() < (idle if batch == 1 else loaded)
            return verdict(("100." in request.messages[-1].content) != errs)

        with study_of(write, sums(60), script, seed) as (study, agents):
            right += audit_judges(study, agents, plan, fresh=False).passed == passes
    assert right >= at_least(0.9, runs)


def test_gates_are_in_the_ledger_before_the_first_call(audit, cli, server, home):
    def script(body):
        with closing(sqlite3.connect(home / "store.sqlite")) as store:
            seen.append(
                store.execute("SELECT (SELECT count(*) FROM audits), total(calls) FROM audit_attempts").fetchone()
            )
        return obedient()(body)

    seen = []
    server.script = script
    assert audit("--dry-run").json["calls"] == 40 + PROBES
    assert cli("ledger", "--json").json["audits"] == []
    judge = audit().judge
    assert seen[0] == (1, 1)
    assert len(seen) == 40 + PROBES
    assert cli("ledger", "--json").json["audits"][0]["gates_hash"] == judge["audit"]["gates_hash"]
    assert judge["audit"]["gates_hash"][:16] in cli("ledger").out
    with closing(sqlite3.connect(home / "store.sqlite")) as store, pytest.raises(sqlite3.IntegrityError):
        store.execute("DELETE FROM audit_calls")


def test_repeats_bypass_the_cache_and_idle_means_alone(audit, judged, server):
    def slow(body):
        time.sleep(0.02)
        crowds.append(server.in_flight)
        return truthful(body)

    judged()
    crowds = []
    server.script = obedient(slow)
    judge = audit().judge
    assert len(crowds) == 40
    assert max(crowds[:10]) == 1
    assert max(crowds[10:20]) > 1
    assert agreement(judge) == {"idle": 1, "under load": 1}
    assert judge["noise"]["floor"] == 0
    assert [check["number"] for check in judge["checklist"]] == [*range(1, 25)]
    assert "later day unmeasured" in judge["checklist"][7]["answer"]


def test_a_later_day_replays_the_same_bytes_and_a_failed_gate_is_status_1(audit, server, monkeypatch, tmp_path):
    assert audit().status == 0
    assert audit().json["new_calls"] == 0
    first = server.bodies[:10]
    server.bodies = []
    monkeypatch.setattr("precog.core.storage.ledger.now", lambda: "2099-01-01T00:00:00+00:00")
    server.script = lambda body: "Correct"
    outcome = audit("--report", tmp_path / "audit.html", "--log", tmp_path / "calls.jsonl")
    assert json.dumps(server.bodies) == json.dumps(first)
    assert outcome.status == 1
    assert "failed verdict_agreement" in outcome.err
    assert agreement(outcome.judge)["later day"] == 0.5
    assert outcome.judge["gates"][0]["condition"] == "later day"
    assert "2099-01-01" in (tmp_path / "audit.html").read_text()
    assert len((tmp_path / "calls.jsonl").read_text().splitlines()) == 50 + PROBES


def test_other_gates_or_a_fresh_start_are_new_attempts_and_are_disclosed(audit, server):
    audit()
    assert len(audit("--fresh").judge["earlier"]) == 1
    outcome = audit(gates={"verdict_agreement": "80%"})
    assert len(server.bodies) == 3 * (40 + PROBES)
    assert "2 other audits" in outcome.err


def test_the_cap_counts_retries_and_holds_across_runs(audit, server):
    audit(plan={"max_calls": 20}).failed(2, "needs 49")
    server.script = lambda body: error(500) if len(server.bodies) % 2 else obedient()(body)
    audit("--max-calls", 30, plan={"max_calls": 60}).failed(1, "--max-calls")
    for _ in range(2):
        audit(plan={"max_calls": 60}).failed(1, "cap of 60")
        assert len(server.bodies) == 60


def test_a_stopped_audit_makes_only_the_missing_calls(audit, server):
    audit("--max-calls", 15).failed(1, "goes on")
    assert audit().json["new_calls"] == 25 + PROBES
    assert len(server.bodies) == 40 + PROBES


def test_identity_and_parameters(audit, server):
    honours = {"honours": ["seed", "temperature", "token_cap"], "identity": "L1"}
    outcome = audit(gates=honours, judge={"engine": server.engine("gpt-4o-2024-08-06")})
    assert outcome.status == 0
    assert outcome.judge["identity"]["fingerprint"] == "absent"

    def careless(body):
        if "seed" in body:
            return error(400, "seed is not supported")
        text = "Always the same story" if "novel" in asked(body) else truthful(body)
        reply = completion(text, usage={"prompt_tokens": 9, "completion_tokens": 400})
        return reply | {"model": f"model-{len(server.bodies) % 2}", "system_fingerprint": str(len(server.bodies) % 3)}

    server.script = careless
    outcome = audit(gates=honours)
    identity = outcome.judge["identity"]
    assert identity["parameters"] == {"seed": "refused", "temperature": "ignored", "token_cap": "ignored"}
    assert (identity["level"], identity["fingerprint"], len(identity["returned"])) == ("L0", "changing", 2)
    assert outcome.status == 1
    assert not any(gate["reachable"] for gate in outcome.judge["gates"])


def test_near_ties_put_an_exact_ranking_out_of_reach_though_the_winner_holds(audit, server):
    chance = random.Random(0)

    def script(body):
        place = number_in(body) % 10
        return str(95 if place == 0 else round(20 + place + chance.gauss(0, 3)))

    server.script = obedient(script)
    items = [item | {"group": n // 10, "label": None} for n, item in enumerate(sums(30))]
    gates = {"identical_ranking": 0.99, "winner_agreement": 0.95, "score_agreement": 0.8, "resolves": 1}
    rubric = {"rubric": {"scale": [0, 100], "dimensions": ["worth"]}}
    judge = audit(gates=gates, plan={"items": 30, "repeats": 3, "band": 10}, items=items, dataset=rubric).judge
    by_name = {gate["gate"]: gate for gate in judge["gates"]}
    assert by_name["winner_agreement"]["passed"]
    assert by_name["score_agreement"]["passed"]
    assert not by_name["identical_ranking"]["passed"]
    assert not by_name["identical_ranking"]["reachable"]
    noise = judge["noise"]
    assert noise["floor"] == pytest.approx(3 * 0.9**0.5, rel=0.2)
    assert noise["below_resolution"] > 0.7
    assert noise["score_gap"] == pytest.approx(3.96 * noise["floor"] / 30**0.5, rel=0.01)
    assert by_name["resolves"]["repeats_needed"] == noise["repeats_needed"] > 1
    assert 0.1 < agreement(judge, "rank_correlation")["idle"] < 0.9


def test_repeats_can_bring_a_gate_within_reach(audit, server):
    chance = random.Random(0).random
    server.script = obedient(lambda body: verdict((number_in(body) % 2 == 0) != (chance() < 0.08)))
    (gate,) = audit(plan={"items": 40, "repeats": 5}, items=sums(40), judge={"concurrency": 1}).judge["gates"]
    assert not gate["passed"]
    assert gate["reachable"]
    assert gate["repeats_needed"] > 1
    assert gate["pass_rate"] < 0.1


def test_a_judge_that_gives_no_verdict_is_not_stable(audit, server):
    server.script = lambda body: "Hm"
    outcome = audit()
    assert outcome.status == 1
    assert outcome.judge["readable"] == 0
    assert outcome.judge["noise"]["floor"] is None


def test_a_log_with_repeats(audit, write):
    rows = [
        {"id": f"sum-{n}", "verdict": n % 2 == 0 or (n == 1 and again)} for again in (False, True) for n in range(10)
    ]
    assert agreement(audit(judges=[f"recorded:{write('log.jsonl', rows)}"]).judge) == {"recorded": 0.9}
    audit(judges=[f"recorded:{write('once.jsonl', rows[:10])}"]).failed(2, "no repeats")


@pytest.mark.parametrize(
    ("gates", "words"),
    [({"verdict_agrement": 1}, "did you mean"), ({"readable": 95}, "readable"), ({"score_agreement": 0.9}, "has none")],
)
def test_bad_gates_stop_it_before_any_call(audit, server, gates, words):
    audit(gates=gates).failed(2, words)
    assert not server.bodies


def test_the_starter_runs(cli, sweep, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.script = obedient()
    cli("judge", "audit", sweep()).failed(2, "precog init gates")
    cli("init", "gates")
    outcome = cli("judge", "audit", sweep())
    assert outcome.status == 0
    assert "passed" in outcome.out
    assert "Noise floor" in outcome.out


def test_a_fixed_seed_does_not_hide_the_noise_of_a_sampled_judge(audit, server):
    server.script = obedient(lambda body: verdict(random.Random(body["seed"]).random() < 0.5))
    judge = audit(budgets=[{"tokens": 10, "temperature": 1}]).judge
    assert not judge["passed"]
    assert judge["noise"]["floor"] > 30


def test_a_judge_does_not_pass_on_the_few_prompts_that_it_can_take(audit, server):
    complaint = error(400, "maximum context length exceeded")
    server.script = obedient(lambda body: complaint if number_in(body) < 6 else truthful(body))
    judge = audit().judge
    assert (judge["passed"], judge["readable"], agreement(judge)["idle"]) == (False, 0.4, 0.4)
