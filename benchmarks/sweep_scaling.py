"""Time and weigh sweeps of 100,000 and of a million judgments, with a scripted engine in place of a model.

python benchmarks/sweep_scaling.py

Each is one cell over one file, the worst case for memory, and runs in its own process with an empty store.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


class ScriptedEngine:
    """An engine that answers at once, with a verdict that depends on the prompt's length."""

    def __init__(self, spec, files) -> None:
        pass

    def replies(self, requests, allowance):
        from precog.engines.protocol import Reply

        for place, request in enumerate(requests[: allowance.take(len(requests))]):
            text = "Correct" if request.characters % 3 else "Incorrect"
            yield place, Reply(text, probabilities={text: 0.9}, prompt_tokens=400, completion_tokens=2, seconds=0.01)

    def close(self) -> None:
        pass


def run(sweep: Path) -> None:
    """Run a sweep in this process, and print its calls and its peak memory as JSON."""
    from precog.engines.calls.caller import Caller
    from precog.planning.sweeps.service import run_sweep

    with Caller(opener=ScriptedEngine) as caller:
        result = run_sweep(sweep, caller)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(json.dumps({"calls": result.new_calls, "megabytes": peak, "forecast": result.cells[0].forecast}))


def measure(count: int) -> float:
    """Time a sweep of so many judgments in a process of its own, and return the seconds."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "items.jsonl").open("w") as file:
            for n in range(count):
                question = f"A warehouse has {n} crates and gets 7 more. How many crates has it now?"
                response = "We add the new crates to those that were there. " * 6 + f"The answer is {n + 7 + n % 2}."
                item = {"id": n, "question": question, "reference": n + 7, "response": response, "label": n % 2 == 0}
                file.write(json.dumps(item) + "\n")
        sweep = folder / "sweep.yaml"
        sweep.write_text("judges: ['openai:gpt-4o@http://127.0.0.1:1']\ndatasets: [items.jsonl]\nbudgets: [10]\n")
        environment = os.environ | {"PRECOG_HOME": str(folder / "home")}
        started = time.perf_counter()
        result = json.loads(subprocess.check_output([sys.executable, __file__, "--run", sweep], env=environment))
        seconds = time.perf_counter() - started
    if result["calls"] != count or result["forecast"] is None:
        sys.exit(f"the sweep was not whole: {result}")
    print(f"{count:,} judgments: {seconds:.1f} s, {result['megabytes']:.0f} MB", flush=True)
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--smaller", type=int, default=100_000)
    parser.add_argument("--run", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.run:
        run(arguments.run)
    else:
        smaller = measure(arguments.smaller)
        print(f"ratio: {measure(10 * arguments.smaller) / smaller:.1f}")
