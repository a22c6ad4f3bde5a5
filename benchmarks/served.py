"""What the benchmarks of the HTTP API share."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from precog.corpus.corpus import shipped_corpus


@contextmanager
def served() -> Iterator[tuple[str, int]]:
    """Start `precog serve` with an empty store, and yield its address and its process id."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "precog", "serve", "--port", "0", "--json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=os.environ | {"PRECOG_HOME": home}, **pipes) as process:
            try:
                yield json.loads(process.stdout.readline())["address"], process.pid
            finally:
                process.terminate()


def descriptions() -> Iterator[str]:
    """Return the shipped cards without end, each made new, so that no cache can answer."""
    cards = sorted({task.card for task in shipped_corpus().tasks.values() if task.card}, key=lambda card: card[::-1])
    return (f"{card} This is draft {number}." for number, card in enumerate(itertools.cycle(cards)))
