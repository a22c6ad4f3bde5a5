import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from precog.cli.main import run

ROOT = Path(__file__).parent.parent
LAW = (ROOT / "examples" / "korean-law.txt").read_text()
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def failed(self, status, *words):
        """One line on standard error, holding every one of `words`, and nothing on standard output."""
        assert (self.status, self.out) == (status, "")
        (line,) = self.err.splitlines()
        assert all(str(word) in line for word in words), line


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


@pytest.fixture
def law(write):
    return write("law.txt", LAW)


@pytest.fixture(scope="session")
def published_scores():
    folder = Path(os.environ.get("PRECOG_SCORES") or ROOT.parent / "shared" / "data" / "scores")
    if not folder.is_dir():
        pytest.skip("the published scores are absent; set PRECOG_SCORES to their folder")
    return folder
