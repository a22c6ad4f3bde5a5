"""Each writing command is killed at random points and given a full disk. Run again, it leaves what a clean run does."""

import json
import random
import resource
import shutil
import signal
import sqlite3
import time
from contextlib import closing

import pytest
from support import lab
from support import paper_samples as samples
from support.cascades import tiers
from support.commands import LAW, started
from support.server import asked, completion, sums

from precog.cli.main import run

PLAN = {"experiments": [{"name": f"law {n}", "description": LAW, "models": ["GPT-4o", "Qwen3-8B"]} for n in range(4)]}
IMPORT = "corpus import lab.jsonl"
FIT = "fit --own-only"
COMMIT = "plan plan.yaml --commit"
JUDGE = "judge run sweep.yaml"
# The command, after those that it needs.
WRITERS = {
    "import": [IMPORT],
    "remove": [IMPORT, "corpus remove lab"],
    "add a paper": ["corpus add papers/2503.00001.tex"],
    "fit": [IMPORT, FIT],
    "index": ["index add documents.jsonl"],
    "plan": [COMMIT + " -o out/plan.json"],
    "settle": [COMMIT, "ledger settle measured.jsonl"],
    "to-corpus": [COMMIT, "ledger settle measured.jsonl", "ledger to-corpus"],
    "pilot": ["pilot law.txt items.jsonl --model ENGINE -o out/graded.csv"],
    "answer": ["judge answer items.jsonl --model ENGINE -o out/answers.csv"],
    "run": [JUDGE],
    "report": [JUDGE, "judge report sweep.yaml -o report.html --export out/judged.csv"],
    "cascade": ["judge cascade sweep.yaml -o out/cascade.json"],
    "audit": ["judge audit sweep.yaml --judge large"],
    "bias": ["judge bias sweep.yaml --judge large -n 30 --report out/bias.html"],
    "draw": ["judge correct sweep.yaml --draw 50 -o out/sample.csv"],
    "stream": [IMPORT, FIT, "stream --from papers --learn --report stream.html"],
    "init": ["init plan -o out/plan.yaml"],
}
QUICK = ("settle",)  # `test_resume.py` kills a sweep
# Calls that were under way are counted though they never came back.
_COUNTERS = {"audit_attempts", "stream_polls"}


@pytest.fixture
def place(tmp_path, write, server, monkeypatch):
    def script(body):
        if "novel" in asked(body) or "Think it" in asked(body):
            return completion("\\boxed{100}")
        return tiers(body)

    server.script = script
    judges = [{"engine": server.engine(name), "name": name, "input_price": len(name)} for name in ("small", "large")]
    files = {
        "lab.jsonl": lab.results(subjects=lab.SUBJECTS[:3]),
        "plan.yaml": PLAN,
        "law.txt": LAW,
        "items.jsonl": sums(100),
        "sweep.yaml": {"judges": judges, "datasets": ["items.jsonl"]},
        "gates.yaml": {"items": 20, "max_calls": 1000, "gates": {"readable": 0.9}},
        "measured.jsonl": [{"experiment": f"law {n}", "model": "GPT-4o", "score": 50 + n} for n in range(4)],
        "documents.jsonl": [
            {"id": n, "title": f"Note {n}", "abstract": LAW[n:], "published": "2025-01-01"} for n in range(60)
        ],
        "papers/2503.00001.tex": samples.latex(),
    }
    for name, content in files.items():
        write(name, content)
    monkeypatch.chdir(tmp_path)
    return lambda line: line.replace("ENGINE", server.engine("student")).split()


def state(home):
    """How many rows each table has, and the files that were written."""
    found = {path.name: path.read_bytes() for path in (home.parent / "out").glob("[!.]*")}
    if "plan.json" in found:
        found["plan.json"] = [plan["forecasts"] for plan in json.loads(found["plan.json"])["experiments"]]
    for path in home.glob("*.sqlite"):
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            counts = {
                name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables - _COUNTERS
            }
            found |= {name: count for name, count in counts.items() if count}
    return found | {"fit": (home / "forecaster.npz").exists()}


@pytest.mark.parametrize(
    "writer", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in WRITERS]
)
def test_nothing_is_lost_or_doubled(place, home, tmp_path, writer):
    *earlier, command = map(place, WRITERS[writer])
    home.mkdir()
    assert not any(map(run, earlier))
    shutil.copytree(home, tmp_path / "before")
    before = state(home)
    start = time.monotonic()
    with started(*command) as process:
        assert (process.communicate(), process.returncode)[1] == 0
    clean = state(home)
    seconds = time.monotonic() - start
    assert clean != before

    def small_disk(size):
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    chance = random.Random(writer)
    for fault in (signal.SIGKILL, signal.SIGKILL, signal.SIGINT, 500, 50_000):
        for folder in (home, tmp_path / "out"):
            shutil.rmtree(folder, ignore_errors=True)
        for page in tmp_path.glob("*.html"):  # the earlier home has no record of writing it
            page.unlink()
        shutil.copytree(tmp_path / "before", home)
        is_signal = isinstance(fault, signal.Signals)
        with started(*command, preexec_fn=None if is_signal else lambda size=fault: small_disk(size)) as process:
            if is_signal:
                time.sleep(seconds * chance.uniform(0.4, 1))
                process.send_signal(fault)
            errors = process.communicate()[1]
        if not is_signal:
            assert "Traceback" not in errors
            assert process.returncode == 0 or errors.splitlines()[-1].startswith("error: ")
        if (found := state(home)) != clean:
            assert writer == "remove" or all(found[name] >= count for name, count in before.items())
            assert run(command) == 0
        assert state(home) == clean, fault


@pytest.mark.parametrize("command", [IMPORT, COMMIT, "ledger", "judge audit sweep.yaml", "doctor"])
@pytest.mark.parametrize("fault", ["damaged", "newer"])
def test_a_damaged_or_newer_store_is_named_and_left_untouched(cli, place, home, server, command, fault):
    cli(*place(IMPORT))
    path = home / "store.sqlite"
    if fault == "damaged":
        path.write_bytes(path.read_bytes()[:5000])
    else:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
    stored = path.read_bytes()
    outcome = cli(*place(command))
    assert outcome.status == 1
    assert "store.sqlite" in outcome.err
    assert fault in outcome.err
    assert path.read_bytes() == stored
    assert not server.bodies
