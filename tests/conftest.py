import json
import os
import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import lab
from support.arxiv import arxiv  # noqa: F401 (a fixture)
from support.commands import LAW, ROOT, Outcome
from support.server import Server, sums

from precog.cli.main import run
from precog.forecasting.regression.forest import Forest

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PRECOG_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call


@pytest.fixture
def write(tmp_path):
    """Write text, bytes, a JSON object, or a list as JSON Lines."""

    def call(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        elif isinstance(content, dict):
            content = json.dumps(content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return call


@pytest.fixture(scope="session")
def lab_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    (folder / "lab.jsonl").write_text("".join(json.dumps(row) + "\n" for row in lab.results()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRECOG_HOME", str(folder / "home"))
        assert run(["corpus", "import", str(folder / "lab.jsonl")]) == run(["fit", "--own-only"]) == 0
    return folder / "home"


@pytest.fixture
def lab_fit(lab_home, home):
    """A home with the lab's results imported and fitted on. It is a copy, because a fit takes seconds."""
    shutil.copytree(lab_home, home, dirs_exist_ok=True)


@pytest.fixture
def few_trees(monkeypatch):
    """For tests that refit often, and ask what a fit may see, not how good it is."""
    fit = Forest.fit
    monkeypatch.setattr(Forest, "fit", lambda *arrays, trees, leaf: fit(*arrays, trees=trees // 10, leaf=leaf))


@pytest.fixture
def law(write):
    return write("law.txt", LAW)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("precog.engines.served.openai.FIRST_PAUSE", 0.001)
    running = Server()
    yield running
    running.stop()


@pytest.fixture
def sweep(server, write):
    """Write a sweep of the scripted server on some items. JSON is YAML."""

    def call(items=None, dataset=None, judge=None, **keys):
        write("items.jsonl", sums(10) if items is None else items)
        judges = [{"engine": server.engine(), **(judge or {})}]
        datasets = [{"path": "items.jsonl", **(dataset or {})}]
        return write("sweep.yaml", {"judges": judges, "datasets": datasets, "budgets": [10]} | keys)

    return call


@pytest.fixture
def judged(cli, sweep):
    """The cells of a sweep that finishes."""
    return lambda *arguments, **keys: cli("judge", "run", sweep(*arguments, **keys), "--json").json["cells"]


@pytest.fixture
def exported(cli, tmp_path):
    """The rows of the last sweep, with their verdicts."""

    def call():
        page = tmp_path / "page.html"
        rows = tmp_path / "rows.jsonl"
        assert cli("judge", "report", tmp_path / "sweep.yaml", "-o", page, "--export", rows).status == 0
        return [json.loads(line) for line in rows.read_bytes().splitlines()]

    return call


@pytest.fixture(scope="session")
def published_scores():
    folder = Path(os.environ.get("PRECOG_SCORES") or ROOT.parent / "shared" / "data" / "scores")
    if not folder.is_dir():
        pytest.skip("the published scores are absent; set PRECOG_SCORES to their folder")
    return folder


@pytest.fixture
def serving():
    """Start `precog serve` in this process, on a free port of 127.0.0.1, and give a client for it."""
    import httpx

    from precog.api import server
    from precog.api.guard import Access

    with ExitStack() as stack:

        def start(access=None):
            listener = server.listen("127.0.0.1", 0)
            running = server.Server(access or Access())
            thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
            address = server.address_of(listener)
            thread.start()
            stack.callback(thread.join, 30)
            stack.callback(setattr, running, "should_exit", True)
            return stack.enter_context(httpx.Client(base_url=address, trust_env=False, timeout=120))

        yield start
