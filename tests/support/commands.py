"""Run the `precog` command, and find the files that tests read."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LAW = (ROOT / "examples" / "korean-law.txt").read_text()
COMMAND = [os.environ["PRECOG_COMMAND"]] if "PRECOG_COMMAND" in os.environ else [sys.executable, "-m", "precog"]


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


def recorded_log(name):
    path = Path(os.environ.get("PRECOG_RECORDED") or ROOT.parent / "shared" / "data" / "judging" / "recorded") / name
    if not path.is_dir():
        pytest.skip("the recorded judges are absent; set PRECOG_RECORDED to their folder")
    return path / "outputs.jsonl"


def started(*arguments, **settings):
    """The command in a process of its own."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | settings)
