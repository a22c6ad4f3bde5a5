"""Nothing lost, nothing paid twice."""

import json
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing

import pytest
from support.server import Server, error, number_in, sums, truthful, verdict


def errs_on_a_fifth(body):
    return verdict((number_in(body) % 2 == 0) != (number_in(body) % 5 == 0))


def started(path, **options):
    command = [sys.executable, "-m", "precog", "judge", "run", path, "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def test_a_finished_sweep_makes_no_call_and_says_the_same(cli, server, sweep):
    path = sweep(strategies=["single", "debate"], budgets=[10, 99])
    first = cli("judge", "run", path, "--json").json
    calls = len(server.bodies)
    assert cli("judge", "run", path, "--json").json == first | {"new_calls": 0}
    assert len(server.bodies) == calls


@pytest.mark.parametrize(
    ("change", "calls"),
    [
        ({"budgets": [11]}, 2),
        ({"budgets": [{"tokens": 10, "temperature": 0.5}]}, 2),
        ({"budgets": [{"tokens": 10, "thinking": True}]}, 2),
        ({"dataset": {"shots": 0}}, 2),
        ({"judge": {"revision": "2"}}, 2),
        ({"judge": {"options": {"reasoning_effort": "low"}}}, 2),
        ({"items": sums(2, response="Other.")}, 2),
        ({"judge": {"name": "new", "concurrency": 2, "timeout": 9, "input_price": 1}}, 0),
        ({"items": sums(2, label=True)[::-1]}, 0),
    ],
)
def test_only_what_could_change_a_reply_is_paid_for_again(server, judged, change, calls):
    judged(sums(2))
    judged(**{"items": sums(2)} | change)
    assert len(server.bodies) == 2 + calls


def test_after_a_kill(cli, server, sweep):
    reached = threading.Event()
    released = threading.Event()

    def script(body):
        if len(server.bodies) > 60:
            reached.set()
            released.wait(60)
        return errs_on_a_fifth(body)

    server.script = script
    path = sweep(sums(100), judge={"concurrency": 4})
    with started(path) as process:
        assert reached.wait(60)
        process.kill()
    released.set()
    (committed,) = cli("ledger", "--json").json["entries"]
    (cell,) = cli("judge", "run", path, "--json").json["cells"]
    assert (cell["n"], cell["accuracy"], cell["forecast"], committed["measured"]) == (100, 80, committed["score"], None)
    assert len(server.bodies) <= 104


def test_after_a_full_disk(cli, server, sweep):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    server.script = errs_on_a_fifth
    path = sweep(sums(200), judge={"concurrency": 4})
    with started(path, preexec_fn=small_disk) as process:
        (line,) = process.communicate()[1].splitlines()
    assert process.returncode == 1
    assert "replies.sqlite" in line
    assert "disk" in line
    assert len(server.bodies) > 10
    assert cli("judge", "run", path, "--json").json["cells"][0]["accuracy"] == 80
    assert len(server.bodies) <= 204


def test_a_dead_server_spares_the_other_judges(cli, server, sweep):
    dead = Server()
    dead.stop()
    path = sweep(judges=[dead.engine("gpt-4"), server.engine()], budgets=[10, 99])
    outcome = cli("judge", "run", path, "--json")
    assert outcome.status == 1
    assert "cannot reach" in outcome.err
    assert [cell["accuracy"] for cell in json.loads(outcome.out)["cells"]] == [None, None, 100, 100]
    revived = Server(dead.server_port)
    try:
        assert [cell["accuracy"] for cell in cli("judge", "run", path, "--json").json["cells"]] == [100] * 4
    finally:
        revived.stop()
    assert len(server.bodies) == len(revived.bodies) == 20


def test_a_judge_that_cannot_load_spares_the_others(cli, server, sweep, write):
    broken = write("broken/config.json", "{}").parent
    outcome = cli("judge", "run", sweep(judges=[f"hf:{broken}", server.engine()]), "--json")
    failed, fine = json.loads(outcome.out)["cells"]
    assert (outcome.status, fine["accuracy"]) == (1, 100)
    assert failed["error"]
    assert (broken / "config.json").exists()


def test_failed_calls_are_tried_again(cli, server, sweep):
    server.script = lambda body: error(500) if number_in(body) < 3 else truthful(body)
    path = sweep()
    assert cli("judge", "run", path).status == 1
    assert cli("ledger", "--json").json["settled"] == 0
    server.script = truthful
    assert cli("judge", "run", path, "--json").json["new_calls"] == 3
    assert cli("ledger", "--json").json["settled"] == 1


def test_max_calls_is_a_hard_cap_that_counts_retries(cli, server, sweep):
    server.script = lambda body: error(503) if len(server.bodies) == 1 else truthful(body)
    path = sweep(sums(40))
    outcome = cli("judge", "run", path, "--max-calls", 25)
    assert (outcome.status, len(server.bodies)) == (1, 25)
    assert "--max-calls" in outcome.err
    assert cli("judge", "run", path, "--max-calls", 16, "--json").json["cells"][0]["scored"] == 40
    assert sorted(Counter(map(number_in, server.bodies)).values()) == [1] * 39 + [2]


def test_two_runs_at_once(cli, server, sweep, home):
    server.script = lambda body: verdict(len(server.bodies) % 3)
    path = sweep(sums(75), budgets=[10, 99])
    one, other = (json.loads(process.communicate()[0])["cells"] for process in [started(path), started(path)])
    assert one == other
    assert cli("ledger", "--json").json["settled"] == 2
    with closing(sqlite3.connect(home / "replies.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("SELECT count(*) FROM replies").fetchone() == (150,)


def test_a_damaged_cache_is_named_and_left_alone(cli, sweep, write):
    damaged = write("home/replies.sqlite", "not a database " * 100)
    cli("judge", "run", sweep()).failed(1, "replies.sqlite", "damaged")
    assert damaged.read_text() == "not a database " * 100
