"""A real Ray cluster on 127.0.0.1, with a small real judge."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest
from support.server import sums

pytest.importorskip("ray")
pytest.importorskip("torch")
JUDGE = {"engine": "hf:HuggingFaceTB/SmolLM2-135M-Instruct", "precision": "float32", "device": "cpu"}
ITEMS = 70


def stored(home):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{home}/replies.sqlite?mode=ro", uri=True)) as cache:
        return cache.execute("SELECT count(*) FROM replies").fetchone()[0]
    return 0


@pytest.mark.slow
def test_a_killed_worker_changes_no_figure(cli, write, home, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or other tests would starve the workers
    write("items.jsonl", sums(ITEMS))
    path = write("sweep.yaml", {"judges": [JUDGE], "datasets": ["items.jsonl"]})
    command = [sys.executable, "-m", "precog", "judge", "run", "--ray", path, "--workers", "2", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as driver:
        family = []
        try:
            busy = []
            deadline = time.monotonic() + 600
            while not (busy and stored(home)):
                assert driver.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.2)
                with suppress(psutil.Error):
                    family = psutil.Process(driver.pid).children(recursive=True)
                    busy = [child for child in family if "_Worker.replies" in " ".join(child.cmdline())]
            addresses = set()
            opened = set()
            for child in family:
                with suppress(psutil.Error):
                    addresses |= {link.laddr.ip for link in child.net_connections() if link.status == "LISTEN"}
                    opened |= {file.path for file in child.open_files()}
            busy[0].kill()
            out, err = driver.communicate(timeout=600)
        finally:
            for child in family:  # Ray's agents would outlive a driver that is killed
                with suppress(psutil.Error):
                    child.kill()
            driver.kill()
    assert driver.returncode == 0, err
    assert addresses
    assert addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert not any(name.startswith(str(home)) for name in opened)
    spread = json.loads(out)
    assert spread["new_calls"] > ITEMS == stored(home)  # the dead worker's chunk was asked again
    assert cli("judge", "run", path, "--json").json["new_calls"] == 0

    monkeypatch.setenv("PRECOG_HOME", str(tmp_path / "another"))
    (local,) = cli("judge", "run", path, "--json").json["cells"]
    assert spread["cells"][0] | {"seconds": 0} == local | {"seconds": 0}
